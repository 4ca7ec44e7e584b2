"""Vectors of another type than float32, which is all that fastvec's own files and readers keep."""

import io
import os

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.types import Array, Floats, Tensors
from fastvec.errors import FormatError, warn
from fastvec.formats.native import NativeFile
from fastvec.formats.streams import is_url, open_input

_TYPES = {"float16": "<f2", "float64": "<f8"}


def is_wide(dtype: DTypeLike) -> bool:
    return np.dtype(dtype).kind == "f" and np.dtype(dtype).itemsize > 4


def typed_tensors(vectors: Array, rows: list[int], name: str) -> Tensors:
    """As bytes, to go beside the float32 rows that every reader of native files takes."""
    if (kind := vectors.dtype.name) not in _TYPES:
        return {}
    return {f"{name}.{kind}": np.ascontiguousarray(vectors[rows], _TYPES[kind]).view(np.uint8)}


def typed_vectors(vectors: Array, file: NativeFile, name: str) -> Array:
    """What `typed_tensors` stored, or else `vectors`."""
    for kind, code in _TYPES.items():
        if f"{name}.{kind}" in file.tensors:
            shape = len(vectors), vectors.shape[1] * np.dtype(code).itemsize
            stored = file.tensor(f"{name}.{kind}", np.uint8, *shape)
            return np.require(stored.view(code), requirements="A")
    return vectors


def with_all_digits(name: str, keys: list[bytes], rounded: Floats, dtype: DTypeLike) -> Array:
    """Read the numbers of a file again, now that its keys and width are known."""
    vectors, (n_rows, width), row = rounded.astype(dtype), rounded.shape, 0
    if not (os.path.isfile(name) or is_url(name)):
        warn(f"{name} can be read only once, so its numbers are rounded to float32")
        return vectors
    with open_input(name) as stream:
        for number, text in enumerate(io.TextIOWrapper(stream, "latin-1")):
            if row == n_rows:
                break
            line = text.encode("latin-1")
            fields = (line if number else line.removeprefix(b"\xef\xbb\xbf")).split()
            is_header = number == 0 and len(fields) == 2 and all(map(bytes.isdigit, fields))
            if is_header or len(fields) < width or fields[:-width] != keys[row].split():
                continue  # so is a key that came before
            try:
                vectors[row] = np.array(fields[-width:], dtype)
            except ValueError:  # these are a binary file's bytes
                break
            row += 1
    if 0 < row < n_rows:
        raise FormatError(f"{name}, record {row + 1:,}: it cannot be read as {vectors.dtype}")
    return vectors
