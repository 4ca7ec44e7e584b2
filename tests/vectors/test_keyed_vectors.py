import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec.vectors.index import exact as search
from fastvec.vectors.keys import KeyIndex

VECTOR = np.linspace(-1, 2, 12, dtype=np.float32)


@pytest.fixture
def peer(wv):
    theirs = pytest.importorskip("gensim.models").KeyedVectors(wv.vector_size)
    theirs.add_vectors(wv.index_to_key, wv.vectors)
    return theirs


def assert_same_neighbours(ours, expected):
    assert [key for key, _ in ours] == [key for key, _ in expected]
    assert [score for _, score in ours] == pytest.approx([s for _, s in expected], abs=1e-5)


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w1"},
        {"positive": VECTOR},
        {"positive": ["w1", "w2"], "negative": ["w3"], "topn": 25},
        {"positive": [("w1", 2.0), VECTOR], "negative": [("w3", -0.5)]},
        {"negative": "w1", "restrict_vocab": 40},
        {"positive": "w1", "topn": 1000},
        {"positive": "w1", "topn": 0},
    ],
)
def test_most_similar_means_what_it_does_in_gensim(wv, peer, query):
    assert_same_neighbours(wv.most_similar(**query), peer.most_similar(**query))


def test_other_queries_mean_what_they_do_in_gensim(wv, peer):
    analogy = {"positive": ["w1", "w2"], "negative": ["w3"]}
    assert_same_neighbours(wv.most_similar_cosmul(**analogy), peer.most_similar_cosmul(**analogy))
    np.testing.assert_allclose(
        wv.most_similar("w1", topn=None), peer.most_similar("w1", topn=None), atol=1e-5
    )
    assert wv.similarity("w1", "w2") == pytest.approx(peer.similarity("w1", "w2"), abs=1e-6)
    words = ["w1", "w2", "w3", "w4", "w5"]
    assert wv.doesnt_match(words) == wv.doesnt_match(" ".join(words)) == peer.doesnt_match(words)


@pytest.mark.parametrize("n_queries", [1, 50])
def test_search_is_exact_across_blocks(wv, n_queries, monkeypatch):
    monkeypatch.setattr(search, "_ROW_BLOCK", 70)
    monkeypatch.setattr(search, "_SCORES_A_BLOCK", 200)
    monkeypatch.setattr(search, "_QUERY_BLOCK", 16)
    random = np.random.default_rng(0)
    queries, barred = random.normal(size=(n_queries, 12)), random.integers(0, 300, (n_queries, 99))
    exclude = [["unknown", *(f"w{row}" for row in rows)] for rows in barred]
    units = wv.vectors / np.linalg.norm(wv.vectors, axis=1, keepdims=True)
    for query, rows, found in zip(queries, barred, wv.search(queries, 7, exclude), strict=True):
        cosines = units @ query / np.linalg.norm(query)
        cosines[rows] = -2
        assert_same_neighbours(
            found, [(f"w{row}", cosines[row]) for row in np.argsort(-cosines)[:7]]
        )


def test_search_takes_keys(wv):
    assert_same_neighbours(wv.search(["w1", "w2"])[1], wv.most_similar("w2"))
    assert wv.search([]) == []


def test_ties_go_to_the_earlier_row_and_broken_rows_do_no_harm():
    wv = KeyedVectors(list("abcdef"), [[1, 0], [np.nan, 0], [0, 0], [2, 0], [4, 0], [1, 0]])
    assert wv.most_similar("a", topn=2) == [("d", 1), ("e", 1)]
    assert wv.most_similar("a")[2:] == [("f", 1), ("c", 0)]


def test_edits_in_place_are_seen(wv):
    wv.most_similar("w0")
    wv.vectors[7] = 50 * wv.vectors[0]
    assert wv.most_similar("w0")[0] == ("w7", pytest.approx(1))


def test_integer_keys_are_never_row_numbers():
    wv = KeyedVectors([np.int64(5), 0, "5"], np.eye(3))
    assert (wv[0].tolist(), wv[5].tolist(), wv["5"].tolist()) == ([0, 1, 0], [1, 0, 0], [0, 0, 1])
    assert wv[np.array([0, 5])].shape == (2, 3)
    assert 1 not in wv and False not in wv and [5] not in wv
    with pytest.raises(KeyError):
        wv[1]


@pytest.mark.parametrize("typed", ["kign", "King", "kin", "kiing", "kang"])
def test_an_unknown_word_gets_suggestions(typed):
    with pytest.raises(KeyError, match="did you mean 'king'"):
        KeyedVectors(["queen", "king"], np.eye(2))[typed]


@pytest.mark.parametrize(
    "arguments",
    [
        (["a", "a"], np.eye(2)),
        (["a"], np.eye(2)),
        ("ab", np.eye(2)),
        ([1.5], [[1]]),
        (["a"], [["x"]]),
        (["a"], [[1]], [1, 2]),
    ],
)
def test_parts_that_do_not_fit(arguments):
    with pytest.raises(fastvec.SettingError):
        KeyedVectors(*arguments)


@pytest.mark.parametrize(
    "call",
    [
        lambda wv: wv.most_similar(),
        lambda wv: wv.most_similar(np.ones(5)),
        lambda wv: wv.most_similar(VECTOR * np.nan),
        lambda wv: wv.most_similar("w1", topn=-1),
        lambda wv: wv.most_similar_cosmul([("w1", 2.0)]),
        lambda wv: wv.search(["w1", "w2"], exclude=[["w3"]]),
        lambda wv: wv.doesnt_match(["zzz"]),
    ],
)
def test_queries_that_make_no_sense(wv, call):
    with pytest.raises(fastvec.SettingError):
        call(wv)


@pytest.mark.parametrize("restrict_vocab", [None, 100])
def test_search_among_some_keys_less_each_querys_own(wv, restrict_vocab, monkeypatch):
    monkeypatch.setattr(search, "_ROW_BLOCK", 16)
    stock, bought = [f"w{row}" for row in range(297, 0, -3)], [["w6", "w7", "zz"], []]
    found = wv.search(
        ["w3", "w4"], 1000, bought, among=[*stock, "zz"], restrict_vocab=restrict_vocab
    )
    for query, own, answer in zip(["w3", "w4"], bought, found, strict=True):
        ranking = wv.most_similar(query, topn=1000, restrict_vocab=restrict_vocab)
        assert [key for key, _ in answer] == [k for k, _ in ranking if k in stock and k not in own]
    assert wv.search(["w3"], among=[]) == [[]]
    with pytest.raises(fastvec.SettingError, match="string or an integer"):
        wv.search(["w3"], exclude=[np.array([1.0, 2.0])])


def test_mean_vectors(wv):
    with pytest.warns(fastvec.FastvecWarning, match="2 text"):
        means = wv.mean_vectors(["w1 w200 zz w1", "", ["w5"], "zz"])
    expected = [wv["w1", "w1", "w200"].mean(axis=0), np.zeros(12), wv["w5"], np.zeros(12)]
    np.testing.assert_allclose(means, expected, atol=1e-6)

    weights = 1e-3 / (1e-3 + wv.counts[[1, 200]] / wv.counts.sum())
    expected = np.average(search.unit(wv["w1", "w200"]), axis=0, weights=weights)
    found = wv.mean_vectors("w1 w200", weighting="frequency", norm=True)
    np.testing.assert_allclose(found, [expected], atol=1e-6)
    with pytest.warns(fastvec.FastvecWarning):
        assert not wv.mean_vectors("zz", weighting="frequency").any()


def test_without_counts_earlier_rows_weigh_less():
    wv = KeyedVectors(["the", "cat"], [[1, 0], [0, 1]])
    ((the, cat),) = wv.mean_vectors("the cat", weighting="frequency")
    assert (the, cat) == pytest.approx((1 / 3, 2 / 3), abs=1e-3)


def test_a_subset_is_a_copy_in_the_order_given(wv):
    with pytest.warns(fastvec.FastvecWarning, match="zz"):
        some = wv.subset(["w9", "zz", "w2", "w9"])
    assert (some.index_to_key, some.counts.tolist()) == (["w9", "w2"], [291, 298])
    np.testing.assert_array_equal(some.vectors, wv["w9", "w2"])
    assert not np.shares_memory(some.vectors, wv.vectors)


def test_k_means_finds_planted_classes():
    random = np.random.default_rng(0)
    planted = np.concatenate([np.arange(7), random.integers(0, 7, 500)])
    vectors = random.normal(size=(7, 20))[planted] + random.normal(0, 0.2, (507, 20))
    wv = KeyedVectors(range(507), vectors * random.uniform(0.1, 10, (507, 1)))
    assert list(wv.cluster(7).values()) == planted.tolist()
    assert wv.cluster(30, seed=5) == wv.cluster(30, seed=5) != wv.cluster(30, seed=6)


def test_k_means_with_zero_and_repeated_vectors():
    wv = KeyedVectors(list("abcd"), [[1, 0], [1, 0], [0, 1], [0, 0]])
    classes = wv.cluster(4)
    assert classes["a"] == classes["b"] != classes["c"]
    with pytest.raises(fastvec.SettingError, match="at most 4"):
        wv.cluster(5)


def test_float16_storage(wv, tmp_path, cli):
    wv.save(tmp_path / "full.fv")
    cli("convert", tmp_path / "full.fv", tmp_path / "half.fv", "--dtype=float16")
    loaded = fastvec.load(tmp_path / "half.fv", verify=True)
    np.testing.assert_array_equal(loaded.vectors, wv.vectors.astype(np.float16))
    assert loaded.vectors.dtype == np.float32 and (loaded.counts == wv.counts).all()
    saving = (tmp_path / "full.fv").stat().st_size - (tmp_path / "half.fv").stat().st_size
    assert saving == pytest.approx(wv.vectors.nbytes / 2, abs=32)
    with pytest.raises(fastvec.SettingError, match="native"):
        wv.save(tmp_path / "v.bin", dtype="float16")
    wv.vectors[0, 0] = 1e6
    with pytest.raises(fastvec.FormatError, match="65,504"):
        wv.save(tmp_path / "half.fv", dtype="float16")


@pytest.mark.parametrize("keys", [[10, -7, 0, 9, -100, 2**63 - 1, 1], [3, 2**70, 20]])
def test_integer_keys_are_stored_as_they_are_among_strings(keys):
    alone, mixed = (list(KeyIndex(each).tensors().values()) for each in (keys, [*keys, "z"]))
    for own, other in zip(alone, mixed, strict=True):
        np.testing.assert_array_equal(own, other[:-1], strict=True)
