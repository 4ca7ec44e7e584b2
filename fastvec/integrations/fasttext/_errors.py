"""Errors that are also of the types that fastText raises, since programs catch those."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastvec.errors import DivergenceError, FileError, MissingFileError


class _FileValueError(FileError, ValueError):
    pass


class _MissingFileValueError(MissingFileError, ValueError):
    pass


class _DivergenceRuntimeError(DivergenceError, RuntimeError):
    pass


@contextmanager
def fasttext_errors() -> Iterator[None]:
    try:
        yield
    except MissingFileError as error:
        raise _MissingFileValueError(str(error)) from None
    except FileError as error:
        raise _FileValueError(str(error)) from None
    except DivergenceError as error:
        raise _DivergenceRuntimeError(str(error)) from None
