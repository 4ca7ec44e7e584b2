"""Errors that name what gensim has and this adapter lacks."""

from collections.abc import Callable
from typing import Any, NoReturn

from fastvec.errors import UnsupportedError
from fastvec.integrations.gensim._errors import Kind, also

_REFUSAL = "fastvec's gensim adapter does not support "


class _MissingNameError(UnsupportedError, AttributeError):
    """So that `hasattr` and `from ... import` behave."""


def refuse(feature: str, advice: str = "", kind: Kind = UnsupportedError) -> NoReturn:
    """After `install`, this hands the call to gensim. What fastvec itself counts as a mistake,
    though gensim takes it, is also of that `kind`."""
    message = f"{_REFUSAL}{feature}; {advice}" if advice else _REFUSAL + feature
    raise also(UnsupportedError, kind(message))


def feature_of(error: UnsupportedError) -> str:
    """The inverse of `refuse`."""
    return " ".join(str(error).removeprefix(_REFUSAL).partition("; ")[0].split())


def refuse_changes(**arguments: tuple[Any, Any]) -> None:
    """Each is a value and the only one that is supported."""
    for name, (value, supported) in arguments.items():
        if value is not supported and value != supported:
            refuse(f"{name}={value!r}")


def missing_from(owner: str, reason: str = "") -> Callable[[str], NoReturn]:
    """A module's `__getattr__`."""

    def missing(name: str) -> NoReturn:
        raise _MissingNameError(f"fastvec's gensim adapter has no {owner}.{name}{reason}")

    return missing
