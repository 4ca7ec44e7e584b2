import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix
from fastvec.corpus import cooccurrence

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
    monkeypatch.setattr(cooccurrence, "_PAIRS_A_CALL", 300)
    monkeypatch.setattr(cooccurrence, "_TOKENS_A_COPY", 50)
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


def test_a_vocabulary_that_spans_many_bitmap_words():
    matrix = CountMatrix.cooccurrence([range(10_000)], 1, side="right").matrix
    assert matrix.indices.tolist() == list(range(1, 10_000))


def test_the_view_cannot_spoil_the_counts():
    with pytest.raises(ValueError, match="read-only"):
        CountMatrix.cooccurrence(PETS).matrix.data[0] = 0


def test_one_word_of_left_context():
    counts = CountMatrix.cooccurrence(PETS, 1, side="left")
    found = {(counts.rows[i], counts.columns[j]): n for (i, j), n in counts.matrix.todok().items()}
    assert found == {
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
