"""gensim's saved vectors, in the layout of any version."""

import operator
from array import array
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fastvec._base.machine import require_memory
from fastvec._base.types import Array, Floats, Longs, Settings, Token
from fastvec.errors import FormatError, warn
from fastvec.formats import pickles
from fastvec.formats.gensim_objects import PHRASES, VECTORS, SavedObject, attributes_of, reading

# What gensim works out for each word, and so is no attribute of the user's.
_DERIVED = ("count", "index", "sample_int", "code", "point")
_KEYS = {str, int, bytes, type(None)}


class Ngrams(NamedTuple):
    min_n: int
    max_n: int
    own_rows: Floats
    bucket_rows: Floats


@dataclass(frozen=True)
class SavedVectors:
    saved: SavedObject
    keys: list[Token]
    rows: dict[Token, int]
    vector_size: int
    vectors: Array | None  # gensim 4 leaves out fastText's, which the n-grams give
    ngrams: Ngrams | None = None
    kept: Longs | slice = field(default_factory=lambda: slice(None))  # of the file's rows

    def ngram_settings(self) -> Settings:
        if (found := self.ngrams) is None:
            return {}
        return {"min_n": found.min_n, "max_n": found.max_n, "bucket": len(found.bucket_rows)}

    def column(self, attribute: str) -> Any:
        """Each key's value, perhaps as a record still; or None if the keys have no such thing."""
        if (expandos := self.saved.get("expandos")) is not None:
            return pickles.dict_of(expandos).get(attribute)
        entries = pickles.dict_of(self.saved.get("vocab") or {})  # gensim 3 has an object for each
        if not entries or attribute not in attributes_of(next(iter(entries.values()))):
            return None
        listed = pickles.atoms_of(pickles.list_of(self.saved.get("index2word", "index2entity")))
        if (words := pickles.atoms_of(given := list(entries))) is not given:
            entries = dict(zip(words, entries.values(), strict=True))
        return [each and attributes_of(each).get(attribute) for each in map(entries.get, listed)]

    def counts(self) -> Longs | None:
        if (column := self.column("count")) is None:
            return None
        try:
            counts = pickles.array_of(column)
        except ValueError:  # they are objects
            counts = np.array([each or 0 for each in pickles.atoms_of(pickles.list_of(column))])
        if counts.ndim != 1 or counts.dtype.kind not in "biuf" or not (abs(counts) < 2**63).all():
            raise ValueError("its counts are not numbers")
        return self._for_each_key(counts.astype(np.int64))

    def attributes(self) -> dict[str, Array]:
        """What `set_vecattr` set."""
        expandos = pickles.dict_of(self.saved.get("expandos") or {})
        own = {name: each for name, each in expandos.items() if name not in _DERIVED}
        arrays = {name: each for name, each in own.items() if pickles.is_array(each)}
        found = pickles.plain(arrays).items()
        return {name: self._for_each_key(each) for name, each in found if each.ndim == 1}

    def _for_each_key(self, values: Array) -> Array:
        """gensim lengthens these only when it next needs them."""
        needed = len(self.keys) if isinstance(self.kept, slice) else self.kept.max(initial=-1) + 1
        n_more = max(needed - len(values), 0)
        self.saved.record.allowance.spend(n_more * values.itemsize)
        padding = np.zeros(n_more, values.dtype)
        return np.concatenate([values[:needed], padding])[self.kept]


def word_vectors(saved: SavedObject) -> SavedVectors:
    """Of a model, or of vectors that were saved by themselves."""
    if saved.kind in PHRASES:
        raise FormatError(
            f"{saved.name} holds gensim's {saved.kind}, which is for the load() of that class in "
            "fastvec.integrations.gensim.models.phrases"
        )
    with reading(saved.name):
        # Before gensim 1, a model held its vectors itself.
        return saved_vectors(saved if saved.kind in VECTORS else saved.part("wv") or saved, saved)


def saved_vectors(saved: SavedObject, owner: SavedObject) -> SavedVectors:
    vectors = _matrix(saved, "vectors_docs", "doctag_syn0", "vectors", "syn0")
    keys = _keys(saved, 0 if vectors is None else len(vectors))
    ngrams = _ngrams(saved, owner, len(keys)) if saved.kind == "FastTextKeyedVectors" else None
    if vectors is None and not keys:  # as before `build_vocab`
        vectors = np.zeros((0, _whole(saved, owner, "vector_size")), np.float32)
    if (rows := ngrams.own_rows if ngrams and vectors is None else vectors) is None:
        raise ValueError("it has keys but no vectors")
    if len(rows) != len(keys) or (ngrams and ngrams.own_rows.shape != rows.shape):
        raise ValueError(f"it has {len(keys):,} keys, but vectors of the shape {rows.shape}")
    if saved.kind == "PoincareKeyedVectors":
        warn(f"{saved.name} holds points in hyperbolic space; fastvec compares them by cosine")
    found = SavedVectors(saved, keys, _rows(saved, keys), rows.shape[1], vectors, ngrams)
    return found if len(found.rows) == len(keys) and None not in found.rows else _distinct(found)


def _matrix(saved: SavedObject, *names: str) -> Array | None:
    if (matrix := saved.array(*names)) is None:
        return None
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError(f"its {names[0]} are no matrix of numbers")
    if matrix.shape[1] == 0:
        return None
    return np.require(matrix, matrix.dtype.newbyteorder("="), ["C", "ALIGNED"])


def _whole(saved: SavedObject, owner: SavedObject, name: str) -> int:
    value = pickles.atom_of((owner if saved.get(name) is None else saved).get(name))
    if not isinstance(value, int | float) or not 0 <= value < 2**31:
        raise ValueError(f"its {name} is missing or out of range")
    return int(value)


def _keys(saved: SavedObject, n_rows: int) -> list[Any]:
    listed = saved.get(
        "index_to_key", "offset2doctag", "index2doctag", "index2word", "index2entity"
    )
    keys = pickles.list_of([] if listed is None else listed)
    if not (kinds := set(map(type, keys))) <= _KEYS:
        keys = [_key(saved, each) for each in keys]
        kinds = set(map(type, keys))
    if "doctags" in saved.attributes:  # gensim 3 lists no tag that is an integer; those come first
        keys = [*range(n_rows - len(keys)), *keys]
    if bytes in kinds:
        warn(f"{saved.name} has keys that are bytes; they are read as UTF-8 strings")
        texts = {key: text_of(key) for key in set(keys) if type(key) is bytes}
        return [texts.get(key, key) for key in keys]
    return keys


def _key(saved: SavedObject, value: Any) -> Any:
    with suppress(ValueError):
        value = pickles.atom_of(value)
    if type(value) not in _KEYS:
        kind = pickles.kind_of(value)
        raise FormatError(f"{saved.name} has keys that are not strings or integers, but {kind}")
    return value


def text_of(value: Any) -> str:
    if type(text := pickles.atom_of(value)) not in (str, bytes):
        raise ValueError(f"it has {pickles.kind_of(text)} where a string belongs")
    return text if isinstance(text, str) else text.decode(errors="surrogateescape")


def _rows(saved: SavedObject, keys: list[Any]) -> dict[Any, int]:
    """Checking the file's own dictionary takes a fraction of the time that making one does."""
    rows = saved.get("key_to_index")
    has_keys = type(rows) is dict and len(rows) == len(keys) and all(map(operator.is_, rows, keys))
    if has_keys and np.array_equal(array("q", rows.values()), np.arange(len(keys))):
        return pickles.dict_of(rows)
    return dict(zip(keys, range(len(keys)), strict=True))


def _distinct(found: SavedVectors) -> SavedVectors:
    """Without the rows that were set aside for more keys, or that gensim could not look up."""
    rows = {key: row for key, row in found.rows.items() if key is not None}
    if repeats := [key for row, key in enumerate(found.keys) if rows.get(key, row) != row]:
        warn(f"{found.saved.name} repeats {len(repeats):,} key(s), such as {repeats[0]!r}")
        theirs = pickles.dict_of(found.saved.get("key_to_index") or {})
        for key in repeats:
            with suppress(LookupError, TypeError):
                rows[key] = theirs[key] if found.keys[theirs[key]] == key else rows[key]
    kept = np.sort(np.fromiter(rows.values(), np.int64) % len(found.keys))
    keys, ngrams = [found.keys[row] for row in kept], found.ngrams
    return replace(
        found,
        keys=keys,
        rows=dict(zip(keys, range(len(keys)), strict=True)),
        vectors=None if found.vectors is None else found.vectors[kept],
        ngrams=ngrams and ngrams._replace(own_rows=ngrams.own_rows[kept]),
        kept=kept,
    )


def _ngrams(saved: SavedObject, owner: SavedObject, n_keys: int) -> Ngrams | None:
    own = _matrix(saved, "vectors_vocab", "syn0_vocab")
    buckets = _matrix(saved, "vectors_ngrams", "syn0_ngrams")
    if n_keys and (own is None or buckets is None):
        warn(f"{saved.name} has no buckets of n-grams, so only its known words have vectors")
        return None
    min_n, max_n, n_buckets = (_whole(saved, owner, name) for name in ("min_n", "max_n", "bucket"))
    if own is None or buckets is None:
        own = np.zeros((0, _whole(saved, owner, "vector_size")), np.float32)
        buckets = _spread(own, {}, n_buckets)
    elif places := pickles.dict_of(saved.get("hash2index") or {}):
        buckets = _spread(buckets, places, n_buckets)
    if buckets.shape != (n_buckets, own.shape[1]):
        raise ValueError(f"it has {n_buckets:,} buckets, but n-grams of the shape {buckets.shape}")
    if n_keys and not saved.get("compatible_hash"):
        warn(
            f"{saved.name} hashes n-grams as gensim did before 3.7. Its known words are exact, but "
            "an unknown word with letters outside ASCII gets another vector than it did there"
        )
    return Ngrams(min_n, max_n, *(np.asarray(each, np.float32) for each in (own, buckets)))


def _spread(rows: Array, places: dict[Any, Any], n_buckets: int) -> Floats:
    """Up to gensim 3.7, only the buckets that were in use had rows."""
    require_memory(lambda bucket: {"the n-grams": 4 * bucket * rows.shape[1]}, bucket=n_buckets)
    buckets, used = (
        np.array(pickles.atoms_of([*each]), np.int64) for each in (places, places.values())
    )
    spread = np.zeros((n_buckets, rows.shape[1]), np.float32)
    spread[buckets] = rows[used]
    return spread
