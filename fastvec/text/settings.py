"""How a corpus's text became tokens. Models and vectors keep this, to apply to later texts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from typing import Any, ClassVar, Self

from fastvec._base.facade import inner
from fastvec._base.settings import is_key, is_several, yes_or_no
from fastvec._base.types import Splitter, Tensors, Text, Token
from fastvec._pickles import AsFile
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor
from fastvec.text.cleaning import checked_cleanings, cleaned
from fastvec.text.frequent import Frequent
from fastvec.text.patterns import Pattern
from fastvec.text.phrase_table import NO_PHRASES, PhraseTable
from fastvec.text.prose import Prose
from fastvec.text.rules import FIRST_RULES, TOKENIZERS, as_tokenizer
from fastvec.text.stems import Stemmed, checked_language, stems
from fastvec.text.stopwords import stopwords as stopwords_of
from fastvec.text.subwords import SubwordRule, SubwordTokenizer
from fastvec.text.tokenizers import PIECE_END, Custom, Tokenizer

_STEPS = "text.steps"  # a tensor, with all that the first release lacked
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


def check_text(text: object) -> None:
    if isinstance(text, bytes | dict) or not isinstance(text, Iterable):
        raise CorpusError(f"expected a text or a list of tokens, not {text!r:.50}")


def as_line(tokens: list[Any]) -> str | None:
    """The tokens with spaces between, if they are strings that hold no white space or oddity."""
    try:
        line = " ".join(tokens)
    except TypeError:
        return None
    return line if line.isprintable() and line.count(" ") < len(tokens) else None


@dataclass(frozen=True, eq=False, repr=False)
class TextSettings:
    """A text is cleaned and cut; it loses its stop words, is stemmed and loses its frequent words;
    and then its phrases are joined."""

    kind: ClassVar = "text"

    tokenizer: Tokenizer = TOKENIZERS["whitespace"]
    lowercase: bool = False
    stopwords: frozenset[Token] = frozenset()
    phrases: PhraseTable = NO_PHRASES
    clean: tuple[str, ...] = ()
    stem: str | None = None
    frequent: Frequent = Frequent()

    @classmethod
    def of(
        cls,
        tokenizer: Any = "whitespace",
        lowercase: bool = False,
        stopwords: Any = None,
        clean: Any = None,
        token_pattern: Any = None,
        stem: str | None = None,
        max_df: Any = None,
    ) -> Self:
        """From the arguments of `Corpus`."""
        if type(tokenizer) is SubwordTokenizer:  # a subclass may cut its own way, as any callable
            tokenizer = inner(tokenizer)
        if token_pattern is not None:
            if tokenizer != "whitespace":
                raise SettingError("token_pattern is a tokenizer itself, so give only one of them")
            tokenizer = Pattern(token_pattern)
        if stem and isinstance(tokenizer, SubwordRule):
            raise SettingError("stem is for whole words, not for those of a SubwordTokenizer")
        plain = cls(as_tokenizer(tokenizer), yes_or_no("lowercase", lowercase))
        if isinstance(stopwords, str):
            stopwords = _Accepted(stopwords_of(stopwords))
        if stopwords is not None and not is_several(stopwords):
            raise SettingError(
                f"stopwords must be a collection of words or a language, not {stopwords!r}"
            )
        folded = frozenset(map(plain.normalized, () if stopwords is None else stopwords))
        if not isinstance(stopwords, _Accepted):
            accepted_stopwords(folded, plain.lowercase, _ENGLISH_REMEDY)
        return replace(
            plain,
            stopwords=folded,
            clean=checked_cleanings(clean),
            stem=checked_language(stem),
            frequent=Frequent.of(max_df),
        )

    def arguments(self) -> dict[str, Any]:
        """The inverse of `of`, which leaves out the phrases."""
        return {
            "tokenizer": self.tokenizer,
            "lowercase": self.lowercase,
            "stopwords": _Accepted(self.stopwords),
            "clean": self.clean,
            "token_pattern": None,
            "stem": self.stem,
            "max_df": self.frequent,
        }

    def describe(self) -> dict[str, Any]:
        return self._first_steps() | self._later_steps()

    def _first_steps(self) -> dict[str, Any]:
        name, stopwords = self.tokenizer.name, sorted(self.stopwords, key=repr)
        return {"tokenizer": name, "lowercase": self.lowercase, "stopwords": stopwords}

    def _later_steps(self) -> dict[str, Any]:
        """Only those that are in use."""
        words = sorted(self.frequent.words, key=repr)
        steps = {
            "clean": list(self.clean),
            "stem": self.stem,
            "max_df": self.frequent.max_df,
            "frequent_words": words,
        }
        return {name: value for name, value in steps.items() if value}

    @property
    def word_rules(self) -> tuple[object, ...]:
        """All that decides the tokens of a clean text, before phrases are joined."""
        return self.tokenizer.rule, self.lowercase, self.stopwords, self.stem, self.frequent.words

    def splits_like(self, other: Self) -> bool:
        """Whether any text has the same tokens by both, before phrases are joined."""
        return self.word_rules == other.word_rules and self.clean == other.clean

    def cuts_like(self, other: Self) -> bool:
        """But for corrections to a rule, which touch few words."""
        return self.describe() == other.describe() and self.phrases.passes == other.phrases.passes

    def tokenize(self, text: Text) -> list[Token]:
        """Cut a text, or normalise tokens that are already cut."""
        if isinstance(text, str):
            text = self.cleaned(text)
            is_by_pieces = self.tokenizer.takes_pieces
            tokens = (
                self._split_pieces(text)
                if is_by_pieces
                else self.keep_tokens(self.tokenizer.split(text, self.lowercase))
            )
        else:
            check_text(text)
            tokens = (self.for_stems if isinstance(text, Stemmed) else self).keep_tokens(text)
        return self.marked(self.phrases.join(tokens))

    def marked(self, tokens: list[Token]) -> list[Token]:
        """Finished tokens, which may come back as a text."""
        return Stemmed(tokens) if self.stem else tokens

    @cached_property
    def for_stems(self) -> Self:
        """For tokens that are stemmed already. A stem may look like a stop word, as "will" does."""
        return replace(self, stem=None, stopwords=frozenset()) if self.stem else self

    def cleaned(self, text: str) -> str:
        """One document."""
        if not self.clean:
            return text
        data = text.encode(errors="surrogatepass")
        return self.cleaned_bytes(data, has_lines=False).decode(errors="surrogatepass")

    def legible(self, text: str) -> str:
        """To show a person: without the markup that these settings take out, but with its links."""
        return _HTML_ALONE.cleaned(text) if "html" in self.clean else text

    def cleaned_bytes(self, text: bytes, *, has_lines: bool) -> bytes:
        return cleaned(text, self.clean, self.tokenizer.spared, has_lines) if self.clean else text

    def keep_tokens(self, given: Iterable[Any]) -> list[Token]:
        """`keep_token` for many."""
        line = as_line(tokens := list(given))
        if line is None or (kept := self.tokenizer.split_plain(line + " ", self.lowercase)) is None:
            return self._sifted([each for each in map(self.normalized, tokens) if each != ""])
        return self._sifted(kept)

    def _split_pieces(self, text: str) -> list[Token]:
        pieces = text.split() if text.isprintable() else _PIECE.findall(text)
        line = " ".join([*pieces, ""])
        if (tokens := self.tokenizer.split_plain(line, self.lowercase)) is not None:
            return self._sifted(tokens)
        if (tokens := self.split_marked(line)) is not None:
            return [token for token in tokens if token != PIECE_END]
        return [token for part in map(self.split_piece, pieces) for token in part]

    def split_plain(self, pieces: str) -> list[Any] | None:
        """The tokens of pieces that each end in a space, if each is sure to be one token."""
        return None if self._sifts else self.tokenizer.split_plain(pieces, self.lowercase)

    def split_marked(self, pieces: str) -> list[Any] | None:
        """Their tokens with `PIECE_END` after those of each, if they can be cut all at once."""
        if self._cut_stopwords or PIECE_END in self.stopwords or PIECE_END in self.frequent.words:
            return None
        tokens = self.tokenizer.split_marked(pieces, self.lowercase)
        return None if tokens is None else self._sifted(tokens)

    def split_piece(self, piece: str) -> Sequence[Token]:
        """The tokens in a run of characters that has no ASCII white space."""
        tokens: Any = self.tokenizer.split(piece, self.lowercase)
        if not self._sifts:
            return tokens  # type: ignore[no-any-return]
        if len(tokens) > 1 and tuple(tokens) in self._cut_stopwords:
            return []
        return self._sifted(tokens)

    @cached_property
    def _cut_stopwords(self) -> set[tuple[Token, ...]]:
        """A stop word such as don't may be cut in two. The parts are dropped only together."""
        cut = (tuple(self.tokenizer.split(str(word), self.lowercase)) for word in self.stopwords)
        return {parts for parts in cut if len(parts) > 1}

    def keep_token(self, token: Token) -> list[Token]:
        """A token that is already cut, normalised; or nothing, if it is dropped."""
        token = self.normalized(token)
        return [] if token == "" else self._sifted([token]) if self._sifts else [token]

    @cached_property
    def _sifts(self) -> bool:
        return bool(self.stopwords or self.stem or self.frequent.words)

    def _sifted(self, tokens: list[Any]) -> list[Token]:
        if stopwords := self.stopwords:
            tokens = [token for token in tokens if token not in stopwords]
        if self.stem:
            tokens = stems(tokens, self.stem, self.tokenizer.spared)
        if frequent := self.frequent.words:
            tokens = [token for token in tokens if token not in frequent]
        return tokens

    def normalized(self, token: Any) -> Token:
        if isinstance(token, str):
            return self.tokenizer.fold(str(token), self.lowercase)
        if not is_key(token):
            raise CorpusError(f"a token must be a string or an integer, not {token!r:.50}")
        return int(token)

    def contents(self, kind: str = kind, tensors: Tensors | None = None) -> NativeFile:
        """Every kind of native file starts from this."""
        description = {"text": self._first_steps() | {"rule": self.tokenizer.rule}}
        own = self.tokenizer.tensors() | self.phrases.tensors()
        if (steps := self._later_steps()) or isinstance(self.tokenizer, Prose | Pattern):
            own[_STEPS] = json_tensor(steps)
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
            elif name.startswith(Pattern.prefix):
                rule = Pattern(name.removeprefix(Pattern.prefix))
            steps = file.decoded(_STEPS) if _STEPS in file.tensors else {}
            words = frozenset(steps.get("frequent_words", ()))
            frequent = Frequent(Frequent.of(steps.get("max_df")).max_df, words)
            plain = cls.of(rule, saved["lowercase"], stopwords, steps.get("clean"), max_df=frequent)
            stem = steps.get("stem") and str(steps["stem"])  # unchecked, to open without PyStemmer
        if has_subwords and plain.tokenizer.name not in (name, Custom.name):
            warn(f"{file.name} holds another SubwordTokenizer, so its words may not match")
        return replace(plain, stem=stem, phrases=PhraseTable.read(file))

    def __reduce__(self) -> tuple[Any, ...]:
        """The gensim adapter's pickles hold one by itself."""
        return AsFile(self).__reduce__()

    def __deepcopy__(self, memo: object) -> Self:
        return self


_HTML_ALONE = TextSettings(clean=("html",))

# The arguments of `Corpus` that say how text is cut, and their defaults.
CUTTING = {name: each.default for name, each in signature(TextSettings.of).parameters.items()}
