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
    """What `weat` found. Its frame has one row.

    Example:
        >>> result = fastvec.evaluation.weat(wv, "rose tulip", "ant wasp", "love joy", "hate pain")
        >>> result.effect_size, result.interval, result.p_value
    """

    effect_size: float
    interval: Interval  # 95%, of the effect size
    p_value: float  # one-sided
    statistic: float
    associations: dict[Token, float] = field(repr=False)  # of each word of x and y
    unknown: list[Token]  # left out, since some run has no vector for them

    def _columns(self) -> Columns:
        low, high = self.interval
        row = {"effect_size": self.effect_size, "low": low, "high": high, "p_value": self.p_value}
        row |= {"statistic": self.statistic, "unknown": len(self.unknown)}
        return {name: [value] for name, value in row.items()}


@dataclass(frozen=True, kw_only=True, eq=False)
class AxisResult(Tabular):
    """What `semantic_axis` found, from the highest score down. Its frame has a row for each word.

    Example:
        >>> result = fastvec.evaluation.semantic_axis(wv, "she her", "he him", "nurse pilot")
        >>> result.scores["nurse"], result.intervals["nurse"]
    """

    scores: dict[Token, float]
    intervals: dict[Token, Interval] = field(repr=False)  # 95%
    unknown: list[Token]  # left out, since some run has no vector for them

    def _columns(self) -> Columns:
        low, high = np.array(list(self.intervals.values())).T
        scores = list(self.scores.values())
        return {"word": list(self.scores), "score": scores, "low": low, "high": high}


def weat(
    wv: Runs, x: Words, y: Words, a: Words, b: Words, *, permutations: int = 100_000, seed: int = 1
) -> WEATResult:
    """The Word Embedding Association Test (Caliskan, Bryson and Narayanan 2017).

    A word's association is its mean cosine with `a` less that with `b`. The test asks whether that
    is higher for `x` than for `y`.

    Args:
        wv: Vectors; or those of several runs, which need not be aligned.
        x, y: The target words. Each is a list, a string with spaces between, or a file's `Path`.
        a, b: The attribute words, likewise.
        permutations: All the ways of dividing the targets are tried if there are no more than
            this; otherwise so many random ones.
        seed: Of those.

    Returns:
        The effect size, and an interval that allows for the choice of words and for the runs; and
        the share of divisions whose statistic is at least as large as the real one.

    Raises:
        SettingError: A list has no known word, or a word is in both lists of a pair.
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

    The axis is the mean of the positive words' unit vectors less that of the negative words', and
    a word's score is its cosine with that.

    Args:
        wv: Vectors; or those of several runs, which need not be aligned.
        positive, negative: The words of each pole. Each is a list, a string with spaces between,
            or a file's `Path`.
        words: Those to place, likewise; by default, all.

    Returns:
        Each word's mean score, and an interval that allows for the choice of pole words and for
        the runs. With one run, and one word at each pole, the interval is NaN.

    Raises:
        SettingError: A list has no known word, or a word is at both poles.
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
