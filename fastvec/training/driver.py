"""The one epoch driver: history, progress and stopping. It knows nothing of the model."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol, TypeAlias

from fastvec.training.checkpoints import Checkpoints
from fastvec.training.progress import progress_bar
from fastvec.vectors.search import Floats

logger = logging.getLogger(__name__)

Show: TypeAlias = Callable[[float], None]  # takes the share of an epoch that is done

_LOGGED_EPOCHS = 25


@dataclass(frozen=True)
class Epoch:
    """An entry of a model's `history`."""

    epoch: int  # from 1
    loss: float  # the mean over predictions; NaN if there were none
    words_per_second: float  # all the corpus's tokens, before any is dropped
    seconds: float
    validation_loss: float | None = None  # on held-out text, where there is some
    predictions: int | None = None  # that the loss is the mean of, where they are counted


@dataclass(frozen=True)
class Position:
    """How far into an epoch a task is, and its totals so far."""

    turn: int = 0
    n_turns: int = 1
    loss: float = 0.0
    n_predictions: int = 0
    seconds: float = 0.0


class Task(Protocol):
    n_tokens: int
    epochs: int
    position: Position = Position()
    checkpoints: Checkpoints | None = None
    n_predictions: int | None = None  # in the last epoch

    def train_epoch(self, epoch: int, show: Show) -> float:
        """Return the mean loss."""

    def validate(self) -> float | None:
        """The mean loss on held-out text. Training stops when it rises."""
        return None

    def snapshot(self) -> dict[str, Floats]:
        """A copy of the weights as they stand."""

    def finish(self) -> dict[str, Floats]:
        """The final weights. No more training can follow."""


def run_epochs(task: Task, history: list[Epoch], after_epoch: Callable[[], bool]) -> None:
    """Add to `history` until the end, or until `after_epoch` returns True."""
    epochs_done = len(history) + task.position.turn / task.position.n_turns
    with progress_bar(task.n_tokens, task.epochs, epochs_done) as show:
        for epoch in range(len(history), task.epochs):
            started = time.perf_counter() - task.position.seconds
            loss = task.train_epoch(epoch, partial(show, epoch))
            seconds = time.perf_counter() - started
            history.append(
                Epoch(
                    epoch + 1,
                    loss,
                    task.n_tokens / seconds,
                    seconds,
                    task.validate(),
                    task.n_predictions,
                )
            )
            _log(history[-1], task.epochs)
            if _end_epoch(task, len(history), after_epoch) or _got_worse(history):
                break


def _end_epoch(task: Task, n_done: int, after_epoch: Callable[[], bool]) -> bool:
    """However the run stops here, its checkpoint is up to date."""
    checkpoints, stops = task.checkpoints, True
    if checkpoints and (n_done == task.epochs or checkpoints.is_due(n_done)):
        checkpoints.save()
        checkpoints = None
    try:
        stops = after_epoch()
    finally:
        if checkpoints and stops:
            checkpoints.save()
    return stops


def _got_worse(history: list[Epoch]) -> bool:
    losses = [each.validation_loss for each in history[-2:] if each.validation_loss is not None]
    return len(losses) == 2 and losses[1] > losses[0]


def _log(entry: Epoch, epochs: int) -> None:
    if entry.epoch in (1, epochs) or entry.epoch % (epochs // _LOGGED_EPOCHS or 1) == 0:
        losses = f"loss {entry.loss:.4f}"
        if entry.validation_loss is not None:
            losses += f", held out {entry.validation_loss:.4f}"
        speed = f"{entry.words_per_second:,.0f}"
        logger.info("epoch %d/%d: %s, %s words/s", entry.epoch, epochs, losses, speed)
