"""From a query to the rows of its words, which would otherwise take longer than the search."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import cast

from fastvec._base.types import Text, Token
from fastvec.text.settings import TextSettings
from fastvec.vectors.keys import KeyIndex

_MOST_PIECES = 1 << 16
_LONGEST_REMEMBERED = 1000  # characters of a query, which with that bounds the memory


class QueryWords:
    """As a `Corpus` does, it cuts each distinct piece between spaces only once."""

    def __init__(self, words: KeyIndex, cutting: TextSettings) -> None:
        def rows_of(tokens: Iterable[Token]) -> list[int]:
            return [row for row in map(words.find, tokens) if row is not None]

        self._of_text = lambda text: rows_of(cutting.tokenize(text))
        self._of_piece = lru_cache(_MOST_PIECES)(lambda piece: rows_of(cutting.split_piece(piece)))
        spans_pieces = cutting.phrases.passes or cutting.clean
        self._takes_pieces = cutting.tokenizer.takes_pieces and not spans_pieces

    def rows(self, query: Text) -> list[int]:
        """Unknown words are left out."""
        is_plain = type(query) is str and len(query) < _LONGEST_REMEMBERED and query.isprintable()
        if is_plain and self._takes_pieces:
            return list(chain.from_iterable(map(self._of_piece, cast(str, query).split())))
        return self._of_text(query)
