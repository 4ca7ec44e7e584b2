"""The progress bar."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {rate_fmt}, {remaining} left"


def _is_watched() -> bool:
    is_silenced = logging.getLogger("fastvec").level > logging.INFO
    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    return not is_silenced and (is_terminal or "ipykernel" in sys.modules)


@contextmanager
def progress_bar(n_words: int, epochs: int) -> Iterator[Callable[[int, float], None]]:
    """Yield a function that takes an epoch and the share of it that is done."""
    if not _is_watched():
        yield lambda epoch, share: None
        return
    from tqdm import tqdm

    with tqdm(
        total=n_words * epochs,
        unit=" words",
        unit_scale=True,
        bar_format=_FORMAT,
        leave=False,
        dynamic_ncols=True,
        desc="training",
    ) as bar:

        def show(epoch: int, share: float) -> None:
            bar.set_description_str(f"epoch {epoch + 1}/{epochs}", refresh=False)
            bar.update(int((epoch + share) * n_words) - bar.n)

        yield show
