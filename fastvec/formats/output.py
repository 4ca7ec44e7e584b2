"""Writing files so that a failure or an interruption leaves the old one whole."""

import glob
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import filterfalse
from typing import IO, Literal

from fastvec.errors import FastvecError, FileError, FormatError
from fastvec.formats.streams import (
    COMPRESSED_SUFFIXES,
    STANDARD_INPUT,
    PathName,
    file_error,
    is_packed,
    path_name,
)

Format = Literal["native", "binary", "text", "arpa"]

SUFFIXES: dict[str, Format] = {
    ".fv": "native",
    ".bin": "binary",
    ".vec": "text",
    ".txt": "text",
    ".arpa": "arpa",
}
VECTOR_FORMATS: tuple[Format, ...] = ("native", "binary", "text")

_LOCK = "lock"


def _split_compression(name: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(name.lower())
    return (stem, suffix) if suffix in COMPRESSED_SUFFIXES else (name.lower(), "")


def output_format(name: str, allowed: Collection[Format], default: Format | None = None) -> Format:
    """The format that a file's name asks for."""
    stem, _ = _split_compression(name)
    chosen = SUFFIXES.get(os.path.splitext(stem)[1], default)
    if chosen is None or chosen not in allowed:
        suffixes = [suffix for suffix, each in SUFFIXES.items() if each in allowed]
        raise FormatError(f"cannot write this to {name}; end the name in {', '.join(suffixes)}")
    if chosen == "native" and is_packed(name):
        raise FormatError(
            f"cannot write {name}: native files are memory-mapped, so they are not compressed; "
            "end the name in .fv, or compress another format"
        )
    return chosen


@contextmanager
def _draft(name: str) -> Iterator[tuple[str, str]]:
    """Yield an empty file beside the target, and the target. The file is removed afterwards."""
    target = os.path.realpath(name)
    if os.path.exists(name) and not os.path.isfile(name):
        raise FileError(f"cannot write {name}: it is a folder or a device, not a file")
    try:
        with suppress(FileNotFoundError):
            os.close(os.open(target, os.O_WRONLY))  # a rename would ignore a read-only file's mode
        _remove_abandoned(prefix := _draft_prefix(target))
        with _locked_folder(prefix) as folder:  # for a library's own drafts too
            open(draft := os.path.join(folder, "draft"), "xb").close()
            yield draft, target
    except OSError as error:
        raise (
            error if isinstance(error, FastvecError) else file_error("write", name, error)
        ) from error


def _draft_prefix(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".fastvec-{zlib.crc32(os.fsencode(name)):08x}-")


@contextmanager
def _locked_folder(prefix: str) -> Iterator[str]:
    """A temporary folder. The system drops its lock however the process ends."""
    while True:
        folder = f"{prefix}{os.urandom(6).hex()}.tmp"
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            os.mkdir(folder)
            try:
                stack.enter_context(_lock(folder))
            except (BlockingIOError, FileNotFoundError):
                continue  # another save found it before it was locked, and is removing it
            except OSError:
                pass  # there are no locks here, so no other save can take it either
            yield folder
            return


@contextmanager
def _lock(folder: str) -> Iterator[None]:
    """Raises `BlockingIOError` if another has the folder, and `FileNotFoundError` if it is gone."""
    if sys.platform == "win32":
        raise OSError("Windows has no flock")
    import fcntl

    name = os.path.join(folder, _LOCK)
    with open(os.open(name, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "rb", 0) as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not os.path.samestat(os.fstat(file.fileno()), os.stat(name)):
            raise FileNotFoundError(name)
        yield


def _remove_abandoned(prefix: str) -> None:
    """Remove the folders that killed processes left, which are those that can be locked."""
    for folder in filterfalse(os.path.islink, glob.glob(glob.escape(prefix) + "*.tmp")):
        with suppress(OSError):
            with _lock(folder):
                shutil.rmtree(folder, ignore_errors=True)
            os.rmdir(folder)  # NFS keeps it while the lock is open


def check_output(
    path: PathName,
    allowed: Collection[Format],
    inputs: Iterable[PathName],
    default: Format | None = None,
) -> None:
    """Fail now, not after hours of work, if the file cannot be written or is one of the inputs."""
    output_format(path_name(path), allowed, default)
    check_writable(path, inputs)


def check_writable(path: PathName, inputs: Iterable[PathName]) -> None:
    with _draft(name := path_name(path)) as (_, target):
        names = ("/dev/stdin" if each == STANDARD_INPUT else path_name(each) for each in inputs)
        if target in map(os.path.realpath, names):
            raise FileError(f"{name} is also an input; choose another name for the output")


@contextmanager
def replacing(name: str) -> Iterator[str]:
    """Yield a temporary name, which becomes `name` if the block ends well."""
    with _draft(name) as (draft, target):
        mode = stat.S_IMODE(os.stat(target if os.path.exists(target) else draft).st_mode)
        yield draft
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        os.chmod(draft, mode)
        os.replace(draft, target)


@contextmanager
def open_output(name: str) -> Iterator[IO[bytes]]:
    """Like `replacing`, but yield a stream, which compresses if the name asks for that."""
    compression = _split_compression(name)[1]
    with replacing(name) as draft, open(draft, "wb") as stream:
        if not compression:
            yield stream
            return
        from smart_open.compression import compression_wrapper

        with compression_wrapper(stream, "wb", compression) as compressed:
            yield compressed
