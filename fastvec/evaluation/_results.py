"""What every score comes with: how much of the set it covers, and a 95% confidence interval."""

import math
from dataclasses import dataclass, fields, is_dataclass
from numbers import Number
from typing import Any, ClassVar, TypeVar

from fastvec._base.frames import Columns, Tabular, stacked
from fastvec._base.types import Doubles

Interval = tuple[float, float]
Marked = TypeVar("Marked", bound="AccuracyResult")

_Z = 1.959964  # the normal distribution's 97.5th percentile


@dataclass(frozen=True, kw_only=True)
class Result(Tabular):
    """A score, with its confidence interval and how much of the test set it covers.

    `to_frame` gives the score in one row, and then a row for each section, baseline or label.

    Attributes:
        measure: The name of the attribute that holds the main score, such as `"accuracy"`.
        interval: The low and high ends of the main score's 95% confidence interval.
        coverage: The share of the set's items that were scored.
        used: How many items were scored.
        unknown: How many items were left out because a word has no vector.
        malformed: How many lines were neither items nor comments. A title or a header counts.
    """

    measure: ClassVar[str]

    interval: Interval
    coverage: float
    used: int
    unknown: int
    malformed: int = 0

    @property
    def score(self) -> float:
        """The main score, which is the attribute that `measure` names."""
        return float(getattr(self, self.measure))

    def _columns(self) -> Columns:
        """Parts are the dataclasses in any field that is a dict."""
        rows = [{"part": "overall"} | _cells(self)]
        for parts in (each for each in vars(self).values() if isinstance(each, dict)):
            rows += [
                {"part": at} | _cells(each) for at, each in parts.items() if is_dataclass(each)
            ]
        return stacked(rows)


def _cells(record: Any) -> dict[str, Any]:
    """Its numbers and texts, with how much was covered last. An interval takes two cells."""
    names, cells = [each.name for each in fields(record)], dict[str, Any]()
    if isinstance(record, Result):
        interval, *counts = (each.name for each in fields(Result))
        names = ["measure", "score", interval, *(n for n in names if n not in counts), *counts]
    for name in names:
        if isinstance(value := getattr(record, name), Number | str | None):
            cells[name] = value
        elif "interval" in name and isinstance(value, tuple):
            cells[name.replace("interval", "low")], cells[name.replace("interval", "high")] = value
    return cells


@dataclass(frozen=True, kw_only=True)
class AccuracyResult(Result):
    """The score of a test whose answers are right or wrong, as `multiple_choice` gives.

    Attributes:
        accuracy: The share of the scored items that were right, or NaN if none was scored.
        correct: How many items were right.
    """

    measure = "accuracy"

    accuracy: float
    correct: int


def of_marks(kind: type[Marked], marks: list[bool | None], **rest: Any) -> Marked:
    """None marks an unknown item."""
    correct, used = marks.count(True), len(marks) - marks.count(None)
    accuracy, interval = share(correct, used), share_interval(correct, used)
    fields = coverage_of(used, len(marks)) | rest
    return kind(accuracy=accuracy, correct=correct, interval=interval, **fields)


def share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def coverage_of(used: int, total: int, malformed: int = 0) -> dict[str, Any]:
    counts = {"used": used, "unknown": total - used, "malformed": malformed}
    return {"coverage": share(used, total), **counts}


def share_interval(part: int, whole: int) -> Interval:
    """Wilson's."""
    if whole == 0:
        return math.nan, math.nan
    centre = (part + _Z**2 / 2) / (whole + _Z**2)
    radius = _Z * math.sqrt(part * (whole - part) / whole + _Z**2 / 4) / (whole + _Z**2)
    return max(0, centre - radius), min(1, centre + radius)


def normal_interval(score: float, error: float) -> Interval:
    """For a score between 0 and 1, from its standard error."""
    return max(0, score - _Z * error), min(1, score + _Z * error)


def mean_interval(scores: Doubles) -> Interval:
    """Student's, for the mean of scores between 0 and 1."""
    from scipy.special import stdtrit

    if len(scores) < 2:
        return 0, 1
    radius = stdtrit(len(scores) - 1, 0.975) * scores.std(ddof=1) / math.sqrt(len(scores))
    return max(0, float(scores.mean() - radius)), min(1, float(scores.mean() + radius))


def spearman_interval(correlation: float, n_pairs: int) -> Interval:
    """By Fisher's transformation, with the variance of Bonett and Wright 2000."""
    if math.isnan(correlation):
        return math.nan, math.nan
    if n_pairs <= 3:
        return -1, 1
    centre = math.atanh(correlation * (1 - 1e-12))
    radius = _Z * math.sqrt((1 + correlation**2 / 2) / (n_pairs - 3))
    return math.tanh(centre - radius), math.tanh(centre + radius)
