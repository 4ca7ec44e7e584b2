import numpy as np
import pandas as pd
import pytest

from fastvec import KeyedVectors, SettingError, UnknownKeyError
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


def test_integers_are_keys_even_as_many_as_a_vector_has():
    wv = KeyedVectors([5, 6], [[1, 0], [0, 1]])
    assert wv.similarity(np.array([5, 6]), np.array([5, 5])).tolist() == [1, 0]
    assert wv.similarity([3, 0], 5) == wv.similarity(np.array([0.5, 0]), 5) == 1
    with pytest.raises(UnknownKeyError, match="9"):
        wv.similarity([5, 9], [5, 6])


def test_no_pairs_unequal_lists_and_broken_vectors(wv):
    assert wv.similarity([], []).shape == (0,)
    with pytest.raises(SettingError, match="one has 2 and the other 1"):
        wv.similarity(["w1", "w2"], ["w3"])
    wv.vectors[2] = np.nan
    with pytest.raises(SettingError, match="'w2'"):
        wv.similarity(["w1", "w3"], ["w3", "w2"])
