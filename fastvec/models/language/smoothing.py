"""How counts become probabilities. Every method gives a back-off model, so every one fits ARPA."""

from dataclasses import dataclass

import numpy as np

from fastvec._base.types import Array, Doubles, Ids, Longs, Mask

SMOOTHINGS = ("kneser-ney", "katz", "add-k", "mle")
FIXED_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
NO_DISCOUNTS = np.zeros(1)

_KATZ_LIMIT = 5  # higher counts are taken as they are


@dataclass(frozen=True)
class Rule:
    """For one order. A seen word's share of its context is (n - discounts[n] + k) / (total + k V),
    where the last discount serves all higher counts. What is left goes by the order below."""

    discounts: Doubles
    k: float = 0
    interpolates: bool = False  # whether it goes to all words, or only to the unseen
    must_spare: bool = False  # if nothing would be left, the total is taken as one more

    def estimate(
        self, counts: Ids, is_kept: Mask, below: Doubles, sizes: Longs, n_words: int
    ) -> tuple[Doubles, Doubles]:
        """The probabilities of some contexts' children, and the contexts' back-off weights.

        `below` has the children's probabilities in the order below, and `sizes` how many children
        each context has. Those that are not kept are treated as unseen, but count in the total.
        """
        context = np.repeat(np.arange(len(sizes)), sizes)

        def total(values: Array) -> Doubles:
            return np.asarray(np.bincount(context, values, len(sizes)), np.float64)

        claims = (counts - self.discounts.take(counts, mode="clip") + self.k) * is_kept
        claimed, wholes = total(claims), total(counts) + self.k * n_words
        wholes += (wholes == 0) | (self.must_spare & (claimed == wholes))
        spare = (wholes - claimed) / wholes
        if self.interpolates:
            return claims / wholes[context] + spare[context] * below, spare

        is_full = total(is_kept) == n_words  # no word is left to take the spare
        unseen_below = np.maximum(1 - total(below * is_kept), 1e-30)
        weights = np.where(is_full, 1, spare / unseen_below)
        shares = claims / np.where(is_full, claimed, wholes)[context]
        return np.where(is_kept, shares, weights[context] * below), weights


def _counts_of_counts(counts: Ids, highest: int) -> Doubles:
    """Entry r is the number of n-grams whose count is r."""
    return np.array([0, *(np.count_nonzero(counts == r) for r in range(1, highest + 1))], float)


def kneser_ney_discounts(counts: Ids) -> Doubles | None:
    """Chen and Goodman 1998; None if the counts are too few or too odd to give them."""
    n, r = _counts_of_counts(counts, 4), np.arange(1, 4)
    if not n[r].all():
        return None
    discounts = r - (r + 1) * n[1] / (n[1] + 2 * n[2]) * n[r + 1] / n[r]
    return np.append(0, discounts) if (discounts > 0).all() else None


def good_turing_discounts(counts: Ids) -> Doubles | None:
    """Katz 1987, up to the highest count for which they make sense; or None likewise."""
    n = _counts_of_counts(counts, _KATZ_LIMIT + 1)
    for limit in range(_KATZ_LIMIT, 1, -1):
        r = np.arange(1, limit + 1)
        if n[r].all() and (beyond := (limit + 1) * n[limit + 1] / n[1]) < 1:
            ratios = ((r + 1) * n[r + 1] / (r * n[r]) - beyond) / (1 - beyond)
            if ((ratios > 0) & (ratios < 1)).all():
                return np.array([0, *(r * (1 - ratios)), 0])
    return None
