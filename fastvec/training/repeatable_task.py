"""Threads that never race: each trains its own copy of the weights, and they merge in rounds."""

from operator import methodcaller

from fastvec.corpus.stream import Stream
from fastvec.threads import ThreadPool, blas_threads
from fastvec.training.chunked import ChunkedTask, Progress, Report
from fastvec.training.replica import Part, Replica, apply_changes
from fastvec.training.window_task import Plan

_MOST_CHUNKS_A_ROUND = 16  # for each thread, so that Ctrl-C is soon heard


class RepeatableTask(ChunkedTask):
    def __init__(self, plan: Plan, stream: Stream, n_threads: int) -> None:
        self.n_tokens, self.epochs = len(stream.ids), plan.recipe.epochs
        self.watch, self.matrices = plan.recipe.watch, plan.starting_matrices(n_threads)
        self._plan, self._stream, self._are_filled = plan, stream, False
        chunk = plan.objective.largest_chunk(min(plan.recipe.window, stream.longest_document))
        self._schedule = plan.schedule(self.n_tokens, n_threads, _MOST_CHUNKS_A_ROUND * chunk)
        self.n_turns = self._schedule.n_rounds
        self._replicas = [
            Replica(plan, self._schedule, number, self.matrices, stream, 1, shares_text=True)
            for number in range(n_threads)
        ]

    def fingerprint(self) -> int:
        return self._plan.fingerprint(self._stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        replicas, loss, n_predictions = self._replicas, 0.0, 0
        if not self._are_filled:  # only now, since the model may have put other weights in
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
        apply_changes(
            owner.merge(*parts), self.matrices, *(each.trained for each in self._replicas)
        )
