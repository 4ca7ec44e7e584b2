"""Training a model that predicts each word from what is round it."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._core import Job
from fastvec.corpus.stream import Stream, checksum
from fastvec.isa import instruction_set
from fastvec.training.chunked import ChunkedTask, Progress, Report
from fastvec.training.hogwild import run_turns
from fastvec.training.matrix import PaddedMatrix, count_hot_rows
from fastvec.training.objective import Objective, Recipe
from fastvec.training.rounds import Schedule
from fastvec.vectors.search import Doubles
from fastvec.vectors.subwords import RowLists

Matrices = dict[str, PaddedMatrix]

_MIN_CHUNK_TOKENS = 16
_MIN_CHUNKS = 256  # in an epoch; the rate falls only between chunks


@dataclass(frozen=True)
class Plan:
    """All of a run but its text and weights, so that copies of those can be trained apart.

    The weights are "inputs", "documents", "context_vectors" and "nodes", where the model has them.
    """

    recipe: Recipe
    counts: NDArray[np.int64]  # in all that the model has seen
    uses: NDArray[np.int64]  # in this run's text
    is_frozen: NDArray[np.bool_] | None = None
    subwords: RowLists | None = None
    tags: RowLists | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "objective"}

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.recipe, self.counts, self.uses)

    def fingerprint(self, of_text: int) -> int:
        tags: list[Any] = [self.tags.starts, self.tags.rows] if self.tags else []
        frozen = [] if self.is_frozen is None else [self.is_frozen]
        return checksum(of_text, self.counts, *tags, *frozen)

    def empty_matrices(self, n_threads: int = 1) -> Matrices:
        recipe, matrices = self.recipe, {}
        zeros = partial(PaddedMatrix, width=recipe.width, n_threads=n_threads)
        if recipe.window:
            n_rows = self.subwords.n_rows if self.subwords else len(self.counts)
            matrices["inputs"] = zeros(n_rows)
        if self.tags:
            matrices["documents"] = zeros(self.tags.n_rows)
        for name, uses in self.objective.output_uses.items():
            matrices[name] = zeros(len(uses), n_slots=recipe.n_slots)
        return matrices

    def starting_matrices(self, n_threads: int = 1) -> Matrices:
        matrices, random = self.empty_matrices(n_threads), np.random.default_rng(self.recipe.seed)
        for name in ("inputs", "documents"):
            if name in matrices:
                # From word2vec.c's 0.5 / width, the first epoch is slow to get going. Over 0.05,
                # the noise outlasts training on small data.
                matrices[name].randomize(random, min(4 / self.recipe.width, 0.05))
        return matrices

    def schedule(self, n_tokens: int, n_copies: int, longest_round: int) -> Schedule:
        """For copies of the weights that train apart."""
        centres, outputs = self.objective.centres, self.objective.output_uses
        uses = dict(outputs)  # about how often each row is written in an epoch; zero means never
        shares = {name: each / sum(map(np.sum, outputs.values())) for name, each in uses.items()}
        if self.recipe.window:
            uses["inputs"] = self.subwords.spread(centres) if self.subwords else centres
            shares["inputs"] = uses["inputs"] / centres.sum()
        if self.tags:  # a document's updates all come at once, so sooner merges gain nothing
            uses["documents"] = self.tags.spread(np.ones(n_documents := len(self.tags.starts) - 1))
            shares["documents"] = uses["documents"] / n_documents
        are_averaged = self.recipe.combination == "average"
        return Schedule(uses, shares, n_tokens, n_copies, longest_round, are_averaged)

    def job(self, matrices: Matrices, stream: Stream, n_threads: int, n_shares: int = 1) -> Job:
        """`n_threads` will train the matrices together, on one of `n_shares` parts of the text."""
        recipe, objective = self.recipe, self.objective
        reach = min(recipe.window, stream.longest_document)
        fine_enough = max(_MIN_CHUNK_TOKENS, len(stream.ids) // (_MIN_CHUNKS * n_shares))
        chunk_size = min(fine_enough, objective.largest_chunk(reach))
        n_chunks = math.ceil(len(stream.ids) / chunk_size)
        n_threads = min(n_threads, n_chunks)

        def with_hot_rows(
            name: str, uses: Doubles | None
        ) -> tuple[NDArray[np.float32], int] | None:
            if name not in matrices:
                return None
            updates = np.zeros(0) if uses is None else uses * (chunk_size / self.uses.sum())
            n_hot = count_hot_rows(updates, n_chunks * recipe.epochs, n_threads)
            return matrices[name].padded, n_hot

        return Job(
            ids=stream.ids,
            offsets=stream.offsets,
            reach=reach,
            chunk_size=chunk_size,
            inputs=with_hot_rows("inputs", None if self.subwords else objective.centres),
            outputs=with_hot_rows("context_vectors", objective.output_uses.get("context_vectors")),
            nodes=with_hot_rows("nodes", objective.output_uses.get("nodes")),
            merge_weight=1 / n_threads,
            subwords=(self.subwords.starts, self.subwords.rows) if self.subwords else None,
            documents=matrices["documents"].padded if self.tags else None,
            tags=(self.tags.starts, self.tags.rows) if self.tags else None,
            fixed_words=None if self.is_frozen is None else self.is_frozen.view(np.uint8),
            isa=instruction_set(),
            **objective.job_arguments(has_subwords=self.subwords is not None),
        )


class WindowTask(ChunkedTask):
    """One set of weights, which all the threads share."""

    def __init__(self, plan: Plan, stream: Stream, n_threads: int) -> None:
        self.n_tokens, self.epochs = len(stream.ids), plan.recipe.epochs
        self.watch, self.matrices = plan.recipe.watch, plan.starting_matrices(n_threads)
        self._plan, self._stream = plan, stream
        job = plan.job(self.matrices, stream, n_threads)
        self.n_turns = job.n_chunks
        self._workers = [job.new_worker() for _ in range(min(n_threads, job.n_chunks))]

    def fingerprint(self) -> int:
        return self._plan.fingerprint(self._stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        return run_turns(self._workers, range(turn, self.n_turns), self.watch, epoch, report)
