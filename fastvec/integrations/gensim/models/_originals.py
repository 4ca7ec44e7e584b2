"""gensim's own topic models, which ours derive from and may then take the place of."""

import sys
from types import FunctionType
from typing import Any

from fastvec.errors import MissingExtraError, warn
from fastvec.integrations.gensim._usage import note_left

try:
    from gensim import matutils
    from gensim.interfaces import TransformedCorpus
    from gensim.models import callbacks, ldamodel, ldamulticore, lsimodel, tfidfmodel
except ImportError as error:
    raise MissingExtraError("topic models build on gensim itself; pip install gensim") from error

__all__ = [
    "GensimLda", "GensimLsi", "GensimMulticore", "SavedAsGensim", "TransformedCorpus", "callbacks",
    "ldamodel", "ldamulticore", "lsimodel", "matutils", "tfidfmodel", "viewed_as", "warn_of_gensim",
]  # fmt: skip

_OURS: dict[type, type] = {}  # by gensim's class


def _pinned(original: Any) -> Any:
    """Let a class work on after its name in its module is given to a subclass.

    gensim writes `super(LdaModel, self)`, which looks that name up in each call, and would then
    call itself for ever. Such methods get globals of their own, where the name keeps its meaning.
    """
    for name, member in list(vars(original).items()):
        old = member.__func__ if isinstance(member, classmethod) else member
        if isinstance(old, FunctionType) and original.__name__ in old.__code__.co_names:
            names = old.__globals__ | {original.__name__: original}
            new = FunctionType(old.__code__, names, name, old.__defaults__, old.__closure__)
            new.__kwdefaults__, new.__annotations__ = old.__kwdefaults__, old.__annotations__
            setattr(original, name, new if old is member else classmethod(new))
    return original


GensimLda: Any = _pinned(ldamodel.LdaModel)
GensimMulticore: Any = _pinned(ldamulticore.LdaMulticore)
GensimLsi: Any = _pinned(lsimodel.LsiModel)


def warn_of_gensim(model: object, reason: str) -> None:
    note_left(type(model).__name__, reason)
    warn(f"{type(model).__name__} trains with gensim's own code, at its speed, since {reason}")


def viewed_as(kind: type, model: object) -> Any:
    """An object of another class that shares the model's attributes."""
    view: Any = object.__new__(kind)
    view.__dict__ = vars(model)
    return view


class SavedAsGensim:
    """Files name only gensim's class, so they open where there is no fastvec."""

    _original: Any

    def __init_subclass__(cls) -> None:
        if "_original" in vars(cls):  # a program's own subclass has none, and is saved as itself
            _OURS[cls._original] = cls

    def save(self, fname: Any, *args: Any, **kwargs: Any) -> None:
        """As gensim's `save`, to files that gensim opens by itself."""
        original = self._original
        # Pickle refuses a class whose name has been given to another.
        has_name = vars(sys.modules[original.__module__])[original.__name__] is original
        is_plain = has_name and _OURS.get(original) is type(self)
        original.save(viewed_as(original, self) if is_plain else self, fname, *args, **kwargs)

    @classmethod
    def load(cls, fname: Any, *args: Any, **kwargs: Any) -> Any:
        """As gensim's `load`. The files are pickles, which can run code: open only your own."""
        model = cls._original.load(fname, *args, **kwargs)
        model.__class__ = _OURS.get(type(model), type(model))
        return model
