"""The two-way map between keys and rows."""

import io
import string
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from fastvec._base.settings import is_key
from fastvec._base.threads import slices
from fastvec._base.types import Array, Longs, Tensors, Token
from fastvec.errors import FormatError, SettingError
from fastvec.formats.native import NativeFile

_LONGEST_MISSPELLING = 40
_NUMBERS_A_BLOCK = 1 << 15
_STRING, _INTEGER, _WITH_SURROGATES = range(3)  # the kinds of key in a native file


def encode_key(key: Token, encoding: str = "utf-8") -> bytes:
    """Bytes that were not UTF-8 when they were read are written back as they were."""
    try:
        return str(key).encode(encoding, "surrogateescape")
    except UnicodeEncodeError:
        problem = f"the key {key!r} cannot be written in {encoding}"
        raise FormatError(f"{problem}; save as .fv, which holds any key") from None


def stored_key(key: Token) -> tuple[bytes, int]:
    """A key's bytes and kind. Half of a cut emoji has no bytes that could have been read."""
    try:
        return str(key).encode(), _STRING if isinstance(key, str) else _INTEGER
    except UnicodeEncodeError:
        with suppress(UnicodeError):
            spelling = str(key).encode(errors="surrogateescape")
            if spelling.decode(errors="surrogateescape") == key:
                return spelling, _STRING
        return str(key).encode(errors="surrogatepass"), _WITH_SURROGATES


class KeyIndex:
    """Distinct keys, in the order of their rows."""

    def __init__(self, keys: list[Token]) -> None:
        self._keys = keys

    @staticmethod
    def checked(keys: Iterable[Any]) -> "KeyIndex":
        if isinstance(keys, str) or not isinstance(keys, Iterable):
            raise SettingError(f"keys must be a list of strings or integers, not {keys!r:.50}")
        index = KeyIndex([key if type(key) is str else plain_key(key) for key in keys])
        if len(index.rows) < len(index):
            repeat = next(key for row, key in enumerate(index.keys) if index.rows[key] != row)
            raise SettingError(f"the key {repeat!r} comes twice")
        return index

    @cached_property
    def keys(self) -> list[Token]:
        return self._keys

    @cached_property
    def rows(self) -> dict[Token, int]:
        return dict(zip(self.keys, range(len(self)), strict=True))

    def __len__(self) -> int:
        return len(self._keys)

    def key(self, row: int) -> Token:
        return self._keys[row]

    def find(self, key: Token) -> int | None:
        vars(self)["find"] = self.rows.get  # later calls go straight to the dictionary
        return self.rows.get(key)

    def _finder(self, n_keys: int) -> Callable[[Token], int | None]:
        """The fastest `find` for so many keys."""
        return self.rows.get

    def find_all(self, keys: Collection[Token], missing: int = -1) -> Longs:
        rows = map(self._finder(len(keys)), keys)
        return np.array([missing if row is None else row for row in rows], np.int64)

    def near_spellings(self, key: object) -> list[Token]:
        """Up to three keys that are one slip away, the most frequent first.

        Looking up the variants costs the same for any number of keys, which matters to programs
        that catch a `KeyError` for every unknown word.
        """
        rows = set(map(self.find, _variants(str(key))))
        return [self.key(row) for row in sorted(row for row in rows if row is not None)[:3]]

    def did_you_mean(self, key: object) -> str:
        near = self.near_spellings(key) if is_key(key) else []
        return f"; did you mean {' or '.join(map(repr, near))}?" if near else ""

    def facts(self) -> dict[str, Any]:
        return {"keys": len(self), "first_keys": [self.key(row) for row in range(len(self))[:8]]}

    def is_numbered(self) -> bool:
        """Whether each key is the number of its row."""
        return all(key == row for row, key in enumerate(self.keys))

    def tensors(self) -> Tensors:
        if set(map(type, self.keys)) == {int}:
            with suppress(OverflowError):
                return _integer_tensors(np.array(self.keys, np.int64))
        spellings, kinds = [], bytearray()
        for spelling, kind in map(stored_key, self.keys):
            spellings.append(spelling)
            kinds.append(kind)
        # The sort is stable, so a string comes before an integer that is spelt the same.
        by_kind = np.argsort(kinds, kind="stable").data
        order = np.array(sorted(by_kind, key=spellings.__getitem__), np.uint32)
        joined = io.BytesIO()  # bytes.join would take 80 bytes a key to work in
        joined.writelines(spellings)
        offsets = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
        return _named(np.frombuffer(joined.getvalue(), np.uint8), offsets, np.array(kinds), order)


def _integer_tensors(keys: Longs) -> Tensors:
    """With no Python object for each key, which would take three times the memory."""
    spelt = keys.astype(f"S{max(len(str(keys.min())), len(str(keys.max())))}")
    letters = spelt.view(np.uint8)
    offsets = np.append(0, np.char.str_len(spelt)).cumsum(dtype=np.int64)
    order = np.argsort(spelt).astype(np.uint32)
    return _named(letters[letters != 0], offsets, np.full(len(keys), _INTEGER, np.uint8), order)


def _named(*tensors: Array) -> Tensors:
    names = "keys.bytes", "keys.offsets", "keys.is_integer", "keys.order"
    return dict(zip(names, tensors, strict=True))


class NumberIndex(KeyIndex):
    """The keys 0, 1, 2 and so on, which take no memory until they are asked for as a list."""

    def __init__(self, length: int) -> None:
        self._numbers = range(length)

    @cached_property
    def keys(self) -> list[Token]:
        return list(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def key(self, row: int) -> Token:
        return self._numbers[row]

    def find(self, key: Token) -> int | None:
        if type(key) is int:  # the quick way, for calls in a loop
            return key if key in self._numbers else None
        return None if isinstance(key, str) else self.find(int(key))

    def _finder(self, n_keys: int) -> Callable[[Token], int | None]:
        return self.find

    def is_numbered(self) -> bool:
        return True

    def tensors(self) -> Tensors:
        bounds = [0, *(10**power for power in range(1, len(str(len(self))))), len(self)]
        by_length = {length: range(*each) for length, each in enumerate(pairwise(bounds), 1)}
        spelt = np.empty(sum(length * len(each) for length, each in by_length.items()), np.uint8)
        offsets, order = np.zeros(len(self) + 1, np.int64), np.empty(len(self), np.uint32)
        for length, group in by_length.items():
            powers = 10 ** np.arange(length)[::-1]
            for some in slices(len(group), _NUMBERS_A_BLOCK):
                block = np.arange(some.start, some.stop) + group.start
                start, digits = offsets[block[0]], block[:, np.newaxis] // powers % 10
                spelt[start : start + digits.size] = digits.ravel() + ord("0")
                offsets[block + 1] = start + length * np.arange(1, len(block) + 1)
                order[_places_by_spelling(block, length, by_length)] = block
        return _named(spelt, offsets, np.ones(len(self), np.uint8), order)


def _places_by_spelling(block: Longs, length: int, by_length: dict[int, range]) -> Longs:
    """For numbers of one length, how many of all the numbers come before each as text.

    Before "25" come those of one digit up to 2, of two digits below 25, and of three below 250.
    """
    places = np.zeros_like(block)
    for other, group in by_length.items():
        scale = 10 ** abs(other - length)
        limit = block // scale + 1 if other < length else block * scale
        places += np.clip(limit, group.start, group.stop) - group.start
    return places


def _variants(word: str) -> set[Token]:
    variants: set[Token] = {word, word.lower(), word.title(), word.upper(), word.strip()}
    variants |= {unicodedata.normalize(form, word) for form in ("NFC", "NFD")}
    if len(word) > _LONGEST_MISSPELLING:
        return variants
    if word.isdecimal():
        variants.add(int(word))
    letters = {*word, *string.ascii_lowercase}
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        variants |= {before + after[1:], before + after[1:2] + after[:1] + after[2:]}
        variants |= {before + letter + rest for letter in letters for rest in (after, after[1:])}
    return variants


def plain_key(key: Any) -> Token:
    if not is_key(key):
        raise SettingError(f"a key must be a string or an integer, not {key!r:.50}")
    return str(key) if isinstance(key, str) else int(key)


def checked_pairs(pairs: Any) -> list[tuple[Token, Token]]:
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise SettingError(f"pairs must be a list of pairs of words, not {pairs!r:.50}")
    listed = []
    for pair in pairs.items() if isinstance(pairs, dict) else pairs:
        if isinstance(pair, str) or not isinstance(pair, Iterable) or len(both := list(pair)) != 2:
            raise SettingError(f"each of pairs must be two words, not {pair!r:.50}")
        listed.append((plain_key(both[0]), plain_key(both[1])))
    return listed


class StoredKeyIndex(KeyIndex):
    """Keys in a mapped file, found by binary search until a dictionary would pay for itself."""

    def __init__(self, file: NativeFile) -> None:
        self._name = file.name
        self._order = file.tensor("keys.order", np.uint32, None)
        self._is_integer = file.tensor("keys.is_integer", np.uint8, len(self))
        self._offsets = file.tensor("keys.offsets", np.int64, len(self) + 1)
        self._bytes = file.tensor("keys.bytes", np.uint8, int(self._offsets[-1]))
        self._searches_left = len(self) // 50
        self._last_found: tuple[Token | None, int | None] = None, None

    @cached_property
    def keys(self) -> list[Token]:
        spellings, bounds = self._bytes.tobytes(), pairwise(self._offsets.tolist())
        spelt = (spellings[start:end] for start, end in bounds)
        return list(map(self._decode, spelt, self._is_integer.tolist()))

    def __len__(self) -> int:
        return len(self._order)

    def key(self, row: int) -> Token:
        return self._decode(*self._entry(row))

    def find(self, key: Token) -> int | None:
        if self._searches_left == 0:
            return super().find(key)
        last_key, row = self._last_found  # a query asks for its key twice: to read and to exclude
        if key != last_key:
            self._searches_left -= 1
            order: Sequence[int] = self._order.data
            place = bisect_left(order, stored_key(key), key=self._entry)
            row = order[place] if place < len(order) and self.key(order[place]) == key else None
            self._last_found = key, row
        return row

    def _finder(self, n_keys: int) -> Callable[[Token], int | None]:
        return self.find if n_keys <= self._searches_left else self.rows.get

    def is_numbered(self) -> bool:
        if not self._is_integer.all():
            return False
        numbered = NumberIndex(len(self)).tensors()
        return all(np.array_equal(each, numbered[name]) for name, each in self.tensors().items())

    def tensors(self) -> Tensors:
        return _named(self._bytes, self._offsets, self._is_integer, self._order)

    def _entry(self, row: int) -> tuple[bytes, int]:
        if row >= self._order.size:
            raise FormatError(f"{self._name} is damaged: its index of keys is wrong")
        offset = self._offsets.item
        return self._bytes[offset(row) : offset(row + 1)].tobytes(), self._is_integer.item(row)

    def _decode(self, spelling: bytes, kind: int) -> Token:
        errors = "surrogatepass" if kind == _WITH_SURROGATES else "surrogateescape"
        try:
            return int(spelling) if kind == _INTEGER else spelling.decode("utf-8", errors)
        except ValueError:
            raise FormatError(f"{self._name} is damaged: the key {spelling!r} is wrong") from None
