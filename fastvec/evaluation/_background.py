"""The shift that all contexts share, when a period's subjects or style change as a whole."""

import numpy as np
from scipy import sparse

from fastvec._base.threads import slices
from fastvec._base.types import Floats
from fastvec.evaluation._dealing import Groups, count_as_large, means_of
from fastvec.evaluation._periods import Periods

_BUNDLES = 32  # of a period's documents
_IDS_A_BLOCK = 1 << 22
_CONTROLS, _MOST_AS_LARGE = 1000, 10


def background_of(periods: Periods, contexts: Floats, random: np.random.Generator) -> Floats:
    """Each period's mean context, less that of all. It is zero if chance explains it, since taking
    noise out of the real periods, and not out of the controls, would hide changes."""
    stream, n_periods = periods.stream, len(periods.names)
    rows = periods.of_document * _BUNDLES
    for period in range(n_periods):
        own = np.flatnonzero(periods.of_document == period)
        rows[own] += np.arange(len(own)) % _BUNDLES
    sums = np.zeros((n_periods * _BUNDLES, contexts.shape[1]), np.float32)
    for block in slices(len(stream.ids), _IDS_A_BLOCK):
        documents = np.searchsorted(stream.offsets, np.arange(block.start, block.stop), "right") - 1
        counts = np.ones(len(documents), np.float32), (rows[documents], stream.ids[block])
        sums += sparse.csr_array(counts, (len(sums), len(contexts))) @ contexts

    is_filled = sums[:, -1] > 0
    groups = Groups(sums[np.newaxis, is_filled], is_filled.reshape(n_periods, -1).sum(1).tolist())
    is_real = count_as_large(groups.dealt(_CONTROLS, random), groups.real())[0] < _MOST_AS_LARGE
    totals = sums.reshape(n_periods, _BUNDLES, -1).sum(axis=1)
    return np.asarray((means_of(totals) - means_of(totals.sum(axis=0))) * is_real, np.float32)


def shifts_of(sums: Floats, background: Floats) -> Floats:
    """For each word and period, as much of the background as its contexts follow: from none, for
    a word that keeps to its subject, to all, for one that is used everywhere."""
    weights = sums[..., -1:]
    mean = (weights * background).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-12)
    shifts = background - mean[:, np.newaxis]
    followed = np.einsum("wpk,wpk->w", sums[..., :-1], shifts)
    shares = followed / (np.einsum("wpk,wpk->w", weights * shifts, shifts) + 1e-12)
    return np.asarray(shares.clip(0, 1)[:, np.newaxis, np.newaxis] * background, np.float32)
