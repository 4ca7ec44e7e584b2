"""Saving a topic model as the class of gensim's that it derives from."""

from typing import Any

_OURS: dict[type, type] = {}  # by gensim's class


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
        is_plain = _OURS[original] is type(self)
        original.save(viewed_as(original, self) if is_plain else self, fname, *args, **kwargs)

    @classmethod
    def load(cls, fname: Any, *args: Any, **kwargs: Any) -> Any:
        """As gensim's `load`. The files are pickles, which can run code: open only your own."""
        model = cls._original.load(fname, *args, **kwargs)
        model.__class__ = _OURS.get(type(model), type(model))
        return model
