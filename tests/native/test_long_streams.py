import mmap

import numpy as np
import pytest

from fastvec import _core, _counting
from tests.native.kernel_cases import make_job
from tests.native.reference import ORDER, hash64


@pytest.fixture
def long_ids():
    """2^32 + 1024 zeros, which take no memory until they are written."""
    try:
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | 0x4000  # MAP_NORESERVE
        return np.frombuffer(mmap.mmap(-1, 4 * (2**32 + 1024), flags), np.uint32)
    except (OSError, AttributeError):
        pytest.skip("this system will not map 16 GB")


def turn_of_chunk(seed, index, count):
    """The inverse of `reference.shuffled`, in the first epoch."""
    key, half = hash64(hash64(seed, 0), ORDER), ((count - 1).bit_length() + 1) // 2
    while True:
        for turn in reversed(range(4)):
            low, mixed = divmod(index, 2**half)
            index = (mixed ^ hash64(key, 4 * low + turn) % 2**half) << half | low
        if index < count:
            return index


def test_documents_past_two_to_the_32(long_ids):
    """Position 2^32 + k must not be taken for k, where there is only word 0."""
    long_ids[2**32 :] = np.tile([5, 9], 512)
    offsets = np.array([0, 2**32, 2**32 + 1024])
    assert _counting.copy_known(long_ids, offsets[1:], 6)[:-1].tolist() == [5] * 512
    assert _counting.count_documents(long_ids, offsets[1:], 24)[1].tolist() == [5, 9]

    job = make_job(16, "dbow with words", "negative", lengths=(9, 9), chunk_size=1024)
    job |= {"ids": long_ids, "offsets": offsets, "keep": np.array([0, 2**31], np.uint32)}
    before, native = job["inputs"][0].copy(), _core.Job(**job, isa=_core.ISAS[0])
    assert native.n_chunks == 2**22 + 1
    turn = turn_of_chunk(job["seed"], 2**22, native.n_chunks)
    native.new_worker().train(0, turn, turn + 1)
    assert (job["inputs"][0] != before).any(axis=1).nonzero()[0].tolist() == [5, 9]
