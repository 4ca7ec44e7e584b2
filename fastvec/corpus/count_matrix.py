"""The `CountMatrix` class."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from fastvec.corpus.cooccurrence import SparseRows, count_cooccurrences
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.spool import Spool
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary, frequent_words
from fastvec.errors import UnknownKeyError
from fastvec.settings import OneOf, Whole, thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

WINDOW = Whole(1, 10**9)
SIDE = OneOf(("both", "left", "right"))
WEIGHTING = OneOf(("flat", "distance"))


class CountMatrix:
    """Sparse counts with labelled rows and columns. Make one with `cooccurrence`."""

    def __init__(
        self, counts: SparseRows, words: Vocabulary, corpus: Corpus, settings: dict[str, object]
    ) -> None:
        self._counts, self._words, self._settings = counts, words, settings
        self._tokenizer: Tokenizer = corpus._tokenizer
        self._n_tokens, self._budget = corpus.n_tokens, corpus._budget

    @classmethod
    def cooccurrence(
        cls,
        source: Corpus | Source,
        window: int = 5,
        *,
        side: str = "both",
        weighting: str = "flat",
        min_count: int = 1,
        max_vocab: int | None = None,
        workers: int | None = None,
    ) -> Self:
        """Count how often each word (a column) occurs near each word (a row).

        Args:
            source: A `Corpus`, whose `memory` and `temp_dir` also serve here, or what it takes.
            window: The farthest neighbour, once the words that are too rare are dropped.
            side: Count the neighbours on "both" sides of the row's word, or its "left" or "right".
            weighting: "flat" counts a pair as 1, and "distance" as 1 / distance.
        """
        window, side = WINDOW("window", window), SIDE("side", side)
        weighting, min_count = WEIGHTING("weighting", weighting), Whole(0)("min_count", min_count)
        max_vocab = None if max_vocab is None else Whole(1)("max_vocab", max_vocab)
        n_threads = thread_count(workers)
        corpus = source if isinstance(source, Corpus) else Corpus(source, workers=workers)
        words = frequent_words(corpus.vocabulary, min_count, max_vocab)
        counts = count_cooccurrences(
            corpus._stream, len(words), window, side, weighting, corpus._budget, n_threads
        )
        settings = {
            "window": window,
            "side": side,
            "weighting": weighting,
            "min_count": min_count,
            "max_vocab": max_vocab,
        }
        return cls(counts, words, corpus, settings)

    @property
    def rows(self) -> list[Token]:
        """The rows' labels, the most frequent word first."""
        return self._words.words

    @property
    def columns(self) -> list[Token]:
        return self._words.words

    @property
    def matrix(self) -> "csr_array[np.float32]":
        """A SciPy view of the counts, which shares their memory. `copy()` it to edit it."""
        from scipy.sparse import csr_array

        counts, shape = self._counts, (len(self.rows), len(self.columns))
        fits_32_bits = len(counts.columns) < 2**31  # else SciPy widens the columns, in a copy
        starts = counts.starts.astype(np.int32) if fits_32_bits else counts.starts
        views = counts.values.view(), counts.columns.view(), starts.view()
        for view in views:
            view.flags.writeable = False
        return csr_array(views, shape)

    def probabilities(self) -> "csr_array[np.float32]":
        """P(column | row): each row over its sum."""
        matrix = self.matrix.copy()
        sums = matrix.sum(axis=1, dtype=np.float64)
        matrix.data /= np.repeat(sums, np.diff(matrix.indptr))
        return matrix

    def probability(self, word: Token, given: Token) -> float:
        """P(word | given): the share that `word` has of the neighbours of `given`."""
        row, column = self._place(given), self._place(word)
        inside = slice(*self._counts.starts[row : row + 2])
        values = self._counts.values[inside].astype(np.float64)
        return float(values[self._counts.columns[inside] == column].sum() / (values.sum() or 1))

    def _copy_counts(self) -> SparseRows:
        with Spool(self._budget, np.int32, np.float32) as spool:
            spool.append(self._counts.columns, self._counts.values)
            return SparseRows(self._counts.starts, *spool.arrays())

    @cached_property
    def _places(self) -> dict[Token, int]:
        return {word: place for place, word in enumerate(self.rows)}

    def _place(self, word: Token) -> int:
        if word not in self._places:
            raise UnknownKeyError(f"{word!r} is not among the counted words")
        return self._places[word]

    def __repr__(self) -> str:
        size = f"{len(self.rows):,} x {len(self.columns):,}"
        return f"<CountMatrix of {size}, {len(self._counts.values):,} nonzero>"
