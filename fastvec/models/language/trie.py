"""A back-off model's n-grams. _native/ngram/trie.h gives the layout."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from fastvec._base.threads import share_out, slices
from fastvec._base.types import Doubles, Floats, Ids, Tensors
from fastvec._ngrams import ABSENT, START, Ngrams, Trie
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile

NO_BACKOFFS = np.zeros(0, np.float32)  # of the top level

_TOKENS_A_CALL = 1 << 14


class Level(NamedTuple):
    starts: Ids
    words: Ids
    log_probabilities: Floats
    backoffs: Floats


def score_on_threads(ngrams: Ngrams, text: Ids, n_threads: int, bos: bool) -> Floats:
    """log10 P(each id | those before it in its sentence)."""
    scores = np.empty(len(text), np.float32)

    def fill(blocks: Iterator[slice]) -> None:
        for block in blocks:
            ngrams.score(text, block.start, block.stop, bos, scores)

    blocks = slices(len(text), _TOKENS_A_CALL)
    share_out(fill, blocks, max(min(n_threads, len(blocks)), 1))
    return scores


class NgramTrie:
    def __init__(self, levels: Iterable[Level]) -> None:
        self.levels = list(levels)
        self.native, self.sizes = Trie(self.levels), [len(each.words) for each in self.levels]

    def __reduce__(self) -> tuple[Any, ...]:
        return NgramTrie, (self.levels,)

    def score(self, text: Ids, n_threads: int, bos: bool = True) -> Floats:
        return score_on_threads(self.native, text, n_threads, bos)

    def find(self, ngrams: Ids) -> Ids:
        """Each row's number in its level, or ABSENT."""
        nodes = np.ascontiguousarray(ngrams[:, 0])
        for depth in range(1, ngrams.shape[1]):
            nodes = self.native.descend(depth, nodes, np.ascontiguousarray(ngrams[:, depth]))
        return nodes

    def distribution(self, context: Ids) -> Doubles:
        """P(each id | context): longer contexts overrule shorter ones."""
        logs = self.levels[0].log_probabilities.astype(np.float64)
        for length in range(1, min(len(context) + 1, len(self.levels))):
            (node,), level = self.find(context[np.newaxis, -length:]), self.levels[length]
            if node != ABSENT:
                children = slice(*level.starts[node : node + 2])
                logs += self.levels[length - 1].backoffs[node]
                if (words := level.words[children]).max(initial=0) >= len(logs):
                    raise FormatError("the model's file is damaged: an n-gram has no such word")
                logs[words] = level.log_probabilities[children]
        logs[START] = -np.inf
        return 10**logs

    def tensors(self) -> Tensors:
        return {
            f"{order}-grams.{name}": array
            for order, level in enumerate(self.levels, 1)
            for name, array in level._asdict().items()
        }

    @classmethod
    def read(cls, file: NativeFile, order: int, n_words: int) -> Self:
        dtypes = np.uint32, np.uint32, np.float32, np.float32
        parts = list(zip(Level._fields, dtypes, strict=True))
        levels = [
            Level(*(file.tensor(f"{n}-grams.{name}", dtype, None) for name, dtype in parts))
            for n in range(1, order + 1)
        ]
        file.tensor("1-grams.words", np.uint32, n_words)
        try:
            return cls(levels)
        except ValueError as error:
            raise FormatError(f"{file.name} is damaged: {error}") from None
