"""A public class shows only its public names. All that other modules need of it has a plain name on
one inner object, which they reach through the functions here."""

import copy
from typing import Any, Protocol, TypeVar

from fastvec._migration import upgraded
from fastvec._pickles import AsFile, restore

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
    if not hasattr(cls, "_inner"):
        setattr(cls, "_inner", _NoInner())  # noqa: B010
    return cls


class _NoInner:
    """An object has none until it is trained, or if a subclass restored an old pickle by itself."""

    def __get__(self, public: Any, _: type) -> Any:
        if public is None or "_inner" not in (state := upgraded(public, vars(public))):
            return None
        public.__dict__ = state
        return state["_inner"]


class _Pickling:
    def __reduce__(self: Any) -> tuple[Any, ...]:
        cls, state = type(self), self.__getstate__() or {}
        own, *slots = state if isinstance(state, tuple) else [state]
        if isinstance(own, dict) and own.get("_inner") is not None:
            own = own | {"_inner": AsFile(own["_inner"])}
        named = cls.__name__ if cls.__module__.startswith("fastvec.") else cls
        return restore, (named,), (own, *slots) if slots else own

    def __setstate__(self, state: Any) -> None:
        own, slots = state if isinstance(state, tuple) else (state or {}, {})
        vars(self).update(upgraded(self, own))
        for name, value in slots.items():
            setattr(self, name, value)

    def __copy__(self: Any) -> Any:
        (twin := object.__new__(type(self))).__setstate__(self.__getstate__())
        if hasattr(inside := vars(twin).get("_inner"), "__copy__"):  # one that cannot be shared
            attach(twin, copy.copy(inside))
        return twin

    def __deepcopy__(self: Any, memo: dict[int, Any]) -> Any:
        memo[id(self)] = twin = object.__new__(type(self))
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return twin
