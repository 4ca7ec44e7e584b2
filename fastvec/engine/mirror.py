"""A padded copy of weights that a user may edit, for kernels that only read them."""

import numpy as np

from fastvec._base.types import Array, Floats
from fastvec.engine.matrix import PaddedMatrix
from fastvec.errors import SettingError


class Mirror:
    """Each call copies the rows that it will read, so it costs only its own texts."""

    def __init__(self, name: str, n_rows: int, width: int) -> None:
        self._name, self._padded = name, PaddedMatrix(n_rows, width).padded

    def showing(self, matrix: Floats, rows: Array) -> Floats:
        """Up to date in these rows, which may repeat."""
        some = rows if len(rows) < len(matrix) else slice(None)
        self._padded[some, : matrix.shape[1]] = require_finite(self._name, matrix[some])
        return self._padded


def require_finite(name: str, weights: Floats) -> Floats:
    if weights.size and not (-np.inf < weights.min() and weights.max() < np.inf):
        raise SettingError(f"the model's {name} hold NaN or infinity")
    return weights
