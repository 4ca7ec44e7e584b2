"""The calls that programs make in a loop have quick ways, which must answer as the others do."""

import pickle
import threading

import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec._ranking import top_scores
from fastvec.vectors.index import exact
from fastvec.vectors.storage.subwords import NgramHashing


@pytest.fixture(params=["one block", "blocks", "heaps"])
def big(request, monkeypatch):
    """Every vector comes twice, so that ties cross the blocks that the threads share."""
    monkeypatch.setattr(exact, "thread_count", lambda _: 3)
    if request.param != "one block":
        monkeypatch.setattr(exact, "_FLOATS_A_BLOCK", 500)
    if request.param == "heaps":
        monkeypatch.setattr(exact, "_SCORES_A_BLOCK", 50)
    half = np.random.default_rng(0).standard_normal((200, 20), np.float32)
    return KeyedVectors([f"w{row}" for row in range(400)], np.tile(half, (2, 1)))


def keys_of(neighbours):
    return [key for key, _ in neighbours]


def nearest(wv, row, mask=True):
    vectors = wv.vectors.astype(float)
    cosines = (vectors * vectors[row]).sum(axis=1) / np.linalg.norm(vectors, axis=1)
    is_candidate = (np.arange(len(wv)) != row) & mask
    return [f"w{each}" for each in np.argsort(-cosines, kind="stable") if is_candidate[each]]


def test_the_next_query_sees_an_edit(big):
    vectors = big.vectors
    assert keys_of(big.most_similar("w7", topn=30)) == nearest(big, 7)[:30]
    vectors[207], vectors[399] = -vectors[7], 1000 * vectors[7]
    assert big.most_similar("w7")[0] == ("w399", pytest.approx(1))
    assert keys_of(big.most_similar("w7", topn=999)) == nearest(big, 7)
    assert big.most_similar("w7", topn=None)[207] == pytest.approx(-1)


def test_a_query_needs_no_second_thread(big, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert keys_of(big.most_similar("w7")) == nearest(big, 7)[:10]


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_mapped_file_answers_one_query_as_it_does_many(big, dtype, tmp_path):
    """Zeros score 0, and a broken row is never an answer."""
    big.vectors[50], big.vectors[60, 3] = 0, np.nan
    big.save(tmp_path / "big.fv", dtype=dtype)
    wv, queries = fastvec.load_vectors(tmp_path / "big.fv"), big.index_to_key[:40]
    for among in (None, np.arange(len(wv)) % 10 == 0):
        batch = wv.search(queries, 999, among=among)
        for query, expected in zip(queries[:3], batch, strict=False):
            (found,) = wv.search([query], 999, among=among)
            assert keys_of(found) == keys_of(expected)
            assert dict(found) == pytest.approx(dict(expected), abs=1e-6)
            assert dict(found)["w50"] == 0 and "w60" not in dict(found)


@pytest.mark.parametrize("n_queries", [1, 3, 40])
@pytest.mark.parametrize("limit", [None, 150])
def test_a_mask_chooses_as_its_keys_do(big, n_queries, limit):
    mask = np.random.default_rng(1).random(len(big)) < 0.5
    allowed = mask & (np.arange(len(big)) < (limit or len(big)))
    expected = [nearest(big, row, allowed)[:10] for row in range(n_queries)]
    for among in (mask, mask.tolist(), np.array(big.index_to_key)[mask]):
        found = big.search(big.index_to_key[:n_queries], among=among, restrict_vocab=limit)
        assert list(map(keys_of, found)) == expected
    assert big.search(["w1"], among=np.zeros(len(big), bool)) == [[]]


@pytest.mark.parametrize("among", [[True], np.ones((300, 1), bool), [True, "w1"] * 150])
def test_a_mask_has_a_value_for_each_key(wv, among):
    with pytest.raises(fastvec.SettingError, match="True or False for each of the 300 keys"):
        wv.search(["w1"], among=among)


def test_remembered_keys_follow_their_list(wv):
    among = ["w2"]
    assert keys_of(wv.search(["w1"], among=among)[0]) == ["w2"]
    among[0] = "w9"
    assert keys_of(wv.search(["w1"], among=among)[0]) == ["w9"]
    with pytest.warns(fastvec.FastvecWarning, match="no key of among"):
        assert wv.search(["w1"], among=among, restrict_vocab=5) == [[]]
    with pytest.raises(fastvec.SettingError, match="string or an integer"):
        wv.search(["w1"], among=[np.ones(2)])


def test_top_scores_are_sorted_and_padded():
    scores = np.array([1, np.nan, 3, 1, -np.inf, 2], np.float32)
    assert [each.tolist() for each in top_scores(scores, 3)] == [[[2, 5, 0]], [[3, 2, 1]]]
    assert top_scores(scores, 9)[0].tolist() == [[2, 5, 0, 3, -1, -1]]
    assert top_scores(scores, 0)[0].shape == (1, 0)


@pytest.mark.parametrize("size", [1, 8, 13, 100])
def test_one_unit_vector_is_as_one_of_many(size):
    rows = np.random.default_rng(size).standard_normal((5, size), np.float32)
    rows[1], rows[2, 0], rows[3] = 0, np.nan, 1e30
    np.testing.assert_allclose(list(map(exact.unit, rows)), exact.unit(rows), rtol=1e-6)


@pytest.mark.parametrize("options", [{}, {"norm": True}, {"weighting": "frequency"}])
@pytest.mark.parametrize("text", ["w1 zz w2 w1", ["w1", "zz", "w2", "w1"]])
def test_one_texts_mean_is_as_one_of_many(wv, text, options):
    expected = wv.mean_vectors([text, text], **options)[:1]
    found = wv.mean_vectors([text], **options)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    "sizes", [(3, 6, 9), (5, 6, 9), (0, 0, 9), (0, 2, 9), (1, 1, 9), (4, 3, 9), (3, 6, 0)]
)
def test_whether_a_word_has_ngrams(sizes):
    hashing = NgramHashing(*sizes)
    for word in ("", "a", "ab", "abc", "é", "</s>", "unheard"):
        assert hashing.has_ngrams(word) == (len(hashing.rows([word], [-1], 0).rows) > 0)


def test_an_unknown_key_keeps_its_hint_in_a_pickle(wv):
    with pytest.raises(KeyError, match="did you mean 'w1'") as caught:
        wv["W1"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
