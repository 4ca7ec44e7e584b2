"""A back-off model's words and n-grams in KenLM's hash tables, which are used where they lie."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from fastvec._base.types import Doubles, Floats, Ids, Tensors, Token
from fastvec._ngrams import START, UNKNOWN, Probing
from fastvec.formats.kenlm import KenlmFile, damage, parse_kenlm
from fastvec.formats.native import NativeFile
from fastvec.models.language.trie import score_on_threads
from fastvec.vectors.keys import KeyIndex, stored_key

_TENSOR = "kenlm"


class HashedNgrams:
    """Answers as an `NgramTrie` does, but cannot list its n-grams."""

    def __init__(self, file: KenlmFile) -> None:
        self.file, self.sizes = file, file.sizes
        self.native = Probing(file.words, file.levels, file.n_words, partial(damage, file.name))

    def __reduce__(self) -> tuple[Any, ...]:
        return HashedNgrams, (self.file,)

    def score(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        return score_on_threads(self.native, text, n_threads, bos)

    def distribution(self, context: Ids) -> Doubles:
        """A context's n-grams do not lie together, so each word is scored after it."""
        context = context[1 - len(self.sizes) :]
        rows = np.empty((self.file.n_words, len(context) + 1), np.uint32)
        rows[:, :-1], rows[:, -1] = context, np.arange(len(rows))
        logs = self.score(rows.ravel(), 1).reshape(rows.shape)[:, -1].astype(np.float64)
        logs[START] = -np.inf
        return 10**logs

    def tensors(self) -> Tensors:
        return {_TENSOR: self.file.image}

    @classmethod
    def held_by(cls, file: NativeFile) -> Self | None:
        if _TENSOR not in file.tensors:
            return None
        return cls(parse_kenlm(file.tensor(_TENSOR, np.uint8, None), file.name))


class HashedKeys(KeyIndex):
    """Found by their hashes. The spellings are read only for an answer that names words."""

    def __init__(self, ngrams: HashedNgrams) -> None:
        self.ngrams = ngrams

    @cached_property
    def keys(self) -> list[Token]:
        file, markers = self.ngrams.file, self.ngrams.native.markers
        words = file.listed_words()
        first = [words[number] for number in markers]
        if first != ["<s>", "<unk>", "</s>"] or len(set(words)) < len(words):
            raise damage(file.name, "its list of words does not match its table")
        return [*first, *(word for number, word in enumerate(words) if number not in markers)]

    def __len__(self) -> int:
        return self.ngrams.file.n_words

    def key(self, row: int) -> Token:
        return self.keys[row]

    def find(self, key: Token) -> int | None:
        row = self.ngrams.native.find(stored_key(key)[0]) if isinstance(key, str) else UNKNOWN
        return row if row != UNKNOWN or key == "<unk>" else None

    def _finder(self, n_keys: int) -> Callable[[Token], int | None]:
        return self.find

    def facts(self) -> dict[str, Any]:
        return {"keys": len(self), "layout": "KenLM's probing hash tables"}

    def tensors(self) -> Tensors:
        """The n-grams' image holds them."""
        return {}
