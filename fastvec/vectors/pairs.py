"""Cosines of many pairs of keys at once."""

from collections.abc import Sized
from typing import Any, TypeAlias

import numpy as np

from fastvec._base.settings import is_key, is_several
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Token
from fastvec.errors import SettingError, warn
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.queries import as_keys

_BLOCK_FLOATS = 1 << 17

Sides: TypeAlias = tuple[list[Token], list[Token]]  # the first keys of the pairs, and the second


def sides_of_pairs(pairs: Any) -> Sides:
    """From rows of two keys."""
    table = pairs.to_numpy(object) if hasattr(pairs, "iloc") else pairs
    listed = _listed(table) if is_several(table) else [table]
    for pair in listed:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise SettingError(
                "similarity takes two keys, or one list of pairs of keys; "
                f"{pair!r:.50} is not a pair"
            )
    return as_keys([pair[0] for pair in listed]), as_keys([pair[1] for pair in listed])


def sides_of(rows: KeyedRows, left: Any, right: Any) -> Sides | None:
    """None if each side is one key or one vector. What can be read so always is."""
    several = [each for each in (left, right) if is_several(each)]
    if all(_is_vector(rows, each) for each in several):
        if several and all(_could_be_keys(rows, each) for each in several):
            warn(
                f"similarity reads {rows.storage.vector_size} numbers as one vector, though these "
                "could be keys; give pairs of keys as one argument, such as "
                "similarity(zip(first, second)), or a vector as floats"
            )
        return None
    sides = [_listed(each) if is_several(each) else None for each in (left, right)]
    lists = [each for each in sides if each is not None]
    if any(each and not is_key(each[0]) for each in lists):
        return None
    if len(lists[0]) != len(lists[-1]):
        raise SettingError(
            f"similarity pairs the keys of two lists in turn, but one has {len(lists[0]):,} "
            f"and the other {len(lists[1]):,}"
        )
    first, second = (
        as_keys(given) * len(lists[0]) if side is None else as_keys(side)
        for given, side in zip((left, right), sides, strict=True)
    )
    return first, second


def _listed(items: Any) -> list[Any]:
    return list(items.tolist() if hasattr(items, "tolist") else items)


def _is_vector(rows: KeyedRows, items: Any) -> bool:
    """NumPy also reads strings of digits as numbers."""
    if not isinstance(items, Sized) or len(items) != rows.storage.vector_size:
        return False
    try:
        rows.query(items)
    except SettingError:
        return False
    return True


def _could_be_keys(rows: KeyedRows, items: Any) -> bool:
    return all(map(is_key, items)) and any(map(rows.has, items))


def cosines(rows: KeyedRows, left: list[Token], right: list[Token]) -> Floats:
    found = np.empty(len(left), np.float32)
    for block in slices(len(left), _BLOCK_FLOATS // rows.storage.vector_size + 1):
        first, second = (unit(rows.vectors(keys[block])) for keys in (left, right))
        found[block] = np.einsum("ij,ij->i", first, second)
    for at in np.flatnonzero(~np.isfinite(found))[:1]:
        for key in (left[at], right[at]):
            rows.query(key)  # which names the broken vector
    return found
