"""Stopping now and then to see that weights of int16 still have room to grow."""

from collections.abc import Callable
from itertools import count
from typing import Any

from fastvec.engine.matrix import Matrices
from fastvec.engine.precision import fraction_bits_of, leave_headroom
from fastvec.engine.task import Progress

_TURNS_A_THREAD = 32  # between looks, for which all the threads stop
_FIRST_STEPS_A_ROW, _MOST_STEPS_A_ROW = 4, 64  # a look at a row costs a fraction of one step


class Headroom:
    """Looks at the weights at fixed turns of a run, ever further apart as their growth slows."""

    def __init__(self, matrices: Matrices, n_steps: int, n_turns: int, n_workers: int) -> None:
        """`n_steps` and `n_turns` are those of an epoch."""
        self._matrices, self._n_turns = matrices, n_turns
        a_step_a_row = sum(len(each.padded) for each in matrices.values()) * n_turns / n_steps
        self._first, self._most = (
            max(_TURNS_A_THREAD * n_workers, round(a_step_a_row * steps))
            for steps in (_FIRST_STEPS_A_ROW, _MOST_STEPS_A_ROW)
        )

    def advance(self, epoch: int, turn: int, train: Callable[[range], Progress]) -> Progress:
        """`train` takes some of the epoch's turns, in the cells that the matrices then have."""
        loss, n_predictions, before = 0.0, 0, epoch * self._n_turns
        while bits := fraction_bits_of(self._matrices):
            look = self._next_look(before + turn) - before
            done = train(range(turn, end := min(look, self._n_turns)))
            loss, n_predictions = loss + done.loss, n_predictions + (done.n_predictions or 0)
            if (turn := done.turn) == look:
                leave_headroom(self._matrices, bits)
            if turn < end or turn == self._n_turns:
                return Progress(turn, loss, n_predictions)
        done = train(range(turn, self._n_turns))
        return Progress(done.turn, loss + done.loss, n_predictions + (done.n_predictions or 0))

    def _next_look(self, turn: int) -> int:
        doubled = next(look for k in count() if (look := self._first << k) > turn)
        return doubled if doubled < self._most else (turn // self._most + 1) * self._most


class Crew:
    """A job's workers, which are made again when the matrices have changed their cells."""

    def __init__(self, matrices: Matrices, new_job: Callable[[], Any], n_workers: int) -> None:
        self._matrices, self._new_job, self._n_workers = matrices, new_job, n_workers
        self._made_for: int | None = None

    def workers(self) -> list[Any]:
        if (bits := fraction_bits_of(self._matrices)) != self._made_for:
            job = self._new_job()
            self._workers, self._made_for = [job.new_worker() for _ in range(self._n_workers)], bits
        return self._workers
