import math

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import fastvec
from fastvec import LDA, _core
from fastvec.models.topics import task as topic_task
from tests.native.reference import log_joint

each_isa = pytest.mark.parametrize("isa", _core.ISAS)


@pytest.fixture(scope="module")
def planted():
    """Six topics over 200 words; the documents; and their mixtures."""
    random = np.random.default_rng(0)
    topics, mixtures = random.dirichlet([0.05] * 200, 6), random.dirichlet([0.2] * 6, 900)
    return topics, [random.choice(200, 80, p=each @ topics).tolist() for each in mixtures], mixtures


@pytest.fixture(scope="module")
def model(planted):
    return LDA(n_topics=6, min_count=1, learn_priors=True, workers=2).fit(planted[1][:800])


def matching(model, topics):
    distances = np.abs(model.topic_words[:, np.newaxis] - topics[:, list(model.wv)]).sum(axis=2)
    found, order = linear_sum_assignment(distances)
    return order, distances[found, order].max()


def test_it_recovers_planted_topics_mixtures_and_priors(planted, model):
    topics, documents, mixtures = planted
    order, worst = matching(model, topics)
    assert worst < 0.15
    assert np.abs(model.dv.vectors - mixtures[:800, order]).mean() < 0.04
    assert np.abs(model.transform(documents[800:]) - mixtures[800:, order]).mean() < 0.04
    np.testing.assert_allclose(model.priors[0], 0.2, rtol=0.3)
    assert 0.03 < model.priors[1] < 0.15
    assert [each[0][0] for each in model.topics(1)] == topics[order].argmax(axis=1).tolist()


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_threads_keep_the_counts_exact_and_repeat_themselves(planted, workers, monkeypatch):
    monkeypatch.setattr(topic_task, "_MOST_TOKENS_A_BLOCK", 1500)
    first, second = (LDA(n_topics=6, epochs=3, workers=workers).fit(planted[1]) for _ in range(2))
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)
    lengths = first.pyldavis_arrays()["doc_lengths"][:, np.newaxis]
    by_word = first.wv.vectors * (first.wv.counts[:, np.newaxis] + 0.06) - 0.01
    by_document = first.dv.vectors * (lengths + 0.6) - 0.1
    assert lengths.sum() == first.wv.counts.sum() and min(by_word.min(), by_document.min()) > -1e-3
    np.testing.assert_array_equal(by_word.round().sum(axis=0), by_document.round().sum(axis=0))


def test_everything_sums_to_one(model):
    arrays = model.pyldavis_arrays()
    with pytest.warns(fastvec.FastvecWarning, match="prior"):
        inferred = model.transform([["zzz"], list(model.wv)])
    for rows in (model.wv.vectors, arrays["topic_term_dists"], arrays["doc_topic_dists"], inferred):
        np.testing.assert_allclose(rows.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(inferred[0], model.priors[0] / model.priors[0].sum(), rtol=1e-5)
    assert arrays["topic_term_dists"].shape == (6, len(arrays["vocab"]))


@each_isa
def test_inference_reaches_its_fixed_point_whatever_the_batch(model, planted, isa, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    texts, alpha = planted[1][:20], model.priors[0]
    mixtures = model.transform(texts)
    np.testing.assert_array_equal(model.transform(texts[3:4]), mixtures[3:4])
    for text, mixture in zip(texts, mixtures, strict=True):
        joint = model.topic_words.T[[model.wv.key_to_index[word] for word in text]] * mixture
        expected = alpha + (joint / joint.sum(axis=1, keepdims=True)).sum(axis=0)
        np.testing.assert_allclose(mixture, expected / expected.sum(), atol=2e-3)


def test_perplexity_is_near_that_of_the_true_model(planted, model):
    topics, documents, mixtures = planted
    pairs = zip(documents[800:], mixtures[800:] @ topics, strict=True)
    best = math.exp(-np.mean([np.log(truth[document]) for document, truth in pairs]))
    assert 0.97 * best < model.perplexity(documents[800:]) < 1.1 * best
    with pytest.raises(fastvec.CorpusError, match="two known"):
        model.perplexity(["zzz"])


def test_the_log_likelihood_of_one_topic():
    model = LDA(n_topics=1, min_count=1, epochs=1).fit(["a a b", "b c"])
    expected = log_joint([0, 0, 1, 1, 2], [0, 0, 0, 1, 1], [0] * 5, [0.1], 0.01) / 5
    assert model.log_likelihood == pytest.approx(expected)


def test_coherence():
    texts = ["a b x", "a b", "c x", "c d"]
    result = fastvec.evaluation.coherence(
        [["a", "b"], [("a", 0.5), ("c", 0.1)], list("axd")], texts
    )
    assert result.topics == pytest.approx([1, -1, -2 / 3])
    assert fastvec.evaluation.coherence([["c", "d"]], texts).npmi == pytest.approx(0.5)
    with pytest.warns(fastvec.FastvecWarning, match="zzz"):
        assert fastvec.evaluation.coherence([["a", "zzz"]], texts).npmi == -1
