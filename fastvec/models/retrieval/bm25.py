"""Okapi BM25 (Robertson et al. 1994)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import Real, Whole, setting
from fastvec._base.threads import in_order, slices
from fastvec._base.types import Settings, Splitter, Text, Token
from fastvec.counts.count_matrix import CountMatrix
from fastvec.counts.counting import SparseRows
from fastvec.counts.postings import Postings
from fastvec.counts.word_counts import count_by_document
from fastvec.engine.learned import Learned
from fastvec.errors import SettingError
from fastvec.formats.native import NativeFile
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.kind import Command, declare
from fastvec.models.retrieval.query_words import QueryWords
from fastvec.models.window.tags import Tags, check_n_tagged, tag_rows
from fastvec.text.corpus import Source, stream_of
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading, native_name
from fastvec.vectors.batches import Queries, answered, cut_like, warn_of_unanswered
from fastvec.vectors.keys import KeyIndex, NumberIndex, StoredKeyIndex
from fastvec.vectors.storage.subwords import RowLists

_CUTTING = {"tokenizer": "words", "lowercase": True}
_TOPN = Whole(0)
_POSTINGS, _DOCUMENTS = "postings.", "documents."
_DOCUMENTS_A_CALL = 1 << 19  # summed over its queries, which makes a call about a millisecond


@dataclass(frozen=True, eq=False, repr=False)
class InvertedIndex(Learned):
    kind = "bm25"

    words: KeyIndex
    documents: KeyIndex
    postings: Postings
    cutting: TextSettings

    @property
    def text_settings(self) -> TextSettings:
        return self.cutting

    @cached_property
    def query_words(self) -> QueryWords:
        return QueryWords(self.words, self.cutting)

    def best(self, queries: list[list[int]], topn: int) -> list[Matches]:
        """A query is the rows of its words."""
        key = None if isinstance(self.documents, NumberIndex) else self.documents.key
        return self.postings.search.best(queries, topn, key, Matches)

    def facts(self) -> dict[str, Any]:
        sizes = {"documents": len(self.documents)}
        return self.words.facts() | sizes | {"text": self.cutting.describe()}

    def contents(self) -> NativeFile:
        file = self._file(self.words.tensors()).with_more({}, self.postings.tensors(), _POSTINGS)
        return file.with_more({}, self.documents.tensors(), _DOCUMENTS)

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        words = StoredKeyIndex(file)
        documents: KeyIndex = StoredKeyIndex(file.section(_DOCUMENTS))
        postings = Postings.read(file.section(_POSTINGS), len(words), len(documents))
        if documents.is_numbered():  # then no answer has to decode its keys
            documents = NumberIndex(len(documents))
        return cls(settings, words, documents, postings, TextSettings.read(file, tokenizer))


@declare(InvertedIndex, Command("bm25", "Index documents for keyword search.", cutting=_CUTTING))
class BM25(Model[InvertedIndex]):
    """Ranks documents by the words that they share with a query. Rare words count for most.

    Use it to search by keyword. It needs no word vectors, and it finds only documents that have
    one of the query's words. `Fusion` joins it with a search by meaning.

    Example:
        >>> index = fastvec.BM25().fit(["The cat sat.", "A dog barked."])
        >>> index.search("Dog?")
        [(1, 0.277...)]
    """

    k1: float = setting(
        1.5,
        Real(0, 1e6),
        "How much a word's repeats in a document add to its score. At 0 they add nothing.",
    )
    b: float = setting(
        0.75,
        Real(0, 1),
        "How much a long document is marked down. At 0 its length does not matter.",
    )
    min_count: int = common.MIN_COUNT(1)
    max_vocab: int | None = common.MAX_VOCAB(None)
    min_documents: int = common.MIN_DOCUMENTS(1)

    def fit(self, source: Source | CountMatrix, tags: Tags | None = None) -> Self:
        """Index some documents.

        Args:
            source: A `Corpus`; or anything that `Corpus` takes, which is then read with
                `tokenizer="words", lowercase=True`; or the counts of `CountMatrix.term_document`,
                all of whose words are kept.
            tags: For each document, the string or integer that answers call it by, or several.
                Documents that share a tag count as one. By default a document's tag is its number.

        Returns:
            The model itself.

        Raises:
            CorpusError: If there is no word to index.
            SettingError: If the tags and the documents differ in number.
        """
        settings = self._checked()
        tagged = None if tags is None else tag_rows(tags, KeyIndex([]))
        words, counts, cutting = _term_counts(source, settings)
        documents: KeyIndex = NumberIndex(counts.n_columns)
        if tagged:
            documents, counts = tagged[0], _by_tag(counts, tagged[1])
        postings = Postings.of_counts(counts, self.k1, self.b)
        self._inner = InvertedIndex(settings, KeyIndex(words), documents, postings, cutting)
        return self

    def search(self, query: Text, topn: int = 10) -> Matches:
        """Find the documents that best match a query.

        Only those that have one of its words are found, and a warning says if none has.

        Args:
            query: A text, which is cut as the documents were, or a list of tokens.
            topn: The most documents to return.

        Returns:
            Pairs of a tag and its score, best first. Ties go to the earlier document.

        Raises:
            NotFittedError: If `fit` has not been called.
        """
        learned, topn = self._learned, _TOPN("topn", topn)
        if not (words := learned.query_words.rows(query)):
            warn_of_unanswered(1, 1)
        return learned.best([words], topn)[0]

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries at once, on the model's threads.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        learned = self._learned
        return answered(cut_like(learned.cutting, learned.words, queries), topn, self._search_all)

    def _search_all(self, texts: list[Text], topn: int) -> list[Matches]:
        learned, n_threads, n_empty = self._learned, thread_count(self.workers), 0

        def parts() -> Iterator[list[list[int]]]:
            """This thread cuts the next queries while the others search for the last."""
            nonlocal n_empty
            for some in slices(len(texts), _DOCUMENTS_A_CALL // len(learned.documents) + 8):
                queries = list(map(learned.query_words.rows, texts[some]))
                n_empty += queries.count([])
                yield queries

        found = list(in_order(partial(learned.best, topn=topn), parts(), n_threads))
        warn_of_unanswered(n_empty, len(texts))
        return list(chain.from_iterable(found))


def _term_counts(source: Any, settings: Settings) -> tuple[list[Token], SparseRows, TextSettings]:
    """The words, and for each a row of its counts in the documents."""
    if isinstance(source, CountMatrix):
        (given := inner(source)).require_counts("indexed")
        if not given.is_by_document:
            raise SettingError("BM25 takes the counts of CountMatrix.term_document")
        return given.words.words, given.matrix, given.text_settings
    if not isinstance(source, Reading) and not native_name(source):
        source = Reading(source, _CUTTING)
    stream = stream_of(source, settings["workers"])
    words, counts = count_by_document(stream, settings, thread_count(settings["workers"]))
    return words.words, counts.transposed(), stream.text_settings


def _by_tag(counts: SparseRows, tags: RowLists) -> SparseRows:
    """A column for each tag, which is the sum of its documents' columns."""
    check_n_tagged(tags, counts.n_columns)
    if tags.n_rows == len(tags.rows) == counts.n_columns:  # each has one of its own, in order
        return counts
    ones = np.ones(len(tags.rows), np.float32)
    owners = SparseRows(tags.starts, tags.rows.astype(np.int32), ones, tags.n_rows)
    return SparseRows.of((counts.view() @ owners.view()).sorted_indices())
