import pickle

import numpy as np
import pytest

import fastvec
from fastvec import FormatError, KeyedVectors
from fastvec._base.facade import inner
from fastvec.vectors.storage.codes import Codes


def as_int8(wv, folder):
    wv.save(folder / "int8.fv", dtype="int8")
    return fastvec.load(folder / "int8.fv")


def is_coded(wv):
    return isinstance(inner(wv).storage.in_place(), Codes)


def test_vectors_with_a_large_mean_keep_their_neighbours_in_a_quarter_of_the_bytes(tmp_path):
    random = np.random.default_rng(0)
    wv = KeyedVectors(range(3000), random.normal(size=(3000, 300)) + random.normal(size=300))
    wv.save(tmp_path / "plain.fv")
    coded, queries = as_int8(wv, tmp_path), list(range(300))
    assert (tmp_path / "int8.fv").stat().st_size < 0.27 * (tmp_path / "plain.fv").stat().st_size
    pairs = zip(wv.search(queries), coded.search(queries), strict=True)
    assert np.mean([len(dict(a).keys() & dict(b).keys()) for a, b in pairs]) >= 9.8


def test_each_row_has_its_own_scale_and_zeros_are_exact(wv, tmp_path):
    wv.vectors *= np.logspace(-15, 15, len(wv), dtype=np.float32)[:, np.newaxis]
    wv.vectors[4] = 0
    errors = np.abs(as_int8(wv, tmp_path).vectors - wv.vectors).max(axis=1)
    assert (errors <= np.abs(wv.vectors).max(axis=1) / 200).all()


@pytest.mark.parametrize("n_queries", [1, 40])
@pytest.mark.parametrize("options", [{}, {"restrict_vocab": 50}, {"among": ["w9", "w200", "w31"]}])
def test_codes_are_searched_as_they_lie(wv, tmp_path, n_queries, options):
    wv.vectors += 1
    coded, queries = as_int8(wv, tmp_path), wv.index_to_key[:n_queries]
    expected = KeyedVectors(wv, coded[wv.index_to_key]).search(queries, **options)
    assert coded.search(queries, **options) == [
        [(key, pytest.approx(score, abs=1e-5)) for key, score in each] for each in expected
    ]
    assert is_coded(coded)


def test_a_pickle_keeps_the_codes_and_an_edit_widens_them(wv, tmp_path):
    coded = pickle.loads(pickle.dumps(as_int8(wv, tmp_path)))
    assert is_coded(coded)
    coded.vectors[3] = coded["w8"]
    assert coded.most_similar("w8")[0][0] == "w3" and not is_coded(coded)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int8"])
def test_codes_are_saved_as_any_type_and_only_they_need_the_new_version(wv, tmp_path, dtype):
    (coded := as_int8(wv, tmp_path)).save(path := tmp_path / "again.fv", dtype=dtype)
    assert (b'"version":"2"' in path.read_bytes()) == (dtype == "int8")
    tolerance = 1e-3 * (dtype == "float16")
    np.testing.assert_allclose(fastvec.load(path, verify=True).vectors, coded.vectors, tolerance)


def test_subwords_still_compose(topics, tmp_path):
    wv = fastvec.FastText(vector_size=16, bucket=50, epochs=1).fit(topics).wv
    for word in ("t1w1", "t1wzz"):
        np.testing.assert_allclose(as_int8(wv, tmp_path)[word], wv[word], atol=0.02)


def test_what_int8_cannot_hold_is_refused(wv, tmp_path):
    with pytest.raises(fastvec.SettingError, match=r"native file .* int8"):
        wv.save(tmp_path / "v.bin", dtype="int8")
    wv.vectors[7, 2] = np.nan
    with pytest.raises(FormatError, match="row 7 holds NaN"):
        as_int8(wv, tmp_path)
    assert not list(tmp_path.iterdir())


def test_no_vectors(tmp_path):
    assert as_int8(KeyedVectors([], np.empty((0, 3))), tmp_path).search([np.ones(3)]) == [[]]
