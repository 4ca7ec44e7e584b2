"""Progress bars."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

_BAR = "{desc} {percentage:3.0f}%|{bar}| "


class _Screen:
    """Standard error, whose failures must not end the work that it shows."""

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr, name)

    def isatty(self) -> bool:
        return bool(self._attempt("isatty"))

    def write(self, text: str) -> None:
        self._attempt("write", text)

    def flush(self) -> None:
        self._attempt("flush")

    def _attempt(self, method: str, *arguments: str) -> Any:
        with suppress(OSError, ValueError, AttributeError):  # full, closed, or None
            return getattr(sys.stderr, method)(*arguments)


@contextmanager
def _bar(**options: Any) -> Iterator[Any]:
    """None unless someone is watching."""
    is_silenced = logging.getLogger("fastvec").level > logging.INFO
    if is_silenced or not (_Screen().isatty() or "ipykernel" in sys.modules):
        yield None
        return
    from tqdm import tqdm

    with tqdm(file=_Screen(), leave=False, dynamic_ncols=True, **options) as bar:
        yield bar


@contextmanager
def progress_bar(
    n_words: int, epochs: int, epochs_done: float
) -> Iterator[Callable[[int, float], None]]:
    """Yield a function that takes an epoch and the share of it that is done."""
    layout = _BAR + "{rate_fmt}, {remaining} left"
    with _bar(
        initial=int(epochs_done * n_words),  # so that a resumed run's past is not in its speed
        total=n_words * epochs,
        unit=" words",
        unit_scale=True,
        bar_format=layout,
        desc="training",
    ) as bar:

        def show(epoch: int, share: float) -> None:
            if bar is not None:
                bar.set_description_str(f"epoch {epoch + 1}/{epochs}", refresh=False)
                bar.update(int((epoch + share) * n_words) - bar.n)

        yield show


@contextmanager
def step_bar(title: str, n_steps: int) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each step."""
    with _bar(total=n_steps, bar_format=_BAR + "{remaining} left", desc=title) as bar:
        yield (lambda: None) if bar is None else bar.update
