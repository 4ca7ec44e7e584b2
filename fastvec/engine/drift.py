"""Holding an update back, so that the vectors from before it stay usable.

An update sees only the latest text, and so moves a word as far as if it had no past. Here an old
word goes only a share of that way: u / (u + weight * c), for u uses in the new text and a count of
c before. A weight of 1 makes that a running mean over all the text. The least weight in a range is
taken that keeps enough of the nearest neighbours. New words are not held back.
"""

import logging
from dataclasses import dataclass

import numpy as np

from fastvec._base.facade import pickled_stably
from fastvec._base.frames import OneRow
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs
from fastvec.vectors.index.exact import best_rows, unit

logger = logging.getLogger(__name__)

_NEIGHBOURS = 10
_MOST_PROBES = 2000  # words whose neighbours are counted, which is enough for a steady mean
_HALVINGS = 7
# The range, as powers of ten. It has a least weight because a small update keeps its neighbours
# even when nothing holds it back, and many such updates in a row wear the vectors down.
_LOG_WEIGHTS = -0.5, 4.0
_ROWS_A_BLOCK = 1 << 14


@pickled_stably
@dataclass(frozen=True)
class Drift(OneRow):
    """How far an update with `keep_neighbours` moved the old words. It is a model's `drift`.

    Attributes:
        neighbours_kept: The share of an old word's ten nearest old words that are still among its
            ten nearest, on average.
        cosine: The mean cosine between an old word's vector before the update and after it.
        step: The share of the update that the old words were allowed to take, on average over
            the ones in the new text.
        n_added: The number of new words.
    """

    neighbours_kept: float
    cosine: float
    step: float
    n_added: int

    def __str__(self) -> str:
        return (
            f"kept {self.neighbours_kept:.1%} of the ten nearest neighbours; new vectors: "
            f"{self.n_added:,}; mean cosine of the old ones with their last values: "
            f"{self.cosine:.3f}"
        )


class _Probes:
    """Words of all frequencies, with their nearest neighbours before the update."""

    def __init__(self, before: Floats) -> None:
        n_probes = min(len(before), _MOST_PROBES)
        self.rows = np.linspace(0, len(before) - 1, n_probes).round().astype(np.int64)
        self._neighbours = self._nearest(before)

    def _nearest(self, vectors: Floats) -> Longs:
        queries, themselves = unit(vectors[self.rows])[:, np.newaxis], self.rows[:, np.newaxis]
        topn = max(1, min(_NEIGHBOURS, len(vectors) - 1))
        return best_rows(vectors, queries, topn, themselves.tolist())[0]

    def share_kept(self, after: Floats) -> float:
        are_same = self._neighbours[:, :, np.newaxis] == self._nearest(after)[:, np.newaxis]
        return float(are_same.any(axis=2).mean())


def hold_back(
    pairs: list[tuple[Floats, Floats]], counts: Longs, uses: Longs, keep_neighbours: float
) -> Drift:
    """Move the old words' rows back, in place.

    Args:
        pairs: Each matrix that has a row for each word, before and after. The vectors come first.
        counts: The old words', before the update.
        uses: How often each of them is in the new text.
    """
    (before, after), n_old = pairs[0], len(counts)
    probes = _Probes(before)

    def steps_at(log_weight: float) -> Floats:
        return np.asarray(uses / (uses + 10**log_weight * np.maximum(counts, 1)), np.float32)

    def kept_with(steps: Floats) -> float:
        _step_back(before, trial := after[:n_old].copy(), steps)
        return probes.share_kept(trial)

    low, high = _LOG_WEIGHTS
    steps = steps_at(low) * (keep_neighbours < 1)
    if (kept := kept_with(steps)) < keep_neighbours:
        steps, kept = np.zeros_like(steps), 1.0
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if (share := kept_with(steps_at(middle))) >= keep_neighbours:
                steps, kept, high = steps_at(middle), share, middle
            else:
                low = middle
    for old, new in pairs:
        _step_back(old, new, steps)
    cosines = (unit(before[probes.rows]) * unit(after[probes.rows])).sum(axis=1)
    step = float(steps[uses > 0].mean()) if uses.any() else 1.0
    drift = Drift(kept, float(cosines.mean()), step, len(after) - n_old)
    logger.info("the update %s", drift)
    return drift


def _step_back(old: Floats, new: Floats, steps: Floats) -> None:
    for some in slices(len(old), _ROWS_A_BLOCK):
        new[some] = old[some] + steps[some, np.newaxis] * (new[some] - old[some])
