"""A small GloVe job, and the same training in plain NumPy."""

import numpy as np

from fastvec import _core
from fastvec.engine.matrix import PaddedMatrix
from tests.native.kernel_cases import check_rounded
from tests.native.reference import as_floats, hash64, shuffled

SEGMENT_RECORDS, BATCH_SEGMENTS, N_WORDS = 16, 16, 30


def make_job(width, density=0.5, rate=0.05, bits=0):
    """Return the arguments of `_core.GloveJob`, and the dense counts."""
    random = np.random.default_rng(width)
    counts = random.lognormal(1, 2, (N_WORDS, N_WORDS)) * (
        random.random((N_WORDS, N_WORDS)) < density
    )
    counts[[0, 7, 8]] = 0
    starts = np.cumsum([0, *np.count_nonzero(counts, axis=1)])
    columns, values = counts.nonzero()[1].astype(np.int32), counts[counts > 0].astype(np.float32)
    _core.prepare_glove_rows(starts, columns, values, 10, 0.75, 3)

    def side():
        rows = PaddedMatrix(N_WORDS, width)
        rows.randomize(random, 1 / width**0.25)
        rows.convert(bits)
        return rows.padded, random.uniform([-1, 1, 1, 0], [1, 2, 2, 0], (N_WORDS, 4)).astype("f")

    job = {
        "row_starts": starts,
        "columns": columns,
        "targets": values,
        "words": side(),
        "contexts": side(),
        "fraction_bits": bits,
    }
    return job | {"vector_size": width, "chunk_segments": 20, "alpha": rate, "seed": 5}, counts


def rounds_in_order(job):
    rows = np.repeat(np.arange(N_WORDS), np.diff(job["row_starts"]))
    n_segments = -(-len(rows) // SEGMENT_RECORDS)
    segments = [shuffled(hash64(job["seed"], 0), turn, n_segments) for turn in range(n_segments)]
    size = job["chunk_segments"]
    for chunk in np.split(segments, range(size, n_segments, size)):
        for batch in np.split(chunk, range(BATCH_SEGMENTS, len(chunk), BATCH_SEGMENTS)):
            places = (batch * SEGMENT_RECORDS + np.arange(SEGMENT_RECORDS)[:, np.newaxis]).ravel()
            records = [(rows[at], job["columns"][at]) for at in places if at < len(rows)]
            yield from (
                records[k : k + BATCH_SEGMENTS] for k in range(0, len(records), BATCH_SEGMENTS)
            )


def arrays_of(job):
    sides = job["words"], job["contexts"]
    return [
        each for rows, scalars in sides for each in (as_floats(rows, job), scalars.astype(float))
    ]


def train_epoch(job, counts):
    """Return the loss, and the rows and scalars of both sides."""
    arrays = arrays_of(job)
    words, word_scalars, contexts, context_scalars = arrays
    loss = 0.0
    for records in rounds_in_order(job):
        before = [(words[i].copy(), contexts[j].copy()) for i, j in records]
        for (i, j), (w, c) in zip(records, before, strict=True):
            error = w @ c + word_scalars[i, 0] + context_scalars[j, 0] - np.log(counts[i, j])
            slope = min(1, (counts[i, j] / 10) ** 0.75) * error
            loss += slope * error / 2
            for row, scalars, other, other_before in [
                (words[i], word_scalars[i], contexts[j].copy(), c),
                (contexts[j], context_scalars[j], words[i].copy(), w),
            ]:
                row -= job["alpha"] * slope * other / np.sqrt(scalars[2])
                scalars[0] -= slope / np.sqrt(scalars[1])
                scalars[1] += slope**2
                scalars[2] += (
                    np.sum((job["alpha"] * slope * other_before) ** 2) / job["vector_size"]
                )
    return loss, arrays


def check_against_reference(job, counts, train):
    """`train` changes the job's arrays in place, and returns the loss and the records trained."""
    expected_loss, expected = train_epoch(job, counts)
    before = arrays_of(job)
    loss, n_trained = train(job)[:2]
    assert n_trained == np.count_nonzero(counts)
    np.testing.assert_allclose(loss, expected_loss, rtol=1e-3)
    for k, (found, array) in enumerate(zip(arrays_of(job), expected, strict=True)):
        if not job["fraction_bits"]:
            np.testing.assert_allclose(found, array, rtol=2e-3, atol=2e-3)
        elif k % 2:
            np.testing.assert_allclose(found, array, rtol=0.02, atol=0.02)
        else:
            check_rounded(found, array, before[k], job, N_WORDS)
