"""Making gensim's modules give the adapter's classes, while gensim's own go on working.

Those look themselves up in their modules' globals, as in `super(Word2Vec, self)`. So the globals
of a module that defines one stay as they are, and only what it gives to others changes.
"""

import copyreg
import pkgutil
import sys
from collections.abc import Mapping
from contextvars import ContextVar
from functools import partial, wraps
from types import ModuleType
from typing import Any

_is_saving = ContextVar("is_saving", default=False)


def replace(replacements: Mapping[Any, Any]) -> None:
    """From each of gensim's classes and functions to the adapter's."""
    by_identity = {id(theirs): ours for theirs, ours in replacements.items()}
    classes = [each for each in replacements if isinstance(each, type)]

    class Replacing(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            value = super().__getattribute__(name)
            return value if _is_saving.get() else by_identity.get(id(value), value)

        def __setattr__(self, name: str, value: Any) -> None:
            """As when a test undoes its patch."""
            originals = (theirs for theirs, ours in replacements.items() if ours is value)
            super().__setattr__(name, next(originals, value))

    parents = {each.__module__ for kind in classes for each in _family(kind)}
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        if package == "gensim" and name in parents:
            module.__class__ = Replacing
        elif package != "fastvec" and name not in parents and issubclass(type(module), ModuleType):
            _import_again(module, replacements)
    for kind in classes:
        copyreg.pickle(kind, partial(_reduce, by_identity))
    _save_under_own_names(sys.modules["gensim.utils"].SaveLoad)


def _family(kind: Any) -> list[type]:
    return [kind, *(each for child in kind.__subclasses__() for each in _family(child))]


def _import_again(module: ModuleType, replacements: Mapping[Any, Any]) -> None:
    """For a module that has already run `from gensim.models import Word2Vec`."""
    names = object.__getattribute__(module, "__dict__")  # which does not wake a lazy module
    for name, value in [(each.__name__, each) for each in replacements]:
        if names.get(name) is value:
            names[name] = replacements[value]


def _save_under_own_names(base: Any) -> None:
    """Pickle refuses a class whose name gives another, so the names are gensim's during `save`."""
    save = base.save

    @wraps(save)
    def saving(*arguments: Any, **named: Any) -> Any:
        before = _is_saving.set(True)
        try:
            return save(*arguments, **named)
        finally:
            _is_saving.reset(before)

    base.save = saving


def _reduce(by_identity: Mapping[int, Any], theirs: Any) -> Any:
    """At other times the class goes by a string, which gives gensim's where there is no fastvec.
    A function among its attributes, such as a scorer of phrases, goes as the adapter's."""
    if _is_saving.get():
        return theirs.__reduce_ex__(2)
    state = {name: by_identity.get(id(each), each) for name, each in vars(theirs).items()}
    return _Blank(type(theirs)), (), state


class _Blank:
    """Makes an empty object of a class."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def __call__(self) -> Any:
        return object.__new__(self._kind)

    def __reduce__(self) -> Any:
        return partial, (object.__new__, _Named(self._kind))


class _Named:
    def __init__(self, kind: type) -> None:
        self._name = f"{kind.__module__}:{kind.__qualname__}"

    def __reduce__(self) -> Any:
        return pkgutil.resolve_name, (self._name,)
