"""Where the new words of a gentle update start."""

from typing import Any

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Floats
from fastvec.text.stream import Stream

_REACH = 10
_TOKENS_A_BLOCK = 1 << 20


def place_among_neighbours(matrices: list[Floats], text: Stream, n_old: int, window: int) -> None:
    """Start each new word's rows at the mean of those of the old words that it comes near.

    From a random start it would stay nearly there: trained neighbours already predict what it
    could, which leaves it little gradient. A word with no old neighbour keeps its start.
    """
    from scipy import sparse  # 15 MB, which no other run needs

    n_new, reach = len(text.vocabulary) - n_old, min(window, _REACH)
    meetings: Any = sparse.csr_array((n_new, n_old), dtype=np.float32)
    for some in slices(len(text.ids), _TOKENS_A_BLOCK):
        ids = text.ids[some]
        places = np.flatnonzero((ids >= n_old) & (ids < n_old + n_new)) + some.start
        after = np.searchsorted(text.offsets, places, side="right")
        for offset in range(-reach, reach + 1):
            near = places + offset
            is_inside = (near >= text.offsets[after - 1]) & (near < text.offsets[after])
            new, others = text.ids[places[is_inside]], text.ids[near[is_inside]]
            pairs = new[others < n_old] - n_old, others[others < n_old]
            meetings += sparse.coo_array((np.ones(len(pairs[0]), "f4"), pairs), meetings.shape)
    met = np.flatnonzero(totals := meetings.sum(axis=1))
    for rows in matrices:
        rows[n_old + met] = (meetings @ rows[:n_old])[met] / totals[met, np.newaxis]
