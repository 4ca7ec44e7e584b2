"""The native `.fv` file: named arrays and a JSON description, in one safetensors file."""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from fastvec._base.types import Array, Tensors
from fastvec.errors import FormatError
from fastvec.formats.drafts import replacing
from fastvec.formats.mapping import file_memory
from fastvec.formats.streams import file_error, is_mappable

# The newest. A file gets it only if it holds int8 or a tensor that says how text is cut, which the
# first release would misread. Other files keep the first version, so that it still opens them.
FORMAT_VERSION = 2
_FIRST_VERSION = 1
DTYPES = ("float32", "float16", "int8")  # in which vectors are stored
_DTYPES = {
    "F16": "<f2",
    "F32": "<f4",
    "I32": "<i4",
    "I64": "<i8",
    "U32": "<u4",
    "U8": "u1",
    "I8": "i1",
}


@dataclass(frozen=True)
class NativeFile:
    """One that was read, or one that is to be written."""

    kind: str
    description: dict[str, Any]
    tensors: Tensors
    name: str = "a pickle"  # for messages

    def section(self, prefix: str) -> "NativeFile":
        """The tensors whose names start with `prefix`, without it."""
        names = (name for name in self.tensors if name.startswith(prefix))
        return replace(self, tensors={n.removeprefix(prefix): self.tensors[n] for n in names})

    def with_more(self, description: dict[str, Any], tensors: Tensors, prefix: str = "") -> Self:
        more = {prefix + name: tensor for name, tensor in tensors.items()}
        described = self.description | description
        return replace(self, description=described, tensors=self.tensors | more)

    def tensor(self, name: str, dtype: DTypeLike, *shape: int | None) -> Array:
        """Return a tensor after checking its type and shape. None allows any length."""
        found = self.tensors.get(name)
        if (
            found is None
            or found.dtype != dtype
            or found.ndim != len(shape)
            or any(want not in (None, got) for want, got in zip(shape, found.shape, strict=True))
        ):
            raise FormatError(f"{self.name} is damaged: {name!r} is missing or the wrong shape")
        return found

    def decoded(self, name: str) -> Any:
        """What `json_tensor` encoded."""
        return json.loads(self.tensor(name, np.uint8, None).tobytes())


def json_tensor(value: Any, **options: Any) -> Array:
    """For what is large, since a file's description is read whole when it opens."""
    text = json.dumps(value, ensure_ascii=False, **options)  # escapes would pair up lone surrogates
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


@contextmanager
def as_damage_to(name: str) -> Iterator[None]:
    """Report a description that makes no sense as damage to its file."""
    try:
        yield
    except FormatError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise FormatError(f"{name} is damaged: its description is wrong ({error!r})") from error


def write_native(name: str, file: NativeFile) -> None:
    with replacing(name) as draft:
        try:
            save_file(filename=draft, **_for_safetensors(file))
        except SafetensorError as error:
            raise file_error("write", name, error) from error


def native_bytes(file: NativeFile) -> Array:
    """The library would copy twice, and order the header at random, so that no cache hits."""
    tensors, metadata = _for_safetensors(file).values()
    entries, end, codes = {}, 0, {np.dtype(each): code for code, each in _DTYPES.items()}
    for name, each in sorted(tensors.items(), key=lambda pair: -pair[1].itemsize):  # to align them
        span = end, (end := end + each.nbytes)
        entries[name] = {"dtype": codes[each.dtype], "shape": each.shape, "data_offsets": span}
    text = json.dumps({"__metadata__": metadata} | entries).encode()
    text += b" " * (-len(text) % 8)
    head = np.frombuffer(len(text).to_bytes(8, "little") + text, np.uint8)
    return np.concatenate([head, *(tensors[name].ravel().view(np.uint8) for name in entries)])


def _for_safetensors(file: NativeFile) -> dict[str, Any]:
    # It would write a strided array's memory as it lies.
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in file.tensors.items()}
    text = json.dumps(file.description)
    has_int8 = any(tensor.dtype == np.int8 for tensor in tensors.values())
    cuts_anew = any(".text." in f".{name}" for name in tensors)
    metadata = {
        "format": "fastvec",
        "version": str(FORMAT_VERSION if has_int8 or cuts_anew else _FIRST_VERSION),
        "kind": file.kind,
        "description": text,
        "checksums": json.dumps(_checksums(text, tensors)),
    }
    return {"tensor_dict": tensors, "metadata": metadata}


def read_native(name: str, *, verify: bool, writable: bool = True, mmap: bool = True) -> NativeFile:
    """Sizes are always checked; checksums only with `verify`. See `file_memory` for the rest."""
    if not is_mappable(name):
        raise FormatError(f"{name} is a native file, which opens only unpacked and from a disk")
    memory = file_memory(name, may_map=mmap, writable=writable)
    try:
        with safe_open(name, "numpy"):
            pass  # the library checks the layout; its own tensors would be copies
    except SafetensorError as error:
        raise FormatError(f"{name} is cut short or damaged ({error})") from None
    except OSError as error:
        raise file_error("read", name, error) from error
    return parse_native(memory, name, verify)


def parse_native(memory: Any, name: str = NativeFile.name, verify: bool = False) -> NativeFile:
    """The tensors are views of `memory`, which has all the file's bytes."""
    start = 8 + int.from_bytes(bytes(memory[:8]), "little")
    entries = json.loads(bytes(memory[8:start]))
    metadata = entries.pop("__metadata__", None) or {}
    if metadata.get("format") != "fastvec":
        raise FormatError(f"{name} is a safetensors file, but not one that fastvec wrote")
    with as_damage_to(name):
        if (version := int(metadata["version"])) > FORMAT_VERSION:
            raise FormatError(
                f"{name} has format version {version}, and this fastvec reads up to "
                f"{FORMAT_VERSION}; upgrade fastvec"
            )
        tensors = {
            key: np.ndarray(e["shape"], _DTYPES[e["dtype"]], memory, start + e["data_offsets"][0])
            for key, e in entries.items()
        }
        if verify:
            stored = json.loads(metadata["checksums"])
            for part, checksum in _checksums(metadata["description"], tensors).items():
                if stored[part] != checksum:
                    raise FormatError(f"{name} is damaged: the checksum of {part!r} is wrong")
        return NativeFile(metadata["kind"], json.loads(metadata["description"]), tensors, name)


def _checksums(description: str, tensors: Tensors) -> dict[str, int]:
    checksums = {name: zlib.crc32(tensor.data) for name, tensor in tensors.items()}
    return checksums | {"description": zlib.crc32(description.encode())}
