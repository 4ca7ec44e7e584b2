"""`gensim.utils`: cutting text into words."""

import re
import unicodedata
from collections.abc import Iterator

from fastvec.integrations.gensim._unsupported import missing_from

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)  # what a `trim_rule` returns

_LETTERS = re.compile(r"[^\W\d]+")

__getattr__ = missing_from("gensim.utils")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def deaccent(text: str | bytes) -> str:
    characters = unicodedata.normalize("NFD", to_unicode(text))
    bare = (each for each in characters if unicodedata.category(each) != "Mn")
    return unicodedata.normalize("NFC", "".join(bare))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Runs of letters and underscores."""
    decoded = to_unicode(text, encoding, errors)
    folded = decoded.lower() if any((lowercase, to_lower, lower)) else decoded
    return iter(_LETTERS.findall(deaccent(folded) if deacc else folded))


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    words = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [word for word in words if word[0] != "_" and min_len <= len(word) <= max_len]
