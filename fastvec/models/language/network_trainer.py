"""Training the neural language model in mini-batches, by Adam with a falling rate."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from fastvec._base.machine import instruction_set, require_memory
from fastvec._base.threads import slices
from fastvec._base.types import Ids, Settings, Weights
from fastvec._core import adam_step
from fastvec._ngrams import START
from fastvec.engine.divergence import Watch
from fastvec.engine.task import Progress, Report, Task
from fastvec.engine.trainer import EmbeddingTrainer
from fastvec.engine.warm_start import RunStart
from fastvec.errors import CorpusError
from fastvec.models.language.counts import tally
from fastvec.models.language.lexicon import Lexicon
from fastvec.models.language.network import Network
from fastvec.text.corpus import Source, stream_of
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed

_MEAN_SHARE, _SQUARE_SHARE = 0.1, 0.001
_MOST_HELD_OUT = 100_000  # tokens
_FEWEST_BATCHES = 32  # in an epoch; a small corpus gets smaller ones


class NetworkTask(Task):
    """Its final weights are those of the epoch that did best on the held-out text."""

    def __init__(
        self, network: Network, text: Ids, held_out: Ids, random: Generator, settings: Settings
    ) -> None:
        self._network, self._text, self._held_out, self._random = network, text, held_out, random
        self._settings, alpha, batch_size = settings, settings["alpha"], settings["batch_size"]
        self._places = np.flatnonzero(text != START)
        self.n_tokens = len(self._places)
        self._batches = slices(self.n_tokens, min(batch_size, self.n_tokens // _FEWEST_BATCHES + 1))
        self.n_turns = len(self._batches)
        self._averages = {n: np.zeros((2, w.size), np.float32) for n, w in network.weights.items()}
        self._watch = Watch(alpha, 3 * math.log(len(network.weights["output"])) + 5, 0.004)
        self._best: tuple[float, Weights] | None = None

    @np.errstate(over="ignore", invalid="ignore")  # the watch reports divergence
    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        self._random.shuffle(self._places)
        total = 0.0
        for number, batch in enumerate(self._batches):
            places = self._places[batch]
            contexts = self._network.contexts(self._text, places)
            loss, gradients = self._network.gradients(
                contexts, self._text[places], self._settings["dropout"], self._random
            )
            self._watch.check_loss(total := total + loss, batch.stop)
            self._step(epoch * self.n_turns + number, gradients)
            report(number + 1)
        return Progress(self.n_turns, total / self.n_tokens)

    def _step(self, n_taken: int, gradients: Weights) -> None:
        rate = self._settings["alpha"] * (1 - n_taken / (self._settings["epochs"] * self.n_turns))
        mean_bias = 1 - (1 - _MEAN_SHARE) ** (n_taken + 1)
        square_bias = 1 - (1 - _SQUARE_SHARE) ** (n_taken + 1)
        for name, gradient in gradients.items():
            adam_step(
                self._network.weights[name].reshape(-1),
                self._averages[name],
                gradient.reshape(-1),
                rate * math.sqrt(square_bias) / mean_bias,
                math.exp(-rate * self._settings["weight_decay"]),
                _MEAN_SHARE,
                _SQUARE_SHARE,
                instruction_set(),
            )

    def validate(self) -> float | None:
        if len(self._held_out) == 0:
            return None
        losses = self._network.losses(self._held_out)
        loss = float(losses.sum(dtype=np.float64) / np.count_nonzero(self._held_out != START))
        self._watch.check_loss(loss, 1)
        if self._best is None or loss < self._best[0]:
            self._best = loss, self.snapshot()
        return loss

    def snapshot(self) -> Weights:
        for weights in self._network.weights.values():
            self._watch.check_weight(float(np.abs(weights).max()))
        return {name: weights.copy() for name, weights in self._network.weights.items()}

    def finish(self) -> Weights:
        return self.snapshot() if self._best is None else self._best[1]


class NetworkTrainer(EmbeddingTrainer):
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
