"""What is particular to rows of 16 bits. test_kernels.py checks them against the reference."""

import numpy as np
import pytest

from fastvec import _core
from tests.native import glove_cases, reference
from tests.native.kernel_cases import make_job, train_natively

pytestmark = pytest.mark.parametrize("isa", _core.ISAS)
WIDTH, BITS = 64, 12


def check_unbiased(found, expected):
    """Both are changes, in units, with a row for each draw of the rounding."""
    assert 0.02 < np.abs(expected).mean() < 0.45  # rounding to the nearest would lose most
    errors = found - expected
    assert abs(errors.mean()) < 0.01  # neither up nor down
    assert (found * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("rate", [3e-5, 8e-5])
def test_steps_of_less_than_a_unit_are_right_on_average(isa, architecture, rate):
    found, expected = [], []
    for seed in range(100):
        settings = {"alpha": rate, "min_alpha": rate, "epochs": 1, "window": 2, "seed": seed}
        job = make_job(WIDTH, architecture, "negative", lengths=[40], bits=BITS, **settings)
        before = np.vstack(list(reference.matrices(job).values()))
        expected.append(np.vstack(list(reference.train(job)[0].values())) * 2**BITS - before)
        train_natively(job, isa)
        found.append(np.vstack(list(reference.matrices(job).values())) - before)
    check_unbiased(np.array(found), np.array(expected))


def test_gloves_steps_of_less_than_a_unit_are_right_on_average(isa):
    found, expected = [], []
    for seed in range(20):
        job, counts = glove_cases.make_job(WIDTH, density=0.1, rate=1e-4, bits=BITS)
        job["seed"], before = seed, job["words"][0].copy()
        expected.append(glove_cases.train_epoch(job, counts)[1][0] * 2**BITS - before)
        native = _core.GloveJob(**job, isa=isa)
        native.new_worker().train(0, 0, native.n_chunks)
        found.append(job["words"][0] - before)
    check_unbiased(np.array(found), np.array(expected))


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("limit", [2**15 - 1, -(2**15)])
def test_a_weight_stops_at_the_limit_and_never_wraps_round(isa, architecture, limit):
    ids, keep_all = np.zeros(50, np.uint32), np.array([2**31], np.uint32)
    only_itself = _core.AliasTable(np.eye(24)[0])  # so every negative is passed over
    job = make_job(
        2,
        architecture,
        "negative",
        lengths=[50],
        bits=BITS,
        ids=ids,
        keep=keep_all,
        noise=only_itself,
    )
    # The second numbers make the score low, so the first are pushed outwards.
    job["inputs"][0][0, :2] = limit - np.sign(limit), 20_000
    job["outputs"][0][0, :2] = np.sign(limit) * 2000, -20_000
    train_natively(job, isa)
    assert job["inputs"][0][0, 0] == limit


@pytest.mark.parametrize("n_rows", [3, 64, 65, 800])
def test_the_mean_of_many_rows_keeps_small_numbers(isa, n_rows):
    parts = np.arange(25) * n_rows, np.arange(24 * n_rows, dtype=np.uint32) % n_rows
    job = make_job(32, "lazy skipgram", "negative", bits=BITS, subwords=parts)
    rows = np.random.default_rng(0).integers(0, 300, (n_rows, 32)).astype(np.int16)
    _core.Job(**job | {"inputs": (rows, 0)}, isa=isa).new_worker().settle()
    assert np.abs(job["composed"][0] - rows.mean(axis=0)).max() < 8
