"""Training GloVe on co-occurrence counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from fastvec._core import GloveJob, prepare_glove_rows
from fastvec.corpus.counting import SparseRows
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import checksum, runs
from fastvec.isa import instruction_set
from fastvec.threads import for_each, slices
from fastvec.training.chunked import ChunkedTask, Progress, Report
from fastvec.training.divergence import Watch
from fastvec.training.hogwild import run_turns
from fastvec.training.matrix import PaddedMatrix
from fastvec.vectors.search import Floats

_RECORDS_A_CALL = 1 << 20
_BLOCK_FLOATS = 1 << 18
_COPY_SHARE = 1 / 8  # of the budget: a checkpoint makes four copies, and the counts have half
_CHUNK_PRODUCTS = 1 << 17  # cells times width
_DIVERGED_LOSS = 1e4  # untrained, a count of 10^12 loses 400
_STOPPING_SQUARES = 1e36  # AdaGrad divides a step by the root of this


def prepare_targets(
    counts: SparseRows, x_max: float, exponent: float, seed: int, n_threads: int
) -> None:
    """Overwrite the counts with what training needs of them: log X and f(X)."""

    def prepare(run: tuple[int, int]) -> None:
        starts = counts.starts[run[0] : run[1] + 1]
        prepare_glove_rows(starts, counts.columns, counts.values, x_max, exponent, seed)

    for_each(prepare, runs(counts.starts, _RECORDS_A_CALL), n_threads)


def row_blocks(matrix: Floats) -> list[slice]:
    """So that no temporary is as large as the matrix."""
    return slices(len(matrix), _BLOCK_FLOATS // matrix.shape[1] + 1)


def _joined(budget: Budget, *parts: Floats) -> Floats:
    """A copy of some matrices, side by side."""
    n_rows, width = len(parts[0]), sum(part.shape[1] for part in parts)
    joined = budget.zeros(n_rows * width, np.float32).reshape(n_rows, width)
    return np.concatenate(parts, axis=1, out=joined)


class _Side:
    """Vectors and biases, each beside AdaGrad's sum of its squared gradients."""

    def __init__(self, n_words: int, width: int, random: np.random.Generator) -> None:
        self.rows = PaddedMatrix(n_words, width, 2).padded
        self.rows[:, self.rows.shape[1] // 2 :] = 1
        self.vectors = self.rows[:, :width]
        self.squares = self.rows[:, self.rows.shape[1] // 2 :][:, :width]
        for some in row_blocks(self.vectors):
            self.vectors[some] = (random.random(self.vectors[some].shape, np.float32) - 0.5) / width
        self.biases = np.tile(np.array([0, 1], np.float32), (n_words, 1))


class GloveTask(ChunkedTask):
    def __init__(
        self,
        targets: SparseRows,
        *,
        n_tokens: int,
        width: int,
        alpha: float,
        epochs: int,
        seed: int,
        n_threads: int,
        budget: Budget,
        is_frozen: NDArray[np.bool_] | None = None,
    ) -> None:
        random, n_words = np.random.default_rng(seed), len(targets.starts) - 1
        words, contexts = _Side(n_words, width, random), _Side(n_words, width, random)
        self._sides, self._targets = {"word": words, "context": contexts}, targets
        self._copy_budget = budget.share(_COPY_SHARE)
        self._is_frozen = np.zeros(n_words, bool) if is_frozen is None else is_frozen
        words.squares[self._is_frozen] = contexts.squares[self._is_frozen] = _STOPPING_SQUARES
        self._job = GloveJob(
            row_starts=targets.starts,
            columns=targets.columns,
            targets=targets.values,
            words=(words.rows, words.biases),
            contexts=(contexts.rows, contexts.biases),
            width=width,
            chunk_cells=max(1, _CHUNK_PRODUCTS // width),
            rate=alpha,
            seed=seed,
            isa=instruction_set(),
        )
        self.n_tokens, self.epochs, self.n_turns = n_tokens, epochs, self._job.n_chunks
        self._n_threads, self.watch = min(n_threads, self.n_turns), Watch(alpha, _DIVERGED_LOSS)

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        workers = [self._job.new_worker() for _ in range(self._n_threads)]
        return run_turns(workers, range(turn, self.n_turns), self.watch, epoch, report)

    def fingerprint(self) -> int:
        arrays = self._targets.starts, self._targets.columns, self._targets.values
        return checksum(0, *arrays, self._is_frozen)

    def put(self, weights: dict[str, Floats]) -> None:
        for column, (name, side) in enumerate(self._sides.items()):
            known = slice(len(weights["biases"]))
            side.vectors[known] = weights[f"{name}_vectors"]
            side.biases[known, 0] = weights["biases"][:, column]
            if (squares := weights.get(f"{name}_squares")) is not None:
                side.squares[known], side.biases[known, 1] = squares[:, :-1], squares[:, -1]
        self.allow_for_weights()

    def put_vectors(self, rows: NDArray[np.int64], vectors: Floats) -> None:
        """On both sides."""
        for side in self._sides.values():
            side.vectors[rows] = vectors
        self.allow_for_weights()

    def move(self, side: str, rows: slice, change: Floats) -> None:
        """Call `allow_for_weights` after the last."""
        self._sides[side].vectors[rows] += change

    def allow_for_weights(self) -> None:
        self.watch = self.watch.allowing(self._largest())

    def _largest(self) -> float:
        extremes = [(side.vectors.min(), side.vectors.max()) for side in self._sides.values()]
        return float(np.abs(extremes).max())

    def optimizer_state(self) -> dict[str, Floats]:
        return {
            f"{name}_squares": _joined(self._copy_budget, side.squares, side.biases[:, 1:])
            for name, side in self._sides.items()
        }

    @contextmanager
    def lend(self) -> Iterator[dict[str, Floats]]:
        """Vectors lie between AdaGrad's sums, so these are copies, on disk past the budget."""
        yield self._weights(lambda vectors: _joined(self._copy_budget, vectors))

    def snapshot(self) -> dict[str, Floats]:
        return self._weights(np.ndarray.copy)

    def finish(self) -> dict[str, Floats]:
        """Both sides' vectors are packed into the memory of the first, and all else is freed."""
        del self._job, self._targets
        first = self._sides["word"]
        room = first.rows.reshape(-1)[: 2 * first.vectors.size]
        halves = iter(room.reshape(2, *first.vectors.shape))

        def pack(vectors: Floats) -> Floats:
            packed: Floats = next(halves)
            for some in row_blocks(vectors):  # a block overwrites only rows that have been moved
                packed[some] = vectors[some].copy()
            return packed

        weights = self._weights(pack)
        del self._sides
        return weights

    def _weights(self, contiguous: Callable[[Floats], Floats]) -> dict[str, Floats]:
        self.watch.check_weight(self._largest())
        sides = self._sides
        vectors = {f"{name}_vectors": contiguous(side.vectors) for name, side in sides.items()}
        return vectors | {"biases": np.stack([side.biases[:, 0] for side in sides.values()], 1)}
