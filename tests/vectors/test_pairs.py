import numpy as np
import pandas as pd
import pytest

from fastvec import FastvecWarning, KeyedVectors, SettingError, UnknownKeyError
from fastvec.vectors import pairs


@pytest.mark.parametrize("form", [list, tuple, iter, np.array, pd.Series])
def test_lists_of_keys_are_paired_in_turn(wv, form, monkeypatch):
    monkeypatch.setattr(pairs, "_BLOCK_FLOATS", 100)
    wv.vectors[3] = 0
    left, right = wv.index_to_key[:50], wv.index_to_key[100:150]
    found = wv.similarity(form(left), form(right))
    np.testing.assert_allclose(found, list(map(wv.similarity, left, right)), atol=1e-6)
    expected = [wv.similarity("w7", key) for key in right]
    np.testing.assert_allclose(wv.similarity("w7", form(right)), expected, atol=1e-6)


@pytest.mark.parametrize("form", [list, iter, np.array, pd.DataFrame])
@pytest.mark.parametrize("n_pairs", [0, 1, 2, 3])
def test_rows_of_two_keys_are_pairs_however_many_there_are(form, n_pairs):
    wv, rows = KeyedVectors([5, 6], [[1, 0], [0, 1]]), [(5, 5), (6, 5), (6, 6)]
    assert wv.similarity(form(rows[:n_pairs])).tolist() == [1, 0, 1][:n_pairs]


@pytest.mark.parametrize("given", ["w1", ["w1", "w2"], [("w1", "w2", "w3")], np.zeros((2, 5), int)])
def test_one_argument_must_be_pairs(wv, given):
    with pytest.raises(SettingError, match="is not a pair"):
        wv.similarity(given)


@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
@pytest.mark.parametrize("kind", [int, str])
def test_as_many_numbers_as_a_vector_has_are_one_with_a_warning_if_they_are_keys(form, kind):
    wv = KeyedVectors([kind(3), kind(4)], [[1, 0], [0, 1]])
    both, turned, partly = (form(list(map(kind, x))) for x in ([3, 4], [4, 3], [4, 0]))
    for left, right, cosine in [(both, turned, 0.96), (kind(3), both, 0.6), (partly, both, 0.6)]:
        with pytest.warns(FastvecWarning, match="as one argument"):
            assert wv.similarity(left, right) == pytest.approx(cosine)


@pytest.mark.filterwarnings("error")
def test_what_has_one_reading_gives_no_warning():
    wv = KeyedVectors([5, 6, "a"], [[1, 0], [0, 1], [1, 0]])
    assert wv.similarity([3, 0], 5) == wv.similarity(np.array([5.0, 0]), [5, 0]) == 1
    assert wv.similarity([5, 6], ["a", "a"]).tolist() == [1, 0]
    assert wv.similarity([5, 6, 6], [5, 5, 6]).tolist() == [1, 0, 1]
    with pytest.raises(UnknownKeyError, match="9"):
        wv.similarity([(5, 9)])


def test_no_pairs_unequal_lists_and_broken_vectors(wv):
    assert wv.similarity([], []).shape == (0,)
    with pytest.raises(SettingError, match="one has 2 and the other 1"):
        wv.similarity(["w1", "w2"], ["w3"])
    wv.vectors[2] = np.nan
    with pytest.raises(SettingError, match="'w2'"):
        wv.similarity(["w1", "w3"], ["w3", "w2"])
