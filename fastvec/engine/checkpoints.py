"""When to save a run: by the clock or by epochs, and before a signal ends the process."""

import logging
import math
import re
import signal
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from fastvec._base.settings import Real
from fastvec.errors import SettingError

logger = logging.getLogger(__name__)

NEVER = math.inf, math.inf

_SECONDS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600}


def checked_interval(every: float | str) -> tuple[float, float]:
    """Seconds and epochs, of which one is infinite."""
    if not isinstance(every, str):
        return Real(0)("checkpoint_every", every), math.inf
    text = every.strip().lower()
    if match := re.fullmatch(r"([1-9]\d{0,8})?\s*epochs?", text):
        return math.inf, int(match[1] or 1)
    if (match := re.fullmatch(r"(\d+\.?\d*)\s*([a-z]*)", text)) and (match[2] or "s") in _SECONDS:
        return float(match[1]) * _SECONDS[match[2] or "s"], math.inf
    raise SettingError(
        f"checkpoint_every must be like '30s', '10min', '2h' or '1 epoch', not {every!r}"
    )


class Checkpoints:
    """While this is entered, Ctrl-C and SIGTERM wait for a checkpoint. A second one does not."""

    def __init__(self, interval: tuple[float, float], write: Callable[[], None]) -> None:
        (self._seconds, self._epochs), self._write = interval, write
        self._handlers: dict[int, Any] = {}
        self._caught: int | None = None
        self._has_answered = False
        self._last = time.monotonic()

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._handlers[number] = signal.signal(number, self._catch)
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._caught and isinstance(error, Exception):  # which the signal is about to hide
            logger.error("no checkpoint was saved on stopping: %s", error)
        self._pass_signal_on()

    def _catch(self, number: int, _: object) -> None:
        self._caught = number
        self._restore_handlers()

    def _restore_handlers(self) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())

    def _pass_signal_on(self) -> None:
        self._restore_handlers()
        caught, self._caught = self._caught, None
        if caught:
            signal.raise_signal(caught)

    def is_due(self, n_epochs: int | None = None) -> bool:
        """`n_epochs` is how many are done, if one has just ended."""
        if self._caught and not self._has_answered:  # copies can pause only at a full merge
            self._has_answered = True
            logger.warning("stopping at the next checkpoint; a second Ctrl-C does not wait for it")
        is_time = time.monotonic() - self._last >= self._seconds
        return bool(self._caught or is_time or (n_epochs and n_epochs % self._epochs == 0))

    def save(self) -> None:
        was_caught = self._caught
        self._write()
        self._last = time.monotonic()
        if was_caught or self._caught:
            logger.warning("saved a checkpoint; resume=True (--resume) goes on from it")
            self._pass_signal_on()
