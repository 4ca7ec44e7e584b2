"""The rules by which a text is cut into tokens."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Protocol

from fastvec._base.types import Splitter, Tensors, Token
from fastvec.errors import SettingError

BOM = "\ufeff"  # files that were joined with `cat` have one at each seam
RESERVED = ("<s>", "</s>", "<unk>")  # of language models
PIECE_END = "\0"  # which no piece holds
_WORD = re.compile(r"\w\S*")


class Tokenizer(Protocol):
    """A built-in one is listed in `TOKENIZERS`, and files name it."""

    name: str
    takes_pieces: bool = True  # `split` gets each run between ASCII white space, not the document
    spared: str = ""  # no step changes a token that starts with this, such as a classifier's label

    @property
    def rule(self) -> str:
        """What `tokenizer=` calls it. A corrected rule keeps the `name`, and the old one stays."""
        return self.name

    def split(self, text: str, lowercase: bool) -> Iterable[Any]:
        """The tokens of a piece, folded; or those of a document, which are folded later."""

    def split_all(
        self, texts: Iterable[str], lowercase: bool, n_threads: int
    ) -> Iterable[Iterable[Any]]:
        """`split` for each of some documents."""
        return (self.split(text, lowercase) if text else () for text in texts)

    def fold(self, token: str, lowercase: bool) -> str:
        """The spelling that a token is known by, however it was cut."""
        return token.lower() if lowercase else token

    def split_plain(self, pieces: str, lowercase: bool) -> list[str] | None:
        """`split` for many pieces that each end in a space, if each is sure to be one token."""
        return None

    def split_marked(self, pieces: str, lowercase: bool) -> list[str] | None:
        """Likewise with `PIECE_END` after each piece's tokens, if that is faster than `split`."""
        return None

    def tensors(self) -> Tensors:
        """What a file must hold besides the name."""
        return {}


class Whitespace(Tokenizer):
    name = "whitespace"

    def split(self, text: str, lowercase: bool) -> list[str]:
        token = text.lstrip(BOM)
        return [token.lower() if lowercase else token] if token else []

    def split_plain(self, pieces: str, lowercase: bool) -> list[str] | None:
        tokens = self.fold(pieces, lowercase).split(" ")[:-1]
        return tokens if BOM not in pieces and all(tokens) else None


def is_in_word(char: str) -> bool:
    """Python's `\\w` would drop combining marks."""
    return char.isalnum() or char in "_\u200c\u200d" or unicodedata.category(char)[0] == "M"


class _BlankNonWords(dict[int, int | None]):
    """A `str.translate` table, filled as it is used."""

    def __missing__(self, code: int) -> int | None:
        char = chr(code)
        is_soft_hyphen = char == "\xad"
        self[code] = None if is_soft_hyphen else code if is_in_word(char) else ord(" ")
        return self[code]


class FirstWords(Tokenizer):
    """The rule of files that name none, whose words may hold the dot that `Words` takes out."""

    name, rule = "words", "words-v1"
    _blanks = _BlankNonWords()

    def split(self, text: str, lowercase: bool) -> list[str]:
        if text.lstrip(BOM) in RESERVED:
            return [text.lstrip(BOM)]
        return _WORD.findall(self.fold(text.translate(self._blanks), lowercase))

    def fold(self, token: str, lowercase: bool) -> str:
        return unicodedata.normalize("NFC", token.lower() if lowercase else token)


class Words(FirstWords):
    rule = "words"

    def fold(self, token: str, lowercase: bool) -> str:
        # `lower` makes an i and a combining dot of İ, whose small letter is the plain i.
        small = token.lower().replace("i\u0307", "i") if lowercase else token
        return unicodedata.normalize("NFC", small)


class Custom(Tokenizer):
    """The user's own callable. No file holds it, so a loaded model may lack it."""

    name, takes_pieces = "custom", False

    def __init__(self, splitter: Splitter | None) -> None:
        self.splitter = splitter

    def split(self, text: str, lowercase: bool) -> Iterable[Token]:
        if self.splitter is None:
            raise SettingError(
                "this was trained with a tokenizer of your own, which is not saved; "
                "pass it to load() again as tokenizer=, or give a list of tokens"
            )
        tokens = self.splitter(text)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise SettingError(f"tokenizer must return a list of tokens, not {tokens!r:.50}")
        return tokens


def check_splitter(tokenizer: Splitter | None) -> None:
    """For `load`, where a built-in tokeniser comes from the file."""
    if tokenizer is not None and not callable(tokenizer):
        raise SettingError(
            "tokenizer must be the callable used in training, or a SubwordTokenizer, "
            f"not {tokenizer!r}"
        )


def printable(token: object) -> str:
    """Tokens come from files, so their control characters are shown and never obeyed."""
    joiners = "\u200c\u200d"  # which are part of Persian and Indic spelling
    return "".join(c if c.isprintable() or c in joiners else ascii(c)[1:-1] for c in str(token))
