from functools import partial

import numpy as np
import pytest

from fastvec import _core
from tests.native import transport_cases
from tests.native.transport_cases import arguments, random_problem

pytestmark = pytest.mark.parametrize("isa", _core.ISAS)


def bound(problem, n_rounds, isa, limit=np.inf):
    (found,) = _core.bound_transports(*arguments(*problem).values(), n_rounds, limit, isa)
    return found


@pytest.mark.parametrize("shape", transport_cases.SHAPES)
def test_it_equals_the_reference(shape, isa):
    transport_cases.check_against_reference(shape, partial(bound, isa=isa))


@pytest.mark.parametrize("kind", transport_cases.COSTS)
def test_it_never_exceeds_the_least_cost(kind, isa):
    transport_cases.check_against_least_cost(kind, partial(bound, isa=isa))


@pytest.mark.parametrize("kind", ["plain", "equal", "repeated words", "tiny"])
def test_it_comes_close_to_the_least_cost(kind, isa):
    for problem, least in transport_cases.solved_problems(kind):
        assert bound(problem, 8, isa) > 0.98 * least


def test_it_stops_at_the_first_bound_over_the_limit(isa):
    problem = random_problem((40, 40), np.random.default_rng(0))
    bounds = [bound(problem, n_rounds, isa) for n_rounds in range(4)]
    assert bounds == sorted(set(bounds))
    assert [bound(problem, 8, isa, limit) for limit in (0, *bounds[:3])] == bounds


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"documents": np.array([2])}, "no such document"),
        ({"documents": np.array([-1])}, "no such document"),
        ({"starts": np.array([0, 1, 1])}, "empty or out of range"),
        ({"starts": np.array([0, 1, 4])}, "empty or out of range"),
        ({"words": np.array([0, 2, 0], np.int32)}, "word is out of range"),
        ({"words": np.array([0, -1, 0], np.int32)}, "word is out of range"),
        ({"masses": np.ones(2)}, "for each word"),
        ({"query_masses": np.ones(3)}, "for each column"),
        ({"costs": np.ones((2, 3), np.float32), "query_masses": np.ones(3)}, "not padded"),
    ],
)
def test_arrays_that_do_not_match_are_refused(change, message, isa):
    given = arguments(*random_problem((2, 3), np.random.default_rng(0))) | change
    with pytest.raises(ValueError, match=message):
        _core.bound_transports(*given.values(), 1, np.inf, isa)
