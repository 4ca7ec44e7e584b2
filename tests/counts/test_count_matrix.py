from collections import Counter
from itertools import product

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix
from fastvec.counts import counting

PETS = ["she likes cats and dogs", "he likes dogs and cats", "she likes books", "he reads books"]


def naive_counts(documents, words, window, side, weighting):
    place, counts = {word: at for at, word in enumerate(words)}, np.zeros((len(words), len(words)))
    for document in documents:
        ids = [place[word] for word in document if word in place]
        for at, word in enumerate(ids):
            for other, context in enumerate(ids):
                wanted = {"both": other != at, "left": other < at, "right": other > at}[side]
                if wanted and abs(other - at) <= window:
                    counts[word, context] += 1 / abs(other - at) if weighting == "distance" else 1
    return counts


@pytest.mark.parametrize("side", ["both", "left", "right"])
@pytest.mark.parametrize("weighting", ["flat", "distance"])
@pytest.mark.parametrize(
    ("window", "memory", "workers"), [(1, "1GB", 1), (4, 0, 3), (10**9, "8kB", 2)]
)
def test_counts_equal_a_naive_counters(side, weighting, window, memory, workers, monkeypatch):
    monkeypatch.setattr(counting, "_PAIRS_A_CALL", 300)
    monkeypatch.setattr(counting, "_TOKENS_A_CALL", 50)
    random = np.random.default_rng(window)
    documents = [
        (random.zipf(1.2, length) % 300).tolist() for length in random.integers(0, 40, 100)
    ]
    counts = CountMatrix.cooccurrence(
        Corpus(documents, memory=memory),
        window,
        side=side,
        weighting=weighting,
        min_count=2,
        workers=workers,
    )
    expected = naive_counts(documents, counts.rows, window, side, weighting)
    np.testing.assert_allclose(counts.matrix.toarray(), expected, rtol=1e-6)
    assert counts.matrix.has_canonical_format and counts.matrix.nnz == np.count_nonzero(expected)


def test_a_row_that_is_counted_in_several_steps_is_whole():
    counts = CountMatrix.cooccurrence(["a b " * 1500], 10**9, weighting="flat")
    assert counts.matrix.toarray().tolist() == [[1500 * 1499, 1500**2], [1500**2, 1500 * 1499]]


def test_sample_thins_only_common_words_and_widens_the_window_over_them():
    documents = [["a", "the", "b"]] * 2000 + [["the"] * 100] * 980
    counts = CountMatrix.cooccurrence(documents, 1, side="right", sample=1e-9)
    kept = np.sqrt(1000 / 100_000) + 1000 / 100_000
    assert counts["a"].sum() == 2000
    assert counts.probability("the", given="a") == pytest.approx(kept, abs=0.02)
    again, other = (
        CountMatrix.cooccurrence(documents, 1, side="right", sample=1e-9, seed=seed, workers=3)
        for seed in (1, 2)
    )
    assert (again["the"] == counts["the"]).all() and (other["the"] != counts["the"]).any()


def test_a_vocabulary_that_spans_many_bitmap_words():
    matrix = CountMatrix.cooccurrence([range(10_000)], 1, side="right").matrix
    assert matrix.indices.tolist() == list(range(1, 10_000))


def test_markers_that_are_words_too_are_refused():
    with pytest.raises(fastvec.SettingError, match="markers"):
        CountMatrix.cooccurrence(["<s> a b"], markers=True)


def test_the_view_cannot_spoil_the_counts():
    with pytest.raises(ValueError, match="read-only"):
        CountMatrix.cooccurrence(PETS).matrix.data[0] = 0


def test_one_word_of_left_context():
    counts = CountMatrix.cooccurrence(PETS, 1, side="left")
    assert cells(counts) == {
        ("likes", "she"): 2, ("likes", "he"): 1, ("reads", "he"): 1,
        ("cats", "likes"): 1, ("cats", "and"): 1,
        ("dogs", "likes"): 1, ("dogs", "and"): 1,
        ("books", "likes"): 1, ("books", "reads"): 1,
        ("and", "cats"): 1, ("and", "dogs"): 1,
    }  # fmt: skip
    assert counts.probability("she", given="likes") == pytest.approx(2 / 3)
    assert counts.probability("likes", given="she") == 0
    has_context = [word not in ("she", "he") for word in counts.rows]
    np.testing.assert_allclose(counts.probabilities().sum(axis=1), has_context, rtol=1e-6)
    with pytest.raises(KeyError, match="ice"):
        counts.probability("cats", given="ice")


@pytest.mark.parametrize(
    "setting", [{"window": 0}, {"side": "up"}, {"weighting": "log"}, {"workers": 0}]
)
def test_bad_settings_are_named_before_any_reading(setting):
    with pytest.raises(fastvec.SettingError, match=next(iter(setting))):
        CountMatrix.cooccurrence("never read.txt", **setting)


def cells(counts):
    return {(counts.rows[i], counts.columns[j]): n for (i, j), n in counts.matrix.todok().items()}


def random_documents(seed=0):
    random = np.random.default_rng(seed)
    return [(random.zipf(1.3, length) % 50).tolist() for length in random.integers(0, 15, 60)]


def test_the_start_of_a_document_as_a_context():
    plain, marked = (CountMatrix.cooccurrence(PETS, 1, side="left", markers=m) for m in (0, 1))
    assert cells(marked) == cells(plain) | {("she", "<s>"): 2, ("he", "<s>"): 2}


@pytest.mark.parametrize("side", ["both", "left", "right"])
@pytest.mark.parametrize("window", [3, 99])
def test_positional_contexts_equal_a_naive_counters(side, window):
    documents, expected = random_documents(), Counter()
    for document in documents:
        marked = ["<s>", *document, "</s>"]
        for at, other in product(range(1, len(marked) - 1), range(len(marked))):
            wanted = {"both": other != at, "left": other < at, "right": other > at}[side]
            if wanted and abs(other - at) <= window:
                expected[marked[at], (marked[other], other - at)] += 1
    counts = CountMatrix.cooccurrence(documents, window, side=side, positional=True, markers=True)
    assert cells(counts) == expected


def test_too_many_positional_columns_are_refused():
    with pytest.raises(fastvec.SettingError, match="columns"):
        CountMatrix.cooccurrence([range(20_000)], 10**6, positional=True)


@pytest.mark.parametrize("min_documents", [1, 3])
def test_term_document_counts(min_documents, monkeypatch):
    monkeypatch.setattr(counting, "_TOKENS_A_CALL", 20)
    documents = random_documents()
    spread = Counter(word for document in documents for word in set(document))
    counts = CountMatrix.term_document(documents, min_documents=min_documents, workers=2)
    assert counts.columns == list(range(60))
    assert cells(counts) == Counter(
        (word, n)
        for n, each in enumerate(documents)
        for word in each
        if spread[word] >= min_documents
    )


def test_the_singular_values_of_the_pets():
    values = np.linalg.svd(CountMatrix.term_document(PETS).matrix.toarray(), compute_uv=False)
    np.testing.assert_allclose(values, [3.1333, 1.8429, 1.5629, 0.5864], atol=1e-4)


def plainly_weighted(n, weighting, shift, exponent):
    """`n` has a row for each document or word, and a column for each term or context."""
    with np.errstate(all="ignore"):
        p, context = n / n.sum(axis=0), n.sum(axis=0) ** exponent
        pmi = np.log(n / n.sum(axis=1, keepdims=True) / (context / context.sum()) / shift)
        weighted = {
            "count": n,
            "log": np.log1p(n),
            "tfidf": (1 + np.log(n)) * (1 + np.log((1 + len(n)) / (1 + (n > 0).sum(axis=0)))),
            "log-entropy": np.log1p(n) * (1 + np.nansum(p * np.log(p), axis=0) / np.log(len(n))),
            "pmi": pmi,
            "ppmi": np.maximum(pmi, 0),
        }
    return np.where(n > 0, weighted[weighting], 0)


@pytest.mark.parametrize("weighting", ["count", "log", "tfidf", "log-entropy", "pmi", "ppmi"])
@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("by_document", [False, True])
def test_weightings_equal_their_formulas(weighting, normalize, by_document, monkeypatch):
    monkeypatch.setattr(counting, "_PAIRS_A_CALL", 40)
    make = CountMatrix.term_document if by_document else CountMatrix.cooccurrence
    counts, turn = make(random_documents()), np.transpose if by_document else np.asarray
    expected = plainly_weighted(turn(counts.matrix.toarray().astype(float)), weighting, 2, 0.75)
    if normalize:
        expected /= np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1e-30)
    weighted = counts.weighted(weighting, shift=2, context_exponent=0.75, normalize=normalize)
    np.testing.assert_allclose(turn(weighted.matrix.toarray()), expected, atol=1e-5)
    assert weighted.matrix.data.all()
    with pytest.raises(fastvec.SettingError, match="holds weights"):
        weighted.weighted("log")


def test_rows_are_distributional_vectors():
    counts = CountMatrix.cooccurrence(PETS, 1, side="left")
    assert counts.most_similar("cats", 1) == [("dogs", pytest.approx(1))]
    assert counts.similarity("cats", "books") == pytest.approx(0.5)
    assert counts.similarity("cats", "she") == 0
    assert counts["likes"].sum() == 3 and counts[["cats", "dogs"]].shape == (2, 8)


def test_the_built_in_stop_words():
    corpus = Corpus(
        ["The cat doesn't sit on it"], tokenizer="words", lowercase=True, stopwords="english"
    )
    assert CountMatrix.term_document(corpus).rows == ["cat", "sit"]
