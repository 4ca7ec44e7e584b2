"""fastText's `.bin` files: versions 12 and 11, and the oldest, which have no version."""

import io
import math
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.threads import slices
from fastvec._base.types import Array, Floats, Longs
from fastvec.errors import FormatError
from fastvec.formats.fasttext_entries import Entries
from fastvec.formats.mapping import file_memory
from fastvec.formats.output import open_output
from fastvec.formats.streams import is_mappable
from fastvec.formats.word2vec_writing import check_keys

_MAGIC = struct.pack("<i", 793712314)
_VERSION = 12
_ARGUMENTS = "<12id"
_HEADER = "its header"

INPUT, OUTPUT = "its input matrix", "its output matrix"
ROWS_A_WRITE = 1 << 14
LOSSES = {"hierarchical": 1, "negative": 2}
MODELS = {"cbow": 1, "skipgram": 2, "supervised": 3}


class Arguments(NamedTuple):
    """In the file's order and with fastText's names."""

    dim: int
    ws: int
    epoch: int
    min_count: int
    neg: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    minn: int
    maxn: int
    lr_update_rate: int
    t: float


class Head(NamedTuple):
    """All that comes before the matrices."""

    arguments: Arguments
    entries: Entries
    n_tokens: int  # in the text, with those of words too rare to keep
    version: int = _VERSION  # 0 for the oldest

    def write(self, stream: IO[bytes], n_listed: int = -1) -> None:
        sizes = len(self.entries), self.entries.n_words, len(self.entries) - self.entries.n_words
        stream.write(_MAGIC + struct.pack("<i", _VERSION))
        stream.write(struct.pack(_ARGUMENTS, *self.arguments))
        stream.write(struct.pack("<3i2q", *sizes, self.n_tokens, n_listed))
        stream.write(self.entries.data.data)


@dataclass(frozen=True)
class FastTextFile:
    """A model of words."""

    arguments: Arguments
    words: list[bytes]
    counts: Longs
    input_rows: Floats  # the words' own and then the buckets; perhaps unaligned
    output_rows: Floats
    n_tokens: int
    version: int = _VERSION


def is_fasttext(head: bytes) -> bool:
    if head.startswith(_MAGIC):
        return True
    if len(head) < struct.calcsize(_ARGUMENTS):
        return False
    found = Arguments(*struct.unpack_from(_ARGUMENTS, head))  # the oldest start with these
    return 0 < found.dim < 2**16 and 0 < found.loss < 4 and 0 < found.model < 4


def is_classifier(head: bytes) -> bool:
    start = 8 * head.startswith(_MAGIC)
    if not is_fasttext(head) or len(head) < start + struct.calcsize(_ARGUMENTS):
        return False
    return Arguments(*struct.unpack_from(_ARGUMENTS, head, start)).model == MODELS["supervised"]


def is_word_model(head: bytes) -> bool:
    return is_fasttext(head) and not is_classifier(head)


class Cursor:
    """Reads the parts of a file in turn, each as a view of it. Only vectors can be edited."""

    def __init__(
        self, stream: io.BufferedReader, name: str, mmap: bool, is_for_vectors: bool = True
    ) -> None:
        if is_mappable(name):
            self._memory = file_memory(name, may_map=mmap, writable=is_for_vectors)
        else:
            self._memory = bytearray(stream.read())
        self._name, self._at, self._is_for_vectors = name, 0, is_for_vectors
        self._version = self.read("<2i", _HEADER)[1] if self._memory[:4] == _MAGIC else 0
        if self._version > _VERSION:
            newest = f"the newest known is {_VERSION}"
            raise FormatError(f"{name} has fastText's format {self._version}; {newest}")

    def damage(self, problem: str) -> FormatError:
        return FormatError(f"{self._name} is damaged: {problem}")

    def _ends_in(self, part: str) -> FormatError:
        hint = "not even partial=True (--partial) can take vectors from it"
        if not self._is_for_vectors:
            hint = "copy or download it again"
        elif part == OUTPUT:
            hint = "load_vectors(partial=True) (--partial) takes its word vectors"
        return FormatError(f"{self._name} is cut short or damaged: it ends in {part}; {hint}")

    def _advance(self, size: int, part: str) -> int:
        if not 0 <= size <= len(self._memory) - self._at:
            raise self._ends_in(part)
        self._at += size
        return self._at - size

    def read(self, layout: str, part: str) -> tuple[Any, ...]:
        start = self._advance(struct.calcsize(layout), part)
        return struct.unpack_from(layout, self._memory, start)

    def array(self, shape: tuple[int, ...], dtype: DTypeLike, part: str) -> Array:
        start = self._advance(math.prod(shape) * np.dtype(dtype).itemsize, part)
        return np.ndarray(shape, dtype, self._memory, start)

    def flag(self, part: str) -> bool:
        """The oldest files have none."""
        return bool(self._version and self.read("<b", part)[0])

    def head(self) -> tuple[Head, int]:
        """Also how many buckets are left after pruning, or -1."""
        arguments = Arguments(*self.read(_ARGUMENTS, _HEADER))
        if self._version == 11 and arguments.model == MODELS["supervised"]:
            arguments = arguments._replace(maxn=0)  # those had no n-grams, whatever they say
        n_entries, n_words, _, n_tokens = self.read("<3iq", _HEADER)
        n_listed = self.read("<q", _HEADER)[0] if self._version else -1
        rest = np.frombuffer(self._memory, np.uint8)[self._at :]
        entries = Entries.found_in(rest, n_entries, max(min(n_words, n_entries), 0))
        if entries is None:
            raise self._ends_in("its dictionary")
        self._at += len(entries.data)
        return Head(arguments, entries, n_tokens, self._version), n_listed

    def matrix(self, width: int, part: str) -> Floats:
        """Perhaps unaligned."""
        n_rows, n_columns = self.read("<2q", part)
        if n_columns != width or width <= 0:
            raise self.damage(f"{part} has {n_columns} columns, not {width}")
        return self.array((n_rows, width), np.float32, part)


def is_quantized(stream: io.BufferedReader, name: str) -> bool:
    cursor = Cursor(stream, name, mmap=True)
    return cursor.head()[1] >= 0 or cursor.flag(INPUT)


def read_fasttext(
    stream: io.BufferedReader, name: str, partial: bool = False, mmap: bool = True
) -> FastTextFile:
    """`partial` leaves out the output matrix, which comes last and which vectors do not need."""
    cursor = Cursor(stream, name, mmap)
    (arguments, entries, n_tokens, version), n_listed = cursor.head()
    if n_listed >= 0 or cursor.flag(INPUT):
        advice = "fastvec.load opens it as a classifier, and its word_vectors are those it kept"
        raise FormatError(f"{name} is a quantised fastText model (.ftz); {advice}")
    input_rows = cursor.matrix(arguments.dim, INPUT)
    output_rows = input_rows[:0]
    if not partial:
        cursor.flag(OUTPUT)
        output_rows = cursor.matrix(arguments.dim, OUTPUT)
    words, counts = entries.spellings(entries.words), entries.counts(entries.words)
    if not words or arguments.bucket < 0 or len(input_rows) != len(set(words)) + arguments.bucket:
        raise cursor.damage("its words and buckets do not match its input matrix")
    return FastTextFile(arguments, words, counts, input_rows, output_rows, n_tokens, version)


def check_fasttext_keys(keys: list[bytes]) -> None:
    check_keys(keys, allows_nul=False)


def write_rows(stream: IO[bytes], shape: tuple[int, ...], parts: Iterable[Floats]) -> None:
    """A matrix that is not quantised."""
    stream.write(struct.pack("<b2q", 0, *shape))
    for rows in parts:
        for some in slices(len(rows), ROWS_A_WRITE):
            stream.write(np.ascontiguousarray(rows[some]).view("u1").data)


def write_fasttext(name: str, file: FastTextFile, own_rows: Floats) -> None:
    """`own_rows` take the place of the words' input rows, which spares a copy of the buckets."""
    check_fasttext_keys(file.words)
    entries = Entries.of(file.words, file.counts, n_words := len(file.words))
    with open_output(name) as stream:
        Head(file.arguments, entries, file.n_tokens).write(stream)
        write_rows(stream, file.input_rows.shape, [own_rows, file.input_rows[n_words:]])
        write_rows(stream, file.output_rows.shape, [file.output_rows])
