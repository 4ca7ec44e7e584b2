from functools import partial

import numpy as np
import pytest
from scipy.special import log_softmax

import fastvec
from fastvec import NeuralLM
from fastvec.models.language.network import Network
from tests.native.kernel_cases import numerical_gradient

SMALL = {"vector_size": 8, "hidden_size": 16, "order": 3, "alpha": 0.03, "min_count": 1}


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("dropout", [0, 0.4])
def test_the_gradient_is_the_numerical_one(direct, dropout):
    random = np.random.default_rng(0)
    shapes = {"words": (6, 3), "hidden": (4, 7), "output": (5, 5 + 6 * direct)}
    weights = {name: random.normal(size=shape).astype("f") for name, shape in shapes.items()}
    contexts, targets = (
        random.integers(0, 6, (9, 2), np.uint32),
        random.integers(1, 6, 9, np.uint32),
    )

    def loss(name, values):
        words, hidden, output = (each.astype(float) for each in (weights | {name: values}).values())
        draws = np.random.default_rng(1)
        masks = [(draws.random((9, n), np.float32) >= dropout) / (1 - dropout) for n in (6, 4)]
        x = words[contexts].reshape(9, 6) * masks[0]
        y = (
            output[:, -1]
            + np.tanh(hidden[:, -1] + x @ hidden[:, :-1].T) * masks[1] @ output[:, :4].T
        )
        if direct:
            y += x @ output[:, 4:-1].T
        return -log_softmax(y, axis=1)[range(9), targets - 1].sum()

    found, gradients = Network(weights).gradients(
        contexts, targets, dropout, np.random.default_rng(1)
    )
    assert found == pytest.approx(loss("words", weights["words"]), rel=1e-5)
    for name, values in weights.items():
        expected = numerical_gradient(partial(loss, name), values.astype(float))
        np.testing.assert_allclose(gradients[name], expected, atol=1e-3)


@pytest.mark.parametrize("direct", [False, True])
def test_it_learns_what_needs_two_words_of_context(direct):
    # Unequal shares keep the start off the saddle point of exclusive or.
    repeats = {"a a same": 200, "b b same": 50, "a b other": 100, "b a other": 50}
    lines = [line for line, count in repeats.items() for _ in range(count)]
    sizes = SMALL | {"vector_size": 16, "hidden_size": 64, "alpha": 0.01}
    model = NeuralLM(direct=direct, dropout=0, holdout=0, epochs=40, **sizes).fit(lines)
    for line in repeats:
        assert model.next_words(line[:3], 1) == [(line[4:], pytest.approx(1, abs=0.05))]


def test_it_stops_when_held_out_text_gets_worse_and_keeps_the_best_epoch():
    random = np.random.default_rng(0)
    train, held_out = (random.integers(0, 30, (60, 8)).tolist() for _ in range(2))
    model = NeuralLM(epochs=100, **SMALL).fit(train, validation=held_out)
    losses = [epoch.validation_loss for epoch in model.history]
    assert len(losses) < 100 and losses[-1] > losses[-2] == min(losses)
    assert model.perplexity(held_out) == pytest.approx(np.exp(min(losses)), rel=1e-4)


def test_without_validation_text_some_sentences_are_held_out(topics):
    with_some, without = (
        NeuralLM(epochs=1, holdout=share, **SMALL).fit(topics) for share in (0.1, 0)
    )
    assert with_some.history[0].validation_loss > 0 and without.history[0].validation_loss is None
    with pytest.raises(fastvec.CorpusError, match="validation"):
        NeuralLM().fit(topics, validation=[""])
