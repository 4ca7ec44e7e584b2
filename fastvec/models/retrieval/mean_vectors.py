"""The `MeanVectorIndex` class."""

from itertools import chain
from typing import Any

import numpy as np

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.types import Floats, Longs, Mask, Text, Texts
from fastvec.errors import CorpusError
from fastvec.models.documents import VectorSearch, numbered
from fastvec.text.corpus import Corpus, Source
from fastvec.text.lines import arrivals
from fastvec.text.sources import files_of, native_name
from fastvec.vectors.batches import Queries
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors


@pickled_stably
class MeanVectorIndex:
    """Documents, to be searched by the cosines of their mean word vectors.

    Args:
        wv: The word vectors, which also say how texts are cut.
        documents: A `Corpus`, or anything that `Corpus` takes.
        weighting: "frequency" makes common words count for less, as in `mean_vectors`.
        norm: Whether each word's vector is first scaled to length one.

    Raises:
        CorpusError: If no document has a word with a vector.

    Example:
        >>> MeanVectorIndex(wv, texts, weighting="frequency").search("a late goal", topn=5)
    """

    def __init__(
        self, wv: KeyedVectors, documents: Source, *, weighting: str = "flat", norm: bool = False
    ) -> None:
        self._wv, self._weighting, self._norm = checked_vectors("wv", wv), weighting, norm
        vectors = self.transform(_texts_of(documents))
        if not vectors.any():
            raise CorpusError(f"none of the {len(vectors):,} documents has a word with a vector")
        self._dv = numbered(vectors, inner(wv).text_settings)

    @property
    def dv(self) -> KeyedVectors:
        """The documents' vectors, by their numbers."""
        return self._dv

    def __len__(self) -> int:
        return len(self._dv)

    def __repr__(self) -> str:
        return f"<MeanVectorIndex of {len(self):,} documents>"

    def transform(self, texts: Texts) -> Floats:
        """A row for each text, made as those of the documents were."""
        return self._wv.mean_vectors(texts, weighting=self._weighting, norm=self._norm)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """The numbers of the documents that are most like a text, with their cosines, best first.

        A document with no known word is never found.
        """
        return self._search().one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """What `search` gives for each of a list of texts, or of a dict of them by their ids."""
        return self._search().many(queries, topn)

    def _search(self) -> VectorSearch:
        return VectorSearch(self._wv, self._dv, self.transform, self._are_empty)

    def _are_empty(self, documents: Longs | slice) -> Mask:
        return np.asarray(~inner(self._dv).storage[documents].any(axis=1))


def _texts_of(source: Any) -> Any:
    """Files give their lines uncut, since only the vectors know how to cut them."""
    if native_name(source):
        return Corpus(source)
    names = files_of(source)
    return chain.from_iterable(arrivals(names, None, None, "utf-8", "strict")) if names else source
