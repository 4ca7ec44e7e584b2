"""Work that is done in chunks of text, by threads or machines that may each have a copy of it."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Protocol, Self

from fastvec._base.types import Weights
from fastvec.engine.divergence import Watch
from fastvec.engine.headroom import Crew, Headroom
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import Matrices
from fastvec.engine.rounds import Schedule
from fastvec.engine.stiffness import Stiffness
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.text.stream import Stream

_MIN_CHUNK_TOKENS, _CHEAP_CHUNK_TOKENS = 16, 256
_CHUNKS_AN_EPOCH = 256  # the rate falls only between chunks
_CHUNKS_A_RUN = 8192


def fine_enough(n_tokens: int, epochs: int) -> int:
    """The most tokens in a chunk, on any number of threads.

    Where data is sorted, a chunk is all of one topic, and the last few leave their mark on every
    vector. With many chunks those come at a tiny rate, and 64 threads still take many turns each.
    """
    for_the_run = max(_CHEAP_CHUNK_TOKENS, n_tokens * epochs // _CHUNKS_A_RUN)
    return max(_MIN_CHUNK_TOKENS, min(n_tokens // _CHUNKS_AN_EPOCH, for_the_run))


class Workload(Protocol):
    """All of a run but its text and weights, so that copies of those can be trained apart."""

    @property
    def working(self) -> Collection[str]:
        """Matrices that hold changes back, until a worker's `settle` hands them to the weights."""

    @property
    def watch(self) -> Watch: ...

    def fingerprint(self, of_text: int) -> int: ...

    def empty_matrices(self) -> Matrices: ...

    @property
    def epochs(self) -> int: ...

    def job(
        self, matrices: Matrices, stream: Stream, n_threads: int, repeatable: bool = False
    ) -> Any:
        """It has `n_chunks`, and `new_worker` gives a `Worker`. Those of a repeatable job train
        only in copies, which `n_threads` then merge together."""

    def chunk_size(self, stream: Stream) -> int:
        """In tokens."""

    def rate(self, epochs_done: float) -> float: ...

    def schedule(self, n_tokens: int, n_copies: int, longest_round: int) -> Schedule: ...

    def gauge(self, schedule: Schedule) -> Callable[[Matrices], dict[str, Stiffness]]:
        """A function that measures the stiffness of each matrix."""

    def for_node(self, number: int) -> Self:
        """With draws of its own."""


def count_chunks(work: Workload, stream: Stream) -> int:
    return -(-len(stream.ids) // work.chunk_size(stream))


class SharedTask(MatrixTask):
    """One set of weights, which all the threads share."""

    def __init__(self, work: Workload, matrices: Matrices, stream: Stream, n_threads: int) -> None:
        self.work, self.matrices, self.stream, self.watch = work, matrices, stream, work.watch
        self.n_tokens, self.n_turns = len(stream.ids), count_chunks(work, stream)
        self.working = [name for name in matrices if name in work.working]
        self.crew = Crew(
            matrices, partial(work.job, matrices, stream, n_threads), min(n_threads, self.n_turns)
        )
        self._headroom = Headroom(matrices, self.n_tokens, self.n_turns, n_threads)
        self._settle()

    def fingerprint(self) -> int:
        return self.work.fingerprint(self.stream.fingerprint())

    def put(self, weights: Weights) -> None:
        super().put(weights)
        if not all(name in weights for name in self.working):
            self._settle()

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        def train(turns: range) -> Progress:
            return run_turns(self.crew.workers(), turns, self.watch, epoch, report)

        progress = self._headroom.advance(epoch, turn, train)
        if progress.turn == self.n_turns:
            self._settle()
        return progress

    def _settle(self) -> None:
        if self.working:
            self.crew.workers()[0].settle()
