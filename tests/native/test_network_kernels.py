import numpy as np
import pytest
from scipy.special import log_softmax

from fastvec import _core

each_isa = pytest.mark.parametrize("isa", _core.ISAS)


each_size = pytest.mark.parametrize("size", [1, 15, 16, 17, 100, 300])


@each_isa
@each_size
def test_softmax(isa, size):
    random = np.random.default_rng(size)
    scores = (
        random.normal(size=(4, size)) * [[1], [5], [200], [1]] - [[0], [0], [0], [900]]
    ).astype("f")
    targets, logs = random.integers(0, size, 4), log_softmax(scores.astype(float), axis=1)
    losses = _core.softmax_losses(scores, targets, isa)
    np.testing.assert_allclose(losses, -logs[range(4), targets], rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(scores, np.exp(logs) - np.eye(size)[targets], atol=1e-5)


@each_isa
@each_size
def test_adam(isa, size):
    random = np.random.default_rng(size)
    weights, gradient = random.normal(size=(2, size)).astype("f")
    averages = random.uniform(0.1, 1, (2, size)).astype("f")
    mean, square = 0.9 * averages[0] + 0.1 * gradient, 0.8 * averages[1] + 0.2 * gradient**2
    expected = 0.99 * weights - 0.01 * mean / np.sqrt(square)
    _core.adam_step(weights, averages, gradient, 0.01, 0.99, 0.1, 0.2, isa)
    np.testing.assert_allclose(weights, expected, atol=2e-5)
    np.testing.assert_allclose(averages, [mean, square], atol=1e-6)
