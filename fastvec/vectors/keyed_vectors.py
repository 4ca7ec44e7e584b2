"""The `KeyedVectors` class."""

import copy
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Self, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.corpus.tokenizer import Splitter, Text, Texts, Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import SettingError, UnknownKeyError, warn
from fastvec.formats.native import DTYPES, NativeFile, blaming, halved, write_native
from fastvec.formats.output import VECTOR_FORMATS, output_format
from fastvec.formats.streams import PathName, path_name
from fastvec.formats.word2vec import write_word2vec
from fastvec.settings import SEED, OneOf, Whole, thread_count, yes_or_no
from fastvec.vectors import pooling, wmd
from fastvec.vectors.clustering import k_means
from fastvec.vectors.encoding import (
    count_known,
    find_rows,
    finite_vectors,
    read_texts,
    warn_of_empty_texts,
)
from fastvec.vectors.keys import KeyIndex, StoredKeyIndex, encode_key, is_key, is_several
from fastvec.vectors.queries import Query, Terms, as_floats, as_keys, as_list, weighted_terms
from fastvec.vectors.search import Combine, Floats, SomeRows, all_scores, best_rows, cosmul, unit

Neighbours: TypeAlias = list[tuple[Token, float]]

NATIVE_KIND = "vectors"


class KeyedVectors:
    """A vector for each key. Keys are strings or integers; an integer never means a row number.

    Names that gensim also has keep gensim's meanings.
    """

    _is_size_fixed = False

    def __init__(
        self, keys: Iterable[Token], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        self._index = KeyIndex.checked(keys)
        self._tokenizer = Tokenizer()
        self.vectors = vectors
        self.counts = counts

    @classmethod
    def _assemble(
        cls,
        index: KeyIndex,
        vectors: Floats,
        counts: NDArray[np.int64] | None,
        tokenizer: Tokenizer,
    ) -> Self:
        """Build from parts that need no checking."""
        self = cls.__new__(cls)
        self._index, self._tokenizer, self._counts = index, tokenizer, counts
        self.vectors = vectors
        return self

    @staticmethod
    def _of_words(words: Vocabulary, vectors: Floats, tokenizer: Tokenizer) -> "KeyedVectors":
        return KeyedVectors._assemble(KeyIndex(words.words), vectors, words.counts, tokenizer)

    @property
    def vectors(self) -> Floats:
        """A C-contiguous float32 row for each key. It may be edited in place."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        matrix = as_floats("vectors", vectors)
        if matrix.ndim != 2 or len(matrix) != len(self) or matrix.shape[1] == 0:
            raise SettingError(
                f"vectors must have a row for each of the {len(self):,} keys, "
                f"not the shape {matrix.shape}"
            )
        if self._is_size_fixed and matrix.shape[1] != self.vector_size:
            raise SettingError(
                f"these vectors belong with other weights of {self.vector_size} numbers; "
                "for another size, make a new KeyedVectors"
            )
        self._vectors = np.require(matrix, requirements=["C", "ALIGNED"])

    @property
    def counts(self) -> NDArray[np.int64] | None:
        """How often each key occurred, if that is known."""
        return self._counts

    @counts.setter
    def counts(self, counts: ArrayLike | None) -> None:
        array = None if counts is None else np.array(counts)
        if array is not None and (array.shape != (len(self),) or array.dtype.kind not in "iuf"):
            raise SettingError(f"there are {len(self)} keys but {array.size} counts")
        if array is not None and not (np.abs(array) < 2**63).all():
            raise SettingError("counts must be finite numbers under 2^63")
        self._counts = None if array is None else array.astype(np.int64)

    def _require_counts(self) -> NDArray[np.int64]:
        """For training, which a user's edits or a damaged file could lead astray."""
        counts = self._counts
        if counts is None or counts.min(initial=0) < 0 or not 0 < counts.sum(dtype=float) < 2**62:
            raise SettingError("this needs the words' counts, which are missing or out of range")
        return counts

    def _cut_by(self, tokenizer: Tokenizer) -> Self:
        result = copy.copy(self)
        result._tokenizer = tokenizer
        return result

    @property
    def vector_size(self) -> int:
        return int(self._vectors.shape[1])

    @property
    def index_to_key(self) -> list[Token]:
        return self._index.keys

    @property
    def key_to_index(self) -> dict[Token, int]:
        return self._index.rows

    def __len__(self) -> int:
        return len(self._index)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        return self._find(key) is not None

    def __getitem__(self, keys: Token | Iterable[Token]) -> Floats:
        """A key's vector, as a read-only view; or a new matrix of several keys' vectors."""
        if is_several(keys):
            return self._vectors[[self._row(key) for key in keys]]
        vector: Floats = self._vectors[self._row(keys)]
        vector.flags.writeable = False
        return vector

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} keys, {self.vector_size} dimensions>"

    def tokenize(self, text: Text) -> list[Token]:
        """Cut and normalise a text as the corpus that these vectors were trained on was."""
        return self._tokenizer(text)

    def similarity(self, w1: Token, w2: Token) -> float:
        """The cosine between two keys' vectors."""
        return float(unit(self._vector(w1)) @ unit(self._vector(w2)))

    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        *,
        restrict_vocab: int | None = ...,
    ) -> Neighbours: ...
    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        *,
        topn: None,
        restrict_vocab: int | None = ...,
    ) -> Floats: ...
    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Neighbours | Floats:
        """The keys nearest to the sum of the positive terms less the negative ones (3CosAdd).

        A term is a key, which stands for its unit vector and is left out of the answer; a vector;
        or a pair of either and a weight. `restrict_vocab` searches only so many first rows.
        `topn=None` returns every row's score instead.
        """
        terms, weights, rows = self._terms(positive, negative)
        return self._rank(unit(weights @ terms)[np.newaxis], topn, rows, restrict_vocab, None)

    @overload
    def most_similar_cosmul(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        *,
        restrict_vocab: int | None = ...,
    ) -> Neighbours: ...
    @overload
    def most_similar_cosmul(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        *,
        topn: None,
        restrict_vocab: int | None = ...,
    ) -> Floats: ...
    def most_similar_cosmul(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int | None = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Neighbours | Floats:
        """Like `most_similar`, but multiplies and divides similarities (3CosMul). No weights."""
        terms, weights, rows = self._terms(positive, negative)
        n_positive = len(as_list(positive))
        if (
            n_positive == 0
            or (weights != np.where(np.arange(len(terms)) < n_positive, 1, -1)).any()
        ):
            raise SettingError("3CosMul needs a positive term, and takes no weights")
        return self._rank(terms, topn, rows, restrict_vocab, cosmul(n_positive))

    def search(
        self,
        queries: Iterable[Query] | ArrayLike,
        topn: int = 10,
        exclude: Iterable[Iterable[Token]] | None = None,
        *,
        among: Iterable[Token] | None = None,
        restrict_vocab: int | None = None,
    ) -> list[Neighbours]:
        """`most_similar` for each of many keys or vectors, at the speed of a matrix product.

        `exclude` holds, for each query, keys to leave out of its answer. The candidates can be
        limited to those `among` some keys, and to the first `restrict_vocab` rows.
        """
        topn, items = Whole(0)("topn", topn), as_list(queries)
        lists = [[]] * len(items) if exclude is None else as_list(exclude)
        barred = [as_keys(keys) for keys in lists]
        if len(barred) != len(items) or isinstance(exclude, str):
            raise SettingError(f"exclude must hold a list of keys for each of {len(items)} queries")
        matrix = np.array([self._vector(item) for item in items], np.float32)
        terms = unit(matrix.reshape(len(items), 1, self.vector_size))
        excluded = [
            self._known_rows([item, *keys]) for item, keys in zip(items, barred, strict=True)
        ]
        vectors = self._first_rows(restrict_vocab)
        if among is None:
            return self._name_rows(*best_rows(vectors, terms, topn, excluded))
        wanted = as_keys(among)
        rows = sorted(row for row in self._known_rows(wanted) if row < len(vectors))
        if wanted and not rows:
            warn(f"no key of among, such as {wanted[0]!r}, is a candidate")
        places = {row: place for place, row in enumerate(rows)}
        excluded = [{places[row] for row in each if row in places} for each in excluded]
        found, scores = best_rows(SomeRows(vectors, np.array(rows)), terms, topn, excluded)
        return self._name_rows(np.array([*rows, -1])[found], scores)

    def doesnt_match(self, words: str | Iterable[Token]) -> Token:
        """The word that is farthest from the mean of them all. A string is tokenised."""
        words = self.tokenize(words) if isinstance(words, str) else list(words)
        if not any(word in self for word in words):
            raise SettingError(f"none of {words} has a vector")
        known = self._with_vectors(words)
        vectors = unit(np.array([self._vector(word) for word in known]))
        return known[int(np.argmin(vectors @ vectors.mean(axis=0)))]

    def mean_vectors(self, texts: Texts, *, weighting: str = "flat", norm: bool = False) -> Floats:
        """A row for each text: the mean of its known words' vectors, or zeros if there are none.

        `weighting="frequency"` makes common words count for less. `norm` first scales each word's
        vector to length one.
        """
        OneOf(pooling.WEIGHTINGS)("weighting", weighting)
        norm, n_threads = yes_or_no("norm", norm), thread_count(None)
        words, counts = count_known(self, read_texts(self._tokenizer, texts, n_threads), n_threads)
        warn_of_empty_texts(counts.starts)
        weights, vectors = np.ones(len(words)), finite_vectors(self, words)
        if weighting == "frequency" and words:
            rows = find_rows(self._index, words)
            weights = pooling.frequency_weights(rows, self.counts, len(self))
        return pooling.weighted_means(counts, unit(vectors) if norm else vectors, weights)

    def wmdistance(
        self, document1: Text, document2: Text, norm: bool = True, *, method: str = "exact"
    ) -> float:
        """Word Mover's Distance between two texts; infinite if either has no known word.

        `norm` scales the vectors to length one. The methods "relaxed" and "centroid" give lower
        bounds, which cost less.
        """
        OneOf(tuple(wmd.METHODS))("method", method)
        return wmd.distance(*self._bags(document1, document2, norm), method)

    def word_flow(self, document1: Text, document2: Text, norm: bool = True) -> list[wmd.Move]:
        """The moves (source, target, mass, distance) whose costs add up to `wmdistance`."""
        return wmd.flow(*self._bags(document1, document2, norm))

    def _bags(self, first: Text, second: Text, norm: bool) -> tuple[wmd.Bag, wmd.Bag]:
        norm = yes_or_no("norm", norm)
        return wmd.Bag.of(self, first, norm), wmd.Bag.of(self, second, norm)

    def subset(self, keys: Iterable[Token]) -> "KeyedVectors":
        """A copy of these keys' vectors, in this order. Keys with none are passed over."""
        known = list(dict.fromkeys(self._with_vectors(as_keys(keys))))
        counts = self.counts
        if counts is not None:
            counts = np.append(counts, 0)[find_rows(self._index, known)]
        return KeyedVectors._assemble(KeyIndex(known), self[known], counts, self._tokenizer)

    def cluster(self, n_classes: int, *, seed: int = 1) -> dict[Token, int]:
        """Each key's class, by k-means on the vectors' directions."""
        n_classes = Whole(1, len(self))("n_classes", n_classes)
        labels = k_means(self._vectors, n_classes, SEED("seed", seed))
        return dict(zip(self, labels.tolist(), strict=True))

    def save(self, path: PathName, *, header: bool = True, dtype: str = "float32") -> None:
        """Write word2vec binary (.bin) or text (.vec, .txt), or else the native format (.fv).

        A further .gz, .bz2, .xz or .zst compresses any but the native format. Without the
        `header`, text is in GloVe's format. `dtype="float16"` halves a native file.
        """
        name = path_name(path)
        chosen = output_format(name, VECTOR_FORMATS, default="native")
        if not header and chosen != "text":
            raise SettingError("only a text file (.vec or .txt) can go without a header")
        if OneOf(DTYPES)("dtype", dtype) != "float32" and chosen != "native":
            raise SettingError("only a native file (.fv) can hold float16")
        if chosen == "native":
            tensors = self._tensors() if dtype == "float32" else halved(self._tensors())
            write_native(name, NATIVE_KIND, self._description(), tensors)
        else:
            keys = [encode_key(key) for key in self.index_to_key]
            write_word2vec(name, keys, self._vectors, binary=chosen == "binary", header=header)

    def _sizes(self) -> dict[str, Any]:
        return self._index.facts() | {"vector_size": self.vector_size}

    def _facts(self) -> dict[str, Any]:
        """For `fastvec info`."""
        return {"kind": NATIVE_KIND} | self._sizes() | self._description()

    def _description(self) -> dict[str, Any]:
        return {"text": self._tokenizer.describe()}

    def _tensors(self) -> dict[str, NDArray[Any]]:
        counts = {} if self.counts is None else {"counts": np.asarray(self.counts, np.int64)}
        return (
            self._index.tensors() | self._tokenizer.tensors() | counts | {"vectors": self._vectors}
        )

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        index = StoredKeyIndex(file)
        vectors = file.tensor("vectors", np.float32, len(index), None)
        counts = file.tensor("counts", np.int64, len(index)) if "counts" in file.tensors else None
        tokenizer = Tokenizer.from_native(file, splitter)
        with blaming(file.name):
            return cls._assemble(index, vectors, counts, tokenizer)

    def _find(self, key: object) -> int | None:
        return self._index.find(cast(Token, key)) if is_key(key) else None

    def _with_vectors(self, words: Sequence[Token]) -> list[Token]:
        known, unknown = ([word for word in words if (word in self) == has] for has in (1, 0))
        if unknown:
            warn(f"passed over {len(unknown):,} word(s) with no vector: {unknown[:10]}")
        return known

    def _known_rows(self, keys: Iterable[object]) -> set[int]:
        return {row for row in map(self._find, keys) if row is not None}

    def _row(self, key: object) -> int:
        row = self._find(key)
        if row is None:
            near = self._index.near_spellings(key) if is_key(key) else []
            hint = f"; did you mean {' or '.join(map(repr, near))}?" if near else ""
            raise UnknownKeyError(f"{key!r} has no vector{hint}")
        return row

    def _vector(self, query: Any) -> Floats:
        vector = as_floats("a query", query) if is_several(query) else self[query]
        if vector.shape != (self.vector_size,) or not np.isfinite(vector).all():
            raise SettingError(
                f"the vector of {query!r:.50} is not {self.vector_size} finite numbers"
            )
        return vector

    def _terms(self, positive: Terms, negative: Terms) -> tuple[Floats, Floats, set[int]]:
        """The terms' vectors and weights, and the rows of those that are keys."""
        items, weights = zip(*weighted_terms(positive, negative), strict=True)
        vectors = [
            unit(self._vector(item)) if is_key(item) else self._vector(item) for item in items
        ]
        return np.array(vectors), np.array(weights, np.float32), self._known_rows(items)

    def _first_rows(self, restrict_vocab: int | None) -> Floats:
        limit = None if restrict_vocab is None else Whole(1)("restrict_vocab", restrict_vocab)
        return self._vectors[:limit]

    def _rank(
        self,
        terms: Floats,
        topn: int | None,
        excluded: Collection[int],
        restrict_vocab: int | None,
        combine: Combine | None,
    ) -> Neighbours | Floats:
        vectors, queries = self._first_rows(restrict_vocab), terms[np.newaxis]
        if topn is None:
            return all_scores(vectors, queries, combine)
        found = best_rows(vectors, queries, Whole(0)("topn", topn), [excluded], combine)
        return self._name_rows(*found)[0]

    def _name_rows(self, rows: NDArray[np.int64], scores: Floats) -> list[Neighbours]:
        return [
            [(self._index.key(row), score) for row, score in zip(*each, strict=True) if row >= 0]
            for each in zip(rows.tolist(), scores.tolist(), strict=True)
        ]


def checked_vectors(name: str, wv: object) -> KeyedVectors:
    if not isinstance(wv, KeyedVectors):
        raise SettingError(
            f"{name} must be KeyedVectors, such as a model's wv or what load_vectors returns, "
            f"not {type(wv).__name__}"
        )
    return wv
