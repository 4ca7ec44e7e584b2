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
def progress_bar(total_words: int) -> Iterator[Callable[[str, float], None]]:
    """Yield a function that takes a label and the share of the work that is done."""
    if not _is_watched():
        yield lambda label, share: None
        return
    from tqdm import tqdm

    with tqdm(
        total=total_words,
        unit=" words",
        unit_scale=True,
        bar_format=_FORMAT,
        leave=False,
        dynamic_ncols=True,
        desc="training",
    ) as bar:

        def show(label: str, share: float) -> None:
            bar.set_description_str(label, refresh=False)
            bar.update(int(share * total_words) - bar.n)

        yield show
