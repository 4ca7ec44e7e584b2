"""What a model declares about itself, for the code that serves all models."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar, dataclass_transform

from fastvec._base.types import Settings, Splitter
from fastvec.engine.learned import Learned
from fastvec.models.registry import all_models

Declared = TypeVar("Declared")

_KINDS: dict[type, "Kind"] = {}


@dataclass(frozen=True)
class Command:
    """`fastvec train NAME`. `fixed` has settings that its name stands for."""

    name: str
    summary: str
    fixed: Settings = field(default_factory=dict)
    is_compared: bool = False  # whether `compare` knows it too


class ForeignFormat(NamedTuple):
    """Another program's file that `load` opens: a test of its first bytes, and its reader."""

    matches: Callable[[bytes], bool]
    read: Callable[[io.BufferedReader, str, Splitter | None], Any]


@dataclass(frozen=True)
class Kind:
    model: Any
    learned: type[Learned]
    commands: tuple[Command, ...]
    check: Callable[[Settings], None] | None  # refuses settings that cannot go together
    foreign: ForeignFormat | None
    trains_on_cluster: bool

    @property
    def defaults(self) -> Settings:
        return {each.name: each.default for each in fields(self.model)}


@dataclass_transform(kw_only_default=True, eq_default=False)
def declare(
    learned: type[Learned],
    *commands: Command,
    check: Callable[[Settings], None] | None = None,
    foreign: ForeignFormat | None = None,
    trains_on_cluster: bool = False,
) -> Callable[[type[Declared]], type[Declared]]:
    """Make a class's fields its settings, and record its `Kind`."""

    def decorate(model: type[Declared]) -> type[Declared]:
        _KINDS[model] = Kind(model, learned, commands, check, foreign, trains_on_cluster)
        makes_init = "__init__" not in vars(model)
        return dataclass(init=makes_init, kw_only=True, eq=False, repr=False)(model)

    return decorate


def kind_of(model: object) -> Kind:
    """Of a model or its class, which may be a user's subclass."""
    bases = (model if isinstance(model, type) else type(model)).__mro__
    return next(_KINDS[base] for base in bases if base in _KINDS)


def all_kinds() -> list[Kind]:
    return list(map(kind_of, all_models()))
