"""Word Mover's Distance (Kusner et al. 2015): the cheapest way to move one text's words onto
another's, where a word's mass is its share of its text and a move costs mass times distance."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.extras import require
from fastvec._base.frames import Columns, TabularList, stacked
from fastvec._base.types import Array, Doubles, Floats, Text, Token
from fastvec.errors import CorpusError, warn
from fastvec.vectors.encoding import WordVectors, finite_vectors
from fastvec.vectors.index.exact import unit

MAX_DISTINCT_WORDS = 10_000  # in a text; two such texts have 800 MB of costs


class Move(NamedTuple):
    source: Token
    target: Token
    mass: float
    distance: float


class Moves(TabularList[Move]):
    def _columns(self) -> Columns:
        return stacked(map(Move._asdict, self), Move._fields)


@dataclass(frozen=True)
class Bag:
    """A text's distinct known words."""

    words: list[Token]
    masses: Doubles
    vectors: Doubles

    @classmethod
    def of(cls, wv: WordVectors, text: Text, norm: bool) -> Self:
        counts = {word: n for word, n in Counter(wv.tokenize(text)).items() if word in wv}
        check_length(len(counts))
        if not counts:
            warn("a text has no known word, so it is infinitely far from any other")
        masses = np.array(list(counts.values()), float) / sum(counts.values())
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
    options = {"numItermax": 2**31 - 1, "center_dual": False, "check_marginals": False}
    plan: Doubles = require("ot").emd(first.masses, second.masses, costs, **options)
    return plan


def exact(first: Bag, second: Bag) -> float:
    costs = ground_costs(first.vectors, second.vectors)
    return float(np.einsum("ij,ij->", cheapest_plan(first, second, costs), costs))


def _relaxed(first: Bag, second: Bag) -> float:
    """Each word of one text moves to its nearest in the other, however much is there already."""
    costs = ground_costs(first.vectors, second.vectors)
    return float(max(first.masses @ costs.min(axis=1), second.masses @ costs.min(axis=0)))


def _centroid(first: Bag, second: Bag) -> float:
    return float(np.linalg.norm(first.masses @ first.vectors - second.masses @ second.vectors))


METHODS: dict[str, Any] = {"exact": exact, "relaxed": _relaxed, "centroid": _centroid}


def distance(first: Bag, second: Bag, method: str) -> float:
    return float(METHODS[method](first, second)) if first.words and second.words else math.inf


def flow(first: Bag, second: Bag) -> Moves:
    """The moves of the cheapest plan, the costliest first."""
    if not first.words or not second.words:
        return Moves()
    costs = ground_costs(first.vectors, second.vectors)
    plan = cheapest_plan(first, second, costs)
    moves = [
        Move(first.words[i], second.words[j], float(plan[i, j]), float(costs[i, j]))
        for i, j in np.argwhere(plan > 1e-12)
    ]
    return Moves(sorted(moves, key=lambda move: -move.mass * move.distance))
