"""Writing files so that a failure or an interruption leaves the old one whole."""

import errno
import glob
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from itertools import filterfalse
from typing import IO, TypeAlias

from fastvec._base.types import PathName
from fastvec.errors import FastvecError, FileError, warn, warn_and_go_on
from fastvec.formats.streams import STANDARD_INPUT, file_error, path_name

File: TypeAlias = PathName | IO[bytes]

_LOCK = "lock"
_OPEN_FILES = "/dev/fd"
_STANDARD_STREAMS = range(3)
_TRIES = 5
_MOST_LINKS = 40  # in a row, as in Linux
# A file that is mounted by itself, another user's in a sticky folder, or a store with no renames.
_NO_RENAME = errno.EBUSY, errno.EXDEV, errno.EPERM, errno.ENOSYS, errno.ENOTSUP


def check_writable(path: PathName, inputs: Iterable[PathName]) -> None:
    with _draft(name := path_name(path)):
        for each in inputs if os.path.isfile(name) else ():
            read = "/dev/stdin" if each == STANDARD_INPUT else path_name(each)
            if os.path.exists(read) and os.path.samefile(read, name):
                raise FileError(f"{name} is also an input; choose another name for the output")


@contextmanager
def replacing(name: str) -> Iterator[str]:
    """Yield a temporary name, which becomes `name` if the block ends well."""
    with _draft(name) as (draft, target):
        mode = stat.S_IMODE(os.stat(name if os.path.exists(name) else draft).st_mode)
        yield draft
        if isinstance(target, int):
            _copy(draft, os.dup(target))
            return
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):  # some shares have no modes
            os.chmod(draft, mode)
        try:
            os.replace(draft, target)
        except OSError as error:
            if error.errno not in _NO_RENAME:
                raise
            _copy(draft, target)
            warn_and_go_on(
                f"{name} could not be replaced by renaming ({error.strerror}), so it was written "
                "in place; load again whatever was loaded from it"
            )


@contextmanager
def reaching_handles(file: File) -> Iterator[str]:
    """Yield a name to save to, for programs that give a handle, or keep one open on the file.

    A rename would leave such a handle with the old file, so the finished bytes are copied in.
    """
    if hasattr(file, "write") and not isinstance(file, str | os.PathLike):
        with locked_folder(tempfile.gettempdir(), "handle") as folder:
            yield (draft := os.path.join(folder, "draft"))
            _copy(draft, file)
    elif _is_written_into(name := path_name(file)):
        try:
            with locked_folder(*os.path.split(os.path.realpath(name))) as folder:
                # The suffix may ask for compression.
                yield (draft := os.path.join(folder, "draft" + os.path.splitext(name)[1]))
                _copy(draft, name)
        except OSError as error:
            raise file_error("write", name, error.__cause__ or error) from error
    else:
        yield name


def _copy(draft: str, target: str | int | IO[bytes]) -> None:
    with (
        open(draft, "rb") as whole,
        open(target, "wb") if isinstance(target, str | int) else nullcontext(target) as copy,
    ):
        shutil.copyfileobj(whole, copy)


def _is_written_into(name: str) -> bool:
    """An empty file has nothing to lose, and its handle may be another process's."""
    if not os.path.isfile(name):
        return False
    can_write = _descriptors(status := os.stat(name))
    if any(each in can_write for each in _STANDARD_STREAMS):
        return False
    if status.st_size == 0:
        return True
    # A map keeps a descriptor that only reads. Writing into its file would change loaded vectors.
    if any(can_write.values()) and not all(can_write.values()):
        warn(f"{name} is mapped or being read, so a new file takes its place; open it again")
    return bool(can_write) and all(can_write.values())


def _descriptors(file: os.stat_result) -> dict[int, bool]:
    """Those that this process has open on a file, and whether each can write."""
    if sys.platform == "win32" or not os.path.isdir(_OPEN_FILES):
        return {}
    import fcntl

    found = {}
    for number in map(int, os.listdir(_OPEN_FILES)):
        with suppress(OSError):  # it was closed meanwhile, as the listing's own is
            if os.path.samestat(os.fstat(number), file):
                found[number] = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    return found


def _descriptor(name: str) -> int | None:
    """The open file that a name such as /dev/stdout stands for. Its owner chose where to write."""
    for _ in range(_MOST_LINKS):
        parent, file = os.path.split(name)
        if file.isdecimal() and os.path.realpath(parent) == os.path.realpath(_OPEN_FILES):
            return int(file)
        if not os.path.islink(name):
            break
        name = os.path.join(parent, os.readlink(name))
    return None


@contextmanager
def _draft(name: str) -> Iterator[tuple[str, str | int]]:
    """Yield an empty file beside the target, and the target. The file is removed afterwards."""
    parent, file = os.path.split(path := os.path.realpath(name))
    try:
        if (descriptor := _descriptor(name)) is not None:
            os.write(descriptor, b"")  # which fails if it is closed, or only for reading
            parent = tempfile.gettempdir()
        elif os.path.exists(name) and not os.path.isfile(name):
            raise FileError(f"cannot write {name}: it is a folder or a device, not a file")
        else:
            with suppress(FileNotFoundError):
                os.close(os.open(path, os.O_WRONLY))  # a rename would ignore a read-only mode
        with locked_folder(parent, file) as folder:  # for a library's own drafts too
            open(draft := os.path.join(folder, "draft"), "xb").close()
            yield draft, path if descriptor is None else descriptor
    except OSError as error:
        if isinstance(error, FastvecError):
            raise
        raise file_error("write", name, error) from error


@contextmanager
def locked_folder(parent: str, file: str) -> Iterator[str]:
    """A folder for drafts of `file`. The system drops its lock however the process ends."""
    prefix = os.path.join(parent, f".fastvec-{zlib.crc32(os.fsencode(file)):08x}-")
    _remove_abandoned(prefix)
    for tries_left in reversed(range(_TRIES)):
        folder = f"{prefix}{os.urandom(6).hex()}.tmp"
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            os.mkdir(folder, 0o700 if parent == tempfile.gettempdir() else 0o777)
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
