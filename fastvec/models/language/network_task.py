"""Training the neural language model in mini-batches, by Adam with a falling rate."""

import math

import numpy as np
from numpy.random import Generator

from fastvec._base.machine import instruction_set
from fastvec._base.threads import slices
from fastvec._base.types import Ids, Settings, Weights
from fastvec._core import adam_step
from fastvec._ngrams import START
from fastvec.engine.divergence import Watch
from fastvec.engine.task import Progress, Report, Task
from fastvec.models.language.network import Network

_MEAN_SHARE, _SQUARE_SHARE = 0.1, 0.001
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
