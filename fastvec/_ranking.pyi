from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_List = TypeVar("_List", bound=list[Any])

def scale_to_unit(vector: NDArray[np.float32]) -> None: ...
def fingerprints(rows: NDArray[np.float32], factors: NDArray[np.uint32]) -> NDArray[np.uint32]: ...
def offer_scores(
    scores: NDArray[np.float32],
    first_row: int,
    best_scores: NDArray[np.float32],
    best_rows: NDArray[np.int64],
) -> None: ...
def top_scores(
    scores: NDArray[np.float32], topn: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]: ...

class PostingSearch:
    def __init__(
        self,
        starts: NDArray[np.int64],
        documents: NDArray[np.int32],
        weights: NDArray[np.float32],
        ceilings: NDArray[np.float32],
        dense: NDArray[np.float32],
    ) -> None: ...
    def best(
        self,
        queries: list[list[int]],
        topn: int,
        key: Callable[[int], Any] | None,
        kind: type[_List],
    ) -> list[_List]: ...
