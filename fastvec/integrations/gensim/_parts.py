"""The parts of fastText vectors: `vectors_vocab`, and then `vectors_ngrams`.

gensim trains on from the parts, and fastvec from `vectors`. So that no edit of either is lost, each
word's composition gets a checksum when a program first asks for the parts.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.types import Array, Floats, Longs, Token
from fastvec.integrations.gensim._unsupported import refuse
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.subwords import NgramHashing, Subwords

_CHECKSUMS = "_before_edits"


def check_parts(parts: Array, n_keys: int, bucket: int) -> None:
    if len(parts) != n_keys + bucket:
        refuse("adding keys to fastText vectors", "use build_vocab(update=True)")


def hashing_of(wv: Any) -> NgramHashing:
    return NgramHashing(wv.min_n, wv.max_n, wv.bucket, wv.encoding, inner(wv)[1])


def parts_to_edit(wv: Any) -> Array:
    parts: Array = inner(wv)[0]
    if _CHECKSUMS not in vars(wv) and len(parts) == len(wv) + wv.bucket:
        vars(wv)[_CHECKSUMS] = _checksums(_composed(wv))
    return parts


def forget_edits(wv: Any) -> None:
    """For when the parts are replaced, so that no program has them."""
    vars(wv).pop(_CHECKSUMS, None)


def compose_again(wv: Any) -> None:
    wv.vectors = _composed(wv)
    vars(wv)[_CHECKSUMS] = _checksums(wv.vectors)


def current_vectors(wv: Any, asked: Iterable[Token] | None = None) -> Any:
    """`wv.vectors`, but composed again for the words whose parts were edited.

    If only some words will be `asked` for, the rest are not looked at.
    """
    before = vars(wv).get(_CHECKSUMS)
    if before is None or not len(before) == len(wv) == len(wv.vectors):
        return wv.vectors
    found = None if asked is None else [wv.key_to_index[w] for w in asked if w in wv.key_to_index]
    rows = np.arange(len(wv)) if found is None else np.array(found, np.int64)
    is_edited = _checksums(now := _composed(wv, found)) != before[rows]
    if not is_edited.any():
        return wv.vectors
    vectors = wv.vectors.copy()
    vectors[rows[is_edited]] = now[is_edited]
    return vectors


def _composed(wv: Any, words: list[int] | None = None) -> Floats:
    check_parts(parts := inner(wv)[0], len(wv), wv.bucket)
    rows = Dense(np.ascontiguousarray(parts, np.float32))
    storage = Subwords(KeyIndex(list(wv.index_to_key)), rows, hashing_of(wv))
    return storage.whole() if words is None else storage[words]


def _checksums(vectors: Floats) -> Longs:
    return np.asarray(vectors.view(np.uint32).sum(axis=1, dtype=np.int64))
