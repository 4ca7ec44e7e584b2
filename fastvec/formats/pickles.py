"""The values in a pickle that `parse_pickle` has read as data.

Each function raises a `ValueError` or `TypeError` for what is not as it expects.
"""

import math
import re
from collections.abc import Callable, Iterable, Sized
from typing import Any, TypeVar

import numpy as np

from fastvec._base.types import Array
from fastvec._unpickling import Name, Record

Contents = TypeVar("Contents", bound=Sized)

_RECONSTRUCT, _SCALAR, _FROM_BUFFER = (
    {f"numpy.{core}.{name}" for core in ("core", "_core")}
    for name in ("multiarray._reconstruct", "multiarray.scalar", "numeric._frombuffer")
)
_ARRAYS = _RECONSTRUCT | _FROM_BUFFER
_MAPPINGS = {"collections.defaultdict", "collections.OrderedDict", "UserString.defaultdict"}
_SETS = {"builtins.set": set, "builtins.frozenset": frozenset}
_DATA = re.compile(
    r"builtins\.(int|long|float|bool|str|unicode|bytes|list|dict)|_codecs\.encode"
    r"|numpy\.(dtype|ndarray|matrix|(core\.memmap\.)?memmap|(u?int|float)(8|16|32|64))"
    r"|collections\.Counter"
)
_ATOMS = {str, int, float, bool, bytes, type(None)}
_DEEPEST = 30


def is_data(name: str) -> bool:
    """Whether this names a part of Python's or NumPy's own values."""
    return name in {*_ARRAYS, *_SCALAR, *_MAPPINGS, *_SETS} or bool(_DATA.fullmatch(name))


def maker_of(value: Any) -> str:
    """The name of an object's class, or of the function that makes it; otherwise nothing."""
    return value.maker if type(value) is Record and type(value.maker) is Name else ""


def kind_of(value: Any) -> str:
    """For messages. A value's `repr` could be of any length."""
    return maker_of(value) or (value if type(value) is Name else type(value).__name__)


def is_array(value: Any) -> bool:
    return maker_of(value) in _ARRAYS


def array_of(value: Any) -> Array:
    """A read-only view of an array of numbers or of strings."""
    shape, dtype, is_fortran, data = _array_parts(value)
    dtype = _dtype_of(dtype)  # first, since the data of objects is no bytes
    return shaped(_charged(value, _bytes_of(data)), dtype, shape, is_fortran)


def shaped(data: Any, dtype: np.dtype[Any], shape: Any, is_fortran: bool) -> Array:
    """A view of the bytes, which must be just those of such an array."""
    if type(shape) is not tuple or len(shape) > 8 or not all(type(n) is int for n in shape):
        raise ValueError("an array has no shape")
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != len(data):
        raise ValueError(f"an array of the shape {shape} has {len(data):,} bytes")
    return np.frombuffer(data, dtype).reshape(shape, order="F" if is_fortran else "C")


def list_of(value: Any) -> list[Any]:
    """The items of a list, a tuple or a flat array. They may be records still."""
    if is_array(value):
        if (items := _objects_in(value)) is not None:
            return items
        if (array := array_of(value)).ndim == 1:
            return list(array.tolist())
    elif type(value) in (list, tuple):
        return value if type(value) is list else list(value)
    raise ValueError(f"it has {kind_of(value)} where a list belongs")


def dict_of(value: Any) -> dict[Any, Any]:
    """The items of any kind of dictionary. They may be records still."""
    if (maker := maker_of(value)) in _MAPPINGS:
        value = value.items or {}
    elif maker == "collections.Counter":
        value = _charged(value, value.arguments[0])
    if type(value) is not dict:
        raise ValueError(f"it has {kind_of(value)} where a dictionary belongs")
    return value


def atom_of(value: Any) -> Any:
    """A number, a string, bytes or None. NumPy's become Python's."""
    if type(value) in _ATOMS:
        return value
    if maker_of(value) in _SCALAR:
        dtype, data = _dtype_of(value.arguments[0]), _charged(value, _bytes_of(value.arguments[1]))
        return shaped(data, dtype, (), False).item() if dtype.itemsize else dtype.type().item()
    return _bytes_of(value)


def atoms_of(values: list[Any]) -> list[Any]:
    return values if _ATOMS.issuperset(map(type, values)) else list(map(atom_of, values))


def plain(value: Any) -> Any:
    """A copy of a value that is made of atoms, arrays and Python's collections alone."""
    return copier()(value)


def copier() -> Callable[[Any], Any]:
    """`plain`, for several values that may share their parts."""
    made: dict[int, Any] = {}  # so that what is shared is copied once

    def copy(value: Any, depth: int = _DEEPEST) -> Any:
        if depth == 0:
            raise ValueError("a value is nested too deeply")
        if id(value) not in made:
            made[id(value)] = _built(value, lambda item: copy(item, depth - 1)), value
        return made[id(value)][0]

    return copy


def _built(value: Any, copy: Callable[[Any], Any]) -> Any:
    maker = maker_of(value)
    if type(value) in (list, tuple):
        return type(value)(map(copy, value))
    if type(value) is set or maker in _SETS:
        items = value if type(value) is set else _charged(value, list_of(value.arguments[0]))
        return _SETS.get(maker, set)(map(atom_of, items))
    if type(value) is dict or maker.startswith("collections."):
        return {atom_of(key): copy(item) for key, item in dict_of(value).items()}
    if maker not in _ARRAYS:
        return atom_of(value)
    if (objects := _objects_in(value)) is not None:
        return np.fromiter(map(copy, objects), object, len(objects))
    return array_of(value).copy()


def names_in(values: Iterable[Any], passing_over: Iterable[Any] = ()) -> set[str]:
    """Those that can be reached from these values, other than through some."""
    waiting, seen, names = list(values), set(map(id, passing_over)), set[str]()
    while waiting:
        if type(value := waiting.pop()) in _ATOMS or id(value) in seen:
            continue
        seen.add(id(value))
        if type(value) is Name:
            names.add(value)
        elif type(value) is Record:
            waiting += value.maker, value.arguments, value.state, value.items
        else:
            waiting += [*value, *value.values()] if type(value) is dict else value
    return names


def _charged(record: Record, contents: Contents) -> Contents:
    """For what is about to be built, since many records can have the same contents."""
    record.allowance.spend(len(contents))
    return contents


def _objects_in(array: Record) -> list[Any] | None:
    """NumPy writes an array of objects as a list of them."""
    _, dtype, _, items = _array_parts(array)
    is_of_objects = maker_of(dtype) == "numpy.dtype" and dtype.arguments[0] in ("O4", "O8")
    return _charged(array, items) if is_of_objects and type(items) is list else None


def _array_parts(value: Any) -> tuple[Any, Any, bool, Any]:
    if (maker := maker_of(value)) in _FROM_BUFFER:
        data, dtype, shape, order = value.arguments
        return shape, dtype, order == "F", data
    if maker not in _RECONSTRUCT or type(value.state) is not tuple:
        raise ValueError(f"it has {kind_of(value)} where an array belongs")
    _, shape, dtype, is_fortran, data = value.state
    return shape, dtype, bool(is_fortran), data


def _dtype_of(value: Any) -> np.dtype[Any]:
    """Only a code of letters and digits reaches NumPy, and none of the flags or fields."""
    if maker_of(value) == "numpy.dtype":
        order, code = value.state[1], value.arguments[0]
        if re.fullmatch(r"[biuf][1248]|[SU]\d{1,6}", code) and re.fullmatch(r"[<>|=]", order):
            return np.dtype(f"{order}{code}")
    raise ValueError("an array holds neither numbers nor strings")


def _bytes_of(value: Any) -> bytes:
    if type(value) is bytes:
        return value
    if type(value) is str:  # of Python 2
        return value.encode(errors="surrogateescape")
    if (maker := maker_of(value)) == "_codecs.encode" and value.arguments[1:] == ("latin1",):
        return str.encode(_charged(value, value.arguments[0]), "latin-1")
    if maker == "builtins.bytes" and not value.arguments:
        return b""
    raise ValueError(f"it has {kind_of(value)} where a number or a string belongs")
