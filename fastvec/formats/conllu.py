"""CoNLL-U files: sentences with a line for each word, which gives its part of speech."""

import re
from dataclasses import dataclass

from fastvec.errors import FormatError
from fastvec.formats.delimited import Row, Table

_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")


@dataclass(frozen=True)
class TaggedSentences:
    words: list[Row]
    tags: list[Row]
    malformed: int


def is_conllu(lines: list[str]) -> bool:
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    heads = [row.split("\t")[6] for row in rows if _ROW.fullmatch(row)]
    return 2 * sum(head == "_" or head.isdecimal() for head in heads) > len(rows)


def parse_conllu(table: Table) -> TaggedSentences:
    """The universal tags. Ranges such as 2-3, and empty nodes such as 2.1, are not words."""
    sentences: list[list[Row]] = [[]]
    malformed = 0
    for line in (line.strip() for line in table.lines if not line.startswith("#")):
        cells = line.split("\t")
        if sentences[-1] and (not line or cells[0] == "1"):
            sentences.append([])
        if not _ROW.fullmatch(line):
            malformed += bool(line)
        elif cells[0].isdecimal():
            sentences[-1].append(cells)
    if not sentences[0]:
        raise FormatError(f"{table.name} is not CoNLL-U: no line is ten columns with tabs between")
    words, tags = ([[row[at] for row in each] for each in sentences if each] for at in (1, 3))
    return TaggedSentences(words, tags, malformed)
