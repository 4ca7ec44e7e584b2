from functools import partial

import numpy as np
import pytest

from fastvec import _core
from tests.measures import slow_but
from tests.native import reference
from tests.native.kernel_cases import (
    ARCHITECTURES,
    SIZES,
    check_against_reference,
    each_precision,
    make_job,
    numerical_gradient,
    train_natively,
)

each_isa = pytest.mark.parametrize("isa", _core.ISAS)
# A quick run takes every instruction set at one width, and the rest only on the best.
each_width = pytest.mark.parametrize("width", slow_but(SIZES, 100))
best_isa_first = pytest.mark.parametrize("isa", slow_but(_core.ISAS, _core.ISAS[0]))


@each_isa
@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "both"])
@each_width
@each_precision
def test_kernel_matches_the_reference(isa, architecture, loss, width, bits):
    job = make_job(width, architecture, loss, bits=bits)
    check_against_reference(job, partial(train_natively, isa=isa))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@pytest.mark.parametrize("window", [{"side": "left"}, {"side": "right"}, {"shrink_windows": False}])
def test_other_windows_match_the_reference(architecture, window):
    job = make_job(17, architecture, "both", **window)
    check_against_reference(job, partial(train_natively, isa=_core.ISAS[0]))


@each_isa
@pytest.mark.parametrize("architecture", ["dbow", "dm", "dm-concat"])
@pytest.mark.parametrize("width", [1, 17, 100, 256])
def test_inference_matches_the_reference(isa, architecture, width):
    job = make_job(width, architecture, "both", frozen=True)
    check_against_reference(job, partial(train_natively, isa=isa))


@each_isa
@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        ("cbow", {}),
        ("cbow", {"n_copied": 9}),
        ("lazy cbow", {}),
        ("dm", {}),
        ("dm", {"frozen": True}),
    ],
)
@pytest.mark.parametrize("width", [1, 100])
def test_sums_match_the_reference(isa, architecture, changes, width):
    job = make_job(width, architecture, "both", combination="sum", **changes)
    check_against_reference(job, partial(train_natively, isa=isa))


@best_isa_first
@pytest.mark.parametrize("architecture", ["skipgram", "cbow", "subword skipgram", "dm"])
@pytest.mark.parametrize(
    "changes",
    [
        {"negative": 1, "window": 1},
        {"negative": 20, "chunk_size": 1, "tile_inputs": 2},
        {"window": 10**9, "alpha": 0.002},
        {"n_copied": 9},
        {"spares_negatives": False},
        {"lengths": [900], "chunk_size": 800, "epochs": 1, "window": 2},
    ],
    ids=["least", "many negatives", "whole documents", "hot rows", "all learn", "shared negatives"],
)
@each_precision
def test_kernel_matches_at_the_extremes(isa, architecture, changes, bits):
    job = make_job(20, architecture, "both", bits=bits, **changes)
    check_against_reference(job, partial(train_natively, isa=isa))


@best_isa_first
@pytest.mark.parametrize(
    ("architecture", "n_averaged"),
    [
        ("skipgram", 1),
        ("cbow", 2),
        ("subword skipgram", 2),
        ("dbow", 1),
        ("dm", 3),
        ("dm-concat", 1),
    ],
)
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_a_small_step_follows_the_numerical_gradient(isa, architecture, n_averaged, loss):
    """Each of the rows that are averaged into an input gets the whole of its gradient."""
    rate, ids, keep_all = 3e-4, np.array([0, 5, 9], np.uint32), np.array([2**31], np.uint32)
    job = make_job(
        2,
        architecture,
        loss,
        lengths=[3],
        ids=ids,
        keep=keep_all,
        epochs=1,
        alpha=rate,
        min_alpha=rate,
        spares_negatives=False,
    )
    if job["window"] == 7:
        job["window"] = 10**9
    if "tags" in job:
        job["tags"] = np.arange(2), np.zeros(1, np.uint32)
    if "subwords" in job:
        job["subwords"] = np.arange(0, 49, 2), np.arange(48, dtype=np.uint32)
    before = {name: rows.astype(float) for name, rows in reference.matrices(job).items()}

    def total_loss(name, values):
        weights = before | {name: values}
        return reference.train_corpus(job | {"alpha": 0, "min_alpha": 0}, weights)[0]

    train_natively(job, isa)
    for name, rows in reference.matrices(job).items():
        gradient = numerical_gradient(partial(total_loss, name), before[name])
        gradient *= n_averaged if name in ("inputs", "documents") else 1
        assert np.abs(gradient).max() > 0.05
        np.testing.assert_allclose((before[name] - rows) / rate, gradient, atol=0.015)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_sparing_negatives_keeps_the_gradient_on_average(architecture):
    changes = []
    for spares in False, True:
        settings = {"lengths": [10**6], "chunk_size": 1000, "alpha": 2e-7, "min_alpha": 2e-7}
        job = make_job(4, architecture, "negative", spares_negatives=spares, **settings)
        outputs = job["outputs"][0]
        outputs[:] = 0  # so that floats keep such small steps
        train_natively(job, _core.ISAS[0])
        changes.append(outputs)
    assert 0 < np.linalg.norm(changes[1] - changes[0]) < 0.03 * np.linalg.norm(changes[0])


@each_isa
@pytest.mark.parametrize("score", [-1e4, -50, -8, -0.5, 0, 0.5, 8, 25])
def test_the_loss_is_true_for_any_score(isa, score):
    two_words = {"ids": np.array([0, 0], np.uint32), "keep": np.array([2**31], np.uint32)}
    only_itself = _core.AliasTable(np.eye(24)[0])  # so every negative is passed over
    job = make_job(
        1,
        "skipgram",
        "negative",
        lengths=[2],
        noise=only_itself,
        alpha=0,
        min_alpha=0,
        epochs=1,
        **two_words,
    )
    job["inputs"][0][0, 0], job["outputs"][0][0, 0] = 1, score
    loss, n_predictions, n_terms = train_natively(job, isa)
    assert (n_predictions, n_terms) == (2, 2)
    assert loss / 2 == pytest.approx(np.logaddexp(0, -score), rel=1e-4, abs=0)


@pytest.mark.parametrize("chunk_size", [1, 2, 7, 1000])
def test_no_pair_is_lost_at_a_chunks_edge(chunk_size):
    lengths = [40, 3, 0, 17]
    ids, keep_all = np.zeros(60, np.uint32), np.array([2**31], np.uint32)
    job = make_job(
        4,
        "skipgram",
        "negative",
        lengths=lengths,
        ids=ids,
        keep=keep_all,
        window=10**9,
        epochs=1,
        chunk_size=chunk_size,
        alpha=1e-4,
        min_alpha=0,
    )
    assert train_natively(job, _core.ISAS[0])[1] == sum(n * (n - 1) for n in lengths)


@pytest.mark.parametrize("count", [1, 2, 3, 16, 17, 1000])
def test_chunk_order_is_a_permutation(count):
    """Of the reference, whose order the kernels are shown above to follow."""
    order = [reference.shuffled(5, turn, count) for turn in range(count)]
    assert sorted(order) == list(range(count))
    if count == 1000:
        assert abs(np.corrcoef(order, range(count))[0, 1]) < 0.1


@pytest.mark.parametrize(
    "changes",
    [
        {"offsets": np.array([0, 90, 50, 120])},
        {"offsets": np.array([0, 500])},
        {"keep": np.zeros(0, np.uint32)},
        {"outputs": (np.zeros((3, 16), np.float32), 0)},
        {"vector_size": 17},
        {"noise": _core.AliasTable(np.ones(1))},
        {"tree": _core.HuffmanTree(np.array([2, 1]))},
        {"chunk_size": 0},
        {"noise_uses": 3},
        {"subwords": (np.arange(25), np.full(24, 24, np.uint32))},
        {
            "documents": (np.zeros((1, 16), np.float32), 0),
            "tags": (np.zeros(8, int), np.zeros(0, np.uint32)),
        },
        {"frozen": True},
    ],
)
def test_the_bridge_refuses_arrays_that_do_not_fit(changes):
    with pytest.raises(ValueError):
        _core.Job(**make_job(4, "cbow", "both") | changes, isa="portable")
