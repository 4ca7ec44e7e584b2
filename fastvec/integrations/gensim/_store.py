"""The keys, rows and attributes of gensim's `KeyedVectors`, which programs assign freely."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from types import EllipsisType
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fastvec._base.settings import is_key
from fastvec._base.types import Array, Tensors
from fastvec._core import HuffmanTree
from fastvec.errors import SettingError, UnknownKeyError
from fastvec.integrations.gensim._arguments import whole
from fastvec.integrations.gensim._errors import explaining_types, wrong_type
from fastvec.integrations.gensim._events import Events
from fastvec.integrations.gensim._unsupported import refuse_changes
from fastvec.vectors.index.exact import unit

Extras = Mapping[str, ArrayLike] | None  # by attribute, a value for each key

_INTEGERS = int, np.integer  # the abstract class takes far longer to ask


@explaining_types("get_index", "has_index_for", "get_vector", "word_vec", "__getitem__")
class Store(Events):
    # gensim's queries leave the rows' lengths in `norms`. Here they are measured only if they are
    # asked for, and `...` says that they are due.
    _norms: Array | EllipsisType | None = None

    def __init__(
        self,
        vector_size: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
        mapfile_path: None = None,
    ) -> None:
        refuse_changes(mapfile_path=(mapfile_path, None))
        vector_size, count = whole("vector_size", vector_size), whole("count", count)
        self.vector_size, self.next_index = vector_size, 0
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.expandos: Tensors = {}

    @property
    def norms(self) -> Array | None:
        """The vectors' lengths, or None until a query or `fill_norms` has needed them."""
        if self._norms is ...:
            self.fill_norms()
        return cast(Array | None, self._norms)

    @norms.setter
    def norms(self, lengths: Array | None) -> None:
        self._norms = lengths

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A key's row. An integer that is no key means a row."""
        try:
            row = self.key_to_index.get(key)
        except TypeError:
            raise _not_a_key(key) from None
        if row is not None:
            return row
        is_number = type(key) is not str and isinstance(key, _INTEGERS)
        if is_number and 0 <= key < len(self.index_to_key):
            return int(key)
        if default is None:
            raise UnknownKeyError(f"Key {key!r} not present")
        return default

    def has_index_for(self, key: Any) -> bool:
        """Whether the key has a row of its own."""
        return (type(key) is str and key in self.key_to_index) or self.get_index(key, -1) >= 0

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index if type(key) is str else self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """A key's vector, which is read-only. With `norm` it has length 1."""
        try:
            row = self.key_to_index.get(key)
        except TypeError:
            raise _not_a_key(key) from None
        if row is None:  # words and numbers are spared a call
            is_row = type(key) is int and 0 <= key < len(self.index_to_key)
            row = key if is_row else self.get_index(key)
        vector: Array = self.vectors[row]
        if norm:
            vector, self._norms = unit(vector), ...
        vector.setflags(False)  # type: ignore[call-arg]  # `write=` takes twice as long
        return vector

    word_vec = get_vector

    def __getitem__(self, key_or_keys: Any) -> Array:
        if type(key_or_keys) is str or type(key_or_keys) is int or is_key(key_or_keys):
            return self.get_vector(key_or_keys)
        try:
            return self._vectors(list(key_or_keys))
        except TypeError:
            raise _not_a_key(key_or_keys) from None

    def _vectors(self, keys: list[Any]) -> Array:
        rows: list[Any] = list(map(self.key_to_index.get, keys))
        is_plain = type(self).get_vector is Store.get_vector  # a subclass may have its own
        if is_plain and rows and None not in rows:
            return self.vectors[rows]
        if not keys:
            raise SettingError("there are no keys to give the vectors of")
        return np.stack([self.get_vector(key) for key in keys])

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        is_several = isinstance(keys, list) or getattr(keys, "ndim", 0) == 1
        self.add_vectors(keys if is_several else [keys], weights, replace=True)

    def add_vectors(
        self, keys: Any, weights: ArrayLike, extras: Extras = None, replace: bool = False
    ) -> None:
        """Add keys with their vectors. `replace` also overwrites those of keys that are known."""
        listed = [keys] if is_key(keys) else list(keys)
        if bad := [key for key in listed if not isinstance(key, Hashable)]:
            raise _not_a_key(bad[0])
        is_ragged = getattr(weights, "dtype", None) == np.dtype(object)  # a column of vectors
        rows = np.asarray(list(cast(Any, weights)) if is_ragged else weights, self.vectors.dtype)
        is_right_width = rows.shape[1:] in ((), (self.vector_size,))
        if rows.size != len(listed) * self.vector_size or not is_right_width:
            needed = f"vectors of {self.vector_size} numbers"
            raise SettingError(f"{len(listed)} key(s) need {needed}, not {rows.shape}")
        taken, n_before = {}, len(self)
        for place, key in enumerate(listed):
            if key not in self.key_to_index:
                self.key_to_index[key] = len(self)
                self.index_to_key.append(key)
            elif not replace:
                continue
            taken[self.key_to_index[key]] = place
        if len(self) > n_before:
            self.vectors = resized(self.vectors, len(self))
        self.vectors[list(taken)] = rows.reshape(-1, self.vector_size)[list(taken.values())]
        self.norms = None
        self.allocate_vecattrs()
        for name, values in (extras or {}).items():
            self.allocate_vecattrs([name], [np.asarray(values).dtype])
            self._widen(name, np.asarray(values).dtype)
            self.expandos[name][list(taken)] = np.asarray(values)[list(taken.values())]

    def add_vector(self, key: Any, vector: ArrayLike) -> int:
        """Fill the next row that `count` set aside, or else add one."""
        if self.index_to_key[self.next_index : self.next_index + 1] == [None]:
            self.index_to_key[self.next_index], self.key_to_index[key] = key, self.next_index
            self.vectors[self.next_index] = vector
            self.next_index += 1
        else:
            self.add_vectors([key], vector)
        return self.key_to_index[key]

    def resize_vectors(self, seed: int = 0) -> None:
        """Give small random vectors to keys that were appended to `index_to_key`."""
        n_before, self.vectors = len(self.vectors), resized(self.vectors, len(self))
        new = self.vectors[n_before:]
        new[:] = np.random.default_rng(seed).uniform(-1, 1, new.shape) / self.vector_size
        self.allocate_vecattrs()

    def allocate_vecattrs(
        self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None
    ) -> None:
        """Make room for these attributes, and give every attribute a place for each key."""
        for name, kind in zip(attrs or (), types or (), strict=True):
            self.expandos.setdefault(name, np.zeros(0, object if kind is str else kind))
        for name, values in self.expandos.items():
            self.expandos[name] = resized(values, len(self))

    def get_vecattr(self, key: Any, attr: str) -> Any:
        """A key's attribute, such as its `count`."""
        if attr in ("code", "point") and attr not in self.expandos:
            return self._current_paths()[attr][self.get_index(key)]
        return self.expandos[attr][self.get_index(key)]

    def _current_paths(self) -> Tensors:
        counts, kept = self.expandos["count"], vars(self).get("_paths")
        if kept is None or not np.array_equal(kept[0], counts):
            self._paths = kept = counts.copy(), huffman_paths(counts)
        return cast(Tensors, kept[1])

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        """Set a key's attribute. Unlike gensim's, its type widens to hold the value."""
        self.allocate_vecattrs([attr], [type(val)])
        self._widen(attr, np.dtype(type(val)))
        self.expandos[attr][self.get_index(key)] = val

    def _widen(self, attr: str, new: np.dtype[Any]) -> None:
        """Or an attribute that began as integers would round what it is given."""
        old = self.expandos[attr]
        is_numeric = {old.dtype.kind, new.kind} <= set("biuf")
        kind = np.result_type(old, new) if is_numeric else np.dtype(object)
        self.expandos[attr] = old.astype(kind, copy=False)

    def sort_by_descending_frequency(self) -> None:
        """Put the keys with the highest `count` first."""
        if not len(self):
            return
        order = np.argsort(-self.expandos["count"], kind="stable")
        set_keys(self, [self.index_to_key[row] for row in order])
        self.vectors = self.vectors[order]
        self.expandos = {name: values[order] for name, values in self.expandos.items()}

    def fill_norms(self, force: bool = False) -> None:
        """Measure `norms` again, whatever `force` is."""
        self.norms = np.linalg.norm(self.vectors, axis=1)

    def get_normed_vectors(self) -> Array:
        """A copy of the vectors, scaled to length 1."""
        self._norms = ...
        return unit(self.vectors)

    def unit_normalize_all(self) -> None:
        """Scale the vectors to length 1, in place."""
        self.vectors[:] = self.get_normed_vectors()
        self.fill_norms()

    def init_sims(self, replace: bool = False) -> None:
        """Measure `norms`, or with `replace` scale the vectors to length 1."""
        (self.unit_normalize_all if replace else self.fill_norms)()


def _not_a_key(value: object) -> Exception:
    return wrong_type(f"a key must be a string or an integer, not {value!r:.50}")


def set_keys(wv: Store, keys: Iterable[Any]) -> None:
    wv.index_to_key = list(keys)
    wv.key_to_index = dict(zip(wv.index_to_key, range(len(wv)), strict=True))
    wv.next_index, wv.norms = len(wv), None


def huffman_paths(counts: Array) -> Tensors:
    """Each word's branches and nodes, from the root of the tree of hierarchical softmax."""
    tree = HuffmanTree(np.ascontiguousarray(counts, np.int64))
    paths = [each[::-1] for each in np.split(np.asarray(tree.links), tree.starts[1:-1])]
    return {
        "code": np.fromiter(((1 - each % 2).astype(np.uint8) for each in paths), object),
        "point": np.fromiter(((each // 2).astype(np.uint32) for each in paths), object),
    }


def lock_factors(wv: Store) -> Array:
    """One for each key. A single factor is every key's; otherwise keys that have none can train."""
    given = np.ravel(getattr(wv, "vectors_lockf", 1))
    factors = np.ones(len(wv), np.float32)
    factors[: None if len(given) == 1 else len(given)] = given[: len(wv)]
    return factors


def resized(array: Array, length: int) -> Array:
    if len(array) >= length:
        return array[:length]
    return np.concatenate([array, np.zeros((length - len(array), *array.shape[1:]), array.dtype)])
