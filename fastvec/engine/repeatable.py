"""Threads that never race: in a round each worker trains a chunk in copies, and then all merge."""

from functools import partial

from fastvec._base.machine import thread_count
from fastvec._base.threads import ThreadPool
from fastvec.engine.headroom import Crew, Headroom
from fastvec.engine.matrix import Matrices
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.engine.workload import Workload, count_chunks
from fastvec.text.stream import Stream

_TOKENS_A_THREAD = 2048  # in a round, to be worth waking it for
_MOST_EXTRA_WORKERS = 32
_FEWEST_ROUNDS = 128  # in a run, since a worker learns from the others only between rounds


def chunks_a_round(n_workers: int, chunk_size: int, n_chunks_a_run: int) -> int:
    worth_waking = min(n_workers * -(-_TOKENS_A_THREAD // chunk_size), _MOST_EXTRA_WORKERS)
    return min(max(n_workers, worth_waking), max(2, n_chunks_a_run // _FEWEST_ROUNDS))


class RepeatableTask(MatrixTask):
    """The result depends on the number of workers, and not on how many threads serve them, since
    each row's copies are merged in the workers' order."""

    def __init__(self, work: Workload, matrices: Matrices, stream: Stream, n_workers: int) -> None:
        self._work, self.matrices, self._stream, self.watch = work, matrices, stream, work.watch
        self.n_tokens, self.n_turns = len(stream.ids), count_chunks(work, stream)
        n_chunks = chunks_a_round(n_workers, work.chunk_size(stream), self.n_turns * work.epochs)
        self._n_threads = min(n_workers, n_chunks, thread_count(None))
        new_job = partial(work.job, matrices, stream, self._n_threads, repeatable=True)
        self._crew = Crew(matrices, new_job, n_chunks)
        self._headroom = Headroom(matrices, self.n_tokens, self.n_turns, n_chunks)

    def fingerprint(self) -> int:
        return self._work.fingerprint(self._stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        return self._headroom.advance(epoch, turn, partial(self._rounds, epoch, report))

    def _rounds(self, epoch: int, report: Report, turns: range) -> Progress:
        workers, turn = self._crew.workers(), turns.start
        totals = [(0.0, 0, 0)] * len(workers)

        def train(chunks: range, thread: int) -> None:
            for number in range(thread, len(chunks), self._n_threads):
                totals[number] = workers[number].train_apart(epoch, chunks[number])

        def merge(chunks: range, thread: int) -> None:
            workers[thread].merge(workers[: len(chunks)], thread)

        for worker in workers:
            worker.reset()
        with ThreadPool(self._n_threads, "fastvec-train") as pool:
            while True:
                chunks = range(turn, turns.stop)[: len(workers)]
                for step in train, merge:
                    list(pool.map(partial(step, chunks), range(self._n_threads)))
                loss, n_predictions, n_terms = map(sum, zip(*totals, strict=True))
                self.watch.check_loss(loss, n_terms)
                if report(turn := chunks.stop) or turn == turns.stop:
                    return Progress(turn, loss, n_predictions)
