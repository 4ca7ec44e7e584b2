"""Small jobs with every awkward feature, and the check of a result against the reference."""

import numpy as np
import pytest

from fastvec import _core
from fastvec.engine.matrix import PaddedMatrix
from fastvec.models.window import objective
from fastvec.text.vocabulary import keep_probabilities
from tests.native import reference

SIZES = [1, 15, 16, 17, 100, 256, 300]
N_WORDS = 24
each_precision = pytest.mark.parametrize("bits", [0, 12], ids=["float32", "int16"])
# Each architecture's combination of inputs, and whether it has subwords or tags.
ARCHITECTURES = {
    "skipgram": ("separate", None),
    "cbow": ("average", None),
    "subword skipgram": ("separate", "subwords"),
    "subword cbow": ("average", "subwords"),
    "lazy skipgram": ("separate", "subwords"),
    "lazy cbow": ("average", "subwords"),
    "dbow": ("separate", "tags"),
    "dbow with words": ("separate", "tags"),
    "dm": ("average", "tags"),
    "dm-concat": ("concatenate", "tags"),
}


def make_job(
    width, architecture, loss, *, lengths=(30, 0, 1, 2, 75, 0, 12), n_copied=0, bits=0, **changes
):
    """So few words that tiles often hold a row twice; ids past them are too rare to train."""
    random = np.random.default_rng(width)
    counts = 2000 // np.arange(1, N_WORDS + 1)

    combination, extra = ARCHITECTURES[architecture]
    window = {"dbow": 0, "dm-concat": 2}.get(architecture, 7)
    n_slots = 2 * window + 1 if combination == "concatenate" else 1

    def matrix(n_rows, n_slots=1):
        weights = PaddedMatrix(n_rows, width, n_slots)
        weights.randomize(random, 2 / (width * n_slots) ** 0.25)
        weights.convert(bits)
        return weights.padded, min(n_copied, n_rows)

    def row_lists(n_lists, n_rows, longest):
        starts = np.cumsum([0, *random.integers(1, longest + 1, n_lists)])
        return starts, random.integers(0, n_rows, starts[-1]).astype(np.uint32)

    job = {
        "ids": random.integers(0, N_WORDS + 3, sum(lengths)).astype(np.uint32),
        "offsets": np.cumsum([0, *lengths]),
        "keep": objective.keep_thresholds(keep_probabilities(counts, 0.01)),
        "n_words": N_WORDS,
        "combination": combination,
        "window": window,
        "negative": 0 if loss == "hierarchical" else 5,
        "noise": _core.AliasTable(objective.noise_distribution(counts, 0.75)),
        "noise_uses": 4 if extra == "subwords" else 8,
        "tree": None if loss == "negative" else _core.HuffmanTree(counts),
        "vector_size": width,
        "inputs": matrix(N_WORDS) if window else None,
        "outputs": None if loss == "hierarchical" else matrix(N_WORDS, n_slots),
        "nodes": None if loss == "negative" else matrix(N_WORDS - 1, n_slots),
        "tile_inputs": _core.TILE_INPUTS,
        "spares_negatives": True,
        "chunk_size": 17,
        "epochs": 2,
        "alpha": 0.01,
        "min_alpha": 0.001,
        "seed": 2**63 + width,
        "fraction_bits": bits,
    }
    if extra == "subwords":
        job |= {"inputs": matrix(60), "subwords": row_lists(N_WORDS, 60, 9)}
    if architecture.startswith("lazy"):
        job |= {"composed": matrix(9), "composed_origins": matrix(9), "uses_a_settling": 3}
        job["composed_origins"] = job["composed"][0].copy(), 0
    if extra == "tags":
        most = 1 if changes.get("frozen") else 3
        job |= {"documents": matrix(5), "tags": row_lists(len(lengths), 5, most)}
    job |= changes
    return job | {"reach": min(job["window"], max(lengths))}


def train_natively(job, isa):
    native = _core.Job(**job, isa=isa)
    worker = native.new_worker()
    if job.get("frozen"):
        return worker.train(0, 0, native.n_chunks)
    return [worker.train(epoch, 0, native.n_chunks) for epoch in range(job["epochs"])][-1]


def check_against_reference(job, train):
    """`train` changes the job's matrices in place, and returns the totals."""
    expected, expected_totals = reference.train(job)
    found = reference.matrices(job)
    before = {name: reference.as_floats(rows, job) for name, rows in found.items()}
    loss, *counts = train(job)
    assert counts == expected_totals[1:].tolist()
    np.testing.assert_allclose(
        loss, expected_totals[0], rtol=1e-3 if job["fraction_bits"] else 1e-4
    )
    for name, weights in expected.items():
        learns = name == "documents" or not job.get("frozen")
        after = reference.as_floats(found[name], job)
        assert (np.abs(after - before[name]).max() > 2e-3) == learns
        if job["fraction_bits"]:
            check_rounded(after, weights, before[name], job, len(job["ids"]) * job["epochs"])
        else:
            np.testing.assert_allclose(after, weights, atol=3e-5)
        slots = after.reshape(-1, _core.padded_width(job["vector_size"], job["fraction_bits"]))
        assert not slots[:, job["vector_size"] :].any()  # the padding


def check_rounded(found, expected, before, job, n_steps):
    """Each step is rounded by under a unit, so the errors are a short random walk. They must have
    nothing to do with the change itself, which may be only a few times as large."""
    errors, change = found - expected, expected - before
    walk = n_steps**0.5 / 2 ** job["fraction_bits"]
    assert np.abs(errors).max() < 4 * walk and errors[change != 0].std() < walk
    assert abs((errors * change).sum()) < 0.01 * (change**2).sum() + walk * np.linalg.norm(change)


def numerical_gradient(function, values, step=1e-6):
    """Zeros are taken for padding, and passed over."""
    gradient = np.zeros_like(values)
    for at in zip(*np.nonzero(values), strict=True):
        nudge = np.zeros_like(values)
        nudge[at] = step
        gradient[at] = (function(values + nudge) - function(values - nudge)) / (2 * step)
    return gradient
