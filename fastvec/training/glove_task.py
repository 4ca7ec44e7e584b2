"""Training GloVe on co-occurrence counts."""

import numpy as np

from fastvec._core import GloveJob, GloveWorker, prepare_glove_rows
from fastvec.corpus.counting import SparseRows
from fastvec.corpus.stream import runs
from fastvec.threads import for_each
from fastvec.training.divergence import Watch
from fastvec.training.hogwild import HogwildTask
from fastvec.training.isa import instruction_set
from fastvec.training.matrix import PaddedMatrix
from fastvec.vectors.search import Floats

_RECORDS_A_CALL = 1 << 20
_CHUNK_PRODUCTS = 1 << 17  # cells times width
_DIVERGED_LOSS = 1e4  # untrained, a count of 10^12 loses 400


def prepare_targets(
    counts: SparseRows, x_max: float, exponent: float, seed: int, n_threads: int
) -> None:
    """Overwrite the counts with what training needs of them: log X and f(X)."""

    def prepare(run: tuple[int, int]) -> None:
        starts = counts.starts[run[0] : run[1] + 1]
        prepare_glove_rows(starts, counts.columns, counts.values, x_max, exponent, seed)

    for_each(prepare, runs(counts.starts, _RECORDS_A_CALL), n_threads)


class _Side:
    """Vectors and biases, each beside AdaGrad's sum of its squared gradients."""

    def __init__(self, n_words: int, width: int, random: np.random.Generator) -> None:
        self.rows = PaddedMatrix(n_words, width, 2).padded
        self.rows[:, self.rows.shape[1] // 2 :] = 1
        self.vectors = self.rows[:, :width]
        self.vectors[:] = (random.random((n_words, width), np.float32) - 0.5) / width
        self.biases = np.tile(np.array([0, 1], np.float32), (n_words, 1))


class GloveTask(HogwildTask):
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
    ) -> None:
        random, n_words = np.random.default_rng(seed), len(targets.starts) - 1
        self._words, self._contexts = _Side(n_words, width, random), _Side(n_words, width, random)
        self._job = GloveJob(
            row_starts=targets.starts,
            columns=targets.columns,
            targets=targets.values,
            words=(self._words.rows, self._words.biases),
            contexts=(self._contexts.rows, self._contexts.biases),
            width=width,
            chunk_cells=max(1, _CHUNK_PRODUCTS // width),
            rate=alpha,
            seed=seed,
            isa=instruction_set(),
        )
        self.n_tokens, self.epochs, self.n_chunks = n_tokens, epochs, self._job.n_chunks
        self.n_threads, self.watch = min(n_threads, self.n_chunks), Watch(alpha, _DIVERGED_LOSS)

    def new_worker(self) -> GloveWorker:
        return self._job.new_worker()

    def snapshot(self) -> dict[str, Floats]:
        for side in (self._words, self._contexts):
            self.watch.check_weight(float(np.abs(side.vectors).max()))
        return {
            "word_vectors": self._words.vectors.copy(),
            "context_vectors": self._contexts.vectors.copy(),
            "biases": np.stack([self._words.biases[:, 0], self._contexts.biases[:, 0]], axis=1),
        }

    def finish(self) -> dict[str, Floats]:
        del self._job  # and with it the records, before the copies are made
        return self.snapshot()
