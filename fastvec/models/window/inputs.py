"""What a word's input is made of: its own row, that and its n-grams' rows, or nothing."""

from typing import cast

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.types import Floats, Longs, Settings, Token, Weights
from fastvec.engine.learned import Embedding
from fastvec.engine.matrix import Matrices
from fastvec.engine.warm_start import StartingWords
from fastvec.errors import warn
from fastvec.models.window.settings import trains_words
from fastvec.models.window.tree import word_directions
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.subwords import NgramHashing, RowLists, Subwords, set_means

_ROUNDING = 1e-4  # another machine may round the tree's sums otherwise


class OwnRows:
    subwords: RowLists | None = None

    def __init__(self, words: StartingWords) -> None:
        self.words = words

    def start(self, matrices: Matrices) -> None:
        """Put in the vectors that the words start from."""
        vectors = self.words.given_vectors
        matrices["inputs"].padded[self.words.given_rows, : vectors.shape[1]] = vectors

    def unpack(self, weights: Weights) -> KeyedVectors:
        return self.words.keyed(weights.pop("inputs"))

    def pack(self, learned: Embedding) -> Weights:
        return {"inputs": learned.wv.vectors}


class NoRows(OwnRows):
    """Plain DBOW has no input words. A word's vector is then the direction in which a document's
    must move to make the word more likely, so words and documents can be compared."""

    def start(self, matrices: Matrices) -> None: ...

    def unpack(self, weights: Weights) -> KeyedVectors:
        return self.words.keyed(_directions(self.words.vocabulary.counts, weights))

    def pack(self, learned: Embedding) -> Weights:
        return {}


def _directions(counts: Longs, outputs: Weights) -> Floats:
    if "context_vectors" in outputs:
        return outputs["context_vectors"].copy()
    return word_directions(counts, outputs["nodes"])


def warn_of_lost_edits(plain_dbow: Embedding) -> None:
    made = _directions(plain_dbow.words.require_counts(), plain_dbow.matrices)
    made -= plain_dbow.wv.vectors
    if not max(made.max(), -made.min()) < _ROUNDING:
        warn(
            "wv differs from the output weights, as after an edit of either; plain DBOW trains on "
            "from those weights, and makes wv from them again"
        )


class NgramRows:
    subwords: RowLists

    def __init__(self, words: StartingWords, min_n: int, max_n: int, bucket: int) -> None:
        self._words, own = words, NgramHashing(min_n, max_n, bucket if max_n else 0)
        self._hashing = subwords_of(words.old.wv).hashing if words.old else own
        # A frozen word trains without n-grams, since other words move those. An integer has none.
        spellings: list[Token] = list(words.vocabulary.words)
        for row in () if words.is_frozen is None else np.flatnonzero(words.is_frozen):
            spellings[row] = 0
        self.subwords = self._hashing.rows(spellings, range(len(words)), len(words))

    def start(self, matrices: Matrices) -> None:
        inputs, words = matrices["inputs"], self._words
        if words.old:
            parts, n_old = self.pack(words.old)["inputs"], len(words.old.wv)
            inputs.put(parts[:n_old])
            inputs.put(parts[n_old:], len(words))
        set_means(inputs.padded, self.subwords, words.given_rows, words.given_vectors)

    def unpack(self, weights: Weights) -> KeyedVectors:
        words, parts = self._words, weights.pop("inputs")
        storage = Subwords(keys := KeyIndex(words.vocabulary.words), Dense(parts), self._hashing)
        if words.is_frozen is not None:
            storage.whole()[words.is_frozen] = parts[: len(words)][words.is_frozen]
        rows = KeyedRows(keys, storage, words.vocabulary.counts, words.text_settings)
        return wrap(KeyedVectors, rows)

    def pack(self, learned: Embedding) -> Weights:
        return {"inputs": subwords_of(learned.wv).parts.whole()}


def subwords_of(wv: KeyedVectors) -> Subwords:
    return cast(Subwords, inner(wv).storage)


def inputs_for(words: StartingWords, settings: Settings) -> OwnRows | NgramRows:
    if "bucket" in settings:
        return NgramRows(words, settings["min_n"], settings["max_n"], settings["bucket"])
    return OwnRows(words) if trains_words(settings) else NoRows(words)
