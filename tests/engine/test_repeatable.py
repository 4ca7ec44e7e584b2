"""Threads whose copies of the weights merge in a fixed order."""

import pytest

from fastvec import Corpus
from tests.measures import answers, topic_purity


@pytest.fixture(scope="module")
def long_topics(topic_lines):
    """Enough for threads to overlap."""
    return Corpus(topic_lines * 8)


@pytest.mark.slow
@pytest.mark.having("deterministic")
def test_repeatable_threads_give_the_same_bits(make, long_topics):
    first, second = (make(workers=3, deterministic=True).fit(long_topics) for _ in "12")
    assert answers(first) == answers(second)
    assert topic_purity(first.wv) > 0.95


def test_hogwild_does_not(skipgram, long_topics):
    runs = {skipgram(workers=3).fit(long_topics).wv.vectors.tobytes() for _ in "123"}
    assert len(runs) > 1
