from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Ids = NDArray[np.uint32]
_Longs = NDArray[np.int64]
_Floats = NDArray[np.float32]

START: int
UNKNOWN: int
END: int
ABSENT: int
MAX_ORDER: int

def frame_sentences(
    tokens: _Ids, offsets: _Longs, starts: _Longs, units: _Ids, separator: int, keeps_empty: bool
) -> tuple[_Ids, _Longs]: ...

class ArpaWords:
    def __init__(self, spellings: list[bytes]) -> None: ...
    def parse(self, text: bytes, order: int) -> tuple[_Ids, _Floats, _Floats, int]: ...

class Trie:
    def __init__(self, levels: Sequence[Iterable[NDArray[Any]]]) -> None: ...
    def descend(self, depth: int, parents: _Ids, words: _Ids) -> _Ids: ...
    def score(self, text: _Ids, begin: int, end: int, scores: _Floats) -> None: ...
    def format(self, words: ArpaWords, depth: int, begin: int, end: int) -> list[memoryview]: ...
