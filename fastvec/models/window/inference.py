"""Training new documents' vectors against weights that stay as they are."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Floats, Ids, Longs
from fastvec._core import Job
from fastvec.engine.hogwild import run_here, run_turns
from fastvec.engine.learned import Embedding
from fastvec.engine.matrix import PaddedMatrix
from fastvec.engine.mirror import Mirror, require_finite
from fastvec.errors import DivergenceError
from fastvec.models.window.objective import Objective, keep_thresholds
from fastvec.models.window.settings import Recipe

_KEEP_ALL = keep_thresholds(np.ones(1))


class Inference:
    """Holds a padded copy of a model's weights, so that a call costs only its own texts."""

    def __init__(self, learned: Embedding) -> None:
        recipe, self.counts = Recipe.of(learned.settings), learned.words.require_counts()
        if recipe.combination == "separate":
            recipe = replace(recipe, window=0)  # DBOW's document vector never meets the words'
        self._counted = self.counts.copy()  # to see an edit in place
        self._objective = Objective(recipe, self.counts, self.counts)
        self._outputs = {
            name: PaddedMatrix(len(each), recipe.vector_size, each.shape[1] // recipe.vector_size)
            for name, each in learned.matrices.items()
        }
        self._inputs = Mirror("word vectors", len(self.counts), recipe.vector_size)
        self._weights = {name: (each.padded, 0) for name, each in self._outputs.items()}
        self._versions: dict[str, object] = {}

    def run(
        self, learned: Embedding, ids: Ids, offsets: Longs, epochs: int | None, n_threads: int
    ) -> Floats:
        self._catch_up(learned, ids)
        try:
            vectors = self._infer_all(ids, offsets, epochs, n_threads)
        except DivergenceError:
            _require_finite_outputs(learned)
            largest = max(max(each.max(), -each.min()) for each, _ in self._weights.values())
            raise self._objective.watch.allowing(float(largest)).error() from None
        if not np.isfinite(vectors).all():  # no loss shows what a text's last step did
            _require_finite_outputs(learned)
        return vectors

    def _catch_up(self, learned: Embedding, ids: Ids) -> None:
        """With a user's edits. Any output may be drawn as noise, so those are copied whole.

        They are searched for NaN only once it shows, since that takes longer than the copy.
        """
        recipe = self._objective.recipe
        if not np.array_equal(self.counts, self._counted):
            counts = self.counts.copy()
            self._objective, self._counted = Objective(recipe, counts, counts), counts
        if recipe.window:
            self._weights["inputs"] = self._inputs.showing(learned.wv.vectors, ids), 0
        for name, matrix in learned.matrices.items():
            if (version := learned.shown(name).version()) is not self._versions.get(name):
                self._outputs[name].put(matrix)
                self._versions[name] = version

    def _infer_all(self, ids: Ids, offsets: Longs, epochs: int | None, n_threads: int) -> Floats:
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
            documents=(vectors.padded, 0),
            tags=(np.arange(n_documents + 1), np.arange(n_documents, dtype=np.uint32)),
            frozen=True,
            isa=instruction_set(),
            **arguments,
        )
        workers = [job.new_worker() for _ in range(min(n_threads, n_documents))]
        if len(workers) == 1:
            run_here(workers[0], range(n_documents), self._objective.watch)
        else:
            run_turns(workers, range(n_documents), self._objective.watch)
        return vectors.compact()


def _require_finite_outputs(learned: Embedding) -> None:
    for name, matrix in learned.matrices.items():
        require_finite(name, matrix)
