"""Handing to gensim the calls that the adapter refuses, and the methods that it lacks."""

import inspect
import os
import sys
from abc import ABCMeta
from collections.abc import Iterator
from functools import wraps
from typing import Any

from fastvec._base.gensim_report import PICKLES
from fastvec.errors import UnsupportedError, warn_and_go_on
from fastvec.integrations.gensim import _twins
from fastvec.integrations.gensim._twins import original_of, their_class
from fastvec.integrations.gensim._unsupported import feature_of, refuse
from fastvec.integrations.gensim._usage import Method, has_corpus, note_left, our_base, wrap_methods

# Of vectors and phrases, whose other methods are called in loops that a wrapper would slow down.
_MAY_REFUSE = (
    "save", "save_word2vec_format", "evaluate_word_analogies", "sort_by_descending_frequency",
)  # fmt: skip
# A model stays fastvec's after these, and becomes gensim's for any other.
_ONLY_READING = {
    *("score", "estimate_memory", "estimated_lookup_memory", "seeded_vector", "infer_vector"),
    *("predict_output_word", "save", "save_word2vec_format"),
}
# What gensim calls on the way, and the adapter only offers.
_STEPS = "scan_vocab", "prepare_vocab", "prepare_weights", "score_candidate"
# gensim's `save` takes apart whatever has these.
_NOT_LENT = "_save_specials", "_load_specials"
_THEIR_ATTRIBUTES = (
    *("min_alpha_yet_reached", "lifecycle_events"),
    *("mapfile_path", "buckets_word", "min_reduce", "progress_per"),
)
_MOST_SHORT_RUNS = 5

_lent: set[tuple[type, str]] = set()


def give_function(ours: Method, theirs: Method) -> Method:
    @wraps(ours)
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return ours(*arguments, **named)
        except UnsupportedError as error:
            if _is_called_by_adapter() or isinstance(error, AttributeError):
                raise
            _announce(theirs.__name__, feature_of(error))
        return _with_twins(theirs, arguments, named)

    return call


def give_class(ours: ABCMeta, theirs: type) -> None:
    _twins.ORIGINALS[ours] = theirs
    ours.register(theirs)
    public = [name for name in dir(theirs) if not name.startswith(("_", "load"))]
    names = public if hasattr(theirs, "train") else _MAY_REFUSE
    wrap_methods(ours, ["__init__", *names], _falling_back)
    _lend_the_rest(ours, theirs)


def _with_twins(theirs: Method, arguments: Any, named: Any) -> Any:
    twins = {name: _twins.twin(each) for name, each in named.items()}
    return theirs(*map(_twins.twin, arguments), **twins)


def _is_called_by_adapter() -> bool:
    """Only a program's own call falls back, and not the steps that the adapter takes for it."""
    frame = sys._getframe(2)  # noqa: SLF001
    return bool(frame.f_globals.get("__name__", "").startswith(__package__))


def _announce(what: str, feature: str) -> None:
    note_left(what, f"fastvec does not support {feature}")
    warn_and_go_on(f"fastvec does not support {feature}, so gensim's own {what} runs instead")


def _falling_back(method: Method, name: str) -> Method:
    def call(self: Any, /, *arguments: Any, **named: Any) -> Any:
        if our_base(type(self)) is None:  # as in `Word2Vec.train(self)`, once it is gensim's
            return getattr(original_of(type(self)), name)(self, *arguments, **named)
        if _is_called_by_adapter():
            return method(self, *arguments, **named)
        before = dict(vars(self)) if name == "__init__" else {}
        lent = list(map(_watched, arguments))
        lent_named = {key: _watched(each) for key, each in named.items()}
        try:
            if name == "__init__":
                _refuse_overrides(type(self), has_corpus(arguments, named))
            elif name == "train":
                _refuse_short_runs(self)
            return method(self, *lent, **lent_named)
        except UnsupportedError as error:
            is_lost = any(map(_was_read, [*lent, *lent_named.values()]))
            if is_lost or isinstance(error, AttributeError):
                raise
            feature = feature_of(error)
        if name != "__init__":
            return _in_gensim(self, name, feature, arguments, named)
        _announce((original := original_of(type(self))).__name__, feature)
        self.__class__, self.__dict__ = their_class(type(self)), before
        return original.__init__(self, *arguments, **named)

    return call


def _watched(argument: Any) -> Any:
    """A corpus that can be read only once becomes a generator, which tells if it has been."""
    is_one_pass = isinstance(argument, Iterator) and not hasattr(argument, "read")
    return (each for each in argument) if is_one_pass else argument


def _was_read(argument: Any) -> bool:
    is_generator = inspect.isgenerator(argument)
    return is_generator and inspect.getgeneratorstate(argument) != inspect.GEN_CREATED


def _refuse_overrides(kind: type, trains_now: bool) -> None:
    """A subclass may change a step of gensim's that the adapter never calls."""
    ours = our_base(kind)
    uncalled = {name for owner, name in _lent if issubclass(ours, owner)} - _ONLY_READING
    uncalled |= {*_STEPS, *(("build_vocab", "train") if trains_now else ())}
    for base in kind.__mro__[: kind.__mro__.index(ours)]:
        for name in sorted(uncalled & vars(base).keys()):
            if hasattr(original_of(kind), name):
                refuse(f"a subclass that overrides {name}")


def _refuse_short_runs(self: Any) -> None:
    """Each of fastvec's runs copies the weights, while gensim trains them where they lie. Only a
    program that is run as gensim's is handed over, since others may need the adapter's leniency."""
    if self._n_short_runs >= _MOST_SHORT_RUNS and os.environ.get(PICKLES):
        refuse("quick calls of train on a few sentences each")


def _in_gensim(self: Any, name: str, feature: str, arguments: Any, named: Any) -> Any:
    original = original_of(type(self))
    method, is_model = getattr(original, name), hasattr(original, "train")
    if is_model and name not in _ONLY_READING:
        _announce(original.__name__, feature)
        if name == "reset_from":  # which takes the other model's tables
            return _with_twins(method, (_twins.convert(self), *arguments), named)
        return method(_twins.convert(self), *arguments, **named)
    _announce(f"{original.__name__}.{name}", feature)
    result = method(twin := _twins.twin(self), *arguments, **named)
    if not is_model:
        vars(self).update({key: vars(twin)[key] for key in vars(self).keys() & vars(twin).keys()})
    return result


def _lend_the_rest(ours: type, theirs: type) -> None:
    for name in dir(theirs):
        found = inspect.getattr_static(theirs, name)
        if hasattr(ours, name) or name.startswith("__") or name in _NOT_LENT:
            continue
        if isinstance(found, staticmethod | classmethod):
            setattr(ours, name, staticmethod(getattr(theirs, name)))
        elif inspect.isfunction(found):
            setattr(ours, name, wraps(found)(_borrowed(name)))
            _lent.add((ours, name))
    for name in _THEIR_ATTRIBUTES:
        if not hasattr(ours, name):
            setattr(ours, name, _TheirAttribute(name))


def _borrowed(name: str) -> Method:
    def call(self: Any, /, *arguments: Any, **named: Any) -> Any:
        if our_base(type(self)) is None:
            return getattr(original_of(type(self)), name)(self, *arguments, **named)
        return _in_gensim(self, name, name, arguments, named)

    return call


class _TheirAttribute:
    """Read from the object's twin, unless the object has it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, ours: Any, kind: type) -> Any:
        return self if ours is None else getattr(_twins.twin(ours), self._name)
