"""NumPy's own files, where they hold numbers. Those that hold objects are pickles."""

import io
import math
import zipfile
from typing import IO, Any

import numpy as np

from fastvec._base.types import Array
from fastvec.errors import FormatError
from fastvec.formats.mapping import file_memory
from fastvec.formats.pickles import shaped
from fastvec.formats.streams import file_error

_LONGEST_HEADER = 1 << 14
_BLOCK_BYTES = 1 << 24


def read_npy(name: str, *, may_map: bool) -> Array:
    """Edits never reach the file."""
    memory = memoryview(file_memory(name, may_map=may_map))
    shape, is_fortran, dtype = _header(head := io.BytesIO(memory[:_LONGEST_HEADER]), name)
    return _checked(name, memory[head.tell() :], dtype, shape, is_fortran)


def read_npz(name: str, member: str) -> Array:
    """Memory is taken as the numbers arrive, and not on the header's word."""
    try:
        with zipfile.ZipFile(name) as archive, archive.open(f"{member}.npy") as stream:
            head = io.BytesIO(stream.read(_LONGEST_HEADER))
            shape, is_fortran, dtype = _header(head, name)
            data, n_bytes = bytearray(head.read()), math.prod(shape) * dtype.itemsize
            while len(data) <= n_bytes and (block := stream.read(_BLOCK_BYTES)):
                data += block
    except (FormatError, MemoryError):
        raise
    except Exception as error:  # each decompressor has exceptions of its own
        raise file_error("read", name, error) from error
    return _checked(name, data, dtype, shape, is_fortran)


def _header(stream: IO[bytes], name: str) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    layout = np.lib.format
    try:
        is_first = layout.read_magic(stream) == (1, 0)
        read = layout.read_array_header_1_0 if is_first else layout.read_array_header_2_0
        header = read(stream)
    except Exception as error:  # it is parsed as a literal of Python's, which fails in many ways
        raise FormatError(f"{name} is damaged, or is not a NumPy array ({error})") from None
    if header[2].kind not in "biuf":
        raise FormatError(f"{name} holds values of the type {header[2]}, and not numbers")
    return header


def _checked(name: str, *parts: Any) -> Array:
    try:
        return shaped(*parts)
    except ValueError as error:
        raise FormatError(f"{name} is cut short or damaged: {error}") from None
