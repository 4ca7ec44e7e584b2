"""What is inside `KeyedVectors`."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.matches import Matches
from fastvec._base.settings import Whole, is_key, is_several
from fastvec._base.types import Array, Floats, Longs, Splitter, Token
from fastvec.errors import FormatError, SettingError, warn, with_hint
from fastvec.formats.fasttext import FastTextFile
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.formats.static_models import Pooling
from fastvec.text.settings import TextSettings
from fastvec.vectors.growth import Room, appended_keys
from fastvec.vectors.index import Candidates, Index
from fastvec.vectors.index.exact import ExactIndex
from fastvec.vectors.keys import KeyIndex, StoredKeyIndex
from fastvec.vectors.queries import as_floats, as_keys, as_mask
from fastvec.vectors.static import StaticEncoder
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.subwords import NgramHashing, Subwords


@dataclass(eq=False, repr=False)
class KeyedRows:
    kind: ClassVar = "vectors"

    keys: KeyIndex
    storage: Storage
    counts: Longs | None = None
    text_settings: TextSettings = field(default_factory=TextSettings)
    index: Index = field(default_factory=ExactIndex)
    is_size_fixed: bool = False  # by other weights that these belong with
    room: Room = field(default_factory=Room)
    pooling: Pooling | None = None  # a static sentence model's
    _last_among: tuple[list[Token], Longs | None] = field(default=([], None), init=False)

    @cached_property
    def encoder(self) -> StaticEncoder | None:
        parts = self.keys, self.storage, self.text_settings
        return None if self.pooling is None else StaticEncoder(*parts, self.pooling)

    def find(self, key: Any) -> int | None:
        row = self.keys.find(key) if type(key) is str or is_key(key) else None
        if row is None and self.storage.reads_spelling and isinstance(key, str):
            return None if (spelling := self._spelling(key)) == key else self.keys.find(spelling)
        return row

    def has(self, key: Any) -> bool:
        return (is_key(key) and self.keys.find(key) is not None) or self.has_unlisted(key)

    def has_unlisted(self, key: Any) -> bool:
        """Whether what is not a key has a vector all the same."""
        if not (storage := self.storage).reads_spelling:
            return storage.can_compose(key)
        return storage.can_compose(self._spelling(key)) or self.find(key) is not None

    def _spelling(self, key: Any) -> Any:
        """Where any word has a vector, one that is not spelt as the text was would get n-grams
        that were never trained. Elsewhere it is an unknown key, which is an error."""
        is_spelt = self.storage.reads_spelling and isinstance(key, str)
        return self.text_settings.normalized(key) if is_spelt else key

    def known_rows(self, keys: Iterable[object]) -> set[int]:
        return {row for row in map(self.find, keys) if row is not None}

    def first_rows(self, restrict_vocab: int | None) -> Candidates:
        limit = None if restrict_vocab is None else Whole(1)("restrict_vocab", restrict_vocab)
        return Candidates(self.storage, range(len(self.keys))[:limit])

    def rows_among(self, among: Any, n_first: int) -> Longs:
        """Those of the first rows that a mask or some keys choose, in rising order."""
        if (mask := as_mask("among", among, len(self.keys))) is None:
            keys = among if isinstance(among, list) else as_keys(among)
            rows = self._rows_of(keys)
            rows = rows[: rows.searchsorted(n_first)]
            if keys and not len(rows):
                warn(f"no key of among, such as {keys[0]!r}, is a candidate")
            return rows
        return np.flatnonzero(mask[:n_first])

    def _rows_of(self, keys: list[Any]) -> Longs:
        """Finding a key takes longer than scoring its row, and a loop of searches often brings the
        same keys each time. Comparing two lists of the same objects reads none of them."""
        last_keys, rows = self._last_among
        if rows is None or not _are_equal(keys, last_keys):
            plain = as_keys(keys)
            found = self.keys.find_all(plain)
            if self.storage.reads_spelling:
                respelt = self.known_rows(plain[at] for at in np.flatnonzero(found < 0))
                found = np.append(found, np.fromiter(respelt, np.int64))
            mask = np.zeros(len(self.keys) + 1, bool)  # the last place takes the unknown keys
            mask[found] = True
            self._last_among = plain, (rows := np.flatnonzero(mask[:-1]))
        return rows

    def vector(self, key: Any) -> Floats:
        is_plain = type(key) is str or type(key) is int  # the quick way, for calls in a loop
        if (row := self.keys.find(key) if is_plain else self.find(key)) is not None:
            return self.storage[row]
        if self.storage.reads_spelling and (row := self.find(key)) is not None:
            return self.storage[row]
        if self.storage.can_compose(spelling := self._spelling(key)):
            return self.storage.compose(spelling)
        raise with_hint(f"{key!r} has no vector", partial(self.keys.did_you_mean, key))

    def vectors(self, keys: list[Any]) -> Floats:
        rows: list[Any] = list(map(self.find, keys))
        return np.array(list(map(self.vector, keys))) if None in rows else self.storage[rows]

    def query(self, given: Any) -> Floats:
        """A key's vector, or one that is given; either way, fit to search with."""
        vector = as_floats("a query", given) if is_several(given) else self.vector(given)
        size = self.storage.vector_size
        if vector.shape != (size,) or not math.isfinite(np.vdot(vector, vector)):
            raise SettingError(
                f"the vector of {given!r:.50} is not {size} finite numbers, or is huge"
            )
        return vector

    def named(self, rows: Longs, scores: Array, kind: type[Matches] = Matches) -> list[Matches]:
        key = self.keys.key
        return [
            kind([(key(row), score) for row, score in zip(*each, strict=True) if row >= 0])
            for each in zip(rows.tolist(), scores.tolist(), strict=True)
        ]

    def extended(self, keys: list[Token], vectors: Floats) -> Self:
        """With new keys, whose counts are zero. The result belongs with no other weights."""
        storage, counts = self.storage.extended(vectors), self.counts
        if counts is not None:
            counts = self.room.appended("counts", counts, np.zeros(len(keys), np.int64))
        longer = appended_keys(self.keys, keys)
        return replace(self, keys=longer, storage=storage, counts=counts, is_size_fixed=False)

    def require_counts(self) -> Longs:
        """For training, which a user's edits or a damaged file could lead astray."""
        counts = self.counts
        if counts is None or counts.min(initial=0) < 0 or not 0 < counts.sum(dtype=float) < 2**62:
            raise SettingError("this needs the words' counts, which are missing or out of range")
        return counts

    def facts(self) -> dict[str, Any]:
        sizes = self.keys.facts() | {"vector_size": self.storage.vector_size}
        return sizes | {"text": self.text_settings.describe()} | self._describe()

    def _describe(self) -> dict[str, Any]:
        return self.storage.describe() | ({"pooling": asdict(self.pooling)} if self.pooling else {})

    def contents(self, kind: str = kind) -> NativeFile:
        counts = {} if self.counts is None else {"counts": np.asarray(self.counts, np.int64)}
        file = self.text_settings.contents(kind, self.keys.tensors() | counts)
        return file.with_more(self._describe(), self.storage.tensors())

    def unsaved(self) -> dict[str, Any]:
        return self.text_settings.unsaved()

    @classmethod
    def read(cls, file: NativeFile, tokenizer: Splitter | None) -> Self:
        """The word vectors of a native file of any kind."""
        if "vectors" not in file.tensors and file.kind != cls.kind:
            if file.kind == "classifier":
                raise FormatError(
                    f"{file.name} is a classifier; take fastvec.load(...).word_vectors"
                )
            raise FormatError(f"{file.name} is of a kind ({file.kind}) that has no word vectors")
        rows = Dense.read(file, "vectors", len(keys := StoredKeyIndex(file)))
        storage = Subwords.read(file, keys, rows) if "subword_rows" in file.tensors else rows
        counts = file.tensor("counts", np.int64, len(keys)) if "counts" in file.tensors else None
        with as_damage_to(file.name):
            saved = file.description.get("pooling") if storage is rows else None
            pooling = None if saved is None else Pooling(**saved)
        return cls(keys, storage, counts, TextSettings.read(file, tokenizer), pooling=pooling)

    @classmethod
    def of_fasttext(cls, file: FastTextFile, encoding: str, tokenizer: Splitter | None) -> Self:
        keys = KeyIndex([word.decode(encoding, "surrogateescape") for word in file.words])
        found, uncut = file.arguments, NgramHashing.uncut if file.version else None
        hashing = NgramHashing(found.minn, found.maxn, found.bucket, encoding, uncut)
        storage = Subwords(keys, Dense(file.input_rows), hashing)
        return cls(keys, storage, file.counts, TextSettings.of(tokenizer or "whitespace"))


def _are_equal(given: list[Any], keys: list[Token]) -> bool:
    try:
        return given == keys
    except (TypeError, ValueError):  # from an array or the like, which is no key
        return False
