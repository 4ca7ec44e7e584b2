"""The largest singular values and vectors of a sparse matrix."""

from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.machine import instruction_set, require_memory, thread_count
from fastvec._base.progress import step_bar
from fastvec._base.settings import Whole, setting
from fastvec._base.threads import blas_threads, for_each, in_order, runs, slices
from fastvec._base.types import Doubles, Floats, Settings
from fastvec._core import multiply_sparse, padded_width
from fastvec.counts.counting import SparseRows
from fastvec.counts.weighting import column_sums
from fastvec.engine.matrix import PaddedMatrix
from fastvec.errors import CorpusError, warn

MAX_EXACT_SIDE = 1500
_SPARE_COLUMNS = 16
_ENTRIES_A_CALL = 1 << 17
_ROWS_A_BLOCK = 4096


ITERATIONS = partial(
    setting, check=Whole(1, 1000), help="More make the SVD of a large matrix more exact."
)


def truncated_svd(
    matrix: SparseRows, settings: Settings, name: str
) -> tuple[Floats, Doubles, Floats]:
    """U S, S and V, to the rank that the setting of this name asks for or the matrix has.

    S falls and is above zero. V's columns are orthonormal, and their largest entries are positive.
    """
    rank, n_threads = settings[name], thread_count(settings["workers"])
    if len(matrix.values) == 0:
        raise CorpusError("nothing to learn from: this weighting leaves every count at zero")
    shorter_side = min(matrix.n_rows, matrix.n_columns)
    require_memory(
        lambda **size: {
            "the vectors": 4 * (matrix.n_rows + matrix.n_columns) * min(size[name], shorter_side),
            "a Gram matrix": 16 * min(size[name], shorter_side) ** 2,
        },
        **{name: rank},
    )
    if shorter_side <= max(MAX_EXACT_SIDE, 2 * rank):
        with blas_threads(n_threads):
            values, right = _exact(matrix, rank)
    else:
        with blas_threads(1):  # its idle threads would spin, and take the cores from ours
            values, right = _by_subspace_iteration(matrix, rank, settings, n_threads)
    if len(values) < rank:
        warn(f"the matrix has rank {len(values)}, so that is used in place of {name}={rank}")
    # A column outside these directions is left with rounding, which a cosine would magnify.
    kept_squares = np.einsum("ij,ij,j->i", right, right, (values**2).astype(np.float32))
    right[kept_squares < 1e-10 * column_sums(matrix, np.square)] = 0
    highest, lowest = right.max(axis=0), right.min(axis=0)
    right *= np.where(highest >= -lowest * (1 - 1e-4), 1, -1).astype(np.float32)
    return project(matrix, right, n_threads), values, right


def _eigenpairs(gram: Doubles, rank: int, tolerance: float) -> tuple[Doubles, Doubles]:
    """Of M'M: the singular values of M that are not mere rounding, and its right vectors."""
    squares, vectors = np.linalg.eigh(gram)
    squares, vectors = squares[::-1][:rank], vectors[:, ::-1]
    rank = int(np.count_nonzero(squares > squares[0] * tolerance**2))
    return np.sqrt(squares[:rank]), vectors[:, :rank]


def _exact(matrix: SparseRows, rank: int) -> tuple[Doubles, Floats]:
    """From the Gram matrix of the shorter side, in doubles."""
    doubles, is_wide = matrix.view().astype(np.float64), matrix.n_rows < matrix.n_columns
    gram = doubles @ doubles.T if is_wide else doubles.T @ doubles
    values, vectors = _eigenpairs(gram.toarray(), rank, 1e-6)
    right = doubles.T @ (vectors / values) if is_wide else vectors
    return values, np.ascontiguousarray(right, np.float32)


def leading_span(
    matrix: SparseRows, width: int, iterations: int, seed: int | None, n_threads: int
) -> Floats:
    """At least `width` nearly orthonormal columns, which nearly span the first right vectors.

    This is Halko, Martinsson and Tropp 2011, on A'A - shift I. The shift is half the smallest
    eigenvalue in the block. That centres the unwanted eigenvalues on zero, where they fade fastest.
    """
    width, transposed = padded_width(width), matrix.transposed()
    basis, image = PaddedMatrix(matrix.n_columns, width), PaddedMatrix(matrix.n_rows, width).padded
    basis.randomize(np.random.default_rng(seed), 1)
    block, shift = basis.padded, 0.0
    with step_bar("SVD", iterations) as advance:
        for step in range(iterations):
            _multiply_into(image, matrix, block, n_threads)
            _multiply_into(block, transposed, image, n_threads, keep=-shift)
            smallest = _orthonormalize(block, n_threads)
            shift = max(shift, (smallest + shift) / 2) if step else 0.0
            advance()
    return block


def _by_subspace_iteration(
    matrix: SparseRows, rank: int, settings: Settings, n_threads: int
) -> tuple[Doubles, Floats]:
    width = rank + _SPARE_COLUMNS
    block = leading_span(matrix, width, settings["iterations"], settings["seed"], n_threads)
    _orthonormalize(block, n_threads)  # a second time removes the rounding of the first
    image = PaddedMatrix(matrix.n_rows, block.shape[1]).padded
    _multiply_into(image, matrix, block, n_threads)
    # In singles, squaring would lose the values that are under a thousandth of the largest.
    values, rotation = _eigenpairs(_gram(image, n_threads, np.float64), rank, 1e-5)
    del image
    right = np.empty((len(block), len(values)), np.float32)
    _rotate(block, rotation, right, n_threads)
    return values, right


def _orthonormalize(block: Floats, n_threads: int) -> float:
    """In place, towards its left singular vectors. Returns its smallest singular value.

    Directions that rounding has swamped keep a floor on their length, and so start again as noise.
    """
    gram = _gram(block, n_threads)
    lengths = np.sqrt(gram.diagonal()) + 1e-30
    squares, vectors = np.linalg.eigh(gram / np.outer(lengths, lengths))
    roots = np.sqrt(np.maximum(squares, 1e-7))
    # block = Q R, with R = diag(roots) vectors' diag(lengths); R's own SVD turns Q.
    turn, values, _ = np.linalg.svd(roots[:, np.newaxis] * vectors.T * lengths)
    _rotate(block, (vectors / roots / lengths[:, np.newaxis]) @ turn, block, n_threads)
    return float(values[-1])


def _gram(block: Floats, n_threads: int, dtype: DTypeLike = np.float32) -> Doubles:
    def of_rows(rows: slice) -> Doubles:
        some = block[rows].astype(dtype, copy=False)
        return np.asarray(some.T @ some, np.float64)

    return np.asarray(sum(in_order(of_rows, _blocks(block), n_threads)))


def _rotate(block: Floats, rotation: Doubles, result: Floats, n_threads: int) -> None:
    singles = rotation.astype(np.float32)

    def rotate(rows: slice) -> None:
        result[rows] = block[rows] @ singles

    for_each(rotate, _blocks(block), n_threads)


def _blocks(block: Floats) -> list[slice]:
    return slices(len(block), _ROWS_A_BLOCK)


def _multiply_into(
    result: Floats, matrix: SparseRows, padded: Floats, n_threads: int, keep: float = 0
) -> None:
    """result = keep * result + matrix @ padded, of which it may lack the padding."""
    isa, is_direct = instruction_set(), keep == 0 and result.shape[1] == padded.shape[1]

    def multiply(run: tuple[int, int]) -> None:
        rows, starts = result[run[0] : run[1]], matrix.starts[run[0] : run[1] + 1]
        product = rows if is_direct else np.empty((len(rows), padded.shape[1]), np.float32)
        multiply_sparse(starts, matrix.columns, matrix.values, padded, product, isa)
        if keep:
            rows *= keep
            rows += product
        elif not is_direct:
            rows[:] = product[:, : rows.shape[1]]

    costs = matrix.starts + 16 * np.arange(len(matrix.starts))  # so that no run has many rows
    for_each(multiply, runs(costs, _ENTRIES_A_CALL), n_threads)


def project(matrix: SparseRows, dense: Floats, n_threads: int) -> Floats:
    width = dense.shape[1]
    if matrix.n_rows == 1:  # which would not repay aligning the rows, or sharing out the work
        padded = np.zeros((len(dense) + 1, padded_width(width)), np.float32)
        padded[1:, :width], entries = dense, (matrix.starts, matrix.columns, matrix.values)
        multiply_sparse(*entries, padded[1:], padded[:1], instruction_set())
        return padded[:1, :width].copy()
    result = np.empty((matrix.n_rows, width), np.float32)
    _multiply_into(result, matrix, PaddedMatrix.holding(dense, width).padded, n_threads)
    return result
