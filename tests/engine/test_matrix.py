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


@pytest.mark.parametrize(("width", "n_slots"), [(1, 1), (17, 1), (100, 1), (512, 1), (20, 5)])
@pytest.mark.parametrize("n_threads", [1, 3])
def test_cells_change_in_place_and_keep_their_values(width, n_slots, n_threads):
    matrix = PaddedMatrix(30_000 if width < 500 else 3000, width, n_slots, n_threads, 12)
    matrix.randomize(np.random.default_rng(0), 2)
    rows, address = matrix.copy(), matrix.padded.ctypes.data
    assert matrix.padded.dtype == np.int16 and rows.dtype == np.float32
    assert abs(rows.mean()) < 0.03 and rows.std() == pytest.approx(2 / 3**0.5, rel=0.02)
    np.testing.assert_array_equal(matrix.compact(), rows)
    matrix.expand()
    for bits, error in (0, 0), (12, 0), (10, 2**-11), (0, 2**-11):
        matrix.convert(bits)
        np.testing.assert_allclose(matrix.copy(), rows, rtol=0, atol=error)
        assert not matrix.padded.reshape(len(rows), n_slots, -1)[:, :, width:].any()
        assert matrix.padded.ctypes.data == address


def test_pinned_rows_are_read_exactly():
    rows = np.random.default_rng(0).normal(size=(50, 20)).astype(np.float32)
    matrix = PaddedMatrix.holding(rows, 20)
    matrix.pin(np.array([3, 7]))
    matrix.convert(10)
    for read in matrix.copy(), matrix.compact():
        assert np.flatnonzero((read == rows).all(axis=1)).tolist() == [3, 7]
