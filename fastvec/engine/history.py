"""The record of a run."""

import logging
import math
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NamedTuple, Self

from fastvec._base.facade import pickled_stably
from fastvec._base.frames import Columns, OneRow, TabularList, stacked
from fastvec.engine.task import Progress, Task

logger = logging.getLogger(__name__)

_LOGGED_EPOCHS = 25


@pickled_stably
@dataclass(frozen=True)
class Epoch(OneRow):
    """What happened in one pass over the corpus. A model's `history` has one for each pass.

    Attributes:
        epoch: The number of the pass, from 1.
        loss: The mean loss of its predictions, or NaN if it made none.
        words_per_second: Its speed. All the corpus's tokens count, even those that were skipped.
        seconds: How long it took.
        validation_loss: The mean loss on held-out text, or None if there is no such text.
        predictions: How many predictions `loss` is the mean of, or None if the model does not
            count them.
    """

    epoch: int
    loss: float
    words_per_second: float
    seconds: float
    validation_loss: float | None = None
    predictions: int | None = None


class History(TabularList[Epoch]):
    """An entry for each epoch, and in `to_frame` a row."""

    def _columns(self) -> Columns:
        unscored = {"validation_loss": math.nan}  # which keeps that a column of numbers
        rows = (vars(each) | (unscored if each.validation_loss is None else {}) for each in self)
        return stacked(rows, (each.name for each in fields(Epoch)))


class Position(NamedTuple):
    """How far into an epoch a task is, and its totals so far."""

    turn: int = 0
    n_turns: int = 1
    loss: float = 0.0
    n_predictions: int | None = 0
    seconds: float = 0.0

    def after(self, progress: Progress, n_turns: int, seconds: float) -> Self:
        turn, loss, count = progress
        count = None if count is None else count + (self.n_predictions or 0)
        return type(self)(turn, n_turns, self.loss + loss, count, self.seconds + seconds)

    def as_epoch(self, number: int, task: Task) -> Epoch:
        count, speed = self.n_predictions, task.n_tokens / self.seconds
        loss = math.nan if count == 0 else self.loss / (count or 1)
        return Epoch(number, loss, speed, self.seconds, task.validate(), count)


def history_to_json(history: list[Epoch]) -> list[dict[str, Any]]:
    losses = (None if math.isnan(each.loss) else each.loss for each in history)
    return [asdict(each) | {"loss": loss} for each, loss in zip(history, losses, strict=True)]


def history_from_json(entries: list[dict[str, Any]]) -> list[Epoch]:
    if not all(isinstance(n, int | float | None) for entry in entries for n in entry.values()):
        raise TypeError("the history must be of numbers")
    history = (Epoch(**entry) for entry in entries)
    return [replace(each, loss=math.nan) if each.loss is None else each for each in history]


def got_worse(history: list[Epoch]) -> bool:
    losses = [each.validation_loss for each in history[-2:] if each.validation_loss is not None]
    return len(losses) == 2 and losses[1] > losses[0]


def log_epoch(entry: Epoch, epochs: int) -> None:
    if entry.epoch in (1, epochs) or entry.epoch % (epochs // _LOGGED_EPOCHS or 1) == 0:
        losses = f"loss {entry.loss:.4f}"
        if entry.validation_loss is not None:
            losses += f", held out {entry.validation_loss:.4f}"
        speed = f"{entry.words_per_second:,.0f}"
        logger.info("epoch %d/%d: %s, %s words/s", entry.epoch, epochs, losses, speed)
