"""Autotune: a random search round the best arguments so far, until the time is up."""

import math
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from types import SimpleNamespace
from typing import Any

import numpy as np

from fastvec.errors import (
    CorpusError,
    DivergenceError,
    OutOfMemoryError,
    SettingError,
    UnsupportedError,
)
from fastvec.integrations.fasttext._arguments import SUPERVISED, completed
from fastvec.integrations.fasttext._meter import Meter
from fastvec.integrations.fasttext._parts import Supervised
from fastvec.integrations.fasttext._training import train_classifier
from fastvec.text.sources import find_files

_RANGES: dict[str, tuple[float, float]] = {"epoch": (1, 100), "lr": (0.01, 5), "dim": (8, 300)}
_CHOICES = {"wordNgrams": (1, 2, 3), "minn": (2, 3), "maxn": (0, 4, 6)}
_METRIC = re.compile(r"(?:f1|(precisionAtRecall|recallAtPrecision):(\d+\.?\d*))(?::(.+))?")


def tune(given: dict[str, Any], topn: int) -> tuple[Supervised, SimpleNamespace]:
    """The arguments that were given stay as they are. The first trial is always finished."""
    args = completed(SUPERVISED, given)
    if args.autotuneModelSize:
        raise UnsupportedError(
            "fastvec does not support autotuneModelSize; "
            "tune without it, and then call quantize with a cutoff"
        )
    measure, random = _measure(args.autotuneMetric), np.random.default_rng(args.seed)
    held_out, deadline = args.autotuneValidationFile, monotonic() + args.autotuneDuration
    find_files(held_out)  # a wrong name fails before any training

    def score_of(parts: Supervised) -> float:
        if not (meter := Meter(parts, held_out, topn, 0)).n_examples:
            raise CorpusError(f"{held_out} has none of the labels of {args.input}")
        return float(np.nan_to_num(measure(meter)))

    # The vectors to start from fix the size, and without buckets there can be no n-grams.
    fixed = ["dim"] if args.pretrainedVectors else []
    fixed += _CHOICES if given.get("bucket") == 0 else []
    given = given | {name: getattr(args, name) for name in fixed}
    best = train_classifier(args)
    best_score, is_free = score_of(best), not given.keys() >= {*_RANGES, *_CHOICES}
    while is_free and monotonic() < deadline:
        trial = completed(SUPERVISED, _near(args, random) | given)
        # The first trial has given any warnings about the data.
        with suppress(DivergenceError, OutOfMemoryError), warnings.catch_warnings(action="ignore"):
            parts = train_classifier(trial, lambda *_: monotonic() > deadline)
            if len(parts.model.history) == trial.epoch and (score := score_of(parts)) > best_score:
                best, best_score, args = parts, score, trial
    return best, args


def _near(args: SimpleNamespace, random: np.random.Generator) -> dict[str, Any]:
    drawn: dict[str, Any] = {}
    for name, (low, high) in _RANGES.items():
        value = min(max(getattr(args, name) * math.exp(random.normal()), low), high)
        drawn[name] = value if name == "lr" else round(value)
    for name, choices in _CHOICES.items():
        drawn[name] = int(random.choice(choices)) if random.random() < 0.3 else getattr(args, name)
    return drawn | {"minn": max(drawn["minn"], 2) if drawn["maxn"] else 0}


def _measure(metric: str) -> Callable[[Meter], float]:
    if not (match := _METRIC.fullmatch(metric)):
        raise SettingError(
            "autotuneMetric must be f1, precisionAtRecall:PERCENT or recallAtPrecision:PERCENT, "
            f"perhaps followed by :LABEL, not {metric!r}"
        )
    kind, percent, label = match.groups()

    def measure(meter: Meter) -> float:
        if kind is None:
            return meter.scores(label).f1
        is_precision = kind == "precisionAtRecall"
        function = meter.precision_at_recall if is_precision else meter.recall_at_precision
        return function(float(percent) / 100, label)

    return measure
