"""What is inside a `CountMatrix`, and the counts that models take."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.types import Settings
from fastvec.counts.counting import SparseRows, count_terms
from fastvec.counts.weighting import column_sums
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Budget, Spool
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary, kept_words


@dataclass(frozen=True)
class WordCounts:
    """A row for each word, and what a model that is fitted to them must know of their corpus."""

    kind: ClassVar = "counts"

    matrix: SparseRows
    words: Vocabulary
    text_settings: TextSettings
    budget: Budget
    n_tokens: int
    settings: Settings  # by which they were counted
    positions: list[int]  # the offsets that tell contexts apart, if any do
    is_weighted: bool = False

    @property
    def is_by_document(self) -> bool:
        return "window" not in self.settings

    def require_counts(self, use: str) -> None:
        if self.is_weighted:
            raise SettingError(f"this matrix holds weights, not counts, so it cannot be {use}")

    def copied(self) -> Self:
        with Spool(self.budget, np.int32, np.float32) as spool:
            spool.append(self.matrix.columns, self.matrix.values)
            columns, values = spool.arrays()
        return replace(self, matrix=replace(self.matrix, columns=columns, values=values))

    @cached_property
    def columns(self) -> list[Any]:
        if self.is_by_document:
            return list(range(self.matrix.n_columns))
        contexts = self.words.words + ["<s>", "</s>"] * self.settings["markers"]
        return [(word, offset) for offset in self.positions for word in contexts] or contexts

    @cached_property
    def row_places(self) -> dict[Any, int]:
        return {word: place for place, word in enumerate(self.words.words)}

    @cached_property
    def column_places(self) -> dict[Any, int]:
        return {label: place for place, label in enumerate(self.columns)}

    def contents(self) -> NativeFile:
        """Only pickles hold this kind of file."""
        arrays = {name: getattr(self.matrix, name) for name in ("starts", "columns", "values")}
        return NativeFile(self.kind, {"n_columns": self.matrix.n_columns}, arrays)

    def unsaved(self) -> dict[str, Any]:
        rest = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        return rest | {"budget": asdict(self.budget)}

    @classmethod
    def read(cls, file: NativeFile, budget: dict[str, Any], **rest: Any) -> Self:
        parts: Any = file.tensors | file.description
        return cls(SparseRows(**parts), budget=Budget(**budget), **rest)


def count_by_document(
    stream: Stream, settings: Settings, n_threads: int
) -> tuple[Vocabulary, SparseRows]:
    """The words that are frequent enough, and a row of their counts for each document."""
    max_vocab, fewest = settings["max_vocab"], settings["min_documents"]
    limit = None if fewest > 1 else max_vocab
    words = kept_words(stream.vocabulary, settings["min_count"], limit, stream.text_settings)
    counts = count_terms(stream.ids, stream.offsets, len(words), n_threads)
    if fewest <= 1:
        return words, counts
    kept = np.flatnonzero(column_sums(counts, np.ones_like) >= fewest)[:max_vocab]
    if len(kept) == 0:
        raise CorpusError(f"nothing to learn from: no word is in min_documents={fewest}")
    words = Vocabulary([words.words[word] for word in kept], words.counts[kept])
    return words, SparseRows.of(counts.view()[:, kept])
