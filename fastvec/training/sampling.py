"""The distributions of subsampling and of negative sampling."""

import numpy as np
from numpy.typing import NDArray


def keep_thresholds(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Out of 2^31, up to the first word that is always kept: so few stay in the cache."""
    n_thinned = np.count_nonzero(probabilities < 1)
    return (probabilities[: n_thinned + 1] * 2**31).astype(np.uint32)


def noise_distribution(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    log_weights = exponent * np.log(counts)
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())
