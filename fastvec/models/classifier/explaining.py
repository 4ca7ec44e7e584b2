"""Which words spoke for a label.

The hidden vector is a mean of rows, so each word has its own part of it. That part, times the
gradient of the label's log odds, is what the word adds to those odds: exactly so for two labels or
one-vs-all, and otherwise to the first order.
"""

from collections import defaultdict

import numpy as np
from scipy.special import expit, softmax

from fastvec._base.types import Doubles
from fastvec._core import text_bytes
from fastvec.models.classifier.learned import LearnedClassifier
from fastvec.models.classifier.spelling import END_OF_TEXT, decoded


def word_weights(learned: LearnedClassifier, spelt: str | bytes, label: int) -> dict[str, float]:
    """For each distinct word, all that its uses add. A run of words is shared equally among them,
    and the end of the text is no word."""
    tokens = [*text_bytes(spelt).replace(b"\0", b" ").split(), END_OF_TEXT]
    tokens = tokens[: tokens.index(END_OF_TEXT) + 1]
    numbers = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    hashes, are_labels, starts, rows, counts = learned.dictionary.look_up(list(numbers))
    uses = np.array([numbers[token] for token in tokens])
    uses = uses[~are_labels[uses]]
    gradient = _gradient(learned, learned.predictor.hidden([spelt])[0].astype(float), label)
    weights = (learned.summed_rows(starts, rows) @ gradient)[uses]

    runs = learned.dictionary.run_rows(hashes[uses])
    for extra, run_rows in enumerate(runs.T, 1):
        (firsts,) = np.nonzero(run_rows >= 0)
        shares = learned.inputs[run_rows[firsts]] @ gradient / (extra + 1)
        for offset in range(extra + 1):
            weights[firsts + offset] += shares
    if learned.is_quantized:
        n_rows = np.diff(starts)[uses].sum() + np.count_nonzero(runs >= 0)
    else:
        n_rows = counts[uses].sum() + np.minimum(np.arange(len(uses)), runs.shape[1]).sum()

    totals, words = defaultdict[str, float](float), list(numbers)
    for number, weight in zip(uses.tolist(), weights.tolist(), strict=True):
        if words[number] != END_OF_TEXT:
            totals[decoded(words[number])] += weight / max(int(n_rows), 1)
    return totals


def _gradient(learned: LearnedClassifier, hidden: Doubles, label: int) -> Doubles:
    outputs, loss = learned.outputs[:].astype(float), learned.settings["loss"]
    if loss not in ("softmax", "hierarchical") or len(outputs) == 1:
        return np.asarray(outputs[label])
    if loss == "softmax":
        others = np.delete(outputs, label, axis=0)
        return np.asarray(outputs[label] - softmax(others @ hidden) @ others)
    turns, node = [], label
    while len(places := np.argwhere(learned.predictor.children == node)):
        row, side = places[0]
        turns.append(outputs[row] * (2 * side - 1))
        node = len(outputs) + row
    margins = np.minimum(np.array(turns) @ hidden, 600)  # past which a wrong turn has no chance
    log_probability = -np.logaddexp(0, -margins).sum()
    return np.asarray(expit(-margins) @ np.array(turns) / -np.expm1(log_probability))
