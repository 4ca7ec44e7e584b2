"""Transport problems, and two references for their bounds: the same steps, and the least cost."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

SHAPES = [(1, 1), (1, 20), (20, 1), (3, 5), (15, 16), (16, 17), (17, 15), (70, 33), (33, 100)]
COSTS = {
    "plain": lambda costs: costs,
    "tied": lambda costs: np.round(2 * costs) - 1,
    "equal": np.ones_like,
    "zero": np.zeros_like,
    "repeated words": lambda costs: costs[np.ix_(*(np.arange(n) // 3 for n in costs.shape))],
    "shared words": lambda costs: costs * (1 - np.eye(*costs.shape, dtype=np.float32)),
    "spread": lambda costs: costs**20,
    "tiny": lambda costs: costs * 1e-28,
    "denormal": lambda costs: costs * 1e-42,
    "huge": lambda costs: costs * 2e38,
}


def random_problem(shape, random):
    a, b = (random.zipf(2, length) for length in shape)
    return (0.5 + random.random(shape)).astype(np.float32), a / a.sum(), b / b.sum()


def arguments(costs, a, b):
    """The problem is the second of two documents, and its rows are stored in reverse."""
    spare, n_rows = (0, -len(b) % 16), len(a)
    return {
        "costs": np.pad(costs[::-1], ((0, 0), spare), "edge"),
        "query_masses": np.pad(b, spare),
        "starts": np.array([0, 1, 1 + n_rows]),
        "words": np.array([0, *reversed(range(n_rows))], np.int32),
        "masses": np.append(1, a),
        "documents": np.array([1]),
    }


def reference(costs, a, b, n_rounds):
    def prices(guesses):
        rows = (costs - guesses).min(axis=1)
        return rows, (costs - rows[:, np.newaxis]).min(axis=0)

    rows, guesses = prices(np.zeros(len(b)))
    totals = [a @ rows + b @ guesses]
    for smoothing in 0.15 * totals[0] * 0.6 ** np.arange(n_rounds):
        weights = np.exp(-np.minimum((costs - guesses - rows[:, np.newaxis]) / smoothing, 30))
        scales = np.ones(len(b))
        for _ in range(12):
            scales = b / (a / (weights @ scales) @ weights)
        guesses = guesses + smoothing * np.log(scales)
        rows, columns = prices(guesses)
        totals.append(a @ rows + b @ columns)
    return max(totals)


def least_cost(costs, a, b):
    by_row = sparse.kron(sparse.eye(len(a)), np.ones((1, len(b))))
    by_column = sparse.kron(np.ones((1, len(a))), sparse.eye(len(b)))
    flat = costs.ravel().astype(float)
    scaled = flat / (np.median(flat) or 1)  # the solver's tolerances are absolute
    return flat @ linprog(scaled, A_eq=sparse.vstack([by_row, by_column]), b_eq=[*a, *b]).x


@cache
def solved_problems(kind):
    """Each shape with uneven masses, and with even ones, whose cheapest plans are degenerate."""
    random, problems = np.random.default_rng(1), []
    for shape in SHAPES:
        costs, *uneven = random_problem(shape, random)
        even = [np.full(length, 1 / length) for length in shape]
        problems += [(COSTS[kind](costs), *masses) for masses in (uneven, even)]
    return [(problem, least_cost(*problem)) for problem in problems]


def check_against_reference(shape, bound):
    problem = random_problem(shape, np.random.default_rng(0))
    for n_rounds in 0, 1, 2, 8:
        assert bound(problem, n_rounds) == pytest.approx(reference(*problem, n_rounds), rel=2e-5)


def check_against_least_cost(kind, bound):
    for problem, least in solved_problems(kind):
        assert 0 <= bound(problem, 0) <= bound(problem, 8) <= bound(problem, 200) <= least
