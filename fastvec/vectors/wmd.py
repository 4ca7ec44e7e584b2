"""Word Mover's Distance (Kusner et al. 2015): the cheapest way to move one text's words onto
another's, where a word's mass is its share of its text and a move costs mass times distance."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.extras import require
from fastvec._base.types import Array, Doubles, Floats, Text, Token
from fastvec.errors import CorpusError, warn
from fastvec.vectors.encoding import WordVectors, finite_vectors
from fastvec.vectors.index.exact import unit

MAX_DISTINCT_WORDS = 10_000  # in a text; two such texts have 800 MB of costs

_SCALING_STEPS = 12
_SMOOTHING = 0.02  # of the mean cost


class Move(NamedTuple):
    source: Token
    target: Token
    mass: float
    distance: float


@dataclass(frozen=True)
class Bag:
    """A text's distinct known words."""

    words: list[Token]
    masses: Doubles
    vectors: Doubles

    @classmethod
    def of(cls, wv: WordVectors, text: Text, norm: bool) -> Self:
        counts = Counter(token for token in wv.tokenize(text) if token in wv)
        check_length(len(counts))
        if not counts:
            warn("a text has no known word, so it is infinitely far from any other")
        masses = np.array(list(counts.values()), float) / counts.total()
        return cls(list(counts), masses, ground_vectors(wv, list(counts), norm).astype(float))


def ground_vectors(wv: WordVectors, words: list[Token], norm: bool) -> Floats:
    vectors = finite_vectors(wv, words)
    return unit(vectors) if norm else vectors


def check_length(n_distinct: int) -> None:
    if n_distinct > MAX_DISTINCT_WORDS:
        raise CorpusError(
            f"a text has {n_distinct:,} distinct words, and Word Mover's Distance takes at most "
            f"{MAX_DISTINCT_WORDS:,}; a line is a document, so cut it into shorter ones"
        )


def ground_costs(rows: Array, columns: Array) -> Array:
    """Euclidean distances, by a matrix product. Those within its rounding of zero are zero."""
    squares = [np.einsum("ij,ij->i", each, each) for each in (rows, columns)]
    shrink = 1 - 8 * math.sqrt(rows.shape[1]) * np.finfo(rows.dtype).eps
    costs: Array = -2 * rows @ columns.T
    costs += shrink * squares[0][:, np.newaxis]
    costs += shrink * squares[1]
    np.sqrt(np.maximum(costs, 0, out=costs), out=costs)
    return costs


def cheapest_plan(first: Bag, second: Bag, costs: Doubles) -> Doubles:
    plan: Doubles = require("ot").emd(
        first.masses, second.masses, costs, numItermax=2**31 - 1, center_dual=False
    )
    return plan


def exact(first: Bag, second: Bag, limit: float = math.inf) -> float:
    """The distance; or infinity, if a cheap bound shows that it is over `limit`."""
    costs = ground_costs(first.vectors, second.vectors)
    if limit < math.inf and _dual_bound(first.masses, second.masses, costs) > limit * (1 + 1e-9):
        return math.inf
    return float(np.einsum("ij,ij->", cheapest_plan(first, second, costs), costs))


def _dual_bound(a: Doubles, b: Doubles, costs: Doubles) -> float:
    """Any prices f and g with f_i + g_j <= cost_ij give the lower bound a . f + b . g.

    A few of Sinkhorn's steps guess g. Taking minima then makes the prices feasible, however poor
    the guess. NaN, if those steps overflow, is no bound.
    """
    g = costs.min(axis=0)
    reduced = (costs - g).astype(np.float32)
    reduced -= reduced.min(axis=1, keepdims=True)
    with np.errstate(all="ignore"):
        smoothing = _SMOOTHING * float(g.mean() + reduced.mean())
        kernel = np.exp(np.maximum(reduced * (-1 / (smoothing or 1)), -40))
        row_masses, column_masses = a.astype(np.float32), b.astype(np.float32)
        scales = column_masses
        for _ in range(_SCALING_STEPS):
            scales = column_masses / (row_masses / (kernel @ scales) @ kernel)
        f = (costs - (g + smoothing * np.log(scales))).min(axis=1)
        return float(a @ f + b @ (costs - f[:, np.newaxis]).min(axis=0))


def _relaxed(first: Bag, second: Bag) -> float:
    """Each word of one text moves to its nearest in the other, however much is there already."""
    costs = ground_costs(first.vectors, second.vectors)
    return float(max(first.masses @ costs.min(axis=1), second.masses @ costs.min(axis=0)))


def _centroid(first: Bag, second: Bag) -> float:
    return float(np.linalg.norm(first.masses @ first.vectors - second.masses @ second.vectors))


METHODS: dict[str, Any] = {"exact": exact, "relaxed": _relaxed, "centroid": _centroid}


def distance(first: Bag, second: Bag, method: str) -> float:
    return float(METHODS[method](first, second)) if first.words and second.words else math.inf


def flow(first: Bag, second: Bag) -> list[Move]:
    """The moves of the cheapest plan, the costliest first."""
    if not first.words or not second.words:
        return []
    costs = ground_costs(first.vectors, second.vectors)
    plan = cheapest_plan(first, second, costs)
    moves = [
        Move(first.words[i], second.words[j], float(plan[i, j]), float(costs[i, j]))
        for i, j in np.argwhere(plan > 1e-12)
    ]
    return sorted(moves, key=lambda move: -move.mass * move.distance)
