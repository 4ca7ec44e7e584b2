import numpy as np
import pytest

from fastvec.engine.matrix import PaddedMatrix, count_hot_rows


@pytest.mark.parametrize("width", [1, 16, 100, 256])
def test_padded_rows_are_aligned_and_survive_compaction(width):
    matrix = PaddedMatrix(20_000, width)
    matrix.randomize(np.random.default_rng(0), 1)
    assert matrix.padded.ctypes.data % 64 == matrix.padded.strides[0] % 64 == 0
    rows, packed = matrix.copy(), matrix.compact()
    assert packed.flags.c_contiguous and packed.ctypes.data == matrix.padded.ctypes.data
    np.testing.assert_array_equal(packed, rows)


@pytest.mark.parametrize(
    ("width", "floats"), [(100, 112), (128, 128), (250, 272), (1000, 1008), (1024, 1040)]
)
def test_rows_are_never_a_whole_number_of_kilobytes_apart(width, floats):
    assert PaddedMatrix(2, width).padded.shape[1] == floats


def test_starting_weights_are_uniform_and_the_same_on_any_threads():
    alone, together = (PaddedMatrix(20_000, 100, n_threads=n) for n in (1, 3))
    for matrix in alone, together:
        matrix.randomize(np.random.default_rng(0), 2)
    rows = alone.copy()
    np.testing.assert_array_equal(together.copy(), rows)
    assert len(np.unique(rows[:, :4], axis=0)) == len(rows)  # no block repeats another's draws
    assert rows.var() == pytest.approx(4 / 3, rel=0.01)
    together.padded[-1, 0] = -3
    assert together.largest() == 3


def test_only_leading_rows_that_are_busy_are_copied():
    assert count_hot_rows(np.array([5000.0, 200, 0.1, 5000])) == 2
