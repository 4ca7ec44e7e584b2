"""How text becomes tokens."""

import copy
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, Self, TypeAlias

from numpy.typing import NDArray

from fastvec.corpus.phrase_table import PhraseTable
from fastvec.corpus.stopwords import ENGLISH
from fastvec.errors import CorpusError, SettingError
from fastvec.formats.native import NativeFile, blaming
from fastvec.settings import OneOf, yes_or_no

Token: TypeAlias = str | int
Text: TypeAlias = str | Iterable[Token]
Texts: TypeAlias = Iterable[Text] | str
Splitter: TypeAlias = Callable[[str], Iterable[Token]]

TOKENIZERS = ("whitespace", "words")
_CUSTOM = "custom"
_RESERVED = ("<s>", "</s>", "<unk>")  # of language models
_BOM = "\ufeff"
_PIECE = re.compile("[^ \t-\r\0]+")  # as the native scanner cuts them
_WORD = re.compile(r"\w\S*")


class _BlankNonWords(dict[int, int | None]):
    """A `str.translate` table, filled as it is used. Python's `\\w` would drop combining marks."""

    def __missing__(self, code: int) -> int | None:
        char = chr(code)
        in_word = char.isalnum() or char in "_\u200c\u200d" or unicodedata.category(char)[0] == "M"
        is_soft_hyphen = char == "\xad"
        self[code] = None if is_soft_hyphen else code if in_word else ord(" ")
        return self[code]


_BLANK_NON_WORDS = _BlankNonWords()


def printable(token: object) -> str:
    """Tokens come from files, so their control characters are shown and never obeyed."""
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else ascii(char)[1:-1]
        for char in str(token)
    )


def check_splitter(tokenizer: Splitter | None) -> None:
    """For `load`, where a built-in tokeniser comes from the file."""
    if tokenizer is not None and not callable(tokenizer):
        raise SettingError(f"tokenizer must be the callable used in training, not {tokenizer!r}")


class Tokenizer:
    """A corpus's text settings. Models and vectors keep them, to apply to later texts."""

    def __init__(
        self,
        tokenizer: str | Splitter = "whitespace",
        lowercase: bool = False,
        stopwords: Iterable[Token] | str | None = None,
    ) -> None:
        self._splitter = tokenizer if callable(tokenizer) else None
        self.name = _CUSTOM if self._splitter else OneOf(TOKENIZERS)("tokenizer", tokenizer)
        self.lowercase = yes_or_no("lowercase", lowercase)
        if isinstance(stopwords, str) and stopwords == "english":
            stopwords = ENGLISH
        if stopwords is not None and (
            isinstance(stopwords, str) or not isinstance(stopwords, Iterable)
        ):
            raise SettingError(
                f"stopwords must be a collection of words or 'english', not {stopwords!r}"
            )
        self.stopwords = frozenset(map(self._normalize, () if stopwords is None else stopwords))
        self.phrases = PhraseTable()
        # "words" cuts a stop word such as don't in two. The parts are dropped only together.
        self._cut_stopwords = {tuple(self._words(str(word))) for word in self.stopwords}

    @property
    def is_custom(self) -> bool:
        return self.name == _CUSTOM

    def __call__(self, text: str | Iterable[Token]) -> list[Token]:
        """Tokenise a text, or normalise tokens that are already cut."""
        if isinstance(text, str) and not self.is_custom:
            parts = map(self.split_piece, _PIECE.findall(text))
            return self.phrases.join([token for part in parts for token in part])
        if isinstance(text, bytes | dict) or not isinstance(text, Iterable):
            raise CorpusError(f"expected a text or a list of tokens, not {text!r:.50}")
        tokens = self.split_document(text) if isinstance(text, str) else text
        return self.phrases.join([kept for token in tokens for kept in self.keep_token(token)])

    def with_phrases(self, phrases: PhraseTable) -> Self:
        result = copy.copy(self)
        result.phrases = phrases
        return result

    def cuts_like(self, other: Self) -> bool:
        return self.describe() == other.describe() and self.phrases.passes == other.phrases.passes

    def split_document(self, text: str) -> Iterable[Token]:
        """Run the user's own tokeniser."""
        if self._splitter is None:
            raise SettingError(
                "this was trained with a tokenizer of your own, which is not saved; "
                "pass it to load() again as tokenizer=, or give a list of tokens"
            )
        tokens = self._splitter(text)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise SettingError(f"tokenizer must return a list of tokens, not {tokens!r:.50}")
        return tokens

    def split_piece(self, piece: str) -> list[str]:
        """The tokens in a run of characters that has no ASCII white space."""
        if self.name == "words" and piece.lstrip(_BOM) not in _RESERVED:
            tokens = self._words(piece)
            if len(tokens) > 1 and tuple(tokens) in self._cut_stopwords:
                return []
        else:
            # Files that were joined with `cat` have a byte order mark at each seam.
            token = self._fold(piece.lstrip(_BOM))
            tokens = [token] if token else []
        return (
            [token for token in tokens if token not in self.stopwords] if self.stopwords else tokens
        )

    def split_plain(self, pieces: str) -> list[str] | None:
        """The same for many pieces that each end in a space, if each is sure to be one token."""
        if self.name == "words" or self.stopwords or _BOM in pieces:
            return None
        tokens = self._fold(pieces).split(" ")[:-1]
        return tokens if all(tokens) else None

    def keep_token(self, token: Token) -> list[Token]:
        """A token that is already cut, normalised; or nothing, if it is dropped."""
        token = self._normalize(token)
        return [] if token == "" or token in self.stopwords else [token]

    def _normalize(self, token: object) -> Token:
        if isinstance(token, str):
            return self._fold(str(token))
        if isinstance(token, numbers.Integral) and not isinstance(token, bool):
            return int(token)
        raise CorpusError(f"a token must be a string or an integer, not {token!r:.50}")

    def _words(self, piece: str) -> list[str]:
        return _WORD.findall(self._fold(piece.translate(_BLANK_NON_WORDS)))

    def _fold(self, text: str) -> str:
        if self.lowercase:
            text = text.lower()
        return unicodedata.normalize("NFC", text) if self.name == "words" else text

    def describe(self) -> dict[str, Any]:
        stopwords = sorted(self.stopwords, key=repr)
        return {"tokenizer": self.name, "lowercase": self.lowercase, "stopwords": stopwords}

    def arguments(self) -> dict[str, Any]:
        """Those of a `Corpus` that cuts text the same way, phrases apart."""
        return self.describe() | ({"tokenizer": self.split_document} if self.is_custom else {})

    def tensors(self) -> dict[str, NDArray[Any]]:
        return self.phrases.tensors()

    @classmethod
    def from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        with blaming(file.name):
            description = file.description["text"]
            name = description["tokenizer"]
            tokenizer = splitter or ("whitespace" if name == _CUSTOM else name)
            restored = cls(tokenizer, description["lowercase"], description["stopwords"])
        if name == _CUSTOM:
            restored.name = _CUSTOM
        return restored.with_phrases(PhraseTable.from_native(file))
