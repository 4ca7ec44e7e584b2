"""Dealing a corpus out among machines, in many small parts, since real ones are sorted by topic."""

import os
import re
from itertools import pairwise
from typing import Any

import numpy as np

from fastvec.formats.streams import STANDARD_INPUT, is_packed, open_input
from fastvec.text.sources import FileName, files_of, native_name
from fastvec.text.stream import Stream, StreamWriter

_PARTS_A_SHARD = 32
_LONGEST_LINE = 1 << 20  # a longer one is cut between tokens
_UNEVEN = 1.5  # the largest shard over the mean


def deal_files(
    source: Any, n_shards: int, can_be_cut: bool, keeps_lines: bool = False
) -> list[list[FileName]] | None:
    """Files, and ranges of them, for each shard. None if they cannot be shared evenly."""
    found = files_of(source)
    if not found or STANDARD_INPUT in found or not all(map(os.path.isfile, found)):
        return None
    if native_name(source):
        return None
    names = list(map(os.path.abspath, found))
    part_size = sum(map(os.path.getsize, names)) // (n_shards * _PARTS_A_SHARD) + 1
    shards: list[list[FileName]] = [[] for _ in range(n_shards)]
    loads = np.zeros(n_shards)
    for name in names:
        is_plain = can_be_cut and not is_packed(name)
        cuts = _cuts(name, part_size, keeps_lines) if is_plain else [0, os.path.getsize(name)]
        for span in pairwise(cuts):
            shards[lightest := loads.argmin()].append(FileName(name, span if is_plain else None))
            loads[lightest] += span[1] - span[0]
    return shards if loads.min() > 0 and loads.max() <= _UNEVEN * loads.mean() else None


def _cuts(name: str, part_size: int, keeps_lines: bool) -> list[int]:
    cuts, size = [0], os.path.getsize(name)
    while (start := cuts[-1] + part_size) < size:
        with open_input(name, (start, size)) as stream:
            ahead = stream.read(_LONGEST_LINE)
        end = re.search(rb"\r\n?|\n", ahead)
        if end is None and not keeps_lines:
            end = re.search(rb"[ \t]", ahead)
        if end is None or start + end.end() == size:
            break
        cuts.append(start + end.end())
    return [*cuts, size]


def deal_stream(stream: Stream, shard: int, n_shards: int) -> Stream:
    """One shard of text that has been read already. Only a document longer than a part is cut."""
    n_parts, offsets = n_shards * _PARTS_A_SHARD, stream.offsets
    cuts = np.arange(n_parts + 1) * len(stream.ids) // n_parts
    nearest = offsets[np.searchsorted(offsets, cuts)]
    cuts = np.sort(np.where(nearest - cuts <= len(stream.ids) // n_parts, nearest, cuts))
    with StreamWriter(stream.text_settings, stream.budget) as writer:
        for begin, end in list(pairwise(cuts))[shard::n_shards]:
            first, last = offsets.searchsorted(begin, "right"), offsets.searchsorted(end)
            writer.append(stream.ids[begin:end], np.append(offsets[first:last], end) - begin)
        return writer.finish(stream.vocabulary.words)
