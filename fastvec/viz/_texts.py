"""The texts of a model's documents, and the parts of them that the explorer shows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from fastvec._base.settings import is_several
from fastvec._base.types import Token
from fastvec.errors import SettingError
from fastvec.formats.delimited import Column
from fastvec.models.loading import load
from fastvec.text.blocks import is_missing
from fastvec.text.lines import arrivals
from fastvec.text.sources import files_of, native_name
from fastvec.text.tokenizers import printable

LONGEST = 100_000  # characters of a document that are shown
_EXCERPT = 260
_OPENING = 90


def texts_of(
    source: Any,
    column: Column | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> list[Any]:
    """Strings or lists of tokens, in their order."""
    if name := native_name(source):
        source = load(name)
    elif names := files_of(source):
        source = chain.from_iterable(arrivals(names, column, delimiter, encoding, errors))
    if not is_several(source) or hasattr(source, "columns"):
        wanted = "a file's name, a list or Series of texts, or a dict of tags to texts"
        raise SettingError(f"corpus must be {wanted}, not {type(source).__name__}")
    return list(source)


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
    if len(listed := texts_of(corpus)) != len(keys):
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
    return re.compile(rf"(?<![^\W_])({choices})(?![^\W_])", re.IGNORECASE)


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
