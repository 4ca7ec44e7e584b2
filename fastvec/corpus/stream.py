"""The stream of ids: written a block at a time, spilled to disk past a budget, then sorted."""

import mmap
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec._text import count_ids, renumber_ids
from fastvec.corpus.tokenizer import Token
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.formats.streams import file_error

_BLOCK = 1 << 22  # ids in one native call, between which Ctrl-C is heard


@dataclass(frozen=True)
class Stream:
    vocabulary: Vocabulary
    ids: NDArray[np.uint32]
    offsets: NDArray[np.int64]  # document d is ids[offsets[d] : offsets[d + 1]]
    longest_document: int


class _Spool:
    """An array that grows, in memory until it is told to move to a file."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self.memory = bytearray()  # grows by remapping, so the data is never held twice
        self.file: IO[bytes] | None = None

    def append(self, values: NDArray[Any]) -> None:
        data = np.ascontiguousarray(values, self._dtype).data
        if self.file:
            self.file.write(data)
        else:
            self.memory += data

    def spill(self, folder: str | None) -> None:
        # The file has no name, so it goes away however the process ends.
        self.file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self.file.write(self.memory)
        self.memory = bytearray()

    def array(self) -> NDArray[Any]:
        if self.file is None or self.file.tell() == 0:
            return np.frombuffer(self.memory, self._dtype)
        self.file.flush()
        return np.frombuffer(mmap.mmap(self.file.fileno(), 0), self._dtype)


class StreamWriter:
    """Collects ids in any numbering, and renumbers them by falling count at the end."""

    def __init__(self, budget: int, temp_dir: str | None) -> None:
        self._budget, self._temp_dir = budget, temp_dir
        self._ids, self._offsets = _Spool(np.uint32), _Spool(np.int64)
        self._offsets.append(np.zeros(1, np.int64))
        self._last_offset = self._longest_document = 0
        self.n_tokens = self.n_documents = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing():
            for spool in (self._ids, self._offsets):
                if spool.file:
                    spool.file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"the corpus's ids to {self._temp_dir or tempfile.gettempdir()} (see temp_dir)"
            raise file_error("write", where, error) from error

    def append(self, ids: NDArray[np.uint32], document_ends: NDArray[np.int64]) -> None:
        """Add ids, and the places among them where documents end. The last may stay open."""
        offsets = document_ends + self.n_tokens
        if len(offsets):
            longest = int(np.diff(offsets, prepend=self._last_offset).max())
            self._longest_document = max(self._longest_document, longest)
            self._last_offset = int(offsets[-1])
        self.n_tokens += len(ids)
        self.n_documents += len(offsets)
        with self._writing():
            if not self._ids.file and 4 * self.n_tokens + 8 * self.n_documents > self._budget:
                self._ids.spill(self._temp_dir)
                self._offsets.spill(self._temp_dir)
            self._ids.append(ids)
            self._offsets.append(offsets)

    def finish(self, words: Sequence[Token]) -> Stream:
        """`words` names the ids that were appended. Those that never were are left out."""
        with self._writing():
            ids, offsets = self._ids.array(), self._offsets.array()
        blocks = [ids[start : start + _BLOCK] for start in range(0, len(ids), _BLOCK)]
        counts, first_seen = np.zeros(len(words), np.int64), np.empty(len(words), np.uint32)
        n_seen = 0
        for block in blocks:
            n_seen = count_ids(block, counts, first_seen, n_seen)

        order = first_seen[np.argsort(-counts[first_seen[:n_seen]], kind="stable")]
        new_ids = np.zeros(len(words), np.uint32)
        new_ids[order] = np.arange(n_seen)
        for block in blocks:
            renumber_ids(block, new_ids)

        vocabulary = Vocabulary([words[old] for old in order.data], counts[order])
        for array in (ids, offsets, vocabulary.counts):
            array.flags.writeable = False
        return Stream(vocabulary, ids, offsets, self._longest_document)
