"""How the vectors of `KeyedVectors` are held. Whatever the way, they are read as float32."""

from typing import Any, Protocol

from fastvec._base.types import Floats, Longs, Tensors, Token
from fastvec.errors import SettingError
from fastvec.vectors.storage.codes import Codes


class Storage(Protocol):
    vector_size: int
    reads_spelling: bool = False  # so a key that has no row is first normalised as the text was

    def __len__(self) -> int: ...

    def __getitem__(self, rows: int | slice | list[int] | Longs) -> Floats:
        """Only these are read."""

    def in_place(self) -> Floats | Codes | None:
        """The C-contiguous rows, if they are held as such, for a search to read with no copy."""
        return None

    def whole(self) -> Floats:
        """All the rows as one array. From then on they are read from it, so edits take effect."""

    def version(self) -> object:
        """The same object for as long as the rows have not been handed out for editing."""
        return object()

    def holding(self, vectors: Floats) -> "Storage":
        """A storage with these rows in place of its own."""

    def extended(self, vectors: Floats) -> "Storage":
        """A storage with these rows after its own."""
        raise SettingError(
            "these vectors are made from other weights, so they take no new keys; "
            "add to a plain copy, such as wv.subset(wv)"
        )

    def tensors(self) -> Tensors:
        """For a native file, where the rows are "vectors"."""

    def describe(self) -> dict[str, Any]:
        """For that file's description."""
        return {}

    def can_compose(self, key: object) -> bool:
        """Whether a key that has no row has a vector all the same."""
        return False

    def compose(self, key: Token) -> Floats:
        """That vector."""
        raise KeyError(key)
