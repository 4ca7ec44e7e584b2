"""The neural language model's text and first weights."""

import math
from typing import Any

import numpy as np

from fastvec._base.machine import require_memory
from fastvec._base.types import Ids, Settings, Weights
from fastvec._ngrams import START
from fastvec.engine.trainer import Trainer
from fastvec.engine.warm_start import RunStart
from fastvec.errors import CorpusError
from fastvec.models.language.counts import tally
from fastvec.models.language.lexicon import Lexicon
from fastvec.models.language.network import Network
from fastvec.models.language.network_task import NetworkTask
from fastvec.text.corpus import Source, stream_of
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed

_MOST_HELD_OUT = 100_000  # tokens


class NetworkTrainer(Trainer):
    def __init__(self, start: RunStart, validation: Source | None) -> None:
        super().__init__(start)
        self._validation = validation

    def task(self, source: Any) -> NetworkTask:
        settings, random = self.settings, np.random.default_rng(self.settings["seed"])
        self._lexicon = Lexicon.of(stream := stream_of(source, settings["workers"]), settings)
        text = self._lexicon.frame(stream, keeps_empty=False).text
        self._counts = tally(text, n_words := len(self._lexicon.index))
        if self._validation is None:
            text, held_out = _hold_out(text, settings["holdout"], random)
        elif len(held_out := self._lexicon.read(self._validation, self.n_threads).text) == 0:
            raise CorpusError("the validation text has no words")
        sizes = {name: settings[name] for name in ("vector_size", "hidden_size")}
        require_memory(self._memory_needs, **sizes, max_vocab=n_words)
        shapes = {"words": (n_words, settings["vector_size"])} | layer_shapes(settings, n_words)
        network = Network(_first_weights(shapes, self._counts, random))
        return NetworkTask(network, text, held_out, random, settings)

    def unpack(self, weights: Weights) -> tuple[KeyedVectors, None]:
        lexicon, counts = self._lexicon, self._counts.astype(np.int64)
        return keyed(lexicon.index, weights.pop("words"), lexicon.text_settings, counts), None

    def _memory_needs(self, vector_size: int, hidden_size: int, max_vocab: int) -> dict[str, int]:
        n_inputs = (self.settings["order"] - 1) * vector_size
        a_word = vector_size + hidden_size + self.settings["direct"] * n_inputs
        n_weights = max_vocab * a_word + hidden_size * n_inputs
        return {"the weights and Adam's averages": 12 * n_weights}


def layer_shapes(settings: Settings, n_words: int) -> dict[str, tuple[int, int]]:
    n_inputs, n_hidden = (settings["order"] - 1) * settings["vector_size"], settings["hidden_size"]
    n_features = n_hidden + settings["direct"] * n_inputs
    return {"hidden": (n_hidden, n_inputs + 1), "output": (n_words - 1, n_features + 1)}


def _first_weights(
    shapes: dict[str, tuple[int, int]], counts: Ids, random: np.random.Generator
) -> Weights:
    """Small random numbers, with output biases that make it a unigram model."""
    weights = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    weights["words"] *= 0.1
    weights["hidden"] /= math.sqrt(shapes["hidden"][1])
    weights["output"] *= 0.01
    log_counts = np.log1p(counts[1:])
    weights["output"][:, -1] = log_counts - log_counts.mean()
    return weights


def _hold_out(text: Ids, share: float, random: np.random.Generator) -> tuple[Ids, Ids]:
    """The sentences to train on, and a random share that is held out."""
    lengths = np.diff(np.flatnonzero(text == START), append=len(text))
    n_held = int(len(lengths) * min(share, _MOST_HELD_OUT / len(text)))
    is_held = np.repeat(random.permutation(len(lengths)) < n_held, lengths)
    return text[~is_held], text[is_held]
