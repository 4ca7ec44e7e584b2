"""Files of document tags: a line for each document, with tabs between its tags."""

import csv

from fastvec.errors import FormatError
from fastvec.formats.streams import read_lines


def read_tags(name: str, encoding: str) -> list[list[str]]:
    """Cells may be quoted, as spreadsheets write them. In a .csv file commas separate them."""
    lines = "\n".join(read_lines(name, encoding)).rstrip().split("\n")
    delimiter = "," if name.lower().endswith(".csv") else "\t"
    for other in sorted({",", ";"} - {delimiter}):
        if all(other in line and delimiter not in line and '"' not in line for line in lines):
            raise FormatError(
                f"every line of {name} holds {other!r}; put tabs between tags, or quotes round a "
                "tag that holds one"
            )
    tags = []
    for number, line in enumerate(lines, 1):
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise FormatError(f"{name}, line {number:,}: {error}") from None
        tags.append([cell.strip() for cell in cells if cell.strip()])
        if not tags[-1]:
            raise FormatError(f"{name}, line {number:,}, has no tag; each document needs one")
    return tags
