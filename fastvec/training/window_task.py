"""Training a model that predicts each word from what is round it."""

import math

import numpy as np
from numpy.typing import NDArray

from fastvec._core import Job, Worker
from fastvec.corpus.stream import Stream
from fastvec.training.hogwild import HogwildTask
from fastvec.training.isa import instruction_set
from fastvec.training.matrix import PaddedMatrix, count_hot_rows
from fastvec.training.objective import Objective
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import RowLists

_MIN_CHUNK_TOKENS = 16
_MIN_CHUNKS = 256  # in an epoch; the rate falls only between chunks


class WindowTask(HogwildTask):
    """Starting weights, and the job that trains them.

    The weights are "inputs", "documents", "context_vectors" and "nodes", where the model has them.
    """

    def __init__(
        self,
        objective: Objective,
        stream: Stream,
        n_threads: int,
        *,
        subwords: RowLists | None = None,
        tags: RowLists | None = None,
    ) -> None:
        recipe = self._recipe = objective.recipe
        reach = min(recipe.window, stream.longest_document)
        self.n_tokens, self.epochs = len(stream.ids), recipe.epochs
        fine_enough = max(_MIN_CHUNK_TOKENS, self.n_tokens // _MIN_CHUNKS)
        self._chunk_size = min(fine_enough, objective.largest_chunk(reach))
        self.n_chunks = math.ceil(self.n_tokens / self._chunk_size)
        self.n_threads, self.watch = min(n_threads, self.n_chunks), recipe.watch

        self._matrices: dict[str, PaddedMatrix] = {}
        random, inputs = np.random.default_rng(recipe.seed), None
        if subwords:
            inputs = self._add_random("inputs", subwords.n_rows, random), 0
        elif recipe.window:
            inputs = (
                self._add_random("inputs", objective.n_words, random),
                self._n_hot(objective.centres),
            )
        outputs = {}
        for name, uses in objective.output_uses.items():
            self._matrices[name] = PaddedMatrix(len(uses), recipe.width, recipe.n_slots)
            outputs[name] = self._matrices[name].padded, self._n_hot(uses)

        self._job = Job(
            ids=stream.ids,
            offsets=stream.offsets,
            reach=reach,
            chunk_size=self._chunk_size,
            inputs=inputs,
            outputs=outputs.get("context_vectors"),
            nodes=outputs.get("nodes"),
            merge_weight=1 / self.n_threads,
            subwords=(subwords.starts, subwords.rows) if subwords else None,
            documents=self._add_random("documents", tags.n_rows, random) if tags else None,
            tags=(tags.starts, tags.rows) if tags else None,
            isa=instruction_set(),
            **objective.job_arguments(),
        )

    def _add_random(self, name: str, n_rows: int, random: np.random.Generator) -> Floats:
        matrix = self._matrices[name] = PaddedMatrix(n_rows, self._recipe.width)
        # Larger than word2vec.c's 0.5 / width, from which the first epoch is slow to get going.
        matrix.randomize(random, min(4 / self._recipe.width, 0.5))
        return matrix.padded

    def _n_hot(self, uses: NDArray[np.float64]) -> int:
        updates_a_chunk = uses * (self._chunk_size / self.n_tokens)
        return count_hot_rows(updates_a_chunk, self.n_chunks * self.epochs, self.n_threads)

    def new_worker(self) -> Worker:
        return self._job.new_worker()

    def _check_weights(self) -> None:
        for matrix in self._matrices.values():
            self.watch.check_weight(matrix.largest())

    def snapshot(self) -> dict[str, Floats]:
        self._check_weights()
        return {name: matrix.copy() for name, matrix in self._matrices.items()}

    def finish(self) -> dict[str, Floats]:
        del self._job
        self._check_weights()
        return {name: matrix.compact() for name, matrix in self._matrices.items()}
