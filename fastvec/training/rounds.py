"""When copies of the weights, which are trained apart in rounds, merge each of their rows."""

import math

import numpy as np
from numpy.typing import NDArray

from fastvec.vectors.search import Doubles

MIN_ROUNDS = 64  # in an epoch

_UPDATES_BETWEEN_MERGES = 16  # of one copy of a row
_TOKENS_A_ROW = 8  # that each copy trains between full merges, so that those cost little


class Schedule:
    """A row of level k merges after every 2^k-th round, so that it has about as many updates
    between merges as any other. All merge at the top level, and at the end of an epoch."""

    def __init__(
        self, uses: dict[str, Doubles], n_tokens: int, n_rounds: int, n_copies: int
    ) -> None:
        self.n_rounds, n_parts = n_rounds, n_rounds * n_copies
        n_rows = sum(map(np.count_nonzero, uses.values()))
        self._top = max(0, math.ceil(math.log2(_TOKENS_A_ROW * n_rows * n_parts / n_tokens)))
        self._rows: dict[str, list[NDArray[np.int64]]] = {}
        for name, each in uses.items():
            used = np.flatnonzero(each)
            levels = np.ceil(np.log2(_UPDATES_BETWEEN_MERGES * n_parts / each[used]))
            self._rows[name] = [*(used[levels <= level] for level in range(self._top)), used]

    def _level(self, turn: int) -> int:
        done = turn + 1
        return (
            self._top if done == self.n_rounds else min((done & -done).bit_length() - 1, self._top)
        )

    def due(self, turn: int) -> dict[str, NDArray[np.int64]]:
        """The rows that merge after this round."""
        return {name: rows[self._level(turn)] for name, rows in self._rows.items()}

    def is_full(self, turn: int) -> bool:
        """Whether the copies are all alike after this round, so that a pause changes nothing."""
        return self._level(turn) == self._top
