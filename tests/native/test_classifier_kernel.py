import numpy as np
import pytest
from scipy.optimize import approx_fprime

from fastvec import _core
from tests.native.classifier_cases import Case, loss_and_gradient

each_isa = pytest.mark.parametrize("isa", _core.ISAS)
each_loss = pytest.mark.parametrize("loss", _core.CLASSIFIER_LOSSES)


@each_isa
@each_loss
@pytest.mark.parametrize(("width", "n_labels"), [(3, 2), (16, 17), (21, 70), (150, 130)])
def test_training_matches_the_reference(isa, loss, width, n_labels):
    Case(loss, width, n_labels).check_against_reference(lambda case: case.train_natively(isa))


def exact(loss, n_labels, **changes):
    settings = {"epochs": 1, "least_probability": 0, "least_gradient": 0, "alpha": 1e-3}
    return Case(loss, 4, n_labels, **settings | changes)


def moves(case):
    before = [case.job[name].copy() for name in ("inputs", "outputs")]
    case.train_natively()
    return np.concatenate([case.job["inputs"] - before[0], case.job["outputs"] - before[1]])[:, :4]


@each_loss
def test_a_step_follows_the_numerical_gradient_of_the_reported_loss(loss):
    def one_text(**changes):
        labels = {"label_starts": np.array([0, 1]), "labels": np.array([2], np.uint32)}
        return exact(loss, 5, n_texts=1, negative=1, **labels | changes)

    def reported(offsets):
        case = one_text()
        case.job["inputs"][:, :4] += offsets.reshape(-1, 4)[:49]
        case.job["outputs"][:, :4] += offsets.reshape(-1, 4)[49:]
        return case.train_natively()[0]

    slopes = approx_fprime(np.zeros(54 * 4), reported, 0.01) + approx_fprime(
        np.zeros(54 * 4), reported, -0.01
    )
    steps = moves(one_text(alpha=1.0)).ravel()
    assert np.abs(steps).max() > 0.01
    np.testing.assert_allclose(-steps, slopes / 2, atol=5e-4)


@pytest.mark.parametrize("loss", ["softmax", "one-vs-all"])
def test_the_references_gradient_is_that_of_its_loss(loss):
    scores, weights = np.array([0.3, -1, -2.5, 0.1]), np.array([-1, 1, 4, 1.5])
    slopes = approx_fprime(scores, lambda each: loss_and_gradient(loss, each, weights)[0])
    np.testing.assert_allclose(loss_and_gradient(loss, scores, weights)[1], slopes, atol=1e-5)


@pytest.mark.parametrize(
    ("loss", "chance"),
    [
        ("softmax", {"least_probability": 1 / 32}),
        ("one-vs-all", {"least_probability": 1.0}),
        ("softmax", {"least_gradient": 3.0}),
    ],
)
def test_steps_that_are_taken_by_chance_are_right_on_average(loss, chance):
    def mean_move(**changes):
        return np.mean(
            [moves(exact(loss, 200, seed=seed, **changes)) for seed in range(300)], axis=0
        )

    truth, one = mean_move(), moves(exact(loss, 200, **chance))
    error = np.linalg.norm(mean_move(**chance) - truth)
    assert error < 0.12 * np.linalg.norm(truth) and error < 0.2 * np.linalg.norm(one - truth)


@each_isa
@pytest.mark.parametrize(
    ("n_points", "width", "n_centroids"), [(1, 1, 1), (64, 2, 256), (333, 5, 9)]
)
def test_nearest_centroids(isa, n_points, width, n_centroids):
    random = np.random.default_rng(0)
    points, centroids = (
        random.integers(-9, 9, (n, width)).astype("f4") for n in (n_points, n_centroids)
    )
    expected = np.square(points[:, np.newaxis] - centroids).sum(axis=2).argmin(axis=1)
    np.testing.assert_array_equal(_core.nearest_centroids(points, centroids, isa), expected)
