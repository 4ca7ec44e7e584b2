"""Results as tables. pandas is needed only when someone asks for a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from fastvec._base.extras import require
from fastvec._base.types import Array

Columns: TypeAlias = Mapping[str, Sequence[Any] | Array]  # by heading, and all of one length


class Tabular(ABC):
    """A result that can be laid out in rows."""

    __slots__ = ()

    @abstractmethod
    def _columns(self) -> Columns: ...

    def to_frame(self) -> Any:
        """This as a pandas data frame. It needs the `frames` extra."""
        return frame_of(self._columns())


def columns_of(result: Tabular) -> Columns:
    return result._columns()  # noqa: SLF001


def frame_of(columns: Columns) -> Any:
    return require("pandas").DataFrame(dict(columns))
