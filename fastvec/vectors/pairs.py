"""Cosines of many pairs of keys at once."""

from typing import Any

import numpy as np

from fastvec._base.settings import is_key, is_several
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Token
from fastvec.errors import SettingError
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.queries import as_keys

_BLOCK_FLOATS = 1 << 17


def sides_of(rows: KeyedRows, left: Any, right: Any) -> tuple[list[Token], list[Token]] | None:
    """The first keys of the pairs, and the second. None if each side is one key or one vector."""
    sides = [_listed(each) if is_several(each) else None for each in (left, right)]
    lists = [each for each in sides if each is not None]
    if not lists or any(each and not is_key(each[0]) for each in lists):
        return None
    # Whole numbers, as many as a vector has, are a vector if none of them is a key.
    if any(_is_whole_vector(rows, each) for each in lists):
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


def _is_whole_vector(rows: KeyedRows, items: list[Any]) -> bool:
    is_shaped = len(items) == rows.storage.vector_size and not isinstance(items[0], str)
    return is_shaped and not any(map(rows.has, items))


def cosines(rows: KeyedRows, left: list[Token], right: list[Token]) -> Floats:
    found = np.empty(len(left), np.float32)
    for block in slices(len(left), _BLOCK_FLOATS // rows.storage.vector_size + 1):
        first, second = (unit(rows.vectors(keys[block])) for keys in (left, right))
        found[block] = np.einsum("ij,ij->i", first, second)
    for at in np.flatnonzero(~np.isfinite(found))[:1]:
        for key in (left[at], right[at]):
            rows.query(key)  # which names the broken vector
    return found
