import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.special import gammaln

import fastvec
from fastvec import LDA, _core
from fastvec.engine.matrix import PaddedMatrix
from fastvec.models.topics import task as topic_task

each_isa = pytest.mark.parametrize("isa", _core.ISAS)


def make_sampler(words, offsets, topics, n_topics, isa):
    words, offsets = np.array(words, np.uint32), np.array(offsets)
    by_word, by_document = (
        PaddedMatrix(n, n_topics).padded.view(np.int32) for n in (words.max() + 1, len(offsets) - 1)
    )
    sampler = _core.TopicSampler(
        words=words,
        offsets=offsets,
        topics=topics,
        n_topics=n_topics,
        word_counts=by_word,
        document_counts=by_document,
        isa=isa,
    )
    return sampler, by_word, by_document


def padded(prior):
    return PaddedMatrix.holding(np.array([prior], np.float32), len(prior)).padded[0]


def log_joint(words, documents, topics, alpha, beta):
    by_word, by_document = (np.zeros((max(each) + 1, len(alpha))) for each in (words, documents))
    np.add.at(by_word, (words, topics), 1)
    np.add.at(by_document, (documents, topics), 1)

    def evidence(counts, prior):
        totals = gammaln(counts.sum(axis=1) + prior.sum()) - gammaln(prior.sum())
        return (gammaln(counts + prior) - gammaln(prior)).sum() - totals.sum()

    return evidence(by_document, np.array(alpha)) + evidence(by_word.T, np.full(len(by_word), beta))


@each_isa
@pytest.mark.parametrize("n_topics", [1, 15, 16, 17, 100, 256, 300])
def test_a_token_is_drawn_from_its_conditional_distribution(isa, n_topics):
    random, n_draws = np.random.default_rng(n_topics), 6000
    words = np.array([0, *[1] * 40, *[0] * 30, *[1] * 30])
    topics = random.integers(0, n_topics, len(words), np.uint16)
    sampler, by_word, by_document = make_sampler(words, [0, 41, 101], topics, n_topics, isa)
    alpha, totals = padded(random.uniform(0.1, 1, n_topics)), by_word.sum(axis=0, dtype=np.int64)
    own = np.arange(len(alpha)) == topics[0]
    weights = (by_document[0] - own + alpha) * (by_word[0] - own + 0.5) / (totals - own + 1)
    drawn = np.zeros(len(alpha))
    for key in range(n_draws):
        loss = sampler.sample((0, 1), (0, 1), alpha, 0.5, 1, totals, key)
        drawn[topics[0]] += 1
    assert loss == pytest.approx(-np.log(weights.sum() / (40 + alpha.sum())), rel=1e-4)
    expected = n_draws * weights / weights.sum()
    assert (np.abs(drawn - expected) <= 5 * np.sqrt(expected) + (expected > 0)).all()
    np.testing.assert_array_equal(totals, np.bincount(topics, minlength=len(alpha)))


@each_isa
def test_the_chain_visits_states_as_the_posterior_says(isa):
    words, documents, alpha, n_sweeps = [0, 0, 1, 1], [0, 0, 0, 1], [0.3, 0.9], 20_000
    topics, visits = np.zeros(4, np.uint16), Counter()
    sampler, by_word, _ = make_sampler(words, [0, 3, 4], topics, 2, isa)
    totals, prior = by_word.sum(axis=0, dtype=np.int64), padded(alpha)
    for key in range(n_sweeps):
        sampler.sample((0, 2), (0, 2), prior, 0.4, 0.8, totals, key)
        visits[tuple(topics.tolist())] += 1 / n_sweeps
    states = list(product(range(2), repeat=4))
    posterior = np.exp([log_joint(words, documents, state, alpha, 0.4) for state in states])
    np.testing.assert_allclose([visits[s] for s in states], posterior / posterior.sum(), atol=0.015)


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
