import numpy as np
from numpy.typing import NDArray

_Matrix = tuple[NDArray[np.float32], int]

LINE_FLOATS: int
TILE_INPUTS: int
ISAS: tuple[str, ...]

class AliasTable:
    entries: NDArray[np.uint32]
    def __init__(self, probabilities: NDArray[np.float64]) -> None: ...

class HuffmanTree:
    word_links: NDArray[np.uint32]
    node_links: NDArray[np.uint32]
    node_weights: NDArray[np.int64]
    def __init__(self, counts: NDArray[np.int64]) -> None: ...

class Job:
    def __init__(
        self,
        *,
        ids: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        keep: NDArray[np.uint32],
        architecture: str,
        window: int,
        reach: int,
        negative: int,
        noise: AliasTable | None,
        tree: HuffmanTree | None,
        width: int,
        inputs: _Matrix,
        outputs: _Matrix | None,
        nodes: _Matrix | None,
        merge_weight: float,
        tile_inputs: int,
        chunk_size: int,
        epochs: int,
        alpha: float,
        min_alpha: float,
        seed: int,
        isa: str,
    ) -> None: ...
    @property
    def n_chunks(self) -> int: ...
    def new_worker(self) -> Worker: ...

class Worker:
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]: ...
    def reset(self) -> None: ...
