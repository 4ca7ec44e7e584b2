"""Back-off n-gram language models."""

import io
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

from numpy.typing import NDArray

from fastvec._ngrams import MAX_ORDER
from fastvec.corpus.corpus import Corpus, as_corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Splitter, Token, Tokenizer
from fastvec.errors import SettingError, warn
from fastvec.formats.arpa import ArpaReader, write_arpa
from fastvec.formats.native import NativeFile, blaming
from fastvec.formats.output import Format
from fastvec.language.counts import ARRAY_SHARE, count_ngrams
from fastvec.language.estimation import Estimator
from fastvec.language.lexicon import SPACE, UNITS, Ids, Lexicon
from fastvec.language.listed import trie_of_sections
from fastvec.language.smoothing import SMOOTHINGS
from fastvec.language.trie import NgramTrie
from fastvec.models.base import CorpusModel
from fastvec.models.language_model import LanguageModel
from fastvec.settings import OneOf, Real, Whole, inherited, setting
from fastvec.vectors.keys import KeyIndex, StoredKeyIndex, encode_key
from fastvec.vectors.search import Doubles, Floats


def _thresholds(name: str, value: Any) -> int | tuple[int, ...]:
    """One count, or one for each order; as text, with commas."""
    if isinstance(value, str):
        parts = [
            int(each) if each.isdecimal() else each for each in value.replace(",", " ").split()
        ]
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


@dataclass(frozen=True)
class Ngrams:
    settings: dict[str, Any]
    lexicon: Lexicon
    trie: NgramTrie

    def description(self) -> dict[str, Any]:
        return {"text": self.lexicon.tokenizer.describe()}

    def tensors(self) -> dict[str, NDArray[Any]]:
        return self.lexicon.index.tensors() | self.lexicon.tokenizer.tensors() | self.trie.tensors()

    def facts(self) -> dict[str, Any]:
        return self.lexicon.index.facts() | {
            "n_ngrams": [len(each.words) for each in self.trie.levels]
        }


@dataclass(kw_only=True, eq=False, repr=False)
class NGramLM(CorpusModel[Ngrams], LanguageModel):
    """Predicts each word, or character, from the few before it. Rarer words become "<unk>"."""

    _kind = "ngram"
    _formats: ClassVar = ("native", "arpa")

    min_count: int = inherited(CorpusModel, "min_count", 1)
    order: int = setting(3, Whole(1, MAX_ORDER), "Units in the longest n-gram.")
    smoothing: str = setting(
        "kneser-ney",
        OneOf(SMOOTHINGS),
        "Interpolated modified Kneser-Ney, Katz back-off, add-k, or none.",
    )
    k: float = setting(1.0, Real(1e-9, 1e9), "What add-k adds to every count.")
    prune: int | str | tuple[int, ...] | list[int] = setting(
        0, _thresholds, "Drop n-grams seen at most this often; or a count for each order: 0,0,1."
    )
    unit: str = setting("word", OneOf(UNITS), "What is predicted.")

    def _check_settings(self) -> None:
        super()._check_settings()
        if isinstance(self.prune, tuple) and len(self.prune) > self.order:
            raise SettingError(f"prune has {len(self.prune)} counts, but order is {self.order}")

    def fit(self, source: Corpus | Source) -> Self:
        """Train from scratch on a `Corpus`, or on anything that `Corpus` takes. Each document that
        is not empty is a sentence."""
        settings, n_threads = self._check_run(), self._n_threads
        corpus = as_corpus(source, self.workers)
        lexicon = Lexicon.of(corpus, self.unit, self.min_count, self.max_vocab)
        budget, n_units = corpus._budget, len(lexicon.index)
        text = lexicon.frame(
            corpus._stream, keeps_empty=False, budget=budget.share(ARRAY_SHARE)
        ).text
        del corpus
        given = settings["prune"] if isinstance(self.prune, tuple) else (0, self.prune)
        thresholds = [*given, *given[-1:] * self.order]
        estimator = Estimator(self.smoothing, self.k, thresholds, n_units - 1, budget, n_threads)
        levels = estimator.levels(count_ngrams(text, n_units, self.order, budget, n_threads))
        self._fitted = Ngrams(settings, lexicon, NgramTrie(levels))
        return self

    @property
    def n_ngrams(self) -> list[int]:
        """How many the model holds of each order."""
        return [len(level.words) for level in self._learned.trie.levels]

    @property
    def _lexicon(self) -> Lexicon:
        return self._learned.lexicon

    def _log_probabilities(self, text: Ids) -> Floats:
        return self._learned.trie.score(text, self._n_threads)

    def _distribution(self, context: Ids) -> Doubles:
        return self._learned.trie.distribution(context)

    def _export(self, name: str, chosen: Format) -> None:
        keys, tokenizer = self._lexicon.index.keys, self._lexicon.tokenizer
        if not tokenizer.cuts_like(Tokenizer()) or any(isinstance(key, int) for key in keys):
            warn(
                f"{name} cannot hold how text is cut, or integer tokens, so it takes only words "
                "that are already spelt as its own; a .fv file keeps both"
            )
        words = [encode_key(key) for key in keys]
        write_arpa(name, words, self._learned.trie.native, self.n_ngrams, self._n_threads)

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        with blaming(file.name):
            model = cls(**file.description["settings"])
        lexicon = Lexicon(StoredKeyIndex(file), Tokenizer.from_native(file, splitter), model.unit)
        lexicon.check_markers(file.name)
        trie = NgramTrie.from_native(file, model.order, len(lexicon.index))
        settings = {name: getattr(model, name) for name in file.description["settings"]}
        model._fitted = Ngrams(settings, lexicon, trie)
        return model

    @classmethod
    def _from_arpa(cls, stream: io.BufferedReader, name: str, splitter: Splitter | None) -> Self:
        reader = ArpaReader(stream, name)
        words: list[Token] = [word.decode("utf-8", "surrogateescape") for word in reader.words]
        keys, trie = trie_of_sections(name, words, reader.unigrams, reader.higher_orders())
        is_spelt = SPACE in keys and all(len(str(key)) == 1 for key in keys[3:] if key != SPACE)
        model = cls(order=len(trie.levels), unit="character" if is_spelt else "word")
        lexicon = Lexicon(KeyIndex(keys), Tokenizer(splitter or "whitespace"), model.unit)
        # The file does not say how it was smoothed or pruned.
        model._fitted = Ngrams({"order": model.order, "unit": model.unit}, lexicon, trie)
        return model
