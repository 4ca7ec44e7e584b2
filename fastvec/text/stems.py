"""Stemming, by the Snowball algorithms in PyStemmer."""

import threading
from typing import Any

from fastvec._base.extras import require
from fastvec._base.types import Token
from fastvec.errors import SettingError


class Stemmed(list[Token]):
    """Tokens that must not be stemmed again, since a stem's own stem is often shorter."""


class _Stemmers(threading.local):
    """One must not be shared between threads."""

    def __init__(self) -> None:
        self._made: dict[str, Any] = {}

    def of(self, language: str) -> Any:
        if language not in self._made:
            library = require("Stemmer")
            if language not in (known := library.algorithms()):
                raise SettingError(f"stem must be one of {', '.join(known)}, not {language!r}")
            self._made[language] = library.Stemmer(language, 0)  # its cache only slows it
        return self._made[language]


_STEMMERS = _Stemmers()


def checked_language(given: Any) -> str | None:
    if given is not None and not isinstance(given, str):
        raise SettingError(f"stem must name a language, such as 'english', not {given!r:.50}")
    if given is not None:
        _STEMMERS.of(given)
    return given


def stems(tokens: list[Any], language: str, spared: str) -> Stemmed:
    """Integers stay as they are, and so do tokens that start with `spared`."""
    stem, result = _STEMMERS.of(language).stemWord, Stemmed(tokens)
    for place, token in enumerate(tokens):
        if isinstance(token, str) and not (spared and token.startswith(spared)):
            try:
                result[place] = stem(token) or token
            except UnicodeEncodeError:  # half a character
                continue
    return result
