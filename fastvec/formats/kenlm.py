"""KenLM's binary files of the "probing" types, which are images of its hash tables.

After the header come the table of words, the unigrams, a table for each higher order, and perhaps
the words' spellings. _native/ngram/probing.h says what a table holds.
"""

import io
import re
import struct
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from fastvec._base.types import Array
from fastvec._ngrams import MAX_ORDER
from fastvec.errors import FormatError
from fastvec.formats.mapping import file_memory
from fastvec.formats.streams import is_mappable

_SIGNATURE = b"mmap lm http://kheafield.com/code "
_VERSION = 5
# The version, and numbers that show how the writer's machine lays them out.
_PREAMBLE = struct.pack(
    "<56s3f3IQ", _SIGNATURE + b"format version %d\n" % _VERSION, 0, 1, -0.5, 1, 2**32 - 1, 0, 1
)
# Order, slots for each entry, type, whether the words are spelt, and the type's version.
_PARAMETERS = struct.Struct("<B3xfI?3xI")
_WEIGHT_BYTES = {0: 8, 1: 12}  # by type; the second adds a "rest cost", which only decoders use
_TRIES = {
    2: "a trie",
    3: "a quantised trie",
    4: "a trie with compressed pointers",
    5: "a quantised trie with compressed pointers",
}
_KEY_BYTES = 8
_FIRST_SPELLING = b"<unk>\0"
_REMEDY = (
    "load the ARPA file that it was made from, or convert that with KenLM's "
    "`build_binary probing model.arpa model.bin`"
)


@dataclass(frozen=True, eq=False)
class KenlmFile:
    """The arrays are views of `image`, and each table has a row of bytes for each slot."""

    name: str
    image: Array
    n_words: int
    sizes: list[int]  # how many n-grams each order has
    words: Array
    levels: list[Array]
    spellings: Array | None  # each ends in a NUL

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_kenlm, (self.image, self.name)

    def listed_words(self) -> list[str]:
        """By the file's numbers."""
        if self.spellings is None:
            raise FormatError(
                f"{self.name} was built without its words' spellings (build_binary -v), "
                "so it can only give the scores of texts"
            )
        words = self.spellings.tobytes().decode("utf-8", "surrogateescape").split("\0")[:-1]
        if len(words) != self.n_words:
            raise damage(self.name, f"it spells {len(words):,} of its {self.n_words:,} words")
        return words


def is_kenlm(head: bytes) -> bool:
    return head.startswith(_SIGNATURE)


def damage(name: str, problem: str) -> FormatError:
    return FormatError(f"{name} is cut short or damaged: {problem}")


def read_kenlm(stream: io.BufferedReader, name: str, mmap: bool) -> KenlmFile:
    _read_parameters(stream.peek(), name)  # before gigabytes are unpacked or fetched
    memory = file_memory(name, may_map=mmap, writable=False) if is_mappable(name) else stream.read()
    return parse_kenlm(np.frombuffer(memory, np.uint8), name)


def parse_kenlm(image: Array, name: str) -> KenlmFile:
    """Takes the same time for any size, since it reads only the header and a few other bytes."""
    at = len(_PREAMBLE) + _PARAMETERS.size
    order, spread, weight_bytes, is_spelt = _read_parameters(image[:at].tobytes(), name)

    def take(n_rows: int, row_bytes: int) -> Array:
        nonlocal at
        start, at = at, at + n_rows * row_bytes
        if at > len(image):
            raise damage(name, f"it has {len(image):,} bytes, and needs at least {at:,}")
        return image[start:at].reshape(n_rows, row_bytes)

    def take_table(n_entries: int, value_bytes: int) -> Array:
        n_slots = int(np.float32(spread) * np.float32(n_entries))  # rounded as KenLM rounds it
        return take(max(n_slots, n_entries + 1), _KEY_BYTES + value_bytes)

    sizes = list(struct.unpack(f"<{order}Q", take(order, 8).tobytes()))
    at += -at % 8
    words_version, n_words = struct.unpack("<2I", take(2, 4).tobytes())
    if words_version != 0 or not 0 < n_words <= sizes[0] + 1:
        raise damage(name, "its table of words does not match its header")
    words = take_table(sizes[0], 4)
    levels = [take(sizes[0] + 1, weight_bytes)]  # with room for an <unk> that was not listed
    levels += [take_table(size, weight_bytes) for size in sizes[1:-1]]
    levels.append(take_table(sizes[-1], 4))
    rest = image[at:]
    is_list = rest[: len(_FIRST_SPELLING)].tobytes() == _FIRST_SPELLING and rest[-1] == 0
    if not is_list if is_spelt else len(rest):
        raise damage(name, "what follows its tables is not what its header promises")
    spellings = rest if is_spelt else None
    return KenlmFile(name, image, n_words, [n_words, *sizes[1:]], words, levels, spellings)


def _read_parameters(head: bytes, name: str) -> tuple[int, float, int, bool]:
    if not head.startswith(_PREAMBLE) or len(head) < len(_PREAMBLE) + _PARAMETERS.size:
        _refuse_preamble(head, name)
    order, spread, kind, is_spelt, version = _PARAMETERS.unpack_from(head, len(_PREAMBLE))
    if kind in _TRIES:
        raise FormatError(
            f"{name} is a KenLM binary that holds {_TRIES[kind]}, and fastvec reads only its "
            f'default type, "probing"; {_REMEDY}'
        )
    if kind not in _WEIGHT_BYTES or version != 0:
        raise damage(name, f"KenLM has no type {kind} of version {version}")
    if not 2 <= order <= MAX_ORDER or not 1 <= spread < 2**32:
        raise damage(name, f"it claims an order of {order}, and {spread:g} slots for each n-gram")
    return order, spread, _WEIGHT_BYTES[kind], is_spelt


def _refuse_preamble(head: bytes, name: str) -> NoReturn:
    if head.startswith(_SIGNATURE + b"incomplete"):
        raise FormatError(f"{name} is a KenLM binary that was never finished; {_REMEDY}")
    found = re.match(rb"format version (\d{1,9})\n", head[len(_SIGNATURE) :])
    if found and int(found[1]) != _VERSION:
        raise FormatError(
            f"{name} is a KenLM binary of format version {int(found[1])}, and fastvec reads "
            f"version {_VERSION}; {_REMEDY}"
        )
    raise damage(name, f"its header is not that of a little-endian KenLM binary; {_REMEDY}")
