"""`gensim.utils`: cutting text into words."""

import re
import unicodedata
from collections.abc import Iterator

from fastvec.integrations.gensim._arguments import number
from fastvec.integrations.gensim._errors import wrong_type
from fastvec.integrations.gensim._unsupported import missing_from

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)  # what a `trim_rule` returns

_LETTERS = re.compile(r"[^\W\d]+")

__getattr__ = missing_from("gensim.utils")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes, and leave a string as it is."""
    try:
        return text if isinstance(text, str) else str(text, encoding, errors)
    except TypeError:
        raise wrong_type(f"expected a string or bytes, not {text!r:.50}") from None


def deaccent(text: str | bytes) -> str:
    """Take the accents off letters."""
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
    """The text's words in lower case, without those that are too short or too long."""
    words = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    shortest, longest = number("min_len", min_len), number("max_len", max_len)
    return [word for word in words if word[0] != "_" and shortest <= len(word) <= longest]
