"""The distributions of subsampling and of negative sampling."""

import numpy as np
from numpy.typing import NDArray


def keep_probabilities(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """min(1, sqrt(t/f) + t/f) for frequency f and threshold t, as in word2vec.c."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(1.0, np.sqrt(ratio) + ratio))


def keep_thresholds(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """The same out of 2^31, up to the first word that is always kept: so few stay in the cache."""
    n_thinned = np.count_nonzero(probabilities < 1)
    return (probabilities[: n_thinned + 1] * 2**31).astype(np.uint32)


def noise_distribution(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    log_weights = exponent * np.log(counts)
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())
