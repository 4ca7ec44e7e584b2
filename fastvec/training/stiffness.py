"""How much of the sum of several copies' changes to keep.

Along a direction of curvature c, steps at rate r take a row 1 - exp(-r c) of the way to its
optimum. If n copies each take 1/n of the steps x = r c, their changes add up to
n (1 - exp(-x / n)), where one machine would have gone 1 - exp(-x). The ratio is 1 for a rare word,
and 1/n for one that has settled.

The curvature of a row is the second moment of the rows that it meets, times the sigmoid's slope.
One direction, their mean, is a hundred times as stiff as most. So no one factor suits a whole row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._core import DIRECTIONS
from fastvec._text import mean_rows
from fastvec.training.window_task import Matrices, Plan
from fastvec.vectors.search import Doubles, Floats

SLOPE_A_NAT = 0.18  # the sigmoid's mean slope over the mean loss

# A row meets its own contexts, which are more alike than a sample of all. So off their mean it is
# stiffer than the sample says, and less so where each input is an average of several.
_OWN_CONTEXTS = {"separate": 2.0, "concatenate": 2.0, "average": 1.25}
_SAMPLES = 256
_MOST_AVERAGED = 8


class Stiffness(NamedTuple):
    directions: Floats  # the stiffest
    values: Floats  # theirs, and then the mean of all others


def _of_rows(rows: Floats) -> Stiffness:
    is_wide = rows.shape[1] > len(rows)
    values, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    values, top = np.maximum(values[::-1], 0), vectors[:, ::-1][:, :DIRECTIONS].T
    if is_wide:
        top = top @ rows / np.sqrt(values[:DIRECTIONS, np.newaxis] + 1e-20)
    top = top * (values[:DIRECTIONS, np.newaxis] > 1e-5 * values[0])  # the rest are rounding
    rest = values[DIRECTIONS:].sum() / max(np.count_nonzero(rows.any(axis=0)) - DIRECTIONS, 1)
    means = np.append(values[:DIRECTIONS], rest) / len(rows)
    return Stiffness(np.ascontiguousarray(top, np.float32), means.astype(np.float32))


class Sampler:
    """A fixed sample of what the inputs and the outputs meet."""

    def __init__(self, plan: Plan, shares: dict[str, Doubles]) -> None:
        recipe, random = plan.recipe, np.random.default_rng(0)

        def draw(uses: Doubles, count: int) -> NDArray[np.int64]:
            return random.choice(len(uses), count, p=uses / uses.sum())

        self._outputs = {
            name: draw(shares[name], round(_SAMPLES * shares[name].sum()) + 1)
            for name in plan.objective.output_uses
        }
        self._n_slots, self._input = recipe.n_slots, "inputs" if recipe.window else "documents"
        self._n_averaged = (
            min(recipe.window + 1, _MOST_AVERAGED) if recipe.combination == "average" else 1
        )
        self._own_contexts = _OWN_CONTEXTS[recipe.combination]
        count = _SAMPLES * self._n_averaged * self._n_slots
        items = draw(plan.objective.centres if recipe.window else shares["documents"], count)
        parts = list(items.astype(np.uint32)[:, np.newaxis])
        if lists := plan.subwords:
            parts = [lists.rows[lists.starts[word] : lists.starts[word + 1]] for word in items]
        self._parts = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)

    def measure(self, matrices: Matrices) -> dict[str, Stiffness]:
        inputs = mean_rows(matrices[self._input].padded.view(np.uint8), *self._parts)
        hidden = inputs.reshape(_SAMPLES, self._n_averaged, -1).mean(axis=1)
        outputs = np.concatenate(
            [matrices[name].padded[rows] for name, rows in self._outputs.items()]
        )
        for_inputs = _of_rows(outputs.reshape(-1, inputs.shape[1]))
        for_inputs.values[:] *= self._n_slots
        for_outputs = _of_rows(hidden)
        for each in (for_inputs, for_outputs):
            each.values[1:] *= self._own_contexts
        return {name: for_outputs if name in self._outputs else for_inputs for name in matrices}
