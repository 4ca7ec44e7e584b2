"""The native job of models that predict a word from the window round it."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fastvec._core import TILE_INPUTS, AliasTable, HuffmanTree, Job, Worker
from fastvec.corpus.stream import Stream
from fastvec.errors import CorpusError, DivergenceError
from fastvec.settings import thread_count
from fastvec.training import sampling
from fastvec.training.matrix import PaddedMatrix, count_hot_rows
from fastvec.vectors.search import Floats

_CHUNK_TOKENS = 32768
_MIN_CHUNK_TOKENS = 16
_MIN_CHUNKS = 256  # in an epoch; the rate falls only between chunks
_MAX_CHUNK_PRODUCTS = 5 * 10**8  # keeps a chunk, and so the wait after Ctrl-C, short
_TYPICAL_PATH = 16
_OFTEN_REPEATED = 0.02  # English has about 0.01, before any subsampling

# A model that guesses loses log(2) on each term, and trained weights stay below ten or so.
_DIVERGED_LOSS = 10 * math.log(2)
_DIVERGED_WEIGHT = 1e3


class WindowSettings(Protocol):
    architecture: str
    loss: str
    vector_size: int
    window: int
    sample: float
    negative: int
    ns_exponent: float
    epochs: int
    workers: int | None
    seed: int

    def _rates(self) -> tuple[float, float]: ...


class WindowTask:
    """Starting weights and the job that trains them, for the words that `counts` covers."""

    def __init__(
        self, settings: WindowSettings, stream: Stream, counts: NDArray[np.int64], isa: str
    ) -> None:
        n_words, width = len(counts), settings.vector_size
        negative = 0 if settings.loss == "hierarchical" else settings.negative
        has_tree = settings.loss != "negative"
        if has_tree and n_words < 2:
            raise CorpusError("hierarchical softmax needs two or more words; lower min_count")
        reach = min(settings.window, stream.longest_document)
        products_a_token = (reach + 1) * (negative + 1 + has_tree * _TYPICAL_PATH) * width

        self.n_tokens, self.epochs = len(stream.ids), settings.epochs
        self._chunk_size = _chunk_size(self.n_tokens, products_a_token)
        self.n_chunks = math.ceil(self.n_tokens / self._chunk_size)
        self.n_threads = min(thread_count(settings.workers), self.n_chunks)
        self._alpha, min_alpha = settings._rates()
        self.matrices: dict[str, PaddedMatrix] = {}

        keep = sampling.keep_probabilities(counts, settings.sample)
        centres = keep * counts / self.n_tokens  # how often each word is the centre, per token
        inputs = self._add_matrix("vectors", centres, width)
        # Larger than word2vec.c's 0.5 / width, from which the first epoch is slow to get going.
        scale = min(4 / width, 0.5)
        self.matrices["vectors"].randomize(np.random.default_rng(settings.seed), scale)

        noise = outputs = tree = nodes = None
        if negative:
            draws = sampling.noise_distribution(counts, settings.ns_exponent)
            noise = AliasTable(draws)
            uses = centres + centres.sum() * negative * draws
            outputs = self._add_matrix("context_vectors", uses, width)
        if has_tree:
            tree = HuffmanTree(counts)
            nodes = self._add_matrix(
                "nodes", centres.sum() * tree.node_weights / counts.sum(), width
            )

        self._job = Job(
            ids=stream.ids,
            offsets=stream.offsets,
            keep=sampling.keep_thresholds(keep),
            architecture=settings.architecture,
            window=settings.window,
            reach=reach,
            negative=negative,
            noise=noise,
            tree=tree,
            width=width,
            inputs=inputs,
            outputs=outputs,
            nodes=nodes,
            merge_weight=1 / self.n_threads,
            tile_inputs=_tile_inputs(centres / centres.sum()),
            chunk_size=self._chunk_size,
            epochs=self.epochs,
            alpha=self._alpha,
            min_alpha=min_alpha,
            seed=settings.seed,
            isa=isa,
        )

    def _add_matrix(
        self, name: str, updates_a_token: NDArray[np.float64], width: int
    ) -> tuple[Floats, int]:
        matrix = self.matrices[name] = PaddedMatrix(len(updates_a_token), width)
        updates = updates_a_token * self._chunk_size
        return matrix.padded, count_hot_rows(updates, self.n_chunks * self.epochs, self.n_threads)

    def new_worker(self) -> Worker:
        return self._job.new_worker()

    def check_loss(self, loss: float, n_terms: int) -> None:
        if not loss <= _DIVERGED_LOSS * n_terms:
            raise self._divergence()

    def check_weights(self) -> None:
        if not all(matrix.largest() < _DIVERGED_WEIGHT for matrix in self.matrices.values()):
            raise self._divergence()

    def _divergence(self) -> DivergenceError:
        return DivergenceError(
            f"training diverged: the learning rate alpha={self._alpha:g} is too high for these "
            f"settings; try {min(self._alpha / 4, 0.025):g}"
        )

    def snapshot(self) -> dict[str, Floats]:
        """A copy of the weights as they stand."""
        self.check_weights()
        return {name: matrix.rows.copy() for name, matrix in self.matrices.items()}

    def finish(self) -> dict[str, Floats]:
        """The weights themselves. No more training can follow."""
        del self._job
        for matrix in self.matrices.values():
            matrix.compact()
        return {name: matrix.rows for name, matrix in self.matrices.items()}


def _tile_inputs(shares: NDArray[np.float64]) -> int:
    """A tile's gradients are all taken before any is applied, so a row that is in it many times
    overshoots. Where a few words make up the corpus, as in small graphs, tiles are kept small."""
    chance_of_a_repeat = shares @ shares
    return TILE_INPUTS if chance_of_a_repeat < _OFTEN_REPEATED else 2


def _chunk_size(n_tokens: int, products_a_token: int) -> int:
    size = max(_MIN_CHUNK_TOKENS, min(_CHUNK_TOKENS, n_tokens // _MIN_CHUNKS))
    return max(1, min(size, _MAX_CHUNK_PRODUCTS // products_a_token))
