"""The answers to queries: lists of pairs, best first, that also give a table."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

from fastvec._base.frames import Columns, TabularList
from fastvec._base.types import Token


class Matches(TabularList[tuple[Any, float]]):
    """Pairs of a key and its score. `to_frame` gives a row for each, with its rank from 1."""

    # No constructor and no dict, so that making one costs little more than making a list.
    __slots__ = ("query",)

    query: Token  # set only in a batch, where it stays with its answer if that is sorted
    headings: ClassVar = "key", "score"

    def _columns(self) -> Columns:
        return _ranked([self], self.headings)


class MatchLists(TabularList[Matches]):
    """The matches of each query. `to_frame` gives a row for each pair, which names its query."""

    __slots__ = ()

    headings: ClassVar = "query", *Matches.headings

    @classmethod
    def of(cls, answers: list[Matches], queries: Iterable[Any] | None = None) -> Self:
        """Without the queries, they are numbered from 0."""
        for answer, query in zip(answers, queries or range(len(answers)), strict=True):
            answer.query = query
        return cls(answers)

    def _columns(self) -> Columns:
        queries = [getattr(each, "query", at) for at, each in enumerate(self) for _ in each]
        return {self.headings[0]: queries, **_ranked(self, self.headings[1:])}


def _ranked(answers: Sequence[Matches], headings: Sequence[str]) -> Columns:
    keys, scores = headings
    return {
        "rank": [rank for each in answers for rank in range(1, len(each) + 1)],
        keys: [key for each in answers for key, _ in each],
        scores: [score for each in answers for _, score in each],
    }


class LikelyWords(Matches):
    __slots__ = ()
    headings = "word", "probability"


class WeightedWords(Matches):
    __slots__ = ()
    headings = "word", "weight"


class NearDocuments(Matches):
    __slots__ = ()
    headings = "key", "distance"


class NearDocumentLists(MatchLists):
    __slots__ = ()
    headings = "query", *NearDocuments.headings


class Prediction(Matches):
    __slots__ = ()
    headings = "label", "probability"


class Predictions(MatchLists):
    """Its items are plain lists. Wrapping each would hold the GIL, which the threads wait for."""

    __slots__ = ()
    headings = "text", *Prediction.headings


class Recommendation(Matches):
    __slots__ = ()
    headings = "item", "score"


class Recommendations(MatchLists):
    __slots__ = ()
    headings = "history", *Recommendation.headings


class TopicList(MatchLists):
    __slots__ = ()
    headings = "topic", *WeightedWords.headings
