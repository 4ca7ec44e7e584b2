"""Collocations, such as new_york (Mikolov et al. 2013)."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus, as_corpus, corpus_like
from fastvec.corpus.counting import SparseRows, Window, count_cooccurrences
from fastvec.corpus.phrase_table import Pass, PhraseTable, as_pass
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Splitter, Text, Token, Tokenizer
from fastvec.corpus.vocabulary import frequent_words
from fastvec.errors import SettingError, warn
from fastvec.formats.native import NativeFile, blaming
from fastvec.models.base import Model
from fastvec.settings import OneOf, Real, Whole, checked_settings, setting
from fastvec.vectors.search import Doubles

_THRESHOLDS = {"word2phrase": 100.0, "npmi": 0.5}
_NEXT_WORD = Window(1, "right", "flat", positional=False, markers=False, sample=0, seed=0)


def count_pairs(corpus: Corpus, n_threads: int) -> SparseRows:
    """How often each word (a column) follows each. Rare ones count, so none meet across them."""
    n_words = len(corpus.vocabulary)
    return count_cooccurrences(corpus._stream, n_words, _NEXT_WORD, corpus._budget, n_threads)


def _delimiter(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise SettingError(f"{name} must be a string, not {value!r}")
    return value


@dataclass(frozen=True)
class Found:
    settings: dict[str, Any]
    tokenizer: Tokenizer
    scores: Doubles  # of the pairs in its last passes, in their order

    def description(self) -> dict[str, Any]:
        return {"text": self.tokenizer.describe()}

    def tensors(self) -> dict[str, NDArray[Any]]:
        return self.tokenizer.tensors() | {"scores": self.scores.astype(np.float32)}

    def facts(self) -> dict[str, Any]:
        return {"keys": len(self.scores)}


@dataclass(kw_only=True, eq=False, repr=False)
class Phrases(Model[Found]):
    """Finds pairs of neighbouring words that belong together, and joins each into one token."""

    _kind = _keys_are = "phrases"

    min_count: int = setting(5, Whole(0), "Never join a pair that occurs less often.")
    scoring: str = setting(
        "word2phrase", OneOf(tuple(_THRESHOLDS)), "That tool's score, or normalised PMI."
    )
    threshold: float | None = setting(
        None, Real(-1), "Join pairs that score more.  [default: 100; for NPMI 0.5]"
    )
    passes: int = setting(1, Whole(1, 10), "Each further one can join phrases into longer ones.")
    delimiter: str = setting("_", _delimiter, "What goes between a phrase's words.")

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.scoring == "npmi" and (self.threshold or 0) >= 1:
            raise SettingError(f"threshold must be under 1 for NPMI, not {self.threshold}")

    def fit(self, source: Corpus | Source) -> Self:
        """Find the phrases of a `Corpus`, or of anything that `Corpus` takes."""
        self.fit_transform(source)
        return self

    def fit_transform(self, source: Corpus | Source) -> Corpus:
        """Also return a new corpus with them joined. A model that is trained on that corpus joins
        the same phrases in later texts."""
        settings, scores = self._check_run(), []
        corpus = as_corpus(source, self.workers)
        frequent_words(corpus.vocabulary, self.min_count, None)  # refuses a corpus that has none
        for _ in range(self.passes):
            pairs, pair_scores = self._find_pairs(corpus)
            corpus = corpus._joined([pairs], self._n_threads)
            scores.append(pair_scores)
        self._fitted = Found(settings, corpus._tokenizer, np.concatenate(scores))
        return corpus

    def transform(self, source: Corpus | Source) -> Corpus:
        """A corpus of other text with the same phrases joined. Unless it is a `Corpus` already, it
        is cut as the first was."""
        tokenizer = self._learned.tokenizer
        source = corpus_like(tokenizer.with_phrases(PhraseTable()), source, self.workers)
        if source._tokenizer.describe() != tokenizer.describe():
            warn("this corpus was not cut as the phrases' own was, so some may be missed")
        passes, done = tokenizer.phrases.passes, source._tokenizer.phrases.passes
        to_do = passes[len(done) :] if passes[: len(done)] == done else passes
        return source._joined(to_do, self._n_threads)

    def tokenize(self, text: Text) -> list[Token]:
        """The same for one text."""
        return self._learned.tokenizer(text)

    @property
    def scores(self) -> dict[str, float]:
        """Each phrase's score, the highest first."""
        found, scores = self._learned, dict[str, float]()
        passes = found.tokenizer.phrases.passes[-found.settings["passes"] :]
        phrases = [each for pairs in passes for rest in pairs.values() for each in rest.values()]
        for place in np.argsort(-found.scores, kind="stable").tolist():
            scores.setdefault(phrases[place], float(found.scores[place]))
        return scores

    def _find_pairs(self, corpus: Corpus) -> tuple[Pass, Doubles]:
        words, counts = corpus.vocabulary.words, corpus.vocabulary.counts.astype(float)
        matrix = count_pairs(corpus, self._n_threads)
        threshold = _THRESHOLDS[self.scoring] if self.threshold is None else self.threshold
        triples, all_scores = [], []
        for _, entries, _ in matrix.blocks():
            places = entries.start + np.flatnonzero(matrix.values[entries] >= self.min_count)
            firsts = np.searchsorted(matrix.starts, places, "right") - 1
            seconds, together = matrix.columns[places], matrix.values[places].astype(float)
            by_chance = counts[firsts] * counts[seconds] / corpus.n_tokens
            if self.scoring == "npmi":
                scores = np.log(together / by_chance) / np.log(corpus.n_tokens / together)
            else:
                scores = (together - self.min_count) / by_chance
            kept = scores > threshold
            for a, b in zip(firsts[kept].tolist(), seconds[kept].tolist(), strict=True):
                triples.append((words[a], words[b], f"{words[a]}{self.delimiter}{words[b]}"))
            all_scores.append(scores[kept].astype(np.float32))
        return as_pass(triples), np.concatenate(all_scores, dtype=float)

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        with blaming(file.name):
            model = cls(**file.description["settings"])
        tokenizer = Tokenizer.from_native(file, splitter)
        passes = tokenizer.phrases.passes[-model.passes :]
        n_pairs = sum(len(rest) for pairs in passes for rest in pairs.values())
        scores = file.tensor("scores", np.float32, n_pairs).astype(float)
        model._fitted = Found(checked_settings(model), tokenizer, scores)
        return model
