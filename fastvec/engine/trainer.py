"""All that the engine knows of a model."""

from abc import ABC, abstractmethod
from typing import Any, TypeVar

from fastvec._base.machine import thread_count
from fastvec._base.types import Weights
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

    def pack(self, learned: Any) -> Weights:
        """The inverse of `result`, for a run that is resumed."""
        return dict(learned.matrices)


class EmbeddingTrainer(Trainer):
    @abstractmethod
    def unpack(self, weights: Weights) -> tuple[KeyedVectors, KeyedVectors | None]:
        """Take the word and document vectors out of that task's weights, and leave the rest."""

    def result(self, kind: type[Outcome], weights: Weights, history: list[Epoch]) -> Outcome:
        return kind(self.settings, list(history), weights, *self.unpack(weights))
