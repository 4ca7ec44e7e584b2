"""The `MeanVectorIndex` class."""

import numpy as np

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.types import Floats, Longs, Mask, Text, Texts
from fastvec.errors import CorpusError
from fastvec.models.documents import VectorSearch, numbered
from fastvec.text.corpus import Source
from fastvec.text.lines import uncut_texts
from fastvec.vectors.batches import Queries
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors


@pickled_stably
class MeanVectorIndex:
    """Finds documents by meaning, using the mean of their word vectors.

    Each document and each query gets the vector that `KeyedVectors.mean_vectors` gives it, and
    documents are ranked by their cosines with the query. So a document can be found although it has
    none of the query's words. To keep an index, pickle it.

    Args:
        wv: Word vectors or a static sentence model. They also say how texts are cut.
        documents: A `Corpus`, or anything that `Corpus` takes. They are numbered from 0.
        weighting: "flat" counts all words alike, and "frequency" makes common words count for less.
        norm: Whether each word's vector is first scaled to length one.

    Raises:
        CorpusError: If no document has a word with a vector.

    Example:
        >>> wv = fastvec.KeyedVectors(["cat", "dog", "car"], [[1, 0], [0.8, 0.6], [0, 1]])
        >>> index = fastvec.MeanVectorIndex(wv, ["a red car", "a big dog"])
        >>> index.search("my cat", topn=1)
        [(1, 0.8...)]
    """

    def __init__(
        self, wv: KeyedVectors, documents: Source, *, weighting: str = "flat", norm: bool = False
    ) -> None:
        self._wv, self._weighting, self._norm = checked_vectors("wv", wv), weighting, norm
        vectors = self.transform(uncut_texts(documents))
        if not vectors.any():
            raise CorpusError(f"none of the {len(vectors):,} documents has a word with a vector")
        self._dv = numbered(vectors, inner(wv).text_settings)

    @property
    def dv(self) -> KeyedVectors:
        """The documents' vectors, whose keys are the documents' numbers."""
        return self._dv

    def __len__(self) -> int:
        """The number of documents."""
        return len(self._dv)

    def __repr__(self) -> str:
        return f"<MeanVectorIndex of {len(self):,} documents>"

    def transform(self, texts: Texts) -> Floats:
        """Make vectors for new texts, in the way that the documents' were made.

        Args:
            texts: A list of texts, or a `Corpus`.

        Returns:
            A matrix with a row for each text.
        """
        return self._wv.mean_vectors(texts, weighting=self._weighting, norm=self._norm)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """Find the documents that are most like a query.

        Args:
            query: A string, or a list of tokens. If it has no known word, nothing is found and
                there is a warning.
            topn: The most documents to return.

        Returns:
            Pairs of a document's number and its cosine, best first. A document with no known word
            is never found.
        """
        return self._search().one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries in one call.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        return self._search().many(queries, topn)

    def _search(self) -> VectorSearch:
        return VectorSearch(self._wv, self._dv, self.transform, self._are_empty)

    def _are_empty(self, documents: Longs | slice) -> Mask:
        return np.asarray(~inner(self._dv).storage[documents].any(axis=1))
