"""How stiff a window model's matrices are, which merging its copies needs to know."""

import numpy as np

from fastvec._base.types import Doubles, Longs
from fastvec._text import mean_rows
from fastvec.engine.matrix import Matrices
from fastvec.engine.stiffness import Stiffness, stiffness_of
from fastvec.models.window.objective import Objective
from fastvec.vectors.storage.subwords import RowLists

# A row meets its own contexts, which are more alike than a sample of all. So off their mean it is
# stiffer than the sample says, and less so where each input is an average of several.
_OWN_CONTEXTS = {"separate": 2.0, "concatenate": 2.0, "average": 1.25, "sum": 1.25}
_SAMPLES = 256
_MOST_AVERAGED = 8


class Gauge:
    """A fixed sample of what the inputs and the outputs meet."""

    def __init__(
        self, objective: Objective, subwords: RowLists | None, shares: dict[str, Doubles]
    ) -> None:
        recipe, random = objective.recipe, np.random.default_rng(0)

        def draw(uses: Doubles, count: int) -> Longs:
            return random.choice(len(uses), count, p=uses / uses.sum())

        self._outputs = {
            name: draw(shares[name], round(_SAMPLES * shares[name].sum()) + 1)
            for name in objective.output_uses
        }
        self._n_slots, self._input = recipe.n_slots, "inputs" if recipe.window else "documents"
        self._n_averaged = min(recipe.window + 1, _MOST_AVERAGED) if recipe.pools else 1
        self._gain = self._n_averaged if recipe.combination == "sum" else 1
        self._own_contexts = _OWN_CONTEXTS[recipe.combination]
        count = _SAMPLES * self._n_averaged * self._n_slots
        items = draw(objective.centres if recipe.window else shares["documents"], count)
        parts = list(items.astype(np.uint32)[:, np.newaxis])
        if lists := subwords:
            parts = [lists.rows[lists.starts[word] : lists.starts[word + 1]] for word in items]
        self._parts = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)

    def __call__(self, matrices: Matrices) -> dict[str, Stiffness]:
        inputs = mean_rows(matrices[self._input].padded.view(np.uint8), *self._parts)
        hidden = inputs.reshape(_SAMPLES, self._n_averaged, -1).mean(axis=1) * self._gain
        outputs = np.vstack([matrices[name].padded[rows] for name, rows in self._outputs.items()])
        for_inputs = stiffness_of(outputs.reshape(-1, inputs.shape[1]))
        for_inputs.values[:] *= self._n_slots
        for_outputs = stiffness_of(hidden)
        for each in (for_inputs, for_outputs):
            each.values[1:] *= self._own_contexts
        return {name: for_outputs if name in self._outputs else for_inputs for name in matrices}
