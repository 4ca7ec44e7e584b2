"""Training on walks, a slice at a time."""

from functools import partial

from fastvec._base.machine import release_free_memory
from fastvec._base.types import Ids, Weights
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.models.graph.walks import Walks
from fastvec.models.window.workload import WindowWorkload


class WalkTask(MatrixTask):
    """Fills the slice with new walks, and has the task `of_slice` train on each filling.

    That task takes the slice for its whole text, and each filling for another epoch. So its
    learning rate falls over the whole run, and its random draws never repeat.
    """

    def __init__(self, of_slice: MatrixTask, work: WindowWorkload, walks: Walks, rows: Ids) -> None:
        self._of_slice, self._work, self._walks, self._rows = of_slice, work, walks, rows
        self.matrices, self.watch = of_slice.matrices, of_slice.watch
        self.n_tokens, self.n_turns = int(work.uses.sum()), walks.n_slices * of_slice.n_turns

    def fingerprint(self) -> int:
        return self._work.fingerprint(self._walks.graph.fingerprint())

    def put(self, weights: Weights) -> None:
        self._of_slice.put(weights)
        self.watch = self._of_slice.watch

    def finish(self) -> Weights:
        del self._of_slice, self._work, self._walks, self._rows  # before 16-bit rows double in size
        release_free_memory()
        return super().finish()

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        release_free_memory()  # what setting up left behind, before the weights are all in use
        loss, n_predictions, is_paused = 0.0, 0, False

        def relay(before: int, reached: int) -> bool:
            nonlocal is_paused
            is_paused |= report(before + reached)
            return is_paused

        while turn < self.n_turns and not is_paused:
            number, within = divmod(turn, self._of_slice.n_turns)
            self._walks.fill(epoch, number, self._rows)
            before, filling = turn - within, epoch * self._walks.n_slices + number
            done = self._of_slice.advance(filling, within, partial(relay, before))
            loss, n_predictions = loss + done.loss, n_predictions + (done.n_predictions or 0)
            turn = before + done.turn
        return Progress(turn, loss, n_predictions)
