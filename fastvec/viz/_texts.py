"""The texts of a model's documents, and the parts of them that the explorer shows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

from fastvec._base.settings import is_several
from fastvec._base.types import Token
from fastvec.errors import SettingError
from fastvec.text.blocks import is_missing
from fastvec.text.lines import uncut_texts
from fastvec.text.prose import ONE_A_TOKEN
from fastvec.text.settings import TextSettings
from fastvec.text.stems import stems
from fastvec.text.stopwords import ENGLISH_CONNECTORS
from fastvec.text.tokenizers import printable

LONGEST = 100_000  # characters of a document that are shown
_EXCERPT = 260
_OPENING = 90
_LETTER = rf"(?:(?!{ONE_A_TOKEN})[^\W_])"  # of a script that has spaces
_EDGE = f"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_WORD = re.compile(r"\w+")


def texts_by_key(corpus: Any, keys: Sequence[Token]) -> Mapping[Token, Any]:
    """Numbered documents go by position, as they did in training, and tagged ones by tag."""
    are_numbered = all(key == row for row, key in enumerate(keys))
    if isinstance(corpus, Mapping) or (hasattr(corpus, "items") and not are_numbered):
        texts = dict(corpus.items())
        if not any(key in texts for key in keys):
            raise SettingError(f"corpus has none of the documents' tags, such as {keys[0]!r}")
        return texts
    if not are_numbered:
        raise SettingError(
            f"the documents have tags, such as {keys[0]!r}, so corpus must be a dict of tags to "
            "texts; or give the command --tags"
        )
    if not is_several(source := uncut_texts(corpus)) or hasattr(source, "columns"):
        wanted = "a file's name, a list or Series of texts, or a dict of tags to texts"
        raise SettingError(f"corpus must be {wanted}, not {type(source).__name__}")
    if len(listed := list(source)) != len(keys):
        raise SettingError(
            f"the model has {len(keys):,} documents, but the corpus has {len(listed):,}; give the "
            "texts that it was trained on, and for a table name their column (--column)"
        )
    return dict(enumerate(listed))


def as_string(text: Any) -> str:
    if is_missing(text):
        return ""
    return " ".join(map(str, text)) if is_several(text) else str(text)


def pattern_of(words: Iterable[str]) -> re.Pattern[str]:
    """Finds any of these words, whole and in any case."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return re.compile(f"{_EDGE}({choices}){_EDGE}", re.IGNORECASE)


class Highlighter:
    """Shows a text without the markup that the model ignores, and finds the words that it reads
    as certain tokens: ponies for the stem poni, and both words of a phrase."""

    def __init__(self, settings: TextSettings) -> None:
        self._settings = settings

    def shown(self, text: Any) -> str:
        return self._settings.legible(as_string(text))

    def words_of(self, query: str) -> set[str]:
        """Without those that the model drops, such as stop words."""
        tokenize, typed = self._settings.tokenize, _WORD.findall(self._settings.cleaned(query))
        return {word for word in typed if tokenize(word)} | set(map(str, tokenize(query)))

    def pattern(self, words: Iterable[str], text: str) -> re.Pattern[str]:
        wanted = {form for word in words for form in (word, word.replace("_", " ")) if form.strip()}
        if language := self._settings.stem:
            found = list(set(_WORD.findall(text[:LONGEST].lower())))
            parts = {part for word in wanted for part in word.split()} - ENGLISH_CONNECTORS
            wanted |= set(compress(found, (stem in parts for stem in stems(found, language, ""))))
        return pattern_of(wanted)


def marked(text: str, pattern: re.Pattern[str]) -> list[str]:
    """Parts that are by turns plain and matched."""
    lines = (printable(" ".join(line.split())) for line in text.splitlines())
    return pattern.split("\n".join(lines))


def excerpt(text: str, pattern: re.Pattern[str]) -> str:
    """The opening, which is often a title, and then the passage with the most different matches."""
    text = " ".join(text[:LONGEST].split())
    room = _EXCERPT - _OPENING

    def n_words(start: int) -> int:
        return len({word.lower() for word in pattern.findall(text, start, start + room - 30)})

    best = max((match.start() for match in pattern.finditer(text)), key=n_words, default=0)
    if best < _OPENING + 30:
        return _cut(text, _EXCERPT)
    start = text.find(" ", best - 30, best) + 1 or best
    return f"{_cut(text, _OPENING)} {_cut(text[start:], room)}"


def _cut(text: str, length: int) -> str:
    """At a space, if there is one near."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 30, length)
    return text[: space if space > 0 else length] + "…"
