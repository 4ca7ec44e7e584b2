"""A model's other weights as `KeyedVectors`, through which every edit reaches the model."""

import copy
import weakref
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fastvec._base.facade import wrap
from fastvec._base.types import Floats, Longs, Tensors, Weights
from fastvec.errors import SettingError
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.storage import Storage
from fastvec.vectors.storage.dense import Dense


class ShownMatrix(Storage):
    """One of a model's matrices. It knows when a user may have edited it."""

    def __init__(self, matrices: Weights, name: str) -> None:
        self._matrices, self._name = matrices, name
        self.vector_size = int(matrices[name].shape[1])
        self._loan: weakref.ref[Floats] | None = None
        self._version = object()

    def __len__(self) -> int:
        return len(self._matrices[self._name])

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        return self._matrices[self._name][rows]

    def whole(self) -> Floats:
        if (lent := self._lent()) is None:
            matrix = np.require(self._matrices[self._name], requirements=["C", "ALIGNED"])
            # An array over a buffer is the base of all its views, so it lives as long as any.
            self._matrices[self._name], lent = matrix, np.asarray(matrix.data)
            self._loan, self._version = weakref.ref(lent), object()
        return lent

    def holding(self, vectors: Floats) -> Storage:
        if vectors is not self._lent():  # as it is after `vectors *= 2`
            self._matrices[self._name] = vectors.copy()  # the user's own could change unseen
            self._loan, self._version = None, object()
        return self

    def tensors(self) -> Tensors:
        return {"vectors": self._matrices[self._name]}

    def version(self) -> object:
        """The same object for as long as nothing can have changed."""
        return self._version if self._lent() is None else object()

    def shown_with(self, words: KeyedRows) -> KeyedVectors:
        parts = words.keys, self, words.counts, words.text_settings
        return wrap(KeyedVectors, _ShownRows(*parts, is_size_fixed=True, of_words=words.counts))

    def _lent(self) -> Floats | None:
        return None if self._loan is None else self._loan()


@dataclass(eq=False, repr=False, kw_only=True)
class _ShownRows(KeyedRows):
    of_words: Longs | None

    def __post_init__(self) -> None:
        if self.counts is not self.of_words:
            raise SettingError("these vectors share the counts of the model's wv; assign to those")

    def __copy__(self) -> KeyedRows:
        """A copy belongs to no model."""
        parts = {each.name: getattr(self, each.name) for each in fields(KeyedRows) if each.init}
        parts |= {"storage": Dense(self.storage.whole()), "is_size_fixed": False}
        return KeyedRows(**parts)

    def __deepcopy__(self, memo: dict[int, Any]) -> KeyedRows:
        return copy.deepcopy(copy.copy(self), memo)
