"""The native `.fv` file: named arrays and a JSON description, in one safetensors file."""

import json
import mmap
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from fastvec.errors import FormatError
from fastvec.formats.drafts import replacing
from fastvec.formats.streams import file_error, is_mappable

FORMAT_VERSION = 1
DTYPES = ("float32", "float16")  # in which vectors are stored
_DTYPES = {"F16": "<f2", "F32": "<f4", "I64": "<i8", "U32": "<u4", "U8": "u1"}


@dataclass(frozen=True)
class NativeFile:
    name: str
    version: int
    kind: str
    description: dict[str, Any]
    tensors: dict[str, NDArray[Any]]

    def section(self, prefix: str) -> "NativeFile":
        """The tensors whose names start with `prefix`, without it."""
        inside = {
            name.removeprefix(prefix): tensor
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }
        return replace(self, tensors=inside)

    def tensor(self, name: str, dtype: DTypeLike, *shape: int | None) -> NDArray[Any]:
        """Return a tensor after checking its type and shape. None allows any length."""
        found = self.tensors.get(name)
        if found is not None and found.dtype == np.float16:
            found = found.astype(np.float32)
        if (
            found is None
            or found.dtype != dtype
            or found.ndim != len(shape)
            or any(want not in (None, got) for want, got in zip(shape, found.shape, strict=True))
        ):
            raise FormatError(f"{self.name} is damaged: {name!r} is missing or the wrong shape")
        return found


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Report a description that makes no sense as damage to its file."""
    try:
        yield
    except FormatError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise FormatError(f"{name} is damaged: its description is wrong ({error!r})") from error


def halved(tensors: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """With float16 in place of float32."""
    try:
        with np.errstate(over="raise"):
            return {
                name: each.astype(np.float16) if each.dtype == np.float32 else each
                for name, each in tensors.items()
            }
    except FloatingPointError:
        raise FormatError("the vectors hold numbers over 65,504, which float16 cannot") from None


def write_native(
    name: str, kind: str, description: Mapping[str, Any], tensors: Mapping[str, NDArray[Any]]
) -> None:
    # safetensors would write a strided array's memory as it lies.
    contiguous = {key: np.ascontiguousarray(tensor) for key, tensor in tensors.items()}
    text = json.dumps(description)
    metadata = {
        "format": "fastvec",
        "version": str(FORMAT_VERSION),
        "kind": kind,
        "description": text,
        "checksums": json.dumps(_checksums(text, contiguous)),
    }
    with replacing(name) as draft:
        try:
            save_file(contiguous, draft, metadata)
        except SafetensorError as error:
            raise file_error("write", name, error) from error


def read_native(name: str, *, verify: bool, writable: bool = True) -> NativeFile:
    """Map a file copy-on-write. Sizes are always checked; checksums only with `verify`.

    A system may refuse a `writable` map that is larger than its memory.
    """
    if not is_mappable(name):
        raise FormatError(f"{name} is a native file, which opens only unpacked and from a disk")
    try:
        with safe_open(name, "numpy") as checked, open(name, "rb") as file:
            metadata = checked.metadata() or {}
            # The library's own tensors are copies, so the checked layout is mapped here.
            memory = mmap.mmap(
                file.fileno(), 0, access=mmap.ACCESS_COPY if writable else mmap.ACCESS_READ
            )
    except SafetensorError as error:
        raise FormatError(f"{name} is cut short or damaged ({error})") from None
    except OSError as error:
        raise file_error("read", name, error) from error
    if metadata.get("format") != "fastvec":
        raise FormatError(f"{name} is a safetensors file, but not one that fastvec wrote")

    with blaming(name):
        version = int(metadata["version"])
        if version > FORMAT_VERSION:
            raise FormatError(
                f"{name} has format version {version}, and this fastvec reads up to "
                f"{FORMAT_VERSION}; upgrade fastvec"
            )
        tensors = _map_tensors(memory)
        if verify:
            stored = json.loads(metadata["checksums"])
            for part, checksum in _checksums(metadata["description"], tensors).items():
                if stored[part] != checksum:
                    raise FormatError(f"{name} is damaged: the checksum of {part!r} is wrong")
        description = json.loads(metadata["description"])
        return NativeFile(name, version, metadata["kind"], description, tensors)


def _map_tensors(memory: mmap.mmap) -> dict[str, NDArray[Any]]:
    start = 8 + int.from_bytes(memory[:8], "little")
    return {
        name: np.ndarray(
            entry["shape"], _DTYPES[entry["dtype"]], memory, start + entry["data_offsets"][0]
        )
        for name, entry in json.loads(memory[8:start]).items()
        if name != "__metadata__"
    }


def _checksums(description: str, tensors: Mapping[str, NDArray[Any]]) -> dict[str, int]:
    checksums = {name: zlib.crc32(tensor.data) for name, tensor in tensors.items()}
    return checksums | {"description": zlib.crc32(description.encode())}
