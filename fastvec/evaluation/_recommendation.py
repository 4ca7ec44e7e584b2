"""Suggestions against what came next, beside the most popular items."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from fastvec._base.settings import Whole
from fastvec._base.types import Token
from fastvec.errors import SettingError, warn
from fastvec.evaluation._results import Result, share, share_interval
from fastvec.evaluation._splitting import Split


@dataclass(frozen=True, kw_only=True)
class RecommendationResult(Result):
    """How often a recommender suggested what came next, beside always suggesting best-sellers.

    Every tested group counts, so one that got no suggestion is a miss. `coverage` is the share of
    the groups that got some.

    Attributes:
        hit_rate: The share of the groups that have a held-out item among their suggestions.
        ndcg: A score from 0 to 1 that also rewards more hits, and hits near the top of the list.
        popular_hit_rate: The hit rate of suggesting the items that are in the most training
            documents, apart from those that the group has had. A useful model must beat it.
        popular_ndcg: The nDCG of those popular items.
        topn: How many suggestions were asked for each group.
    """

    measure = "hit_rate"

    hit_rate: float
    ndcg: float
    popular_hit_rate: float
    popular_ndcg: float
    topn: int


def recommendation(model: Any, split: Split, topn: int = 10) -> RecommendationResult:
    """Score a recommender by how often it suggests the items that were held out.

    Args:
        model: An `Item2Vec` that was trained on `split.train`. It may also be any function that
            takes the histories and `topn`, and returns a list for each history, best first. The
            lists may hold items, or pairs of an item and a score.
        split: What `split_by_time` returned.
        topn: How many suggestions each group gets.

    Returns:
        A `RecommendationResult`, which also has the scores of the most popular items.

    Raises:
        SettingError: If the model does not give one list for each history.

    Example:
        >>> from fastvec.evaluation import recommendation, split_by_time
        >>> split = split_by_time("orders.csv", group="customer", item="item", order="time")
        >>> result = recommendation(fastvec.Item2Vec().fit(split.train), split)
        >>> beats_best_sellers = result.hit_rate > result.popular_hit_rate
    """
    topn, recommend = Whole(1)("topn", topn), getattr(model, "recommend", model)
    if not callable(recommend):
        raise SettingError(f"model must be an Item2Vec or a function, not {model!r:.50}")
    if not isinstance(split, Split):
        raise SettingError(f"split must be what split_by_time returns, not {split!r:.50}")
    answers = [
        [each[0] if isinstance(each, tuple | list) else each for each in islice(answer, topn)]
        for answer in recommend(split.histories, topn)
    ]
    if len(answers) != (used := len(split.histories)):
        raise SettingError(f"the model gave {len(answers):,} answers for {used:,} histories")
    hits, ndcg = _marks(answers, split.held_out, topn)
    spread = Counter(item for document in split.train for item in dict.fromkeys(document))
    if any(answers) and set(spread).union(*split.held_out).isdisjoint(chain(*answers)):
        warn(
            f"no suggestion is an item of the split: one is {next(chain(*answers))!r:.50}, and "
            f"the items are like {next(iter(spread))!r:.50}"
        )
    ranked = [item for item, _ in spread.most_common()]
    popular = (_unseen(ranked, set(history), topn) for history in split.histories)
    popular_hits, popular_ndcg = _marks(popular, split.held_out, topn)
    return RecommendationResult(
        hit_rate=hits / used,
        ndcg=ndcg,
        popular_hit_rate=popular_hits / used,
        popular_ndcg=popular_ndcg,
        topn=topn,
        interval=share_interval(hits, used),
        coverage=share(sum(map(bool, answers)), used),
        used=used,
        unknown=0,
    )


def _unseen(ranked: list[Token], seen: set[Token], topn: int) -> list[Token]:
    return list(islice((item for item in ranked if item not in seen), topn))


def _marks(
    answers: Iterable[list[Token]], held_out: list[list[Token]], topn: int
) -> tuple[int, float]:
    """How many answers have a hit, and their mean nDCG. An item that is given twice gains once."""
    gains = []
    for answer, wanted in zip(answers, held_out, strict=True):
        ranks = np.array([answer.index(item) for item in set(answer).intersection(wanted)])
        ideal = np.arange(min(topn, len(wanted)))
        gains.append(np.sum(1 / np.log2(np.sort(ranks) + 2)) / np.sum(1 / np.log2(ideal + 2)))
    return int(np.count_nonzero(gains)), float(np.mean(gains))
