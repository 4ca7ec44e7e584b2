"""What a source is, and which files it names."""

import glob
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from fastvec._base.types import PathName
from fastvec.errors import MissingFileError
from fastvec.formats import streams
from fastvec.formats.signatures import is_native
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary


@dataclass(frozen=True)
class Reading:
    """A source and arguments of `Corpus`, for a model to read once its own checks have passed."""

    source: Any
    arguments: dict[str, Any]
    # May refuse the words before any training. It gets no stream if a cluster holds the text.
    check: Callable[[Vocabulary, Stream | None], None] | None = None


def find_files(path: PathName) -> list[str]:
    """The files that a name stands for, in a fixed order."""
    name = streams.path_name(path)
    if os.path.isdir(name):
        found = _files_under(name)
    elif name == streams.STANDARD_INPUT or streams.is_url(name) or os.path.exists(name):
        found = [name]
    else:
        matches = sorted(glob.glob(name, recursive=True))
        found = list(dict.fromkeys(file for match in matches for file in _files_under(match)))
    if not found:
        hint = "; to pass a text itself, put it in a list" if " " in name else ""
        raise MissingFileError(f"no file found at {name!r:.200}{hint}")
    return found


def files_of(source: Any) -> list[str]:
    """The files that a source stands for, if it is a path or a list of paths."""
    if isinstance(source, Reading):
        return files_of(source.source)
    if isinstance(source, str | os.PathLike):
        return find_files(source)
    if isinstance(source, list | tuple) and all(isinstance(each, os.PathLike) for each in source):
        return [name for path in source for name in find_files(path)]
    return []


def native_name(source: Any) -> str | None:
    """The source's name, if it is one native file."""
    if isinstance(source, list | tuple) and len(source) == 1 and not isinstance(source[0], str):
        source = source[0]
    is_path = isinstance(source, str | os.PathLike)
    if not is_path or not os.path.isfile(name := streams.path_name(source)):
        return None
    with streams.open_input(name) as stream:
        return name if is_native(stream.peek()) else None


def _files_under(name: str) -> list[str]:
    if not os.path.isdir(name):
        return [name]
    try:
        entries = sorted(entry for entry in os.listdir(name) if not streams.is_litter(entry))
    except OSError as error:
        raise streams.file_error("read", name, error) from error
    paths = [os.path.join(name, entry) for entry in entries]
    # A link to a folder is not followed, since it may lead back here.
    paths = [path for path in paths if not (os.path.islink(path) and os.path.isdir(path))]
    return [file for path in paths for file in _files_under(path)]


@dataclass(frozen=True)
class FileName(os.PathLike[str]):
    """A name that stays as it was typed. `Path` would turn a URL's two slashes into one."""

    name: str
    span: tuple[int, int] | None = None  # of bytes, if it is not read whole

    def __fspath__(self) -> str:
        return self.name


def named_files(names: Iterable[str]) -> list[os.PathLike[str]]:
    """A source made of several files, folders, globs or URLs."""
    return [FileName(name) for name in names]
