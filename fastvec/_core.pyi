from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

_Cells = NDArray[np.float32] | NDArray[np.int16]
_Matrix = tuple[_Cells, int]
_RowLists = tuple[NDArray[np.int64], NDArray[np.uint32]]

DIRECTIONS: int
SEGMENT_RECORDS: int
LINE_FLOATS: int
TILE_INPUTS: int
ISAS: tuple[str, ...]
LONGEST_NGRAM: int
CLASSIFIER_LOSSES: dict[str, int]

def padded_width(width: int, fraction_bits: int = 0) -> int: ...
def cell_type(fraction_bits: int) -> np.dtype[Any]: ...

class AliasTable:
    entries: NDArray[np.uint32]
    def __init__(self, probabilities: NDArray[np.float64]) -> None: ...

class HuffmanTree:
    starts: NDArray[np.int64]
    links: NDArray[np.uint32]
    node_weights: NDArray[np.int64]
    def __init__(self, counts: NDArray[np.int64]) -> None: ...

class Job:
    def __init__(
        self,
        *,
        ids: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        keep: NDArray[np.uint32],
        n_words: int,
        combination: str,
        window: int,
        reach: int,
        negative: int,
        noise: AliasTable | None,
        noise_uses: int,
        tree: HuffmanTree | None,
        vector_size: int,
        inputs: _Matrix | None,
        outputs: _Matrix | None,
        nodes: _Matrix | None,
        tile_inputs: int,
        chunk_size: int,
        epochs: int,
        alpha: float,
        min_alpha: float,
        seed: int,
        isa: str,
        subwords: _RowLists | None = None,
        documents: _Matrix | None = None,
        tags: _RowLists | None = None,
        frozen: bool = False,
        fixed_words: NDArray[np.uint8] | None = None,
        side: str = "both",
        shrink_windows: bool = True,
        n_parts: int = 1,
        fraction_bits: int = 0,
        composed: _Matrix | None = None,
        composed_origins: _Matrix | None = None,
        uses_a_settling: int = 1,
        spares_negatives: bool = False,
    ) -> None: ...
    @property
    def n_chunks(self) -> int: ...
    def new_worker(self) -> Worker: ...

class Worker:
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]: ...
    def train_apart(self, epoch: int, turn: int) -> tuple[float, int, int]: ...
    def merge(self, workers: list[Worker], part: int) -> None: ...
    def settle(self) -> None: ...
    def reset(self) -> None: ...

_Side = tuple[_Cells, NDArray[np.float32]]

def prepare_glove_rows(
    row_starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    x_max: float,
    exponent: float,
    seed: int,
) -> None: ...

class GloveJob:
    def __init__(
        self,
        *,
        row_starts: NDArray[np.int64],
        columns: NDArray[np.int32],
        targets: NDArray[np.float32],
        words: _Side,
        contexts: _Side,
        vector_size: int,
        chunk_segments: int,
        alpha: float,
        seed: int,
        isa: str,
        fraction_bits: int = 0,
    ) -> None: ...
    @property
    def n_chunks(self) -> int: ...
    def new_worker(self) -> GloveWorker: ...

class GloveWorker:
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]: ...
    def reset(self) -> None: ...

def multiply_sparse(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    dense: NDArray[np.float32],
    product: NDArray[np.float32],
    isa: str,
) -> None: ...
def softmax_losses(
    scores: NDArray[np.float32], targets: NDArray[np.int64], isa: str
) -> NDArray[np.float32]: ...
def adam_step(
    weights: NDArray[np.float32],
    averages: NDArray[np.float32],
    gradient: NDArray[np.float32],
    rate: float,
    shrink: float,
    mean_share: float,
    square_share: float,
    isa: str,
) -> None: ...

class TopicSampler:
    def __init__(
        self,
        *,
        words: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        topics: NDArray[np.uint16],
        n_topics: int,
        word_counts: NDArray[np.int32],
        document_counts: NDArray[np.int32],
        isa: str,
    ) -> None: ...
    def sample(
        self,
        documents: tuple[int, int],
        words: tuple[int, int],
        document_prior: NDArray[np.float32],
        word_prior: float,
        word_prior_sum: float,
        totals: NDArray[np.int64],
        key: int,
    ) -> float: ...

def fold_in_topics(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    word_rows: NDArray[np.float32],
    prior: NDArray[np.float32],
    isa: str,
) -> NDArray[np.float32]: ...
def bound_transports(
    costs: NDArray[np.float32],
    query_masses: NDArray[np.float64],
    starts: NDArray[np.int64],
    words: NDArray[np.int32],
    masses: NDArray[np.float64],
    documents: NDArray[np.int64],
    n_rounds: int,
    limit: float,
    isa: str,
) -> NDArray[np.float64]: ...
def pack_changes(
    matrix: NDArray[np.float32], base: NDArray[np.float32] | None, rows: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.uint16]]: ...
def add_changes(
    matrices: list[NDArray[np.float32]], rows: NDArray[np.int64], packed: NDArray[np.uint16]
) -> None: ...
def damp_changes(
    sums: NDArray[np.float32],
    steps: NDArray[np.float32],
    n_copies: NDArray[np.float32],
    directions: NDArray[np.float32],
    values: NDArray[np.float32],
    isa: str,
) -> None: ...
def scaled_products(
    queries: NDArray[np.float32], rows: NDArray[np.float32], scales: NDArray[np.float32], isa: str
) -> NDArray[np.float32]: ...
def row_cosines(
    queries: NDArray[np.float32],
    matrix: NDArray[np.float32],
    picks: NDArray[np.int64] | None,
    isa: str,
) -> NDArray[np.float32]: ...
def code_cosines(
    queries: NDArray[np.float32],
    codes: NDArray[np.int8],
    offsets: NDArray[np.float32],
    picks: NDArray[np.int64] | None,
    isa: str,
) -> NDArray[np.float32]: ...
def find_neighbours(
    queries: NDArray[np.float32],
    codes: NDArray[np.int8],
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    n_rows: int,
    connectivity: int,
    entry: int,
    top_level: int,
    width: int,
    isa: str,
) -> NDArray[np.int64] | None: ...
def widen_halves(halves: NDArray[np.uint16], isa: str) -> NDArray[np.float32]: ...

class Dictionary:
    n_rows: int
    def __init__(
        self,
        spellings: NDArray[np.uint8],
        starts: NDArray[np.int64],
        *,
        n_words: int,
        min_n: int,
        max_n: int,
        word_ngrams: int,
        n_buckets: int,
        listed: NDArray[np.uint32] | None,
        grows: bool = False,
    ) -> None: ...
    def listed(self) -> NDArray[np.uint32]: ...
    def look_up(
        self, words: list[bytes]
    ) -> tuple[
        NDArray[np.uint32],
        NDArray[np.bool_],
        NDArray[np.int64],
        NDArray[np.uint32],
        NDArray[np.int64],
    ]: ...
    def run_rows(self, hashes: NDArray[np.uint32]) -> NDArray[np.int64]: ...

class TextRows:
    def __init__(
        self,
        dictionary: Dictionary,
        words: list[bytes],
        ids: NDArray[np.uint32],
        offsets: NDArray[np.int64],
    ) -> None: ...
    def list_runs(self, begin: int, end: int) -> None: ...

class ClassifierJob:
    n_chunks: int
    def __init__(
        self,
        *,
        texts: TextRows,
        label_starts: NDArray[np.int64],
        labels: NDArray[np.uint32],
        inputs: _Cells,
        outputs: _Cells,
        vector_size: int,
        loss: str,
        tree: HuffmanTree | None,
        noise: AliasTable | None,
        negative: int,
        least_probability: float,
        screen_life: int,
        least_gradient: float,
        longest_rest: int,
        chunk_size: int,
        epochs: int,
        alpha: float,
        seed: int,
        isa: str,
    ) -> None: ...
    def new_worker(self) -> ClassifierWorker: ...

class ClassifierWorker:
    def train(self, epoch: int, begin: int, end: int) -> tuple[float, int, int]: ...
    def reset(self) -> None: ...

class Predictor:
    children: NDArray[np.uint32]
    def __init__(
        self,
        *,
        dictionary: Dictionary,
        inputs: Any,
        outputs: NDArray[np.float32],
        vector_size: int,
        loss: str,
        labels: list[Any],
        label_counts: NDArray[np.int64],
        counts_unlisted: bool,
        cache_bytes: int,
        isa: str,
    ) -> None: ...
    @overload
    def best_of_one(
        self, text: str | bytes, topn: int, threshold: float
    ) -> list[tuple[Any, float]]: ...
    @overload
    def best_of_one(
        self, text: str | bytes, topn: int, threshold: float, are_apart: Literal[True]
    ) -> tuple[tuple[Any, ...], NDArray[np.float64]]: ...
    def best(
        self, texts: list[str | bytes], topn: int, threshold: float
    ) -> list[list[tuple[Any, float]]]: ...
    def probabilities(self, texts: list[str | bytes]) -> NDArray[np.float32]: ...
    def hidden(self, texts: list[str | bytes]) -> NDArray[np.float32]: ...

def text_bytes(text: str | bytes) -> bytes: ...
def nearest_centroids(
    points: NDArray[np.float32], centroids: NDArray[np.float32], isa: str
) -> NDArray[np.uint8]: ...
