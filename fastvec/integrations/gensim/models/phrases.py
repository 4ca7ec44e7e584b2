"""`gensim.models.phrases`: fastvec's counts of pairs, with gensim's scores and connector words."""

import inspect
import math
import sys
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial, reduce
from itertools import chain, islice, repeat
from types import MappingProxyType
from typing import Any, NoReturn, Self, cast

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.machine import thread_count
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.native import NativeFile, json_tensor
from fastvec.integrations.gensim._arguments import most, number
from fastvec.integrations.gensim._errors import explaining_types
from fastvec.integrations.gensim._events import Events
from fastvec.integrations.gensim._saving import Saved
from fastvec.integrations.gensim._sentences import as_tokens, is_series, read_sentences
from fastvec.integrations.gensim._unsupported import missing_from, refuse
from fastvec.models.collocations.phrases import count_pairs
from fastvec.text.corpus import Corpus

__all__ = [
    "ENGLISH_CONNECTOR_WORDS", "NEGATIVE_INFINITY", "FrozenPhrases", "Phraser", "Phrases",
    "npmi_scorer", "original_scorer",
]  # fmt: skip
__getattr__ = missing_from("gensim.models.phrases")

_CONNECTORS = "a an and at by for from in of on or the to with without"
ENGLISH_CONNECTOR_WORDS = frozenset(_CONNECTORS.split())
NEGATIVE_INFINITY = -math.inf

_KIND = "gensim.phrases"


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """The score of Mikolov et al. (2013), which has no upper limit."""
    by_chance = worda_count * wordb_count
    return len_vocab * (bigram_count - min_count) / by_chance if by_chance else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Normalised pointwise mutual information (Bouma 2009), from -1 to 1, or -inf if too rare."""
    if not max(min_count, 1) <= bigram_count < corpus_word_count:
        return -math.inf
    if not (by_chance := worda_count * wordb_count / corpus_word_count):
        return -math.inf
    # A token that holds the delimiter is counted with the pair, which can then outnumber its words.
    return max(-1.0, min(math.log(bigram_count / by_chance, corpus_word_count / bigram_count), 1.0))


SCORERS = {"default": original_scorer, "npmi": npmi_scorer}
_COUNTS = dict.fromkeys(inspect.signature(original_scorer).parameters, 1)


def _check_scorer(scorer: Callable[..., float]) -> None:
    try:
        inspect.signature(scorer).bind(**_COUNTS)
    except TypeError as error:
        raise SettingError(f"a scoring function must take {', '.join(_COUNTS)}: {error}") from None


def _name_of(scorer: Any) -> str | None:
    """By which `_scorer_named` finds it again."""
    if isinstance(scorer, partial) and scorer.func is _not_found:
        return str(scorer.args[0])
    own = f"{getattr(scorer, '__module__', '')}:{getattr(scorer, '__qualname__', '')}"
    return next((name for name in (*SCORERS, own) if _scorer_named(name) is scorer), None)


def _scorer_named(name: str) -> Callable[..., float] | None:
    """A file can name only a function that is imported already and has a scorer's arguments."""
    if name in SCORERS:
        return SCORERS[name]
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    found = reduce(lambda at, part: inspect.getattr_static(at, part, None), path.split("."), found)
    is_scorer = inspect.isfunction(found) and {*_COUNTS} <= {*inspect.signature(found).parameters}
    return found if is_scorer else None


def _not_found(name: str, **counts: int) -> NoReturn:
    refuse(f"importing {name!r} for a saved file", "set the phrases' `scoring` to that function")


class _Joined:
    """A corpus that is joined afresh each time that it is read."""

    def __init__(self, phrases: "_Joiner", corpus: Any) -> None:
        self.obj, self.corpus = phrases, corpus

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.obj.__getitem__, self.corpus)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, place: int) -> Any:
        return self.obj[self.corpus[place]]


@explaining_types()
class _Joiner(Saved, Events):
    connector_words: frozenset[str]
    delimiter: str
    threshold: float
    scoring: Callable[..., float]

    @property
    @abstractmethod
    def _candidates(self) -> Container[str]:
        """Nothing else has a score."""

    @abstractmethod
    def _score(self, phrase: str, first: str, last: str) -> float:
        """Of one of the `_candidates`."""

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> tuple[Any, Any]:
        """The phrase of these words and its score, or two Nones if they are no phrase."""
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self._score(phrase, word_a, word_b) if phrase in self._candidates else -math.inf
        return (phrase, score) if score > self.threshold else (None, None)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Yield each word with None, or phrase with its score."""
        return iter(list(self._analyzed(as_tokens(sentence))))

    def _analyzed(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        connectors, candidates, delimiter = self.connector_words, self._candidates, self.delimiter
        first: str | None = None
        between: list[str] = []
        for word in sentence:
            if word in connectors:
                if first is None:
                    yield word, None
                else:
                    between.append(word)
                continue
            if first is not None:
                phrase = delimiter.join((first, *between, word) if between else (first, word))
                if phrase in candidates and (
                    (score := self._score(phrase, first, word)) > self.threshold
                ):
                    yield phrase, score
                    first, between = None, []
                    continue
                yield first, None
                if between:
                    yield from zip(between, repeat(None))
                    between = []
            first = word
        if first is not None:
            yield from zip((first, *between), repeat(None))

    def __getitem__(self, sentence: Any) -> Any:
        """A list of tokens with its phrases joined; or, given a corpus, a corpus."""
        sentence = sentence if is_series(sentence) else as_tokens(sentence)
        first = list(islice(rest := iter(sentence), 1))
        if rest is sentence:  # it can be read only once
            sentence = chain(first, rest)
        if first and not isinstance(first[0], str):
            return _Joined(self, sentence)
        return [token for token, _ in self._analyzed(sentence)]

    def find_phrases(self, sentences: Iterable[Iterable[str]]) -> dict[str, float]:
        """The score of each phrase that occurs in the sentences."""
        found = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in found if score is not None}

    def _contents(self) -> NativeFile:
        if (scoring := _name_of(self.scoring)) is None and isinstance(self, Phrases):
            advice = "define it with def at the top of a module, or save what freeze() returns"
            refuse("saving a scoring function that has no name", advice)
        state = vars(self) | {"scoring": scoring, "connector_words": sorted(self.connector_words)}
        try:
            return NativeFile(_KIND, {}, {"state": json_tensor(state, default=np.generic.item)})
        except TypeError as error:
            refuse("saving an attribute of phrases that JSON cannot hold", str(error))

    @classmethod
    def _from_file(cls, file: NativeFile) -> Self:
        if file.kind != _KIND:
            raise FormatError(f"{file.name} holds {file.kind}, so {cls.__name__} cannot load it")
        state = file.decoded("state")
        name = state["scoring"]
        return cast(Self, restored(state, name and _scorer_named(name), file.name))


@explaining_types()
class Phrases(_Joiner):
    """gensim's `Phrases`, which finds the pairs of words that belong together, counted by fastvec.

    Args:
        sentences: Lists of tokens. With None, call `add_vocab` later.
        min_count: Rarer pairs are never phrases.
        threshold: The score that a phrase must exceed.
        max_vocab_size: The most words and pairs to keep counts of. The rarest are dropped.
        delimiter: What joins the words of a phrase.
        progress_per: Has no effect.
        scoring: "default", "npmi", or a function with the arguments of `original_scorer`.
        connector_words: Words such as "of", which can be inside a phrase but not at its ends.

    Raises:
        SettingError: A setting is out of its range, or `scoring` lacks an argument.

    Example:
        >>> from fastvec.integrations.gensim.models import Phrases
        >>> phrases = Phrases([["new", "york"]] * 9, threshold=0.1)
        >>> phrases[["in", "new", "york"]]
        ['in', 'new_york']
    """

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Callable[..., float] = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        if not callable(scoring) and scoring not in SCORERS:
            raise SettingError(f"scoring must be 'default', 'npmi' or a function, not {scoring!r}")
        if callable(scoring):
            _check_scorer(scoring)
        if not isinstance(delimiter, str):
            raise SettingError(f"delimiter must be a string, not {delimiter!r}")
        if number("min_count", min_count) <= 0 or (
            number("threshold", threshold) <= 0 and scoring == "default"
        ):
            raise SettingError("min_count, and threshold for the default scoring, must be above 0")
        if scoring == "npmi" and abs(threshold) > 1:
            raise SettingError(f"threshold must be from -1 to 1 for NPMI, not {threshold}")
        self.min_count, self.threshold, self.delimiter = min_count, threshold, delimiter
        self.scoring = scoring if callable(scoring) else SCORERS[scoring]
        self.connector_words = frozenset(as_tokens(connector_words))
        self.max_vocab_size = most("max_vocab_size", max_vocab_size)
        self.vocab: dict[str, int] = {}  # the counts of words and of pairs
        self.corpus_word_count = 0
        if sentences is not None:
            self.add_vocab(sentences)

    def add_vocab(self, sentences: Any) -> None:
        """Add the counts of more text."""
        corpus, vocab = read_sentences(sentences, None, -1), self.vocab
        for words, count in self._count(corpus):
            key = self.delimiter.join(words)
            vocab[key] = vocab.get(key, 0) + count
        self.corpus_word_count += corpus.n_tokens
        if self.max_vocab_size is not None and len(vocab) > self.max_vocab_size:
            highest_dropped = sorted(vocab.values())[-self.max_vocab_size - 1]
            self.vocab = {key: count for key, count in vocab.items() if count > highest_dropped}

    def _count(self, corpus: Corpus) -> Iterator[tuple[Iterable[str], int]]:
        """Words, pairs of neighbours, and pairs that have only connector words between them."""
        words, stream = np.array(list(map(str, corpus.vocabulary.words)), object), inner(corpus)
        is_content = np.array([word not in self.connector_words for word in words], bool)
        frequencies = corpus.vocabulary.counts[is_content].tolist()
        yield from zip(zip(words[is_content]), frequencies, strict=True)
        if len(words) == 0:
            return
        pairs = count_pairs(stream, thread_count(None)).view().tocoo()
        kept = is_content[pairs.row] & is_content[pairs.col]
        both = zip(words[pairs.row[kept]], words[pairs.col[kept]], strict=True)
        yield from zip(both, pairs.data[kept].astype(int).tolist(), strict=True)
        if self.connector_words:
            places = np.flatnonzero(is_content[stream.ids])
            in_one_line = np.diff(stream.offsets.searchsorted(places, "right")) == 0
            bridged = np.flatnonzero((np.diff(places) > 1) & in_one_line)
            spans = zip(places[bridged].tolist(), places[bridged + 1].tolist(), strict=True)
            counts = Counter(stream.ids.data[start : end + 1].tobytes() for start, end in spans)
            yield from ((words[np.frombuffer(ids, np.uint32)], n) for ids, n in counts.items())

    @property
    def _candidates(self) -> Container[str]:
        return self.vocab

    def _score(self, phrase: str, first: str, last: str) -> float:
        vocab = self.vocab
        if not (together := vocab[phrase]) or first not in vocab or last not in vocab:
            return -math.inf
        return self.scoring(
            worda_count=vocab[first],
            wordb_count=vocab[last],
            bigram_count=together,
            len_vocab=len(vocab),
            min_count=self.min_count,
            corpus_word_count=self.corpus_word_count,
        )

    def export_phrases(self) -> dict[str, float]:
        """Every phrase's score. One that can be made in several ways has the best of theirs."""
        rare_can_pass = self.scoring not in SCORERS.values() or self.threshold < 0
        fewest, found = 0 if rare_can_pass else self.min_count, {}
        for key, count in self.vocab.items():
            if count >= fewest and self.delimiter in key and (ways := _ways(self, key)):
                found[key] = max(ways.values())
        return found

    def freeze(self) -> "FrozenPhrases":
        """The phrases alone, as `FrozenPhrases`."""
        return FrozenPhrases(self)

    def __str__(self) -> str:
        return f"Phrases<{len(self.vocab)} vocab, threshold={self.threshold}>"


@explaining_types()
class FrozenPhrases(_Joiner):
    """gensim's `FrozenPhrases`: the phrases without the counts, which is smaller and cannot learn.

    Args:
        phrases_model: The `Phrases` to take them from.

    Example:
        >>> from fastvec.integrations.gensim.models.phrases import FrozenPhrases, Phrases
        >>> frozen = FrozenPhrases(Phrases([["new", "york"]] * 9, threshold=0.1))
        >>> list(frozen.phrasegrams)
        ['new_york']
    """

    # For a phrase of several delimiters: `_ways`. Older files have none, and join in every way.
    _ways: Mapping[str, dict[str, float]] = MappingProxyType({})

    def __init__(self, phrases_model: Phrases) -> None:
        self.phrasegrams, self.min_count = phrases_model.export_phrases(), phrases_model.min_count
        for name in ("threshold", "delimiter", "scoring", "connector_words"):
            setattr(self, name, getattr(phrases_model, name))
        longer = (key for key in self.phrasegrams if len(_places(key, self.delimiter)) > 1)
        self._ways = {key: _ways(phrases_model, key) for key in longer}

    @property
    def _candidates(self) -> Container[str]:
        return self.phrasegrams

    def _score(self, phrase: str, first: str, last: str) -> float:
        score, ways = self.phrasegrams[phrase], self._ways.get(phrase)
        if not ways or score != max(ways.values()):  # programs add phrases, and set scores
            return score
        return ways.get(_way(first, last), -math.inf)

    def __str__(self) -> str:
        return f"FrozenPhrases<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"


def _places(key: str, delimiter: str) -> list[int]:
    places = [key.find(delimiter)]
    while places[-1] >= 0:
        places.append(key.find(delimiter, places[-1] + 1))
    return places[:-1]


def _way(first: str, last: str) -> str:
    """Which of a phrase's delimiters end its first token and start its last."""
    return f"{len(first)} {len(last)}"


def _ways(phrases: Phrases, key: str) -> dict[str, float]:
    """The score of each way to join `key`. Tokens may hold the delimiter too, so new_york_times
    can be new_york and times, or new and york_times."""
    delimiter, connectors, found = phrases.delimiter, phrases.connector_words, {}
    places = _places(key, delimiter)
    for place in places:
        if (first := key[:place]) not in phrases.vocab or first in connectors:
            continue
        between: dict[int, list[str]] = {place + len(delimiter): []}  # by where the last starts
        for end in places if connectors else ():
            for start in [each for each in between if each < end and key[each:end] in connectors]:
                between[end + len(delimiter)] = [*between[start], key[start:end]]
        for start, words in between.items():
            _, score = phrases.score_candidate(first, last := key[start:], words)
            if score is not None and last not in connectors:
                found[_way(first, last)] = score
    return found


def restored(state: dict[str, Any], scorer: Callable[..., float] | None, file: str) -> _Joiner:
    """From a file's attributes, in which `scoring` is a name. `scorer` is what was found for it."""
    is_frozen, name = "vocab" not in state, state["scoring"]
    if scorer is None and name is not None:
        scorer = partial(_not_found, name)
        if not is_frozen:
            warn(f"{file} scores with {name!r}, which load does not import; set `scoring` to it")
    result: _Joiner = object.__new__(FrozenPhrases if is_frozen else Phrases)
    vars(result).update(state, scoring=scorer, connector_words=frozenset(state["connector_words"]))
    return result


def lacks_scorer(loaded: object) -> bool:
    return getattr(vars(loaded).get("scoring"), "func", None) is _not_found


Phraser = FrozenPhrases
