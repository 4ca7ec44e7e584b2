"""The forms in which users give keys, vectors and terms, each brought to one."""

import numbers
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.settings import is_several
from fastvec._base.types import Array, Floats, Key, Token
from fastvec.errors import SettingError
from fastvec.vectors.keys import KeyIndex, plain_key

Query: TypeAlias = Key | Array
Terms: TypeAlias = Query | Iterable[Query | float | tuple[Query, float]] | None


def as_floats(name: str, values: Any) -> Floats:
    try:
        return np.asarray(values, np.float32)
    except (TypeError, ValueError) as error:
        raise SettingError(f"{name} must be an array of numbers ({error})") from None


def keyed_matrix(keys: Any, weights: Any, vector_size: int) -> tuple[list[Token], Floats]:
    """Distinct keys, and a finite row for each. One key may come with one vector."""
    listed, matrix = KeyIndex.checked(as_keys(keys)).keys, as_floats("weights", weights)
    if matrix.ndim == 1 and len(listed) <= 1 and matrix.size == len(listed) * vector_size:
        matrix = matrix.reshape(len(listed), vector_size)
    if matrix.shape != (len(listed), vector_size):
        raise SettingError(
            f"weights must have a row of {vector_size} numbers for each of the {len(listed):,} "
            f"keys, not the shape {matrix.shape}"
        )
    if not (is_sound := np.isfinite(np.einsum("ij,ij->i", matrix, matrix))).all():
        raise SettingError(f"the vector of {listed[is_sound.argmin()]!r} holds NaN or huge numbers")
    return listed, matrix


def as_list(items: Any) -> Sequence[Any]:
    """One key or vector stands for a list of one. An array of integers is a list of keys."""
    if items is None or type(items) is str:
        return [] if items is None else [items]
    is_vector = isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind == "f"
    is_vector |= isinstance(items, list) and bool(items) and isinstance(items[0], float)
    return list(items) if is_several(items) and not is_vector else [items]


def as_keys(keys: Any) -> list[Token]:
    """Anything else is an error, not a key that merely matches nothing."""
    if keys is None:
        return []
    is_array = isinstance(keys, np.ndarray) and keys.ndim == 1 and keys.dtype.kind in "iuU"
    listed = keys.tolist() if is_array else list(keys) if is_several(keys) else [keys]
    return listed if set(map(type, listed)) <= {str, int} else list(map(plain_key, listed))


def as_mask(name: str, given: Any, n_keys: int) -> Array | None:
    """True or False for each key. None if `given` is not of that sort, and so may be keys."""
    first = given[0] if isinstance(given, list | tuple) and given else None
    kind = getattr(getattr(given, "dtype", None), "kind", None)
    if kind != "b" and not isinstance(first, bool | np.bool_):
        return None
    with suppress(TypeError, ValueError):  # a list of unlike things
        if (mask := np.asarray(given)).dtype == bool and mask.shape == (n_keys,):
            return mask
    raise SettingError(f"as a mask, {name} must hold True or False for each of the {n_keys:,} keys")


def weighted_terms(positive: Terms, negative: Terms) -> list[tuple[Query, float]]:
    """A term that has no weight of its own gets 1, or -1 if it is negative."""
    weighted = [
        term if _is_weighted(term) else (term, sign)
        for terms, sign in ((positive, 1.0), (negative, -1.0))
        for term in as_list(terms)
    ]
    if not weighted:
        raise SettingError("give at least one positive or negative term")
    return weighted


def _is_weighted(term: Any) -> bool:
    is_pair = isinstance(term, (tuple, list)) and len(term) == 2
    return is_pair and not isinstance(term[0], float) and isinstance(term[1], numbers.Real)
