"""The network of Bengio et al. 2003, and its gradient.

With x for the vectors of the last n - 1 words side by side, the scores of the next word are

    b + U tanh(d + H x) + W x

where W x, the direct connections, is optional. A bias is the last column of its layer's matrix, and
meets a constant 1: "hidden" is [H d] and "output" is [U W b]. START is never predicted, so it has
no output row.
"""

from typing import Any

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Ids, Longs, Weights
from fastvec._core import softmax_losses
from fastvec._ngrams import START, UNKNOWN

_SCORES_A_BATCH = 1 << 22


class Network:
    def __init__(self, weights: Weights) -> None:
        """`weights` are "words", "hidden" and "output", whose shapes say all the rest."""
        self.weights = weights
        self._words = weights["words"]
        self._hidden, self._output = weights["hidden"], weights["output"]
        self._n_hidden, self._n_inputs = len(self._hidden), self._hidden.shape[1] - 1
        self._is_direct = self._output.shape[1] > self._n_hidden + 1

    def contexts(self, text: Ids, places: Longs, bos: bool = True) -> Ids:
        """The words before each place, with START wherever that is before its sentence. Without
        `bos` those are UNKNOWN, since the network has no shorter context to fall back on."""
        length = self._n_inputs // self._words.shape[1]
        words = text[np.maximum(places[:, np.newaxis] - np.arange(1, length + 1), 0)]
        words[np.logical_or.accumulate(words == START, axis=1)] = START if bos else UNKNOWN
        return words

    def _layers(
        self, contexts: Ids, input_mask: Floats | float = 1, hidden_mask: Floats | float = 1
    ) -> tuple[Floats, Floats, Floats]:
        """What the hidden layer takes, what it gives, and what the output layer takes."""
        ones = np.ones((len(contexts), 1), np.float32)
        inputs = np.hstack([self._words[contexts].reshape(len(contexts), -1) * input_mask, ones])
        hidden = np.tanh(inputs @ self._hidden.T)
        features = [hidden * hidden_mask, inputs if self._is_direct else ones]
        return inputs, hidden, np.hstack(features)

    def scores(self, contexts: Ids) -> Floats:
        return self._layers(contexts)[-1] @ self._output.T

    def losses(self, text: Ids, bos: bool = True) -> Floats:
        """-log P(each word | its context), and zero at each START."""
        losses, places = np.zeros(len(text), np.float32), np.flatnonzero(text != START)
        for some in slices(len(places), _SCORES_A_BATCH // len(self._output) + 1):
            batch = places[some]
            scores = self.scores(self.contexts(text, batch, bos))
            losses[batch] = softmax_losses(scores, _rows(text[batch]), instruction_set())
        return losses

    def gradients(
        self, contexts: Ids, targets: Ids, dropout: float, random: np.random.Generator
    ) -> tuple[float, Weights]:
        """The sum of the losses, and its gradient."""
        from scipy.sparse import csc_array

        input_mask = _dropout_mask((len(contexts), self._n_inputs), dropout, random)
        hidden_mask = _dropout_mask((len(contexts), self._n_hidden), dropout, random)
        inputs, hidden, features = self._layers(contexts, input_mask, hidden_mask)
        by_scores = features @ self._output.T
        losses = softmax_losses(by_scores, _rows(targets), instruction_set())

        by_features = by_scores @ self._output[:, :-1]
        by_sums = by_features[:, : self._n_hidden] * hidden_mask * (1 - hidden**2)
        by_inputs = by_sums @ self._hidden[:, :-1]
        if self._is_direct:
            by_inputs += by_features[:, self._n_hidden :]
        slots = np.ones(contexts.size, np.float32), contexts.ravel(), np.arange(contexts.size + 1)
        word_of_slot: Any = csc_array(slots, (len(self._words), contexts.size))
        return float(losses.sum(dtype=np.float64)), {
            "words": word_of_slot @ (by_inputs * input_mask).reshape(contexts.size, -1),
            "hidden": by_sums.T @ inputs,
            "output": by_scores.T @ features,
        }


def _dropout_mask(shape: tuple[int, int], dropout: float, random: np.random.Generator) -> Floats:
    is_kept = random.random(shape, np.float32) >= dropout
    return np.asarray(is_kept / np.float32(1 - dropout), np.float32)


def _rows(ids: Ids) -> Longs:
    return ids.astype(np.int64) - 1
