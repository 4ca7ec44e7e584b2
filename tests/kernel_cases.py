"""Small jobs with every awkward feature, and the check of a result against the reference."""

import numpy as np
import reference

from fastvec import _core
from fastvec.training import sampling
from fastvec.training.matrix import PaddedMatrix

SIZES = [1, 15, 16, 17, 100, 300]
N_WORDS = 24


def make_job(width, architecture, loss, *, lengths=(30, 0, 1, 2, 75, 0, 12), n_hot=0, **changes):
    """So few words that tiles often hold a row twice; ids past them are too rare to train."""
    random = np.random.default_rng(width)
    counts = 2000 // np.arange(1, N_WORDS + 1)

    def matrix(n_rows):
        weights = PaddedMatrix(n_rows, width)
        weights.randomize(random, 2 / width**0.25)
        return weights.padded, n_hot

    job = {
        "ids": random.integers(0, N_WORDS + 3, sum(lengths)).astype(np.uint32),
        "offsets": np.cumsum([0, *lengths]),
        "keep": sampling.keep_thresholds(sampling.keep_probabilities(counts, 0.01)),
        "architecture": architecture,
        "window": 7,
        "negative": 0 if loss == "hierarchical" else 5,
        "noise": _core.AliasTable(sampling.noise_distribution(counts, 0.75)),
        "tree": None if loss == "negative" else _core.HuffmanTree(counts),
        "width": width,
        "inputs": matrix(N_WORDS),
        "outputs": None if loss == "hierarchical" else matrix(N_WORDS),
        "nodes": None if loss == "negative" else matrix(N_WORDS - 1),
        "merge_weight": 0.25,
        "tile_inputs": _core.TILE_INPUTS,
        "chunk_size": 17,
        "epochs": 2,
        "alpha": 0.01,
        "min_alpha": 0.001,
        "seed": 2**63 + width,
    } | changes
    return job | {"reach": min(job["window"], max(lengths))}


def train_natively(job, isa):
    native = _core.Job(**job, isa=isa)
    worker = native.new_worker()
    return [worker.train(epoch, 0, native.n_chunks) for epoch in range(job["epochs"])][-1]


def check_against_reference(job, train):
    """`train` changes the job's matrices in place, and returns the totals."""
    expected, expected_totals = reference.train(job)
    before = {name: job[name][0].copy() for name in expected}
    loss, *counts = train(job)
    assert counts == expected_totals[1:].tolist()
    np.testing.assert_allclose(loss, expected_totals[0], rtol=1e-4)
    for name, weights in expected.items():
        assert np.abs(weights - before[name]).max() > 2e-3
        np.testing.assert_allclose(job[name][0], weights, atol=3e-5)
        assert not job[name][0][:, job["width"] :].any()
