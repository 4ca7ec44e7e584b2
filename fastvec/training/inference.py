"""Training new documents' vectors against weights that stay as they are."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from fastvec._core import Job
from fastvec.training.driver import run_once
from fastvec.training.isa import instruction_set
from fastvec.training.matrix import PaddedMatrix
from fastvec.training.objective import Objective
from fastvec.vectors.search import Floats


class Inference:
    """Holds a padded copy of a model's weights, so that a call costs only its own texts."""

    def __init__(self, objective: Objective, weights: Mapping[str, Floats]) -> None:
        self._objective, recipe = objective, objective.recipe
        self._weights = {
            name: (PaddedMatrix.holding(rows, recipe.width).padded, 0)
            for name, rows in weights.items()
        }

    def run(
        self,
        ids: NDArray[np.uint32],
        offsets: NDArray[np.int64],
        epochs: int | None,
        n_threads: int,
    ) -> Floats:
        """Vectors start at zero, so nothing random is left in those of short texts."""
        recipe, n_documents = self._objective.recipe, len(offsets) - 1
        if len(ids) == 0:
            return np.zeros((n_documents, recipe.width), np.float32)
        vectors = PaddedMatrix(n_documents, recipe.width)
        arguments = self._objective.job_arguments()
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
        run_once(workers, n_documents, recipe.watch)
        return vectors.compact()
