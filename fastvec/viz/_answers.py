"""What the explorer's page asks of the vectors."""

import unicodedata
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.types import Token
from fastvec.text.tokenizers import printable
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key
from fastvec.vectors.vector_index import VectorIndex, vectors_of
from fastvec.viz._projection import to_plane

Answer = dict[str, Any]

_SUGGESTIONS = 8
_LISTED = 15
_MAPPED = 50


def _bare(text: str) -> str:
    """Without capitals or accents, which people leave out when they search."""
    text = text.strip().replace(" ", "_")
    if text.isascii():
        return text.lower()
    marked = unicodedata.normalize("NFD", text.casefold())
    return "".join(char for char in marked if not unicodedata.combining(char))


def row_number(text: str, count: int) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 12 and int(text) < count else None


class Answers:
    """The page names a key by its row, since not every key survives JSON; or by what was typed."""

    def __init__(self, searchable: KeyedVectors | VectorIndex) -> None:
        self._wv, self._most_similar = vectors_of(searchable), searchable.most_similar

    @cached_property
    def _spellings(self) -> list[str]:
        return [_bare(str(key)) for key in self._wv]

    def overview(self) -> Answer:
        """A map of fairly common words. The commonest of all say little."""
        wv = self._wv
        first = min(100, max(0, len(wv) - _MAPPED))
        keys = wv.index_to_key[first : first + _MAPPED]
        return {"keys": len(wv), "size": wv.vector_size, "map": self._map(keys)}

    def complete(self, text: str) -> Answer:
        start = _bare(text)
        rows = (row for row, each in enumerate(self._spellings) if each.startswith(start))
        keys = [self._wv.index_to_key[row] for row in islice(rows, _SUGGESTIONS * bool(start))]
        exact = [key] if (key := self._key(text)) in self._wv.key_to_index else []
        return {"words": [self._word(key) for key in dict.fromkeys(exact + keys)]}

    def neighbours(self, text: str, row: str) -> Answer:
        number = row_number(row, len(self._wv))
        key = self._key(text) if number is None else self._wv.index_to_key[number]
        found = self._most_similar([key], topn=_MAPPED - 1)
        words = [self._word(each) | {"score": score} for each, score in found[:_LISTED]]
        places = self._map([key, *(each for each, _ in found)])
        return {"word": self._word(key), "words": words, "map": places}

    def analogy(self, a: str, b: str, c: str) -> Answer:
        found = self._most_similar([self._key(b), self._key(c)], [self._key(a)], topn=5)
        return {"words": [self._word(each) | {"score": score} for each, score in found]}

    def _key(self, text: str) -> Token:
        key = typed_key(self._wv, text.strip())
        if key not in self._wv.key_to_index and (bare := _bare(text)) in self._spellings:
            return self._wv.index_to_key[self._spellings.index(bare)]
        return key

    def _word(self, key: Token) -> Answer:
        return {"text": printable(key), "row": inner(self._wv).find(key)}

    def _map(self, keys: list[Token]) -> list[Answer]:
        """Places from 0 to 1."""
        if not keys:
            return []
        points = to_plane(self._wv[keys])
        points -= (points.min(axis=0) + points.max(axis=0)) / 2
        places = 0.5 + points / (np.ptp(points, axis=0) + 1e-12)
        pairs = zip(keys, places.tolist(), strict=True)
        return [self._word(key) | {"x": x, "y": y} for key, (x, y) in pairs]
