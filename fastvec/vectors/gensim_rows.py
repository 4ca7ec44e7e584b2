"""From the vectors in a file of gensim's to what is inside `KeyedVectors`."""

import numpy as np

from fastvec._base.types import Splitter
from fastvec.formats.gensim_objects import reading
from fastvec.formats.gensim_vectors import SavedVectors
from fastvec.text.settings import TextSettings
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.stacked import Stacked
from fastvec.vectors.storage.subwords import NgramHashing, Subwords


def gensim_rows(found: SavedVectors, tokenizer: Splitter | None) -> KeyedRows:
    keys, whole = KeyIndex(found.keys), None
    keys.rows = found.rows
    if (vectors := found.vectors) is not None:
        with np.errstate(over="ignore"):
            whole = Dense(vectors if vectors.dtype == np.float16 else np.asarray(vectors, "f4"))
    with reading(found.saved.name):
        counts = found.counts()
    settings = TextSettings.of(tokenizer or "whitespace")
    if (ngrams := found.ngrams) is None:
        assert whole is not None
        return KeyedRows(keys, whole, counts, settings)
    hashing = NgramHashing(**found.ngram_settings(), uncut=None)
    parts = Stacked(ngrams.own_rows, ngrams.bucket_rows)
    return KeyedRows(keys, Subwords(keys, parts, hashing, whole), counts, settings)
