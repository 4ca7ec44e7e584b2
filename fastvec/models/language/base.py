"""What every language model can do, given the probability of a unit after those before it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self, cast, overload

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.matches import LikelyWords
from fastvec._base.settings import SEED, Real, Whole, yes_or_no
from fastvec._base.types import Array, Doubles, Floats, Ids, Mask, Text, Texts, Token
from fastvec._ngrams import END, START, UNKNOWN, PlainScorer, total_score, total_scores
from fastvec.errors import CorpusError, warn
from fastvec.models.base import Model, State, learned_by
from fastvec.models.language.lexicon import Lexicon, Sentences
from fastvec.text.blocks import warn_of_file_names
from fastvec.text.corpus import Source
from fastvec.text.settings import as_line

_IDS_A_THREAD = 256  # for no more, counting the CPUs would take a good part of the time


class Scorer(Protocol):
    """What a language model has learned, besides being `Learned`.

    It may also have `plain`, a `PlainScorer`: a shorter way to the same scores for one line.
    """

    @property
    def lexicon(self) -> Lexicon: ...

    def log_probabilities(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        """For each id of some sentences. Those at the starts are ignored, and without `bos` they
        are no context either."""

    def distribution(self, context: Ids) -> Doubles:
        """P(each id | the start of a sentence)."""


def scorer_of(model: Model[Any]) -> Scorer:
    return cast(Scorer, learned_by(model))


class LanguageModel(Model[State]):
    """The methods that `NGramLM`, `NeuralLM` and `MixtureLM` share.

    A text is one sentence, whose end is predicted too. Scores are logarithms to base ten.
    """

    @property
    def _lexicon(self) -> Lexicon:
        return scorer_of(self).lexicon

    def _scored(self, text: Text, bos: bool, eos: bool) -> tuple[Ids, Floats]:
        scorer, text = scorer_of(self), list(text) if isinstance(text, Iterator) else text
        ids = scorer.lexicon.frame_one(text, yes_or_no("eos", eos))
        if isinstance(text, list | tuple) and UNKNOWN in ids and " " in "".join(map(str, text)):
            warn("a list is taken as one text's tokens; to score several texts, use score_batch")
        n_threads = thread_count(self.workers) if len(ids) > _IDS_A_THREAD else 1
        return ids, scorer.log_probabilities(ids, n_threads, yes_or_no("bos", bos))

    def score(self, text: Text, *, bos: bool = True, eos: bool = True) -> float:
        """Give the log probability of one text. `score_batch` takes many.

        Args:
            text: A string, or a list of tokens.
            bos: Whether the text starts a sentence. Give False for a fragment.
            eos: Whether the end of the sentence is scored too. Give False for a fragment.

        Returns:
            The logarithm, to base ten, of the text's probability. Nearer to zero is likelier.
        """
        plain: PlainScorer | None = getattr(self._inner, "plain", None)
        line = as_line(text) if type(text) is list else text
        if plain and (total := plain.score(line, bos, eos)) is not None:
            return total
        return total_score(*self._scored(text, bos, eos))

    def word_scores(
        self, text: Text, *, bos: bool = True, eos: bool = True
    ) -> list[tuple[Token, float]]:
        """Give the log probability of each word of a text, after the words before it.

        Args:
            text: A string, or a list of tokens.
            bos: Whether the text starts a sentence. Give False for a fragment.
            eos: Whether the end of the sentence is scored too. Give False for a fragment.

        Returns:
            Pairs of a word and its log10 probability, which add up to `score`. An unknown word
            appears as "<unk>", and the end of the sentence as "</s>". A model of characters gives
            a pair for each character.
        """
        plain: PlainScorer | None = getattr(self._inner, "plain", None)
        index, line = self._lexicon.index, as_line(text) if type(text) is list else text
        if plain and (found := plain.word_scores(line, bos, eos, index.keys)):
            return found
        ids, scores = self._scored(text, bos, eos)
        pairs = zip(ids.tolist(), scores.tolist(), strict=True)
        return [(index.key(unit), score) for unit, score in pairs if unit != START]

    @overload
    def score_batch(
        self, texts: Texts, *, per_word: Literal[False] = ..., bos: bool = ..., eos: bool = ...
    ) -> Doubles: ...
    @overload
    def score_batch(
        self, texts: Texts, *, per_word: Literal[True], bos: bool = ..., eos: bool = ...
    ) -> list[Floats]: ...
    def score_batch(
        self, texts: Texts, *, per_word: bool = False, bos: bool = True, eos: bool = True
    ) -> Doubles | list[Floats]:
        """Give the log probabilities of many texts, on the model's threads.

        Args:
            texts: Strings or lists of tokens, or a `Corpus`.
            per_word: Whether to return each word's score, in place of each text's total.
            bos: Whether each text starts a sentence. Give False for a fragment.
            eos: Whether the end of the sentence is scored too. Give False for a fragment.

        Returns:
            An array with the `score` of each text. With `per_word`, a list that has an array of
            log10 probabilities for each text.
        """
        scorer, n_threads = scorer_of(self), thread_count(self.workers)
        sentences = scorer.lexicon.read_texts(texts, n_threads, yes_or_no("eos", eos))
        scores = scorer.log_probabilities(sentences.text, n_threads, yes_or_no("bos", bos))
        if not yes_or_no("per_word", per_word):
            return total_scores(sentences.text, scores, sentences.offsets)
        is_scored = sentences.text != START
        ends = np.cumsum(_by_document(sentences, is_scored)).astype(np.int64)
        return np.split(scores[is_scored], ends)[:-1]

    @overload
    def perplexity(
        self,
        source: Source,
        *,
        unknown: bool = ...,
        per_document: Literal[False] = ...,
        bos: bool = ...,
        eos: bool = ...,
    ) -> float: ...
    @overload
    def perplexity(
        self,
        source: Source,
        *,
        unknown: bool = ...,
        per_document: Literal[True],
        bos: bool = ...,
        eos: bool = ...,
    ) -> Doubles: ...
    def perplexity(
        self,
        source: Source,
        *,
        unknown: bool = True,
        per_document: bool = False,
        bos: bool = True,
        eos: bool = True,
    ) -> float | Doubles:
        """Measure how surprising some text is to the model. Lower is less surprising.

        A perplexity of 100 means that the model is, on average, as unsure of each word as if it
        were choosing among 100. The end of each sentence counts as a word.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes. A string names a file, so put a
                single text in a list.
            unknown: Whether unknown words are scored, as "<unk>". Otherwise they are only context.
            per_document: Whether to return each document's own perplexity.
            bos: Whether each document starts a sentence. Give False for fragments.
            eos: Whether each document's end is scored and counted. Give False for fragments.

        Returns:
            The perplexity of all the documents together, without the empty ones. With
            `per_document`, an array that has NaN for an empty document.

        Raises:
            CorpusError: If there are no words, unless `per_document` is given.
        """
        unknown, is_each = yes_or_no("unknown", unknown), yes_or_no("per_document", per_document)
        if type(source) is list and len(source) == 1 and unknown and not is_each:
            plain: PlainScorer | None = getattr(self._inner, "plain", None)
            if plain and (found := plain.perplexity(source[0], bos, eos)) is not None:
                warn_of_file_names(source)
                return found
        bos, eos = yes_or_no("bos", bos), yes_or_no("eos", eos)
        scored = Scored.of(scorer_of(self), source, thread_count(self.workers), bos, eos)
        return scored.perplexities(unknown) if is_each else scored.perplexity(unknown)

    def next_words(self, context: Text = "", topn: int = 10) -> LikelyWords:
        """Find the words that are likeliest to come next.

        Args:
            context: The sentence so far, as a string or a list of tokens.
            topn: The most words to return.

        Returns:
            Pairs of a word and its probability, the likeliest first. They may include "<unk>" for
            an unknown word and "</s>" for the end of the sentence. Over all words, the
            probabilities add up to one.
        """
        topn = Whole(0)("topn", topn)
        probabilities = scorer_of(self).distribution(self._opening(context))
        lowest = np.partition(probabilities, cut := max(len(probabilities) - topn - 1, 0))[cut]
        likely = np.flatnonzero(~(probabilities < lowest))
        best = likely[np.argsort(-probabilities[likely], kind="stable")]
        key = self._lexicon.index.key
        units = best[best != START][:topn]
        return LikelyWords([(key(unit), float(probabilities[unit])) for unit in units])

    def generate(
        self,
        context: Text = "",
        *,
        max_words: int = 100,
        temperature: float = 1.0,
        seed: int | None = None,
    ) -> str:
        """Finish a sentence by drawing one word after another. Unknown words are never drawn.

        Args:
            context: The sentence so far, as a string or a list of tokens.
            max_words: Stop after this many words, or characters for a model of characters.
            temperature: A value below one favours likely words. Zero always takes the likeliest.
            seed: The same seed gives the same text. Without one, each call draws afresh.

        Returns:
            The rest of the sentence, without `context`.
        """
        max_words = Whole(0)("max_words", max_words)
        temperature = Real(0)("temperature", temperature)
        random = np.random.default_rng(None if seed is None else SEED("seed", seed))
        ids = self._opening(context).tolist()
        n_given = len(ids)
        while len(ids) < n_given + max_words:
            with np.errstate(divide="ignore"):
                logs = np.log(scorer_of(self).distribution(np.array(ids, np.uint32)))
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

    @classmethod
    def of(
        cls, scorer: Scorer, source: Source, n_threads: int, bos: bool = True, eos: bool = True
    ) -> Self:
        sentences = scorer.lexicon.read(source, n_threads, eos)
        return cls(sentences, scorer.log_probabilities(sentences.text, n_threads, bos))

    def counted(self, unknown: bool) -> Mask:
        text = self.sentences.text
        return np.asarray(text != START if unknown else (text != START) & (text != UNKNOWN))

    def perplexity(self, unknown: bool) -> float:
        if len(self.scores) == 0:
            raise CorpusError("there is no perplexity, since the text has no words")
        text, scores = self.sentences.text, self.scores
        if not unknown:
            text, scores = text[is_known := text != UNKNOWN], scores[is_known]
        if not (n_scored := np.count_nonzero(text != START)):
            return math.nan  # every word is unknown, and no end is predicted
        try:
            return math.pow(10, -total_score(text, scores) / n_scored)
        except OverflowError:
            return math.inf

    def totals(self, unknown: bool) -> tuple[Doubles, Doubles]:
        """Each document's score, and how many units that is over."""
        is_counted = self.counted(unknown)
        scores = _by_document(self.sentences, np.where(is_counted, self.scores, 0))
        return scores, _by_document(self.sentences, is_counted)

    def perplexities(self, unknown: bool) -> Doubles:
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(10 ** -np.divide(*self.totals(unknown)))


def _by_document(sentences: Sentences, values: Array) -> Doubles:
    sums, is_filled = np.zeros(len(sentences.offsets) - 1), np.diff(sentences.offsets) > 0
    sums[is_filled] = np.add.reduceat(values, sentences.offsets[:-1][is_filled], dtype=np.float64)
    return sums
