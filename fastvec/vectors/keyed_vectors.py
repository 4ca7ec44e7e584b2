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
    """A vector for each key, with searches for the keys that are alike.

    A trained model has its word vectors as `wv`, and `load_vectors` opens those in a file. Make one
    yourself to search vectors that come from elsewhere. Names that gensim also has keep gensim's
    meanings.

    Args:
        keys: Distinct strings or integers. An integer is a key like any other, and never means
            the number of a row.
        vectors: A matrix with a row for each key. A C-contiguous float32 array is not copied.
        counts: How often each key occurred, if that is known.

    Raises:
        SettingError: If a key comes twice, or there is not one row and one count for each key.

    Example:
        >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
        >>> wv["cat"].tolist()
        [1.0, 0.0]
        >>> [(key, round(cosine, 2)) for key, cosine in wv.most_similar("cat")]
        [('dog', 0.8), ('car', 0.0)]
    """

    def __init__(
        self, keys: Iterable[Token], vectors: ArrayLike, counts: ArrayLike | None = None
    ) -> None:
        index = KeyIndex.checked(keys)
        self._inner = KeyedRows(index, Dense(_checked_matrix(vectors, len(index))))
        self.counts = counts

    @property
    def vectors(self) -> Floats:
        """A C-contiguous float32 matrix with a row for each key. You may edit it in place."""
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
        """How often each key occurred, or None if that is not known."""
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
        """How many numbers each vector has."""
        return self._inner.storage.vector_size

    @property
    def index_to_key(self) -> list[Token]:
        """The keys, in the order of their rows."""
        return self._inner.keys.keys

    @property
    def key_to_index(self) -> dict[Token, int]:
        """The number of each key's row."""
        return self._inner.keys.rows

    def __len__(self) -> int:
        """The number of keys."""
        return len(self._inner.keys)

    def __iter__(self) -> Iterator[Token]:
        """Go through the keys, in the order of their rows."""
        return iter(self.index_to_key)

    def __contains__(self, key: object) -> bool:
        """Whether a key has a vector. With fastText's n-grams, an unseen word can have one too."""
        rows = self._inner
        if type(key) is str:  # the quick way, for calls in a loop
            return rows.keys.find(key) is not None or rows.has_unlisted(key)
        return rows.has(key)

    def __getitem__(self, keys: Key | Iterable[Key]) -> Floats:
        """Look up the vector of one key, or the vectors of several.

        Returns:
            A read-only view of one key's vector, or a new matrix with a row for each of several.

        Raises:
            UnknownKeyError: If a key has no vector. This is also a `KeyError`.
        """
        if type(keys) is not str and type(keys) is not int and is_several(keys):
            return self._inner.vectors(list(keys))
        vector = self._inner.vector(keys)
        vector.setflags(False)  # type: ignore[call-arg]  # `write=` takes twice as long
        return vector

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} keys, {self.vector_size} dimensions>"

    def tokenize(self, text: Text) -> list[Token]:
        """Cut a text into tokens by the rules that the training text was read with.

        Args:
            text: A string, or a list of tokens, which are then normalised without being cut.

        Returns:
            The tokens, spelt as the keys are. Those that have no vector are included.
        """
        return self._inner.text_settings.tokenize(text)

    @overload
    def similarity(self, w1: Key, w2: Key) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def similarity(self, w1: Key | Iterable[Key], w2: Key | Iterable[Key]) -> Floats: ...
    @overload
    def similarity(self, w1: Iterable[Iterable[Key]]) -> Floats: ...
    def similarity(self, w1: Any, w2: Any = None) -> float | Floats:
        """Measure how alike two keys are, or the two keys of each of many pairs.

        For many pairs, give them all as `w1`: a list, an array or a data frame with two keys in
        each row. You can also give two lists of keys, which are paired in turn, or one key and a
        list. A list of `vector_size` numbers is always read as a vector, with a warning if they
        could be keys.

        Args:
            w1: A key, a vector or a list of keys. Without `w2`, the pairs.
            w2: A key, a vector or a list of keys.

        Returns:
            The cosine, from -1 to 1, or an array with the cosine of each pair.

        Raises:
            UnknownKeyError: If a key has no vector.
            SettingError: If two lists differ in length, or a vector holds NaN.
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
        """Find the keys that are nearest to a key, or to a sum of several terms.

        The query is the sum of the positive terms less the negative ones, a method known as
        3CosAdd. A term is a key, a vector, or a pair of either and a weight. A key stands for its
        vector scaled to length one, and is left out of the answer.

        Args:
            positive: A term, or a list of terms, to be near to.
            negative: A term, or a list of terms, to be far from.
            topn: The most keys to return. None asks for every row's cosine.
            restrict_vocab: Search only so many first rows. In trained vectors these are the most
                frequent words.

        Returns:
            Pairs of a key and its cosine, best first. With `topn=None`, an array of cosines.

        Raises:
            UnknownKeyError: If a key has no vector.
            SettingError: If there is no term, or a vector or a weight is not finite.

        Example:
            >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
            >>> wv.most_similar(positive=["dog"], negative=["cat"], topn=1)
            [('car', 0.94...)]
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
        """Find the keys that best complete an analogy, by multiplying similarities.

        This is 3CosMul (Levy and Goldberg 2014). It multiplies a key's similarities to the positive
        terms and divides by those to the negative ones, so that no one term decides the answer.
        A term is a key or a vector.

        Args:
            positive: A term, or a list of terms, to be near to.
            negative: A term, or a list of terms, to be far from.
            topn: The most keys to return. None asks for every row's score.
            restrict_vocab: Search only so many first rows. In trained vectors these are the most
                frequent words.

        Returns:
            Pairs of a key and its score, best first. With `topn=None`, an array of scores.

        Raises:
            UnknownKeyError: If a key has no vector.
            SettingError: If there is no positive term, or a term has a weight.
        """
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
        """Find the nearest keys for each of many queries, faster than a loop of `most_similar`.

        The search is exact. It scores a block at a time, so a large batch needs little memory.

        Args:
            queries: Keys or vectors, or a matrix with a vector in each row.
            topn: The most keys to return for each query.
            exclude: For each query, a list of keys to leave out of its answer, such as what a
                shopper has bought already.
            among: The only keys that may be found. It can also be a mask with True or False for
                each row, which is faster.
            restrict_vocab: Search only so many first rows. In trained vectors these are the most
                frequent words.

        Returns:
            For each query, pairs of a key and its cosine, best first. A query that is a key is left
            out of its own answer.

        Raises:
            UnknownKeyError: If a query has no vector.
            SettingError: If a query holds NaN, or `exclude` or a mask has the wrong length.

        Example:
            >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
            >>> wv.search(["cat", "car"], topn=1, exclude=[["dog"], []])
            [[('car', 0.0)], [('dog', 0.6...)]]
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
        """Find the odd one out among some words.

        Args:
            words: A list of keys, or a string to cut into words. Any that have no vector are left
                out, with a warning.

        Returns:
            The word that is farthest from the mean of them all.

        Raises:
            SettingError: If none of the words has a vector.
        """
        words = self.tokenize(words) if isinstance(words, str) else list(words)
        if not any(map(self._inner.has, words)):
            raise SettingError(f"none of {words} has a vector")
        known = self._with_vectors(words)
        vectors = np.array([unit(self._inner.query(word)) for word in known])
        return known[int(vectors.dot(vectors.sum(axis=0)).argmin())]

    def mean_vectors(self, texts: Texts, *, weighting: str = "flat", norm: bool = False) -> Floats:
        """Make a vector for each text, as the mean of its words' vectors.

        Words with no vector are left out. A static sentence model also shortens the text and scales
        the mean to length one, if its own library would.

        Args:
            texts: A list of strings or of lists of tokens, a `Corpus`, or one string.
            weighting: "flat" counts all words alike. "frequency" makes common words count for less,
                with a weight of 0.001 / (0.001 + the word's share of all tokens). Without `counts`,
                that share is estimated from the word's row.
            norm: Whether each word's vector is first scaled to length one.

        Returns:
            A matrix with a row for each text. A text with no known word gets zeros, with a warning.

        Raises:
            SettingError: If the vector of one of the words holds NaN.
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
        """Measure how far apart two texts are, by Word Mover's Distance.

        Each word has a mass, which is its share of its text. Moving a mass to another word costs
        the mass times the Euclidean distance between their vectors. The distance between the texts
        is the least cost of moving one onto the other (Kusner et al. 2015).

        Args:
            document1: A string, or a list of tokens. Words with no vector are left out.
            document2: The other text.
            norm: Whether each word's vector is first scaled to length one.
            method: "exact" needs the `wmd` extra. "relaxed" and "centroid" are quicker, and give
                lower bounds on the exact distance.

        Returns:
            The distance. It is infinite, with a warning, if either text has no known word.

        Raises:
            CorpusError: If a text has over 10,000 distinct known words.
        """
        OneOf(tuple(wmd.METHODS))("method", method)
        with blas_threads(1):  # waking more takes longer than the product, and they then spin
            return wmd.distance(*self._bags(document1, document2, norm), method)

    def word_flow(self, document1: Text, document2: Text, norm: bool = True) -> wmd.Moves:
        """Explain a `wmdistance`, by listing which words move to which. It needs the `wmd` extra.

        Args:
            document1: A string, or a list of tokens. Words with no vector are left out.
            document2: The other text.
            norm: Whether each word's vector is first scaled to length one.

        Returns:
            The moves, costliest first. Each has a `source` word, a `target` word, a `mass` and a
            `distance`. The products of the last two add up to the `wmdistance`.

        Raises:
            CorpusError: If a text has over 10,000 distinct known words.
        """
        with blas_threads(1):
            return wmd.flow(*self._bags(document1, document2, norm))

    def _bags(self, first: Text, second: Text, norm: bool) -> tuple[wmd.Bag, wmd.Bag]:
        norm = yes_or_no("norm", norm)
        return wmd.Bag.of(self, first, norm), wmd.Bag.of(self, second, norm)

    def subset(self, keys: Iterable[Token]) -> "KeyedVectors":
        """Copy the vectors and counts of some keys.

        A word's frequency in the copy is its share of the counts that were copied.

        Args:
            keys: Those to keep, in their new order. Any that have no vector are left out, with a
                warning.

        Returns:
            New `KeyedVectors`, which cut texts as these do.
        """
        known = list(dict.fromkeys(self._with_vectors(as_keys(keys))))
        counts = self.counts
        if counts is not None:
            rows = [-1 if row is None else row for row in map(self._inner.find, known)]
            counts = np.append(counts, 0)[rows]
        return keyed_like(self, KeyIndex(known), self[known], counts)

    def centred(self) -> "KeyedVectors":
        """Subtract the mean vector from every row, so that unrelated words have cosines near zero.

        Rows that hold NaN are left out of the mean.

        Returns:
            New `KeyedVectors` with the same keys. They lack a fastText model's n-grams.
        """
        is_sound = np.isfinite(vectors := self.vectors).all(axis=1, keepdims=True)
        mean = vectors.sum(axis=0, dtype=np.float64, where=is_sound) / max(is_sound.sum(), 1)
        return with_keys_of(self, vectors - mean.astype(np.float32))

    def add_vectors(
        self, keys: Iterable[Token] | Token, weights: ArrayLike, *, replace: bool = False
    ) -> None:
        """Add keys and their vectors at the end. Their counts are zero.

        Args:
            keys: One key, or a list of distinct keys.
            weights: One vector, or a matrix with a row for each key.
            replace: Whether a key that is there already gets the new vector. Otherwise it keeps its
                own, with a warning.

        Raises:
            SettingError: If `weights` has the wrong shape or holds NaN. Also if these are a model's
                own vectors or fastText's, which take no new keys. Add to a `subset` of those.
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
        """Group the keys whose vectors point the same way, by spherical k-means.

        Args:
            n_classes: How many groups to make.
            seed: Decides the random starting points.

        Returns:
            A dict that gives each key's class, as a number from 0. It also has `to_frame()`, and
            `centroids`, which is a matrix with each class's mean direction.

        Raises:
            SettingError: If there are fewer keys than classes.
        """
        n_classes = Whole(1, len(self))("n_classes", n_classes)
        if n_broken := np.count_nonzero(np.isnan(inverse_lengths(self.vectors))):
            warn(f"{n_broken:,} vector(s) hold NaN or huge numbers, so their classes mean nothing")
        labels = k_means(self.vectors, n_classes, SEED("seed", seed))
        return Clusters.of(self.index_to_key, self.vectors, labels)

    def to_frame(self) -> Any:
        """Copy the vectors to a pandas data frame.

        Returns:
            A frame with the keys as its index, and numbered columns.
            `KeyedVectors(frame.index, frame)` turns it back.

        Raises:
            MissingExtraError: Without pandas, which the `frames` extra brings.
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
        """Write the vectors to a file that `load_vectors` opens.

        Args:
            path: Its ending picks the format: .fv is fastvec's own, .bin is word2vec's binary, and
                .vec or .txt is word2vec's text. A further .gz, .bz2, .xz or .zst compresses any but
                the first. Only a .fv file keeps counts, n-grams and the rules for cutting text.
            header: Whether a text file starts with a line of its sizes. GloVe's format has none.
            dtype: How a .fv file holds the numbers. "float16" takes half the space of "float32",
                and "int8" takes a quarter.

        Raises:
            SettingError: If `header` or `dtype` does not suit the format.
            FormatError: If the name is that of a compressed .fv file, or the format cannot hold one
                of the keys or numbers.
            FileError: If the file cannot be written.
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
            hint = self._inner.hint(unknown[0]).replace("; ", f"; as for {unknown[0]!r}, ", 1)
            warn(f"passed over {len(unknown):,} word(s) with no vector: {unknown[:10]}{hint}")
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
    return keyed_like(wv, inner(wv).keys, vectors, wv.counts)


def keyed_like(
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
