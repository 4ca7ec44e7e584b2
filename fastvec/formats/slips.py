"""Finding a row of a binary word2vec file whose key was cut at a space inside it.

The rest of such a key is taken for the vector's first bytes, and the vector's last bytes for the
start of the next key. The rows after that line up again, so the file's length shows nothing.
"""

import re
from itertools import chain

import numpy as np

from fastvec._base.types import Floats, Mask

_LONGEST_KEY = 1024
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1f\ufffd]")
_ENOUGH = 16  # numbers; so many that are out of step are never all ordinary


def first_slip(keys: list[bytes], vectors: Floats, rest: bytes) -> tuple[int, bytes] | None:
    """The row and its whole key. `keys` are as they were cut, and `rest` follows the last row.

    A row has slipped if it reads as nonsense, but as ordinary numbers after a longer key.
    """
    size = 4 * vectors.shape[1]
    is_suspect = _are_wild(vectors[:, :_ENOUGH])
    if vectors.shape[1] < _ENOUGH:
        is_suspect[:-1] |= ~np.fromiter(map(_is_text, keys[1:]), bool)
    for row in np.flatnonzero(is_suspect).tolist():
        data = vectors[row].tobytes()
        later = (b"%b %b" % (keys[each], vectors[each].data) for each in range(row + 1, len(keys)))
        for more in chain(later, [rest]):
            data += more
            if len(data) > size + len(_utf8_at_start(data)):
                break
        for space in re.finditer(b" ", _utf8_at_start(data)):
            tail, numbers = data[: space.start()], data[space.end() : space.end() + size]
            if len(tail) >= size and (b"\n" in tail or not _is_text(tail)):
                break  # it has only run on into the next row
            if len(numbers) == size and not _are_wild(np.frombuffer(numbers, np.float32)):
                return row, keys[row] + b" " + tail
    return None


def _is_text(data: bytes) -> bool:
    return not _NOT_TEXT.search(data.decode(errors="replace"))


def _utf8_at_start(data: bytes) -> bytes:
    return data[:_LONGEST_KEY].decode(errors="replace").partition("\ufffd")[0].encode()


def _are_wild(rows: Floats) -> Mask:
    """Whether each has a number that no embedding would. Text and misplaced bytes give those."""
    sizes = np.abs(rows)
    with np.errstate(invalid="ignore"):
        return np.asarray(~((sizes == 0) | ((sizes > 1e-12) & (sizes < 1e7))).all(axis=-1))
