import numpy as np
import pytest

from fastvec import _core

pytestmark = pytest.mark.parametrize("isa", _core.ISAS)


@pytest.mark.parametrize("size", [1, 3, 4, 8, 15, 16, 17, 32, 100, 301])
def test_cosines_of_all_rows_and_of_picked_ones(isa, size):
    random = np.random.default_rng(size)
    for n_rows, n_queries in [(0, 1), (1, 1), (7, 2), (16, 0), (17, 1), (130, 5)]:
        matrix = random.standard_normal((n_rows, size), np.float32)
        queries = random.standard_normal((n_queries, size), np.float32)
        expected = queries.astype(float) @ matrix.T / np.linalg.norm(matrix, axis=1)
        found = _core.row_cosines(queries, matrix, None, isa)
        np.testing.assert_allclose(found, expected, atol=1e-5)
        picks = np.flatnonzero(random.random(n_rows) < 0.5)
        picked = _core.row_cosines(queries, matrix, picks, isa)
        np.testing.assert_allclose(picked, expected[:, picks], atol=1e-5)


@pytest.mark.parametrize("size", [2, 21])
def test_equal_rows_tie_and_broken_ones_spoil_no_other(isa, size):
    matrix = np.tile(np.linspace(-1, 2, size, dtype=np.float32), (40, 1))
    matrix[3], matrix[5, 0], matrix[8, -1], matrix[13] = 0, np.nan, np.inf, 1e30
    (found,) = _core.row_cosines(np.ones((1, size), np.float32), matrix, None, isa)
    assert found[3] == 0 and np.flatnonzero(np.isnan(found)).tolist() == [5, 8, 13]
    assert set(np.delete(found, [3, 5, 8, 13])) == {found[0]}


@pytest.mark.parametrize("pick", [-1, 4])
def test_a_pick_must_be_a_row(isa, pick):
    matrix = np.ones((4, 20), np.float32)
    with pytest.raises(ValueError, match="out of range"):
        _core.row_cosines(matrix[:1], matrix, np.array([0, pick]), isa)


@pytest.mark.parametrize("size", [1, 3, 4, 8, 15, 16, 17, 100, 301])
def test_cosines_of_int8_codes(isa, size):
    random = np.random.default_rng(size)
    codes = random.integers(-128, 128, (131, size), np.int8)
    offsets = random.uniform(-100, 100, size).astype(np.float32)
    queries, rows = random.standard_normal((3, size), np.float32), codes + offsets.astype(float)
    expected = queries @ rows.T / np.linalg.norm(rows, axis=1)
    for picks in (None, np.array([0, 7, 130])):
        found = _core.code_cosines(queries, codes, offsets, picks, isa)
        np.testing.assert_allclose(
            found, expected if picks is None else expected[:, picks], 0, 1e-5
        )
