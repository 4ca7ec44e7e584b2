"""The `CountMatrix` class."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches
from fastvec._base.settings import SEED, SIDE, OneOf, Radius, Real, Whole, yes_or_no
from fastvec._base.types import Floats, Settings, Token
from fastvec.counts.counting import Sparse, Window, count_cooccurrences
from fastvec.counts.weighting import CONTEXT_EXPONENT, SHIFT, WEIGHTINGS, Weighting
from fastvec.counts.word_counts import WordCounts, count_by_document
from fastvec.errors import CorpusError, SettingError, UnknownKeyError, warn
from fastvec.text.corpus import Source, stream_of
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Budget
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import frequent_words

WINDOW = Radius(1, 10**9)
SAMPLE = Real(0, 1)
WEIGHTING = OneOf(("flat", "distance"))


@pickled_stably
class CountMatrix:
    """Sparse counts with a row for each word. Make one with `cooccurrence` or `term_document`."""

    def __init__(self, counts: WordCounts) -> None:
        self._inner = counts

    @classmethod
    def cooccurrence(
        cls,
        source: Source,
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
        stream = stream_of(source, workers)
        words = frequent_words(stream.vocabulary, cutting=stream.text_settings, **limits)
        if markers and (taken := {"<s>", "</s>"} & set(words.words)):
            raise SettingError(f"the text has {min(taken)} as a word, so leave out markers=True")
        matrix = count_cooccurrences(stream, len(words), contexts, n_threads)
        left, right = contexts.reach(stream) if positional else (0, 0)
        positions = [*range(-left, 0), *range(1, right + 1)]
        settings = asdict(contexts) | limits
        return cls(WordCounts(matrix, words, *_origin(stream), settings, positions))

    @classmethod
    def term_document(
        cls,
        source: Source,
        *,
        min_count: int = 1,
        min_documents: int = 1,
        max_vocab: int | None = None,
        workers: int | None = None,
    ) -> Self:
        """Count how often each word (a row) occurs in each document (a column)."""
        n_threads, limits = thread_count(workers), _checked_limits(min_count, max_vocab)
        limits["min_documents"] = Whole(0)("min_documents", min_documents)
        stream = stream_of(source, workers)
        words, by_document = count_by_document(stream, limits, n_threads)
        return cls(WordCounts(by_document.transposed(), words, *_origin(stream), limits, []))

    @property
    def rows(self) -> list[Token]:
        """The rows' labels, the most frequent word first."""
        return self._inner.words.words

    @property
    def columns(self) -> list[Any]:
        """The columns' labels: document numbers, words, or pairs of a word and its offset."""
        return self._inner.columns

    @property
    def matrix(self) -> Sparse:
        """A SciPy view of the values, which shares their memory. `copy()` it to edit it."""
        return self._inner.matrix.view()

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
        counts, name = self._inner, OneOf(WEIGHTINGS)("weighting", weighting)
        counts.require_counts("weighted again")
        items = counts.matrix.transposed() if counts.is_by_document else counts.matrix
        exponent = CONTEXT_EXPONENT("context_exponent", context_exponent)
        fitted = Weighting.fit(name, items, shift=SHIFT("shift", shift), context_exponent=exponent)
        items = fitted.apply(items, normalize=yes_or_no("normalize", normalize))
        matrix = items.transposed() if counts.is_by_document else items
        return type(self)(replace(counts, matrix=matrix, is_weighted=True))

    def probabilities(self) -> Sparse:
        """P(column | row): each row over its sum."""
        self._inner.require_counts("read as probabilities")
        matrix = self.matrix.copy()
        sums = matrix.sum(axis=1, dtype=np.float64)
        matrix.data /= np.repeat(sums, np.diff(matrix.indptr))
        return matrix

    def probability(self, column: Hashable, given: Token) -> float:
        """P(column | given): the share that a column has of the row of the word `given`."""
        self._inner.require_counts("read as probabilities")
        row = self[[given]][0].astype(np.float64)
        return float(row[_place(self._inner.column_places, column)] / (row.sum() or 1))

    def __getitem__(self, words: Token | Iterable[Token]) -> Floats:
        """A word's row as a dense vector, or several words' as a matrix."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return np.ravel(self[[words]])
        return self.matrix[[_place(self._inner.row_places, word) for word in words]].toarray()

    def __iter__(self) -> Iterator[Token]:
        return iter(self.rows)

    def __contains__(self, word: Hashable) -> bool:
        return word in self._inner.row_places

    def similarity(self, w1: Token, w2: Token) -> float:
        """The cosine between two words' rows."""
        first, second = self[w1, w2].astype(np.float64)
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    def most_similar(self, word: Token, topn: int = 10) -> Matches:
        """The words whose rows have the highest cosines with this word's."""
        topn, place = Whole(0)("topn", topn), _place(self._inner.row_places, word)
        lengths = np.sqrt(self.matrix.power(2).sum(axis=1, dtype=np.float64))
        lengths[lengths == 0] = 1
        cosines = self.matrix @ self[word] / (lengths * lengths[place])
        best = np.argsort(-cosines, kind="stable")[: topn + 1]
        return Matches((self.rows[row], float(cosines[row])) for row in best[best != place][:topn])

    def __repr__(self) -> str:
        matrix = self._inner.matrix
        size = f"{matrix.n_rows:,} x {matrix.n_columns:,}"
        return f"<CountMatrix of {size}, {len(matrix.values):,} nonzero>"


def cooccurrences_for(
    source: Any, settings: Settings, names: Iterable[str], defaults: Settings, **fixed: Any
) -> WordCounts:
    """A model's counts: made by its settings of these `names`, or given to it ready made."""
    wanted = {name: settings[name] for name in names}
    if not isinstance(source, CountMatrix):
        source = CountMatrix.cooccurrence(source, workers=settings["workers"], **wanted, **fixed)
    counts: WordCounts = inner(source)
    counts.require_counts("trained on")
    if counts.is_by_document:
        raise SettingError("this model takes co-occurrences; for a term-document matrix, use LSI")
    if len(counts.matrix.values) == 0:
        raise CorpusError(
            "nothing to learn from: no document has two words that are frequent enough"
        )
    for name, value in wanted.items():
        if value not in (counts.settings[name], defaults[name]):
            warn(f"the counts were made with {name}={counts.settings[name]!r}, not {value!r}")
    return counts


def _origin(stream: Stream) -> tuple[TextSettings, Budget, int]:
    return stream.text_settings, stream.budget, len(stream.ids)


def _checked_limits(min_count: int, max_vocab: int | None) -> dict[str, Any]:
    max_vocab = None if max_vocab is None else Whole(1)("max_vocab", max_vocab)
    return {"min_count": Whole(0)("min_count", min_count), "max_vocab": max_vocab}


def _place(places: dict[Any, int], label: Hashable) -> int:
    if not isinstance(label, Hashable) or label not in places:
        raise UnknownKeyError(f"{label!r} was not counted")
    return places[label]
