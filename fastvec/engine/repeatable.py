"""Threads that never race: each trains its own copy of the weights, and they merge in rounds."""

from operator import methodcaller

from fastvec._base.threads import ThreadPool, blas_threads
from fastvec.engine.matrix import Matrices
from fastvec.engine.replica import Part, Replica, apply_changes
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.engine.workload import Workload
from fastvec.text.stream import Stream

_MOST_CHUNKS_A_ROUND = 16  # for each thread, so that Ctrl-C is soon heard


class RepeatableTask(MatrixTask):
    def __init__(self, work: Workload, matrices: Matrices, stream: Stream, n_threads: int) -> None:
        self._work, self.matrices, self._stream, self._are_filled = work, matrices, stream, False
        self.n_tokens, self.watch = len(stream.ids), work.watch
        longest_round = _MOST_CHUNKS_A_ROUND * work.largest_chunk(stream)
        self._schedule = work.schedule(self.n_tokens, n_threads, longest_round)
        self.n_turns = self._schedule.n_rounds
        self._replicas = [
            Replica(work, self._schedule, number, matrices, stream, 1, shares_text=True)
            for number in range(n_threads)
        ]

    def fingerprint(self) -> int:
        return self._work.fingerprint(self._stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        replicas, loss, n_predictions = self._replicas, 0.0, 0
        if not self._are_filled:  # only now, since a checkpoint may have put other weights in
            for replica in replicas:
                for name, matrix in replica.trained.items():
                    matrix.padded[:] = self.matrices[name].padded
            self._are_filled = True
        with blas_threads(1), ThreadPool(len(replicas), "fastvec-train") as pool:
            while True:
                level = self._schedule.level(turn)
                results = list(pool.map(methodcaller("train", epoch, turn, level), replicas))
                loss += sum(totals.loss for totals, _ in results)
                n_predictions += sum(totals.n_predictions for totals, _ in results)
                list(pool.map(self._merge, replicas, *(parts for _, parts in results)))
                turn += 1
                if (report(turn) and level == self._schedule.top) or turn == self.n_turns:
                    return Progress(turn, loss, n_predictions)

    def _merge(self, owner: Replica, *parts: Part) -> None:
        copies = (each.trained for each in self._replicas)
        apply_changes(owner.merge(*parts), self.matrices, *copies)
