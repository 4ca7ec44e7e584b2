"""From counts to the levels of a trie, an order at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.threads import for_each, runs
from fastvec._base.types import Array, Doubles, Floats, Ids, Mask
from fastvec._ngrams import START, UNKNOWN
from fastvec.errors import warn
from fastvec.models.language import smoothing
from fastvec.models.language.counts import ARRAY_SHARE, Counted, running_totals, tally
from fastvec.models.language.smoothing import Rule
from fastvec.models.language.trie import NO_BACKOFFS, Level
from fastvec.text.spool import Budget

_NGRAMS_A_RUN = 1 << 16


@dataclass
class Estimator:
    smoothing: str
    k: float
    prune: Sequence[int]  # by order; n-grams that are no more frequent are dropped
    n_words: int  # that can be predicted, which START cannot
    budget: Budget
    n_threads: int
    _fixed_orders: list[int] = field(default_factory=list)

    def levels(self, orders: Iterable[Counted]) -> Iterator[Level]:
        """A level is whole once the next has given its back-offs."""
        below, n_initial = np.array([1 / self.n_words]), 1
        waiting, parents_kept = None, np.ones(1, bool)
        for depth, (counted, above) in enumerate(pairwise(chain(orders, [None]))):
            assert counted is not None
            # Those that open a sentence come first, since START is the lowest id.
            n_initial = int(counted.starts[n_initial]) if depth else 1
            counts = self._adjusted(counted, above, n_initial)
            if depth == 0:
                counts[START] = 0
            is_kept = self._zeros(len(counts), bool)
            is_kept[:] = True
            if depth and self.prune[depth]:
                np.greater(counted.counts, self.prune[depth], out=is_kept)
            rule = self._rule(depth, counts)
            below, logs, backoffs = self._estimate(rule, counted, counts, is_kept, below)
            if waiting is not None:
                yield waiting._replace(backoffs=_only(parents_kept, backoffs))
            else:
                logs[START] = 0
            starts = counted.starts
            if not is_kept.all():
                starts = running_totals(is_kept, self.budget)[starts]
            if not parents_kept.all():
                starts = np.append(starts[:-1][parents_kept], starts[-1])
            words = _only(is_kept, counted.words)
            waiting = Level(starts, words, _only(is_kept, logs), NO_BACKOFFS)
            parents_kept = is_kept
        if self._fixed_orders:
            warn(
                f"the counts of order {', '.join(map(str, self._fixed_orders))} are too few or too "
                "regular to estimate discounts from, so 0.5, 1 and 1.5 are used"
            )
        assert waiting is not None
        yield waiting

    def _zeros(self, length: int, dtype: DTypeLike) -> Array:
        return self.budget.share(ARRAY_SHARE).zeros(length, dtype)

    def _adjusted(self, counted: Counted, above: Counted | None, n_initial: int) -> Ids:
        """Below the top order, an n-gram is only backed off to, unless it opens a sentence.

        Kneser-Ney then counts the distinct words before it. Add-k and plain counts ignore it, so
        that they back off to the uniform distribution.
        """
        if above is None or self.smoothing == "katz":
            return counted.counts.copy() if len(counted.starts) == 2 else counted.counts
        if self.smoothing == "kneser-ney":
            counts = tally(above.suffixes, len(counted.counts), self.budget)
        else:
            counts = self._zeros(len(counted.counts), np.uint32)
        counts[:n_initial] = counted.counts[:n_initial]
        return counts

    def _rule(self, depth: int, counts: Ids) -> Rule:
        if self.smoothing in ("add-k", "mle"):
            k = self.k if self.smoothing == "add-k" else 0
            return Rule(smoothing.NO_DISCOUNTS, k)
        if self.smoothing == "kneser-ney":
            discounts = smoothing.kneser_ney_discounts(counts)
        elif depth == 0 and counts[UNKNOWN]:
            discounts = smoothing.NO_DISCOUNTS  # every word was seen
        else:
            discounts = smoothing.good_turing_discounts(counts)
        if discounts is None:
            self._fixed_orders.append(depth + 1)
            discounts = smoothing.FIXED_DISCOUNTS
        is_katz = self.smoothing == "katz"
        return Rule(discounts, interpolates=not is_katz, must_spare=is_katz)

    def _estimate(
        self, rule: Rule, counted: Counted, counts: Ids, is_kept: Mask, below: Doubles
    ) -> tuple[Doubles, Floats, Floats]:
        """The probabilities; their logarithms; and those of the parents' back-off weights."""
        probabilities, logs = self._zeros(len(counts), float), self._zeros(len(counts), np.float32)
        backoffs = self._zeros(len(counted.starts) - 1, np.float32)

        def estimate(run: tuple[int, int]) -> None:
            starts = counted.starts[run[0] : run[1] + 1].astype(np.int64)
            some = slice(starts[0], starts[-1])
            is_seen, lower = is_kept[some] & (counts[some] > 0), below.take(counted.suffixes[some])
            children = counts[some], is_seen, lower
            probabilities[some], weights = rule.estimate(*children, np.diff(starts), self.n_words)
            with np.errstate(divide="ignore"):
                logs[some] = np.minimum(np.log10(probabilities[some]), 0)
                backoffs[slice(*run)] = np.log10(weights)

        for_each(estimate, runs(counted.starts, _NGRAMS_A_RUN), self.n_threads)
        return probabilities, logs, backoffs


def _only(is_kept: Mask, array: Array) -> Array:
    return array if is_kept.all() else array[is_kept]
