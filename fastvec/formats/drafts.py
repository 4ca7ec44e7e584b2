"""Writing files so that a failure or an interruption leaves the old one whole."""

import glob
import os
import shutil
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import filterfalse

from fastvec._base.types import PathName
from fastvec.errors import FastvecError, FileError
from fastvec.formats.streams import STANDARD_INPUT, file_error, path_name

_LOCK = "lock"
_TRIES = 5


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
def _draft(name: str) -> Iterator[tuple[str, str]]:
    """Yield an empty file beside the target, and the target. The file is removed afterwards."""
    parent, file = os.path.split(target := os.path.realpath(name))
    prefix = os.path.join(parent, f".fastvec-{zlib.crc32(os.fsencode(file)):08x}-")
    if os.path.exists(name) and not os.path.isfile(name):
        raise FileError(f"cannot write {name}: it is a folder or a device, not a file")
    try:
        with suppress(FileNotFoundError):
            os.close(os.open(target, os.O_WRONLY))  # a rename would ignore a read-only file's mode
        _remove_abandoned(prefix)
        with _locked_folder(prefix) as folder:  # for a library's own drafts too
            open(draft := os.path.join(folder, "draft"), "xb").close()
            yield draft, target
    except OSError as error:
        failure = error if isinstance(error, FastvecError) else file_error("write", name, error)
        raise failure from error


@contextmanager
def _locked_folder(prefix: str) -> Iterator[str]:
    """A temporary folder. The system drops its lock however the process ends."""
    for tries_left in reversed(range(_TRIES)):
        folder = f"{prefix}{os.urandom(6).hex()}.tmp"
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            os.mkdir(folder)
            try:
                stack.enter_context(_lock(folder))
            except (BlockingIOError, FileNotFoundError):
                if tries_left:  # another save found it before it was locked, and is removing it
                    continue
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
