"""A window model's work, as the engine's threads and machines take it."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Doubles, Floats, Longs, Mask
from fastvec._core import Job
from fastvec.engine.divergence import Watch
from fastvec.engine.matrix import Matrices, PaddedMatrix, count_hot_rows
from fastvec.engine.precision import fraction_bits_of
from fastvec.engine.rounds import Schedule
from fastvec.engine.workload import Workload, fine_enough
from fastvec.models.window.gauge import Gauge
from fastvec.models.window.objective import Objective
from fastvec.models.window.settings import Recipe
from fastvec.text.stream import Stream, checksum
from fastvec.vectors.storage.subwords import RowLists

_USES_A_SETTLING = 4
_COMMON_USES, _COMMON_SHARE = 100, 1e-5
_SHORT_RUN_CENTRES, _DOCUMENTS_A_CHUNK, _FEWEST_CHUNKS = 140_000, 4, 64


def count_common_words(uses: Longs) -> int:
    """Those at the start that come up so often that their n-grams move little in between."""
    is_common = uses >= max(_COMMON_USES, _COMMON_SHARE * uses.sum())
    return int(np.logical_and.accumulate(is_common).sum())


@dataclass(eq=False, repr=False)
class WindowWorkload(Workload):
    """The weights are "inputs", "documents", "context_vectors" and "nodes", where it has them."""

    recipe: Recipe
    counts: Longs  # in all that the model has seen
    uses: Longs  # in this run's text
    is_frozen: Mask | None = None
    subwords: RowLists | None = None
    tags: RowLists | None = None
    largest_given: float = 0  # of the weights, if some were given
    n_composed: int = 0  # leading words that train in rows of their own; see kernels/subwords.h
    working = "composed", "composed_origins"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "objective"}

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.recipe, self.counts, self.uses)

    @property
    def watch(self) -> Watch:
        return self.objective.watch.allowing(self.largest_given)

    def rate(self, epochs_done: float) -> float:
        recipe = self.recipe
        return recipe.alpha + (recipe.min_alpha - recipe.alpha) * (epochs_done / recipe.epochs)

    @property
    def epochs(self) -> int:
        return self.recipe.epochs

    def chunk_size(self, stream: Stream) -> int:
        largest = self.objective.largest_chunk(min(self.recipe.window, stream.longest_document))
        return min(largest, max(fine_enough(len(stream.ids), self.epochs), self._uncut(stream)))

    def _uncut(self, stream: Stream) -> int:
        """In a very short run, a chunk that holds a few documents, so that most stay whole.

        Learning starts slowly, since the outputs are zero, and a whole document gets it going
        sooner than scattered pieces do. In longer runs the pieces are better.
        """
        if not self.tags or self.objective.centres.sum() * self.epochs > _SHORT_RUN_CENTRES:
            return 0
        return len(stream.ids) // max(stream.n_documents // _DOCUMENTS_A_CHUNK, _FEWEST_CHUNKS)

    def gauge(self, schedule: Schedule) -> Gauge:
        return Gauge(self.objective, self.subwords, schedule.shares)

    def for_node(self, number: int) -> Self:
        return replace(self, recipe=replace(self.recipe, seed=(self.recipe.seed + number) % 2**64))

    def fingerprint(self, of_text: int) -> int:
        tags: list[Any] = [self.tags.starts, self.tags.rows] if self.tags else []
        frozen = [] if self.is_frozen is None else [self.is_frozen]
        return checksum(of_text, self.counts, *tags, *frozen)

    def empty_matrices(self, n_threads: int = 1, fraction_bits: int = 0) -> Matrices:
        recipe, matrices = self.recipe, {}
        zeros = partial(
            PaddedMatrix, width=recipe.vector_size, n_threads=n_threads, fraction_bits=fraction_bits
        )
        if recipe.window:
            n_rows = self.subwords.n_rows if self.subwords else len(self.counts)
            matrices["inputs"] = zeros(n_rows)
        if self.n_composed:
            matrices |= {name: zeros(self.n_composed) for name in self.working}
        if self.tags:
            matrices["documents"] = zeros(self.tags.n_rows)
        for name, uses in self.objective.output_uses.items():
            matrices[name] = zeros(len(uses), n_slots=recipe.n_slots)
        return matrices

    def random_matrices(self, n_threads: int, fraction_bits: int = 0) -> Matrices:
        matrices = self.empty_matrices(n_threads, fraction_bits)
        random = np.random.default_rng(self.recipe.seed)
        for name in ("inputs", "documents"):
            if name in matrices:
                # From word2vec.c's 0.5 / size, the first epoch is slow to get going. Over 0.05,
                # the noise outlasts training on small data.
                matrices[name].randomize(random, min(4 / self.recipe.vector_size, 0.05))
        return matrices

    def schedule(self, n_tokens: int, n_copies: int, longest_round: int) -> Schedule:
        centres, outputs = self.objective.centres, self.objective.output_uses
        uses = dict(outputs)  # about how often each row is written in an epoch; zero means never
        shares = {name: each / sum(map(np.sum, outputs.values())) for name, each in uses.items()}
        if self.recipe.window:
            uses["inputs"] = self.subwords.spread(centres) if self.subwords else centres
            shares["inputs"] = uses["inputs"] / centres.sum()
        if self.tags:  # a document's updates all come at once, so sooner merges gain nothing
            uses["documents"] = self.tags.spread(np.ones(n_documents := len(self.tags.starts) - 1))
            shares["documents"] = uses["documents"] / n_documents
        return Schedule(uses, shares, n_tokens, n_copies, longest_round, self.recipe.pools)

    def job(
        self, matrices: Matrices, stream: Stream, n_threads: int, repeatable: bool = False
    ) -> Job:
        recipe, objective, chunk_size = self.recipe, self.objective, self.chunk_size(stream)

        def with_copies(name: str, uses: Doubles | None) -> tuple[Floats, int] | None:
            if name not in matrices:
                return None
            rows = matrices[name].padded
            if repeatable or n_threads == 1 or uses is None:
                return rows, len(rows) if repeatable else 0
            return rows, count_hot_rows(uses * (chunk_size / self.uses.sum()))

        return Job(
            ids=stream.ids,
            offsets=stream.offsets,
            reach=min(recipe.window, stream.longest_document),
            chunk_size=chunk_size,
            inputs=with_copies("inputs", None if self.subwords else objective.centres),
            outputs=with_copies("context_vectors", objective.output_uses.get("context_vectors")),
            nodes=with_copies("nodes", objective.output_uses.get("nodes")),
            n_parts=n_threads if repeatable else 1,
            subwords=(self.subwords.starts, self.subwords.rows) if self.subwords else None,
            documents=with_copies("documents", None),
            tags=(self.tags.starts, self.tags.rows) if self.tags else None,
            fixed_words=None if self.is_frozen is None else self.is_frozen.view(np.uint8),
            composed=with_copies("composed", objective.centres[: self.n_composed]),
            composed_origins=with_copies("composed_origins", None),
            uses_a_settling=_USES_A_SETTLING,
            fraction_bits=fraction_bits_of(matrices),
            isa=instruction_set(),
            **objective.job_arguments(has_subwords=self.subwords is not None),
        )
