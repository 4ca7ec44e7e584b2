"""What a model declares about itself, for the code that serves all models."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias, TypeVar, dataclass_transform

from fastvec._base.settings import described
from fastvec._base.types import Settings
from fastvec.engine.learned import Learned
from fastvec.models.registry import MODELS

Declared = TypeVar("Declared")

_KINDS: dict[type, "Kind"] = {}

# Another program's file that `load` opens: a test of its first bytes, and its reader.
Foreign: TypeAlias = tuple[Callable[[bytes], bool], Callable[..., Any]]


class Command(NamedTuple):
    """`fastvec train NAME`. `fixed` has settings that its name stands for."""

    name: str
    summary: str
    fixed: Mapping[str, Any] = {}
    is_compared: bool = False  # whether `compare` knows it too
    cutting: Mapping[str, Any] = {}  # how its `fit` reads raw text, if not as `Corpus` does


class Kind(NamedTuple):
    model: Any
    learned: type[Learned]
    commands: tuple[Command, ...]
    check: Callable[[Settings], None] | None  # refuses settings that cannot go together
    foreign: Foreign | None
    trains_on_cluster: bool

    @property
    def defaults(self) -> Settings:
        return {each.name: each.default for each in fields(self.model)}


@dataclass_transform(kw_only_default=True, eq_default=False)
def declare(
    learned: type[Learned],
    *commands: Command,
    check: Callable[[Settings], None] | None = None,
    foreign: Foreign | None = None,
    trains_on_cluster: bool = False,
) -> Callable[[type[Declared]], type[Declared]]:
    """Make a class's fields its settings, list them in its docstring, and record its `Kind`."""

    def decorate(model: type[Declared]) -> type[Declared]:
        _KINDS[model] = Kind(model, learned, commands, check, foreign, trains_on_cluster)
        makes_init, written = "__init__" not in vars(model), model.__doc__
        dataclass(init=makes_init, kw_only=True, eq=False, repr=False)(model)
        if written:  # `python -OO` leaves none
            model.__doc__ = _with_settings(inspect.cleandoc(written), model)
        return model

    return decorate


def _with_settings(docstring: str, model: Any) -> str:
    """They go under `Args:`, after any arguments that are there and before the other sections."""
    start, *sections = re.split(r"\n\n(?=(?!Args)\w+:\n)", docstring)
    lines = [start if "\nArgs:\n" in start else f"{start}\n\nArgs:"]
    wrapper = textwrap.TextWrapper(
        92, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    for each in sorted(fields(model), key=lambda each: each.name == "workers"):
        lines.append(wrapper.fill(f"{each.name}: {described(each)}"))
    return "\n\n".join(["\n".join(lines), *sections])


def kind_of(model: object) -> Kind:
    """Of a model or its class, which may be a user's subclass."""
    bases = (model if isinstance(model, type) else type(model)).__mro__
    return next(_KINDS[base] for base in bases if base in _KINDS)


def all_kinds() -> Iterator[Kind]:
    """Each is imported only when it is reached, so a search that ends early starts sooner."""
    for name, module in MODELS.items():
        yield kind_of(getattr(import_module(f"fastvec.models.{module}"), name))
