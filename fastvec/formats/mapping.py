"""A whole file's bytes in memory, mapped where that pays."""

import mmap
import os
from typing import TypeAlias

from fastvec.formats.streams import file_error

Memory: TypeAlias = mmap.mmap | bytearray | bytes

_SMALL_BYTES = 1 << 22  # a few milliseconds of reading


def file_memory(name: str, *, may_map: bool, writable: bool = True) -> Memory:
    """Edits never reach the file. But a map shows what is later written into the file, and on
    Windows it keeps the file from being replaced, so a small file is always read.

    A system may refuse a `writable` map that is larger than its memory.
    """
    try:
        with open(name, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if may_map and size > _SMALL_BYTES:
                access = mmap.ACCESS_COPY if writable else mmap.ACCESS_READ
                return mmap.mmap(file.fileno(), 0, access=access)
            if not writable:
                return file.read()
            memory = bytearray(size)
            del memory[file.readinto(memory) :]
            return memory
    except OSError as error:
        raise file_error("read", name, error) from error
