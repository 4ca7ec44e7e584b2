"""Every public name with its object, for the checks of docstrings and for the API reference."""

import dataclasses
import inspect
import pkgutil
import re
from functools import cache, cached_property
from typing import Any, NamedTuple

from fastvec.models.common import Shown
from tests.manual.pages import ROOT
from tests.released.interface import RESULTS, members

ADAPTERS = "fastvec.integrations.gensim.", "fastvec.integrations.fasttext."
# A module's `__all__` leaves these out, since they import gensim itself.
ON_DEMAND = {"fastvec.integrations.gensim.models": ("LdaModel", "LdaMulticore", "LsiModel")}


class Public(NamedTuple):
    name: str
    value: Any  # None for an attribute that only instances have
    owner: type | None = None  # the class, if this is a member
    is_borrowed: bool = False  # part of gensim's or fastText's interface, which they document

    @property
    def last_name(self):
        return self.name.rpartition(".")[2]

    @property
    def is_data(self):
        """Whether it is a constant or a plain attribute, which cannot have a docstring."""
        value = self.value
        is_property = isinstance(value, property | cached_property | Shown)
        return not (is_property or callable(value) or inspect.ismodule(value))

    @property
    def is_constructed(self):
        """Whether it is a class that users call, rather than a result or an error."""
        if not inspect.isclass(self.value) or issubclass(self.value, BaseException):
            return False
        is_result = self.last_name in {*RESULTS, "Drift", "Epoch"}
        return not (is_result or self.name.startswith("fastvec.evaluation."))

    @property
    def signature(self):
        """Without `self` and the annotations; None if users do not call it."""
        if not (
            self.is_constructed or inspect.isfunction(self.value) or inspect.ismethod(self.value)
        ):
            return None
        found = inspect.signature(self.value).parameters.values()
        return inspect.Signature(
            [each.replace(annotation=each.empty) for each in found if each.name != "self"]
        )

    @property
    def docstring(self):
        if self.is_data:
            return ""
        if not inspect.isclass(self.value):
            return inspect.getdoc(self.value) or ""
        own = inspect.cleandoc(self.value.__doc__ or "")
        return "" if own.startswith(f"{self.value.__name__}(") else own  # made up by `dataclass`

    @property
    def fields(self):
        """Those of a result."""
        is_record = inspect.isclass(self.value) and dataclasses.is_dataclass(self.value)
        if not is_record or self.is_constructed or self.last_name in RESULTS:  # members, for these
            return []
        return [each.name for each in dataclasses.fields(self.value) if each.name[0] != "_"]


def with_members(public):
    yield public
    if inspect.isclass(cls := public.value) and not issubclass(cls, BaseException):
        for name in members(cls):
            yield Public(f"{public.name}.{name}", getattr(cls, name, None), cls)


def borrowed_members(public):
    """The methods and properties that fastvec itself defines."""
    ours = (base for base in public.value.__mro__ if base.__module__.startswith("fastvec."))
    for name in sorted({name for base in ours for name in vars(base) if name[0] != "_"}):
        value = getattr(public.value, name)
        member = Public(f"{public.name}.{name}", value, public.value, is_borrowed=True)
        if inspect.isroutine(value) or isinstance(value, property):
            yield member


def borrowed(name, module, seen):
    """What an adapter's module offers, each thing under the first name that reaches it."""
    own = [
        key
        for key, value in vars(module).items()
        if key[0] != "_" and inspect.getmodule(value) is module
    ]
    for each in [*getattr(module, "__all__", own), *ON_DEMAND.get(name, ())]:
        if (value := getattr(module, each)) in seen:
            continue
        seen.append(value)
        if inspect.ismodule(value):
            yield from borrowed(f"{name}.{each}", value, seen)
        elif getattr(value, "__module__", "").startswith("fastvec."):
            yield (public := Public(f"{name}.{each}", value, is_borrowed=True))
            yield from borrowed_members(public) if inspect.isclass(value) else []


@cache
def public_names():
    listed = (ROOT / "tests" / "public_interface.txt").read_text()
    names = re.findall(r"^fastvec\.[\w.]+", listed, re.MULTILINE)
    parents = {name: pkgutil.resolve_name(name.rpartition(".")[0]) for name in names}
    outermost = [
        Public(name, getattr(parent, name.rpartition(".")[2]))
        for name, parent in parents.items()
        if inspect.ismodule(parent)
    ]
    found, seen = [], [each.value for each in outermost if each.name.startswith(ADAPTERS)]
    for public in outermost:
        found += with_members(public)
        if public.name.startswith(ADAPTERS) and inspect.ismodule(public.value):
            found += borrowed(public.name, public.value, seen)
    return found
