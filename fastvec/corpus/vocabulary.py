"""The words of a corpus and their counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.tokenizer import Token
from fastvec.errors import CorpusError


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """Words by falling count, with ties in order of first occurrence. A word's id is its place."""

    words: list[Token]
    counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"


def frequent_words(vocabulary: Vocabulary, min_count: int, max_vocab: int | None) -> Vocabulary:
    """The words that a model trains on. They keep their ids."""
    counts = vocabulary.counts
    size = int(np.count_nonzero(counts[:max_vocab] >= min_count))
    if size == 0:
        raise CorpusError(
            f"nothing to learn from: the corpus has {counts.sum():,} tokens, its most frequent "
            f"word occurs {counts.max(initial=0):,} times, and min_count is {min_count}"
        )
    return Vocabulary(vocabulary.words[:size], counts[:size].copy())


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """Of subsampling: min(1, sqrt(t/f) + t/f) for frequency f and threshold t, as in word2vec.c."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(1.0, np.sqrt(ratio) + ratio))
