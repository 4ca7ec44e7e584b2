"""The truncated SVD, and the two models on it."""

import contextlib
import re

import numpy as np
import pytest
import scipy.sparse

import fastvec
from fastvec import LSI, Corpus, CountMatrix, SVDEmbedding, _core
from fastvec.counts.counting import SparseRows
from fastvec.models.svd import decomposition as svd

DEERWESTER = [
    "human interface computer",
    "computer survey user system response time",
    "eps user interface system",
    "system human system eps",
    "user response time",
    "trees",
    "graph trees",
    "graph minors trees",
    "graph minors survey",
]
RAW = {"weighting": "count", "normalize": False}


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("width", [1, 15, 16, 17, 100, 256, 300])
def test_the_sparse_product(isa, width, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    monkeypatch.setattr(svd, "_ENTRIES_A_CALL", 100)
    random = np.random.default_rng(width)
    sparse = np.where(random.random((50, 30)) < 0.1, random.normal(size=(50, 30)), 0).astype("f")
    dense = random.normal(size=(30, width)).astype("f")
    rows = SparseRows.of(scipy.sparse.csr_array(sparse))
    np.testing.assert_allclose(svd.project(rows, dense, 2), sparse @ dense, atol=1e-5)


@pytest.mark.parametrize("exact_side", [0, 1000])
@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
@pytest.mark.parametrize("spectrum", ["gentle", "steep", "rank 6"])
def test_it_agrees_with_lapack(exact_side, shape, spectrum, monkeypatch):
    monkeypatch.setattr(svd, "MAX_EXACT_SIDE", exact_side)
    monkeypatch.setattr(svd, "_ROWS_A_BLOCK", 64)
    random, ranks = np.random.default_rng(0), np.arange(1, 201)
    left, right = (np.linalg.qr(random.normal(size=(side, 200)))[0] for side in shape)
    values = {"gentle": ranks**-0.5, "steep": 1e4 * ranks**-3.0, "rank 6": (7 - ranks).clip(0)}
    values = values[spectrum]
    matrix = SparseRows.of(scipy.sparse.csr_array((left * values @ right.T).astype("f")))
    rank = min(10, np.count_nonzero(values))
    with pytest.warns(match="rank 6.*size=10") if rank < 10 else contextlib.nullcontext():
        settings = {"size": 10, "iterations": 8, "seed": 1, "workers": 2}
        _, found_values, found_right = svd.truncated_svd(matrix, settings, "size")
    np.testing.assert_allclose(found_values, values[:rank], rtol=1e-3)
    expected = right[:, :rank] * np.sign(right[np.abs(right).argmax(axis=0), ranks - 1])[:rank]
    np.testing.assert_allclose(found_right, expected, atol=5e-3)


def test_a_seed_gives_the_same_bits_on_any_number_of_threads(topics, monkeypatch):
    monkeypatch.setattr(svd, "MAX_EXACT_SIDE", 0)
    one, three = (LSI(n_topics=8, workers=n).fit(topics).dv.vectors for n in (1, 3))
    np.testing.assert_array_equal(one, three)


def test_deerwesters_singular_values_and_a_rank_that_is_too_high():
    with pytest.warns(fastvec.FastvecWarning, match="rank 9.*n_topics=100"):
        model = LSI(**RAW).fit(DEERWESTER)
    expected = [3.3409, 2.5417, 2.3539, 1.6445, 1.5048, 1.3064, 0.8459, 0.5601, 0.3637]
    np.testing.assert_allclose(model.singular_values, expected, atol=1e-4)
    counts = CountMatrix.term_document(DEERWESTER).matrix.toarray()
    np.testing.assert_allclose(model.reconstruct(), counts, atol=1e-5)
    assert model.reconstruction_error < 1e-5 and model.wv.vector_size == 9


def test_deerwesters_example_at_rank_two():
    model, query = LSI(n_topics=2, **RAW).fit(DEERWESTER), "human computer interaction"
    human = [0.162, 0.400, 0.379, 0.468, 0.176, -0.053, -0.115, -0.159, -0.092]
    np.testing.assert_allclose(model.reconstruct(["human"]), [human], atol=1e-3)
    folded = model.transform(query) / model.singular_values
    np.testing.assert_allclose(np.abs(folded), [[0.138, 0.028]], atol=1e-3)
    cosines = [0.998, 0.937, 0.998, 0.987, 0.908, -0.124, -0.106, -0.099, 0.050]
    assert dict(model.search(query)) == pytest.approx(dict(enumerate(cosines)), abs=1e-3)

    lost = CountMatrix.term_document(DEERWESTER).matrix.toarray() - model.reconstruct()
    assert model.reconstruction_error == pytest.approx(np.linalg.norm(lost))
    assert model.wv.similarity("human", "user") > 0.8 > 0 > model.wv.similarity("human", "minors")
    assert model.dv.similarity(0, 2) > 0.99
    assert (
        model.term_document_similarity("human", 2)
        > 0.9
        > 0
        > model.term_document_similarity("human", 6)
    )


@pytest.mark.parametrize("weighting", ["tfidf", "count", "log", "log-entropy", "ppmi"])
@pytest.mark.parametrize("normalize", [False, True])
def test_a_document_of_the_corpus_folds_in_where_it_is(weighting, normalize):
    model = LSI(n_topics=4, weighting=weighting, normalize=normalize).fit(DEERWESTER)
    np.testing.assert_allclose(model.transform(DEERWESTER), model.dv.vectors, atol=1e-5)
    matrix = CountMatrix.term_document(DEERWESTER).weighted(weighting, normalize=normalize).matrix
    expected = np.linalg.svd(matrix.toarray(), compute_uv=False)[:4]
    np.testing.assert_allclose(model.singular_values, expected, rtol=1e-5)


def test_new_documents_can_be_found(tmp_path):
    model = LSI(n_topics=5).fit(["", *DEERWESTER])
    with pytest.warns(fastvec.FastvecWarning, match="1 text"):
        assert model.add_documents(["zzz", "eps trees"]) == range(10, 12)
    model.save(tmp_path / "m.fv")
    assert fastvec.load(tmp_path / "m.fv").search("trees eps", 1) == [(11, pytest.approx(1))]
    assert not model.dv[[0, 10]].any() and model.transform([]).shape == (0, 5)


def test_weights_that_are_all_zero():
    with pytest.raises(fastvec.CorpusError, match="zero"):
        LSI(weighting="log-entropy").fit(["a b", "a b"])


def test_retrieval_on_med(data):
    documents, queries = (
        re.split(r"\.I \d+\s+\.W", (data / "retrieval" / name).read_text())[1:]
        for name in ("MED.ALL", "MED.QRY")
    )
    judged = np.loadtxt(data / "retrieval" / "MED.REL", int) - 1
    model = LSI().fit(Corpus(documents, tokenizer="words", lowercase=True, stopwords="english"))
    precisions = []
    for number, query in enumerate(queries):
        ranking = [document for document, _ in model.search(query, len(documents))]
        ranks = 1 + np.flatnonzero(np.isin(ranking, judged[judged[:, 0] == number, 2]))
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    assert np.mean(precisions) > 0.66


@pytest.mark.parametrize("power", [0, 0.5, 1])
@pytest.mark.parametrize("positional", [False, True])
def test_word_vectors_are_scaled_singular_vectors(topics, power, positional):
    counts = CountMatrix.cooccurrence(topics, 2, positional=positional, min_count=5)
    matrix = counts.weighted("ppmi", shift=2, context_exponent=0.75).matrix.toarray()
    left, values, _ = np.linalg.svd(matrix.astype(float))
    expected = left[:, :8] * values[:8] ** power
    settings = {"window": 2, "shift": 2, "context_exponent": 0.75, "positional": positional}
    for source in (topics, counts):
        found = (
            SVDEmbedding(vector_size=8, eigenvalue_power=power, **settings).fit(source).wv.vectors
        )
        np.testing.assert_allclose(found @ found.T, expected @ expected.T, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("model", [SVDEmbedding, fastvec.GloVe])
def test_matrices_that_cannot_be_trained_on(model, topics):
    weighted = CountMatrix.cooccurrence(topics).weighted("log")
    for counts, message in [(weighted, "weights"), (CountMatrix.term_document(topics), "LSI")]:
        with pytest.raises(fastvec.SettingError, match=message):
            model().fit(counts)


@pytest.mark.parametrize("exact_side", [0, 1000])
def test_words_outside_the_topics_get_zeros_not_rounding(topic_lines, exact_side, monkeypatch):
    monkeypatch.setattr(svd, "MAX_EXACT_SIDE", exact_side)
    model = LSI(n_topics=8).fit(["zebra quux", *topic_lines[:400], "foo bar"])
    assert not model.wv["zebra", "foo"].any() and not model.dv[[0, 401]].any()
    with pytest.warns(fastvec.FastvecWarning, match="none of the topics"):
        assert model.search("foo") == []
