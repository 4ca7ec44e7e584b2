"""Appending to arrays and keys at a cost that follows what is added, not what is there.

Whatever held the shorter array or the fewer keys goes on seeing just those.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from fastvec._base.types import Array, Token
from fastvec.vectors.keys import KeyIndex


class Room:
    """Spare rows at the ends of some arrays, each known by a name."""

    def __init__(self) -> None:
        self._longest: dict[str, Array] = {}  # each is a view of the start of its buffer

    def appended(self, name: str, array: Array, more: Array) -> Array:
        length = len(array) + len(more)
        buffer: Any = array.base
        if array is not self._longest.get(name) or len(buffer) < length:
            buffer = np.empty((length + len(array) // 4, *array.shape[1:]), array.dtype)
            buffer[: len(array)] = array
        buffer[len(array) : length] = more
        self._longest[name] = buffer[:length]
        return self._longest[name]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Room":
        return Room()  # the copy of a view has no buffer behind it


class _FirstKeys(KeyIndex):
    """The keys that a growing list and its dictionary had when this was made."""

    def __init__(self, keys: list[Token], rows: dict[Token, int]) -> None:
        self.growing, self._length = (keys, rows), len(keys)
        self._keys, self._row_of = keys, rows.get

    @cached_property
    def keys(self) -> list[Token]:
        return self._keys[: self._length]

    def __len__(self) -> int:
        return self._length

    def find(self, key: Token) -> int | None:
        row = self._row_of(key)
        return row if row is not None and row < self._length else None

    def _finder(self, n_keys: int) -> Callable[[Token], int | None]:
        return self.find


def appended_keys(index: KeyIndex, more: list[Token]) -> KeyIndex:
    if isinstance(index, _FirstKeys) and len(index.growing[0]) == len(index):
        keys, rows = index.growing
    else:
        keys, rows = list(index.keys), dict(index.rows)
    keys += more
    rows.update(zip(more, range(len(index), len(keys)), strict=True))
    return _FirstKeys(keys, rows)
