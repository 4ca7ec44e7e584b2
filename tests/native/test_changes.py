"""The kernels by which copies of the weights merge."""

import numpy as np
import pytest

from fastvec import _core


def test_changes_are_packed_and_added_to_three_digits():
    random, rows = np.random.default_rng(0), np.array([4, 1, 2])
    base = random.normal(size=(6, 32)).astype(np.float32)
    trained, mirror = base + random.normal(size=(6, 32)).astype(np.float32), base * 0
    trained[1] = base[1]
    places, packed = _core.pack_changes(trained, base, rows)
    changes, before = (trained - base)[[4, 2]], base.copy()
    _core.add_changes([base, mirror], rows[places], packed)
    assert places.tolist() == [0, 2]
    np.testing.assert_allclose((base - before)[[4, 2]], changes, rtol=2**-8, atol=1e-6)
    assert (mirror == base).all(axis=1).nonzero()[0].tolist() == [2, 4]


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("width", [32, 400])
def test_damped_changes_go_as_far_as_one_machine_would(isa, width):
    """On a quadratic loss, whose exact solution is known."""
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(width, width)))[0]
    values = np.append(np.geomspace(9, 0.3, 15), np.full(width - 15, 0.05))
    steps, n_copies, optima = (
        np.array([1e-3, 1, 30, 1e4, 30]),
        np.array([8, 8, 3, 8, 1]),
        random.normal(size=(5, width)),
    )

    def moves(steps):
        return (optima @ basis * -np.expm1(-steps[:, None] * values)) @ basis.T

    sums = (n_copies[:, None] * moves(steps / n_copies)).astype("f")
    stiffness = basis.T[:15].astype("f", order="C"), values[:16].astype("f")
    _core.damp_changes(sums, steps.astype("f"), n_copies.astype("f"), *stiffness, isa)
    errors = np.linalg.norm(sums - moves(steps), axis=1) / np.linalg.norm(moves(steps), axis=1)
    assert errors.max() < 0.03
