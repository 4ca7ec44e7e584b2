"""Work that is done in chunks of text, by threads or machines that may each have a copy of it."""

from collections.abc import Callable
from typing import Any, Protocol, Self

from fastvec.engine.divergence import Watch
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


class SharedTask(MatrixTask):
    """One set of weights, which all the threads share."""

    def __init__(self, work: Workload, matrices: Matrices, stream: Stream, n_threads: int) -> None:
        self.work, self.matrices, self.stream, self.watch = work, matrices, stream, work.watch
        job = work.job(matrices, stream, n_threads)
        self.n_tokens, self.n_turns = len(stream.ids), job.n_chunks
        self.workers = [job.new_worker() for _ in range(min(n_threads, job.n_chunks))]

    def fingerprint(self) -> int:
        return self.work.fingerprint(self.stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        return run_turns(self.workers, range(turn, self.n_turns), self.watch, epoch, report)
