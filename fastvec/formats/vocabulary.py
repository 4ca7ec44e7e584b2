"""word2vec.c's vocabulary and class files: a word and a whole number on each line."""

import re
from collections.abc import Iterable

from fastvec._base.types import PathName
from fastvec.errors import FormatError
from fastvec.formats.output import open_output
from fastvec.formats.streams import read_lines

_LINE = re.compile(r"(.+?)[ \t]+([0-9]{1,17})")


def read_vocabulary(path: PathName, encoding: str, errors: str = "strict") -> dict[str, int]:
    counts: dict[str, int] = {}
    for number, line in enumerate(read_lines(path, encoding, errors), 1):
        if match := _LINE.fullmatch(line := line.strip(" \t")):
            counts.setdefault(match[1], int(match[2]))
        elif line:
            raise FormatError(f"{path}, line {number:,}, is not a word and its count: {line!r:.50}")
    return counts


def write_vocabulary(name: str, words: Iterable[bytes], numbers: Iterable[int]) -> None:
    with open_output(name) as stream:
        stream.writelines(b"%b %d\n" % pair for pair in zip(words, numbers, strict=True))
