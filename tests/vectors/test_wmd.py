import json
import math
import sys

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

import fastvec
from fastvec import KeyedVectors, WMDIndex, _core
from fastvec.vectors import wmd, wmd_bounds, wmd_index


def random_texts(count, longest=40, seed=0):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, longest, count)
    return [[f"w{word % 300}" for word in random.zipf(1.1, length)] for length in lengths]


@pytest.mark.parametrize("norm", [True, False])
def test_it_equals_gensims(wv, norm):
    from gensim.models import KeyedVectors as Theirs

    theirs = Theirs(wv.vector_size)
    theirs.add_vectors(wv.index_to_key, wv.vectors)
    for first, second in zip(random_texts(30), random_texts(30, seed=1), strict=True):
        expected = theirs.wmdistance([*first, "zzz"], second, norm)
        found = wv.wmdistance(" ".join([*first, "zzz"]), second, norm)
        assert found == pytest.approx(expected, abs=1e-5)


def test_it_solves_the_transport_problem(wv):
    first, second = ["w1", "w1", "w2", "w3"], ["w3", "w4", "w5"]
    costs = cdist(wv["w1", "w2", "w3"], wv[second])
    sums = np.vstack([np.kron(np.eye(3), np.ones(3)), np.kron(np.ones(3), np.eye(3))])
    best = linprog(costs.ravel(), A_eq=sums, b_eq=[0.5, 0.25, 0.25, *[1 / 3] * 3]).fun
    assert wv.wmdistance(first, second, norm=False) == pytest.approx(best)

    moves = wv.word_flow(first, second, norm=False)
    assert sum(move.mass * move.distance for move in moves) == pytest.approx(best)
    assert sum(move.mass for move in moves if move.source == "w1") == pytest.approx(0.5)
    assert moves[-1] == ("w3", "w3", pytest.approx(0.25), 0)
    assert wv.wmdistance(first, first[::-1]) == 0


@pytest.mark.parametrize("norm", [True, False])
def test_the_cheaper_methods_are_below_the_distance(wv, norm):
    for first, second in zip(random_texts(50), random_texts(50, seed=1), strict=True):
        distance = wv.wmdistance(first, second, norm)
        for method in ("relaxed", "centroid"):
            assert 0 < wv.wmdistance(first, second, norm, method=method) <= distance + 1e-9


def bounds_and_distances(wv, norm, texts, query):
    """The bounds have a row for each of several numbers of rounds."""
    index, rows = WMDIndex(wv, texts, norm=norm), []
    documents = wmd_bounds.Documents(index._starts, index._columns, index._masses, index._vectors)
    bounds = wmd_bounds.Bounds(wmd.Bag.of(wv, query, norm), documents, 1)
    for n_rounds in (0, 1, 2, 8):
        bounds.tighten(np.arange(len(texts)), n_rounds, math.inf)
        rows.append(bounds.values.copy())
    return np.array(rows), index.distances([query])[0]


EDITS = {
    "plain": lambda vectors: vectors,
    "far from the origin": lambda vectors: vectors + 1000,
    "small": lambda vectors: vectors * 1e-12,
    "denormal squares": lambda vectors: vectors * 1e-22,
    "the largest allowed": lambda vectors: vectors * 1.8e19 / np.linalg.norm(vectors, axis=1).max(),
    "uneven lengths": lambda vectors: vectors * 10.0 ** (np.arange(len(vectors)) % 9 - 4)[:, None],
    "near twins": lambda vectors: vectors[np.arange(len(vectors)) % 5] + 1e-4 * vectors,
    "zeros": lambda vectors: vectors * (np.arange(len(vectors)) % 2)[:, None],
}


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("norm", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_the_bounds_of_a_search_never_exceed_the_distances(wv, edit, norm, isa, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    wv.vectors = EDITS[edit](wv.vectors)
    texts = [*random_texts(20), *random_texts(20, 3)]
    for query in texts[3], texts[-1], *random_texts(2, seed=1):
        bounds, distances = bounds_and_distances(wv, norm, texts, query)
        assert (bounds <= distances).all()


def test_the_last_bounds_of_a_search_are_close(wv):
    bounds, distances = bounds_and_distances(wv, True, random_texts(50), random_texts(1, seed=1)[0])
    assert np.median(bounds[-1] / distances) > 0.995


@pytest.mark.parametrize("method", ["wmdistance", "word_flow"])
def test_one_pair_wakes_no_blas_threads(wv, method, monkeypatch):
    seen, costs = [], wmd.ground_costs

    def spy(*given):
        seen.extend(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")
        return costs(*given)

    monkeypatch.setattr(wmd, "ground_costs", spy)
    with threadpool_limits(2, "blas"):
        getattr(wv, method)("w1 w2", "w3")
    assert min(seen, default=1) == 1  # NumPy's; another library's may have been loaded since


def test_a_text_with_no_known_word(wv):
    with pytest.warns(fastvec.FastvecWarning, match="no known word"):
        assert wv.wmdistance("zzz", "w1") == math.inf and wv.word_flow("w1", "") == []
        assert WMDIndex(wv, ["w1"]).search("zzz") == []
    with pytest.raises(fastvec.CorpusError, match="none of the 2 documents"):
        WMDIndex(wv, ["zzz", ""])


@pytest.mark.slow
@pytest.mark.parametrize(("norm", "shift"), [(True, 0), (False, 0), (False, 1000)])
@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("costs_a_block", [4000, 10**6])
def test_search_equals_brute_force(wv, norm, shift, workers, costs_a_block, monkeypatch):
    monkeypatch.setattr(wmd_bounds, "_COSTS_A_BLOCK", costs_a_block)
    monkeypatch.setattr(wmd_bounds, "_COSTS_A_PRODUCT", 1000)
    monkeypatch.setattr(wmd_bounds, "_COSTS_A_CALL", 2000)
    wv.vectors += shift
    texts = random_texts(60)
    documents = [[], *texts, ["zzz"], *texts[:10], []]
    index = WMDIndex(wv, documents, norm=norm, workers=workers)
    for query in [texts[3], *random_texts(5, seed=2)]:
        (row,) = index.distances([query])
        assert row[5] == pytest.approx(wv.wmdistance(query, documents[5], norm), abs=1e-6)
        ranked = [(at, row[at]) for at in np.argsort(row, kind="stable") if row[at] < math.inf]
        for topn in (1, 7, 1000):
            assert index.search(query, topn) == ranked[:topn]


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("norm", [True, False])
def test_search_breaks_ties_as_brute_force_does(norm, isa, monkeypatch):
    """The words are the corners of a cube, each twice, so most distances are shared."""
    monkeypatch.setenv("FASTVEC_ISA", isa)
    wv = KeyedVectors(range(16), np.arange(16)[:, np.newaxis] >> np.arange(3) & 1)
    random = np.random.default_rng(0)
    texts = [random.integers(16, size=length).tolist() for length in random.integers(1, 5, 200)]
    index = WMDIndex(wv, texts, norm=norm, workers=2)
    for query, row in zip(texts, index.distances(texts[:4]), strict=False):
        ranked = [(each, row[each]) for each in np.argsort(row, kind="stable")]
        assert all(index.search(query, topn) == ranked[:topn] for topn in (1, 3, 10, 50))


def test_search_solves_few_documents(wv, monkeypatch):
    solved, solve = [], wmd.cheapest_plan
    monkeypatch.setattr(wmd, "cheapest_plan", lambda *given: solved.append(1) or solve(*given))
    WMDIndex(wv, random_texts(500), workers=1).search(random_texts(1, seed=5)[0], 5)
    assert 5 <= len(solved) < 10


@pytest.mark.parametrize("method", wmd.METHODS)
def test_pairwise_matrices(wv, method, monkeypatch):
    monkeypatch.setattr(wmd_index, "_PAIRS_A_CALL", 3)
    texts = random_texts(8)
    expected = [[wv.wmdistance(a, b, method=method) for b in texts] for a in texts]
    found = WMDIndex(wv, texts, workers=3).distances(method=method)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_nearest_neighbours_vote_and_the_nearest_breaks_a_tie():
    wv = KeyedVectors(list("abcde"), [[0], [1], [2], [3], [10]])
    index, labels = WMDIndex(wv, list("abcde"), norm=False), ["x", "y", "y", "x", "z"]
    assert [index.classify("a", labels, k)[0] for k in (1, 2, 3)] == ["x", "x", "y"]
    with pytest.raises(fastvec.SettingError, match="5 documents but 1 labels"):
        index.classify("a", ["x"])


def test_unseen_words_move_by_their_ngrams(topic_lines):
    wv = fastvec.FastText(vector_size=8, epochs=1, bucket=500).fit(topic_lines).wv
    assert WMDIndex(wv, ["t1w1", "t1w1x"]).search("t1w1x", 2)[0] == (1, 0)


def test_texts_and_vectors_that_are_refused(wv, monkeypatch):
    monkeypatch.setattr(wmd, "MAX_DISTINCT_WORDS", 2)
    for call in (lambda: wv.wmdistance("w1 w2 w3", "w1"), lambda: WMDIndex(wv, ["w1 w2 w3"])):
        with pytest.raises(fastvec.CorpusError, match="3 distinct words"):
            call()
    wv.vectors[2] = np.nan
    with pytest.raises(fastvec.SettingError, match="'w2' holds NaN"):
        wv.wmdistance("w1", "w2")


def test_a_missing_extra_is_named(wv, monkeypatch):
    monkeypatch.setitem(sys.modules, "ot", None)
    with pytest.raises(fastvec.MissingExtraError, match=r"fastvec\[wmd\]"):
        wv.wmdistance("w1", "w2")


def test_the_command(wv, cli, write, tmp_path):
    wv.save(tmp_path / "v.fv")
    arguments = "search", tmp_path / "v.fv", "w3", "w2", "--corpus", write("w1\r\n\r\nw2 w3\r\n")
    found = json.loads(cli(*arguments, "--json")[1])
    assert [each["key"] for each in found] == [2, 0] and found[0]["score"] == 0
    assert cli(*arguments)[1].startswith("2  0.0000  w2 w3\n")
