from functools import partial
from math import log2

import pytest

import fastvec
from fastvec import evaluation

# Each basket: its customer, invoice, day and items.
BASKETS = [
    ("ann", 1, 1, "a b"),
    ("bob", 2, 1, "a"),
    ("cat", 3, 2, "a c c c c"),
    ("dan", 4, 2, "d"),
    ("ann", 5, 3, "c"),
    ("dan", 6, 4, "d"),
    ("ann", 7, 5, "a d"),
    ("ann", 7, 6, "e d"),
    ("bob", 8, 6, "b"),
]
ROWS = [(who, x, f"2024-01-0{day}", n) for who, n, day, items in BASKETS for x in items.split()]
split_of = partial(evaluation.split_by_time, ROWS, group=0, item=1, order=2)


def cases_of(split):
    spelt = (
        "".join(a) + ">" + "".join(b) for a, b in zip(split.histories, split.held_out, strict=True)
    )
    return dict(zip(split.groups, spelt, strict=True))


def test_the_last_basket_of_each_returning_customer_is_held_out():
    split = split_of(basket=3)
    assert cases_of(split) == {"ann": "abc>de", "bob": "a>b"}
    assert list(map("".join, split.train)) == ["abc", "a", "acccc", "d"]
    assert cases_of(split_of()) == {"ann": "abcad>e", "bob": "a>b"}
    cut = split_of(basket=3, gap="1d")
    assert cases_of(cut) == cases_of(split) and cut.train.groups[:2] == ["ann", "ann"]


def test_an_earlier_split_has_nothing_of_the_last_baskets():
    split = split_of(basket=3, skip=1)
    assert cases_of(split) == {"ann": "ab>c"}
    assert list(map("".join, split.train)) == ["ab", "a", "acccc", "d"]


def test_a_split_at_one_time():
    split = split_of(at="2024-01-03")
    assert cases_of(split) == {"ann": "ab>cde", "bob": "a>b"} and split.train.n_tokens == 9
    with pytest.raises(fastvec.SettingError, match="at must be a date"):
        split_of(at="01/03/2024")
    with pytest.raises(fastvec.CorpusError, match="nothing to test: 0 of 16"):
        split_of(at="2025-01-01")


def test_scores_by_hand():
    split = split_of(basket=3)
    result = evaluation.recommendation(
        lambda *_: [[("x", 2.0), ("e", 1.0), ("d", 0)], []], split, 2
    )
    ideal = 1 + 1 / log2(3)
    assert (result.score, result.coverage, result.used) == (0.5, 0.5, 2)
    assert result.ndcg == pytest.approx(1 / log2(3) / ideal / 2)
    # By popularity ann gets d, and bob gets c and b.
    assert result.popular_hit_rate == 1
    assert result.popular_ndcg == pytest.approx((1 / ideal + 1 / log2(3)) / 2)
    assert evaluation.recommendation(lambda *_: [["e", "e"], []], split, 2).ndcg == 1 / ideal / 2
    with pytest.warns(fastvec.FastvecWarning, match="no suggestion is an item .* one is 0"):
        assert evaluation.recommendation(lambda *_: [[0, 1], [2]], split).hit_rate == 0
    with pytest.raises(fastvec.SettingError, match="1 answers for 2"):
        evaluation.recommendation(lambda *_: [[]], split)


def test_compare_takes_scoring_functions():
    split = split_of(basket=3)
    sets = partial(evaluation.recommendation, split=split), lambda m: m.window, lambda _: 2
    grid = {"window": [3, 6], "min_count": 1}
    trials = evaluation.compare(split.train, sets, models="item2vec", grid=grid)
    assert list(trials[0].results) == ["recommendation", "lambda", "lambda 2"]
    assert [trial.mean for trial in trials] == [2, 3]
    with pytest.raises(fastvec.SettingError, match="must return"):
        evaluation.compare(split.train, repr, models="item2vec", grid=grid)
