"""Weighted averages of language models."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any, Self, TypeAlias

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.settings import Real
from fastvec._base.types import Doubles, Floats, Ids, Settings, Splitter
from fastvec._ngrams import START
from fastvec.engine.learned import Learned
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.models.base import learned_by, settings_of
from fastvec.models.kind import declare
from fastvec.models.language.base import LanguageModel, Scorer, scorer_of
from fastvec.models.language.lexicon import Lexicon
from fastvec.models.loading import model_of
from fastvec.text.corpus import Source
from fastvec.text.settings import TextSettings
from fastvec.vectors.keys import KeyIndex

Member: TypeAlias = LanguageModel[Any]

_MAX_TUNING_STEPS = 1000


def _check_spellings(lexicons: list[Lexicon]) -> None:
    """Models from before and after a rule was corrected can mix, unless it touches their words."""
    for one, other in permutations(lexicons, 2):
        for key in one.index.keys:
            if other.text_settings.normalized(key) != key:
                raise SettingError(
                    f"the models do not all spell {key!r} alike; train them all with "
                    f"tokenizer={one.text_settings.tokenizer.rule!r}"
                )


@dataclass(frozen=True, eq=False)
class Mixture(Learned):
    kind = "mixture"

    models: list[Member]
    weights: list[float]

    def __post_init__(self) -> None:
        if len(self.models) < 2 or not all(isinstance(each, LanguageModel) for each in self.models):
            raise SettingError("models must be a list of two or more language models")
        first, *others = (scorer_of(model).lexicon for model in self.models)
        is_alike = first.text_settings.cuts_like
        if not all(each.unit == first.unit and is_alike(each.text_settings) for each in others):
            raise SettingError(
                "the models must share their unit, tokenizer, lowercase, stopwords and phrases, "
                "and clean, stem and drop words alike"
            )
        if any(
            each.text_settings.tokenizer.rule != first.text_settings.tokenizer.rule
            for each in others
        ):
            _check_spellings([first, *others])
        shares = [Real(0)("weights", each) for each in self.weights]
        if len(shares) != len(self.models) or sum(shares) == 0:
            raise SettingError("weights must have a number for each model, and not only zeros")
        if not math.isclose(sum(shares), 1):  # only a damaged file's can differ
            raise SettingError(f"the weights add up to {sum(shares):g}, and not to 1")

    @property
    def text_settings(self) -> TextSettings:
        return learned_by(self.models[0]).text_settings  # type: ignore[no-any-return]

    @cached_property
    def lexicon(self) -> Lexicon:
        """Every word that any of the models has."""
        own = [scorer_of(model).lexicon for model in self.models]
        keys = dict.fromkeys(key for lexicon in own for key in lexicon.index.keys)
        return replace(own[0], index=KeyIndex(list(keys)))

    @cached_property
    def _parts(self) -> list[tuple[Scorer, Ids, Doubles]]:
        """For each model: its own id for each word, and the word's share of that id's probability.

        Words that it lacks share that of "<unk>" evenly, so the mixture still sums to one.
        """
        scorers = list(map(scorer_of, self.models))
        tables = ((each, each.lexicon.ids(self.lexicon.index.keys)) for each in scorers)
        return [(scorer, ids, 1 / np.bincount(ids)[ids]) for scorer, ids in tables]

    def probabilities(self, text: Ids, n_threads: int, bos: bool = True) -> Doubles:
        """A row for each model."""
        rows = [
            10 ** scorer.log_probabilities(ids[text], n_threads, bos).astype(float) * shares[text]
            for scorer, ids, shares in self._parts
        ]
        return np.array(rows)

    def log_probabilities(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log10(self.weights @ self.probabilities(text, n_threads, bos))
        return np.asarray(logs, np.float32)

    def distribution(self, context: Ids) -> Doubles:
        rows = [each.distribution(ids[context])[ids] * share for each, ids, share in self._parts]
        return np.asarray(self.weights @ np.array(rows))

    def facts(self) -> dict[str, Any]:
        kinds = [learned_by(model).kind for model in self.models]
        return {"weights": self.weights, "models": kinds} | self.lexicon.index.facts()

    def contents(self) -> NativeFile:
        files = [learned_by(model).contents() for model in self.models]
        parts = [{"kind": file.kind, "description": file.description} for file in files]
        whole = NativeFile(self.kind, {"weights": self.weights, "settings": self.settings}, {})
        for number, file in enumerate(files):
            whole = whole.with_more({"models": parts}, file.tensors, f"{number}.")
        return whole

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        with as_damage_to(file.name):
            parts = enumerate(file.description["models"])
            files = [replace(file.section(f"{number}."), **part) for number, part in parts]
            models = [model_of(each, tokenizer) for each in files]
            return cls(settings, models, file.description["weights"])


@declare(Mixture)
class MixtureLM(LanguageModel[Mixture]):
    """A weighted average of trained language models, which often predicts better than any one.

    A mixture can score texts at once. Call `fit` to tune its weights on held-out text. The models
    must cut text into words in the same way, but their vocabularies may differ.

    Args:
        models: Two or more trained language models. Training one of them again later does not
            change the mixture.
        weights: A number for each model. They are scaled to add up to one, and are equal by
            default.

    Raises:
        SettingError: If the models cut text differently, or `weights` does not have a number for
            each model.

    Example:
        >>> models = [fastvec.NGramLM(order=n).fit("train.txt") for n in (1, 3)]
        >>> mixture = fastvec.MixtureLM(models, weights=[1, 3])
        >>> mixture.weights
        [0.25, 0.75]
        >>> perplexity = mixture.fit("valid.txt").perplexity("test.txt")
    """

    def __init__(
        self,
        models: Iterable[Member],
        weights: Iterable[float] | None = None,
        *,
        workers: int | None = None,
    ) -> None:
        self.workers = workers
        # Copies that share the arrays, so that fitting a model again does not change the mixture.
        parts = list(map(copy.copy, models)) if isinstance(models, Iterable) else []
        given = [1] * len(parts) if weights is None else weights
        shares = [Real(0)("weights", each) for each in given] if isinstance(given, Iterable) else []
        self._inner = Mixture(settings_of(self), parts, [w / (sum(shares) or 1) for w in shares])

    @property
    def models(self) -> list[Member]:
        """The language models that are mixed."""
        return list(self._learned.models)

    @property
    def weights(self) -> list[float]:
        """The share that each of `models` has in the mixture. The shares add up to one."""
        return list(self._learned.weights)

    def fit(self, source: Source) -> Self:
        """Choose the weights that make some held-out text likeliest. The models do not change.

        The weights are found by expectation maximisation.

        Args:
            source: Text that none of the models was trained on, as a `Corpus` or anything that
                `Corpus` takes.

        Returns:
            The mixture itself.

        Raises:
            CorpusError: If the text has no words.
        """
        text = self._lexicon.read(source, n_threads := thread_count(self.workers)).text
        table = self._learned.probabilities(text, n_threads)[:, text != START]
        table = table[:, table.any(axis=0)]
        if table.size == 0:
            raise CorpusError("the held-out text has no words to tune the weights on")
        weights = np.full(len(table), 1 / len(table))
        for _ in range(_MAX_TUNING_STEPS):
            before, weights = weights, weights * (table / (weights @ table)).mean(axis=1)
            if np.abs(weights - before).max() < 1e-7:
                break
        self._inner = replace(self._learned, weights=weights.tolist())
        return self

    def __repr__(self) -> str:
        pairs = zip(self.weights, self.models, strict=True)
        return f"<MixtureLM of {' + '.join(f'{weight:.3f} {model!r}' for weight, model in pairs)}>"
