"""A folder for TensorBoard's embedding projector, whose own reader sets the rules here."""

import os
import re
from collections.abc import Iterable
from typing import Any

from fastvec._base.frames import Columns
from fastvec._base.threads import slices
from fastvec._base.types import Floats, PathName
from fastvec.errors import FileError
from fastvec.formats.drafts import check_writable
from fastvec.formats.output import open_output
from fastvec.formats.streams import file_error, path_name
from fastvec.formats.table_writing import is_missing, number_lines, valid_texts

_VECTORS, _METADATA, _CONFIG = _FILES = "vectors.tsv", "metadata.tsv", "projector_config.pbtxt"
_SETTINGS = f"""embeddings {{
  tensor_name: "vectors"
  tensor_path: "{_VECTORS}"
  metadata_path: "{_METADATA}"
}}
"""
_BREAKS = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})  # the reader knows no quotes
_BLANK = re.compile(r"[\s\ufeff]*")  # it skips such a line, and the later labels would shift
_NUMBERS_A_BLOCK = 1 << 18


def check_projector_output(path: PathName, inputs: Iterable[PathName] = ()) -> None:
    """Fail before the work, if the folder could not be written."""
    if os.path.isdir(folder := path_name(path)):
        inputs = list(inputs)
        for file in _FILES:
            check_writable(os.path.join(folder, file), inputs)
    elif os.path.exists(folder):
        raise FileError(f"cannot write {folder}: it is a file, and the projector needs a folder")
    else:
        check_writable(os.path.normpath(folder), ())


def write_projector(path: PathName, metadata: Columns, vectors: Floats) -> None:
    """The first column labels the points. The folder is made, but not those above it."""
    check_projector_output(folder := path_name(path))
    labels, *others = (valid_texts(folder, each) for each in metadata.values())
    rows = zip(map(_label, labels), *(map(_cell, each) for each in others), strict=True)
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise file_error("write", folder, error) from error
    # Nested, so that a failure leaves no new labels beside old vectors.
    with (
        open_output(os.path.join(folder, _CONFIG)) as config,
        open_output(os.path.join(folder, _METADATA)) as table,
        open_output(os.path.join(folder, _VECTORS)) as numbers,
    ):
        config.write(_SETTINGS.encode())
        if others:  # a first line is a header only if it has a tab
            table.write("\t".join(map(_label, metadata)).encode() + b"\n")
        table.writelines("\t".join(row).encode() + b"\n" for row in rows)
        for some in slices(len(vectors), _NUMBERS_A_BLOCK // vectors.shape[1] + 1):
            numbers.write(b"\n".join(number_lines(vectors[some], "\t")) + b"\n")


def _cell(cell: Any) -> str:
    return "" if is_missing(cell) else str(cell).translate(_BREAKS)


def _label(key: Any) -> str:
    return ascii(key) if _BLANK.fullmatch(str(key)) else _cell(key)
