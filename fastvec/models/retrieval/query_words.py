"""From a query to the rows of its words, which would otherwise take longer than the search."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

from fastvec._base.types import Text, Token
from fastvec.text.settings import TextSettings
from fastvec.text.tokenizers import Words, is_in_word
from fastvec.vectors.keys import KeyIndex

_BLANKING = bytes(code if is_in_word(chr(code)) else ord(" ") for code in range(256))
_MOST_PIECES = 1 << 16
_LONGEST_REMEMBERED = 1000  # characters of a query, which with that bounds the memory


class QueryWords:
    """Gives the rows of what `TextSettings.tokenize` does, by a shorter way where there is one."""

    def __init__(self, words: KeyIndex, cutting: TextSettings) -> None:
        self._words, self._cutting = words, cutting
        spans_pieces = cutting.phrases.passes or cutting.clean
        self._takes_pieces = cutting.tokenizer.takes_pieces and not spans_pieces
        is_by_words = type(cutting.tokenizer) is Words and self._takes_pieces
        self._takes_ascii = is_by_words and not (cutting.stopwords or cutting.stem)
        self._blanking = _BLANKING.lower() if cutting.lowercase else _BLANKING
        self._keeps_known = not (cutting.phrases.passes or cutting.stem)
        self._of_piece = lru_cache(_MOST_PIECES)(lambda x: _known(words, cutting.split_piece(x)))

    def rows(self, query: Text) -> list[int]:
        """Unknown words are left out."""
        words, cutting = self._words, self._cutting
        if type(query) is str:
            if self._takes_ascii and query.isascii() and "<" not in query:  # <s> is one word
                return _known(words, query.encode().translate(self._blanking).decode().split())
            if self._takes_pieces and len(query) < _LONGEST_REMEMBERED and query.isprintable():
                return list(chain.from_iterable(map(self._of_piece, query.split())))
        elif self._keeps_known and type(query) is list and set(map(type, query)) == {str}:
            rows = _known(words, query)
            if len(rows) == len(query):  # then each token is spelt as the documents' are
                return rows
        return _known(words, cutting.tokenize(query))


def _known(words: KeyIndex, tokens: Iterable[Token]) -> list[int]:
    return [row for row in map(words.find, tokens) if row is not None]
