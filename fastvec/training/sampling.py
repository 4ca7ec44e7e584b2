"""The distributions of subsampling and of negative sampling."""

import numpy as np
from numpy.typing import NDArray


def keep_thresholds(probabilities: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Out of 2^31, up to the first word after the thinned ones: so few stay in the cache."""
    n_thinned = np.flatnonzero(probabilities < 1).max(initial=-1) + 1
    return (probabilities[: n_thinned + 1] * 2**31).astype(np.uint32)


def noise_distribution(counts: NDArray[np.int64], exponent: float) -> NDArray[np.float64]:
    log_weights = np.where(counts > 0, exponent * np.log(np.maximum(counts, 1)), -np.inf)
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())
