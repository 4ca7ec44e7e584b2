"""ARPA files. KenLM's strict form is written, and every toolkit's dialect is read."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastvec._base.threads import in_order, slices
from fastvec._base.types import Floats, Ids
from fastvec._ngrams import MAX_ORDER, ArpaWords, Trie
from fastvec.errors import FormatError
from fastvec.formats.native import as_damage_to
from fastvec.formats.output import open_output
from fastvec.formats.word2vec_writing import check_keys

_BLOCK_BYTES = 1 << 22
_LONGEST_LINE = 1 << 27
_NGRAMS_A_WRITE = 1 << 15
_COUNT = re.compile(rb"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})")
_FIELD = re.compile(rb"[^ \t\0]+")  # as in KenLM, a form feed or a vertical tab is part of a word
_NEXT_HEADING = re.compile(rb"\n[ \t]*\\")


def is_arpa(head: bytes) -> bool:
    """Text may come before the model."""
    return bool(re.search(rb"(?i)(^|[\r\n])(\xef\xbb\xbf)?[ \t]*\\data\\[ \t]*[\r\n]", head))


@dataclass(frozen=True)
class Section:
    ngrams: Ids  # a row for each, of its words' places among the unigrams
    log_probabilities: Floats
    backoffs: Floats


class ArpaReader:
    """Reads the header and the unigrams at once, and then each higher order on demand."""

    def __init__(self, stream: io.BufferedReader, name: str) -> None:
        self._name = name
        # Latin-1 keeps every byte as it is, while all kinds of line end become one.
        self._text = io.TextIOWrapper(stream, "latin-1")
        self._block, self._at = b"", 0
        self._sizes = self._read_header()
        self.words = self._list_words(lines := b"".join(self._section_blocks(1)))
        self._words = ArpaWords(self.words)
        self.unigrams = self._parse(1, iter([lines]))

    def higher_orders(self) -> Iterator[Section]:
        for order in range(2, len(self._sizes) + 1):
            yield self._parse(order, self._section_blocks(order))
        self._expect(b"\\end\\")

    def _fill(self) -> bool:
        """Whether there is text left. A block is whole lines."""
        if self._at == len(self._block):
            text = self._text.read(_BLOCK_BYTES) + self._text.readline(_LONGEST_LINE)
            if len(text) >= _BLOCK_BYTES + _LONGEST_LINE:
                raise FormatError(f"{self._name} has a line of over {_LONGEST_LINE >> 20} MB")
            self._block, self._at = text.encode("latin-1"), 0
            if text and not text.endswith("\n"):
                self._block += b"\n"
        return bool(self._block)

    def _peek(self) -> bytes:
        """The next line that is not blank."""
        while self._fill():
            end = self._block.index(b"\n", self._at)
            if line := self._block[self._at : end].removeprefix(b"\xef\xbb\xbf").strip():
                return line
            self._at = end + 1
        raise FormatError(f"{self._name} is cut short: it does not reach \\end\\")

    def _take(self) -> bytes:
        line = self._peek()
        self._at = self._block.index(b"\n", self._at) + 1
        return line

    def _expect(self, wanted: bytes) -> None:
        if (line := self._take()).lower() != wanted:
            raise FormatError(f"{self._name} has {_show(line)} where {wanted.decode()} belongs")

    def _read_header(self) -> list[int]:
        while (line := self._take()).lower() != b"\\data\\":
            if (mark := line.split()[0]) in (b"iARPA", b"qARPA"):
                raise FormatError(
                    f"{self._name} is in IRSTLM's {mark.decode()} format, whose numbers are not "
                    "ARPA's; convert it with IRSTLM's compile-lm, or use the model it was made from"
                )
        sizes = {}
        while match := _COUNT.fullmatch(self._peek()):
            sizes[int(match[1])] = int(match[2])
            self._take()
        if not 0 < len(sizes) <= MAX_ORDER or sorted(sizes) != list(range(1, len(sizes) + 1)):
            raise FormatError(
                f"{self._name} must count each order from 1 up to at most {MAX_ORDER}, as in "
                f"'ngram 1=5'; it has the orders {sorted(sizes)[:40]}, then {_show(self._peek())}"
            )
        return [sizes[order] for order in sorted(sizes)]

    def _section_blocks(self, order: int) -> Iterator[bytes]:
        if self._sizes[order - 1] == 0 and self._peek() == b"\\end\\":
            return
        self._expect(b"\\%d-grams:" % order)
        while not self._peek().startswith(b"\\"):
            heading = _NEXT_HEADING.search(self._block, self._at)
            start, self._at = self._at, heading.start() + 1 if heading else len(self._block)
            yield self._block[start : self._at]

    def _list_words(self, lines: bytes) -> list[bytes]:
        rows = map(_FIELD.findall, lines.split(b"\n"))
        return list(dict.fromkeys(fields[1] for fields in rows if len(fields) > 1))

    def _parse(self, order: int, blocks: Iterator[bytes]) -> Section:
        parts = [self._words.parse(b"\n", order)[:3]]
        for block in filter(None, blocks):
            ngrams, log_probabilities, backoffs, length = self._words.parse(block, order)
            if length < len(block):
                line = _show(block[length:].partition(b"\n")[0])
                raise FormatError(
                    f"{self._name} has {line} among its {order}-grams; expected a log probability "
                    f"of 0 or less, {order} word(s) that are unigrams, and perhaps a back-off"
                )
            parts.append((ngrams, log_probabilities, backoffs))
        section = Section(*map(np.concatenate, zip(*parts, strict=True)))
        found, size = len(section.ngrams), self._sizes[order - 1]
        if found != size:
            problem = f"has {found:,} {order}-grams, but its header says {size:,}"
            raise FormatError(f"{self._name} {problem}")
        return section


def _show(line: bytes) -> str:
    return repr(line[:80].decode(errors="replace"))


def check_arpa_keys(keys: list[bytes]) -> None:
    check_keys(keys, allows_nul=False, allowed=b"\v\f")


def write_arpa(
    name: str, words: list[bytes], trie: Trie, sizes: Sequence[int], n_threads: int
) -> None:
    check_arpa_keys(words)
    with as_damage_to("the model's file"):
        spellings = ArpaWords(words)

    def lines_of(run: tuple[int, int, int]) -> Any:
        with as_damage_to("the model's file"):
            return trie.format(spellings, *run)

    with open_output(name) as stream:
        stream.write(b"\\data\\\n")
        stream.writelines(b"ngram %d=%d\n" % each for each in enumerate(sizes, 1))
        for depth, size in enumerate(sizes):
            stream.write(b"\n\\%d-grams:\n" % (depth + 1))
            runs = [(depth, some.start, some.stop) for some in slices(size, _NGRAMS_A_WRITE)]
            for parts in in_order(lines_of, runs, n_threads):
                stream.writelines(parts)
        stream.write(b"\n\\end\\\n")
