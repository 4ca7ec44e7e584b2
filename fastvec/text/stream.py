"""The stream of ids: written a block at a time, spilled to disk past a budget, then sorted."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.types import Array, Ids, Longs, Mask, Splitter, Token
from fastvec._text import count_ids, renumber_ids
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Budget, Spool
from fastvec.text.vocabulary import Vocabulary

_BLOCK = 1 << 22  # ids in one native call, between which Ctrl-C is heard


@dataclass(frozen=True, eq=False, repr=False)
class Stream:
    """What is inside a `Corpus`."""

    kind: ClassVar = "corpus"

    vocabulary: Vocabulary
    ids: Ids
    offsets: Longs  # document d is ids[offsets[d] : offsets[d + 1]]
    longest_document: int
    text_settings: TextSettings
    budget: Budget  # also of all that is counted from it
    groups: list[Token] | None = None  # whose events each document holds
    is_later: Mask | None = None  # for events with times: not at the time of the one before

    @property
    def n_documents(self) -> int:
        return len(self.offsets) - 1

    def document(self, number: int) -> Ids:
        return self.ids[self.offsets[number] : self.offsets[number + 1]]

    def __str__(self) -> str:
        distinct = len(self.vocabulary)
        return f"{len(self.ids):,} tokens ({distinct:,} distinct) in {self.n_documents:,} documents"

    def fingerprint(self) -> int:
        return checksum(zlib.crc32(repr(self.vocabulary.words).encode()), self.ids, self.offsets)

    def renumbered(self, words: list[Token]) -> Self:
        """With these words as the vocabulary, in this order. Any other has the id after theirs."""
        places = dict(zip(words, range(len(words)), strict=True))
        new_ids = np.array([places.get(word, len(words)) for word in self.vocabulary.words], "u4")
        counts = np.zeros(len(words) + 1, np.int64)
        counts[new_ids] = self.vocabulary.counts
        with Spool(self.budget, np.uint32) as spool:
            for block in _blocks(self.ids):
                spool.append(new_ids.take(block))
            (ids,) = spool.arrays()
        return replace(self, vocabulary=Vocabulary(words, counts[:-1]), ids=ids)

    def facts(self) -> dict[str, Any]:
        sizes = {"tokens": len(self.ids), "documents": self.n_documents}
        text = {"words": len(self.vocabulary), "text": self.text_settings.describe()}
        return sizes | text

    def contents(self) -> NativeFile:
        tensors = {"words": json_tensor(self.vocabulary.words), "counts": self.vocabulary.counts}
        tensors |= {"ids": self.ids, "offsets": self.offsets}
        tensors |= {} if self.groups is None else {"groups": json_tensor(self.groups)}
        tensors |= {} if self.is_later is None else {"is_later": self.is_later.view(np.uint8)}
        return self.text_settings.contents(self.kind, tensors)

    def unsaved(self) -> dict[str, Any]:
        return self.text_settings.unsaved() | asdict(self.budget)

    @classmethod
    def read(
        cls, file: NativeFile, tokenizer: Splitter | None, memory: int, temp_dir: str | None
    ) -> Self:
        """The ids are counted again, which costs little beside training and shows damage."""
        if file.kind != cls.kind:
            raise FormatError(f"{file.name} holds a model or vectors ({file.kind}), not a corpus")
        ids, offsets = file.tensor("ids", np.uint32, None), file.tensor("offsets", np.int64, None)
        with as_damage_to(file.name):
            words = file.decoded("words")
            counts, lengths = file.tensor("counts", np.int64, len(words)), np.diff(offsets)
            groups = file.decoded("groups") if "groups" in file.tensors else None
            is_whole = (
                isinstance(words, list)
                and set(map(type, words)) <= {str, int}
                and len(set(words)) == len(words)
                and (groups is None or (isinstance(groups, list) and len(groups) == len(lengths)))
                and offsets[:1].tolist() == [0]
                and offsets[-1] == offsets.max() == len(ids)
                and offsets.min() == 0
                and (lengths >= 0).all()
                and (np.diff(counts, append=1) <= 0).all()
                and np.array_equal(_count_all(ids, len(words))[0], counts)
            )
        if not is_whole:
            raise FormatError(f"{file.name} is damaged: its ids, documents and counts do not agree")
        rest = int(lengths.max(initial=0)), TextSettings.read(file, tokenizer)
        stream = cls(Vocabulary(words, counts), ids, offsets, *rest, Budget(memory, temp_dir))
        has_times = "is_later" in file.tensors and bool(lengths.all())
        is_later = file.tensor("is_later", np.uint8, len(ids)) > 0 if has_times else None
        return replace(stream, groups=groups, is_later=is_later)


def _blocks(array: Array) -> list[Array]:
    return [array[start : start + _BLOCK] for start in range(0, len(array), _BLOCK)]


def checksum(start: int, *arrays: Array) -> int:
    for array in arrays:
        for block in _blocks(array):
            start = zlib.crc32(block.data, start)
    return start


def _count_all(ids: Ids, n_words: int) -> tuple[Longs, Ids]:
    """How often each id occurs, and those that do in order of first occurrence."""
    counts, first_seen, n_seen = np.zeros(n_words, np.int64), np.empty(n_words, np.uint32), 0
    for block in _blocks(ids):
        n_seen = count_ids(block, counts, first_seen, n_seen)
    return counts, first_seen[:n_seen]


class StreamWriter:
    """Collects ids in any numbering, and renumbers them by falling count at the end."""

    def __init__(self, text_settings: TextSettings, budget: Budget) -> None:
        self._text_settings, self._budget = text_settings, budget
        self._spool = Spool(budget, np.uint32, np.int64)
        self._last_offset = self._longest_document = self.n_tokens = self.n_documents = 0

    def __enter__(self) -> Self:
        self._spool.append(np.zeros(0), np.zeros(1))
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.__exit__()

    def append(self, ids: Ids, document_ends: Longs) -> None:
        """Add ids, and the places among them where documents end. The last may stay open."""
        offsets = document_ends + self.n_tokens
        if len(offsets):
            longest = int(np.diff(offsets, prepend=self._last_offset).max())
            self._longest_document = max(self._longest_document, longest)
            self._last_offset = int(offsets[-1])
        self.n_tokens += len(ids)
        self.n_documents += len(offsets)
        self._spool.append(ids, offsets)

    def finish(self, words: Sequence[Token]) -> Stream:
        """`words` names the ids that were appended. Those that never were are left out."""
        ids, offsets = self._spool.arrays()
        counts, seen = _count_all(ids, len(words))
        order = seen[np.argsort(-counts[seen], kind="stable")]
        new_ids = np.zeros(len(words), np.uint32)
        new_ids[order] = np.arange(len(order))
        for block in _blocks(ids):
            renumber_ids(block, new_ids)

        vocabulary = Vocabulary([words[old] for old in order.data], counts[order])
        for array in (ids, offsets, vocabulary.counts):
            array.flags.writeable = False
        longest = self._longest_document
        return Stream(vocabulary, ids, offsets, longest, self._text_settings, self._budget)
