"""Back-off n-gram language models."""

import io
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

from fastvec._base.facade import attach
from fastvec._base.machine import thread_count
from fastvec._base.settings import OneOf, Real, Whole, setting
from fastvec._base.types import Doubles, Floats, Ids, Settings, Splitter, Token
from fastvec._ngrams import MAX_ORDER, PlainScorer
from fastvec.engine.learned import Learned
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.arpa import ArpaReader, check_arpa_keys, is_arpa, write_arpa
from fastvec.formats.kenlm import is_kenlm, read_kenlm
from fastvec.formats.native import NativeFile
from fastvec.formats.output import Format
from fastvec.models import common
from fastvec.models.kind import Command, declare
from fastvec.models.language.base import LanguageModel
from fastvec.models.language.counts import ARRAY_SHARE, count_ngrams
from fastvec.models.language.estimation import Estimator
from fastvec.models.language.lexicon import SPACE, UNITS, Lexicon
from fastvec.models.language.listed import CAPITAL_UNKNOWN, trie_of_sections
from fastvec.models.language.probing import HashedKeys, HashedNgrams
from fastvec.models.language.smoothing import SMOOTHINGS
from fastvec.models.language.trie import NgramTrie
from fastvec.text.corpus import Source, stream_of
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary
from fastvec.vectors.keys import KeyIndex, StoredKeyIndex, encode_key


def _thresholds(name: str, value: Any) -> int | tuple[int, ...]:
    """One count, or one for each order; as text, with commas."""
    if isinstance(value, str):
        texts = value.replace(",", " ").split()
        parts = [int(each) if each.isdecimal() else each for each in texts]
        value = parts[0] if len(parts) == 1 else parts
    if not isinstance(value, list | tuple):
        return Whole(0, 2**32 - 1)(name, value)
    counts = tuple(Whole(0, 2**32 - 1)(name, each) for each in value)
    if counts[:1] != (0,) or any(later < earlier for earlier, later in pairwise(counts)):
        raise SettingError(
            f"{name} must start with 0, for the unigrams that min_count prunes, and never fall; "
            f"not {value!r}"
        )
    return counts


@dataclass(frozen=True, eq=False)
class LearnedNgrams(Learned):
    kind = "ngram"
    formats: ClassVar = ("native", "arpa")

    lexicon: Lexicon
    ngrams: NgramTrie | HashedNgrams

    @property
    def text_settings(self) -> TextSettings:
        return self.lexicon.text_settings

    @cached_property
    def plain(self) -> PlainScorer | None:
        return PlainScorer(table, self.ngrams.native) if (table := self.lexicon.table) else None

    def log_probabilities(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        return self.ngrams.score(text, n_threads, bos)

    def distribution(self, context: Ids) -> Doubles:
        return self.ngrams.distribution(context)

    def facts(self) -> dict[str, Any]:
        own = {"n_ngrams": self.ngrams.sizes, "text": self.text_settings.describe()}
        return self.lexicon.index.facts() | own

    def contents(self) -> NativeFile:
        return self._file(self.lexicon.index.tensors() | self.ngrams.tensors())

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        known = {name: settings[name] for name in file.description["settings"]}
        cutting = TextSettings.read(file, tokenizer), settings["unit"]
        if hashed := HashedNgrams.held_by(file):
            return cls(known, Lexicon(HashedKeys(hashed), *cutting), hashed)
        (lexicon := Lexicon(StoredKeyIndex(file), *cutting)).check_markers(file.name)
        return cls(known, lexicon, NgramTrie.read(file, settings["order"], len(lexicon.index)))

    @classmethod
    def check_keys(cls, keys: list[Token], chosen: Format, settings: Settings) -> None:
        if settings["unit"] == "character":
            keys = list(set("".join(map(str, keys))) - {" "})
        check_arpa_keys(list(map(encode_key, keys)))

    def export(self, name: str, chosen: Format, n_threads: int) -> None:
        if not isinstance(trie := self.ngrams, NgramTrie):
            raise FormatError(
                f"cannot write {name}: a KenLM binary holds only hashes of its n-grams, which "
                "cannot be listed; end the name in .fv"
            )
        keys, is_plain = self.lexicon.index.keys, self.text_settings.cuts_like(TextSettings())
        if not is_plain or any(isinstance(key, int) for key in keys):
            warn(
                f"{name} cannot hold how text is cut, or integer tokens, so it takes only words "
                "that are already spelt as its own; a .fv file keeps both"
            )
        _warn_of_two_unknowns(name, keys)
        write_arpa(name, list(map(encode_key, keys)), trie.native, trie.sizes, n_threads)


def _warn_of_two_unknowns(name: str, keys: list[Token]) -> None:
    if CAPITAL_UNKNOWN in keys:
        warn(
            f"{name} has both <unk> and <UNK>, which are two words here but one in KenLM, so the "
            "scores will differ; a model that fastvec trains afresh has only <unk>"
        )


def _lexicon_of(stream: Stream, settings: Settings) -> Lexicon:
    """Without <UNK>, which is then unknown here as it is in KenLM."""
    seen = stream.vocabulary
    if settings["unit"] == "word" and CAPITAL_UNKNOWN in seen.words:
        words: list[Token] = ["<unk>" if each == CAPITAL_UNKNOWN else each for each in seen.words]
        stream = replace(stream, vocabulary=Vocabulary(words, seen.counts))
    return Lexicon.of(stream, settings)


def _read_arpa(stream: io.BufferedReader, name: str) -> tuple[KeyIndex, NgramTrie]:
    reader = ArpaReader(stream, name)
    words: list[Token] = [word.decode("utf-8", "surrogateescape") for word in reader.words]
    keys, trie = trie_of_sections(name, words, reader.unigrams, reader.higher_orders())
    _warn_of_two_unknowns(name, keys)
    return KeyIndex(keys), trie


def _is_foreign(head: bytes) -> bool:
    return is_kenlm(head) or is_arpa(head)


def _read_foreign(
    stream: io.BufferedReader, name: str, tokenizer: Splitter | None, mmap: bool
) -> "NGramLM":
    ngrams: NgramTrie | HashedNgrams
    if is_kenlm(stream.peek()):
        index: KeyIndex = HashedKeys(ngrams := HashedNgrams(read_kenlm(stream, name, mmap)))
    else:
        index, ngrams = _read_arpa(stream, name)
    is_spelt = index.find(SPACE) and all(len(str(k)) == 1 for k in index.keys[3:] if k != SPACE)
    # The file does not say how it was smoothed or pruned.
    known: Settings = {"order": len(ngrams.sizes), "unit": "character" if is_spelt else "word"}
    lexicon = Lexicon(index, TextSettings.of(tokenizer or "whitespace"), known["unit"])
    return attach(NGramLM(**known), LearnedNgrams(known, lexicon, ngrams))


def _check(settings: Settings) -> None:
    if isinstance(prune := settings["prune"], tuple) and len(prune) > settings["order"]:
        raise SettingError(f"prune has {len(prune)} counts, but order is {settings['order']}")


@declare(
    LearnedNgrams,
    Command("ngram", "Train an n-gram language model."),
    check=_check,
    foreign=(_is_foreign, _read_foreign),
)
class NGramLM(LanguageModel[LearnedNgrams]):
    """A language model that predicts each word from counts of short runs of words, or n-grams.

    Use it to score how natural a sentence is, or to filter text by perplexity. At its defaults it
    is smoothed as KenLM's models are. `load` opens ARPA files and KenLM's binary files as this
    class, and `save` can write ARPA. Words that the model lacks count as "<unk>".

    Example:
        >>> model = fastvec.NGramLM(order=2).fit(["the cat sat", "the cat ran", "a dog sat"])
        >>> model.score("the cat sat") > model.score("sat cat the")
        True
        >>> model.next_words("the", topn=1)
        [('cat', ...)]
        >>> model.save("model.arpa")
    """

    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    order: int = setting(
        3,
        Whole(1, MAX_ORDER),
        "The length of the longest n-gram. At 3, a word is predicted from the two before it.",
    )
    smoothing: str = setting(
        "kneser-ney",
        OneOf(SMOOTHINGS),
        "How n-grams that were never seen get a probability. kneser-ney is usually the best, "
        "and mle gives them none.",
    )
    k: float = setting(1.0, Real(1e-9, 1e9), "What add-k smoothing adds to every count.")
    prune: int | str | tuple[int, ...] | list[int] = setting(
        0,
        _thresholds,
        "Drop n-grams of two or more words that occur at most this often. A list, such as "
        "0,0,1, gives a count for each length.",
    )
    unit: str = setting("word", OneOf(UNITS), "Whether the model predicts words or characters.")

    def fit(self, source: Source) -> Self:
        """Train from scratch, by counting the n-grams of some text.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes. Each document that is not empty is
                one sentence.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times.
        """
        settings, n_threads = self._checked(), thread_count(self.workers)
        lexicon = _lexicon_of(stream := stream_of(source, self.workers), settings)
        budget, n_units = stream.budget, len(lexicon.index)
        text = lexicon.frame(stream, keeps_empty=False, budget=budget.share(ARRAY_SHARE)).text
        del stream
        given = settings["prune"] if isinstance(self.prune, tuple) else (0, self.prune)
        prune = [*given, *given[-1:] * self.order]
        estimator = Estimator(self.smoothing, self.k, prune, n_units - 1, budget, n_threads)
        levels = estimator.levels(count_ngrams(text, n_units, self.order, budget, n_threads))
        self._inner = LearnedNgrams(settings, lexicon, NgramTrie(levels))
        return self

    @property
    def n_ngrams(self) -> list[int]:
        """How many n-grams the model holds of each length, starting with single words."""
        return self._learned.ngrams.sizes
