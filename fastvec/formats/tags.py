"""Files of document tags: a line for each document, with tabs between its tags."""

import re

from fastvec.errors import FormatError
from fastvec.formats.delimited import Row, choose_delimiter, read_table, split_rows
from fastvec.formats.tables import table_suffix


def read_tags(name: str, encoding: str, delimiter: str | None = None) -> list[list[str]]:
    """Cells may be quoted, as spreadsheets write them."""
    table, is_csv = read_table(name, encoding, delimiter), table_suffix(name) == "csv"
    lines = [re.sub(r'(^|\t) +"', r'\1"', line) for line in table.lines] or [""]
    while len(lines) > 1 and not lines[-1].strip(" \t,;"):
        lines.pop()
    readings = {
        each: [cells for _, cells in split_rows(lines, each, can_span=False)]
        for each in table.delimiter or (",\t;" if is_csv else "\t,;")
    }

    def count(rows: list[Row], mark: str) -> float:
        """Any tab is a delimiter. A mark that is only in some lines is part of a tag."""
        if mark == "\t" and any(sum(map(bool, row)) > 1 for row in rows):
            return 0.5 if is_csv and min(map(len, rows)) == 1 else 2
        return min(map(len, rows)) > 1

    chosen = choose_delimiter(name, lines, readings, count, is_csv)
    if not (is_csv or table.delimiter or chosen == "\t"):
        advice = "put tabs between tags or quotes round a tag that holds one, or give --delimiter"
        raise FormatError(f"every line of {name} holds {chosen!r}; {advice}")
    tags = [[cell.strip() for cell in row if cell.strip()] for row in readings[chosen]]
    if [] in tags:
        number = table.first_line + tags.index([])
        raise FormatError(f"{name}, line {number:,}, has no tag; each document needs one")
    return tags
