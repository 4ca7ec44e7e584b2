"""What every language model can do, given the probability of a unit after those before it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from fastvec._ngrams import END, START, UNKNOWN
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Text, Texts, Token
from fastvec.errors import CorpusError, warn
from fastvec.language.lexicon import Ids, Lexicon, Sentences
from fastvec.settings import SEED, Real, Whole, yes_or_no
from fastvec.vectors.encoding import read_source, read_texts
from fastvec.vectors.search import Doubles, Floats


class LanguageModel(ABC):
    """A text is one sentence, whose end is predicted too. Scores are logarithms to base ten."""

    @property
    @abstractmethod
    def _n_threads(self) -> int: ...

    @property
    @abstractmethod
    def _lexicon(self) -> Lexicon: ...

    @abstractmethod
    def _log_probabilities(self, text: Ids) -> Floats:
        """For each id of some sentences. Those at the starts are ignored."""

    @abstractmethod
    def _distribution(self, context: Ids) -> Doubles:
        """P(each id | the start of a sentence)."""

    def score(self, text: Text) -> float:
        """log10 P(text). It is a string, or a list of tokens; `score_batch` takes many."""
        return math.fsum(score for _, score in self.word_scores(text))

    def word_scores(self, text: Text) -> list[tuple[Token, float]]:
        """Each unit as the model knows it, and then "</s>", with its log10 probability."""
        text = list(text) if isinstance(text, Iterator) else text
        ids = self._lexicon.frame_one(text)
        if (
            isinstance(text, list | tuple)
            and UNKNOWN in ids
            and any(" " in str(each) for each in text)
        ):
            warn("a list is taken as one text's tokens; to score several texts, use score_batch")
        pairs = zip(ids.tolist(), self._log_probabilities(ids).tolist(), strict=True)
        return [(self._lexicon.index.key(unit), score) for unit, score in pairs if unit != START]

    @overload
    def score_batch(self, texts: Texts, *, per_word: Literal[False] = ...) -> Doubles: ...
    @overload
    def score_batch(self, texts: Texts, *, per_word: Literal[True]) -> list[Floats]: ...
    def score_batch(self, texts: Texts, *, per_word: bool = False) -> Doubles | list[Floats]:
        """`score` for many texts, or a `Corpus`, on all threads. `per_word` gives an array each."""
        stream = read_texts(self._lexicon.tokenizer, texts, self._n_threads)
        sentences = self._lexicon.frame(stream, keeps_empty=True)
        scores, is_scored = self._log_probabilities(sentences.text), sentences.text != START
        if not yes_or_no("per_word", per_word):
            return _by_document(sentences, np.where(is_scored, scores, 0))
        ends = np.cumsum(_by_document(sentences, is_scored)).astype(np.int64)
        return np.split(scores[is_scored], ends)[:-1]

    @overload
    def perplexity(
        self, source: Corpus | Source, *, unknown: bool = ..., per_document: Literal[False] = ...
    ) -> float: ...
    @overload
    def perplexity(
        self, source: Corpus | Source, *, unknown: bool = ..., per_document: Literal[True]
    ) -> Doubles: ...
    def perplexity(
        self, source: Corpus | Source, *, unknown: bool = True, per_document: bool = False
    ) -> float | Doubles:
        """Over all units and ends of sentences. Empty documents are passed over.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            unknown: Whether unknown words are scored, as "<unk>". Otherwise they are only context.
            per_document: Return an array, with NaN for an empty document.
        """
        unknown, per_document = (
            yes_or_no("unknown", unknown),
            yes_or_no("per_document", per_document),
        )
        scored = self._scored(source)
        return scored.perplexities(unknown) if per_document else scored.perplexity(unknown)

    def _sentences(self, source: Corpus | Source) -> Sentences:
        stream = read_source(self._lexicon.tokenizer, source, self._n_threads)
        return self._lexicon.frame(stream, keeps_empty=False)

    def _scored(self, source: Corpus | Source) -> "Scored":
        sentences = self._sentences(source)
        return Scored(sentences, self._log_probabilities(sentences.text))

    def next_words(self, context: Text = "", topn: int = 10) -> list[tuple[Token, float]]:
        """The likeliest units after the start of a sentence, with their probabilities.

        Over all units, with "<unk>" and "</s>", these sum to one.
        """
        topn, probabilities = Whole(0)("topn", topn), self._distribution(self._opening(context))
        best = np.argsort(-probabilities, kind="stable")
        key = self._lexicon.index.key
        return [(key(unit), float(probabilities[unit])) for unit in best[best != START][:topn]]

    def generate(
        self,
        context: Text = "",
        *,
        max_words: int = 100,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> str:
        """Draw the rest of a sentence, without unknown words.

        A `temperature` under one favours likely words, and zero always takes the likeliest. The
        same `seed` gives the same text; without one, each call gives another.
        """
        max_words, temperature = (
            Whole(0)("max_words", max_words),
            Real(0)("temperature", temperature),
        )
        random = np.random.default_rng(None if seed is None else SEED("seed", seed))
        ids = self._opening(context).tolist()
        n_given = len(ids)
        while len(ids) < n_given + max_words:
            with np.errstate(divide="ignore"):
                logs = np.log(self._distribution(np.array(ids, np.uint32)))
            logs[UNKNOWN] = -np.inf
            # Adding Gumbel noise and taking the largest draws from softmax(logs / temperature).
            drawn = int(np.argmax(logs + temperature * random.gumbel(size=len(logs))))
            if drawn in (START, END):  # START only if no word has a chance
                break
            ids.append(drawn)
        return self._lexicon.to_text(ids[n_given:])

    def _opening(self, context: Text) -> Ids:
        """The context's last sentence, left open."""
        ids = self._lexicon.frame_one(context)[:-1]
        ids = ids[np.flatnonzero(ids == START)[-1] :]
        ends_word = isinstance(context, str) and context[-1:].isspace() and len(ids) > 1
        return np.append(ids, self._lexicon.separator) if ends_word else ids


@dataclass(frozen=True)
class Scored:
    sentences: Sentences
    scores: Floats

    def counted(self, unknown: bool) -> NDArray[np.bool_]:
        text = self.sentences.text
        return np.asarray(text != START if unknown else (text != START) & (text != UNKNOWN))

    def perplexity(self, unknown: bool) -> float:
        if len(self.scores) == 0:
            raise CorpusError("there is no perplexity, since the text has no words")
        with np.errstate(over="ignore"):
            return float(10 ** -self.scores[self.counted(unknown)].mean(dtype=np.float64))

    def totals(self, unknown: bool) -> tuple[Doubles, Doubles]:
        """Each document's score, and how many units that is over."""
        is_counted = self.counted(unknown)
        scores = _by_document(self.sentences, np.where(is_counted, self.scores, 0))
        return scores, _by_document(self.sentences, is_counted)

    def perplexities(self, unknown: bool) -> Doubles:
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(10 ** -np.divide(*self.totals(unknown)))


def _by_document(sentences: Sentences, values: NDArray[Any]) -> Doubles:
    sums, is_filled = np.zeros(len(sentences.offsets) - 1), np.diff(sentences.offsets) > 0
    sums[is_filled] = np.add.reduceat(values, sentences.offsets[:-1][is_filled], dtype=np.float64)
    return sums
