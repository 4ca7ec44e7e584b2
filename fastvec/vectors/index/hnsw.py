"""A graph of near neighbours (HNSW), which usearch builds and a kernel searches where it lies.

usearch's own search is slower, and trusts every link of a file. The kernel checks each link as it
reads it, so opening a file reads no node. A graph never changes, so searches take no lock.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fastvec._base.extras import require
from fastvec._base.machine import instruction_set
from fastvec._base.progress import step_bar
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs
from fastvec._core import find_neighbours
from fastvec.formats.usearch import UsearchFile, damage
from fastvec.vectors.index.exact import inverse_lengths
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.codes import in_steps

_WIDTH_A_LINK = 4  # of the search that finds a new node's neighbours
_ROWS_A_STEP = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Hnsw:
    """Of the first `n_rows` rows, but for zeros and broken ones, which have no direction."""

    connectivity: int
    n_rows: int = 0
    file: UsearchFile | None = None  # None while there is no node

    def extended(self, storage: Storage, n_threads: int) -> Self:
        """Of all the rows."""
        size, steps = storage.vector_size, slices(len(storage) - self.n_rows, _ROWS_A_STEP)
        builder = require("usearch.index").Index(
            ndim=size,
            metric="cos",
            dtype="i8",
            connectivity=self.connectivity,
            expansion_add=_WIDTH_A_LINK * self.connectivity,
            enable_key_lookups=False,
        )
        if self.file is not None:
            self.file.check_nodes()
            builder.load(self.file.data.data)
        with step_bar("indexing", len(steps)) as advance:
            for some in steps:
                rows = np.arange(some.start, some.stop) + self.n_rows
                vectors = storage[rows]
                if (is_kept := inverse_lengths(vectors) > 0).any():
                    # usearch's own cast scales a row's length to 127, and so uses few of the codes.
                    codes = in_steps(vectors[is_kept])[0].astype(np.int8)
                    builder.add(rows[is_kept], codes, threads=n_threads)
                advance()
        if not len(builder):
            return replace(self, n_rows=len(storage))
        data = np.frombuffer(builder.save(), np.uint8)
        file = UsearchFile.parse(data, "usearch's output", len(storage), size, self.connectivity)
        return replace(self, n_rows=len(storage), file=file)

    def nearest(self, queries: Floats, width: int) -> Longs:
        """For each query `width` rows, the nearest first; -1 pads. Wider searches miss fewer."""
        if (file := self.file) is None:
            return np.full((len(queries), width), -1)
        graph = file.codes, file.data, file.starts, self.n_rows, self.connectivity, file.entry
        rows = find_neighbours(queries, *graph, file.top_level, width, instruction_set())
        if rows is None:
            raise damage(file.name, "links")
        return rows
