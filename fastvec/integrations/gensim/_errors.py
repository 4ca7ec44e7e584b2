"""Errors that are fastvec's, and also of the type that a gensim program catches."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from traceback import walk_tb
from typing import Any, TypeVar

from fastvec.errors import FastvecError, NotFittedError, SettingError

Class = TypeVar("Class", bound=type)
Kind = type[Exception]

_LIBRARIES = {"fastvec", "numpy", "scipy", *sys.stdlib_module_names}
_OF_DECODING = "encoding", "object", "start", "end", "reason"


@cache
def _both(ours: Kind, theirs: Kind) -> Kind:
    methods = {
        "__module__": ours.__module__,
        "__str__": BaseException.__str__,
        "__reduce__": lambda self: (also, (theirs, ours(str(self)))),
    }
    return type(ours.__name__, (ours, theirs), methods)


def also(theirs: Kind, error: Exception) -> Exception:
    if isinstance(error, theirs):
        return error
    kind = _both(type(error), theirs)  # type: ignore[arg-type]  # classes are hashable
    result = kind.__new__(kind)  # `UnicodeDecodeError` cannot be made from a message
    result.args = (str(error),)
    if isinstance(cause := error.__context__, UnicodeDecodeError):
        for name in _OF_DECODING:
            setattr(result, name, getattr(cause, name))
    return result.with_traceback(error.__traceback__)


@contextmanager
def raising_also(theirs: Kind, ours: Kind) -> Iterator[None]:
    try:
        yield
    except ours as error:
        raise also(theirs, error) from None


@contextmanager
def raising_as_reader() -> Iterator[None]:
    """gensim lets through the errors that fastvec's readers put into words."""
    try:
        yield
    except FastvecError as error:
        for theirs in (EOFError, UnicodeDecodeError):
            if isinstance(error.__context__, theirs):
                raise also(theirs, error) from None
        raise


def wrong_type(message: str) -> Exception:
    return also(TypeError, SettingError(message))


def no_vocabulary(lacking: str = "vocabulary") -> Exception:
    message = f"the model has no {lacking} yet; call build_vocab() first"
    return also(RuntimeError, NotFittedError(message))


def explaining_types(*but: str) -> Callable[[Class], Class]:
    """Have a class's methods name the call that an argument of the wrong type broke.

    Those that loops call most often check for themselves, which costs nothing.
    """

    def decorate(cls: Class) -> Class:
        for name, member in list(vars(cls).items()):
            if name in but or (name.startswith("_") and name not in ("__init__", "__getitem__")):
                continue
            if isinstance(member, classmethod | staticmethod):
                setattr(cls, name, type(member)(_explaining(member.__func__)))
            elif inspect.isfunction(member):
                setattr(cls, name, _explaining(member))
        return cls

    return decorate


def _explaining(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def explained(*arguments: Any, **named: Any) -> Any:
        try:
            return method(*arguments, **named)
        except TypeError as error:
            modules = (
                each.f_globals.get("__name__", "") for each, _ in walk_tb(error.__traceback__)
            )
            is_the_programs = not {each.partition(".")[0] for each in modules} <= _LIBRARIES
            if is_the_programs or isinstance(error, FastvecError):
                raise  # as from a callback
            given = [f"{each!r:.40}" for each in arguments if not hasattr(each, method.__name__)]
            given += [f"{name}={each!r:.40}" for name, each in named.items()]
            call = f"{method.__name__}({', '.join(given)})"
            raise wrong_type(f"{call} cannot take these arguments: {error}") from error

    return explained
