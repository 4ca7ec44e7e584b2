"""When copies of the weights, which are trained apart in rounds, merge each of their rows."""

import math

import numpy as np

from fastvec._base.types import Doubles, Longs

_MIN_ROUNDS_A_COPY = 8  # in an epoch
_UPDATES_BETWEEN_MERGES = 128  # of a row, in all its copies, times their number
_TOKENS_A_ROW = 32  # that each copy trains between full merges, so that those cost little


class Schedule:
    """A row of level k merges after every 2^k-th round, so that it has about as many updates
    between merges as any other. All merge at the top level, and at the end of an epoch."""

    def __init__(
        self,
        uses: dict[str, Doubles],
        shares: dict[str, Doubles],
        n_tokens: int,
        n_copies: int,
        longest_round: int,
        inputs_are_averaged: bool = False,
    ) -> None:
        """`longest_round` is in tokens, for one copy. `shares` is each row's of the loss."""
        fewest = _MIN_ROUNDS_A_COPY * n_copies
        if inputs_are_averaged and n_copies > 4:  # CBOW's vectors suffer if many copies drift apart
            fewest *= 2
        self.n_rounds = max(fewest, math.ceil(n_tokens / (n_copies * longest_round)))
        self.n_copies, self.shares = n_copies, shares
        n_rows = sum(map(np.count_nonzero, uses.values()))
        a_round = n_tokens / (self.n_rounds * n_copies)
        rounds_apart = min(_TOKENS_A_ROW * n_rows / a_round, self.n_rounds)
        self.top = max(0, math.ceil(math.log2(rounds_apart)))
        self._rows: dict[str, list[Longs]] = {}  # by owner, and then by level
        self._ends: dict[str, list[Longs]] = {}
        between = _UPDATES_BETWEEN_MERGES / n_copies
        for name, each in uses.items():
            used = np.flatnonzero(each)
            used = used[np.argsort(-each[used], kind="stable")]
            self._rows[name] = [used[owner::n_copies].copy() for owner in range(n_copies)]
            fewest_uses = between * self.n_rounds / 2.0 ** np.arange(self.top)
            self._ends[name] = [
                np.append(np.searchsorted(-each[rows], -fewest_uses), len(rows))
                for rows in self._rows[name]
            ]

    def level(self, turn: int) -> int:
        """Of the merge after this round. At the top the copies become alike, and can pause."""
        done = turn + 1
        return self.top if done == self.n_rounds else min((done & -done).bit_length() - 1, self.top)

    def due(self, level: int, owner: int) -> dict[str, Longs]:
        """The rows that one copy merges."""
        ends = {name: each[owner][level] for name, each in self._ends.items()}
        return {name: rows[owner][: ends[name]] for name, rows in self._rows.items()}
