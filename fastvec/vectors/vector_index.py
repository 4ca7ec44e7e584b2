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
    """Approximate search by cosine, for sets of vectors that are too large to read for each query.

    It answers as `KeyedVectors` does, with true cosines, but may miss a few neighbours. Once the
    vectors have been edited it raises `StaleIndexError`. Building needs the `index` extra.

    Args:
        wv: The vectors, which are not copied.
        connectivity: How many neighbours each vector is linked to; twice as many in the lowest
            layer. More take more memory and longer to build, and suit larger and harder sets.
        expansion: How many candidates a search for ten neighbours keeps. By default it is the
            least that gives a recall of 0.96 on a sample of the keys.
        workers: Threads for building and for batches of queries. By default, all CPUs.

    Example:
        >>> index = VectorIndex(wv)
        >>> index.search(["paris", "violin"], topn=5)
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
        """The vectors. Their own searches are exact."""
        return self._inner.wv

    @property
    def expansion(self) -> int:
        """Raise it to miss fewer neighbours, or lower it for speed. None chooses it anew."""
        return self._inner.index.expansion

    @expansion.setter
    def expansion(self, expansion: int | None) -> None:
        with self._inner.changing:
            self._inner = self._inner.with_expansion(_checked_expansion(expansion))

    def __len__(self) -> int:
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
        """As `KeyedVectors.search`. No filter shortens an answer: a narrow one makes it exact."""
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
        """As `KeyedVectors.most_similar`, but `topn` must be a number."""
        wv, topn = self._inner.searched(), Whole(0)("topn", topn)
        return wv.most_similar(positive, negative, topn, restrict_vocab=restrict_vocab)

    def recall(self, queries: Iterable[Query] | ArrayLike | None = None, topn: int = 10) -> float:
        """The share of the `topn` true neighbours that a search finds, by an exact one beside it.

        The queries are keys or vectors; by default, a thousand random keys.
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
        """Add new keys, with a row of `weights` for each.

        `wv` becomes a longer copy, so the vectors that the index was given stay as they were.
        """
        with self._inner.changing:
            self._inner = self._inner.extended(keys, weights)

    def save(self, path: PathName) -> None:
        """Write the index and its vectors to one native file (.fv), which `fastvec.load` maps."""
        output_format(name := path_name(path), ["native"], default="native")
        write_native(name, self._inner.contents())


def _checked_expansion(expansion: int | None) -> int | None:
    return None if expansion is None else EXPANSION("expansion", expansion)


def vectors_of(searchable: KeyedVectors | VectorIndex) -> KeyedVectors:
    if isinstance(searchable, VectorIndex):
        return searchable.wv
    return checked_vectors("wv", searchable)
