import numpy as np
import pytest

from fastvec import _core

pytestmark = pytest.mark.parametrize("isa", _core.ISAS)


def test_every_float16_is_widened_as_numpy_does(isa):
    bits = np.arange(2**16, dtype=np.uint16)
    found, expected = _core.widen_halves(bits, isa), bits.view(np.float16).astype(np.float32)
    # Some processors' own casts set a NaN's quiet bit, so that one bit is left out.
    quiet = np.isnan(expected) * np.uint32(1 << 22)
    np.testing.assert_array_equal(found.view(np.uint32) | quiet, expected.view(np.uint32) | quiet)
    np.testing.assert_array_equal(np.isnan(found), np.isnan(expected))


def test_halves_of_any_length_and_alignment(isa):
    halves = np.random.default_rng(0).normal(size=300).astype(np.float16)
    for start in (0, 1, 3):
        for length in (*range(70), 127, 129, 257):
            some = halves[start : start + length]
            found = _core.widen_halves(some.view(np.uint16), isa)
            np.testing.assert_array_equal(found, some.astype(np.float32), strict=True)
