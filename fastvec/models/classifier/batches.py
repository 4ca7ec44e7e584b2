"""Classifying many texts on several threads, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from fastvec._base.threads import in_order
from fastvec._core import Predictor
from fastvec.models.classifier.examples import Label

Guesses = list[tuple[Label, float]]
Result = TypeVar("Result")

_BATCH_BYTES = 1 << 17  # about a millisecond
_BYTES_A_TEXT = 64  # what one costs besides its own


def by_batches(
    function: Callable[[list[str | bytes]], Result], texts: Iterable[str | bytes], n_threads: int
) -> Iterator[Result]:
    return in_order(function, _batches(texts), n_threads)


def _batches(texts: Iterable[str | bytes]) -> Iterator[list[str | bytes]]:
    rest, size = iter(texts), 32
    while batch := list(islice(rest, size)):
        n_bytes = sum(map(len, batch)) + _BYTES_A_TEXT * len(batch)
        size = min(4 * size, size * _BATCH_BYTES // n_bytes + 1)
        yield batch


def best_labels(
    predictor: Predictor, texts: Iterable[str | bytes], topn: int, threshold: float, n_threads: int
) -> list[list[tuple[Any, float]]]:
    answers = by_batches(lambda batch: predictor.best(batch, topn, threshold), texts, n_threads)
    return list(chain.from_iterable(answers))
