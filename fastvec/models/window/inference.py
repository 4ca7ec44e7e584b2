"""Training new documents' vectors against weights that stay as they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Floats, Ids, Longs
from fastvec._core import Job
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import PaddedMatrix
from fastvec.models.window.objective import Objective, keep_thresholds

_KEEP_ALL = keep_thresholds(np.ones(1))


class Inference:
    """Holds a padded copy of a model's weights, so that a call costs only its own texts."""

    def __init__(self, objective: Objective, weights: Mapping[str, Floats]) -> None:
        self._objective, size = objective, objective.recipe.vector_size
        self._weights = {n: (PaddedMatrix.holding(w, size).padded, 0) for n, w in weights.items()}

    def run(self, ids: Ids, offsets: Longs, epochs: int | None, n_threads: int) -> Floats:
        """Vectors start at zero, so nothing random is left in those of short texts.

        A text that subsampling emptied in every epoch is inferred again without it.
        """
        vectors, lengths = self._infer(ids, offsets, epochs, n_threads), np.diff(offsets)
        is_missed = ~vectors.any(axis=1) & (lengths > 0)
        if is_missed.any():
            offsets = np.concatenate([[0], np.cumsum(lengths[is_missed])])
            ids = ids[np.repeat(is_missed, lengths)]
            vectors[is_missed] = self._infer(ids, offsets, epochs, n_threads, keep=_KEEP_ALL)
        return vectors

    def _infer(
        self, ids: Ids, offsets: Longs, epochs: int | None, n_threads: int, **changes: Any
    ) -> Floats:
        recipe, n_documents = self._objective.recipe, len(offsets) - 1
        if len(ids) == 0:
            return np.zeros((n_documents, recipe.vector_size), np.float32)
        vectors = PaddedMatrix(n_documents, recipe.vector_size)
        arguments = self._objective.job_arguments() | changes
        arguments["epochs"] = epochs or recipe.epochs
        job = Job(
            ids=ids,
            offsets=offsets,
            reach=min(recipe.window, int(np.diff(offsets).max())),
            chunk_size=self._objective.largest_chunk(recipe.window),  # whatever the batch holds
            inputs=self._weights.get("inputs"),
            outputs=self._weights.get("context_vectors"),
            nodes=self._weights.get("nodes"),
            merge_weight=1,
            documents=vectors.padded,
            tags=(np.arange(n_documents + 1), np.arange(n_documents, dtype=np.uint32)),
            frozen=True,
            isa=instruction_set(),
            **arguments,
        )
        workers = [job.new_worker() for _ in range(min(n_threads, n_documents))]
        run_turns(workers, range(n_documents), self._objective.watch)
        return vectors.compact()
