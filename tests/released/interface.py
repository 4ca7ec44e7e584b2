"""Lists the public names, arguments, defaults and flags of the installed fastvec."""

import dataclasses
import inspect
import re
from importlib import import_module

import click

from fastvec.cli import commands

MODULES = ["", ".datasets", ".evaluation", ".viz", ".integrations.sklearn", ".integrations.gensim"]
MODULES += [".integrations.fasttext"]
RESULTS = {"Alignment", "CountMatrix", "Vocabulary"}  # whose constructors are private
PROTOCOLS = {"__contains__", "__getitem__", "__iter__", "__len__"}


def arguments(function):
    """Without the annotations, which may be reworded."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return str(inspect.Signature(bare))


def members(cls):
    """What fastvec's own classes define or assign. The constructor's line has the fields."""
    names = set()
    for base in cls.__mro__:
        is_generated = base.__name__.endswith("Parameters")  # for scikit-learn; only fields
        if base.__module__.startswith("fastvec.") and not is_generated:
            names |= vars(base).keys() | inspect.get_annotations(base).keys()
            names |= set(re.findall(r"\bself\.([a-z]\w*)", inspect.getsource(base)))
    if dataclasses.is_dataclass(cls) and cls.__name__ not in RESULTS:
        names -= {field.name for field in dataclasses.fields(cls)}
    names -= {"set_score_request"}  # which scikit-learn adds to a classifier
    return sorted(name for name in names if name[0] != "_" or name in PROTOCOLS)


def described(name, value):
    if inspect.isclass(value) and issubclass(value, BaseException):
        yield f"{name}: {', '.join(base.__name__ for base in value.__bases__)}"
    elif inspect.isclass(value):
        yield name if value.__name__ in RESULTS else name + arguments(value)
        for member in members(value):
            yield from described(f"{name}.{member}", getattr(value, member, None))
    elif inspect.isfunction(value) or inspect.ismethod(value):
        yield name + arguments(value)
    else:
        yield name


def flag(parameter):
    facts = parameter.to_info_dict()
    if isinstance(parameter, click.Argument):
        return "ARGUMENT" + "..." * (parameter.nargs != 1)
    text = "/".join(facts["opts"] + facts["secondary_opts"])
    if choices := facts["type"].get("choices"):
        text += f"{{{','.join(choices)}}}"
    has_default = isinstance(facts["default"], str | int | float) and facts["default"] is not False
    return f"{text}={facts['default']}" if has_default else text


def usages(name, command):
    if isinstance(command, click.Group):
        for each in command.list_commands(None):
            yield from usages(f"{name} {each}", command.get_command(None, each))
    else:
        yield " ".join([name, *map(flag, command.params)])


def interface():
    for module in (import_module(f"fastvec{suffix}") for suffix in MODULES):
        for name in sorted(module.__all__):
            yield from described(f"{module.__name__}.{name}", getattr(module, name))
    yield from usages("fastvec", commands)
