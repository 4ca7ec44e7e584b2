import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec.vectors import search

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
