"""Threads whose copies of the weights merge in a fixed order."""

import numpy as np
import pytest

from fastvec import Corpus
from fastvec.engine.rounds import Schedule
from tests.measures import answers, topic_purity


def test_frequent_rows_merge_more_often_and_all_merge_at_the_end():
    schedule = Schedule({"rows": np.array([1, 1e3, 1e5, 0, *[1] * 9999])}, {}, 10**6, 2, 5000)
    due = [
        schedule.due(schedule.level(turn), owner)["rows"] for turn in range(100) for owner in (0, 1)
    ]
    merges = np.bincount(np.concatenate(due))
    assert merges[2] == schedule.n_rounds == 100 > merges[1] > merges[0] > merges[3] == 0
    assert schedule.level(99) == schedule.top > schedule.level(0)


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
