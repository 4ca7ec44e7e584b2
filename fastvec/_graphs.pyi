import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.uint32]
_Targets = NDArray[np.uint16 | np.uint32]
_Longs = NDArray[np.int64]
_Weights = NDArray[np.float32] | None

def target_type(n_nodes: int) -> np.dtype[np.uint16 | np.uint32]: ...
def list_neighbours(
    pairs: _Ids, weights: _Weights, n_nodes: int, directed: bool
) -> tuple[_Longs, _Targets, _Weights]: ...
def are_edges(starts: _Longs, targets: _Targets, pairs: _Ids) -> NDArray[np.bool_]: ...

class Walker:
    def __init__(
        self, starts: _Longs, targets: _Targets, weights: _Weights, p: float, q: float, length: int
    ) -> None: ...
    def fill(self, walks: _Ids, key: int, first: int, names: _Ids) -> None: ...
