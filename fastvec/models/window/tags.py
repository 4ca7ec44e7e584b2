"""The tags of documents, as rows of doc2vec's matrix or as columns of BM25's."""

from array import array
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec._base.settings import is_key, is_several
from fastvec._base.threads import run_bounds, runs
from fastvec._base.types import Floats, Mask, Token
from fastvec.errors import SettingError, warn
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import KeyIndex, NumberIndex, plain_key
from fastvec.vectors.storage.subwords import RowLists

Tags: TypeAlias = Iterable[Token | Iterable[Token]]


_TOKENS_A_BLOCK = 1 << 20
_TAGS_A_BLOCK = 1 << 16


class DocumentTags:
    """Tags that are checked before the text is read. Old keys keep their rows."""

    def __init__(self, tags: Tags | None, old_keys: KeyIndex) -> None:
        self.keys, self._n_old = old_keys, len(old_keys)
        self._rows: RowLists | None = None
        self._untrained = np.zeros(0, np.intp)
        if tags is not None:
            self.keys, self._rows = tag_rows(tags, old_keys)

    def rows(self, text: Stream, n_words: int) -> RowLists:
        """Each document's. Without tags, the documents are numbered on from the old keys."""
        if self._rows is None:
            self.keys = _numbered_on(self.keys, text.n_documents)
            own = np.arange(self._n_old, len(self.keys), dtype=np.uint32)
            self._rows = RowLists(np.arange(text.n_documents + 1), own, len(self.keys))
        check_n_tagged(self._rows, text.n_documents)
        self._untrained = untrained = _untrained(self._rows, self._n_old, _has_words(text, n_words))
        if len(untrained):
            warn(
                f"{len(untrained):,} tag(s), such as {self.keys.key(int(untrained[0]))!r}, "
                "have no known word in their documents, and get zero vectors"
            )
        return self._rows

    def keyed(self, vectors: Floats, settings: TextSettings) -> KeyedVectors:
        vectors[self._untrained] = 0
        return keyed(self.keys, vectors, settings)


def _numbered_on(old: KeyIndex, n_new: int) -> KeyIndex:
    if old.is_numbered():
        return NumberIndex(len(old) + n_new)
    first = max((key + 1 for key in old.keys if isinstance(key, int)), default=0)
    return KeyIndex([*old.keys, *range(first, first + n_new)])


def check_n_tagged(tags: RowLists, n_documents: int) -> None:
    if (n_tagged := len(tags.starts) - 1) != n_documents:
        raise SettingError(
            f"there are tags for {n_tagged:,} documents, but the corpus has {n_documents:,}; "
            "an empty line of the corpus needs a tag too, and tags have no header"
        )


def tag_rows(tags: Tags, old_keys: KeyIndex) -> tuple[KeyIndex, RowLists]:
    """All the keys, and each document's rows."""
    if isinstance(tags, str | bytes | dict | set) or not isinstance(tags, Iterable):
        raise SettingError(f"tags must be a list with an entry for each document, not {tags!r:.50}")
    numbers = {key: row for row, key in enumerate(old_keys.keys)}
    starts, rows = array("q", [0]), array("I")
    for document, entry in enumerate(tags):
        own = list(entry) if is_several(entry) else [entry]
        if not own or not all(map(is_key, own)):
            raise SettingError(
                f"tags must be strings or integers; document {document} has {entry!r:.50}"
            )
        for tag in dict.fromkeys(map(plain_key, own)):
            rows.append(numbers.setdefault(tag, len(numbers)))
        starts.append(len(rows))
    lists = RowLists(np.frombuffer(starts, np.int64), np.frombuffer(rows, np.uint32), len(numbers))
    return KeyIndex(list(numbers)), lists


def _untrained(tags: RowLists, n_old: int, has_words: Mask) -> NDArray[np.intp]:
    """The rows of the new tags that have no document with words."""
    is_trained = np.zeros(tags.n_rows, bool)
    is_trained[:n_old] = True
    for first, last in runs(tags.starts, _TAGS_A_BLOCK):
        starts = tags.starts[first : last + 1]
        rows = tags.rows[starts[0] : starts[-1]]
        is_trained[rows[np.repeat(has_words[first:last], np.diff(starts))]] = True
    return np.flatnonzero(~is_trained)


def _has_words(stream: Stream, n_words: int) -> Mask:
    """For each document, whether it holds a word that is trained."""
    found = []
    for offsets in run_bounds(stream.offsets, _TOKENS_A_BLOCK):
        is_known = np.append(stream.ids[offsets[0] : offsets[-1]] < n_words, False)
        has_known = np.logical_or.reduceat(is_known, offsets[:-1] - offsets[0])
        found.append(has_known & (np.diff(offsets) > 0))
    return np.concatenate(found)
