"""A float16 file stays mapped, and answers as its widened copy does."""

import numpy as np
import pytest
import safetensors.numpy

import fastvec
from fastvec import KeyedVectors
from tests.measures import peak_bytes

N_KEYS, SIZE = 40_000, 200
QUERIES = {
    "a key": lambda wv: wv["w7"].tolist(),
    "keys": lambda wv: wv[["w39999", "w7", "w7"]].tolist(),
    "similarity": lambda wv: wv.similarity("w1", "w2"),
    "most_similar": lambda wv: wv.most_similar(["w1", "w2"], ["w3"]),
    "every score": lambda wv: wv.most_similar("w1", topn=None).tobytes(),
    "cosmul": lambda wv: wv.most_similar_cosmul(["w1", "w2"], ["w3"]),
    "search": lambda wv: wv.search(["w1", "w2"]),
    "among": lambda wv: wv.search(["w1"], among=[f"w{row}" for row in range(1, N_KEYS, 99)]),
    "restrict_vocab": lambda wv: wv.search(["w1"], restrict_vocab=N_KEYS - 9),
    "mean_vectors": lambda wv: wv.mean_vectors(["w1 w2", "w3"]).tolist(),
    "subset": lambda wv: wv.subset(["w9", "w2"]).vectors.tolist(),
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """The file, and its vectors in float32."""
    path = tmp_path_factory.mktemp("halves") / "v.fv"
    rows = np.random.default_rng(0).standard_normal((N_KEYS, SIZE), np.float32).astype(np.float16)
    widened = KeyedVectors([f"w{row}" for row in range(N_KEYS)], rows)
    widened.save(path, dtype="float16")
    return path, widened


@pytest.fixture
def halved(wv, tmp_path):
    wv.save(tmp_path / "half.fv", dtype="float16")
    return fastvec.load(tmp_path / "half.fv")


@pytest.mark.parametrize("load", [fastvec.load, fastvec.load_vectors])
def test_opening_reads_no_vectors(load, large):
    path, _ = large
    assert len(load(path)) == N_KEYS
    assert peak_bytes(lambda: load(path)) < path.stat().st_size / 20


@pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)
def test_a_query_widens_only_a_block_at_a_time(query, large):
    path, widened = large
    expected, found = query(widened), []
    assert peak_bytes(lambda: found.append(query(fastvec.load(path)))) < path.stat().st_size / 3
    assert found == [expected]


def test_unseen_words_widen_only_their_ngrams(cases, topics, tmp_path):
    wv, path = cases["fasttext"](bucket=200_000, epochs=1).fit(topics[:300]).wv, tmp_path / "v.fv"
    wv.save(path, dtype="float16")
    fastvec.load(path).save(tmp_path / "widened.fv")

    def query(wv):
        return wv["t1w1s"].tolist(), wv[["t1w1", "é"]].tolist(), wv.most_similar("t2w2s")

    expected, found = query(fastvec.load(tmp_path / "widened.fv")), []
    assert peak_bytes(lambda: found.append(query(fastvec.load(path)))) < path.stat().st_size / 20
    assert found == [expected]
    np.testing.assert_allclose(expected[0], wv["t1w1s"], atol=1e-3)


def test_edits_in_place_are_seen_and_never_reach_the_file(halved, tmp_path):
    before = (tmp_path / "half.fv").read_bytes()
    halved.vectors[5] = edited = halved["w9"] * np.float32(1.0001)  # which float16 cannot hold
    np.testing.assert_array_equal(halved["w5"], edited)
    assert halved.most_similar("w9", topn=1) == [("w5", pytest.approx(1))]
    halved.save(tmp_path / "again.fv")
    np.testing.assert_array_equal(fastvec.load(tmp_path / "again.fv")["w5"], edited)
    assert (tmp_path / "half.fv").read_bytes() == before


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_it_is_saved_again_in_either_width(dtype, wv, halved, tmp_path):
    halved.save(tmp_path / "again.fv", dtype=dtype)
    stored = safetensors.numpy.load_file(tmp_path / "again.fv")["vectors"]
    np.testing.assert_array_equal(stored, wv.vectors.astype(np.float16).astype(dtype), strict=True)
    assert fastvec.load(tmp_path / "again.fv", verify=True).search(["w1"]) == halved.search(["w1"])
