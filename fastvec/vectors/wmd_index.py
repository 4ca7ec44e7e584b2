"""The `WMDIndex` class."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import inner, pickled_stably, wrap
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists, NearDocumentLists, NearDocuments
from fastvec._base.settings import OneOf, Whole, yes_or_no
from fastvec._base.threads import blas_threads, for_each, in_order, slices
from fastvec._base.types import Doubles, Longs, Text, Texts
from fastvec.errors import CorpusError, SettingError
from fastvec.text.corpus import Corpus, Source
from fastvec.text.phrase_table import PhraseTable
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.vectors import wmd
from fastvec.vectors.batches import Queries, answered
from fastvec.vectors.encoding import count_known, listed_texts, read_source
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.wmd_bounds import Bounds, Documents

Label = TypeVar("Label", bound=Hashable)

_LIKELY_A_PLACE = 8  # documents that are ranked more closely, for each that is asked for
_ROUNDS_TO_RANK, _ROUNDS_TO_EXCLUDE = 2, 8
_PAIRS_A_CALL = 32
_MAX_MATRIX_SIZE = 10**9


class _Nearest:
    """The `topn` least pairs of a distance and a document so far. None over `limit` can join."""

    def __init__(self, topn: int) -> None:
        self.topn, self.limit = topn, math.inf
        self.found: list[tuple[float, int]] = []

    def add(self, pair: tuple[float, int]) -> None:
        insort(self.found, pair)
        del self.found[self.topn :]
        if len(self.found) == self.topn:
            self.limit = self.found[-1][0]


@pickled_stably
class WMDIndex:
    """Finds the documents that are nearest to a text by Word Mover's Distance.

    `KeyedVectors.wmdistance` explains the distance. A search gives the same answer as measuring it
    for every document, but rules most of them out by quick lower bounds. The index holds the
    documents' word counts and the vectors of their words.

    Args:
        wv: The word vectors, which also say how texts are cut.
        documents: A `Corpus`, or anything that `Corpus` takes. They are numbered from 0.
        norm: Whether each word's vector is first scaled to length one.
        workers: Threads. By default, all the CPUs that the process may use.

    Raises:
        CorpusError: If no document has a known word, or one has over 10,000 distinct ones.
        MissingExtraError: Without POT, which the `wmd` extra brings.

    Example:
        >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
        >>> index = fastvec.WMDIndex(wv, ["a red car", "a big dog"])
        >>> index.search("my cat", topn=1)
        [(1, 0.63...)]
    """

    def __init__(
        self, wv: KeyedVectors, documents: Source, *, norm: bool = True, workers: int | None = None
    ) -> None:
        self._wv, self._norm = checked_vectors("wv", wv), yes_or_no("norm", norm)
        self._n_threads = thread_count(workers)
        require("ot")
        stream = self._read(documents, inner(wv).text_settings)
        self._words, counts = count_known(wv, stream, self._n_threads)
        self._bounds, self._columns, lengths = counts.starts, counts.columns, np.diff(counts.starts)
        if not self._words:
            raise CorpusError(f"none of the {len(self):,} documents has a word with a vector")
        wmd.check_length(int(lengths.max()))
        self._filled = np.flatnonzero(lengths)
        self._starts = np.append(self._bounds[self._filled], lengths.sum())
        totals = np.add.reduceat(counts.values, self._starts[:-1], dtype=float)
        self._masses = counts.values / np.repeat(totals, lengths[self._filled])
        self._vectors = wmd.ground_vectors(wv, self._words, self._norm)

    def __len__(self) -> int:
        """The number of documents."""
        return len(self._bounds) - 1

    def __repr__(self) -> str:
        return f"<WMDIndex of {len(self):,} documents>"

    def search(self, query: Text, topn: int = 10) -> NearDocuments:
        """Find the documents that are nearest to a text.

        Args:
            query: A string, or a list of tokens.
            topn: The most documents to return.

        Returns:
            Pairs of a document's number and its distance, nearest first. Ties go to the earlier
            document, and one with no known word is never found.
        """
        topn, bag = Whole(0)("topn", topn), wmd.Bag.of(self._wv, query, self._norm)
        if topn == 0 or not bag.words:
            return NearDocuments()
        nearest = _Nearest(topn)
        documents = Documents(self._starts, self._columns, self._masses, self._vectors)
        with blas_threads(1):
            for first, block in documents.blocks(bag):
                bounds = Bounds(bag, block, self._n_threads)
                self._search_block(bag, bounds, self._filled[first:], nearest)
        return NearDocuments((document, distance) for distance, document in nearest.found)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries in one call.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        texts = self._listed(queries) if isinstance(queries, Corpus) else queries
        return answered(texts, topn, self._search_all, NearDocumentLists)

    def _search_all(self, texts: list[Text], topn: int) -> list[Matches]:
        return [self.search(text, topn) for text in texts]

    def classify(self, texts: Texts, labels: Iterable[Label], k: int = 5) -> list[Label | None]:
        """Label texts by a vote among their nearest documents.

        Args:
            texts: A list of texts, or a `Corpus`.
            labels: A label for each document of the index.
            k: How many of the nearest documents vote.

        Returns:
            The commonest label for each text. In a tie, that of the nearer document wins. A text
            with no known word gets None.

        Raises:
            SettingError: If the labels and the documents differ in number.
        """
        k, listed = Whole(1)("k", k), list(labels)
        if len(listed) != len(self):
            raise SettingError(f"there are {len(self):,} documents but {len(listed):,} labels")
        found = (self.search(text, k) for text in self._listed(texts))
        votes = (Counter(listed[document] for document, _ in each) for each in found)
        return [each.most_common(1)[0][0] if each else None for each in votes]

    def distances(self, texts: Texts | None = None, *, method: str = "exact") -> Doubles:
        """Measure the distance from each of some texts to every document.

        Args:
            texts: A list of texts, or a `Corpus`. By default, the documents themselves.
            method: "exact", or one of the quicker lower bounds "relaxed" and "centroid".

        Returns:
            A matrix with a row for each text and a column for each document.

        Raises:
            SettingError: If the matrix would have over a billion cells.
        """
        OneOf(tuple(wmd.METHODS))("method", method)
        queries = None if texts is None else list(self._listed(texts))
        shape = len(self if queries is None else queries), len(self)
        if math.prod(shape) > _MAX_MATRIX_SIZE:
            raise SettingError(f"that would be {math.prod(shape):,} distances; use search()")
        matrix = np.empty(shape)

        def fill(task: tuple[int, wmd.Bag, slice]) -> None:
            row, bag, some = task
            for column in range(some.start, some.stop):
                matrix[row, column] = wmd.distance(bag, self._bag(column), method)
            if queries is None:
                matrix[some, row] = matrix[row, some]

        def tasks() -> Iterator[tuple[int, wmd.Bag, slice]]:
            for row in range(shape[0]):
                if queries is None:
                    bag, n_columns = self._bag(row), row + 1
                else:
                    bag, n_columns = wmd.Bag.of(self._wv, queries[row], self._norm), len(self)
                yield from ((row, bag, some) for some in slices(n_columns, _PAIRS_A_CALL))

        with blas_threads(1):
            for_each(fill, tasks(), self._n_threads)
        return matrix

    def _read(self, source: Source, like: TextSettings) -> Stream:
        return read_source(like, source, self._n_threads, inner(self._wv).keys, takes_cleaned=True)

    def _listed(self, texts: Texts) -> Iterable[Text]:
        if isinstance(texts, Corpus):  # its tokens are folded later, but never split
            given, own = inner(texts).text_settings, inner(self._wv).text_settings
            phrases = PhraseTable(own.phrases.passes[: len(given.phrases.passes)])  # the rest later
            rest = replace(own, lowercase=given.lowercase, phrases=phrases)
            texts = wrap(Corpus, self._read(texts, rest))
        return listed_texts(texts)

    def _search_block(
        self, query: wmd.Bag, bounds: Bounds, numbers: Longs, nearest: _Nearest
    ) -> None:
        def solve(place: int) -> tuple[float, int]:
            document = int(numbers[place])
            return wmd.exact(query, self._bag(document)), document

        def solve_hopeful(places: Longs) -> None:
            ranked = places[np.argsort(bounds.values[places])]
            hopeful = takewhile(lambda place: bounds.values[place] <= nearest.limit, ranked)
            for found in in_order(solve, hopeful, self._n_threads):
                nearest.add(found)

        # The likeliest go first, since the limit that they set cuts short the work on the rest.
        likely = bounds.lowest(nearest.limit)[: _LIKELY_A_PLACE * nearest.topn]
        bounds.tighten(likely, _ROUNDS_TO_RANK, nearest.limit)
        likeliest = likely[np.argsort(bounds.values[likely])[: nearest.topn]]
        solve_hopeful(likeliest)
        rest = np.setdiff1d(bounds.lowest(nearest.limit), likeliest, assume_unique=True)
        bounds.tighten(rest, _ROUNDS_TO_EXCLUDE, nearest.limit)
        solve_hopeful(rest)

    def _bag(self, document: int) -> wmd.Bag:
        entries = slice(*self._bounds[document : document + 2])
        columns = self._columns[entries]
        words = [self._words[column] for column in columns.tolist()]
        return wmd.Bag(words, self._masses[entries], self._vectors[columns].astype(float))
