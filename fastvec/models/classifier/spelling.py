"""From a text, cut by any settings, to the bytes that the native code splits at white space."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import tee
from typing import Any, cast

import numpy as np

from fastvec._base.types import Mask, Token
from fastvec._core import text_bytes
from fastvec.text.blocks import as_document
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.text.tokenizers import Tokenizer

END_OF_TEXT = b"</s>"
LABEL_PREFIX = "__label__"

_SEPARATORS = bytes.maketrans(b" \t\n\v\f\r\0", b"_" * 7)
_PIECES_KEPT = 1 << 17


def spelling(token: Token) -> bytes:
    """fastText's words hold no white space, so a token such as "red wine" is known as red_wine."""
    return text_bytes(str(token)).translate(_SEPARATORS)


def spellings(tokens: list[Token]) -> list[bytes]:
    """The same for many, of which usually none needs a change."""
    with suppress(TypeError, UnicodeEncodeError):
        joined = " ".join(cast(list[str], tokens)).encode()
        if joined.translate(_SEPARATORS).count(b"_") - joined.count(b"_") == len(tokens) - 1:
            return joined.split(b" ")
    return list(map(spelling, tokens))


def spelt_texts(stream: Stream, is_left_out: Mask | None = None) -> Iterator[bytes]:
    words = np.array(spellings(stream.vocabulary.words), object)
    if is_left_out is not None:
        words[is_left_out] = b""
    return (b" ".join(words[stream.document(number)]) for number in range(stream.n_documents))


def decoded(spelt: bytes) -> str:
    return spelt.decode(errors="surrogateescape")


def is_plain(settings: TextSettings) -> bool:
    return settings.cuts_like(TextSettings())


class SparingLabels(Tokenizer):
    """Another tokeniser, but labels stay as they are written."""

    def __init__(self, other: Tokenizer, prefix: str) -> None:
        self._other, self.spared = other, prefix
        self._label = re.compile(rf"(?<![^\s\ufeff])({re.escape(prefix)}\S*)\s*", re.ASCII)
        self.name, self.takes_pieces = other.name, other.takes_pieces

    def split(self, text: str, lowercase: bool) -> Iterable[Any]:
        labels, rest = self._parted(text)
        return [*labels, *self._other.split(rest, lowercase)] if rest else labels

    def split_all(
        self, texts: Iterable[str], lowercase: bool, n_threads: int
    ) -> Iterator[Iterable[Any]]:
        ours, theirs = tee(map(self._parted, texts))
        words = self._other.split_all((rest for _, rest in theirs), lowercase, n_threads)
        return ([*labels, *own] for (labels, _), own in zip(ours, words, strict=True))

    def _parted(self, text: str) -> tuple[list[str], str]:
        if self.spared not in text:
            return [], text
        return self._label.findall(text), self._label.sub("", text).lstrip("\ufeff")

    def fold(self, token: str, lowercase: bool) -> str:
        return token if token.startswith(self.spared) else self._other.fold(token, lowercase)

    def split_plain(self, pieces: str, lowercase: bool) -> list[str] | None:
        return None if self.spared in pieces else self._other.split_plain(pieces, lowercase)

    def split_marked(self, pieces: str, lowercase: bool) -> list[str] | None:
        return None if self.spared in pieces else self._other.split_marked(pieces, lowercase)


def sparing_labels(settings: TextSettings, prefix: str) -> TextSettings:
    if is_plain(settings):
        return settings
    return replace(settings, tokenizer=SparingLabels(settings.tokenizer, prefix))


class Speller(dict[bytes, bytes]):
    """Call it with a text or its tokens. It remembers what it has made of each piece of text."""

    def __init__(self, settings: TextSettings, label_prefix: str) -> None:
        self.is_plain, self._settings = is_plain(settings), sparing_labels(settings, label_prefix)
        self._once_clean = replace(self._settings, clean=())
        self._goes_by_pieces = settings.tokenizer.takes_pieces and not settings.phrases.passes

    def __call__(self, text: Any) -> str | bytes:
        if not isinstance(text, str | bytes):
            text = as_document(text)
        if not isinstance(text, str | bytes):
            return _joined(self._settings, text)
        if self.is_plain:
            return text
        if self._goes_by_pieces:
            clean = self._settings.cleaned_bytes(text_bytes(text), has_lines=False)
            return b" ".join(map(self.__getitem__, clean.split()))
        return _joined(self._settings, decoded(text) if isinstance(text, bytes) else text)

    def __missing__(self, piece: bytes) -> bytes:
        if len(self) >= _PIECES_KEPT:
            self.clear()
        self[piece] = spelt = _joined(self._once_clean, decoded(piece))
        return spelt


def _joined(settings: TextSettings, text: Any) -> bytes:
    return b" ".join(map(spelling, settings.tokenize(text)))
