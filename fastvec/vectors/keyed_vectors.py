"""The `KeyedVectors` class."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.facade import inner, pickled_stably, wrap
from fastvec._base.frames import index_of, matrix_frame
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import SEED, OneOf, Whole, is_key, is_several, yes_or_no
from fastvec._base.threads import blas_threads
from fastvec._base.types import (
    Doubles,
    Floats,
    Key,
    Longs,
    PathName,
    Text,
    Texts,
    Token,
)
from fastvec.errors import SettingError, warn
from fastvec.formats.native import DTYPES, write_native
from fastvec.formats.output import VECTOR_FORMATS, output_format
from fastvec.formats.streams import path_name
from fastvec.formats.word2vec_writing import write_word2vec
from fastvec.text.settings import TextSettings
from fastvec.text.vocabulary import Vocabulary
from fastvec.vectors import exporting, pairs, pooling, wmd
from fastvec.vectors.clustering import Clusters, k_means
from fastvec.vectors.encoding import (
    count_known,
    count_rows,
    finite_vectors,
    only_text,
    read_texts,
    warn_of_empty_texts,
)
from fastvec.vectors.index import Candidates
from fastvec.vectors.index.exact import all_scores, best_rows, cosmul, inverse_lengths, unit
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keys import KeyIndex, encode_key
from fastvec.vectors.queries import (
    Query,
    Terms,
    as_floats,
    as_keys,
    as_list,
    keyed_matrix,
    weighted_terms,
)
from fastvec.vectors.static import StaticEncoder
from fastvec.vectors.storage.dense import Dense, stored_as
from fastvec.vectors.storage.subwords import Subwords


@pickled_stably
class KeyedVectors:
    """A vector for each key. Keys are strings or integers; an integer never means a row number.

    Names that gensim also has keep gensim's meanings.
    """

    def __init__(
        self, keys: Iterable[Token], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        index = KeyIndex.checked(keys)
        self._inner = KeyedRows(index, Dense(_checked_matrix(vectors, len(index))))
        self.counts = counts

    @property
    def vectors(self) -> Floats:
        """A C-contiguous float32 row for each key. It may be edited in place."""
        return self._inner.storage.whole()

    @vectors.setter
    def vectors(self, vectors: ArrayLike) -> None:
        matrix, rows = _checked_matrix(vectors, len(self)), self._inner
        is_size_fixed = rows.is_size_fixed or isinstance(rows.storage, Subwords)
        if is_size_fixed and matrix.shape[1] != self.vector_size:
            raise SettingError(
                f"these vectors belong with other weights of {self.vector_size} numbers; "
                "for another size, make a new KeyedVectors"
            )
        self._inner = replace(rows, storage=rows.storage.holding(matrix))

    @property
    def counts(self) -> Longs | None:
        """How often each key occurred, if that is known."""
        return self._inner.counts

    @counts.setter
    def counts(self, counts: ArrayLike | None) -> None:
        array = None if counts is None else np.array(counts)
        if array is not None and (array.shape != (len(self),) or array.dtype.kind not in "iuf"):
            raise SettingError(f"there are {len(self)} keys but {array.size} counts")
        if array is not None and not (np.abs(array) < 2**63).all():
            raise SettingError("counts must be finite numbers under 2^63")
        self._inner = replace(self._inner, counts=None if array is None else array.astype(np.int64))

    @property
    def vector_size(self) -> int:
        return self._inner.storage.vector_size

    @property
    def index_to_key(self) -> list[Token]:
        return self._inner.keys.keys

    @property
    def key_to_index(self) -> dict[Token, int]:
        return self._inner.keys.rows

    def __len__(self) -> int:
        return len(self._inner.keys)

    def __iter__(self) -> Iterator[Token]:
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        rows = self._inner
        if type(key) is str:  # the quick way, for calls in a loop
            return rows.keys.find(key) is not None or rows.has_unlisted(key)
        return rows.has(key)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Floats:
        """A key's vector, as a read-only view; or a new matrix of several keys' vectors."""
        if type(keys) is not str and type(keys) is not int and is_several(keys):
            return self._inner.vectors(list(keys))
        vector = self._inner.vector(keys)
        vector.setflags(False)  # type: ignore[call-arg]  # `write=` takes twice as long
        return vector

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} keys, {self.vector_size} dimensions>"

    def tokenize(self, text: Text) -> list[Token]:
        """Cut and normalise a text as the corpus that these vectors were trained on was."""
        return self._inner.text_settings.tokenize(text)

    @overload
    def similarity(self, w1: Key, w2: Key) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def similarity(self, w1: Key | Iterable[Key], w2: Key | Iterable[Key]) -> Floats: ...
    @overload
    def similarity(self, w1: Iterable[Iterable[Key]]) -> Floats: ...
    def similarity(self, w1: Any, w2: Any = None) -> float | Floats:
        """The cosine between two keys' vectors, or an array of the cosines of many pairs.

        Give many pairs as the one argument: rows, an array or a data frame of two keys each. Two
        lists of keys are also paired in turn, and one key with each of a list. But a list of
        `vector_size` numbers is a vector, with a warning if they could be keys.
        """
        if w2 is None:
            return pairs.cosines(self._inner, *pairs.sides_of_pairs(w1))
        if not (is_key(w1) and is_key(w2)) and (sides := pairs.sides_of(self._inner, w1, w2)):
            return pairs.cosines(self._inner, *sides)
        return float(unit(self._inner.query(w1)).dot(unit(self._inner.query(w2))))

    @overload
    def most_similar(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        *,
        restrict_vocab: int | None = ...,
    ) -> Matches: ...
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
    ) -> Matches | Floats:
        """The keys nearest to the sum of the positive terms less the negative ones (3CosAdd).

        A term is a key, which stands for its unit vector and is left out of the answer; a vector;
        or a pair of either and a weight. `restrict_vocab` searches only so many first rows.
        `topn=None` returns every row's score instead.
        """
        rows, (query, excluded) = self._inner, self._sum_of_terms(positive, negative)
        among = rows.first_rows(restrict_vocab)
        if topn is None:
            return all_scores(among, query[np.newaxis])
        return rows.named(*rows.index.search(among, query, Whole(0)("topn", topn), [excluded]))[0]

    @overload
    def most_similar_cosmul(
        self,
        positive: Terms = ...,
        negative: Terms = ...,
        topn: int = ...,
        *,
        restrict_vocab: int | None = ...,
    ) -> Matches: ...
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
    ) -> Matches | Floats:
        """Like `most_similar`, but multiplies and divides similarities (3CosMul). No weights."""
        terms, weights, excluded = self._terms(positive, negative)
        rows, n_positive = self._inner, len(as_list(positive))
        if n_positive == 0 or any(weights[:n_positive] != 1) or any(weights[n_positive:] != -1):
            raise SettingError("3CosMul needs a positive term, and takes no weights")
        given = rows.first_rows(restrict_vocab), terms[np.newaxis]
        if topn is None:
            return all_scores(*given, cosmul(n_positive))
        found = best_rows(*given, Whole(0)("topn", topn), [excluded], cosmul(n_positive))
        return rows.named(*found)[0]

    def search(
        self,
        queries: Iterable[Query] | ArrayLike,
        topn: int = 10,
        exclude: Iterable[Iterable[Token]] | None = None,
        *,
        among: Iterable[Token] | ArrayLike | None = None,
        restrict_vocab: int | None = None,
    ) -> MatchLists:
        """`most_similar` for each of many keys or vectors, at the speed of a matrix product.

        `exclude` holds, for each query, keys to leave out of its answer. The candidates can be
        limited to the first `restrict_vocab` rows, and to those `among` some keys. That can also be
        a mask, with True or False for each row, which is faster.
        """
        rows, topn, items = self._inner, Whole(0)("topn", topn), as_list(queries)
        lists = [[]] * len(items) if exclude is None else as_list(exclude)
        barred = [as_keys(keys) for keys in lists]
        if len(barred) != len(items) or isinstance(exclude, str):
            raise SettingError(f"exclude must hold a list of keys for each of {len(items)} queries")
        matrix = np.array(list(map(rows.query, items)), np.float32).reshape(-1, self.vector_size)
        excluded = [rows.known_rows([a, *keys]) for a, keys in zip(items, barred, strict=True)]
        candidates = rows.first_rows(restrict_vocab)
        if among is not None:
            candidates = Candidates(rows.storage, rows.rows_among(among, len(candidates)))
        answers = rows.named(*rows.index.search(candidates, unit(matrix), topn, excluded))
        return MatchLists.of(answers, items if all(map(is_key, items)) else None)

    def doesnt_match(self, words: str | Iterable[Token]) -> Token:
        """The word that is farthest from the mean of them all. A string is tokenised."""
        words = self.tokenize(words) if isinstance(words, str) else list(words)
        if not any(map(self._inner.has, words)):
            raise SettingError(f"none of {words} has a vector")
        known = self._with_vectors(words)
        vectors = np.array([unit(self._inner.query(word)) for word in known])
        return known[int(vectors.dot(vectors.sum(axis=0)).argmin())]

    def mean_vectors(self, texts: Texts, *, weighting: str = "flat", norm: bool = False) -> Floats:
        """A row for each text: the mean of its known words' vectors, or zeros if there are none.

        `weighting="frequency"` makes common words count for less. `norm` first scales each word's
        vector to length one. A static sentence model also truncates the text and normalises the
        mean, where its own library would.
        """
        encoder = (own := self._inner).encoder
        is_plain = norm is False and weighting == "flat"
        if encoder and is_plain and (mean := encoder.quick_mean(texts)) is not None:
            return mean
        OneOf(pooling.WEIGHTINGS)("weighting", weighting)
        norm = yes_or_no("norm", norm)
        if encoder:
            return self._static_means(encoder, texts, weighting, norm)
        if (text := only_text(texts)) is not None:
            words = [word for word in self.tokenize(text) if own.has(word)]
            if words:
                return pooling.weighted_mean(*self._weighted(words, weighting, norm))
        n_threads = thread_count(None)
        stream = read_texts(own.text_settings, texts, n_threads, own.keys, takes_cleaned=True)
        words, counts = count_known(self, stream, n_threads)
        warn_of_empty_texts(counts.starts)
        return pooling.weighted_means(counts, *self._weighted(words, weighting, norm))

    def _static_means(
        self, encoder: StaticEncoder, texts: Texts, weighting: str, norm: bool
    ) -> Floats:
        rows, starts = encoder.rows(texts, n_threads := thread_count(None))
        warn_of_empty_texts(starts)
        means = encoder.means(rows, starts, n_threads) if weighting == "flat" and not norm else None
        if means is None or not math.isfinite(np.vdot(means, means)):  # this names a broken vector
            used, counts = count_rows(rows, starts, n_threads)
            words = list(map(self._inner.keys.key, used))
            means = pooling.weighted_means(counts, *self._weighted(words, weighting, norm))
        return unit(means) if encoder.normalizes else means

    def _weighted(self, words: list[Token], weighting: str, norm: bool) -> tuple[Floats, Doubles]:
        weights, vectors = np.ones(len(words)), finite_vectors(self, words)
        if weighting == "frequency" and words:
            rows = self._inner.keys.find_all(words)
            weights = pooling.frequency_weights(rows, self.counts, len(self))
        return unit(vectors) if norm else vectors, weights

    def wmdistance(
        self, document1: Text, document2: Text, norm: bool = True, *, method: str = "exact"
    ) -> float:
        """Word Mover's Distance between two texts; infinite if either has no known word.

        `norm` scales the vectors to length one. The methods "relaxed" and "centroid" give lower
        bounds, which cost less.
        """
        OneOf(tuple(wmd.METHODS))("method", method)
        with blas_threads(1):  # waking more takes longer than the product, and they then spin
            return wmd.distance(*self._bags(document1, document2, norm), method)

    def word_flow(self, document1: Text, document2: Text, norm: bool = True) -> wmd.Moves:
        """The moves (source, target, mass, distance) whose costs add up to `wmdistance`."""
        with blas_threads(1):
            return wmd.flow(*self._bags(document1, document2, norm))

    def _bags(self, first: Text, second: Text, norm: bool) -> tuple[wmd.Bag, wmd.Bag]:
        norm = yes_or_no("norm", norm)
        return wmd.Bag.of(self, first, norm), wmd.Bag.of(self, second, norm)

    def subset(self, keys: Iterable[Token]) -> "KeyedVectors":
        """A copy of these keys' vectors, in this order. Keys with none are passed over."""
        known = list(dict.fromkeys(self._with_vectors(as_keys(keys))))
        counts = self.counts
        if counts is not None:
            rows = [-1 if row is None else row for row in map(self._inner.find, known)]
            counts = np.append(counts, 0)[rows]
        return _cut_like(self, KeyIndex(known), self[known], counts)

    def centred(self) -> "KeyedVectors":
        """A copy with the mean vector subtracted, so that unrelated words have cosines near zero.

        Rows that hold NaN are left out of the mean. A subword model's n-grams are not copied.
        """
        is_sound = np.isfinite(vectors := self.vectors).all(axis=1, keepdims=True)
        mean = vectors.sum(axis=0, dtype=np.float64, where=is_sound) / max(is_sound.sum(), 1)
        return with_keys_of(self, vectors - mean.astype(np.float32))

    def add_vectors(
        self, keys: Iterable[Token] | Token, weights: ArrayLike, *, replace: bool = False
    ) -> None:
        """Append keys, with a row of `weights` for each. Their counts are zero.

        A key that is there already keeps its vector, with a warning, unless `replace` is set.
        """
        own, replaces = self._inner, yes_or_no("replace", replace)
        listed, matrix = keyed_matrix(keys, weights, self.vector_size)
        is_new = (rows := own.keys.find_all(listed)) < 0
        if own.is_size_fixed and is_new.any():
            raise SettingError(
                "these vectors belong with a model's other weights, so they take no new keys; "
                "update the model, or add to a copy, such as wv.subset(wv)"
            )
        if (known := list(compress(listed, ~is_new))) and not replaces:
            warn(
                f"{len(known):,} key(s), such as {known[0]!r}, keep the vectors that they have; "
                "replace=True replaces those"
            )
        if is_new.any():
            self._inner = own.extended(list(compress(listed, is_new)), matrix[is_new])
        if known and replaces:
            self.vectors[rows[~is_new]] = matrix[~is_new]

    def cluster(self, n_classes: int, *, seed: int = 1) -> Clusters:
        """A dict of each key's class, by k-means on the vectors' directions.

        It also has `centroids`, with a unit row for each class, and `to_frame()`.
        """
        n_classes = Whole(1, len(self))("n_classes", n_classes)
        if n_broken := np.count_nonzero(np.isnan(inverse_lengths(self.vectors))):
            warn(f"{n_broken:,} vector(s) hold NaN or huge numbers, so their classes mean nothing")
        labels = k_means(self.vectors, n_classes, SEED("seed", seed))
        return Clusters.of(self.index_to_key, self.vectors, labels)

    def to_frame(self) -> Any:
        """A copy as a pandas data frame, with the keys as its index and numbered columns.

        `KeyedVectors(frame.index, frame)` turns one back. It needs the `frames` extra.
        """
        return matrix_frame(self._inner.storage[:], index_of("key", self.index_to_key))

    def export(
        self, path: PathName, *, columns: exporting.Described | None = None, projector: bool = False
    ) -> None:
        """Write the vectors for other programs. To open them in fastvec again, use `save`.

        Args:
            path: A table, with a row for each key: .csv, .tsv or .parquet. A further .gz, .bz2, .xz
                or .zst compresses the first two.
            columns: More about the keys, by heading: a list with a cell for each, or a dict by key.
            projector: Make `path` a folder with the files of TensorBoard's embedding projector.

        Raises:
            FormatError: If the name is no table's, or two keys are spelt alike, as 7 and "7" are.
            SettingError: If a column does not fit the keys, or the projector would get NaN.
            MissingExtraError: For Parquet without pyarrow, which the `data` extra brings.
        """
        is_folder = yes_or_no("projector", projector)
        write = exporting.export_projector if is_folder else exporting.export_table
        write(self._inner, path, columns)

    def save(self, path: PathName, *, header: bool = True, dtype: str = "float32") -> None:
        """Write word2vec binary (.bin) or text (.vec, .txt), or else the native format (.fv).

        A further .gz, .bz2, .xz or .zst compresses any but the native format. Without the
        `header`, text is in GloVe's format. `dtype="float16"` halves a native file, and "int8"
        quarters it.
        """
        name = path_name(path)
        chosen = output_format(name, VECTOR_FORMATS, default="native")
        if not header and chosen != "text":
            raise SettingError("only a text file (.vec or .txt) can go without a header")
        if OneOf(DTYPES)("dtype", dtype) != "float32" and chosen != "native":
            raise SettingError(f"only a native file (.fv) can hold {dtype}")
        # In fastText's own usage, a .vec holds words alone but a .bin holds the n-grams too.
        if chosen == "binary" and isinstance(self._inner.storage, Subwords):
            warn(f"{name} will be in word2vec's format, without the n-grams; a .fv file keeps them")
        if chosen == "native":
            write_native(name, stored_as(self._inner.contents(), dtype))
        else:
            keys = [encode_key(key) for key in self.index_to_key]
            write_word2vec(name, keys, self.vectors, binary=chosen == "binary", header=header)

    def _with_vectors(self, words: Sequence[Token]) -> list[Token]:
        if len(known := list(filter(self._inner.has, words))) < len(words):
            unknown = [word for word in words if word not in self]
            warn(f"passed over {len(unknown):,} word(s) with no vector: {unknown[:10]}")
        return known

    def _sum_of_terms(self, positive: Terms, negative: Terms) -> tuple[Floats, set[int]]:
        """As a matrix of one unit row; and the rows of the terms that are keys."""
        if negative is None and type(positive) is str:
            return unit(self._inner.query(positive))[np.newaxis], self._inner.known_rows([positive])
        terms, weights, excluded = self._terms(positive, negative)
        if math.isnan((query := unit(weights.dot(terms)))[0]):
            raise SettingError(
                f"the weights must be finite, and not huge: {weights.tolist()!r:.50}"
            )
        return query[np.newaxis], excluded

    def _terms(self, positive: Terms, negative: Terms) -> tuple[Floats, Floats, set[int]]:
        """The terms' vectors and weights, and the rows of those that are keys."""
        rows, (items, weights) = self._inner, zip(*weighted_terms(positive, negative), strict=True)
        vectors = [unit(rows.query(item)) if is_key(item) else rows.query(item) for item in items]
        return np.array(vectors), np.array(weights, np.float32), rows.known_rows(items)


def _checked_matrix(vectors: ArrayLike, n_keys: int) -> Floats:
    matrix = as_floats("vectors", vectors)
    if matrix.ndim != 2 or len(matrix) != n_keys or matrix.shape[1] == 0:
        raise SettingError(
            f"vectors must have a row for each of the {n_keys:,} keys, not the shape {matrix.shape}"
        )
    return np.require(matrix, requirements=["C", "ALIGNED"])


def keyed(
    keys: KeyIndex | Vocabulary, vectors: Floats, text: TextSettings, counts: Longs | None = None
) -> KeyedVectors:
    """From parts that need no checking. A vocabulary brings its counts."""
    if isinstance(keys, Vocabulary):
        counts, keys = keys.counts, KeyIndex(keys.words)
    storage = Dense(_checked_matrix(vectors, len(keys)))
    return wrap(KeyedVectors, KeyedRows(keys, storage, counts, text))


def with_keys_of(wv: KeyedVectors, vectors: Floats) -> KeyedVectors:
    return _cut_like(wv, inner(wv).keys, vectors, wv.counts)


def _cut_like(
    wv: KeyedVectors, keys: KeyIndex, vectors: Floats, counts: Longs | None
) -> KeyedVectors:
    """Other vectors, which cut and pool texts as these do."""
    rows = inner(keyed(keys, vectors, inner(wv).text_settings, counts))
    return wrap(KeyedVectors, replace(rows, pooling=inner(wv).pooling))


def checked_vectors(name: str, wv: object) -> KeyedVectors:
    if not isinstance(wv, KeyedVectors):
        raise SettingError(
            f"{name} must be KeyedVectors, such as a model's wv or what load_vectors returns, "
            f"not {type(wv).__name__}"
        )
    return wv
