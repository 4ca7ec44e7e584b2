"""Results as tables. pandas is needed only when someone asks for a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from fastvec._base.extras import require
from fastvec._base.types import Array, Floats

Columns: TypeAlias = Mapping[str, Sequence[Any] | Array]  # by heading, and all of one length

Item = TypeVar("Item")
Name = TypeVar("Name")


class Tabular(ABC):
    """A result that can be laid out in rows."""

    __slots__ = ()

    @abstractmethod
    def _columns(self) -> Columns: ...

    def to_frame(self) -> Any:
        """Lay this result out as a table.

        Returns:
            A new pandas data frame.

        Raises:
            MissingExtraError: If pandas is not installed. The `frames` extra brings it.
        """
        return frame_of(self._columns())


class OneRow(Tabular):
    """A dataclass whose fields are the cells."""

    __slots__ = ()

    def _columns(self) -> Columns:
        return stacked([vars(self)])


class TabularList(list[Item], Tabular):
    """A list in every other way. Its pickles are plain lists, so they name no class of fastvec."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)


class TabularDict(dict[Name, Item], Tabular):
    """The same for a dict."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (), None, None, iter(self.items())


def columns_of(result: Tabular) -> Columns:
    return result._columns()  # noqa: SLF001


def stacked(rows: Iterable[Mapping[str, Any]], headings: Iterable[str] = ()) -> Columns:
    """Those headings and then any others of the rows. A cell that a row lacks is None."""
    rows = list(rows)
    every = dict.fromkeys([*headings, *(heading for row in rows for heading in row)])
    return {heading: [row.get(heading) for row in rows] for heading in every}


def frame_of(columns: Columns) -> Any:
    series = {heading: _series(cells) for heading, cells in columns.items()}
    return require("pandas").DataFrame(series)


def matrix_frame(matrix: Floats, index: Any, headings: Sequence[str] | None = None) -> Any:
    """A copy, whose columns are numbered unless they have headings."""
    return require("pandas").DataFrame(matrix, index, headings, copy=True)


def index_of(name: str, labels: Sequence[Any]) -> Any:
    return require("pandas").Index(_series(labels), name=name)


def _series(cells: Sequence[Any] | Array) -> Any:
    series = require("pandas").Series
    if isinstance(cells, list) and set(map(type, cells)) == {int, type(None)}:
        return series(cells, dtype="Int64")  # or the gaps would turn counts into floats
    try:
        return series(cells)
    except UnicodeEncodeError:  # pandas's own strings cannot hold bytes that were not UTF-8
        return series(cells, dtype=object)
