"""Training GloVe on co-occurrence counts."""

import numpy as np
from numpy.typing import NDArray

from fastvec._core import GloveJob, prepare_glove_rows
from fastvec.corpus.counting import SparseRows
from fastvec.corpus.stream import checksum, runs
from fastvec.isa import instruction_set
from fastvec.threads import for_each
from fastvec.training.chunked import ChunkedTask, Progress, Report
from fastvec.training.divergence import Watch
from fastvec.training.hogwild import run_turns
from fastvec.training.matrix import PaddedMatrix
from fastvec.vectors.search import Floats

_RECORDS_A_CALL = 1 << 20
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


class _Side:
    """The vectors and the `fv_glove_scalars` of the words, or of the contexts."""

    def __init__(
        self, n_words: int, width: int, random: np.random.Generator, n_threads: int
    ) -> None:
        self.matrix = PaddedMatrix(n_words, width, n_threads=n_threads)
        self.matrix.randomize(random, 0.5 / width)
        self.scalars = np.tile(np.array([0, 1, 1, 0], np.float32), (n_words, 1))
        self.biases, self.squares = self.scalars[:, 0], self.scalars[:, 1:3]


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
        is_frozen: NDArray[np.bool_] | None = None,
    ) -> None:
        random, n_words = np.random.default_rng(seed), len(targets.starts) - 1
        words, contexts = (_Side(n_words, width, random, n_threads) for _ in range(2))
        self._sides, self._targets = {"word": words, "context": contexts}, targets
        self.matrices = {f"{name}_vectors": side.matrix for name, side in self._sides.items()}
        self._is_frozen = np.zeros(n_words, bool) if is_frozen is None else is_frozen
        words.squares[self._is_frozen, 1] = contexts.squares[self._is_frozen, 1] = _STOPPING_SQUARES
        self._job = GloveJob(
            row_starts=targets.starts,
            columns=targets.columns,
            targets=targets.values,
            words=(words.matrix.padded, words.scalars),
            contexts=(contexts.matrix.padded, contexts.scalars),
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
            side.biases[: len(weights["biases"])] = weights["biases"][:, column]
            if (squares := weights.get(f"{name}_squares")) is not None:
                side.squares[:, 0] = squares[:, -1]
                side.squares[:, 1] = squares[:, :-1].mean(axis=1, dtype=float)
        super().put({name: weights[name] for name in self.matrices})

    def optimizer_state(self) -> dict[str, Floats]:
        """The vector's sum, then the bias's. `put` averages several for a vector."""
        return {
            f"{name}_squares": side.squares[:, ::-1].copy() for name, side in self._sides.items()
        }

    def _other_weights(self) -> dict[str, Floats]:
        return {"biases": np.stack([side.biases for side in self._sides.values()], axis=1)}

    def finish(self) -> dict[str, Floats]:
        del self._job, self._targets  # which makes room for the sum of the two sides
        return super().finish()
