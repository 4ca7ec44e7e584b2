"""When to save a run: by the clock or by epochs, and before a signal ends the process."""

import logging
import math
import re
import time
from collections.abc import Callable
from typing import Self

from fastvec._base.settings import Real, seconds_in
from fastvec.engine.signals import HeldSignals
from fastvec.errors import SettingError, warn_and_go_on

logger = logging.getLogger(__name__)

NEVER = math.inf, math.inf


def checked_interval(every: float | str) -> tuple[float, float]:
    """Seconds and epochs, of which one is infinite."""
    if not isinstance(every, str):
        return Real(0)("checkpoint_every", every), math.inf
    text = every.strip().lower()
    if match := re.fullmatch(r"([1-9]\d{0,8})?\s*epochs?", text):
        return math.inf, int(match[1] or 1)
    if (seconds := seconds_in(text)) is not None:
        return seconds, math.inf
    raise SettingError(
        f"checkpoint_every must be like '30s', '10min', '2h' or '1 epoch', not {every!r}"
    )


class Checkpoints:
    """While this is entered, a signal that would end the process waits for a checkpoint."""

    def __init__(self, interval: tuple[float, float], write: Callable[[], None]) -> None:
        (self._seconds, self._epochs), self._write = interval, write
        self._signals = HeldSignals()
        self._has_answered = False
        self._last = time.monotonic()

    def __enter__(self) -> Self:
        self._signals.hold()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._signals.caught and isinstance(error, Exception):  # which the signal will hide
            logger.error("no checkpoint was saved on stopping: %s", error)
        self._signals.release()

    def is_due(self, n_epochs: int | None = None) -> bool:
        """`n_epochs` is how many are done, if one has just ended."""
        caught = self._signals.caught
        if caught and not self._has_answered:  # copies can pause only at a full merge
            self._has_answered = True
            logger.warning("stopping at the next checkpoint; a second Ctrl-C does not wait for it")
        is_time = time.monotonic() - self._last >= self._seconds
        return bool(caught or is_time or (n_epochs and n_epochs % self._epochs == 0))

    def save(self) -> None:
        """A checkpoint is there to protect the run, so its failure does not end that."""
        try:
            self._write()
        except (OSError, MemoryError) as error:
            if self._signals.caught:
                logger.error("no checkpoint was saved on stopping: %s", error)
            else:
                warn_and_go_on(f"a checkpoint failed ({error}); the next is tried when it is due")
        else:
            if self._signals.caught:
                logger.warning("saved a checkpoint; resume=True (--resume) goes on from it")
        self._last = time.monotonic()
        if self._signals.caught:
            self._signals.release()
            self._signals.hold()  # the program's own handler has let the run go on
            self._has_answered = False
