"""Weighted averages of language models."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec._ngrams import START, UNKNOWN
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile, blaming
from fastvec.language.lexicon import Ids, Lexicon
from fastvec.models.base import Model
from fastvec.models.language_model import LanguageModel
from fastvec.models.neural_lm import NeuralLM
from fastvec.models.ngram_lm import NGramLM
from fastvec.settings import Real, checked_settings
from fastvec.vectors.encoding import find_rows
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.search import Doubles, Floats

Part: TypeAlias = "NGramLM | NeuralLM | MixtureLM"

_MAX_TUNING_STEPS = 1000


@dataclass(frozen=True)
class Mixed:
    settings: dict[str, Any]
    models: list[Part]
    weights: list[float]

    @cached_property
    def lexicon(self) -> Lexicon:
        """Every word that any of the models has."""
        keys = dict.fromkeys(key for model in self.models for key in model._lexicon.index.keys)
        return replace(self.models[0]._lexicon, index=KeyIndex(list(keys)))

    @cached_property
    def translations(self) -> list[tuple[Ids, Doubles]]:
        """For each model: its own id for each word, and the word's share of that id's probability.

        Words that it lacks share that of "<unk>" evenly, so the mixture still sums to one.
        """
        keys = self.lexicon.index.keys
        tables = [find_rows(model._lexicon.index, keys, UNKNOWN) for model in self.models]
        return [(ids.astype(np.uint32), 1 / np.bincount(ids)[ids]) for ids in tables]

    def description(self) -> dict[str, Any]:
        parts = [{"kind": each._kind, "description": each._description()} for each in self.models]
        return {"weights": self.weights, "models": parts}

    def tensors(self) -> dict[str, NDArray[Any]]:
        return {
            f"{number}.{name}": tensor
            for number, model in enumerate(self.models)
            for name, tensor in model._learned.tensors().items()
        }

    def facts(self) -> dict[str, Any]:
        return self.lexicon.index.facts() | {"models": [each._kind for each in self.models]}


class MixtureLM(Model[Mixed], LanguageModel):
    """Trained language models, mixed with these weights: equal ones, unless `fit` tunes them."""

    _kind = "mixture"

    def __init__(
        self,
        models: Iterable[Part],
        weights: Iterable[float] | None = None,
        *,
        workers: int | None = None,
    ) -> None:
        super().__init__(workers=workers)
        # Copies that share the arrays, so that fitting a model again does not change the mixture.
        parts = [copy.copy(model) for model in models] if isinstance(models, Iterable) else []
        if len(parts) < 2 or not all(isinstance(each, LanguageModel) for each in parts):
            raise SettingError("models must be a list of two or more language models")
        first = parts[0]._lexicon
        for other in (each._lexicon for each in parts[1:]):
            if other.unit != first.unit or not other.tokenizer.cuts_like(first.tokenizer):
                raise SettingError(
                    "the models must share their unit, tokenizer, lowercase, stopwords and phrases"
                )
        given = [1] * len(parts) if weights is None else weights
        shares = [Real(0)("weights", each) for each in given] if isinstance(given, Iterable) else []
        if len(shares) != len(parts) or sum(shares) == 0:
            raise SettingError("weights must have a number for each model, and not only zeros")
        self._fitted = Mixed(checked_settings(self), parts, [w / sum(shares) for w in shares])

    @property
    def models(self) -> list[Part]:
        return list(self._learned.models)

    @property
    def weights(self) -> list[float]:
        return list(self._learned.weights)

    def fit(self, source: Corpus | Source) -> Self:
        """Choose the weights that make held-out text likeliest, by expectation maximisation."""
        text = self._sentences(source).text
        table = self._probabilities(text)[:, text != START]
        table = table[:, table.any(axis=0)]
        if table.size == 0:
            raise CorpusError("the held-out text has no words to tune the weights on")
        weights = np.full(len(table), 1 / len(table))
        for _ in range(_MAX_TUNING_STEPS):
            before, weights = weights, weights * (table / (weights @ table)).mean(axis=1)
            if np.abs(weights - before).max() < 1e-7:
                break
        self._fitted = replace(self._learned, weights=weights.tolist())
        return self

    @property
    def _lexicon(self) -> Lexicon:
        return self._learned.lexicon

    def _parts(self) -> list[tuple[Part, Ids, Doubles]]:
        for model in self._learned.models:
            model.workers = self.workers
        pairs = zip(self._learned.models, self._learned.translations, strict=True)
        return [(model, *translation) for model, translation in pairs]

    def _probabilities(self, text: Ids) -> Doubles:
        """A row for each model."""
        return np.array(
            [
                10 ** model._log_probabilities(ids[text]).astype(np.float64) * shares[text]
                for model, ids, shares in self._parts()
            ]
        )

    def _log_probabilities(self, text: Ids) -> Floats:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log10(self.weights @ self._probabilities(text)), np.float32)

    def _distribution(self, context: Ids) -> Doubles:
        rows = [
            model._distribution(ids[context])[ids] * share for model, ids, share in self._parts()
        ]
        return np.asarray(self.weights @ np.array(rows))

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        kinds: dict[str, Any] = {each._kind: each for each in (NGramLM, NeuralLM, MixtureLM)}
        with blaming(file.name):
            models = [
                kinds[part["kind"]]._from_native(replace(file.section(f"{n}."), **part), splitter)
                for n, part in enumerate(file.description["models"])
            ]
            return cls(models, file.description["weights"], **file.description["settings"])

    def __repr__(self) -> str:
        pairs = zip(self.weights, self.models, strict=True)
        return f"<MixtureLM of {' + '.join(f'{weight:.3f} {model!r}' for weight, model in pairs)}>"
