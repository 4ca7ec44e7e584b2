"""Link prediction: telling held-out edges from pairs of nodes that have none."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import inner
from fastvec._base.settings import SEED
from fastvec._base.threads import blas_threads, slices
from fastvec._base.types import Array, Floats, Ids, Longs
from fastvec.errors import SettingError, warn
from fastvec.evaluation._results import Result, coverage_of, normal_interval
from fastvec.formats.edges import Edges
from fastvec.models.graph.adjacency import Adjacency
from fastvec.models.graph.graph import GraphSource, adjacency_of
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.matching import rows_of_nodes

_MOST_TRAINED_EDGES = 50_000
_BLOCK_PAIRS = 4096
_MOST_DRAWS = 1000  # for each pair that is wanted


@dataclass(frozen=True, kw_only=True)
class LinkResult(Result):
    """How well vectors tell held-out edges from pairs of nodes that have no edge.

    Attributes:
        auc: The chance that a held-out edge scores above such a pair. Guessing gives 0.5.
        baselines: The results of simpler scores on the same pairs, by name: "product of vectors",
            "cosine", "common neighbours" and "product of degrees".
    """

    measure = "auc"

    auc: float
    baselines: dict[str, "LinkResult"] = field(default_factory=dict, repr=False)


def link_prediction(
    wv: KeyedVectors, train: GraphSource, test: GraphSource, *, seed: int = 1
) -> LinkResult:
    """Score node vectors by how well they predict edges that they were not trained on.

    The edges of `test` are ranked among as many random pairs that have an edge in neither graph.
    A pair's score comes from a logistic regression on its two vectors, which is fitted to `train`.
    Directions, weights and loops are ignored. This needs the `sklearn` extra.

    Args:
        wv: The nodes' vectors, from any program.
        train: The `Graph` that the vectors were learned from, or anything that `Graph` takes.
        test: The edges that were held out, as by `Graph.split`. Any that are also in `train` are
            left out, with a warning.
        seed: The seed for the random pairs.

    Returns:
        A `LinkResult`, with baselines to compare it with.

    Raises:
        SettingError: If either graph has no edge of its own between nodes that have vectors, or
            nearly every pair of nodes has an edge.

    Example:
        >>> train, test = fastvec.Graph("edges.tsv").split(share=0.1)
        >>> wv = fastvec.Node2Vec(vector_size=16).fit(train).wv
        >>> result = fastvec.evaluation.link_prediction(wv, train, test)
        >>> list(result.baselines)
        ['product of vectors', 'cosine', 'common neighbours', 'product of degrees']
    """
    wv, random = checked_vectors("wv", wv), np.random.default_rng(SEED("seed", seed))
    graphs = adjacency_of(train), adjacency_of(test)
    rows = [rows_of_nodes(wv, graph.nodes) for graph in graphs]
    # The nodes keep the graphs' order, so that all vectors meet the same pairs.
    known = list(dict.fromkeys(row for each in rows for row in each.tolist() if row >= 0))
    if not known:
        raise SettingError(f"none of the nodes, such as {graphs[0].nodes[:3]}, has a vector")
    places = np.full(len(wv) + 1, -1)  # the last is for nodes with no row
    places[known] = np.arange(len(known))
    (old, _), (new, n_unknown) = (
        _among(g, places[r], len(known)) for g, r in zip(graphs, rows, strict=True)
    )

    seen, held = old.edges().pairs, new.edges().pairs
    if n_leaked := int((is_leaked := old.has_edges(held)).sum()):
        warn(f"{n_leaked:,} edge(s) of test are also in train, in some direction, so are left out")
    if not len(held := held[~is_leaked]) or not len(seen):
        raise SettingError("train and test each need an edge of their own whose nodes have vectors")
    tested = np.vstack([held, _non_edges(len(held), [old, new], random)])
    seen = random.permutation(seen)[:_MOST_TRAINED_EDGES]
    trained = np.vstack([seen, _non_edges(len(seen), [old], random)])

    vectors = finite_vectors(wv, list(map(inner(wv).keys.key, known)))

    def regression(features: Callable[[Floats, Ids], Floats]) -> Callable[[Ids], Array]:
        linear = require("sklearn.linear_model").LogisticRegression(max_iter=2000)
        with blas_threads(1):
            linear.fit(features(vectors, trained), np.arange(len(trained)) < len(seen))
        return lambda pairs: linear.decision_function(features(vectors, pairs))

    units, degrees, matrix = unit(vectors), np.diff(old.starts), old.matrix()
    scorers: dict[str, Callable[[Ids], Array]] = {
        "own": regression(_products_and_sums),
        "product of vectors": regression(_products),
        "cosine": lambda pairs: _products(units, pairs).sum(axis=1),
        "common neighbours": lambda pairs: _products(matrix, pairs).sum(axis=1),
        "product of degrees": lambda pairs: _products(degrees, pairs),
    }
    blocks = slices(len(tested), _BLOCK_PAIRS)
    scores = {n: np.concatenate([f(tested[block]) for block in blocks]) for n, f in scorers.items()}
    counts, own = coverage_of(len(held), len(held) + n_unknown), scores.pop("own")
    return _result(own, baselines={n: _result(x, **counts) for n, x in scores.items()}, **counts)


def _among(graph: Adjacency, places: Longs, n_nodes: int) -> tuple[Adjacency, int]:
    """The undirected graph of the nodes that have places, and how many edges that loses."""
    pairs = graph.edges().pairs
    pairs = places[pairs[pairs[:, 0] != pairs[:, 1]]]
    kept = pairs[(pairs >= 0).all(axis=1)].astype(np.uint32)
    n_lost = len(pairs) - len(kept)
    return Adjacency.of(Edges(list(range(n_nodes)), kept), False), n_lost


def _non_edges(wanted: int, graphs: list[Adjacency], random: np.random.Generator) -> Ids:
    found: list[Ids] = []
    for _ in range(_MOST_DRAWS):
        pairs = random.integers(len(graphs[0].nodes), size=(wanted, 2), dtype=np.uint32)
        is_taken = np.any([graph.has_edges(pairs) for graph in graphs], axis=0)
        found.append(pairs[~is_taken & (pairs[:, 0] != pairs[:, 1])])
        if sum(map(len, found)) >= wanted:
            return np.vstack(found)[:wanted]
    raise SettingError("nearly all pairs of nodes have an edge, so there are no links to predict")


def _products(rows: Floats | Any, pairs: Ids) -> Any:
    return rows[pairs[:, 0]] * rows[pairs[:, 1]]


def _products_and_sums(vectors: Floats, pairs: Ids) -> Floats:
    """The products tell how alike two nodes are, and the sums how readily each links to any."""
    first, second = vectors[pairs[:, 0]], vectors[pairs[:, 1]]
    return np.hstack([first * second, first + second])


def _result(scores: Array, **rest: Any) -> LinkResult:
    """The first half are edges. A tie counts half, and the error is that of DeLong et al. 1988."""
    edges, others = np.split(scores, 2)

    def shares_below(values: Array, among: Array) -> Array:
        ordered = np.sort(among)
        places = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
        return np.asarray(places / (2 * len(among)))

    wins, losses = shares_below(edges, others), shares_below(others, edges)
    auc, error = float(wins.mean()), float(np.sqrt((wins.var() + losses.var()) / len(edges)))
    return LinkResult(auc=auc, interval=normal_interval(auc, error), **rest)
