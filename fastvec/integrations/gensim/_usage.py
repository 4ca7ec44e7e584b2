"""Noting, for the report, the calls in which fastvec saves time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from functools import wraps
from inspect import getattr_static, isfunction
from typing import Any

from fastvec._base.gensim_report import note

Method = Callable[..., Any]

_CORPORA = "sentences", "documents", "corpus_file"
_TRAINING = "train", "update", "add_documents", "add_vocab"
_HEAVY = "infer_vector", "evaluate_word_analogies", "load_word2vec_format"

_n_left = ContextVar("n_left", default=0)


def has_corpus(arguments: Sequence[Any], named: Mapping[str, Any]) -> bool:
    """Of a call to a model's constructor."""
    return any(each is not None for each in (*arguments[:1], *map(named.get, _CORPORA)))


def our_base(kind: type) -> Any:
    """The first of the adapter's classes that a class derives from, or None."""
    return next((each for each in kind.__mro__ if each.__module__.startswith(__package__)), None)


def wrap_methods(kind: type, names: Iterable[str], wrap: Callable[[Method, str], Method]) -> None:
    """Wrap those that the adapter wrote, unless a base class has had that done."""
    for name in names:
        found = getattr_static(kind, name, None)
        method: Any = found.__func__ if isinstance(found, classmethod) else found
        if not isfunction(method) or not method.__module__.startswith(__package__):
            continue
        if wrap not in (done := getattr(method, "wrappers", ())):
            wrapped: Any = wraps(method)(wrap(method, name))
            wrapped.wrappers = *done, wrap
            setattr(kind, name, wrapped if found is method else classmethod(wrapped))


def note_left(what: str, reason: str) -> None:
    _n_left.set(_n_left.get() + 1)
    note(f"left {what} to gensim, since {reason}")


def note_calls(kind: type) -> None:
    trains = any(hasattr(kind, name) for name in _TRAINING)
    wrap_methods(kind, ["__init__", *_TRAINING, *_HEAVY] if trains else _HEAVY, _noting)


def _noting(method: Method, name: str) -> Method:
    def call(self: Any, /, *arguments: Any, **named: Any) -> Any:
        n_before, result = _n_left.get(), method(self, *arguments, **named)
        kind = our_base(self if isinstance(self, type) else type(self))
        did_work = name != "__init__" or has_corpus(arguments, named)
        if kind and did_work and _n_left.get() == n_before:
            note(f"sped up {kind.__name__}" + (f".{name}" if name in _HEAVY else "'s training"))
        return result

    return call
