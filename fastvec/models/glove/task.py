"""Training GloVe on co-occurrence counts."""

from collections.abc import Callable

import numpy as np

from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.threads import for_each, run_bounds
from fastvec._base.types import Floats, Longs, Mask, Settings, Weights
from fastvec._core import SEGMENT_RECORDS, GloveJob, prepare_glove_rows
from fastvec.counts.word_counts import WordCounts
from fastvec.engine.divergence import Watch
from fastvec.engine.headroom import Crew, Headroom
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import PaddedMatrix
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.text.stream import checksum

_RECORDS_A_CALL = 1 << 20
_CHUNK_PRODUCTS = 1 << 17  # segments times width
_DIVERGED_LOSS = 1e4  # untrained, a count of 10^12 loses 400
_STOPPING_SQUARES = 1e36  # AdaGrad divides a step by the root of this


class _Side:
    """The vectors and the `fv_glove_scalars` of the words, or of the contexts."""

    def __init__(
        self, n_words: int, width: int, random: np.random.Generator, n_threads: int, bits: int
    ) -> None:
        self.matrix = PaddedMatrix(n_words, width, n_threads=n_threads, fraction_bits=bits)
        self.matrix.randomize(random, 0.5 / width)
        self.scalars = np.tile(np.array([0, 1, 1, 0], np.float32), (n_words, 1))
        self.biases, self.squares = self.scalars[:, 0], self.scalars[:, 1:3]


class GloveTask(MatrixTask):
    def __init__(
        self, counts: WordCounts, settings: Settings, is_frozen: Mask | None, fraction_bits: int = 0
    ) -> None:
        """The counts are overwritten with what training needs of them: log X and f(X)."""
        targets, n_threads = counts.matrix, thread_count(settings["workers"])
        size, alpha, seed = settings["vector_size"], settings["alpha"], settings["seed"]

        def prepare(starts: Longs) -> None:
            weighting = settings["x_max"], settings["exponent"]
            prepare_glove_rows(starts, targets.columns, targets.values, *weighting, seed)

        for_each(prepare, run_bounds(targets.starts, _RECORDS_A_CALL), n_threads)
        random, n_words = np.random.default_rng(seed), targets.n_rows
        words, contexts = (_Side(n_words, size, random, n_threads, fraction_bits) for _ in range(2))
        self._sides, self.targets = {"word": words, "context": contexts}, targets
        self.matrices = {f"{name}_vectors": side.matrix for name, side in self._sides.items()}
        self._is_frozen = np.zeros(n_words, bool) if is_frozen is None else is_frozen
        words.squares[self._is_frozen, 1] = contexts.squares[self._is_frozen, 1] = _STOPPING_SQUARES

        def new_job() -> GloveJob:
            return GloveJob(
                row_starts=targets.starts,
                columns=targets.columns,
                targets=targets.values,
                words=(words.matrix.padded, words.scalars),
                contexts=(contexts.matrix.padded, contexts.scalars),
                vector_size=size,
                chunk_segments=chunk_segments,
                alpha=alpha,
                seed=seed,
                isa=instruction_set(),
                fraction_bits=words.matrix.fraction_bits,
            )

        n_records, chunk_segments = len(targets.columns), max(1, _CHUNK_PRODUCTS // size)
        self.n_tokens = counts.n_tokens
        self.n_turns = -(-n_records // (chunk_segments * SEGMENT_RECORDS))
        self.crew = Crew(self.matrices, new_job, min(n_threads, self.n_turns))
        self._headroom = Headroom(self.matrices, n_records, self.n_turns, n_threads)
        self.watch = Watch(alpha, _DIVERGED_LOSS)

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        def train(turns: range) -> Progress:
            return run_turns(self.crew.workers(), turns, self.watch, epoch, report)

        return self._headroom.advance(epoch, turn, train)

    def fingerprint(self) -> int:
        arrays = self.targets.starts, self.targets.columns, self.targets.values
        return checksum(0, *arrays, self._is_frozen)

    def put(self, weights: Weights) -> None:
        for column, (name, side) in enumerate(self._sides.items()):
            side.biases[: len(weights["biases"])] = weights["biases"][:, column]
            if (squares := weights.get(f"{name}_squares")) is not None:
                side.squares[:, 0] = squares[:, -1]
                side.squares[:, 1] = squares[:, :-1].mean(axis=1, dtype=float)
        super().put(weights)

    def optimizer_state(self) -> Weights:
        """The vector's sum, then the bias's. `put` averages several for a vector."""
        sums = {f"{n}_squares": side.squares[:, ::-1].copy() for n, side in self._sides.items()}
        return super().optimizer_state() | sums

    def _weights(self, unpadded: Callable[[PaddedMatrix], Floats]) -> Weights:
        biases = np.stack([side.biases for side in self._sides.values()], axis=1)
        return super()._weights(unpadded) | {"biases": biases}

    def finish(self) -> Weights:
        del self.crew, self.targets  # which makes room for the sum of the two sides
        return super().finish()
