"""The edges of each kind of source: files, rows, data frames, SciPy and NetworkX."""

import sys
from collections.abc import Iterable
from itertools import islice
from typing import Any, cast

import numpy as np

from fastvec._base.settings import is_key, is_several
from fastvec._base.threads import slices
from fastvec._base.types import Array, Floats, Token
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.delimited import SAMPLE_LINES, place_of
from fastvec.formats.edge_layout import EdgeOptions, chosen_places
from fastvec.formats.edges import EdgeCollector, Edges, are_weights, read_edges
from fastvec.models.graph.adjacency import some_edges
from fastvec.text.sources import files_of
from fastvec.vectors.keys import plain_key

_BLOCK_ROWS = 1 << 16


def edges_of(source: Any, directed: bool | None, options: EdgeOptions) -> tuple[Edges, bool]:
    """Also whether they are directed, which some sources know for themselves."""
    if files := files_of(source):
        return read_edges(files, options), bool(directed)
    if options._replace(weighted=True, columns=None) != EdgeOptions():
        raise SettingError("delimiter, header and encoding are for files")
    is_matrix = "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(source)
    if is_matrix or hasattr(source, "is_directed"):
        if options.columns:
            raise SettingError("columns is for files, data frames and rows")
        read = _of_matrix if is_matrix else _of_networkx
        edges, is_directed = read(source, options.weighted)
        if directed and not is_directed:
            edges = _both_ways(edges)
        return edges, is_directed if directed is None else directed
    if hasattr(source, "columns") and hasattr(source, "iloc"):
        return _of_columns(_frame_blocks(source, options)), bool(directed)
    if isinstance(source, dict) or not is_several(source):
        raise SettingError(
            "a graph comes from a file's name, rows of two nodes and any weight, a data frame, "
            f"a SciPy matrix or a NetworkX graph, not {type(source).__name__}"
        )
    if type(source).__name__.endswith("MultiEdgeView"):
        source = cast(Any, source)()  # without NetworkX's keys, which would pass for weights
    blocks = _array_blocks if isinstance(source, np.ndarray) else _row_blocks
    return _of_columns(blocks(cast(Any, source), options)), bool(directed)


def _both_ways(edges: Edges) -> Edges:
    back = some_edges(edges, edges.pairs[:, 0] != edges.pairs[:, 1])
    weights = None if back.weights is None else np.append(cast(Floats, edges.weights), back.weights)
    return Edges(edges.nodes, np.vstack([edges.pairs, back.pairs[:, ::-1]]), weights)


def _of_matrix(matrix: Any, weighted: bool) -> tuple[Edges, bool]:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise SettingError(
            f"a graph's matrix must be square, not {matrix.shape}; for a graph of rows against "
            "columns, give scipy.sparse.bmat([[None, matrix], [matrix.T, None]])"
        )
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    if not weighted:
        rows.data[:] = 1
    weights = _checked_weights(rows.data)
    is_directed, cells = bool((rows != rows.T).nnz), rows.tocoo()
    is_kept = is_directed | (cells.row <= cells.col)
    pairs = np.column_stack([cells.row, cells.col])[is_kept].astype(np.uint32)
    nodes: list[Token] = list(range(matrix.shape[0]))
    return Edges(nodes, pairs, None if (weights == 1).all() else weights[is_kept]), is_directed


def _of_networkx(graph: Any, weighted: bool) -> tuple[Edges, bool]:
    """Where only some edges have a weight, the others weigh one, as they do in NetworkX."""
    odd = [node for node in graph if not is_key(node)]
    if odd:
        raise SettingError(
            f"a node must be a string or an integer, not {odd[0]!r:.50}; "
            "networkx.relabel_nodes(graph, str) makes them so"
        )
    collector = EdgeCollector(map(plain_key, graph))  # so that lone nodes are kept
    edges = list(graph.edges(data="weight"))
    weights = None
    if weighted and any(each[2] is not None for each in edges):
        weights = _checked_weights([1 if each[2] is None else each[2] for each in edges])
    collector.add([each[0] for each in edges], [each[1] for each in edges], weights)
    return collector.finish(), graph.is_directed()


def _frame_blocks(frame: Any, options: EdgeOptions) -> Iterable[list[list[Any]]]:
    is_named = not all(isinstance(each, int) for each in frame.columns)
    header = list(map(str, frame.columns)) if is_named else None
    sample = [list(map(str, row)) for row in frame.head(SAMPLE_LINES).itertuples(index=False)]
    if sample:
        places = chosen_places("the data frame", header, sample, frame.shape[1], options)
        for block in slices(len(frame), _BLOCK_ROWS):
            yield [frame.iloc[block, at].tolist() for at in places]


def _array_blocks(array: Array, options: EdgeOptions) -> Iterable[list[list[Any]]]:
    if array.ndim != 2 or not (options.columns or array.shape[1] in (2, 3)):
        raise SettingError(
            "an array of edges has a row of two nodes and any weight for each, not the shape "
            f"{array.shape}; transpose one that has two rows, and give a matrix of "
            "neighbours as scipy.sparse.csr_array(matrix)"
        )
    for block in slices(len(array), _BLOCK_ROWS):
        yield _chosen(array[block].T.tolist(), options)


def _row_blocks(source: Iterable[Any], options: EdgeOptions) -> Iterable[list[list[Any]]]:
    rest, width = iter(source), 0
    while rows := list(islice(rest, _BLOCK_ROWS)):
        for row in rows:
            length = len(row) if isinstance(row, tuple | list | np.ndarray) else 0
            width = width or length
            if length != width or length < 2 or (length > 3 and not options.columns):
                raise SettingError(
                    f"each edge must be two nodes, or each two nodes and a weight, not {row!r:.80}"
                )
        yield _chosen(list(map(list, zip(*rows, strict=True))), options)


def _chosen(columns: list[list[Any]], options: EdgeOptions) -> list[list[Any]]:
    if options.columns:
        names = [""] * len(columns)
        columns = [columns[place_of(each, names, "the list of edges")] for each in options.columns]
    return columns[: 2 + options.weighted]


def _of_columns(blocks: Iterable[list[list[Any]]]) -> Edges:
    collector = EdgeCollector()
    for sources, targets, *rest in blocks:
        ends = _checked_nodes(sources), _checked_nodes(targets)
        collector.add(*ends, _checked_weights(rest[0]) if rest else None)
    return collector.finish()


def _checked_nodes(nodes: list[Any]) -> list[Token]:
    """An array that also holds weights has made floats of its nodes."""
    if set(map(type, nodes)) <= {str, int}:
        return nodes
    for node in nodes:
        is_whole = isinstance(node, float) and node.is_integer() and abs(node) < 2**53
        if not (is_whole or is_key(node)):
            raise SettingError(f"a node must be a string or an integer, not {node!r:.50}")
    return [int(node) if isinstance(node, float) else plain_key(node) for node in nodes]


def _checked_weights(given: Any) -> Floats:
    advice = "weighted=False ignores the weights"
    try:
        values = np.asarray(given).astype(float).reshape(len(given))
    except (TypeError, ValueError) as error:
        raise CorpusError(f"each weight must be a number ({error}); {advice}") from None
    for wrong in values[~are_weights(values)][:1]:
        raise CorpusError(f"the weight {wrong} is negative, missing or out of range; {advice}")
    return values.astype(np.float32)
