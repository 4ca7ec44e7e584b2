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
from fastvec.text.vocabulary import kept_words

WINDOW = Radius(1, 10**9)
SAMPLE = Real(0, 1)
WEIGHTING = OneOf(("flat", "distance"))


@pickled_stably
class CountMatrix:
    """A sparse table of counts, with a row for each word.

    Make one with `cooccurrence`, whose columns are the neighbouring words, or with `term_document`,
    whose columns are the documents. You can inspect the counts, weight them, or pass them to the
    `fit` of `GloVe`, `SVDEmbedding` or `BM25`.

    Example:
        >>> texts = ["ice is solid", "ice is cold", "steam is hot"]
        >>> counts = fastvec.CountMatrix.cooccurrence(texts, window=2)
        >>> counts.probability("solid", given="ice")
        0.25
        >>> counts.most_similar("solid", topn=1)
        [('cold', ...)]
    """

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
            source: A `Corpus`, or anything that `Corpus` takes. Counts that outgrow the corpus's
                `memory` move to temporary files.
            window: The greatest distance at which a word is a neighbour, or "all" for the whole
                document. Distances are measured after rare words have been left out.
            side: Count the neighbours on "both" sides of the row's word, or only those on its
                "left" or "right".
            weighting: "flat" counts each pair as 1, and "distance" as 1 / distance.
            positional: Count each offset separately. A column is then a pair such as ("the", -1).
            markers: Count the start and end of a document as the neighbours "<s>" and "</s>".
            sample: Skip some occurrences of the words that make up more than about this share of
                the text, as word2vec does. 0 skips none.
            seed: The seed that decides which occurrences `sample` skips.
            min_count: Leave out words that occur less often than this.
            max_vocab: Keep only this many of the most frequent words.
            workers: Threads that count. The default is all the CPUs that the process may use.

        Returns:
            The counts.

        Raises:
            CorpusError: If no word occurs `min_count` times.
            SettingError: If `markers` is set and the text has such a word itself, or if
                `positional` would need over 100 million columns.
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
        words = kept_words(stream.vocabulary, cutting=stream.text_settings, **limits)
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
        """Count how often each word (a row) occurs in each document (a column).

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            min_documents: Leave out words that are in fewer documents than this.
            min_count: Leave out words that occur less often than this.
            max_vocab: Keep only this many of the most frequent words.
            workers: Threads that count. The default is all the CPUs that the process may use.

        Returns:
            The counts.

        Raises:
            CorpusError: If no word is frequent enough.
        """
        n_threads, limits = thread_count(workers), _checked_limits(min_count, max_vocab)
        limits["min_documents"] = Whole(0)("min_documents", min_documents)
        stream = stream_of(source, workers)
        words, by_document = count_by_document(stream, limits, n_threads)
        return cls(WordCounts(by_document.transposed(), words, *_origin(stream), limits, []))

    @property
    def rows(self) -> list[Token]:
        """The word of each row, the most frequent first."""
        return self._inner.words.words

    @property
    def columns(self) -> list[Any]:
        """The label of each column: a document number, a word, or a word and its offset."""
        return self._inner.columns

    @property
    def matrix(self) -> Sparse:
        """The values, as a read-only SciPy `csr_array`. Call its `copy` for one to edit."""
        return self._inner.matrix.view()

    def weighted(
        self,
        weighting: str,
        *,
        shift: float = 1.0,
        context_exponent: float = 1.0,
        normalize: bool = False,
    ) -> Self:
        """Turn the counts into weights.

        Args:
            weighting: "count", "log", "tfidf", "log-entropy", "pmi" (pointwise mutual information)
                or "ppmi" (PMI where that is positive).
            shift: Subtract the logarithm of this from each PMI, as word2vec in effect does with
                this many negative samples.
            context_exponent: For PMI, raise the total of each neighbouring word (or of each word,
                in a term-document matrix) to this power. Below 1, rare words weigh less.
            normalize: Scale each row of co-occurrences, or each document, to length one.

        Returns:
            A new matrix with the same rows and columns.

        Raises:
            SettingError: If this matrix holds weights already.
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
        """Divide each row by its sum, which gives P(column | row).

        Returns:
            A new SciPy `csr_array`.

        Raises:
            SettingError: If this matrix holds weights, not counts.
        """
        self._inner.require_counts("read as probabilities")
        matrix = self.matrix.copy()
        sums = matrix.sum(axis=1, dtype=np.float64)
        matrix.data /= np.repeat(sums, np.diff(matrix.indptr))
        return matrix

    def probability(self, column: Hashable, given: Token) -> float:
        """Find P(column | given), the share of a word's row that is in one column.

        Args:
            column: One of the labels in `columns`.
            given: The word of the row.

        Returns:
            A number from 0 to 1. It is 0 if the row is empty.

        Raises:
            UnknownKeyError: If the word or the column was not counted.
            SettingError: If this matrix holds weights, not counts.
        """
        self._inner.require_counts("read as probabilities")
        row = self[[given]][0].astype(np.float64)
        return float(row[_place(self._inner.column_places, column)] / (row.sum() or 1))

    def __getitem__(self, words: Token | Iterable[Token]) -> Floats:
        """A word's row as a dense vector, or the rows of a list of words as a matrix."""
        if isinstance(words, str) or not isinstance(words, Iterable):
            return np.ravel(self[[words]])
        return self.matrix[[_place(self._inner.row_places, word) for word in words]].toarray()

    def __iter__(self) -> Iterator[Token]:
        """Yield the words of the rows."""
        return iter(self.rows)

    def __contains__(self, word: Hashable) -> bool:
        """Whether the word has a row."""
        return word in self._inner.row_places

    def similarity(self, w1: Token, w2: Token) -> float:
        """Compare two words by their rows.

        Args:
            w1: A word.
            w2: Another word.

        Returns:
            The cosine between the rows, or 0 if either is empty.

        Raises:
            UnknownKeyError: If either word was not counted.
        """
        first, second = self[w1, w2].astype(np.float64)
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    def most_similar(self, word: Token, topn: int = 10) -> Matches:
        """Find the words whose rows are most like this word's row.

        Args:
            word: A word that has a row.
            topn: The most words to return.

        Returns:
            Pairs of a word and its cosine, best first. The word itself is left out.

        Raises:
            UnknownKeyError: If the word was not counted.
        """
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
