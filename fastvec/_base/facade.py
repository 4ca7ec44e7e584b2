"""A public class shows only its public names. All that other modules need of it has a plain name on
one inner object, which only the functions here can reach."""

import copy
from typing import Any, Protocol, TypeVar

from fastvec._migration import upgraded
from fastvec._pickles import reduced_to_file

Inner = TypeVar("Inner", covariant=True)
Public = TypeVar("Public")


class Facade(Protocol[Inner]):
    @property
    def _inner(self) -> Inner: ...


def inner(public: Facade[Inner]) -> Inner:
    return public._inner  # noqa: SLF001


def attach(public: Public, inside: object) -> Public:
    vars(public)["_inner"] = inside
    return public


def wrap(cls: type[Public], inside: object, /, **attributes: Any) -> Public:
    """An instance round parts that need no checking, without a call of its constructor."""
    vars(public := object.__new__(cls)).update(attributes)
    return attach(public, inside)


def pickled_stably(cls: type[Public]) -> type[Public]:
    """Give a public class the pickles that `fastvec._pickles` describes. Copies take no detour."""
    for name in ("__reduce__", "__setstate__", "__copy__", "__deepcopy__"):
        setattr(cls, name, vars(_Pickling)[name])
    return cls


class _Pickling:
    def __reduce__(self: Any) -> tuple[Any, ...]:
        state = dict(self.__getstate__() or {})
        return *reduced_to_file(type(self), state.pop("_inner", None)), state or None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgraded(self, state))

    def __copy__(self: Any) -> Any:
        vars(twin := object.__new__(type(self))).update(self.__getstate__())
        return twin

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Any:
        memo[id(self)] = twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(self.__getstate__(), memo))
        return twin
