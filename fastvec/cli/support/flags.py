"""Making flags of the library's arguments and settings, and reading back what was given.

Defaults come from the library, where each is defined once.
"""

import dataclasses
import inspect
from collections.abc import Callable, Iterable
from typing import Any

import click

from fastvec._base.settings import OneOf, Positive, Radius, Real, Whole, yes_or_no
from fastvec.cli.support.screens import Function

_TYPES: dict[type, Any] = {Whole: int, Real: float, Positive: float}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def argument_of(
    function: Callable[..., Any], name: str, help: str, *aliases: str, **details: Any
) -> Callable[[Function], Function]:
    """An option that stands for one of a function's arguments, and has its default."""
    default = inspect.signature(function).parameters[name].default
    details |= {"default": default, "is_flag": default is False}
    return click.option(*aliases, flag(name), help=help, **details)


def count_option(*names: str, least: int, **details: Any) -> Callable[[Function], Function]:
    return click.option(*names, type=click.IntRange(least), metavar="INTEGER", **details)


def setting_names(model: Any, without: Iterable[str] = ()) -> list[str]:
    return [field.name for field in dataclasses.fields(model) if field.name not in without]


def setting_options(
    model: Any, names: Iterable[str], *, prefix: str = "", **defaults: Any
) -> Callable[[Function], Function]:
    """An option for each of those settings of a model."""
    options, fields = [], {field.name: field for field in dataclasses.fields(model)}
    for field in map(fields.__getitem__, names):
        check, default = field.metadata["check"], defaults.get(field.name, field.default)
        name, kind = flag(prefix + field.name), _TYPES.get(type(check), str)
        if isinstance(check, OneOf):
            kind = click.Choice(check.choices)
        elif check is yes_or_no:
            name, kind = f"{name}/--no-{name[2:]}" if default else name, None
        details = {"type": kind, "is_flag": kind is None, "help": field.metadata["help"]}
        details["metavar"] = "INTEGER|all" if isinstance(check, Radius) else None
        options.append(click.option(name, default=default, **details))
    return together(*options)


def take(given: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove and return some of a command's options."""
    return {name: given.pop(name) for name in names}


def take_settings(model: Any, given: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Remove and return the options that are a model's settings."""
    names = setting_names(model)
    return {name: given.pop(prefix + name) for name in names if prefix + name in given}


def those_given(names: Iterable[str]) -> list[str]:
    source_of = click.get_current_context().get_parameter_source
    return [name for name in names if source_of(name) is click.core.ParameterSource.COMMANDLINE]


def refuse_given(names: Iterable[str], purpose: str) -> None:
    """For options that would do nothing in this use of a command."""
    for name in those_given(names):
        raise click.UsageError(f"{flag(name)} is for {purpose}")
