"""Reciprocal rank fusion (Cormack, Clarke and Buettcher 2009)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import Positive, Real, Whole, is_several
from fastvec._base.types import Text, Token
from fastvec.errors import SettingError, warn
from fastvec.models.base import learned_by
from fastvec.models.documents import Searcher, is_searcher
from fastvec.models.retrieval.bm25 import BM25
from fastvec.text.settings import check_text
from fastvec.vectors.batches import Queries, answered
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex, NumberIndex
from fastvec.vectors.wmd_index import WMDIndex


@pickled_stably
class Fusion:
    """Combines several searches of the same documents into one ranking.

    A document scores weight / (k + rank) for each search that finds it, where the best rank is 1.
    Only ranks count, so you can mix BM25's scores, cosines and distances.

    Args:
        searchers: A list of fitted `BM25`, `LSI`, `LDA`, `Doc2Vec`, `MeanVectorIndex`, `WMDIndex`
            or `Fusion` objects. An object of your own can join if it has `search_many`. If one
            searcher has a tag for each document, those that only number them take its tags.
        weights: How much each searcher counts. By default, each has a weight of 1.
        k: A lower value gives the first few ranks more say.
        depth: How many documents each searcher is asked for, unless `topn` is more.

    Raises:
        SettingError: If the searchers cannot have the same documents, or the weights and the
            searchers differ in number.

    Example:
        >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
        >>> texts = ["a red car", "a big dog", "a small cat"]
        >>> searchers = [fastvec.BM25().fit(texts), fastvec.MeanVectorIndex(wv, texts)]
        >>> both = fastvec.Fusion(searchers, weights=[2, 1])
        >>> [texts[number] for number, score in both.search("cat", topn=2)]
        ['a small cat', 'a big dog']
    """

    def __init__(
        self,
        searchers: Iterable[Searcher],
        weights: Iterable[float] | None = None,
        *,
        k: float = 60,
        depth: int = 100,
    ) -> None:
        self._searchers = list(searchers) if is_several(searchers) else []
        if not self._searchers or not all(map(is_searcher, self._searchers)):
            raise SettingError(
                f"searchers must be a list of models such as BM25 and LSI, not {searchers!r:.100}; "
                "for word vectors, make a MeanVectorIndex"
            )
        given = [1] * len(self._searchers) if weights is None else weights
        listed = list(given) if is_several(given) else []
        if len(listed) != len(self._searchers):
            raise SettingError(f"weights must list a number for each searcher, not {weights!r:.50}")
        self._weights = [Positive()("a weight", each) for each in listed]
        self._k, self._depth = Real(0)("k", k), Whole(1)("depth", depth)
        self._tags, self._takes_tags = _shared_tags(self._searchers)

    @property
    def searchers(self) -> list[Searcher]:
        """The searchers that are combined, in their order."""
        return list(self._searchers)

    def __repr__(self) -> str:
        return f"<Fusion of {', '.join(type(each).__name__ for each in self._searchers)}>"

    def search(self, query: Text, topn: int = 10) -> Matches:
        """Find the documents that the searchers together rank highest.

        Args:
            query: A text, which each searcher cuts in its own way, or a list of tokens.
            topn: The most documents to return.

        Returns:
            Pairs of a document's tag or number and its score, best first. Ties follow the order of
            the first searcher.
        """
        check_text(query)  # in a batch, None would count as an empty text
        return Matches(self.search_many([query], topn)[0])

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries in one call.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        return answered(queries, topn, self._search_all)

    def _search_all(self, texts: list[Text], topn: int) -> list[Matches]:
        answers = [each.search_many(texts, max(topn, self._depth)) for each in self._searchers]
        return [self._fused(rankings, topn) for rankings in zip(*answers, strict=True)]

    def _fused(self, rankings: Sequence[Matches], topn: int) -> Matches:
        scores: dict[Token, float] = defaultdict(float)
        for ranking, weight, takes in zip(rankings, self._weights, self._takes_tags, strict=True):
            for rank, (key, _) in enumerate(ranking, 1):
                scores[self._tags[key] if takes else key] += weight / (self._k + rank)
        return Matches(sorted(scores.items(), key=itemgetter(1), reverse=True)[:topn])


def document_keys(searcher: Any) -> KeyIndex | None:
    """All that a searcher's answers can name, if it is one of fastvec's."""
    if isinstance(searcher, BM25):
        return learned_by(searcher).documents
    if isinstance(searcher, WMDIndex):
        return NumberIndex(len(searcher))
    if isinstance(searcher, Fusion):
        known = [keys for keys in map(document_keys, searcher.searchers) if keys is not None]
        return min(known, key=lambda keys: keys.is_numbered(), default=None)
    dv = searcher.dv if hasattr(type(searcher), "dv") else None  # which raises if it is untrained
    return inner(dv).keys if isinstance(dv, KeyedVectors) else None


def _shared_tags(searchers: list[Searcher]) -> tuple[list[Token], list[bool]]:
    """The tags, if any searcher has some, and whether each searcher's numbers stand for those."""
    all_keys = list(map(document_keys, searchers))
    known = [keys for keys in all_keys if keys is not None]
    tagged = [keys for keys in known if not keys.is_numbered()]
    if len(tagged) < len(known) and len(sizes := set(map(len, known))) > 1:
        counts = " and ".join(f"{size:,}" for size in sorted(sizes))
        raise SettingError(f"the searchers must be of the same documents, but they have {counts}")
    if not tagged:
        return [], [False] * len(searchers)
    takes_tags = [keys is not None and keys not in tagged for keys in all_keys]
    if any(takes_tags) and any(keys.keys != tagged[0].keys for keys in tagged):
        raise SettingError("the searchers' tags differ, so a document's number has no one meaning")
    if any(keys.rows.keys().isdisjoint(tagged[0].keys) for keys in tagged[1:]):
        warn("some of the searchers have no tag in common, so their answers cannot add up")
    return list(tagged[0].keys) if any(takes_tags) else [], takes_tags
