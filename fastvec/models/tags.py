"""The tags of doc2vec's documents, as rows of its matrix."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.tokenizer import Token
from fastvec.errors import SettingError
from fastvec.vectors.keys import KeyIndex, NumberIndex, is_key, is_several, plain_key
from fastvec.vectors.subwords import RowLists

Tags: TypeAlias = Iterable[Token | Iterable[Token]]
Numbered: TypeAlias = tuple[KeyIndex, RowLists]  # all the keys, and each document's rows


@dataclass(frozen=True)
class Tagged:
    """A source, with tags that were checked before it is read. Old keys keep their rows."""

    source: Corpus | Source
    old_keys: KeyIndex
    given: Numbered | None

    @classmethod
    def of(cls, source: Corpus | Source, tags: Tags | None, old_keys: KeyIndex) -> Self:
        return cls(source, old_keys, None if tags is None else _number(tags, old_keys))

    def for_documents(self, n_documents: int) -> Numbered:
        if self.given is None:
            keys = _numbered_on(self.old_keys, n_documents)
            rows = np.arange(len(self.old_keys), len(keys), dtype=np.uint32)
            return keys, RowLists(np.arange(n_documents + 1), rows, len(keys))
        if (n_tagged := len(self.given[1].starts) - 1) != n_documents:
            raise SettingError(
                f"there are tags for {n_tagged:,} documents, but the corpus has {n_documents:,}; "
                "an empty line of the corpus needs a tag too, and tags have no header"
            )
        return self.given


def _numbered_on(old: KeyIndex, n_new: int) -> KeyIndex:
    if old.is_numbered():
        return NumberIndex(len(old) + n_new)
    first = max((key + 1 for key in old.keys if isinstance(key, int)), default=0)
    return KeyIndex([*old.keys, *range(first, first + n_new)])


def _number(tags: Tags, old_keys: KeyIndex) -> Numbered:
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
