"""New texts as rows of a model's words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.reader import encode_blocks
from fastvec.corpus.sources import BlockReader, as_document
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import StreamWriter
from fastvec.errors import CorpusError
from fastvec.vectors.keyed_vectors import KeyedVectors

_NO_BUDGET = Budget(2**63, None)


def encode_texts(
    wv: KeyedVectors, texts: Iterable[Any] | str, n_threads: int
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The rows of the texts' known words, end to end, and where each text starts and ends.

    A string is always a text, never a file's name.
    """
    if hasattr(texts, "columns") or isinstance(texts, dict) or not isinstance(texts, Iterable):
        raise CorpusError(f"expected a list of texts, not {type(texts).__name__}")
    documents = map(as_document, [texts] if isinstance(texts, str) else texts)
    blocks = BlockReader(wv._tokenizer, "utf-8", "strict").blocks(documents)
    with StreamWriter(_NO_BUDGET) as writer:
        stream = writer.finish(encode_blocks(blocks, wv._tokenizer, writer, n_threads))
    found = map(wv._index.find, stream.vocabulary.words)
    rows = np.array([-1 if row is None else row for row in found], np.int64)[stream.ids]
    known = np.flatnonzero(rows >= 0)
    return rows[known].astype(np.uint32), np.searchsorted(known, stream.offsets)
