"""Several models, and settings of them, on one corpus."""

import dataclasses
import logging
import math
import os
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import count, product
from numbers import Real
from typing import Any

from fastvec._base.facade import wrap
from fastvec._base.frames import Columns, Tabular, TabularList, columns_of, stacked
from fastvec._base.settings import OneOf
from fastvec._base.types import PathName
from fastvec.datasets import NAMES
from fastvec.errors import CorpusError, DivergenceError, OutOfMemoryError, SettingError, warn
from fastvec.evaluation._results import Result
from fastvec.evaluation._sets import NamedSet, read_sets
from fastvec.models.kind import all_kinds
from fastvec.text.corpus import Corpus, Source, stream_of

logger = logging.getLogger(__name__)

USUAL_MODELS = ("svd", "skipgram", "cbow", "glove", "fasttext")

Grid = Mapping[str, Iterable[Any]]
Entry = tuple[str, dict[str, Any]]  # a model's name, and its settings
Scorer = Callable[[Any], Result | float]  # of a trained model


@dataclasses.dataclass(frozen=True)
class Trial(Tabular):
    """One model that `compare` trained, with its scores.

    Attributes:
        model: The model's name, such as `"skipgram"`.
        settings: The values that it took from the grid.
        seconds: How long it took to train, not counting the reading of the corpus.
        mean: The mean score, over the sets that have one.
        results: The result on each set, by the set's name.
    """

    model: str
    settings: dict[str, Any]
    seconds: float
    mean: float
    results: dict[str, Result] = dataclasses.field(repr=False)

    def _columns(self) -> Columns:
        return columns_of(Trials([self]))


class Trials(TabularList[Trial]):
    """`to_frame` gives a row for each, with a column for each setting and for each set's score."""

    def _columns(self) -> Columns:
        runs = stacked(({"model": each.model} | each.settings for each in self), ["model"])
        totals = {name: [getattr(each, name) for each in self] for name in ("seconds", "mean")}
        scores = stacked({name: r.score for name, r in each.results.items()} for each in self)
        columns = {**runs, **totals}
        return columns | {n + " score" * (n in columns): cells for n, cells in scores.items()}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Score(Result):
    """A scoring function's bare number, which says nothing of its items."""

    measure = "value"

    value: float


def comparable_models() -> dict[str, partial[Any]]:
    known = ((each, kind.model) for kind in all_kinds() for each in kind.commands)
    return {each.name: partial(model, **each.fixed) for each, model in known if each.is_compared}


def compare(
    source: Source,
    sets: PathName | Scorer | Iterable[PathName | Scorer] = NAMES,
    *,
    models: Iterable[str] = USUAL_MODELS,
    grid: Grid | None = None,
    workers: int | None = None,
    encoding: str = "utf-8",
) -> Trials:
    """Train several models on one corpus, and score each of them on the same sets.

    The corpus is read only once. A model that fails to train is left out, with a warning.

    Args:
        source: A `Corpus`, or anything that `Corpus` takes.
        sets: Evaluation files of any kind, folders of them, or names from `datasets.NAMES`. A set
            may also be a function that takes a trained model and returns a `Result` or a number.
        models: The models' names, as `fastvec train` spells them.
        grid: Values to try, such as `{"window": [2, 5]}`. Each model is trained with every
            combination of the settings that it has.
        workers: The number of threads. By default, all the CPUs are used.
        encoding: The encoding of the sets' files.

    Returns:
        A list with a `Trial` for each run. Its `to_frame` gives them as a table.

    Raises:
        SettingError: If no model has a setting of the grid, or none could be trained.
    """
    entries = list_runs(models, grid or {}, workers)
    listed = [sets] if isinstance(sets, str | os.PathLike) or callable(sets) else list(sets)
    scorers = scorers_of(read_sets([each for each in listed if not callable(each)], encoding))
    for function in (each for each in listed if callable(each)):
        name = getattr(getattr(function, "func", function), "__name__", "score").strip("<>")
        names = (f"{name} {number}" if number > 1 else name for number in count(1))
        scorers[next(each for each in names if each not in scorers)] = function
    return run_trials(entries, wrap(Corpus, stream_of(source, workers)), scorers, workers)


def scorers_of(tasks: list[NamedSet]) -> dict[str, Scorer]:
    def score(task: NamedSet, model: Any) -> Result:
        return task.score(model.wv)

    return {task.name: partial(score, task) for task in tasks}


def _as_result(name: str, score: object) -> Result:
    if isinstance(score, Result):
        return score
    if not isinstance(score, Real):
        raise SettingError(f"{name} must return a Result or a number, not {score!r:.50}")
    nothing = math.nan, math.nan
    return Score(value=float(score), interval=nothing, coverage=math.nan, used=0, unknown=0)


def list_runs(models: Iterable[str], grid: Grid, workers: int | None) -> list[Entry]:
    """Every run, with its settings checked."""
    values = {
        name: list(each) if isinstance(each, Iterable) and not isinstance(each, str) else [each]
        for name, each in grid.items()
    }
    entries, known = list[Entry](), comparable_models()
    for name in [models] if isinstance(models, str) else models:
        make = known[OneOf(tuple(known))("a model", name)]
        own = [key for key in values if key in vars(make()) and key not in make.keywords]
        for chosen in product(*(values[key] for key in own)):
            entries.append((name, dict(zip(own, chosen, strict=True))))
            make(**{"workers": workers} | entries[-1][1])
    if unused := values.keys() - {key for _, settings in entries for key in settings}:
        raise SettingError(f"the grid has {min(unused)!r}, which none of these models can vary")
    return entries


def run_trials(
    entries: list[Entry], corpus: Corpus, scorers: dict[str, Scorer], workers: int | None
) -> Trials:
    if not scorers:
        raise SettingError("sets must name at least one evaluation set")
    trials = Trials()
    for name, settings in entries:
        logger.info("training %s %s", name, settings or "")
        started = time.perf_counter()
        try:
            model = comparable_models()[name](**{"workers": workers} | settings).fit(corpus)
        except (DivergenceError, CorpusError, OutOfMemoryError) as error:
            warn(f"{name} with {settings} is left out: {error}")
            continue
        seconds = time.perf_counter() - started
        results = {title: _as_result(title, score(model)) for title, score in scorers.items()}
        scores = [each.score for each in results.values() if not math.isnan(each.score)]
        mean = statistics.fmean(scores or [math.nan])
        trials.append(Trial(name, settings, seconds, mean, results))
        del model
    if not trials:
        raise SettingError("no model could be trained; the warnings say why")
    return trials
