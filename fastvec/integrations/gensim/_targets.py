"""Where a save goes. gensim writes into a file, so a handle that is open on it sees the result.
fastvec puts a new file in its place, which is safer, and is kept wherever no handle waits."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeAlias

from fastvec._base.types import PathName
from fastvec.errors import warn
from fastvec.formats.streams import file_error, path_name

File: TypeAlias = PathName | IO[bytes]

_DESCRIPTORS = "/dev/fd"
_STANDARD_STREAMS = range(3)


@contextmanager
def output_name(file: File) -> Iterator[str]:
    """Yield a name to write. Nothing reaches `file` unless the block ends well."""
    if hasattr(file, "write") and not isinstance(file, str | os.PathLike):
        with tempfile.TemporaryDirectory() as folder:
            yield (finished := os.path.join(folder, "model"))
            with open(finished, "rb") as source:
                shutil.copyfileobj(source, file)
    elif _is_written_into(name := path_name(file)):
        parent = os.path.dirname(os.path.realpath(name))  # whose disk is meant for this much
        try:
            with tempfile.TemporaryDirectory(prefix=".fastvec-", dir=parent) as folder:
                yield (finished := os.path.join(folder, os.path.basename(name)))
                shutil.copyfile(finished, name)
        except OSError as error:
            raise file_error("write", name, error.__cause__ or error) from error
    else:
        yield name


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
    if sys.platform == "win32" or not os.path.isdir(_DESCRIPTORS):
        return {}
    import fcntl

    found = {}
    for number in map(int, os.listdir(_DESCRIPTORS)):
        with suppress(OSError):  # it was closed meanwhile, as the listing's own is
            if os.path.samestat(os.fstat(number), file):
                found[number] = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
    return found
