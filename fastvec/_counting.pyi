from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.uint32]
_Longs = NDArray[np.int64]
_Rows = tuple[_Longs, NDArray[np.int32], NDArray[np.float32]]

def copy_known(ids: _Ids, offsets: _Longs, n_words: int) -> _Ids: ...
def index_places(text: _Ids, first: int, bounds: _Longs) -> _Longs: ...
def count_rows(
    text: _Ids,
    n_words: int,
    places: _Longs,
    bounds: _Longs,
    weights: NDArray[np.float64],
    left: int,
    right: int,
    markers: bool,
    positional: bool,
    pause: Callable[[], object],
) -> _Rows: ...
def count_documents(ids: _Ids, offsets: _Longs, n_words: int) -> _Rows: ...

class PairJoiner:
    def __init__(
        self, starts: NDArray[np.int64], seconds: NDArray[np.uint32], joined: NDArray[np.uint32]
    ) -> None: ...
    def join(
        self, ids: NDArray[np.uint32], offsets: NDArray[np.int64]
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
