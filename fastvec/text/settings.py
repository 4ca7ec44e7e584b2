"""How a corpus's text became tokens. Models and vectors keep this, to apply to later texts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from fastvec._base.facade import inner
from fastvec._base.settings import is_key, is_several, yes_or_no
from fastvec._base.types import Splitter, Tensors, Text, Token
from fastvec._pickles import AsFile
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.text.phrase_table import NO_PHRASES, PhraseTable
from fastvec.text.stopwords import ENGLISH_STOPWORDS
from fastvec.text.subwords import SubwordRule, SubwordTokenizer
from fastvec.text.tokenizers import FIRST_RULES, TOKENIZERS, Custom, Tokenizer, as_tokenizer

_PIECE = re.compile("[^ \t-\r\0]+")  # as the native scanner cuts them
# Beside one of these, "english" is meant as a word.
_LANGUAGES = re.compile(
    "arabic|chinese|danish|dutch|finnish|french|german|greek|hindi|italian|japanese|korean|latin|"
    "norwegian|polish|portuguese|russian|spanish|swedish|turkish"
)
_ENGLISH_REMEDY = "to add to the built-in list, give stopwords=[*fastvec.ENGLISH_STOPWORDS, ...]"


class _Accepted(frozenset[Token]):
    """Stop words that have had their warning, as a model's have."""


def accepted_stopwords(words: Iterable[Token], lowercase: bool, remedy: str) -> frozenset[Token]:
    """Warn, for the last time, if "english" among them seems to stand for the built-in list."""
    accepted = _Accepted(words)
    folded = {str(word).lower() if lowercase else str(word) for word in accepted}
    is_meant = "the" in folded or any(map(_LANGUAGES.fullmatch, folded))
    if "english" in folded and not is_meant:
        warn(f"in a list of stop words, 'english' is only that word; {remedy}")
    return accepted


def as_line(tokens: list[Any]) -> str | None:
    """The tokens with spaces between, if they are strings that hold no white space or oddity."""
    try:
        line = " ".join(tokens)
    except TypeError:
        return None
    return line if line.isprintable() and line.count(" ") < len(tokens) else None


@dataclass(frozen=True, eq=False, repr=False)
class TextSettings:
    kind: ClassVar = "text"

    tokenizer: Tokenizer = TOKENIZERS["whitespace"]
    lowercase: bool = False
    stopwords: frozenset[Token] = frozenset()
    phrases: PhraseTable = NO_PHRASES

    @classmethod
    def of(
        cls, tokenizer: Any = "whitespace", lowercase: bool = False, stopwords: Any = None
    ) -> Self:
        """From the arguments of `Corpus`."""
        if type(tokenizer) is SubwordTokenizer:  # a subclass may cut its own way, as any callable
            tokenizer = inner(tokenizer)
        plain = cls(as_tokenizer(tokenizer), yes_or_no("lowercase", lowercase))
        if isinstance(stopwords, str) and stopwords == "english":
            stopwords = ENGLISH_STOPWORDS
        if stopwords is not None and not is_several(stopwords):
            raise SettingError(
                f"stopwords must be a collection of words or 'english', not {stopwords!r}"
            )
        folded = frozenset(map(plain.normalized, () if stopwords is None else stopwords))
        if not isinstance(stopwords, _Accepted):
            accepted_stopwords(folded, plain.lowercase, _ENGLISH_REMEDY)
        return replace(plain, stopwords=folded)

    def arguments(self) -> dict[str, Any]:
        """The inverse of `of`, which leaves out the phrases."""
        return self.describe() | {
            "tokenizer": self.tokenizer,
            "stopwords": _Accepted(self.stopwords),
        }

    def describe(self) -> dict[str, Any]:
        name, stopwords = self.tokenizer.name, sorted(self.stopwords, key=repr)
        return {"tokenizer": name, "lowercase": self.lowercase, "stopwords": stopwords}

    def splits_like(self, other: Self) -> bool:
        """Whether any text has the same tokens by both, before phrases are joined."""
        is_same_rule = self.tokenizer.rule == other.tokenizer.rule
        return is_same_rule and (self.lowercase, self.stopwords) == (
            other.lowercase,
            other.stopwords,
        )

    def cuts_like(self, other: Self) -> bool:
        """But for corrections to a rule, which touch few words."""
        return self.describe() == other.describe() and self.phrases.passes == other.phrases.passes

    def tokenize(self, text: Text) -> list[Token]:
        """Cut a text, or normalise tokens that are already cut."""
        if isinstance(text, str) and self.tokenizer.takes_pieces:
            return self.phrases.join(self._split_pieces(text))
        if isinstance(text, bytes | dict) or not isinstance(text, Iterable):
            raise CorpusError(f"expected a text or a list of tokens, not {text!r:.50}")
        tokens = list(self.tokenizer.split(text, self.lowercase) if isinstance(text, str) else text)
        line = as_line(tokens)
        if line is None or (kept := self.split_plain(line + " ")) is None:
            kept = [each for token in tokens for each in self.keep_token(token)]
        return self.phrases.join(kept)

    def _split_pieces(self, text: str) -> list[Token]:
        pieces = text.split() if text.isprintable() else _PIECE.findall(text)
        if (tokens := self.split_plain(" ".join([*pieces, ""]))) is not None:
            return tokens
        return [token for part in map(self.split_piece, pieces) for token in part]

    def split_plain(self, pieces: str) -> list[Any] | None:
        """The tokens of pieces that each end in a space, if each is sure to be one token."""
        return None if self.stopwords else self.tokenizer.split_plain(pieces, self.lowercase)

    def split_piece(self, piece: str) -> Sequence[Token]:
        """The tokens in a run of characters that has no ASCII white space."""
        tokens: Any = self.tokenizer.split(piece, self.lowercase)
        if not self.stopwords:
            return tokens  # type: ignore[no-any-return]
        if len(tokens) > 1 and tuple(tokens) in self._cut_stopwords:
            return []
        return [token for token in tokens if token not in self.stopwords]

    @cached_property
    def _cut_stopwords(self) -> set[tuple[Token, ...]]:
        """A stop word such as don't may be cut in two. The parts are dropped only together."""
        return {tuple(self.tokenizer.split(str(word), self.lowercase)) for word in self.stopwords}

    def keep_token(self, token: Token) -> list[Token]:
        """A token that is already cut, normalised; or nothing, if it is dropped."""
        token = self.normalized(token)
        return [] if token == "" or token in self.stopwords else [token]

    def normalized(self, token: Any) -> Token:
        if isinstance(token, str):
            return self.tokenizer.fold(str(token), self.lowercase)
        if not is_key(token):
            raise CorpusError(f"a token must be a string or an integer, not {token!r:.50}")
        return int(token)

    def contents(self, kind: str = kind, tensors: Tensors | None = None) -> NativeFile:
        """Every kind of native file starts from this."""
        description = {"text": self.describe() | {"rule": self.tokenizer.rule}}
        own = self.tokenizer.tensors() | self.phrases.tensors()
        return NativeFile(kind, description, own | (tensors or {}))

    def unsaved(self) -> dict[str, Any]:
        """The arguments of `read` that no file can hold."""
        return {"tokenizer": getattr(self.tokenizer, "splitter", None)}

    @classmethod
    def read(cls, file: NativeFile, tokenizer: Splitter | None) -> Self:
        with as_damage_to(file.name):
            saved = file.description["text"]
            name, stopwords = saved["tokenizer"], _Accepted(saved["stopwords"])
            rule = saved.get("rule", FIRST_RULES.get(name, name))
            has_subwords = name.startswith(SubwordRule.kind)
            if tokenizer:
                rule = tokenizer
            elif name == Custom.name:
                rule = Custom(None)
            elif has_subwords:
                rule = SubwordRule.read(file)
            plain = cls.of(rule, saved["lowercase"], stopwords)
        if has_subwords and plain.tokenizer.name not in (name, Custom.name):
            warn(f"{file.name} holds another SubwordTokenizer, so its words may not match")
        return replace(plain, phrases=PhraseTable.read(file))

    def __reduce__(self) -> tuple[Any, ...]:
        """The gensim adapter's pickles hold one by itself."""
        return AsFile(self).__reduce__()

    def __deepcopy__(self, memo: object) -> Self:
        return self
