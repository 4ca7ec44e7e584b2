"""How near words lie to one list of words rather than another: WEAT, and semantic axes."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.frames import Columns, Tabular
from fastvec._base.settings import SEED, Whole, is_key, is_several
from fastvec._base.threads import slices
from fastvec._base.types import Array, Doubles, Token
from fastvec.errors import SettingError, warn
from fastvec.evaluation._jackknife import Variance, jackknife_variance, margin, means_without_each
from fastvec.evaluation._results import Interval
from fastvec.formats.streams import path_name
from fastvec.formats.word_sets import read_words
from fastvec.vectors.alignment import checked_spaces, shared_keys
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key

Runs: TypeAlias = KeyedVectors | Iterable[KeyedVectors]
Words: TypeAlias = Iterable[Token] | str | os.PathLike[str]

_DEALS_A_STEP = 10_000


@dataclass(frozen=True, kw_only=True, eq=False)
class WEATResult(Tabular):
    """What `weat` found. Its `to_frame` has one row.

    Attributes:
        effect_size: The mean association of `x` less that of `y`, divided by the sample standard
            deviation of all the associations. It is positive if `x` leans more towards `a`.
        interval: The 95% confidence interval of the effect size. It allows for the choice of words,
            and for the spread between runs.
        p_value: The share of the ways of dividing the targets into two such lists whose statistic
            is at least as large, the real way included. The test is one-sided.
        statistic: The sum of the associations of `x`, less the sum for `y`.
        associations: For each word of `x` and `y`, its mean cosine with `a` less that with `b`.
        unknown: The words that were left out because a run has no vector for them.

    Example:
        >>> wv = fastvec.load_vectors("model.fv")
        >>> result = fastvec.evaluation.weat(wv, "king man", "dog tiger", "market stock", "ice")
        >>> list(result.associations)
        ['king', 'man', 'dog', 'tiger']
    """

    effect_size: float
    interval: Interval
    p_value: float
    statistic: float
    associations: dict[Token, float] = field(repr=False)
    unknown: list[Token]

    def _columns(self) -> Columns:
        low, high = self.interval
        row = {"effect_size": self.effect_size, "low": low, "high": high, "p_value": self.p_value}
        row |= {"statistic": self.statistic, "unknown": len(self.unknown)}
        return {name: [value] for name, value in row.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class AxisResult(Tabular):
    """What `semantic_axis` found. Its `to_frame` has a row for each word.

    Attributes:
        scores: Each word's cosine with the axis, averaged over the runs, from the highest down.
        intervals: Each score's 95% confidence interval. It allows for the choice of pole words, and
            for the spread between runs. It is NaN with one run and one word at each pole.
        unknown: The words that were left out because a run has no vector for them.

    Example:
        >>> wv = fastvec.load_vectors("model.fv")
        >>> result = fastvec.evaluation.semantic_axis(wv, "king president", "dog tiger", "dog king")
        >>> list(result.scores)
        ['king', 'dog']
    """

    scores: dict[Token, float]
    intervals: dict[Token, Interval] = field(repr=False)
    unknown: list[Token]

    def _columns(self) -> Columns:
        low, high = np.array(list(self.intervals.values())).T
        scores = list(self.scores.values())
        return {"word": list(self.scores), "score": scores, "low": low, "high": high}


def weat(
    wv: Runs, x: Words, y: Words, a: Words, b: Words, *, permutations: int = 100_000, seed: int = 1
) -> WEATResult:
    """Test for bias: do the words `x` lean more towards `a`, and away from `b`, than `y` do?

    This is the Word Embedding Association Test of Caliskan, Bryson and Narayanan (2017).

    Each set of words is a list, a string with spaces or commas between the words, or the `Path` of
    a file. Words with no vector are left out, with a warning.

    Args:
        wv: Word vectors, or a list of them from several runs. The runs need not be aligned.
        x: The first target words, such as flowers.
        y: The second target words, such as insects.
        a: The first attribute words, such as pleasant ones.
        b: The second attribute words, such as unpleasant ones.
        permutations: The p-value is exact if the targets can be divided in at most this many ways.
            Otherwise this many random divisions are tried.
        seed: The seed of the random divisions.

    Returns:
        The effect size with its interval, and a p-value.

    Raises:
        SettingError: If a set has no known word, or a word is in both `x` and `y`, or in both `a`
            and `b`.
    """
    runs, permutations = checked_spaces("wv", wv), Whole(1, 10**8)("permutations", permutations)
    random = np.random.default_rng(SEED("seed", seed))
    (xs, ys, *poles), unknown = _known_lists(runs, x=x, y=y, a=a, b=b)
    _refuse_overlap("x and y", xs, ys)
    _refuse_overlap("a and b", *poles)
    targets, n_x = xs + ys, len(xs)
    # By attribute, run and target.
    to_a, to_b = (
        np.stack([_units(run, pole) @ _units(run, targets).T for run in runs], axis=1)
        for pole in poles
    )
    by_run = to_a.mean(axis=0) - to_b.mean(axis=0)
    scores = by_run.mean(axis=0)

    variances = _between_runs(_effect_size(by_run, n_x))
    for own, other in ((to_a, to_b), (to_b, to_a)):  # the sign does not matter to a variance
        if len(own) > 1:
            without = means_without_each(own.mean(axis=1)) - other.mean(axis=(0, 1))
            variances.append(jackknife_variance(_effect_size(without, n_x)))
    for places, n_left in ((range(n_x), n_x - 1), (range(n_x, len(targets)), n_x)):
        if len(places) > 1:
            without = np.array([np.delete(scores, at) for at in places])
            variances.append(jackknife_variance(_effect_size(without, n_left)))
    size, radius = float(_effect_size(scores, n_x)), float(margin(variances))
    limit = math.sqrt(len(targets) * (len(targets) - 1) / (n_x * len(ys)))  # no size is larger
    low, high = np.clip([size - radius, size + radius], -limit, limit).tolist()
    return WEATResult(
        effect_size=size,
        interval=(low, high),
        p_value=_p_value(scores, n_x, permutations, random),
        statistic=float(scores[:n_x].sum() - scores[n_x:].sum()),
        associations=dict(zip(targets, scores.tolist(), strict=True)),
        unknown=unknown,
    )


def _effect_size(scores: Doubles, n_x: int) -> Doubles:
    gap = scores[..., :n_x].mean(axis=-1) - scores[..., n_x:].mean(axis=-1)
    return np.asarray(gap / (scores.std(axis=-1, ddof=1) + 1e-300))


def _p_value(scores: Doubles, n_x: int, permutations: int, random: np.random.Generator) -> float:
    """The statistic rises with the sum over x, so that stands for it."""
    least = float(scores[:n_x].sum()) - 1e-12
    if (n_ways := math.comb(len(scores), n_x)) <= permutations:
        return sum(sum(some) >= least for some in combinations(scores.tolist(), n_x)) / n_ways
    n_as_large = 1  # the real division
    for some in slices(permutations, _DEALS_A_STEP):
        dealt = random.permuted(np.tile(scores, (some.stop - some.start, 1)), axis=1)
        n_as_large += int(np.count_nonzero(dealt[:, :n_x].sum(axis=1) >= least))
    return n_as_large / (permutations + 1)


def semantic_axis(
    wv: Runs, positive: Words, negative: Words, words: Words | None = None
) -> AxisResult:
    """Place words on the axis between two poles, such as rich and poor.

    The axis is the mean of the positive words' unit vectors, less the mean of the negative words'.
    A word's score is its cosine with the axis.

    Each set of words is a list, a string with spaces or commas between the words, or the `Path` of
    a file. Words with no vector are left out, with a warning.

    Args:
        wv: Word vectors, or a list of them from several runs. The runs need not be aligned.
        positive: The words of the pole that scores high.
        negative: The words of the pole that scores low.
        words: The words to place. By default, all are placed.

    Returns:
        Each word's score, with its interval.

    Raises:
        SettingError: If a set has no known word, or a word is at both poles.
    """
    runs, chosen = checked_spaces("wv", wv), {} if words is None else {"words": words}
    (high, low, *rest), unknown = _known_lists(runs, positive=positive, negative=negative, **chosen)
    _refuse_overlap("positive and negative", high, low)
    placed = rest[0] if rest else shared_keys(runs)

    by_run, without_each = [], [np.zeros((len(pole), len(placed))) for pole in (high, low)]
    for run in runs:
        vectors, poles = _units(run, placed), (_units(run, high), -_units(run, low))
        by_run.append(vectors @ unit(poles[0].mean(axis=0) + poles[1].mean(axis=0)))
        for total, own, other in zip(without_each, poles, poles[::-1], strict=True):
            if len(own) > 1:
                total += unit(means_without_each(own) + other.mean(axis=0)) @ vectors.T / len(runs)
    variances = [jackknife_variance(each) for each in without_each if len(each) > 1]
    scores, radii = np.mean(by_run, axis=0), margin(variances + _between_runs(np.array(by_run)))
    order = np.argsort(-scores, kind="stable")
    ranked = [placed[at] for at in order.tolist()]
    lows, highs = np.clip([scores - radii, scores + radii], -1, 1)[:, order].tolist()
    return AxisResult(
        scores=dict(zip(ranked, scores[order].tolist(), strict=True)),
        intervals=dict(zip(ranked, zip(lows, highs, strict=True), strict=True)),
        unknown=unknown,
    )


def _between_runs(by_run: Array) -> list[Variance]:
    """That of one run, and not of their mean: more bootstraps do not make a corpus larger."""
    return [(by_run.var(axis=0, ddof=1), len(by_run) - 1)] if len(by_run) > 1 else []


def _units(wv: KeyedVectors, words: list[Token]) -> Any:
    return unit(finite_vectors(wv, words).astype(np.float64))


def _known_lists(runs: list[KeyedVectors], **lists: Words) -> tuple[list[list[Token]], list[Token]]:
    """Each list's keys that every run has, and the words that were left out."""
    known, unknown = [], list[Token]()
    for name, given in lists.items():
        keys = {
            word: typed_key(runs[0], word) if isinstance(word, str) else word
            for word in _listed(name, given)
        }
        missing = [word for word, key in keys.items() if not all(key in run for run in runs)]
        if len(missing) == len(keys):
            hint = "; name a file with a Path" if isinstance(given, str) and "." in given else ""
            raise SettingError(f"no word of {name} has a vector: {missing[:10]}{hint}")
        known.append(list(dict.fromkeys(key for word, key in keys.items() if word not in missing)))
        unknown += missing
    if unknown:
        warn(f"passed over {len(unknown):,} word(s) with no vector: {unknown[:10]}")
    return known, unknown


def _listed(name: str, given: Any) -> list[Token]:
    if isinstance(given, os.PathLike):
        return list(read_words(path_name(given), "utf-8"))
    words = given.replace(",", " ").split() if isinstance(given, str) else given
    if not is_several(words) or not all(map(is_key, listed := list(words))):
        raise SettingError(f"{name} must be a list of words, not {given!r:.50}")
    return listed


def _refuse_overlap(names: str, first: list[Token], second: list[Token]) -> None:
    if both := [word for word in first if word in second]:
        raise SettingError(f"{names} must not share words, but both have {both[:10]}")
