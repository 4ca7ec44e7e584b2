"""The fields that each kind of model adds to a record."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, Protocol

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Array
from fastvec.errors import FileError, FormatError, warn
from fastvec.filtering.ccnet import as_ccnet_reads
from fastvec.filtering.recipe import ModelFile
from fastvec.filtering.shards import is_stream
from fastvec.models.classifier.model import Classifier
from fastvec.models.language.base import LanguageModel, Scored, scorer_of
from fastvec.models.loading import load
from fastvec.text.subwords import SubwordTokenizer
from fastvec.text.tokenizers import printable

_CELLS_A_CALL = 1 << 21  # texts times labels
_DECIMALS = 6
_SPACE = "\u2581"  # as SentencePiece spells it


class Scorer(Protocol):
    fields: dict[str, type]  # str or float, which are None and NaN where there is no answer

    def offers(self) -> dict[str, str]:
        """What a threshold may name, and the field that then holds it."""

    def add(self, field: str) -> None:
        """Give one of those fields from now on."""

    def score(self, texts: Sequence[str]) -> dict[str, Array]: ...


class LabelScorer:
    """The likeliest label, its probability, and those of the labels that were asked for."""

    def __init__(self, name: str, model: Classifier) -> None:
        self._name, self._model = name, model
        self.fields: dict[str, type] = {name: str, f"{name}_score": float}
        self._labels = np.array(list(map(printable, model.labels)), object)
        # A label that is called "score" must not take the best label's field.
        fields = (f"{name}_{each}{'_' * (each == 'score')}" for each in self._labels)
        self._places = {field: place for place, field in enumerate(fields)}

    def offers(self) -> dict[str, str]:
        by_label = dict(zip(self._labels, self._places, strict=True))
        return by_label | {field: field for field in (*self._places, f"{self._name}_score")}

    def add(self, field: str) -> None:
        self.fields[field] = float

    def score(self, texts: Sequence[str]) -> dict[str, Array]:
        places = [self._places[field] for field in list(self.fields)[2:]]
        best, numbers = np.zeros(len(texts), np.intp), np.zeros((1 + len(places), len(texts)))
        for rows in slices(len(texts), _CELLS_A_CALL // len(self._labels) + 1):
            probabilities = self._model.probabilities(texts[rows])
            best[rows] = probabilities.argmax(axis=1)
            numbers[0, rows] = probabilities.max(axis=1)
            numbers[1:, rows] = probabilities[:, places].T
        labels = np.where(numbers[0] > 0, self._labels[best], np.array(None))
        numbers = numbers.clip(max=1).round(_DECIMALS)  # float32 can come out just over one
        return dict(zip(self.fields, [labels, *numbers], strict=True))


class PerplexityScorer:
    """Each line of a text is a sentence, and the perplexity is over all their units and ends."""

    def __init__(self, name: str, model: Any, is_ccnet: bool) -> None:
        self._name, self._model, self._is_ccnet = name, model, is_ccnet
        self.fields: dict[str, type] = {name: float}

    def offers(self) -> dict[str, str]:
        return {self._name: self._name}

    def add(self, field: str) -> None:
        """Its only field is always given."""

    def score(self, texts: Sequence[str]) -> dict[str, Array]:
        lines = [[as_ccnet_reads(text)] if self._is_ccnet else text.split("\n") for text in texts]
        owners = np.repeat(np.arange(len(texts)), list(map(len, lines)))
        # The empty line in front keeps a text that spells a file's name from giving a warning.
        scored = Scored.of(scorer_of(self._model), ["", *chain(*lines)], self._model.workers)
        total, length = (np.bincount(owners, each[1:]) for each in scored.totals(unknown=True))
        with np.errstate(invalid="ignore", over="ignore"):
            return {self._name: (10 ** (-total / length)).round(_DECIMALS)}


def load_model(file: ModelFile) -> Any:
    for name in file.paths:
        if is_stream(name):  # receipts and workers read it again
            raise FileError(f"{name} is a pipe, which can be read only once; save it as a file")
    model = load(file.path, tokenizer=SubwordTokenizer(file.tokenizer) if file.tokenizer else None)
    if isinstance(model, LanguageModel):
        found, flag = "language model", "--lm"
    elif isinstance(model, Classifier):
        found, flag = "classifier", "--classifier"
    else:
        raise FormatError(f"{file.path} holds a {type(model).__name__}, which is no {file.kind}")
    if found != file.kind:
        raise FormatError(f"{file.path} holds a {found}, so give it with {flag}")
    return model


def warn_if_tokenizer_is_missing(file: ModelFile, model: Any) -> None:
    if isinstance(model, LanguageModel):
        lexicon = scorer_of(model).lexicon
        if lexicon.text_settings.tokenizer.takes_pieces and lexicon.index.find(_SPACE) is not None:
            warn(f"{file.path} is a model of SentencePiece's pieces; give it its --tokenizer")


def scorer_for(file: ModelFile, model: Any, n_threads: int) -> Scorer:
    model.workers = n_threads
    if file.kind == "classifier":
        return LabelScorer(file.name, model)
    return PerplexityScorer(file.name, model, file.is_ccnet)
