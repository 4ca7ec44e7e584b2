"""The `WMDIndex` class."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastvec._base.extras import require
from fastvec._base.facade import inner, pickled_stably
from fastvec._base.settings import OneOf, Whole, thread_count, yes_or_no
from fastvec._base.threads import blas_threads, for_each, in_order, run_bounds, slices
from fastvec._base.types import Doubles, Floats, Longs, Text, Texts, Token
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile
from fastvec.text.corpus import Source
from fastvec.vectors import wmd
from fastvec.vectors.encoding import count_known, listed_texts, read_source
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors

Label = TypeVar("Label", bound=Hashable)

_COSTS_A_BLOCK = 1 << 21
_PAIRS_A_CALL = 32
_MAX_MATRIX_SIZE = 10**9


@dataclass(frozen=True)
class Bags:
    """What is inside a `WMDIndex`: document d has words[columns[starts[d] : starts[d + 1]]]."""

    kind: ClassVar = "bags"

    wv: KeyedVectors
    words: list[Token]
    vectors: Floats
    starts: Longs
    columns: NDArray[np.int32]
    masses: Doubles

    def __getitem__(self, document: int) -> wmd.Bag:
        entries = slice(*self.starts[document : document + 2])
        columns = self.columns[entries]
        words = [self.words[column] for column in columns.tolist()]
        return wmd.Bag(words, self.masses[entries], self.vectors[columns].astype(float))

    def contents(self) -> NativeFile:
        arrays = {name: getattr(self, name) for name in ("vectors", "starts", "columns", "masses")}
        return NativeFile(self.kind, {"words": self.words}, arrays)

    def unsaved(self) -> dict[str, Any]:
        return {"wv": self.wv}

    @classmethod
    def read(cls, file: NativeFile, wv: KeyedVectors) -> Self:
        return cls(wv, file.description["words"], **file.tensors)


@pickled_stably
class WMDIndex:
    """Documents, to be searched exactly by Word Mover's Distance.

    Args:
        wv: The word vectors, which also say how texts are cut.
        documents: A `Corpus`, or anything that `Corpus` takes.
        norm: Whether vectors are scaled to length one.
        workers: Threads; by default, all the CPUs that the process may use.
    """

    def __init__(
        self,
        wv: KeyedVectors,
        documents: Source,
        *,
        norm: bool = True,
        workers: int | None = None,
    ) -> None:
        settings, self._norm = (
            inner(checked_vectors("wv", wv)).text_settings,
            yes_or_no("norm", norm),
        )
        self._n_threads = n_threads = thread_count(workers)
        require("ot")
        words, counts = count_known(wv, read_source(settings, documents, n_threads), n_threads)
        if not words:
            raise CorpusError(f"none of the {counts.n_rows:,} documents has a word with a vector")
        lengths = np.diff(counts.starts)
        wmd.check_length(int(lengths.max()))
        self._filled = np.flatnonzero(lengths)
        self._starts = np.append(counts.starts[self._filled], lengths.sum())
        totals = np.add.reduceat(counts.values, self._starts[:-1], dtype=float)
        masses = counts.values / np.repeat(totals, lengths[self._filled])
        vectors = wmd.ground_vectors(wv, words, self._norm)
        self._inner = Bags(wv, words, vectors, counts.starts, counts.columns, masses)

    def __len__(self) -> int:
        return len(self._inner.starts) - 1

    def __repr__(self) -> str:
        return f"<WMDIndex of {len(self):,} documents>"

    def search(self, query: Text, topn: int = 10) -> list[tuple[int, float]]:
        """The nearest documents' numbers and distances, nearest first; ties go to the earlier.

        A document with no known word is never found.
        """
        topn, bag = Whole(0)("topn", topn), wmd.Bag.of(self._inner.wv, query, self._norm)
        if topn == 0 or not bag.words:
            return []
        best: list[tuple[float, int]] = []
        limit = math.inf  # it only falls, so a thread that reads an old value prunes no less safely

        def solve(place: int) -> tuple[float, int]:
            document = int(self._filled[place])
            return wmd.exact(bag, self._inner[document], limit), document

        with blas_threads(1):
            bounds = self._lower_bounds(bag)
            hopeful = takewhile(lambda place: bounds[place] <= limit, np.argsort(bounds))
            for found in in_order(solve, hopeful, self._n_threads):
                insort(best, found)
                del best[topn:]
                limit = best[-1][0] if len(best) == topn else math.inf
        return [(document, distance) for distance, document in best]

    def classify(self, texts: Texts, labels: Iterable[Label], k: int = 5) -> list[Label | None]:
        """For each text, the commonest of its k nearest documents' labels, or in a tie the nearest.

        `labels` has one for each document. A text with no known word gets None.
        """
        k, listed = Whole(1)("k", k), list(labels)
        if len(listed) != len(self):
            raise SettingError(f"there are {len(self):,} documents but {len(listed):,} labels")
        votes = (
            Counter(listed[document] for document, _ in self.search(text, k))
            for text in listed_texts(texts)
        )
        return [each.most_common(1)[0][0] if each else None for each in votes]

    def distances(self, texts: Texts | None = None, *, method: str = "exact") -> Doubles:
        """A row for each text, or without any for each document, and a column for each document.

        `method` is as for `KeyedVectors.wmdistance`.
        """
        OneOf(tuple(wmd.METHODS))("method", method)
        queries = None if texts is None else list(listed_texts(texts))
        shape = len(self if queries is None else queries), len(self)
        if math.prod(shape) > _MAX_MATRIX_SIZE:
            raise SettingError(f"that would be {math.prod(shape):,} distances; use search()")
        matrix = np.empty(shape)

        def fill(task: tuple[int, wmd.Bag, slice]) -> None:
            row, bag, some = task
            for column in range(some.start, some.stop):
                matrix[row, column] = wmd.distance(bag, self._inner[column], method)
            if queries is None:
                matrix[some, row] = matrix[row, some]

        bags = (
            (self._inner[row] for row in range(len(self)))
            if queries is None
            else (wmd.Bag.of(self._inner.wv, query, self._norm) for query in queries)
        )
        tasks = (
            (row, bag, some)
            for row, bag in enumerate(bags)
            for some in slices(row + 1 if queries is None else len(self), _PAIRS_A_CALL)
        )
        with blas_threads(1):
            for_each(fill, tasks, self._n_threads)
        return matrix

    def _lower_bounds(self, query: wmd.Bag) -> Doubles:
        """For each document that has words: the relaxed bound, in which each of its words goes to
        the nearest of the query's, plus the least surcharge at which each of those is reached."""
        points = query.vectors.astype(np.float32)

        def of_block(starts: Longs) -> Doubles:
            entries, firsts = slice(starts[0], starts[-1]), starts[:-1] - starts[0]
            words, places = np.unique(self._inner.columns[entries], return_inverse=True)
            costs = wmd.ground_costs(points, self._inner.vectors[words])  # rounded down
            nearest = costs.min(axis=0)
            costs -= nearest
            surcharges = np.minimum.reduceat(costs.take(places, axis=1), firsts, axis=1)
            relaxed = np.add.reduceat(self._inner.masses[entries] * nearest[places], firsts)
            return np.asarray(relaxed + query.masses @ surcharges) * (1 - 1e-6)

        blocks = run_bounds(self._starts, _COSTS_A_BLOCK // max(points.shape))
        return np.concatenate(list(in_order(of_block, blocks, self._n_threads)), dtype=np.float64)
