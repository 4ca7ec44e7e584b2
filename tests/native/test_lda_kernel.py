from collections import Counter
from itertools import product

import numpy as np
import pytest

from fastvec import _core
from fastvec.engine.matrix import PaddedMatrix
from tests.native.reference import log_joint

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
