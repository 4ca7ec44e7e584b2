"""What the models that search documents, or give a vector for each, share."""

from collections.abc import Callable
from itertools import compress
from typing import NamedTuple, Protocol, Self, cast

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import Whole
from fastvec._base.types import Floats, Ids, Longs, Mask, Text, Texts
from fastvec.engine.learned import Embedding
from fastvec.errors import warn
from fastvec.text.settings import TextSettings
from fastvec.vectors.batches import Queries, answered, warn_of_unanswered
from fastvec.vectors.encoding import known_rows, only_text, read_texts, warn_of_empty_texts
from fastvec.vectors.index import Candidates
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import NumberIndex


class Searcher(Protocol):
    """Every way to search documents. An answer is pairs of a key and a figure, the best first."""

    def search(self, query: Text, topn: int = 10) -> Matches: ...
    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists: ...


def is_searcher(given: object) -> bool:
    return hasattr(given, "search_many")


class VectorSearch(NamedTuple):
    """Ranks documents by the cosines between their vectors and a query's."""

    wv: KeyedVectors
    dv: KeyedVectors
    transform: Callable[[Texts], Floats]
    are_empty: Callable[[Longs | slice], Mask]  # such documents are never found

    @classmethod
    def of(cls, learned: Embedding, transform: Callable[[Texts], Floats]) -> Self:
        return cls(learned.wv, cast(KeyedVectors, learned.dv), transform, learned.are_empty)

    def one(self, query: Text, topn: int) -> Matches:
        topn, tokens = Whole(0)("topn", topn), self.wv.tokenize(query)
        if not any(token in self.wv for token in tokens):
            warn_of_unanswered(1, 1)
            return Matches()
        vector = self.transform([query if isinstance(query, str) else tokens])[0]
        if not vector.any():
            warn("the query's words are in none of the topics, so no document is found")
            return Matches()
        return self._nearest(unit(inner(self.dv).query(vector))[np.newaxis], topn)[0]

    def many(self, queries: Queries, topn: int) -> MatchLists:
        return answered(queries, topn, self._all)

    def _all(self, texts: list[Text], topn: int) -> list[Matches]:
        is_known = [any(token in self.wv for token in self.wv.tokenize(text)) for text in texts]
        vectors = np.zeros((len(texts), self.dv.vector_size), np.float32)
        if any(is_known):
            vectors[is_known] = self.transform(list(compress(texts, is_known)))
        asked = np.flatnonzero(vectors.any(axis=1))
        warn_of_unanswered(len(texts) - len(asked), len(texts), "no word that the model can use")
        found = self._nearest(unit(vectors[asked]), topn) if len(asked) else []
        answers = dict(zip(asked.tolist(), found, strict=True))
        return [answers.get(number) or Matches() for number in range(len(texts))]

    def _nearest(self, queries: Floats, topn: int) -> list[Matches]:
        rows = inner(self.dv)
        found, scores = rows.index.search(rows.first_rows(None), queries, topn, [()] * len(queries))
        met = found[0] if len(found) == 1 else np.unique(found)
        if self.are_empty(met[met >= 0]).any():  # which spares most searches a second pass
            filled = Candidates(rows.storage, np.flatnonzero(~self.are_empty(slice(None))))
            found, scores = rows.index.search(filled, queries, topn, [()] * len(queries))
        return rows.named(found, scores)


def encoded(
    learned: Embedding, texts: Texts, n_threads: int, without_words: str = "zero vectors"
) -> tuple[Ids, Longs]:
    """The rows of the texts' known words, end to end, and where each text starts and ends."""
    if text := only_text(texts):
        rows = learned.words.keys.find_all(learned.text_settings.tokenize(text))
        if len(ids := rows[rows >= 0].astype(np.uint32)):
            return ids, np.array([0, len(ids)], np.int64)
    stream = read_texts(learned.text_settings, texts, n_threads, learned.words.keys)
    ids, offsets = known_rows(learned.words.keys, stream)
    warn_of_empty_texts(offsets, without_words)
    return ids, offsets


def numbered(vectors: Floats, settings: TextSettings) -> KeyedVectors:
    """Document vectors whose keys are their numbers."""
    return keyed(NumberIndex(len(vectors)), vectors, settings)
