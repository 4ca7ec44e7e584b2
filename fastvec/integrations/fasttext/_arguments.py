"""fastText's arguments, and the settings that they stand for."""

import operator
from collections.abc import Sequence
from enum import Enum
from numbers import Real
from types import SimpleNamespace
from typing import Any

from fastvec._base.machine import thread_count
from fastvec._base.settings import OneOf
from fastvec._base.types import Settings
from fastvec.errors import UnsupportedError
from fastvec.formats.fasttext import MODELS, Arguments
from fastvec.formats.fasttext_classifier import LOSSES
from fastvec.formats.streams import path_name
from fastvec.models.classifier.spelling import LABEL_PREFIX


class _Code(Enum):
    def __int__(self) -> int:
        return int(self.value)


loss_name: Any = _Code("loss_name", ["hs", "ns", "softmax", "ova"])  # type: ignore[call-arg]
model_name: Any = _Code("model_name", MODELS)  # type: ignore[call-arg]
loss_name.__doc__ = "fastText's losses, which a model's `loss` attribute is one of."
model_name.__doc__ = "fastText's kinds of model, which `model.f.getArgs().model` is one of."

# Each is in the order of the arguments by position.
UNSUPERVISED: dict[str, Any] = {
    "input": "", "model": "skipgram", "lr": 0.05, "dim": 100, "ws": 5, "epoch": 5, "minCount": 5,
    "minCountLabel": 0, "minn": 3, "maxn": 6, "neg": 5, "wordNgrams": 1, "loss": "ns",
    "bucket": 2_000_000, "thread": -1, "lrUpdateRate": 100, "t": 1e-4, "label": LABEL_PREFIX,
    "verbose": 2, "pretrainedVectors": "", "seed": 0,
}  # fmt: skip
SUPERVISED = {name: value for name, value in UNSUPERVISED.items() if name != "model"} | {
    "lr": 0.1, "minCount": 1, "minn": 0, "maxn": 0, "loss": "softmax", "autotuneValidationFile": "",
    "autotuneMetric": "f1", "autotunePredictions": 1, "autotuneDuration": 300,
    "autotuneModelSize": "",
}  # fmt: skip
_FILES = "input", "pretrainedVectors", "autotuneValidationFile"


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return "label" if name == "label_prefix" else first + "".join(map(str.title, rest))


def given_arguments(
    defaults: dict[str, Any], by_position: Sequence[Any], by_name: dict[str, Any]
) -> dict[str, Any]:
    """Those that the caller gave, under fastText's own names."""
    if len(by_position) > len(defaults):
        raise TypeError(f"there are at most {len(defaults)} arguments, not {len(by_position)}")
    given = dict(zip(defaults, by_position, strict=False))
    for typed, value in by_name.items():
        if (name := _camel_case(typed)) not in defaults:
            raise TypeError(f"unexpected keyword argument {typed!r}")
        if name in given:
            raise TypeError(f"got multiple values for the argument {name!r}")
        given[name] = value
    if "input" not in given:
        raise ValueError("input must name the file to train on")
    return {name: _like(defaults[name], name, value) for name, value in given.items()}


def _like(default: Any, name: str, value: Any) -> Any:
    if name in _FILES:
        return path_name(value)
    if type(default) is int and hasattr(value, "__index__"):
        return operator.index(value)
    if type(default) is float and isinstance(value, Real):
        return float(value)
    if type(default) is str and (isinstance(value, str) or name == "autotuneModelSize"):
        return str(value)
    raise TypeError(f"{name} must be of the type {type(default).__name__}, not {value!r}")


def completed(defaults: dict[str, Any], given: dict[str, Any]) -> SimpleNamespace:
    """What `model.f.getArgs()` returns."""
    args = SimpleNamespace(**SUPERVISED | {"model": "supervised"} | defaults | given)
    args.loss = loss_name[OneOf(tuple(loss_name.__members__))("loss", args.loss)]
    args.model = model_name[OneOf(tuple(MODELS))("model", args.model)]
    args.thread = thread_count(args.thread or 1)
    args.bucket *= args.maxn > 0 or args.wordNgrams > 1
    return args


def as_in_file(found: Arguments) -> SimpleNamespace:
    """With defaults for those that a file lacks."""
    args = completed(UNSUPERVISED, {})
    vars(args).update((_camel_case(name), value) for name, value in found._asdict().items())
    args.loss, args.model = loss_name(found.loss), model_name(found.model)
    return args


def settings_for(args: SimpleNamespace) -> Settings:
    """Those of `Classifier` or of `FastText`."""
    shared = {
        "vector_size": args.dim,
        "epochs": args.epoch,
        "alpha": args.lr,
        "min_count": args.minCount,
        "min_n": args.minn,
        "max_n": args.maxn if args.maxn >= args.minn else 0,
        "bucket": args.bucket,
        "loss": next(name for name, code in LOSSES.items() if code == args.loss.value),
        "negative": args.neg if args.loss is loss_name.ns else max(args.neg, 1),
        "workers": args.thread,
        "seed": args.seed,
    }
    if args.model is model_name.supervised:
        labels = {"min_label_count": args.minCountLabel, "label_prefix": args.label}
        return shared | labels | {"word_ngrams": max(args.wordNgrams, 1)}
    if args.loss not in (loss_name.ns, loss_name.hs):
        raise UnsupportedError(
            f"fastvec trains word vectors by 'ns' or 'hs', not {args.loss.name!r}"
        )
    window = {"architecture": args.model.name, "window": args.ws}
    return shared | window | {"sample": min(args.t, 1), "min_alpha": 0}
