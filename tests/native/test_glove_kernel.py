from functools import partial

import numpy as np
import pytest

from fastvec import _core
from tests.native.glove_cases import check_against_reference, make_job
from tests.native.kernel_cases import SIZES, each_precision, numerical_gradient

each_isa = pytest.mark.parametrize("isa", _core.ISAS)


def train_natively(job, isa):
    native = _core.GloveJob(**job, isa=isa)
    return native.new_worker().train(0, 0, native.n_chunks)


@each_isa
@pytest.mark.parametrize("width", SIZES)
@each_precision
def test_kernel_matches_the_reference(isa, width, bits):
    check_against_reference(*make_job(width, bits=bits), partial(train_natively, isa=isa))


@each_isa
def test_a_small_step_follows_the_numerical_gradient(isa):
    job, counts = make_job(3, density=0.1, rate=1e-3)
    for _, scalars in (job["words"], job["contexts"]):
        scalars[:, 1:3] = 1e12, 1  # so that the biases stand still
    before = {name: job[name][0][:, :3].astype(float) for name in ("words", "contexts")}
    biases = job["words"][1][:, :1] + job["contexts"][1][:, 0]

    def loss(name, values):
        words, contexts = (before | {name: values}).values()
        errors = words @ contexts.T + biases - np.log(np.where(counts, counts, 1))
        return (np.minimum(1, (counts / 10) ** 0.75) * errors**2).sum() / 2

    train_natively(job, isa)
    for name, values in before.items():
        gradient = numerical_gradient(partial(loss, name), values)
        assert np.abs(gradient).max() > 1
        np.testing.assert_allclose((values - job[name][0][:, :3]) / 1e-3, gradient, atol=0.05)
