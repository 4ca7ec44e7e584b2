"""The `Phrases` class."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.facade import wrap
from fastvec._base.frames import Columns, Tabular
from fastvec._base.machine import thread_count
from fastvec._base.settings import OneOf, Real, Whole, is_key, is_several, setting
from fastvec._base.types import Doubles, Longs, Settings, Splitter, Text, Token
from fastvec.counts.counting import SparseRows, Window, count_cooccurrences
from fastvec.engine.learned import Learned
from fastvec.errors import SettingError, warn
from fastvec.formats.native import NativeFile
from fastvec.models.base import Model
from fastvec.models.kind import declare
from fastvec.text.agreement import check_nothing_lost
from fastvec.text.corpus import Corpus, Source, stream_of
from fastvec.text.joining import join_phrases
from fastvec.text.links import Links
from fastvec.text.phrase_table import NO_PHRASES, Pass, Tail, as_pass, words_of
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Spool
from fastvec.text.stopwords import ENGLISH_CONNECTORS
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary, kept_words
from fastvec.vectors.keys import KeyIndex

_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
_NEXT_WORD = Window(1, "right", "flat", positional=False, markers=False, sample=0, seed=0)


def count_pairs(stream: Stream, n_threads: int) -> SparseRows:
    """How often each word (a column) follows each. Rare ones count, so none meet across them."""
    return count_cooccurrences(stream, len(stream.vocabulary), _NEXT_WORD, n_threads)


class _Candidates(NamedTuple):
    """How often each word (a row) is followed by each tail (a column)."""

    matrix: SparseRows
    last_words: Longs  # the id that each tail ends in
    spelt: Callable[[list[int]], Iterable[Tail]]


def _candidates(stream: Stream, connectors: set[Token], n_threads: int) -> _Candidates:
    words = stream.vocabulary.words
    if not connectors:
        matrix = count_pairs(stream, n_threads)
        return _Candidates(matrix, np.arange(len(words)), lambda ids: map(words.__getitem__, ids))
    links = Links(stream, connectors)
    with Spool(stream.budget, np.uint32, np.int64) as spool:  # a document of two for each link
        spool.append(np.zeros(0), np.zeros(1))
        length = 0
        for run in links.runs():
            ids = np.column_stack([run.ids[run.firsts], run.tails]).ravel()
            spool.append(ids, length + np.arange(2, len(ids) + 1, 2))
            length += len(ids)
        ids, offsets = spool.arrays()
    counts = np.bincount(ids, minlength=len(links))
    tails = Vocabulary(list(range(len(links))), counts)
    linked = replace(stream, vocabulary=tails, ids=ids, offsets=offsets, longest_document=2)
    return _Candidates(count_pairs(linked, n_threads), links.last_words(), links.spelt)


def _connector_words(name: str, value: Any) -> str | list[Token]:
    if isinstance(value, str) and value == "english":
        return value
    if not is_several(value) or not all(map(is_key, words := list(value))):
        raise SettingError(f"{name} must be a collection of words or 'english', not {value!r:.50}")
    return sorted({str(word) if isinstance(word, str) else int(word) for word in words}, key=repr)


def _delimiter(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise SettingError(f"{name} must be a string, not {value!r}")
    return value


@dataclass(frozen=True, eq=False)
class ScoredPhrases(Learned):
    kind = keys_are = "phrases"

    joining: TextSettings
    scores: Doubles  # of the pairs in its last passes, in their order

    @property
    def text_settings(self) -> TextSettings:
        return self.joining

    @cached_property
    def parts(self) -> KeyIndex:
        """The words that are joined."""
        passes = self.joining.phrases.passes
        pairs = ((first, tail) for each in passes for first, rest in each.items() for tail in rest)
        lists = ((first, *words_of(tail)) for first, tail in pairs)
        return KeyIndex(list({word: None for words in lists for word in words}))

    @cached_property
    def ranked(self) -> dict[str, float]:
        """Each phrase's score, the highest first."""
        passes, ranked = self.joining.phrases.passes[-self.settings["passes"] :], dict[str, float]()
        phrases = [each for pairs in passes for rest in pairs.values() for each in rest.values()]
        for place in np.argsort(-self.scores, kind="stable").tolist():
            ranked.setdefault(phrases[place], float(self.scores[place]))
        return ranked

    def facts(self) -> dict[str, Any]:
        return {"keys": len(self.scores), "text": self.joining.describe()}

    def contents(self) -> NativeFile:
        file, settings = self._file({"scores": self.scores.astype(np.float32)}), dict(self.settings)
        if settings.get("connector_words") is None:  # so that the first release opens it
            settings.pop("connector_words", None)
        return file.with_more({"settings": settings}, {})

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        joining = TextSettings.read(file, tokenizer)
        passes = joining.phrases.passes[-settings["passes"] :]
        n_pairs = sum(len(rest) for pairs in passes for rest in pairs.values())
        return cls(settings, joining, file.tensor("scores", np.float32, n_pairs).astype(float))


def _check(settings: Settings) -> None:
    if settings["scoring"] == "npmi" and (settings["threshold"] or 0) >= 1:
        raise SettingError(f"threshold must be under 1 for NPMI, not {settings['threshold']}")


@declare(ScoredPhrases, check=_check)
class Phrases(Model[ScoredPhrases], Tabular):
    """Finds neighbouring words that belong together, and joins them into tokens such as new_york.

    `fit_transform` gives a corpus with the phrases joined, on which you can train any model. That
    model then joins the same phrases in its queries. `to_frame` gives a table of the phrases, with
    the columns `phrase` and `score`.

    Example:
        >>> texts = ["i love new york", "new york is big", "we love what is old"]
        >>> phrases = fastvec.Phrases(min_count=2, scoring="npmi").fit(texts)
        >>> phrases.tokenize("flights to new york")
        ['flights', 'to', 'new_york']
    """

    min_count: int = setting(5, Whole(0), "Join only pairs that occur at least this often.")
    scoring: str = setting(
        "word2phrase",
        OneOf(tuple(_THRESHOLDS)),
        "How to score a pair against chance. word2phrase favours rare words, and npmi "
        "(normalised pointwise mutual information) runs from -1 to 1.",
    )
    threshold: float | None = setting(
        None,
        Real(-1),
        "Join pairs that score more than this. Lower finds more phrases.  "
        "[default: 100, or 0.5 for npmi]",
    )
    passes: int = setting(
        1,
        Whole(1, 10),
        "Passes over the text. Each can join the phrases of the last into longer ones.",
    )
    delimiter: str = setting("_", _delimiter, "What is written between the words of a phrase.")
    connector_words: Iterable[Token] | str | None = setting(
        None,
        _connector_words,
        "Words that may be inside a phrase but never at its ends, as in bank_of_america. Give a "
        "collection of words, or english for the built-in list.",
    )

    def fit(self, source: Source) -> Self:
        """Find the phrases of some text.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times.
        """
        self.fit_transform(source)
        return self

    def fit_transform(self, source: Source) -> Corpus:
        """Find the phrases of some text, and join them in it.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.

        Returns:
            A new `Corpus` with the phrases joined.

        Raises:
            CorpusError: If no word occurs `min_count` times.
        """
        settings, n_threads, scores = self._checked(), thread_count(self.workers), []
        stream = stream_of(source, self.workers)
        # Refuses a corpus that has none.
        kept_words(stream.vocabulary, self.min_count, None, stream.text_settings)
        connectors = self._connectors(stream.text_settings)
        for _ in range(self.passes):
            found = _candidates(stream, connectors, n_threads)
            pairs, pair_scores = self._find_pairs(stream, found)
            stream = join_phrases(stream, [pairs], n_threads)
            scores.append(pair_scores)
        self._inner = ScoredPhrases(settings, stream.text_settings, np.concatenate(scores))
        return wrap(Corpus, stream)

    def transform(self, source: Source) -> Corpus:
        """Join the phrases that `fit` found in some other text.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes, so a string names a file. Raw text
                is cut as the text of `fit` was.

        Returns:
            A new `Corpus` with the phrases joined.

        Raises:
            NotFittedError: If `fit` has not been called.
            SettingError: If `source` is a corpus with words that the settings of the first corpus
                would have split, stemmed or put in lower case.
        """
        own, parts = self._learned.text_settings, self._learned.parts
        like = replace(own, phrases=NO_PHRASES)
        stream = stream_of(source, self.workers, like, drops=True, known=parts)
        # A model that is trained on the result must drop the same words from later texts.
        stopwords = stream.text_settings.stopwords | own.stopwords
        frequent = stream.text_settings.frequent
        if own.frequent.max_df:
            frequent = replace(own.frequent, words=own.frequent.words | frequent.words)
        given = replace(stream.text_settings, stopwords=stopwords, frequent=frequent)
        stream = replace(stream, text_settings=given)
        if given.describe() != own.describe():
            warn("this corpus was not cut as the phrases' own was, so some may be missed")
        else:
            check_nothing_lost(stream.vocabulary.words, given, own, parts, is_strict=False)
        passes, done = own.phrases.passes, stream.text_settings.phrases.passes
        to_do = passes[len(done) :] if passes[: len(done)] == done else passes
        return wrap(Corpus, join_phrases(stream, to_do, thread_count(self.workers)))

    def tokenize(self, text: Text) -> list[Token]:
        """Cut one text as the text of `fit` was cut, and join its phrases.

        Args:
            text: A string, or a list of tokens.

        Returns:
            A list of tokens.

        Raises:
            NotFittedError: If `fit` has not been called.
        """
        return self._learned.text_settings.tokenize(text)

    @property
    def scores(self) -> dict[str, float]:
        """A new dict of each phrase and its score, the highest first."""
        return self._learned.ranked.copy()

    def _columns(self) -> Columns:
        scores = self.scores
        return {"phrase": list(scores), "score": np.array(list(scores.values()))}

    def _connectors(self, cutting: TextSettings) -> set[Token]:
        """As the corpus spells them."""
        given = self.connector_words or ()
        words = ENGLISH_CONNECTORS if given == "english" else given
        kept = {token for word in words for token in cutting.keep_token(word)}
        if words and not kept:
            warn(
                "the corpus has dropped all the connector_words, so no phrase can hold them; find "
                "the phrases first, and then drop stop words with Corpus.without"
            )
        return kept

    def _find_pairs(self, stream: Stream, found: _Candidates) -> tuple[Pass, Doubles]:
        words, counts = stream.vocabulary.words, stream.vocabulary.counts.astype(float)
        threshold = _THRESHOLDS[self.scoring] if self.threshold is None else self.threshold
        matrix, all_scores = found.matrix, []
        triples: list[tuple[Token, Tail, str]] = []
        for _, entries, _ in matrix.blocks():
            places = entries.start + np.flatnonzero(matrix.values[entries] >= self.min_count)
            firsts = np.searchsorted(matrix.starts, places, "right") - 1
            seconds, together = matrix.columns[places], matrix.values[places].astype(float)
            by_chance = counts[firsts] * counts[found.last_words[seconds]] / len(stream.ids)
            if self.scoring == "npmi":
                scores = np.log(together / by_chance) / np.log(len(stream.ids) / together)
            else:
                scores = (together - self.min_count) / by_chance
            kept = scores > threshold
            tails = found.spelt(seconds[kept].tolist())
            for first, tail in zip(map(words.__getitem__, firsts[kept]), tails, strict=True):
                phrase = self.delimiter.join(map(str, (first, *words_of(tail))))
                triples.append((first, tail, phrase))
            all_scores.append(scores[kept].astype(np.float32))
        return as_pass(triples), np.concatenate(all_scores, dtype=float)
