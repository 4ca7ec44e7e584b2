import copy

import numpy as np
import pytest

import fastvec
from fastvec import SettingError


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
def test_new_keys_are_found_searched_and_saved(wv, tmp_path, dtype):
    wv.save(path := tmp_path / "v.fv", dtype=dtype)
    grown = fastvec.load(path)
    assert "new" not in grown and grown.search(["w1"], among=["w2", "new"])
    grown.add_vectors(["new", 7], wv[["w1", "w2"]] * 3)
    assert grown.search(["w1"], among=["w2", "new"])[0][0] == ("new", pytest.approx(1, abs=1e-3))
    grown.save(path, dtype=dtype)
    again = fastvec.load(path, verify=True)
    assert again.index_to_key == [*wv, "new", 7] and again.counts[-3:].tolist() == [1, 0, 0]
    np.testing.assert_allclose(again[7], wv["w2"] * 3, atol=0.05)


def test_adding_one_at_a_time_seldom_moves_the_rows():
    wv, addresses = fastvec.KeyedVectors([], np.empty((0, 2))), []
    for key in range(1000):
        wv.add_vectors(key, [key, 1])
        addresses.append(wv.vectors.ctypes.data)
    assert wv.vectors[:, 0].tolist() == wv.index_to_key == list(range(1000))
    assert np.count_nonzero(np.diff(addresses)) < 40


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_copies_grow_apart(wv, duplicate):
    wv.add_vectors("both", np.ones(12))
    twin = duplicate(wv)
    twin.vectors[0] = 5
    wv.add_vectors("mine", np.full(12, 2))
    assert "mine" not in twin and len(twin.key_to_index) == 301
    twin.add_vectors("yours", np.full(12, 3))
    assert "yours" not in wv and "mine" not in twin
    assert (wv["mine"][0], twin["yours"][0], twin["both"][0], twin["w0"][0]) == (2, 3, 1, 5)


def test_a_known_key_keeps_its_vector_unless_it_is_replaced(wv):
    before = wv["w1"].tolist()
    with pytest.warns(fastvec.FastvecWarning, match="such as 'w1'"):
        wv.add_vectors(["w1", "a"], np.ones((2, 12)))
    assert wv["w1"].tolist() == before and wv["a"][0] == 1
    wv.add_vectors(["b", "w1"], [[2] * 12, [3] * 12], replace=True)
    assert (len(wv), wv["b"][0], wv["w1"][0]) == (302, 2, 3)


@pytest.mark.parametrize(
    ("keys", "weights", "message"),
    [
        (["a", "a"], np.ones((2, 12)), "comes twice"),
        (["a", 1.5], np.ones((2, 12)), "string or an integer"),
        (["a", "b"], np.ones(24), "row of 12 numbers"),
        (["w1", "b"], [[1] * 12, [np.nan] * 12], "'b' holds NaN"),
    ],
)
def test_bad_input_changes_nothing(wv, keys, weights, message):
    before = wv.vectors.copy()
    with pytest.raises(SettingError, match=message):
        wv.add_vectors(keys, weights, replace=True)
    np.testing.assert_array_equal(wv.vectors, before)


def test_vectors_that_belong_with_other_weights_take_no_new_keys(topics, tmp_path):
    model = fastvec.FastText(vector_size=4, bucket=9, epochs=1).fit(topics)
    model.wv.save(tmp_path / "v.fv")
    for wv in (model.wv, model.context_vectors, fastvec.load(tmp_path / "v.fv")):
        with pytest.raises(SettingError, match=r"wv\.subset"):
            wv.add_vectors("new", np.ones(4))
        (plain := wv.subset(wv)).add_vectors("new", np.ones(4))
        assert len(plain) == len(wv) + 1
