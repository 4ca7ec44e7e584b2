"""What the models that give a vector for each document share."""

from abc import abstractmethod
from typing import ClassVar, cast

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.counting import SparseRows, count_terms
from fastvec.corpus.tokenizer import Text, Texts
from fastvec.errors import warn
from fastvec.models.vector_model import VectorModel
from fastvec.settings import Whole
from fastvec.vectors.encoding import known_rows, read_texts, warn_of_empty_texts
from fastvec.vectors.keyed_vectors import KeyedVectors, Neighbours
from fastvec.vectors.keys import NumberIndex
from fastvec.vectors.search import Floats


class DocumentModel(VectorModel):
    _has_documents: ClassVar = True
    _without_words: ClassVar[str] = "zero vectors"

    @property
    def dv(self) -> KeyedVectors:
        """The documents' vectors, by number or tag."""
        return cast(KeyedVectors, self._learned.dv)

    @abstractmethod
    def transform(self, texts: Texts) -> Floats:
        """A row for each text: a string, or a list of tokens. A string stands for a list of one."""

    def search(self, query: Text, topn: int = 10) -> Neighbours:
        """The documents that are most like a text, with their cosines, best first."""
        topn, tokens = Whole(0)("topn", topn), self.wv.tokenize(query)
        if not any(token in self.wv for token in tokens):
            warn("the query has no known word, so no document is found")
            return []
        vector = self.transform([query if isinstance(query, str) else tokens])[0]
        if not vector.any():
            warn("the query's words are in none of the topics, so no document is found")
            return []
        return self.dv.most_similar(vector, topn=topn)

    def _encode(self, texts: Texts) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        stream = read_texts(self.wv._tokenizer, texts, self._n_threads)
        ids, offsets = known_rows(self.wv._index, stream)
        warn_of_empty_texts(offsets, self._without_words)
        return ids, offsets

    def _count(self, texts: Texts) -> SparseRows:
        return count_terms(*self._encode(texts), len(self.wv), self._n_threads)


def numbered(vectors: Floats, wv: KeyedVectors) -> KeyedVectors:
    """Document vectors whose keys are their numbers."""
    return KeyedVectors._assemble(NumberIndex(len(vectors)), vectors, None, wv._tokenizer)
