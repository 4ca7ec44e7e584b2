"""Product quantisation (Jégou et al. 2011): k-means on each few columns of a matrix."""

from typing import NamedTuple

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.threads import for_each, in_order, slices
from fastvec._base.types import Floats
from fastvec._core import nearest_centroids
from fastvec.errors import FormatError
from fastvec.formats.quantized import N_CENTROIDS, Matrix, Quantized

_ROUNDS = 25
_MOST_SAMPLED = 256 * N_CENTROIDS
_ROWS_A_BLOCK = 1 << 13


class Quantizing(NamedTuple):
    """`Classifier.quantize` says what each means."""

    part_size: int = 2
    normalize: bool = True
    outputs: bool = False

    def of_outputs(self) -> "Quantizing":
        return self._replace(part_size=2)


def row_lengths(matrix: Matrix) -> Floats:
    blocks = (matrix[some] for some in slices(len(matrix), _ROWS_A_BLOCK))
    with np.errstate(over="ignore", invalid="ignore"):
        lengths = np.concatenate([np.linalg.norm(block, axis=1) for block in blocks])
    if not np.isfinite(lengths).all():
        raise FormatError("the classifier is damaged: its weights hold NaN or huge numbers")
    return lengths


def quantized(matrix: Matrix, how: Quantizing, seed: int, n_threads: int) -> Quantized:
    """The same on any number of threads. It holds no copy of the matrix."""
    (n_rows, width), random, isa = matrix.shape, np.random.default_rng(seed), instruction_set()
    parts, lengths = slices(width, how.part_size), row_lengths(matrix)[:, np.newaxis]
    divisors = np.where((lengths > 0) & how.normalize, lengths, np.float32(1))
    rows = np.sort(random.choice(n_rows, min(n_rows, _MOST_SAMPLED), replace=False))
    sample = matrix[rows] / divisors[rows]

    def cluster(job: tuple[slice, np.random.Generator]) -> Floats:
        return _centroids(np.asfortranarray(sample[:, job[0]]), job[1], isa)

    books = list(in_order(cluster, zip(parts, random.spawn(len(parts)), strict=True), n_threads))
    codes = np.empty((n_rows, len(parts)), np.uint8)

    def encode(some: slice) -> None:
        block = np.divide(matrix[some], divisors[some], dtype=np.float32)
        for number, (part, book) in enumerate(zip(parts, books, strict=True)):
            codes[some, number] = nearest_centroids(block[:, part], book, isa)

    for_each(encode, slices(n_rows, _ROWS_A_BLOCK), n_threads)
    scales = quantized(lengths, Quantizing(1, False), seed, n_threads) if how.normalize else None
    centroids = np.concatenate([book.ravel() for book in books])
    return Quantized(codes, centroids, min(how.part_size, width), scales)


def _centroids(points: Floats, random: np.random.Generator, isa: str) -> Floats:
    centroids = np.ascontiguousarray(
        points[np.resize(random.permutation(len(points)), N_CENTROIDS)]
    )
    for _ in range(_ROUNDS if len(points) > N_CENTROIDS else 0):
        nearest = nearest_centroids(points, centroids, isa).astype(np.intp)
        sizes = np.bincount(nearest, minlength=N_CENTROIDS)
        sums = [np.bincount(nearest, column, N_CENTROIDS) for column in points.T]
        centroids[:] = np.transpose(sums) / np.maximum(sizes, 1)[:, np.newaxis]
        if n_idle := np.count_nonzero(sizes == 0):  # they take the points that are served worst
            errors = np.square(points - centroids[nearest]).sum(axis=1)
            centroids[sizes == 0] = points[np.argpartition(errors, -n_idle)[-n_idle:]]
    return centroids
