"""Threads that never race: each trains its own copy of the weights, and they merge in rounds."""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from fastvec._core import merge_rows
from fastvec.corpus.stream import Stream
from fastvec.isa import instruction_set
from fastvec.training.chunked import ChunkedTask, Progress, Report
from fastvec.training.rounds import MIN_ROUNDS, Schedule
from fastvec.training.window_task import Plan

_MOST_CHUNKS_A_ROUND = 4  # for each thread


class RepeatableTask(ChunkedTask):
    def __init__(self, plan: Plan, stream: Stream, n_threads: int) -> None:
        self.n_tokens, self.epochs = len(stream.ids), plan.recipe.epochs
        self.watch, self.matrices = plan.recipe.watch, plan.starting_matrices()
        self._copies = [plan.empty_matrices() for _ in range(n_threads)]
        self._plan, self._stream, self._are_filled = plan, stream, False
        jobs = [plan.job(copy, stream, 1, n_threads) for copy in self._copies]
        self._workers, self._n_chunks = [job.new_worker() for job in jobs], jobs[0].n_chunks
        self._step = min(max(1, self._n_chunks // (n_threads * MIN_ROUNDS)), _MOST_CHUNKS_A_ROUND)
        self.n_turns = math.ceil(self._n_chunks / (self._step * n_threads))
        self._schedule = Schedule(plan.row_uses(), self.n_tokens, self.n_turns, n_threads)

    def fingerprint(self) -> int:
        return self._plan.fingerprint(self._stream.fingerprint())

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        if not self._are_filled:  # only now, since the model may have put other weights in
            for copy in self._copies:
                for name, matrix in copy.items():
                    matrix.padded[:] = self.matrices[name].padded
            self._are_filled = True
        for worker in self._workers:
            worker.reset()
        threads = range(len(self._workers))
        with ThreadPoolExecutor(len(threads), "fastvec-train") as pool:
            while True:
                totals = list(pool.map(partial(self._train, epoch, turn), threads))
                loss, n_predictions, n_terms = (sum(each) for each in zip(*totals, strict=True))
                self.watch.check_loss(loss, n_terms)
                list(pool.map(partial(self._merge, turn), threads))
                turn += 1
                if (report(turn) and self._schedule.is_full(turn - 1)) or turn == self.n_turns:
                    return Progress(turn, loss, n_predictions)

    def _train(self, epoch: int, turn: int, thread: int) -> tuple[float, int, int]:
        begin = min((turn * len(self._workers) + thread) * self._step, self._n_chunks)
        return self._workers[thread].train(epoch, begin, min(begin + self._step, self._n_chunks))

    def _merge(self, turn: int, thread: int) -> None:
        for name, rows in self._schedule.due(turn).items():
            begin, end = (len(rows) * part // len(self._workers) for part in (thread, thread + 1))
            copies = [copy[name].padded for copy in self._copies]
            merge_rows(self.matrices[name].padded, copies, rows[begin:end], instruction_set())
