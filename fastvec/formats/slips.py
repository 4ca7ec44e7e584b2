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
_ORDINARY = 1e-12, 1e7  # the sizes of an embedding's numbers
_SAMPLE = 32, 10_000  # the fewest and the most rows that a file's own sizes are taken from
# Roughly UTF-8, up to a space or the row's end. Few rows of numbers start so.
_MAY_BE_KEY = re.compile(rb"(?:[^ \x80-\xff]++|[\xc2-\xf4](?:[\x80-\xbf]{1,3}+|\Z))*+(?: |\Z)")


def first_slip(keys: list[bytes], vectors: Floats, rest: bytes) -> tuple[int, bytes] | None:
    """The row and its whole key. `keys` are as they were cut, and `rest` follows the last row.

    A row has slipped if it reads as nonsense, but as ordinary numbers after a longer key.
    """
    size, usual = 4 * vectors.shape[1], _ORDINARY
    spoils_key = np.zeros(len(keys), bool)
    if vectors.shape[1] < _ENOUGH:  # which calls for more evidence
        usual = _usual_sizes(vectors)
        if not _is_text(b" ".join(keys[1:])):
            spoils_key[:-1] = ~np.fromiter(map(_is_text, keys[1:]), bool)
    suspects = np.flatnonzero(spoils_key | _are_outside(vectors[:, :_ENOUGH], *usual)).tolist()
    whole, match = vectors.reshape(-1).view(np.uint8).data, _MAY_BE_KEY.match
    for row in [row for row in suspects if match(whole, row * size, (row + 1) * size)]:
        bounds = [_ORDINARY] if spoils_key[row] else [_ORDINARY, usual]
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
            if len(numbers) < size:
                break
            if not any(_are_outside(np.frombuffer(numbers, np.float32), *each) for each in bounds):
                return row, keys[row] + b" " + tail
    return None


def _is_text(data: bytes) -> bool:
    return not _NOT_TEXT.search(data.decode(errors="replace"))


def _utf8_at_start(data: bytes) -> bytes:
    return data[:_LONGEST_KEY].decode(errors="replace").partition("\ufffd")[0].encode()


def _usual_sizes(vectors: Floats) -> tuple[float, float]:
    """Bounds round most of the file's numbers, with margins that grow as those spread."""
    sample = vectors[:: len(vectors) // _SAMPLE[1] + 1]
    sizes = np.sort(np.abs(sample[np.isfinite(sample) & (sample != 0)]))
    if len(vectors) < _SAMPLE[0] or len(sizes) == 0:
        return _ORDINARY
    low, middle, high = sizes[[len(sizes) // 16, len(sizes) // 2, -1 - len(sizes) // 16]].tolist()
    return low * (low / middle) ** 2 / 100, high * (high / middle) ** 2 * 100


def _are_outside(rows: Floats, least: float, most: float) -> Mask:
    """Whether each has a number of another size, as text and misplaced bytes give."""
    with np.errstate(invalid="ignore", over="ignore"):
        sizes = np.abs(rows)
        return np.asarray(~((sizes == 0) | ((sizes > least) & (sizes < most))).all(axis=-1))
