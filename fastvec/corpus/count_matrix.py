"""The `CountMatrix` class."""

import copy
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.counting import Sparse, SparseRows, Window, count_cooccurrences, count_terms
from fastvec.corpus.sources import Source
from fastvec.corpus.spool import Budget, Spool
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary, frequent_words
from fastvec.corpus.weighting import CONTEXT_EXPONENT, SHIFT, WEIGHTINGS, Weighting, column_sums
from fastvec.errors import CorpusError, SettingError, UnknownKeyError
from fastvec.settings import SEED, SIDE, OneOf, Radius, Real, Whole, thread_count, yes_or_no

WINDOW = Radius(1, 10**9)
SAMPLE = Real(0, 1)
WEIGHTING = OneOf(("flat", "distance"))


@dataclass(frozen=True)
class Origin:
    """What a model that is fitted to the counts needs to know of their corpus."""

    words: Vocabulary
    tokenizer: Tokenizer
    n_tokens: int
    budget: Budget
    settings: dict[str, Any]


class CountMatrix:
    """Sparse counts with a row for each word. Make one with `cooccurrence` or `term_document`."""

    def __init__(self, counts: SparseRows, origin: Origin, positions: list[int]) -> None:
        self._counts, self._origin, self._positions = counts, origin, positions
        self._is_weighted = False

    @classmethod
    def cooccurrence(
        cls,
        source: Corpus | Source,
        window: int | str = 5,
        *,
        side: str = "both",
        weighting: str = "flat",
        positional: bool = False,
        markers: bool = False,
        sample: float = 0,
        seed: int = 1,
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
            positional: Keep order: a column is a word and its offset, such as ("the", -1).
            markers: Count a document's start and end as the contexts "<s>" and "</s>".
            sample: Thin out, at random by `seed`, words that are a larger share of the text.
        """
        contexts = Window(
            WINDOW("window", window),
            SIDE("side", side),
            WEIGHTING("weighting", weighting),
            yes_or_no("positional", positional),
            yes_or_no("markers", markers),
            SAMPLE("sample", sample),
            SEED("seed", seed),
        )
        n_threads, limits = thread_count(workers), _checked_limits(min_count, max_vocab)
        corpus = as_corpus(source, workers)
        words = frequent_words(corpus.vocabulary, **limits)
        if markers and (taken := {"<s>", "</s>"} & set(words.words)):
            raise SettingError(f"the text has {min(taken)} as a word, so leave out markers=True")
        counts = count_cooccurrences(
            corpus._stream, len(words), contexts, corpus._budget, n_threads
        )
        left, right = contexts.reach(corpus._stream) if positional else (0, 0)
        positions = [*range(-left, 0), *range(1, right + 1)]
        return cls(counts, _origin(corpus, words, asdict(contexts) | limits), positions)

    @classmethod
    def term_document(
        cls,
        source: Corpus | Source,
        *,
        min_count: int = 1,
        min_documents: int = 1,
        max_vocab: int | None = None,
        workers: int | None = None,
    ) -> Self:
        """Count how often each word (a row) occurs in each document (a column)."""
        n_threads, limits = thread_count(workers), _checked_limits(min_count, max_vocab)
        limits["min_documents"] = Whole(0)("min_documents", min_documents)
        corpus = as_corpus(source, workers)
        words, by_document = count_by_document(corpus, n_threads, **limits)
        return cls(by_document.transposed(), _origin(corpus, words, limits), [])

    @property
    def rows(self) -> list[Token]:
        """The rows' labels, the most frequent word first."""
        return self._origin.words.words

    @cached_property
    def columns(self) -> list[Any]:
        """The columns' labels: document numbers, words, or pairs of a word and its offset."""
        if self._is_by_document:
            return list(range(self._counts.n_columns))
        contexts = self.rows + ["<s>", "</s>"] * self._origin.settings["markers"]
        return [(word, offset) for offset in self._positions for word in contexts] or contexts

    @property
    def matrix(self) -> Sparse:
        """A SciPy view of the values, which shares their memory. `copy()` it to edit it."""
        return self._counts.view()

    def weighted(
        self,
        weighting: str,
        *,
        shift: float = 1.0,
        context_exponent: float = 1.0,
        normalize: bool = False,
    ) -> Self:
        """The same matrix with weights in place of its counts.

        Args:
            weighting: "count", "log", "tfidf", "log-entropy", "pmi" or "ppmi".
            shift: PMI is lowered by its logarithm, as with that many negative samples.
            context_exponent: For PMI, smooths the frequencies of the contexts, or of the terms.
            normalize: Scale each document to length one; or, of co-occurrences, each row.
        """
        self._require_counts("weighted again")
        name, normalize = (
            OneOf(WEIGHTINGS)("weighting", weighting),
            yes_or_no("normalize", normalize),
        )
        items = self._counts.transposed() if self._is_by_document else self._counts
        exponent = CONTEXT_EXPONENT("context_exponent", context_exponent)
        fitted = Weighting.fit(name, items, shift=SHIFT("shift", shift), context_exponent=exponent)
        items, result = fitted.apply(items, normalize=normalize), copy.copy(self)
        result._counts = items.transposed() if self._is_by_document else items
        result._is_weighted = True
        return result

    def probabilities(self) -> Sparse:
        """P(column | row): each row over its sum."""
        self._require_counts("read as probabilities")
        matrix = self.matrix.copy()
        sums = matrix.sum(axis=1, dtype=np.float64)
        matrix.data /= np.repeat(sums, np.diff(matrix.indptr))
        return matrix

    def probability(self, column: Hashable, given: Token) -> float:
        """P(column | given): the share that a column has of the row of the word `given`."""
        self._require_counts("read as probabilities")
        row = self[[given]][0].astype(np.float64)
        return float(row[_place(self._column_places, column)] / (row.sum() or 1))

    def __getitem__(self, words: Token | Iterable[Token]) -> NDArray[np.float32]:
        """A word's row as a dense vector, or several words' as a matrix."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return np.ravel(self[[words]])
        return self.matrix[[_place(self._row_places, word) for word in words]].toarray()

    def __iter__(self) -> Iterator[Token]:
        return iter(self.rows)

    def __contains__(self, word: Hashable) -> bool:
        return word in self._row_places

    def similarity(self, w1: Token, w2: Token) -> float:
        """The cosine between two words' rows."""
        first, second = self[w1, w2].astype(np.float64)
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    def most_similar(self, word: Token, topn: int = 10) -> list[tuple[Token, float]]:
        """The words whose rows have the highest cosines with this word's."""
        topn, place = Whole(0)("topn", topn), _place(self._row_places, word)
        lengths = np.sqrt(self.matrix.power(2).sum(axis=1, dtype=np.float64))
        lengths[lengths == 0] = 1
        cosines = self.matrix @ self[word] / (lengths * lengths[place])
        best = np.argsort(-cosines, kind="stable")[: topn + 1]
        return [(self.rows[row], float(cosines[row])) for row in best[best != place][:topn]]

    def __repr__(self) -> str:
        size = f"{self._counts.n_rows:,} x {self._counts.n_columns:,}"
        return f"<CountMatrix of {size}, {len(self._counts.values):,} nonzero>"

    @property
    def _is_by_document(self) -> bool:
        return "window" not in self._origin.settings

    def _require_counts(self, use: str) -> None:
        if self._is_weighted:
            raise SettingError(f"this matrix holds weights, not counts, so it cannot be {use}")

    def _copy_counts(self) -> SparseRows:
        with Spool(self._origin.budget, np.int32, np.float32) as spool:
            spool.append(self._counts.columns, self._counts.values)
            columns, values = spool.arrays()
        return replace(self._counts, columns=columns, values=values)

    @cached_property
    def _row_places(self) -> dict[Any, int]:
        return {word: place for place, word in enumerate(self.rows)}

    @cached_property
    def _column_places(self) -> dict[Any, int]:
        return {label: place for place, label in enumerate(self.columns)}


def count_by_document(
    corpus: Corpus, n_threads: int, min_count: int, max_vocab: int | None, min_documents: int
) -> tuple[Vocabulary, SparseRows]:
    """The words that are frequent enough, and a row of their counts for each document."""
    words = frequent_words(corpus.vocabulary, min_count, max_vocab if min_documents <= 1 else None)
    counts = count_terms(corpus._stream.ids, corpus._stream.offsets, len(words), n_threads)
    if min_documents <= 1:
        return words, counts
    kept = np.flatnonzero(column_sums(counts, np.ones_like) >= min_documents)[:max_vocab]
    if len(kept) == 0:
        raise CorpusError(f"nothing to learn from: no word is in min_documents={min_documents}")
    words = Vocabulary([words.words[word] for word in kept], words.counts[kept])
    return words, SparseRows.of(counts.view()[:, kept])


def _checked_limits(min_count: int, max_vocab: int | None) -> dict[str, Any]:
    max_vocab = None if max_vocab is None else Whole(1)("max_vocab", max_vocab)
    return {"min_count": Whole(0)("min_count", min_count), "max_vocab": max_vocab}


def _origin(corpus: Corpus, words: Vocabulary, settings: dict[str, Any]) -> Origin:
    return Origin(words, corpus._tokenizer, corpus.n_tokens, corpus._budget, settings)


def _place(places: dict[Any, int], label: Hashable) -> int:
    if not isinstance(label, Hashable) or label not in places:
        raise UnknownKeyError(f"{label!r} was not counted")
    return places[label]
