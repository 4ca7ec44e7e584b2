"""The largest singular values and vectors of a sparse matrix."""

from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.machine import instruction_set, require_memory, thread_count
from fastvec._base.progress import step_bar
from fastvec._base.settings import Whole, setting
from fastvec._base.threads import blas_threads, for_each, in_order, runs, slices
from fastvec._base.types import Array, Doubles, Floats, Settings
from fastvec._core import multiply_sparse, padded_width
from fastvec.counts.counting import Sparse, SparseRows
from fastvec.counts.weighting import column_sums
from fastvec.engine.matrix import PaddedMatrix
from fastvec.errors import CorpusError, warn

MAX_EXACT_SIDE = 1500
SPARE_COLUMNS = 16
_MOST_REPEATS = 4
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
            values, doubles = exact_vectors(matrix.view(), rank)
        right = np.ascontiguousarray(doubles, np.float32)
        del doubles
    else:
        iterations, seed = settings["iterations"], settings["seed"]
        values, right = iterated_vectors(matrix, rank, SPARE_COLUMNS, iterations, seed, n_threads)
    if len(values) < rank:
        warn(f"the matrix has rank {len(values)}, so that is used in place of {name}={rank}")
    # A column outside these directions is left with rounding, which a cosine would magnify.
    kept_squares = np.einsum("ij,ij,j->i", right, right, (values**2).astype(np.float32))
    right[kept_squares < 1e-10 * column_sums(matrix, np.square)] = 0
    fix_signs(right)
    return project(matrix, right, n_threads), values, right


def fix_signs(vectors: Array) -> None:
    """In place, make the largest entry of each column positive."""
    highest, lowest = vectors.max(axis=0), vectors.min(axis=0)
    vectors *= np.where(highest >= -lowest * (1 - 1e-4), 1, -1).astype(vectors.dtype)


def _eigenpairs(gram: Doubles, rank: int, tolerance: float) -> tuple[Doubles, Doubles]:
    """Of M'M: the singular values of M that are not mere rounding, and its right vectors."""
    squares, vectors = np.linalg.eigh(gram)
    squares, vectors = squares[::-1][:rank], vectors[:, ::-1]
    rank = int(np.count_nonzero(squares > squares[0] * tolerance**2))
    return np.sqrt(squares[:rank]), vectors[:, :rank]


def exact_vectors(matrix: Sparse, rank: int) -> tuple[Doubles, Doubles]:
    """S and V of a SciPy array, from the Gram matrix of its shorter side, in doubles."""
    doubles, is_wide = matrix.astype(np.float64), matrix.shape[0] < matrix.shape[1]
    gram = doubles @ doubles.T if is_wide else doubles.T @ doubles
    values, vectors = _eigenpairs(gram.toarray(), rank, 1e-6)
    return values, np.asarray(doubles.T @ (vectors / values)) if is_wide else vectors


def iterated_vectors(
    matrix: SparseRows, rank: int, n_spare: int, iterations: int, seed: int | None, n_threads: int
) -> tuple[Doubles, Floats]:
    """S and V, by subspace iteration on `n_spare` more columns than the rank."""
    with blas_threads(1):  # its idle threads would spin, and take the cores from ours
        block = _leading_span(matrix, rank + n_spare, iterations, seed, n_threads)
        for _ in range(_MOST_REPEATS):  # each removes the rounding of the one before
            if abs(_orthonormalize(block, n_threads)).max() < 2:
                break
        image = PaddedMatrix(matrix.n_rows, block.shape[1]).padded
        _multiply_into(image, matrix, block, n_threads)
        # In singles, squaring would lose the values that are under a thousandth of the largest.
        values, rotation = _eigenpairs(_gram(image, n_threads, np.float64), rank, 1e-5)
        del image
        right = np.empty((len(block), len(values)), np.float32)
        _rotate(block, rotation, right, n_threads)
    return values, right


def _leading_span(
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
            inverse = _orthonormalize(block, n_threads)
            if 0 < step < iterations - 1:
                smallest = np.linalg.eigvalsh(inverse.T @ inverse)[-1] ** -0.5
                shift = max(shift, float(smallest + shift) / 2)
            advance()
    return block


def _orthonormalize(block: Floats, n_threads: int) -> Doubles:
    """In place, from Q R to Q. Returns the inverse of R."""
    gram = _gram(block, n_threads)
    lengths = np.sqrt(gram.diagonal()) + 1e-30
    cosines = gram / np.outer(lengths, lengths)
    try:
        inverse = _by_cholesky(cosines, lengths)
    except np.linalg.LinAlgError:
        inverse = _by_eigenvectors(cosines, lengths)
    _rotate(block, inverse, block, n_threads)
    return inverse


def _by_cholesky(cosines: Doubles, lengths: Doubles) -> Doubles:
    """Several times quicker than eigenvectors, but only for columns that are far from dependent."""
    inverse = np.linalg.inv(np.linalg.cholesky(cosines).T)
    if not np.sum(inverse**2) < 1e5:  # this is at least 1 over the least eigenvalue
        raise np.linalg.LinAlgError
    return np.asarray(inverse / lengths[:, np.newaxis])


def _by_eigenvectors(cosines: Doubles, lengths: Doubles) -> Doubles:
    """Q is then near the block's left singular vectors, which keeps its next columns apart.

    Directions that rounding has swamped keep a floor on their length, and so start again as noise.
    """
    squares, vectors = np.linalg.eigh(cosines)
    roots = np.sqrt(np.maximum(squares, 1e-7))
    # block = Q R, with R = diag(roots) vectors' diag(lengths); R's own SVD turns Q.
    turn = np.linalg.svd(roots[:, np.newaxis] * vectors.T * lengths)[0]
    return np.asarray((vectors / roots / lengths[:, np.newaxis]) @ turn)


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
