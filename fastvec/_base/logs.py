"""Leaving the process's loggers as they were found."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def levels_restored(*names: str) -> Iterator[None]:
    """Put back these loggers' levels, whatever is done to them meanwhile."""
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def only_warnings() -> Iterator[None]:
    """For many small steps, whose own reports would bury the progress of the whole."""
    with levels_restored("fastvec"):
        logging.getLogger("fastvec").setLevel(logging.WARNING)
        yield
