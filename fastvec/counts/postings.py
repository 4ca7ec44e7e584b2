"""An inverted index: for each word, the documents that have it and its BM25 weight in each."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fastvec._base.types import Floats, Ids, Longs, Tensors
from fastvec._ranking import PostingSearch
from fastvec.counts.counting import SparseRows
from fastvec.counts.weighting import column_sums
from fastvec.formats.native import NativeFile, as_damage_to


@dataclass(frozen=True)
class Postings:
    weights: SparseRows  # a row for each word, and no row is empty
    ceilings: Floats  # the highest weight of each row

    @classmethod
    def of_counts(cls, counts: SparseRows, k1: float, b: float) -> Self:
        """Lucene's formula. A word that is in d of N documents, and n times in this one, weighs

        log(1 + (N - d + 0.5) / (d + 0.5)) * n / (n + k1 * (1 - b + b * length / mean length))
        """
        lengths, spreads = column_sums(counts), np.diff(counts.starts)
        rarities = np.log1p((counts.n_columns - spreads + 0.5) / (spreads + 0.5))
        halving_counts = k1 * (1 - b + b * lengths / lengths.mean())
        values = np.empty_like(counts.values)
        for words, entries, sizes in counts.blocks():
            n = counts.values[entries]
            saturated = n / (n + halving_counts[counts.columns[entries]])
            values[entries] = rarities[words].repeat(sizes) * saturated
        return cls(replace(counts, values=values), np.maximum.reduceat(values, counts.starts[:-1]))

    def best(self, words: Ids, offsets: Longs, topn: int) -> tuple[Longs, Floats]:
        """For each query, its best documents and their scores. Document -1 pads a short answer."""
        return self._search.best(words, offsets, topn)

    @cached_property
    def _search(self) -> PostingSearch:
        rows = self.weights
        return PostingSearch(rows.starts, rows.columns, rows.values, self.ceilings, rows.n_columns)

    def __deepcopy__(self, memo: object) -> Self:
        weights = self.weights
        arrays = weights.starts.copy(), weights.columns.copy(), weights.values.copy()
        return type(self)(SparseRows(*arrays, weights.n_columns), self.ceilings.copy())

    def tensors(self) -> Tensors:
        rows = self.weights
        lists = {"starts": rows.starts, "documents": rows.columns, "weights": rows.values}
        return lists | {"ceilings": self.ceilings}

    @classmethod
    def read(cls, file: NativeFile, n_words: int, n_documents: int) -> Self:
        documents = file.tensor("documents", np.int32, None)
        starts = file.tensor("starts", np.int64, n_words + 1)
        weights = file.tensor("weights", np.float32, len(documents))
        ceilings = file.tensor("ceilings", np.float32, n_words)
        postings = cls(SparseRows(starts, documents, weights, n_documents), ceilings)
        with as_damage_to(file.name):
            _ = postings._search  # which checks the starts
        return postings
