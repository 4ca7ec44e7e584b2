"""The exceptions. Each also derives from the built-in one that a caller would think to catch."""

import os
import sys
import warnings
from collections import abc

__all__ = [
    "ClusterError", "CorpusError", "DivergenceError", "FastvecError", "FastvecWarning", "FileError",
    "FormatError", "MissingExtraError", "MissingFileError", "NotAModelError", "NotFittedError",
    "OutOfMemoryError", "SettingError", "StaleIndexError", "UnknownKeyError", "UnsupportedError",
]  # fmt: skip


class FastvecError(Exception):
    """The base of every error that fastvec raises about its input. Catch it to catch them all."""


class SettingError(FastvecError, ValueError):
    """An argument has a value that cannot work, alone or together with another."""


class CorpusError(FastvecError, ValueError):
    """A corpus cannot be read as text, or holds nothing to learn from."""


class FormatError(FastvecError, ValueError):
    """A file is damaged or of another kind, or its format cannot hold what is being saved."""


class NotAModelError(FormatError):
    """`load` found no model in a file. For word2vec and GloVe files, use `load_vectors`."""


class FileError(FastvecError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder does not exist."""


class UnknownKeyError(FastvecError, KeyError):
    """A word or other key has no vector. The message suggests near spellings."""

    # Asked only for the message, since loops catch many of these.
    _hint: abc.Callable[[], str] = str

    def __str__(self) -> str:
        return f"{self.args[0]}{self._hint()}"  # KeyError would put quotes round the whole message

    def __reduce__(self) -> tuple[object, ...]:
        state = {name: value for name, value in vars(self).items() if name != "_hint"}
        return type(self), (str(self),), state


def with_hint(message: str, hint: abc.Callable[[], str]) -> UnknownKeyError:
    error = UnknownKeyError(message)
    error._hint = hint  # noqa: SLF001
    return error


class NotFittedError(FastvecError, ValueError, AttributeError):
    """A model was asked for something that it has not learned, most often before `fit`."""


class StaleIndexError(FastvecError, ValueError):
    """An index was asked about vectors that have changed since it was built."""


class DivergenceError(FastvecError, ValueError, ArithmeticError):
    """Training diverged, because the learning rate is too high. Lower it and train again."""


class OutOfMemoryError(FastvecError, MemoryError):
    """A job cannot fit in memory. Where lower settings would fit, the message names them."""


class ClusterError(FastvecError, ConnectionError):
    """A Ray cluster cannot be reached, or its nodes keep failing."""


class UnsupportedError(FastvecError, NotImplementedError):
    """A program asks the gensim or fastText adapter for a feature that fastvec lacks."""


class MissingExtraError(FastvecError, ImportError):
    """A feature needs a library that is not installed. The message says how to install it."""


class FastvecWarning(UserWarning):
    """Something is odd, such as a repeated key in a file, but fastvec can carry on."""


def warn(message: str) -> None:
    """Issue a warning that points at the caller's own code, however deep in fastvec it arose."""
    package = os.path.dirname(__file__) + os.sep
    level, frame = 1, sys._getframe()  # noqa: SLF001
    while frame.f_back and frame.f_code.co_filename.startswith(package):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, FastvecWarning, stacklevel=level)


def warn_and_go_on(message: str) -> None:
    """For a run's reports, which must not end it even where warnings are errors."""
    try:
        warn(message)
    except FastvecWarning:
        import logging

        logging.getLogger("fastvec").warning("%s", message)
