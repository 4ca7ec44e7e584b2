"""An inverted index: for each word, the documents that have it and its BM25 weight in each."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec._base.types import Floats, Longs, Tensors
from fastvec._ranking import PostingSearch
from fastvec.counts.counting import SparseRows
from fastvec.counts.weighting import column_sums
from fastvec.formats.native import NativeFile, as_damage_to

_DENSE_SHARE = 1 / 8  # of the documents; past it, a whole row is added sooner than a list


@dataclass(frozen=True)
class Postings:
    """The arrays that `_native/search/postings.h` describes."""

    starts: Longs
    documents: NDArray[np.int32]
    weights: Floats
    ceilings: Floats
    dense: Floats

    @classmethod
    def of_counts(cls, counts: SparseRows, k1: float, b: float) -> Self:
        """The counts have a row for each word, the commonest first, and none is empty."""
        weights = _bm25_weights(counts, k1, b)
        n_dense = np.count_nonzero(np.diff(counts.starts) >= _DENSE_SHARE * counts.n_columns)
        first = counts.starts[n_dense]
        common = counts.starts[: n_dense + 1], counts.columns[:first], weights[:first]
        return cls(
            np.maximum(counts.starts - first, 0),
            counts.columns[first:].copy(),
            weights[first:].copy(),
            np.maximum.reduceat(weights, counts.starts[:-1]),
            SparseRows(*common, counts.n_columns).view().toarray(),
        )

    @cached_property
    def search(self) -> PostingSearch:
        return PostingSearch(**self.tensors())

    def tensors(self) -> Tensors:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __getstate__(self) -> dict[str, Any]:
        """For a deep copy, which makes its own `search`."""
        return self.tensors()

    @classmethod
    def read(cls, file: NativeFile, n_words: int, n_documents: int) -> Self:
        postings = cls(
            file.tensor("starts", np.int64, n_words + 1),
            documents := file.tensor("documents", np.int32, None),
            file.tensor("weights", np.float32, len(documents)),
            file.tensor("ceilings", np.float32, n_words),
            file.tensor("dense", np.float32, None, n_documents),
        )
        with as_damage_to(file.name):
            _ = postings.search  # which checks the starts
        return postings


def _bm25_weights(counts: SparseRows, k1: float, b: float) -> Floats:
    """Lucene's formula. A word that is in d of N documents, and n times in this one, weighs

    log(1 + (N - d + 0.5) / (d + 0.5)) * n / (n + k1 * (1 - b + b * length / mean length))
    """
    lengths, spreads = column_sums(counts), np.diff(counts.starts)
    rarities = np.log1p((counts.n_columns - spreads + 0.5) / (spreads + 0.5))
    halving_counts = k1 * (1 - b + b * lengths / lengths.mean())
    weights = np.empty_like(counts.values)
    for words, entries, sizes in counts.blocks():
        n = counts.values[entries]
        saturated = n / (n + halving_counts[counts.columns[entries]])
        weights[entries] = rarities[words].repeat(sizes) * saturated
    return weights
