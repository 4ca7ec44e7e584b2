"""Copies of rows that were trained apart, and the merge that puts them back."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest

from fastvec import _core
from tests.native import reference
from tests.native.kernel_cases import ARCHITECTURES, make_job
from tests.native.reference import hash64, listed

N_SAMPLES, SLOPE_A_NAT, CROWDED, MOST_DIRECTIONS, ALL = 16, 0.33, 1.5, 64, 10**6


def count_uses(job, documents, number, key):
    """Of each matrix's rows; and the chunk's centres."""
    centres = list(reference.windows(job, documents, number, key))
    uses = {name: Counter() for name in ("inputs", "outputs", "nodes", "documents")}
    for _, word in reference.tokens_in_reach(job, documents, number):
        uses["inputs"].update(listed(job["subwords"], word) if "subwords" in job else [word])
    for index, (_, word), *_ in centres:
        uses["outputs"][word] += 1
        uses["nodes"].update(node for node, _ in reference.huffman_path(job["tree"], word))
        uses["documents"].update(listed(job["tags"], index) if "tags" in job else [])
    readers, spacing = job["noise_uses"], reference.noise_spacing(job, len(centres))
    for place in range(-(-len(centres) * job["negative"] // readers) + (readers - 1) * spacing):
        uses["outputs"][reference.noise_word(job, key, place)] += readers
    return uses, centres


def train_apart(job, shared, documents, number, key, rate):
    """The copies, each row's steps and uses, and a sample of the rows that each matrix met."""
    uses, centres = count_uses(job, documents, number, key)
    met, spacing = [], -(-len(centres) // N_SAMPLES)
    copies = {name: rows.copy() for name, rows in shared.items()}
    watched = job | {"watcher": lambda *rows: met.append([np.array(each) for each in rows])}
    loss, n_predictions, n_terms = reference.train_chunk(
        watched, copies, documents, number, key, rate
    )
    inputs, outputs, stride = [], [], _core.padded_width(job["vector_size"])
    for count, (ins, outs) in enumerate(met[(spacing - 1) // 2 :: spacing]):
        bits = hash64(hash64(key, reference.SAMPLES), count)
        slots = outs[reference.below(bits, len(outs))].reshape(-1, stride)
        inputs.append(ins[bits % 2**32 % len(ins)])
        outputs.append(slots[bits % 2**32 % len(slots)])
    a_prediction = rate * SLOPE_A_NAT * loss / n_predictions
    n_neighbours = sum(len(before) + len(after) for _, _, before, after in centres)
    an_output = a_prediction * n_predictions**2 / n_terms / len(centres)
    a_use = {"inputs": a_prediction * n_neighbours / len(centres), "documents": a_prediction}
    steps = {
        name: {row: (n * a_use.get(name, an_output), n) for row, n in uses[name].items()}
        for name in shared
    }
    return copies, steps, {name: np.array(outputs if name in a_use else inputs) for name in shared}


def what_is_left(drift, row, origin, copy, steps, uses, met):
    is_crowded = np.abs(drift).sum() > CROWDED * np.abs(copy - origin).sum()
    squares = (met**2).sum(axis=1)
    sample = np.roll(met, -row, axis=0)[: int(steps * squares.mean() + 1 + is_crowded * uses / 2)]
    slopes = 1 / np.cosh(sample @ copy / 2) ** 2 if is_crowded else np.ones(len(sample))
    for each, taken in zip(sample, steps * slopes / slopes.sum(), strict=True):
        drift = drift - each * (each @ drift) / (1 / taken + each @ each)
    width = min(MOST_DIRECTIONS, np.count_nonzero(met.any(axis=0)))
    return drift / (1 + steps * met.var(axis=0).sum() / width)


def train_round(job, isa, n_workers, n_parts):
    native = _core.Job(**job, isa=isa, n_parts=n_parts)
    workers = [native.new_worker() for _ in range(n_workers)]
    for turn, worker in enumerate(workers):
        worker.train_apart(0, turn)
    for part in range(n_parts):
        workers[0].merge(workers, part)


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("architecture", [each for each in ARCHITECTURES if "lazy" not in each])
@pytest.mark.parametrize(("width", "n_parts"), [(17, 1), (100, 3)])
def test_a_round_matches_the_reference(isa, architecture, width, n_parts):
    job = make_job(width, architecture, "both", n_copied=ALL, chunk_size=40)
    origins = {name: rows.astype(float) for name, rows in reference.matrices(job).items()}
    merged, summed = ({name: rows.copy() for name, rows in origins.items()} for _ in "12")
    for chunk in islice(reference.chunks_in_order(job), 3):
        copies, steps, met = train_apart(job, origins, *chunk)
        for name, rows in merged.items():
            summed[name] += copies[name] - origins[name]
            for row, taken in steps[name].items():
                origin, copy = origins[name][row], copies[name][row]
                left = what_is_left(rows[row] - origin, row, origin, copy, *taken, met[name])
                rows[row] = copy + left
    train_round(job, isa, 3, n_parts)
    for name, rows in reference.matrices(job).items():
        np.testing.assert_allclose(rows, merged[name], atol=3e-5)
    assert max(np.abs(merged[name] - summed[name]).max() for name in merged) > 1e-3


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_a_merge_is_nearer_to_one_thread_than_a_sum_or_a_mean_is(architecture):
    def changes(train):
        job = make_job(16, architecture, "both", lengths=[800], chunk_size=100, n_copied=ALL)
        before = np.vstack(list(reference.matrices(job).values()))
        train(job | {"window": 2, "reach": 2})
        return np.vstack(list(reference.matrices(job).values())) - before

    def turns(begin, end):
        return changes(lambda job: _core.Job(**job, isa=isa).new_worker().train(0, begin, end))

    isa = _core.ISAS[0]
    one_thread, summed = turns(0, 8), sum(turns(turn, turn + 1) for turn in range(8))
    merged = changes(lambda job: train_round(job, isa, 8, 1))
    errors = [np.linalg.norm(each - one_thread) for each in (merged, summed, summed / 8)]
    assert errors[0] < 0.9 * min(errors[1:])
