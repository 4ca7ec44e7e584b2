"""gensim's pickles, once the adapter's classes have the names that those hold.

This is the only place where the adapter's vectors, models and phrases have a file unpickled, and
it does so only after `install(pickles=True)`.
"""

import os
from typing import Any

from fastvec._base.gensim_report import PICKLES
from fastvec.errors import FormatError, UnsupportedError, warn
from fastvec.formats.signatures import is_pickle
from fastvec.formats.streams import open_input, path_name
from fastvec.integrations.gensim._twins import original_of, their_class, twin
from fastvec.integrations.gensim._usage import Method, note_left, wrap_methods
from fastvec.integrations.gensim.models.phrases import lacks_scorer

# What shows that gensim made the state in a pickle, in one of its versions.
_THEIR_MARKS = {"__numpys", "cum_table", "mapfile_path", "min_reduce", "index2word", "vocabulary"}


def share_files(ours: type) -> None:
    wrap_methods(ours, ["load"], _loading)
    wrap_methods(ours, ["save"], _saving)
    wrap_methods(ours, ["__setstate__"], _restoring)


def _saving(method: Method, name: str) -> Method:
    def call(self: Any, /, *arguments: Any, **named: Any) -> Any:
        if not os.environ.get(PICKLES):
            return method(self, *arguments, **named)
        arguments = tuple(os.fspath(x) if isinstance(x, os.PathLike) else x for x in arguments)
        return original_of(type(self)).save(twin(self), *arguments, **named)

    return call


def _loading(method: Method, name: str) -> Method:
    def call(cls: type, /, fname: Any, *arguments: Any, **named: Any) -> Any:
        try:
            result = method(cls, fname, *arguments, **named)
            if not (lacks_scorer(result) and os.environ.get(PICKLES) and _is_pickle(fname)):
                return result
        except (FormatError, UnsupportedError) as error:
            if not _is_pickle(fname):
                raise
            if not os.environ.get(PICKLES):
                error.add_note("If you trust the file, install(pickles=True) has gensim open it.")
                raise
        original, path = original_of(cls), path_name(fname)
        call, reason = f"{original.__name__}.load", f"fastvec cannot read all of {path} as data"
        # This comes first, so that a program that makes warnings errors never runs the file.
        warn(f"{reason}, so gensim's own {call} unpickles it, which can run any code")
        note_left(call, reason)
        return original.load(path, *arguments, **named)

    return call


def _is_pickle(file: Any) -> bool:
    if not isinstance(file, str | os.PathLike):  # gensim loads only by name
        return False
    with open_input(path_name(file)) as stream:
        return is_pickle(stream.peek())


def _restoring(method: Method, name: str) -> Method:
    """The class that gensim's pickle names is now the adapter's, but the object is gensim's."""

    def call(self: Any, state: dict[str, Any]) -> None:
        if "_inner" in state or _THEIR_MARKS.isdisjoint(state):
            method(self, state)
        else:
            self.__class__ = their_class(type(self))
            vars(self).update(state)

    return call
