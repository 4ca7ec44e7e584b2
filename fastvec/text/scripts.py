"""Noticing text in a script that puts no spaces between its words."""

import re

import numpy as np

from fastvec._base.types import Longs, Token
from fastvec.errors import warn
from fastvec.text.settings import TextSettings

# Each script's letters, and about how many of them spell as much as one Chinese character.
_UNSPACED = {
    re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]"): 1,  # Han
    re.compile("[\u3040-\u30ff]"): 2,  # kana
    re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"): 3,  # Thai, Lao, Burmese and Khmer
}
_LONGEST_WORD = 5  # in Chinese characters; few words have more than four
_SAMPLE_SIZE = 200


def warn_if_unsegmented(words: list[Token], counts: Longs, cutting: TextSettings | None) -> None:
    """If most of the text is in tokens of such a script that are too long to be words."""
    if cutting and not cutting.tokenizer.takes_pieces:  # the user has chosen these tokens
        return
    ends = np.cumsum(counts)
    places = np.linspace(0, counts.sum(), min(counts.sum(), _SAMPLE_SIZE), endpoint=False)
    sample = [str(words[row])[:100] for row in np.searchsorted(ends, places, "right")]
    runs = [token for token in sample if not token.isascii() and _length(token) > _LONGEST_WORD]
    if 2 * sum(map(len, runs)) > sum(map(len, sample)):
        warn(
            f"tokens such as {runs[0][:20]!r} look like whole clauses, as fastvec cannot find the "
            "words of text that has no spaces; segment it first, or give Corpus a tokenizer= "
            "that does, such as jieba.lcut for Chinese, or list for single characters; "
            "'text' cuts only Chinese and Japanese into characters"
        )


def _length(token: str) -> float:
    return sum(len(letters.findall(token)) / size for letters, size in _UNSPACED.items())
