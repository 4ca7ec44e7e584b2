"""The bytes of a usearch index of int8 rows, compared by cosine.

They are: the numbers of rows and columns, and the matrix; a header that names the types; a header
of the graph; each node's level; and the nodes. A node is its key and level, and then a list of
neighbours for each level from 0 to its own. A list is a count and a fixed number of places, which
is twice the connectivity at level 0.
"""

import struct
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from fastvec._base.threads import slices
from fastvec._base.types import Array, Longs
from fastvec.errors import FormatError

_SHAPE = struct.Struct("<II")
_HEADER = struct.Struct("<7sHHH4sQQQ?22x")
_GRAPH = struct.Struct("<5Q")
_NODE = np.dtype([("key", "<u8"), ("level", "<i2")])
_TYPES = b"c\x17\x0e\x0f"  # cosine, int8 numbers, 64-bit keys and 32-bit links
_VERSIONS = (2, 10), (3, 0)  # 2.10 numbered the types anew
_HIGHEST_LEVEL = 64  # a level has about half the nodes of the one below, or fewer
_NODES_A_BLOCK = 4096


@dataclass(frozen=True, eq=False, repr=False)
class UsearchFile:
    data: Array
    name: str  # for messages
    n_rows: int  # which the keys are below
    connectivity: int
    codes: Array
    levels: Array
    starts: Longs  # of each node in `data`, and the end of the last
    entry: int  # a node of the top level

    @classmethod
    def parse(cls, data: Array, name: str, n_rows: int, size: int, connectivity: int) -> Self:
        """It must have been built with these sizes. No node is read."""
        _require(len(data) >= _SHAPE.size, name, "length")
        n_nodes, n_columns = _SHAPE.unpack_from(data.data)
        _require(0 < n_nodes <= n_rows and n_columns == size, name, "shape for its vectors")
        header_start = _SHAPE.size + n_nodes * size
        levels_start = header_start + _HEADER.size + _GRAPH.size
        nodes_start = levels_start + 2 * n_nodes
        _require(len(data) >= nodes_start, name, "length")

        header = _HEADER.unpack_from(data.data, header_start)
        expected = b"usearch", _TYPES, n_nodes, 0, size, False
        _require((header[0], *header[4:]) == expected, name, "header")
        _require(_VERSIONS[0] <= header[1:3] < _VERSIONS[1], name, "version of usearch")
        *sizes, top_level, entry = _GRAPH.unpack_from(data.data, header_start + _HEADER.size)
        _require(sizes == [n_nodes, connectivity, 2 * connectivity], name, "sizes")

        levels = data[levels_start:nodes_start].view("<i2").astype(np.int16)
        _require(levels.min() >= 0 and levels.max() == top_level <= _HIGHEST_LEVEL, name, "levels")
        _require(entry < n_nodes and levels[entry] == top_level, name, "entry")
        lengths = _list_end(levels.astype(np.int64), connectivity)
        starts = np.cumsum(np.append(nodes_start, lengths))
        _require(starts[-1] == len(data), name, "length")
        codes = data[_SHAPE.size : header_start].view(np.int8).reshape(n_nodes, size)
        return cls(data, name, n_rows, connectivity, codes, levels, starts, entry)

    @property
    def top_level(self) -> int:
        return int(self.levels[self.entry])

    def check_nodes(self) -> None:
        """Before the library is given these bytes, since it trusts every one."""
        name, levels, starts = self.name, self.levels, self.starts[:-1]
        nodes = self._gathered(starts, _NODE.itemsize).view(_NODE)[:, 0]
        _require((nodes["level"] == levels).all(), name, "levels")
        _require(nodes["key"].max() < self.n_rows, name, "keys")
        for level in range(self.top_level + 1):
            ends = starts[levels >= level] + _list_end(level, self.connectivity)
            places = self.connectivity * (1 if level else 2)
            for some in slices(len(ends), _NODES_A_BLOCK):
                lists = self._gathered(ends[some] - 4 * (places + 1), 4 * (places + 1)).view("<u4")
                counts, links = lists[:, :1], lists[:, 1:]
                _require(counts.max() <= places and links.max() < len(levels), name, "links")
                if level:
                    linked = links[np.arange(places) < counts]
                    _require((levels[linked] >= level).all(), name, "links")

    def _gathered(self, starts: Longs, length: int) -> Array:
        return np.ascontiguousarray(sliding_window_view(self.data, length)[starts])


def damage(name: str, part: str) -> FormatError:
    return FormatError(f"{name} is damaged: its index has the wrong {part}; build that again")


def _require(is_sound: object, name: str, part: str) -> None:
    if not is_sound:
        raise damage(name, part)


def _list_end(level: Longs | int, connectivity: int) -> Longs | int:
    """Counted from the start of the node."""
    return _NODE.itemsize + 4 * connectivity + 4 * (connectivity + 1) * (level + 1)
