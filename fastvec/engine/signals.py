"""Holding back the signals that end a process, until a run has been saved."""

import os
import signal
import threading
from typing import Any

_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none
_ENDINGS = tuple(filter(None, [signal.SIGINT, signal.SIGTERM, _HANG_UP]))

_holding: list["HeldSignals"] = []
_forking = threading.local()


class HeldSignals:
    """Between `hold` and `release`, the first signal waits. A second Ctrl-C or SIGTERM does not."""

    def __init__(self) -> None:
        self.caught: int | None = None
        self._handlers: dict[int, Any] = {}  # the process's own

    def hold(self) -> None:
        if threading.current_thread() is threading.main_thread():
            _holding.append(self)
            for number in _ENDINGS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._handlers[number] = signal.signal(number, self._catch)

    def release(self) -> None:
        """Let a signal that waits do what it would have done."""
        caught = self.drop()
        if caught:
            is_fatal = signal.getsignal(caught) == signal.SIG_DFL
            signal.raise_signal(caught)
            if is_fatal:  # and yet ignored, as it is by a container's first process
                raise SystemExit(128 + caught)

    def drop(self) -> int | None:
        """Put the process's own handlers back, and return the signal that waited."""
        self._restore(*self._handlers)
        if self in _holding:
            _holding.remove(self)
        caught, self.caught = self.caught, None
        return caught

    def _catch(self, number: int, _: object) -> None:
        self.caught = self.caught or number
        if number != _HANG_UP:  # which comes twice, from the terminal and from the shell
            self._restore(signal.SIGINT, signal.SIGTERM)

    def _restore(self, *numbers: int) -> None:
        for number in numbers:
            own = self._handlers.pop(number, None)
            if own is not None and signal.getsignal(number) == self._catch:
                signal.signal(number, own)


def _before_fork() -> None:
    """A child has no run to save. Until it has its own handlers, its signals must be kept."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDINGS) if _holding else None


def _after_fork() -> None:
    if (mask := getattr(_forking, "mask", None)) is not None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _in_child() -> None:
    while _holding:
        _holding[-1].drop()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
