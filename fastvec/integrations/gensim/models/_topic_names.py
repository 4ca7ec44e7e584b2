"""The topic models are imported when they are first asked for, since they import gensim."""

from importlib import import_module
from typing import Any

from fastvec.errors import MissingExtraError
from fastvec.integrations.gensim._unsupported import missing_from

_CLASSES = ("LdaModel", "LdaMulticore", "LsiModel")
_MODULES = tuple(name.lower() for name in _CLASSES)


def imported_on_demand(name: str) -> Any:
    """The `__getattr__` of `models`."""
    if name not in _CLASSES + _MODULES:
        return missing_from("gensim.models")(name)
    try:
        module = import_module(f"{__package__}.{name.lower()}")
    except MissingExtraError as error:
        return missing_from("gensim.models", f" here: {error}")(name)
    return getattr(module, name) if name in _CLASSES else module
