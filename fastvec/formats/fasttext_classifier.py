"""fastText's classifiers: plain (`.bin`) and quantised (`.ftz`), which are one format."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from fastvec._base.threads import slices
from fastvec._base.types import Floats, Ids
from fastvec.formats.fasttext import INPUT, OUTPUT, ROWS_A_WRITE, Cursor, Head, write_rows
from fastvec.formats.output import open_output
from fastvec.formats.quantized import N_CENTROIDS, Matrix, Quantized, count_parts

LOSSES = {"hierarchical": 1, "negative": 2, "softmax": 3, "one-vs-all": 4}


@dataclass(frozen=True, eq=False)
class ClassifierFile:
    """The inputs have a row for each word, and then for each bucket, or each that is `listed`.

    Where they are quantised, a bucket that is not listed was pruned, and counts for nothing.
    Otherwise it stands for a row of zeros, which fastText's file has to spell out.
    """

    head: Head
    listed: Ids | None
    inputs: Matrix
    outputs: Matrix  # a row for each label


def read_classifier(stream: io.BufferedReader, name: str, mmap: bool) -> ClassifierFile:
    cursor = Cursor(stream, name, mmap, is_for_vectors=False)
    head, n_listed = cursor.head()
    entries, width, n_buckets = head.entries, head.arguments.dim, head.arguments.bucket
    if not 0 <= entries.n_words < len(entries) or not entries.are_in_order():
        raise cursor.damage("its dictionary does not have words and then labels")
    listed = None if n_listed < 0 else _read_listed(cursor, n_listed)
    is_quantized = cursor.flag(INPUT)
    if listed is not None and not is_quantized:
        raise cursor.damage("it is pruned but not quantised, which fastText too refuses")
    inputs = _read_matrix(cursor, is_quantized, width, INPUT)
    outputs = _read_matrix(cursor, cursor.flag(OUTPUT) and is_quantized, width, OUTPUT)
    if n_buckets < 0 or len(inputs) != entries.n_words + (
        n_buckets if listed is None else n_listed
    ):
        raise cursor.damage("its words and buckets do not match its input matrix")
    if len(outputs) != len(entries) - entries.n_words:
        raise cursor.damage("its labels do not match its output matrix")
    return ClassifierFile(head, listed, inputs, outputs)


def _read_listed(cursor: Cursor, count: int) -> Ids:
    buckets, slots = cursor.array((count, 2), np.uint32, "its list of buckets").T
    order = np.argsort(slots)
    if not np.array_equal(slots[order], np.arange(count)):
        raise cursor.damage("its buckets do not have a row each")
    return np.asarray(buckets[order])


def _read_matrix(cursor: Cursor, is_quantized: bool, width: int, part: str) -> Matrix:
    if not is_quantized:
        return cursor.matrix(width, part)
    has_lengths = cursor.flag(part)
    n_rows, n_columns, n_codes = cursor.read("<2qi", part)
    codes = cursor.array((n_codes,), np.uint8, part)
    centroids, part_width = _read_codebook(cursor, width, part)
    if n_columns != width or n_codes != n_rows * (n_parts := count_parts(width, part_width)):
        raise cursor.damage(f"the codes of {part} do not match its size")
    lengths = None
    if has_lengths:
        length_codes = cursor.array((n_rows, 1), np.uint8, part)
        lengths = Quantized(length_codes, *_read_codebook(cursor, 1, part))
    return Quantized(codes.reshape(n_rows, n_parts), centroids, part_width, lengths)


def _codebook_header(width: int, part_width: int) -> tuple[int, ...]:
    return width, count_parts(width, part_width), part_width, (width - 1) % part_width + 1


def _read_codebook(cursor: Cursor, width: int, part: str) -> tuple[Floats, int]:
    header = cursor.read("<4i", part)
    if min(width, header[2]) < 1 or header != _codebook_header(width, header[2]):
        raise cursor.damage(f"the codebook of {part} does not match its size")
    return cursor.array((N_CENTROIDS * width,), np.float32, part).copy(), min(header[2], width)


def write_classifier(name: str, file: ClassifierFile) -> None:
    head, listed, inputs = file.head, file.listed, file.inputs
    with open_output(name) as stream:
        if listed is None or isinstance(inputs, Quantized):
            head.write(stream, -1 if listed is None else len(listed))
            if listed is not None:
                stream.write(np.column_stack([listed, np.arange(len(listed))]).astype("<i4").data)
            _write_matrix(stream, inputs)
        else:
            head.write(stream)
            n_words, n_buckets = head.entries.n_words, head.arguments.bucket
            blocks = _all_rows(inputs, n_words, listed, n_buckets)
            write_rows(stream, (n_words + n_buckets, inputs.shape[1]), blocks)
        _write_matrix(stream, file.outputs)


def _all_rows(inputs: Floats, n_words: int, listed: Ids, n_buckets: int) -> Iterator[Floats]:
    yield inputs[:n_words]
    order = np.argsort(listed)
    buckets = listed[order].astype(np.int64)
    for some in slices(n_buckets, ROWS_A_WRITE):
        block = np.zeros((some.stop - some.start, inputs.shape[1]), np.float32)
        first, last = buckets.searchsorted([some.start, some.stop])
        block[buckets[first:last] - some.start] = inputs[n_words + order[first:last]]
        yield block


def _write_matrix(stream: IO[bytes], matrix: Matrix) -> None:
    if not isinstance(matrix, Quantized):
        write_rows(stream, matrix.shape, [matrix])
        return
    has_lengths = matrix.lengths is not None
    stream.write(struct.pack("<2b2qi", 1, has_lengths, *matrix.shape, matrix.codes.size))
    for each in [matrix] if matrix.lengths is None else [matrix, matrix.lengths]:
        stream.write(each.codes.tobytes())
        stream.write(struct.pack("<4i", *_codebook_header(each.shape[1], each.part_width)))
        stream.write(each.centroids.tobytes())
