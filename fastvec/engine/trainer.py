"""All that the engine knows of a model."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, TypeVar

from fastvec._base.machine import thread_count
from fastvec._base.types import Longs, Weights
from fastvec.engine.drift import hold_back
from fastvec.engine.history import Epoch
from fastvec.engine.learned import Embedding
from fastvec.engine.task import Task
from fastvec.engine.warm_start import RunStart
from fastvec.vectors.keyed_vectors import KeyedVectors

Outcome = TypeVar("Outcome", bound=Embedding)


class Trainer(ABC):
    """It serves one run."""

    def __init__(self, start: RunStart) -> None:
        self.start, self.settings = start, dict(start.settings)  # which the source may overrule
        self.n_threads = thread_count(start.settings["workers"])

    @abstractmethod
    def task(self, source: Any) -> Task:
        """Read the source, and set up a task at its first weights."""

    @abstractmethod
    def result(self, kind: Any, weights: Weights, history: list[Epoch]) -> Any:
        """That kind of `Learned`, from that task's weights."""

    def finished(self, learned: Any) -> Any:
        """What the run returns, from its last result."""
        return learned

    def pack(self, learned: Any) -> Weights:
        """The inverse of `result`, for a run that is resumed."""
        return dict(learned.matrices)


class EmbeddingTrainer(Trainer):
    uses: Longs  # how often each word is in this run's text, once `task` has read it

    @abstractmethod
    def unpack(self, weights: Weights) -> tuple[KeyedVectors, KeyedVectors | None]:
        """Take the word and document vectors out of that task's weights, and leave the rest."""

    def result(self, kind: type[Outcome], weights: Weights, history: list[Epoch]) -> Outcome:
        return kind(self.settings, list(history), weights, *self.unpack(weights))

    def finished(self, learned: Embedding) -> Embedding:
        old, keep_neighbours = self.start.old, self.start.keep_neighbours
        if old is None or keep_neighbours is None:
            return learned
        pairs = [(old.wv.vectors, learned.wv.vectors)]
        pairs += [(rows, learned.matrices[name]) for name, rows in old.matrices.items()]
        counts = old.words.require_counts()
        drift = hold_back(pairs, counts, self.uses[: len(counts)], keep_neighbours)
        return replace(learned, drift=drift)
