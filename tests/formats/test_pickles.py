"""Pickles as data: Python's own are read alike, and no damage costs more than the file's size."""

import pickle
import subprocess
import sys
from collections import Counter, OrderedDict, defaultdict

import numpy as np
import pytest

from fastvec._unpickling import parse_pickle
from fastvec.formats import pickles

PROTOCOLS = pytest.mark.parametrize("protocol", [2, 3, 4, 5])


def read(value, protocol):
    return pickles.plain(parse_pickle(pickle.dumps(value, protocol))[0])


@PROTOCOLS
def test_pythons_values_read_as_they_were(protocol):
    numbers = [0, 255, 256, 65_536, -1, -(2**31), 2**31, 2**64 - 1, -(2**70), 0.1, True, None]
    texts = ["", "é\ud83d", "x" * 70_000, b"", b"\xff\0", b"y" * 70_000, *map(str, range(2000))]
    tuples = [(), (1,), (1, 2), (1, 2, 3), (1, 2, 3, 4)]
    value = [numbers, texts, texts[::-1], tuples, {"a": {1: [2]}}, {1, "a"}, frozenset("ab")]
    assert repr(read(value[:-2], protocol)) == repr(value[:-2])
    assert read(value, protocol) == value
    tables = [defaultdict(int, a=1), OrderedDict(b=2), Counter("cc"), defaultdict(int)]
    assert read(tables, protocol) == tables


@PROTOCOLS
@pytest.mark.parametrize("dtype", ["<f4", ">f8", "f2", "u1", ">i8", "?", "U3", "S3", "O"])
def test_arrays_are_built_from_their_bytes(dtype, protocol):
    matrix = np.arange(6).reshape(2, 3).astype(dtype)
    arrays = [matrix[0]] if dtype == "O" else [matrix, matrix.T, matrix[:0], matrix[:, ::2]]
    for array, found in zip(arrays, read(arrays, protocol), strict=True):
        np.testing.assert_array_equal(found, array)
        assert found.dtype.kind == array.dtype.kind
    assert read(matrix[1, 2], protocol) == matrix[1, 2]


@pytest.mark.parametrize("dtype", ["f4,O", "V8", "M8[s]", "c8"])
def test_other_types_of_array_are_refused(dtype):
    with pytest.raises(ValueError, match="neither numbers nor strings"):
        read(np.zeros(2, dtype), 4)


def test_python_2_numbers_its_values_from_one_and_has_strings_of_bytes():
    data = b"\x80\x02]q\x01(U\x05caf\xc3\xa9q\x02U\x04caf\xe9h\x02I4294967296\ne."
    assert parse_pickle(data) == (["café", "caf\udce9", "café", 2**32], [])


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        (b"Nr\xff\xff\xff\x7f.", "out of order"),
        (b"\x8e" + b"\xff" * 8, "ends too soon"),
        (b"\x96\0\0\0\0\0\1\0\0.", "ends too soon"),
        (b"X\xff\xff\xff\xffa.", "ends too soon"),
        (b"cos", "ends too soon"),
        (b"j\xff\xff\xff\xff.", "value that it lacks"),
        (b"N(\x85.", "value is missing"),
        (b"Nt.", "mark is missing"),
        (b"}(Nu.", "key has no value"),
        (b"}]Ns.", "unhashable"),
        (b"ca\nb\n}b.", "no object"),
        (b"NNa.", "no list"),
        (b"\x82\x01.", "step 0x82"),  # a name from copyreg's registry
        (b"NQ.", "step 0x51"),
    ],
)
def test_damage_is_named(steps, problem):
    with pytest.raises(ValueError, match=problem):
        parse_pickle(b"\x80\x04" + steps)


def test_a_large_value_cannot_be_built_over_and_over():
    class Twin:
        def __reduce__(self, parts=np.zeros(100_000).__reduce__()):  # noqa: B008
            return parts

    assert len(read([Twin() for _ in range(3)], 4)) == 3
    with pytest.raises(ValueError, match="repeats its values"):
        read([Twin() for _ in range(100)], 4)


_BOMBS = r"""
import resource
from fastvec._unpickling import parse_pickle
from fastvec.formats import pickles

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
n = 40_000
doubling = b"N\x94" + b"".join(b"h%c\x86\x94" % depth for depth in range(200))
one_hash = (((2**61 - 1) * k).to_bytes(12, "little") for k in range(n))
for steps in (
    b"}N" + b"\x85" * 10 * n + b"Ns",  # hashing this key overflows the stack
    b"}" + doubling + b"Ns",  # and this one would take 2^200 steps
    b"}(" + b"".join(b"\x8a\x0c%bN" % key for key in one_hash) + b"u",
    b"N" + b")R" * n,  # freeing these recurses
    b"]" * n + b"a" * (n - 1),
    b"(" * n + b"\x91" * n,
    doubling,
):
    value, _ = parse_pickle(steps + b".")
    pickles.names_in([value])
    try:
        pickles.plain(value)
    except ValueError:
        print("refused")
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it limits the time with `resource`")
def test_no_nesting_overflows_the_stack_or_takes_forever():
    done = subprocess.run([sys.executable, "-c", _BOMBS], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["refused"] * 7), done.stderr
