"""The `VectorIndex` class."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import Whole
from fastvec._base.types import PathName, Token
from fastvec.errors import SettingError
from fastvec.formats.native import write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import path_name
from fastvec.vectors.index.exact import unit
from fastvec.vectors.index.recall import Exam
from fastvec.vectors.indexed_rows import CONNECTIVITY, EXPANSION, IndexedRows
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.queries import Query, Terms, as_list


@pickled_stably
class VectorIndex:
    """A fast, approximate search for sets of hundreds of thousands of vectors or more.

    It links each vector to some near ones, and a search follows those links instead of reading
    every vector. Its answers look like those of `KeyedVectors` and have true cosines, but they may
    miss a few neighbours. Building an index needs the `index` extra, but searching does not.

    Args:
        wv: The vectors. They are not copied, and if you edit them you must build a new index.
        connectivity: How many neighbours each vector is linked to, from 2 to 256. The graph's
            lowest layer has twice as many. More links suit larger and harder sets, but take more
            memory and longer to build.
        expansion: How many candidates a search for ten neighbours keeps. More miss fewer
            neighbours, and take longer. By default the index finds the least that gives a `recall`
            of 0.96 on a sample of the keys.
        workers: Threads for building and for batches of queries. By default, all CPUs. Only with
            one thread is the graph the same each time.

    Raises:
        MissingExtraError: Without usearch, which the `index` extra brings.

    Example:
        >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
        >>> index = fastvec.VectorIndex(wv)
        >>> index.search(["cat", "car"], topn=1)
        [[('dog', 0.8...)], [('dog', 0.6...)]]
        >>> index.save("index.fv")
        >>> len(fastvec.load("index.fv"))
        3
    """

    def __init__(
        self,
        wv: KeyedVectors,
        *,
        connectivity: int = 24,
        expansion: int | None = None,
        workers: int | None = None,
    ) -> None:
        self._inner = IndexedRows.built(
            checked_vectors("wv", wv),
            CONNECTIVITY("connectivity", connectivity),
            _checked_expansion(expansion),
            thread_count(workers),
        )

    @property
    def wv(self) -> KeyedVectors:
        """The vectors that are indexed. Their own searches are exact."""
        return self._inner.wv

    @property
    def expansion(self) -> int:
        """How many candidates a search for ten neighbours keeps.

        Assign more to miss fewer neighbours, or less for speed. Assign None to have the index
        choose again.
        """
        return self._inner.index.expansion

    @expansion.setter
    def expansion(self, expansion: int | None) -> None:
        with self._inner.changing:
            self._inner = self._inner.with_expansion(_checked_expansion(expansion))

    def __len__(self) -> int:
        """The number of keys."""
        return len(self.wv)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} keys, {self.wv.vector_size} dimensions>"

    def search(
        self,
        queries: Iterable[Query] | ArrayLike,
        topn: int = 10,
        exclude: Iterable[Iterable[Token]] | None = None,
        *,
        among: Iterable[Token] | ArrayLike | None = None,
        restrict_vocab: int | None = None,
    ) -> MatchLists:
        """Find the nearest keys for each of many queries.

        A filter does not shorten an answer. The search widens to make up for the keys that are left
        out, and becomes exact if few remain.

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
            For each query, pairs of a key and its cosine, best first.

        Raises:
            UnknownKeyError: If a query has no vector.
            StaleIndexError: If the vectors were edited after the index was built.
        """
        wv = self._inner.searched()
        return wv.search(queries, topn, exclude, among=among, restrict_vocab=restrict_vocab)

    def most_similar(
        self,
        positive: Terms = None,
        negative: Terms = None,
        topn: int = 10,
        *,
        restrict_vocab: int | None = None,
    ) -> Matches:
        """Find the keys that are nearest to a key, or to a sum of several terms.

        The terms are those of `KeyedVectors.most_similar`.

        Args:
            positive: A term, or a list of terms, to be near to.
            negative: A term, or a list of terms, to be far from.
            topn: The most keys to return. It cannot be None.
            restrict_vocab: Search only so many first rows. In trained vectors these are the most
                frequent words.

        Returns:
            Pairs of a key and its cosine, best first.

        Raises:
            UnknownKeyError: If a key has no vector.
            StaleIndexError: If the vectors were edited after the index was built.
        """
        wv, topn = self._inner.searched(), Whole(0)("topn", topn)
        return wv.most_similar(positive, negative, topn, restrict_vocab=restrict_vocab)

    def recall(self, queries: Iterable[Query] | ArrayLike | None = None, topn: int = 10) -> float:
        """Measure how many neighbours the index finds, by comparing it with an exact search.

        Args:
            queries: Keys or vectors, ideally real queries. By default, a thousand random keys.
            topn: How many neighbours each query asks for.

        Returns:
            The share of the true neighbours that were found, from 0 to 1.

        Raises:
            UnknownKeyError: If a query has no vector.
            StaleIndexError: If the vectors were edited after the index was built.
        """
        own = self._inner
        rows, topn = inner(own.wv), Whole(1)("topn", topn)
        among = rows.first_rows(None)
        if queries is None:
            return Exam.of_sample(among, topn, seed=1).recall(own.index)
        if not (items := as_list(queries)):
            raise SettingError("recall needs at least one query")
        matrix = unit(np.array(list(map(rows.query, items))))
        excluded = [rows.known_rows([item]) for item in items]
        return Exam.of(among, matrix, topn, excluded).recall(own.index)

    def add_vectors(self, keys: Iterable[Token] | Token, weights: ArrayLike) -> None:
        """Add new keys, which the next search can find.

        `wv` becomes a longer copy, so the vectors that the index was given stay as they were.

        Args:
            keys: One key, or a list of distinct keys.
            weights: One vector, or a matrix with a row for each key.

        Raises:
            SettingError: If a key is there already, or `weights` has the wrong shape or holds NaN.
            MissingExtraError: If the graph must grow, and the `index` extra is not installed.
            StaleIndexError: If the vectors were edited after the index was built.
        """
        with self._inner.changing:
            self._inner = self._inner.extended(keys, weights)

    def save(self, path: PathName) -> None:
        """Write the index and its vectors to one file, which `fastvec.load` opens.

        Args:
            path: The file's name, which usually ends in .fv.

        Raises:
            StaleIndexError: If the vectors were edited after the index was built.
            FileError: If the file cannot be written.
        """
        output_format(name := path_name(path), ["native"], default="native")
        write_native(name, self._inner.contents())


def _checked_expansion(expansion: int | None) -> int | None:
    return None if expansion is None else EXPANSION("expansion", expansion)


def vectors_of(searchable: KeyedVectors | VectorIndex) -> KeyedVectors:
    if isinstance(searchable, VectorIndex):
        return searchable.wv
    return checked_vectors("wv", searchable)
