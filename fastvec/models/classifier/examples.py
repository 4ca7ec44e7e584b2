"""Texts with their labels: from marked lines, from two sequences, or from a table's columns."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fastvec._base.settings import is_several
from fastvec._base.threads import slices
from fastvec._base.types import Ids, Longs, Mask
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats import streams
from fastvec.formats.delimited import checked_delimiter
from fastvec.formats.tables import read_column
from fastvec.models.classifier.spelling import sparing_labels, spelt_texts
from fastvec.text.blocks import column_of, is_missing
from fastvec.text.corpus import Corpus, stream_of
from fastvec.text.settings import CUTTING, TextSettings
from fastvec.text.sources import Reading, files_of, native_name
from fastvec.text.stream import Stream

Label: TypeAlias = str | int
Labels: TypeAlias = Iterable[Any] | str | int | None  # one item for each text, or a column

_IDS_A_BLOCK = 1 << 22
_WHOLE_AS_FLOAT = re.compile(r"(-?\d+)\.0")


class Labelled(NamedTuple):
    """What `read_examples` reads. `Classifier.fit` says what each means."""

    source: Any  # perhaps a `Reading`
    labels: Labels = None
    label_separator: str | None = None

    def another(self, given: Any) -> "Labelled":
        """More data, which is read in the same way unless it is a pair of texts and labels."""
        arguments = self.source.arguments if isinstance(self.source, Reading) else {}
        is_pair = isinstance(given, tuple) and len(given) == 2 and is_several(given[1])
        given, labels = (
            given if is_pair else (given, self.labels if _is_column(self.labels) else None)
        )
        if is_pair and not hasattr(given, "columns") and not files_of(given):
            arguments = arguments | {"column": None, "delimiter": None}
        return Labelled(Reading(given, arguments), labels, self.label_separator)


@dataclass(frozen=True, eq=False)
class Examples:
    """Text k has the labels numbered ids[starts[k] : starts[k + 1]], and none of them twice."""

    stream: Stream
    is_marker: Mask  # for each of the stream's words: whether it has the labels' prefix
    labels: list[Label]
    starts: Longs
    ids: Ids

    def counts(self) -> Longs:
        return np.bincount(self.ids, minlength=len(self.labels))

    def owners(self) -> Longs:
        """The text that each of the `ids` belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def unlabelled(self) -> Longs:
        """The texts that have words but no label."""
        return np.flatnonzero((np.diff(self.starts) == 0) & (np.diff(self.stream.offsets) > 0))

    def with_labels(self, labels: list[Label]) -> "Examples":
        """Numbered as those are, and without any others. A file's "1" is a model's 1."""
        places = {str(label): place for place, label in enumerate(labels)}
        ids = np.array([places.get(str(each), -1) for each in self.labels], np.int64)[self.ids]
        lists = _label_lists(self.owners()[ids >= 0], ids[ids >= 0], len(labels), self.stream)
        return Examples(self.stream, self.is_marker, labels, *lists)

    def texts(self) -> list[bytes]:
        """As the native code reads them."""
        return list(spelt_texts(self.stream, self.is_marker))


def read_examples(
    data: Labelled, prefix: str, workers: int | None, like: TextSettings | None = None
) -> Examples:
    """With `like`, the texts are cut as a model's were."""
    reading = data.source if isinstance(data.source, Reading) else Reading(data.source, {})
    if (separator := data.label_separator) is not None and not (
        separator and type(separator) is str
    ):
        raise SettingError(f"label_separator must be some text, such as ' ', not {separator!r}")
    cells = None if data.labels is None else _label_cells(reading, data.labels)
    stream = _read_texts(reading, prefix, workers, like, has_markers=cells is None)
    is_marker = _are_markers(stream, prefix)
    if stream.n_documents == 0:
        raise CorpusError("there are no texts: the source has 0 tokens")
    if cells is None:
        labels, owners, ids = _marked_labels(stream, is_marker, prefix)
    else:
        labels, owners, ids = _listed_labels(cells, stream.n_documents, prefix, separator)
    return Examples(stream, is_marker, labels, *_label_lists(owners, ids, len(labels), stream))


def _read_texts(
    reading: Reading, prefix: str, workers: int | None, like: TextSettings | None, has_markers: bool
) -> Stream:
    source, arguments = reading.source, reading.arguments
    cutting = TextSettings.of(**{name: arguments[name] for name in CUTTING if name in arguments})
    if not isinstance(source, Corpus) and not native_name(source):
        cutting = like or cutting
        spared = sparing_labels(cutting, prefix)
        stream = stream_of(reading, workers, spared, drops=True)
        return replace(
            stream, text_settings=replace(cutting, frequent=stream.text_settings.frequent)
        )
    if not like and isinstance(source, Corpus) and not cutting.cuts_like(TextSettings()):
        raise SettingError(
            "a Corpus is cut already; give tokenizer, lowercase, stopwords and the like to that"
        )
    stream = stream_of(reading, workers, like, drops=True)
    cuts_labels = stream.text_settings.tokenizer.name != TextSettings().tokenizer.name
    if has_markers and cuts_labels and _are_markers(stream, prefix).any():
        warn(
            "the Corpus's tokenizer has also cut the labels in it, such as __label__a-b; "
            "give the lines themselves to fit, with tokenizer="
        )
    return stream


def _are_markers(stream: Stream, prefix: str) -> Mask:
    words = stream.vocabulary.words
    return np.array([type(word) is str and word.startswith(prefix) for word in words], bool)


def _is_column(labels: Labels) -> bool:
    return isinstance(labels, str | Integral)


def _label_cells(reading: Reading, labels: Any) -> list[Any]:
    if not _is_column(labels):
        if (
            not is_several(labels)
            or isinstance(labels, Mapping | set)
            or hasattr(labels, "columns")
        ):
            wanted = "a label or a list of labels for each text, or the name of their column"
            raise SettingError(f"labels must be {wanted}, not {labels!r:.50}")
        is_matrix = isinstance(labels, np.ndarray) and labels.shape[1:] > (1,)
        if hasattr(labels, "tocsr") or (is_matrix and np.asarray(labels).dtype.kind in "biuf"):
            raise SettingError("labels is a matrix; give each text a list of its labels")
        return list(labels)
    source, given = reading.source, reading.arguments
    if given.get("column") is None:
        raise SettingError(
            f"with labels={labels!r}, name the column of texts by column= (--column)"
        )
    if given["column"] == labels:
        raise SettingError(f"the texts and the labels cannot both be the column {labels!r}")
    if hasattr(source, "columns"):
        return list(column_of(source, labels))
    if not (names := files_of(source)):
        raise SettingError(f"labels={labels!r} names a column, but the source is not a table")
    cells: list[Any] = []
    for name in names:
        if not (os.path.isfile(name) or streams.is_url(name)):
            raise CorpusError(
                f"{name} cannot be read twice, as a table with labels is; save it first"
            )
        decoding = given.get("encoding", "utf-8"), given.get("errors", "strict")
        with streams.open_input(name) as stream:
            delimiter = checked_delimiter(given.get("delimiter"))
            cells += read_column(stream, name, labels, delimiter, *decoding)
    return cells


def _marked_labels(stream: Stream, is_marker: Mask, prefix: str) -> tuple[list[Label], Longs, Ids]:
    words = stream.vocabulary.words
    if not is_marker.any():
        raise CorpusError(
            f"no text has a label; mark them in the lines, as {prefix}spam, or give labels= "
            "(--labels), which can name a table's column"
        )
    blocks = slices(len(stream.ids), _IDS_A_BLOCK)
    places = np.concatenate([np.flatnonzero(is_marker[stream.ids[b]]) + b.start for b in blocks])
    labels: list[Label] = [
        str(words[each]).removeprefix(prefix) for each in np.flatnonzero(is_marker)
    ]
    if "" in labels:
        raise CorpusError(f"a line has {prefix} by itself; put no space between that and the label")
    numbers = (np.cumsum(is_marker) - 1).astype(np.uint32)
    return labels, stream.offsets.searchsorted(places, "right") - 1, numbers[stream.ids[places]]


def _listed_labels(
    cells: list[Any], n_texts: int, prefix: str, separator: str | None
) -> tuple[list[Label], Longs, Ids]:
    if len(cells) != n_texts:
        raise CorpusError(f"there are {n_texts:,} texts, but labels for {len(cells):,}")
    numbers: dict[Label, int] = defaultdict(count().__next__)
    known: dict[str | int, list[int]] = {}

    def numbered(cell: Any) -> list[int]:
        if (is_plain := type(cell) is str or type(cell) is int) and cell in known:
            return known[cell]
        own = [numbers[label] for label in _labels_in(cell, prefix, separator)]
        return known.setdefault(cell, own) if is_plain else own

    lists = list(map(numbered, cells))
    _refuse_twins(numbers)
    lengths = list(map(len, lists))
    widths = set(lengths) - {0}
    if set(map(str, numbers)) == {"0", "1"} and len(widths) == 1 and widths != {1}:
        raise CorpusError("the labels are rows of 0 and 1; give each text a list of its own labels")
    owners = np.repeat(np.arange(n_texts), lengths)
    return list(numbers), owners, np.array([each for own in lists for each in own], np.uint32)


def _refuse_twins(labels: Iterable[Label]) -> None:
    """pandas saves 1 as 1.0 in any file whose column has a gap."""
    firsts: dict[str, Label] = {}
    for label in labels:
        name = whole[1] if (whole := _WHOLE_AS_FLOAT.fullmatch(str(label))) else str(label)
        if (first := firsts.setdefault(name, label)) != label:
            raise CorpusError(f"the labels have both {first!r} and {label!r}; write them alike")


def _labels_in(cell: Any, prefix: str, separator: str | None) -> Iterator[Label]:
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, str) and "\0" not in cell:
        is_marked = cell.lstrip().startswith(prefix)
        parts = cell.split(separator) if separator else cell.split(prefix) if is_marked else [cell]
        yield from filter(None, (part.strip().removeprefix(prefix) for part in parts))
    elif isinstance(cell, int):
        yield cell
    elif isinstance(cell, Real) and float(cell).is_integer():  # as in a column that has gaps
        yield int(float(cell))
    elif is_several(cell) and not isinstance(cell, Mapping):
        for each in cell:
            yield from _labels_in(each, prefix, separator)
    elif not is_missing(cell):
        raise CorpusError(f"a label must be a text or a whole number, not {cell!r:.50}")


def _label_lists(owners: Longs, ids: Any, n_labels: int, stream: Stream) -> tuple[Longs, Ids]:
    pairs = np.sort(owners * n_labels + ids)
    owners, ids = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], max(n_labels, 1))
    return owners.searchsorted(np.arange(stream.n_documents + 1)), ids.astype(np.uint32)
