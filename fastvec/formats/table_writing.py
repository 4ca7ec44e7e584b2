"""Tables for other programs: CSV and TSV, which spreadsheets open, and Parquet."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from fastvec._base.extras import require
from fastvec._base.frames import Columns
from fastvec._base.types import PathName
from fastvec.errors import FormatError
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import open_output
from fastvec.formats.streams import bare_name, path_name

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r"


def check_table_output(path: PathName, inputs: Iterable[PathName] = ()) -> None:
    """Fail before the work, if the table could not be written."""
    if _suffix(path_name(path)) == ".parquet":
        require("pyarrow.parquet")
    check_writable(path, inputs)


def write_table(path: PathName, columns: Columns) -> None:
    suffix = _suffix(name := path_name(path))
    with open_output(name) as stream:
        if suffix == ".parquet":
            require("pyarrow.parquet").write_table(require("pyarrow").table(dict(columns)), stream)
            return
        text = io.TextIOWrapper(stream, "utf-8", "surrogateescape", newline="")
        writer = csv.writer(text, delimiter=_DELIMITERS[suffix])
        writer.writerow(map(_as_text, columns))
        writer.writerows(map(_as_text, row) for row in zip(*columns.values(), strict=True))
        text.detach()


def _suffix(name: str) -> str:
    for suffix in (*_DELIMITERS, ".parquet"):
        if bare_name(name).endswith(suffix):
            return suffix
    raise FormatError(f"cannot write a table to {name}; end the name in .csv, .tsv or .parquet")


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run such a text as a formula, unless an apostrophe comes first."""
    return "'" + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
