"""What is inside `VectorIndex`."""

import threading
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole
from fastvec._base.types import Splitter
from fastvec.errors import SettingError
from fastvec.formats.native import NativeFile, as_damage_to, native_bytes, parse_native
from fastvec.formats.usearch import UsearchFile
from fastvec.vectors.index.approximate import ApproximateIndex
from fastvec.vectors.index.fingerprints import Fingerprints
from fastvec.vectors.index.hnsw import Hnsw
from fastvec.vectors.index.recall import Exam
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.queries import keyed_matrix

CONNECTIVITY = Whole(2, 256)
EXPANSION = Whole(1, 10**9)

_NARROWEST = 32
_WANTED_RECALL = 0.96  # three standard errors above 0.95
_GROWTH_BEFORE_TUNING = 1.25
# Adding to the graph copies it, so new rows wait until they are so many, and so large a share.
_MOST_WAITING, _WAITING_SHARE = 256, 1 / 256


@dataclass(frozen=True, eq=False, repr=False)
class IndexedRows:
    """Vectors and their index. A change makes a new one, so searches on other threads go on."""

    kind: ClassVar = "index"

    wv: KeyedVectors
    index: ApproximateIndex
    tuned_for: int | None  # so many rows; None if the user chose the expansion
    changing: Any = field(default_factory=threading.Lock)  # handed to each new one
    _view: list[tuple[KeyedRows, KeyedVectors]] = field(default_factory=list, init=False)

    @classmethod
    def built(
        cls, wv: KeyedVectors, connectivity: int, expansion: int | None, n_threads: int
    ) -> Self:
        fingerprints = Fingerprints.of(storage := inner(wv).storage)
        graph = Hnsw(connectivity).extended(storage, n_threads)
        index = ApproximateIndex(graph, fingerprints, _NARROWEST, n_threads)
        return cls(wv, index, None).with_expansion(expansion)

    def extended(self, given_keys: Any, weights: Any) -> Self:
        rows = inner(self.wv)
        self.index.fingerprints.check(rows.storage)
        keys, vectors = keyed_matrix(given_keys, weights, self.wv.vector_size)
        if known := [key for key in keys if rows.keys.find(key) is not None]:
            raise SettingError(
                f"the index already has {len(known):,} of these keys, such as {known[0]!r}; "
                "to change a vector, build a new index"
            )
        if not keys:
            return self
        wv = wrap(KeyedVectors, rows.extended(keys, vectors))
        storage, graph = inner(wv).storage, self.index.graph
        if len(wv) - graph.n_rows > max(_MOST_WAITING, _WAITING_SHARE * len(wv)):
            graph = graph.extended(storage, self.index.n_threads)
        fingerprints = self.index.fingerprints.extended(storage)
        index = replace(self.index, graph=graph, fingerprints=fingerprints)
        longer = replace(self, wv=wv, index=index)
        is_due = self.tuned_for is not None and len(wv) / _GROWTH_BEFORE_TUNING > self.tuned_for
        return longer.with_expansion(None) if is_due else longer

    def with_expansion(self, expansion: int | None) -> Self:
        """None finds the least that is good enough. A wide search is exact, so one will be."""
        index = replace(self.index, expansion=expansion or _NARROWEST)
        if expansion is not None:
            return replace(self, index=index, tuned_for=None)
        exam = Exam.of_sample(inner(self.wv).first_rows(None), topn=10, seed=0)
        while exam.recall(index) < _WANTED_RECALL and index.expansion < len(self.wv):
            index = replace(index, expansion=index.expansion * 6 // 5)
        return replace(self, index=index, tuned_for=len(self.wv))

    def searched(self) -> KeyedVectors:
        """The vectors as they are now, with the index in place of exact search."""
        rows = inner(self.wv)
        if not self._view or self._view[0][0] is not rows:
            self._view[:] = [(rows, wrap(KeyedVectors, replace(rows, index=self.index)))]
        return self._view[0][1]

    def facts(self) -> dict[str, Any]:
        return inner(self.wv).facts() | self._settings()

    def _settings(self) -> dict[str, Any]:
        return {"connectivity": self.index.graph.connectivity, "expansion": self.index.expansion}

    def contents(self) -> NativeFile:
        rows, graph, fingerprints = inner(self.wv), self.index.graph, self.index.fingerprints
        fingerprints.check(rows.storage, whole=True)
        data = np.empty(0, np.uint8) if graph.file is None else graph.file.data
        saved = self._settings() | {"tuned_for": self.tuned_for, "rows_in_graph": graph.n_rows}
        tensors = {"graph": data, "fingerprints": fingerprints.hashes}
        return rows.contents(self.kind).with_more({"index": saved}, tensors, "index.")

    def unsaved(self) -> dict[str, Any]:
        return inner(self.wv).unsaved()

    @classmethod
    def read(cls, file: NativeFile, tokenizer: Splitter | None) -> Self:
        storage = (rows := KeyedRows.read(file, tokenizer)).storage
        with as_damage_to(file.name):
            saved = file.description["index"]
            connectivity = CONNECTIVITY("connectivity", saved["connectivity"])
            expansion = EXPANSION("expansion", saved["expansion"])
            n_rows = Whole(0, len(storage))("rows_in_graph", saved["rows_in_graph"])
            if (tuned_for := saved["tuned_for"]) is not None:
                Whole(0)("tuned_for", tuned_for)
        hashes = file.tensor("index.fingerprints", np.uint32, len(storage))
        data = file.tensor("index.graph", np.uint8, None)
        sizes = n_rows, storage.vector_size, connectivity
        nodes = UsearchFile.parse(data, file.name, *sizes) if len(data) else None
        graph, fingerprints = Hnsw(connectivity, n_rows, nodes), Fingerprints(hashes, storage)
        index = ApproximateIndex(graph, fingerprints, expansion, thread_count(None))
        return cls(wrap(KeyedVectors, rows), index, tuned_for)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.read(parse_native(native_bytes(self.contents())), **self.unsaved())
