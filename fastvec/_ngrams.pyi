from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Key = TypeVar("_Key")
_Ids = NDArray[np.uint32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

START: int
UNKNOWN: int
END: int
ABSENT: int
MAX_ORDER: int

def frame_sentences(
    tokens: _Ids,
    offsets: _Longs,
    starts: _Longs,
    units: _Ids,
    separator: int,
    keeps_empty: bool,
    eos: bool,
) -> tuple[_Ids, _Longs]: ...
def total_score(text: _Ids, scores: _Floats) -> float: ...
def total_scores(text: _Ids, scores: _Floats, offsets: _Longs) -> NDArray[np.float64]: ...

class Words:
    def take_plain(self, documents: Iterable[object], refused: list[Any]) -> list[bytes]: ...
    def frame(self, texts: list[bytes], keeps_empty: bool, eos: bool) -> tuple[_Ids, _Longs]: ...

class WordTable(Words):
    def __init__(
        self, spellings: NDArray[Any], offsets: _Longs, kinds: NDArray[Any], lowercase: bool
    ) -> None: ...

class ProbingWords(Words):
    def __init__(self, tables: Probing, lowercase: bool) -> None: ...

class ArpaWords:
    def __init__(self, spellings: list[bytes]) -> None: ...
    def parse(self, text: bytes, order: int) -> tuple[_Ids, _Floats, _Floats, int]: ...

class Ngrams:
    def score(self, text: _Ids, begin: int, end: int, bos: bool, scores: _Floats) -> None: ...

class Probing(Ngrams):
    def __init__(
        self,
        words: NDArray[Any],
        levels: list[NDArray[Any]],
        n_words: int,
        damage: Callable[[str], Exception],
    ) -> None: ...
    @property
    def markers(self) -> tuple[int, int, int]: ...
    def find(self, word: bytes) -> int: ...

class Trie(Ngrams):
    def __init__(self, levels: Sequence[Iterable[NDArray[Any]]]) -> None: ...
    def descend(self, depth: int, parents: _Ids, words: _Ids) -> _Ids: ...
    def format(self, words: ArpaWords, depth: int, begin: int, end: int) -> list[memoryview]: ...

class PlainScorer:
    def __init__(self, words: Words, ngrams: Ngrams) -> None: ...
    def score(self, text: object, bos: bool, eos: bool) -> float | None: ...
    def word_scores(
        self, text: object, bos: bool, eos: bool, keys: list[_Key]
    ) -> list[tuple[_Key, float]] | None: ...
    def perplexity(self, text: object, bos: bool, eos: bool) -> float | None: ...
