"""Classifying many texts on several threads, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from numbers import Integral
from typing import Any, TypeVar

from fastvec._base.settings import Whole
from fastvec._base.threads import in_order
from fastvec._core import Predictor
from fastvec.models.classifier.examples import Label

Guesses = list[tuple[Label, float]]
Result = TypeVar("Result")

ALL_LABELS = 2**31 - 1

_BATCH_BYTES = 1 << 18  # a few milliseconds
_BYTES_A_TEXT = 64  # what one costs besides its own


def checked_topn(topn: Any, name: str = "topn") -> int:
    """None, and fastText's -1, stand for all."""
    is_all = topn is None or (isinstance(topn, Integral) and int(topn) == -1)
    return ALL_LABELS if is_all else min(Whole(1)(name, topn), ALL_LABELS)


def by_batches(
    function: Callable[[list[str | bytes]], Result],
    texts: Iterable[str | bytes],
    n_threads: int,
    n_labels: int,
) -> Iterator[Result]:
    """Scoring a label takes about as long as reading a byte."""
    return in_order(function, _batches(texts, _BYTES_A_TEXT + n_labels), n_threads)


def _batches(texts: Iterable[str | bytes], bytes_a_text: int) -> Iterator[list[str | bytes]]:
    batch, n_bytes = [], 0
    for text in texts:
        batch.append(text)
        if (n_bytes := n_bytes + len(text) + bytes_a_text) >= _BATCH_BYTES:
            yield batch
            batch, n_bytes = [], 0
    if batch:
        yield batch


def best_labels(
    predictor: Predictor, texts: Iterable[str | bytes], topn: int, threshold: float, n_threads: int
) -> list[list[tuple[Any, float]]]:
    answers = by_batches(
        lambda batch: predictor.best(batch, topn, threshold),
        texts,
        n_threads,
        len(predictor.children) + 1,
    )
    return list(chain.from_iterable(answers))
