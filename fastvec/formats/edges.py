"""Edge lists, read a block at a time into pairs of numbers."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any, NamedTuple

import numpy as np

from fastvec._base.types import Array, Doubles, Floats, Ids, Token
from fastvec.errors import FormatError, warn
from fastvec.formats.delimited import SAMPLE_LINES, Row, plain_cells
from fastvec.formats.edge_layout import (
    COMMENT_MARKS,
    SHEET_ERROR,
    EdgeOptions,
    Layout,
    find_layout,
    is_number,
)
from fastvec.formats.parquet import is_parquet
from fastvec.formats.signatures import is_native
from fastvec.formats.streams import decoding, open_input

_BLOCK_CHARACTERS = 1 << 16
# As Python writes an integer, as pandas writes one in a column of floats, and as NumPy does.
_WHOLE = re.compile(r"-?(0|[1-9]\d{0,29})(\.0+)?|-?\d\.\d{15,18}e\+(0\d|1[0-4])", re.ASCII)
_SPOILT_NUMBER = re.compile(
    rf"(?i)\d+(([.,\s]\d{{3}})+|(\.\d+)?e\+\d+)|nan?|n/a|null|none|{SHEET_ERROR}"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_ATTRIBUTES = re.compile(r"([ \t,;|])\{('.*)?\}$", re.MULTILINE)
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,)]+)")
_FLOAT32 = np.finfo(np.float32)


class Edges(NamedTuple):
    nodes: list[Token]
    pairs: Ids  # rows of two places in `nodes`
    weights: Floats | None = None


class EdgeCollector:
    """Gathers edges, and numbers their nodes in the order in which they first come."""

    def __init__(self, nodes: Iterable[Token] = ()) -> None:
        numbers = count()
        self.numbers: dict[Any, int] = defaultdict(
            numbers.__next__, zip(nodes, numbers, strict=False)
        )
        self._pairs, self._weights = np.empty((0, 2), np.uint32), np.empty(0, np.float32)
        self.n_edges = 0

    def add(self, sources: list[Any], targets: list[Any], weights: Floats | None) -> None:
        ends = sources + targets
        ends[::2], ends[1::2] = sources, targets
        numbered = np.fromiter(map(self.numbers.__getitem__, ends), np.uint32, len(ends))
        self._append(self._pairs, numbered.reshape(-1, 2))
        if weights is not None:
            self._append(self._weights, weights)
        self.n_edges += len(sources)

    def _append(self, array: Array, rows: Array) -> None:
        """The array grows where it lies, and so is never held twice."""
        if (end := self.n_edges + len(rows)) > len(array):
            array.resize((end + end // 16, *array.shape[1:]), refcheck=False)
        array[self.n_edges : end] = rows

    def finish(self) -> Edges:
        self._pairs.resize((self.n_edges, 2), refcheck=False)
        self._weights.resize(min(self.n_edges, len(self._weights)), refcheck=False)
        return Edges(list(self.numbers), self._pairs, self._weights if len(self._weights) else None)


def are_weights(values: Doubles) -> Any:
    """Whether each is zero, or a positive number that a float32 holds."""
    return (values == 0) | ((values >= _FLOAT32.tiny) & (values <= _FLOAT32.max))


def read_edges(names: list[str], options: EdgeOptions) -> Edges:
    """If every node is a whole number then all become integers. Otherwise all stay strings."""
    collector = EdgeCollector()
    tops: list[tuple[Layout, int]] = []
    for name in names:
        blocks = read_blocks(name, options)
        if (top := next(blocks, None)) is None:  # as some parts of a folder from Spark
            continue
        layout, first = top
        tops.append((layout, collector.n_edges))
        if len(layout.places) != len(tops[0][0].places):
            raise FormatError(f"only one of {tops[0][0].name} and {name} has weights")
        reader = _WeightReader(name)
        for sources, targets, *rest in chain([first], (columns for _, columns in blocks)):
            collector.add(
                sources, targets, reader.read(rest[0], sources, targets) if rest else None
            )
    if not tops:
        raise FormatError(f"there are no edges in {', '.join(names):.300}")
    edges = collector.finish()
    is_named = any(isinstance(each, str) for each in options.columns or ())
    for layout, start in tops if options.header is None and not is_named else ():
        _check_header(layout, collector.numbers, edges, start)
    return _with_integers(edges)


def read_blocks(name: str, options: EdgeOptions) -> Iterator[tuple[Layout, list[list[str]]]]:
    """Yield the chosen columns of some lines at a time."""
    with open_input(name) as stream, decoding(name, options.encoding, FormatError):
        if is_native(stream.peek()):
            raise FormatError(f"{name} is a model or a corpus, not an edge list")
        if is_parquet(stream.peek()):
            raise FormatError(f"{name} is a Parquet file; read it with pandas.read_parquet first")
        text = io.TextIOWrapper(stream, options.encoding)
        head = [text.readline().removeprefix("\ufeff")]
        while head[-1][:1] in ("#", "%", "\n"):  # a licence may be longer than the sample
            head.append(text.readline())
        head = list(map(_without_attributes, chain(head, islice(text, SAMPLE_LINES))))
        layout = find_layout(name, [line.rstrip("\n") for line in head], options)
        if layout is None:
            return
        number = layout.first_line
        block = "".join(head[number - 1 :])
        while block:
            yield layout, _columns(layout, block.removesuffix("\n") + "\n", number)
            number += block.count("\n")
            block = _without_attributes(text.read(_BLOCK_CHARACTERS) + text.readline())


def _without_attributes(text: str) -> str:
    """NetworkX ends a line with a dictionary, such as {'weight': 2}. Only the weight stays."""

    def weight_in(attributes: re.Match[str]) -> str:
        found = _WEIGHT_ATTRIBUTE.search(attributes[2] or "")
        return attributes[1] + found[1] if found else ""

    return _ATTRIBUTES.sub(weight_in, text) if "{" in text else text


def _columns(layout: Layout, block: str, first_line: int) -> list[list[str]]:
    cells = plain_cells(block, layout.delimiter, layout.width, COMMENT_MARKS)
    if cells is not None and not (layout.header and layout.header[-1] in cells):
        return [cells[at :: layout.width] for at in layout.places]
    layout.check_comments(lines := block.split("\n"), first_line)
    rows = list(_checked_rows(layout, layout.rows(lines, first_line)))
    return [[row[at] for row in rows] for at in layout.places]


def _checked_rows(layout: Layout, rows: Iterable[tuple[int, Row]]) -> Iterator[Row]:
    last = max(layout.places)
    for number, row in rows:
        if row == layout.header:  # as in files that were joined
            continue
        if len(row) > layout.width:
            problem = f"has {len(row)} cells, and the first rows {layout.width}"
        elif len(row) <= last or not all(row[at] for at in layout.places):
            problem = f"lacks {layout.needs}"
        else:
            yield row
            continue
        raise FormatError(f"{layout.name}, line {number:,}, {problem}: {row!r:.150}")


class _WeightReader:
    """One file's weights, which have either decimal points or decimal commas."""

    def __init__(self, name: str) -> None:
        self._name, self._has_points, self._has_commas = name, False, False

    def read(self, cells: list[str], sources: list[str], targets: list[str]) -> Floats:
        def refusal(at: int, problem: str) -> FormatError:
            edge = f"the edge from {sources[at]!r:.50} to {targets[at]!r:.50}"
            return FormatError(f"{self._name} gives {edge} the weight {cells[at]!r:.50}, {problem}")

        joined, spelt = "".join(cells), cells
        self._has_points |= "." in joined
        if "," in joined:
            marked = [at for at, cell in enumerate(cells) if "," in cell]
            self._has_commas |= not all(_THOUSANDS.fullmatch(cells[at]) for at in marked)
            if self._has_points or not self._has_commas:
                raise refusal(marked[0], "whose comma may mark thousands; write it without one")
            spelt = [cell.replace(",", ".") for cell in cells]
        elif self._has_commas and "." in joined:
            at = next(at for at, cell in enumerate(cells) if "." in cell)
            raise refusal(at, "whose point may mark thousands; write it without one")
        try:
            values = np.fromiter(map(float, spelt), float, len(spelt))
        except ValueError:
            at = next(at for at, cell in enumerate(spelt) if not is_number(cell) or "," in cell)
            raise refusal(at, "which is no number") from None
        for wrong in np.flatnonzero(~are_weights(values))[:1]:
            advice = "weighted=False (--no-weighted) ignores the weights"
            raise refusal(wrong, f"which is negative or out of range; {advice}")
        return values.astype(np.float32)


def _check_header(layout: Layout, numbers: dict[str, int], edges: Edges, start: int) -> None:
    """The first lines alone cannot tell a heading from a node. All the nodes often can."""
    if layout.header:
        ends = [layout.header[at] for at in layout.places[:2]]
        if all(layout.header) and all(each in numbers for each in ends):
            raise layout.unclear_header(layout.header, "those are also the names of nodes")
        if all(layout.header) and any(map(is_number, ends)):
            raise layout.unclear_header(layout.header, "it has both a number and a word")
        return
    nodes, pairs, _ = edges
    first = pairs[start].tolist()
    ends = [str(nodes[at]) for at in first]
    has_numbers = len(layout.places) > 2 or any(map(is_number, ends))
    could_be_pandas = ends == ["0", "1"] and layout.delimiter == ","  # its default headings
    # Otherwise numbers, such as a weight, speak against a header, and so does a graph of pairs.
    if (has_numbers and not could_be_pandas) or len(nodes) == pairs.size:
        return
    if first[0] != first[1] and all(np.count_nonzero(pairs == at) == 1 for at in first):
        raise layout.unclear_header(ends, "neither name comes again")


def whole_number(name: str) -> int | None:
    """None for a name such as 007, which no integer is written as."""
    if not _WHOLE.fullmatch(name):
        return None
    if "e" in name:
        return int(value) if (value := float(name)).is_integer() else None
    return int(name.partition(".")[0])


def _warn_of_spoilt_numbers(nodes: list[Token]) -> None:
    """Where nodes are numbers but for a few such as 1,862, 1E+06 or NaN, those may not be names."""
    odd = (str(node) for node in nodes if not _is_whole(node))
    first = next(odd)
    if all(map(_SPOILT_NUMBER.fullmatch, chain([first], odd))) and any(map(_is_whole, nodes)):
        warn(
            f"the nodes are whole numbers except for some such as {first!r}, so all are kept as "
            "strings; if that is a missing value or a formatted number, correct it in the file"
        )


def _is_whole(node: Token) -> bool:
    return whole_number(str(node)) is not None


def _with_integers(edges: Edges) -> Edges:
    values: list[Any] = []
    for name in edges.nodes:
        if (value := whole_number(str(name))) is None:
            _warn_of_spoilt_numbers(edges.nodes)
            return edges
        values.append(value)
    if len(distinct := list(dict.fromkeys(values))) == len(values):
        return edges._replace(nodes=values)
    places = dict(zip(distinct, count(), strict=False))  # 7 and 7.0 are one node
    renumbered = np.array([places[value] for value in values], np.uint32)[edges.pairs]
    return Edges(distinct, renumbered, edges.weights)
