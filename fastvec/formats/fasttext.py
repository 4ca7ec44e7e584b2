"""fastText's `.bin` files: versions 12 and 11, and the oldest, which have no version."""

import io
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs
from fastvec.errors import FormatError
from fastvec.formats.mapping import Memory, file_memory
from fastvec.formats.output import open_output
from fastvec.formats.streams import is_mappable
from fastvec.formats.word2vec_writing import check_keys

_MAGIC = struct.pack("<i", 793712314)
_VERSION = 12
_ARGUMENTS = "<12id"
_ENTRY = struct.Struct("<qb")  # after a word's bytes and a NUL: its count, and 1 for a label
_ROWS_A_WRITE = 1 << 14
_INPUT, _OUTPUT = "its input matrix", "its output matrix"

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


@dataclass(frozen=True)
class FastTextFile:
    arguments: Arguments
    words: list[bytes]
    counts: Longs
    input_rows: Floats  # the words' own and then the buckets; perhaps unaligned
    output_rows: Floats
    n_tokens: int  # in the text, with those of words too rare to keep
    version: int = _VERSION  # 0 for the oldest


def is_fasttext(head: bytes) -> bool:
    if head.startswith(_MAGIC):
        return True
    if len(head) < struct.calcsize(_ARGUMENTS):
        return False
    found = Arguments(*struct.unpack_from(_ARGUMENTS, head))  # the oldest start with these
    return 0 < found.dim < 2**16 and 0 < found.loss < 4 and 0 < found.model < 4


class _Cursor:
    def __init__(self, memory: Memory, name: str) -> None:
        self.memory, self.name, self.at = memory, name, 0

    def advance(self, size: int, part: str) -> int:
        if not 0 <= size <= len(self.memory) - self.at:
            hint = "not even partial=True (--partial) can take vectors from it"
            if part == _OUTPUT:
                hint = "load_vectors(partial=True) (--partial) takes its word vectors"
            raise FormatError(f"{self.name} is cut short or damaged: it ends in {part}; {hint}")
        self.at += size
        return self.at - size

    def read(self, layout: str, part: str) -> tuple[Any, ...]:
        return struct.unpack_from(layout, self.memory, self.advance(struct.calcsize(layout), part))

    def entry(self) -> tuple[bytes, int]:
        length = self.memory.find(b"\0", self.at) - self.at
        start = self.advance(length + 1 + _ENTRY.size if length >= 0 else -1, "its dictionary")
        count, _ = _ENTRY.unpack_from(self.memory, start + length + 1)
        return bytes(self.memory[start : start + length]), count

    def matrix(self, width: int, has_flag: bool, part: str) -> Floats:
        if has_flag:
            self.advance(1, part)
        n_rows, n_columns = self.read("<2q", part)
        if n_columns != width or width <= 0:
            problem = f"{part} has {n_columns} columns, not {width}"
            raise FormatError(f"{self.name} is damaged: {problem}")
        start = self.advance(4 * n_rows * width, part)
        return np.ndarray((n_rows, width), np.float32, self.memory, start)


def read_fasttext(
    stream: io.BufferedReader, name: str, partial: bool = False, mmap: bool = True
) -> FastTextFile:
    """`partial` leaves out the output matrix, which comes last and which vectors do not need."""
    memory = file_memory(name, may_map=mmap) if is_mappable(name) else bytearray(stream.read())
    cursor = _Cursor(memory, name)

    version = cursor.read("<2i", "its header")[1] if cursor.memory[:4] == _MAGIC else 0
    if version > _VERSION:
        raise FormatError(f"{name} has fastText's format {version}; the newest known is {_VERSION}")
    arguments = Arguments(*cursor.read(_ARGUMENTS, "its header"))
    if version == 11 and arguments.model == MODELS["supervised"]:
        arguments = arguments._replace(maxn=0)  # those had no n-grams, whatever they say
    n_entries, n_words, _, n_tokens = cursor.read("<3iq", "its header")
    n_pruned = cursor.read("<q", "its header")[0] if version else -1
    entries = [cursor.entry() for _ in range(n_entries)][: max(n_words, 0)]
    if n_pruned >= 0 or (version and cursor.memory[cursor.at : cursor.at + 1] == b"\1"):
        advice = "load the full .bin or .vec"
        raise FormatError(f"{name} is a quantised fastText model (.ftz); {advice}")

    width, has_flag = arguments.dim, bool(version)
    input_rows = cursor.matrix(width, has_flag, _INPUT)
    output_rows = input_rows[:0] if partial else cursor.matrix(width, has_flag, _OUTPUT)
    words = [word for word, _ in entries]
    if not words or arguments.bucket < 0 or len(input_rows) != len(set(words)) + arguments.bucket:
        raise FormatError(f"{name} is damaged: its words and buckets do not match its input matrix")
    counts = np.array([count for _, count in entries], np.int64)
    return FastTextFile(arguments, words, counts, input_rows, output_rows, n_tokens, version)


def check_fasttext_keys(keys: list[bytes]) -> None:
    check_keys(keys, allows_nul=False)


def write_fasttext(name: str, file: FastTextFile, own_rows: Floats) -> None:
    """`own_rows` take the place of the words' input rows, which spares a copy of the buckets."""
    check_fasttext_keys(file.words)
    n_words = len(file.words)
    with open_output(name) as stream:
        stream.write(_MAGIC + struct.pack("<i", _VERSION))
        stream.write(struct.pack(_ARGUMENTS, *file.arguments))
        stream.write(struct.pack("<3i2q", n_words, n_words, 0, file.n_tokens, -1))
        for word, count in zip(file.words, file.counts.tolist(), strict=True):
            stream.write(word + b"\0" + _ENTRY.pack(count, 0))
        for parts in ([own_rows, file.input_rows[n_words:]], [file.output_rows]):
            stream.write(struct.pack("<b2q", 0, sum(map(len, parts)), file.arguments.dim))
            for rows in parts:
                for some in slices(len(rows), _ROWS_A_WRITE):
                    stream.write(np.ascontiguousarray(rows[some]).view("u1").data)
