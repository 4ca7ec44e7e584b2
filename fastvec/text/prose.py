"""The rule of `tokenizer="text"`, for text as people write it.

It turns all that separates tokens into spaces, in a few passes that each run over many pieces at
once. Only runs of Chinese or Japanese, and marks and symbols beyond ASCII, cost a call in Python.
"""

import re
import unicodedata
from functools import lru_cache

from fastvec.text.tokenizers import BOM, PIECE_END, RESERVED, Words, is_in_word

ONE_A_TOKEN = (
    "[\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\u3041-\u3096\u309d-\u30ff\u31f0-\u31ff]"  # kana
)
_UNSPACED = re.compile(f"{ONE_A_TOKEN}{ONE_A_TOKEN}*")  # `re` seeks a class faster than a +
_PICTURE = (
    "\u231a\u231b\u23e9-\u23fa\u2600-\u2767\u2795-\u2797\u2b50\u2b55"
    "\U0001f004\U0001f0cf\U0001f170-\U0001f64f\U0001f680-\U0001f6ff\U0001f7e0-\U0001f7f0"
    "\U0001f90c-\U0001f9ff\U0001fa70-\U0001faff"
)
_TONED = f"[{_PICTURE}][\U0001f3fb-\U0001f3ff]?"
_EMOJI = re.compile(f"[\U0001f1e6-\U0001f1ff]{{2}}|{_TONED}(?:\u200d{_TONED})*")  # a flag, or other
_LOOSE_MARKS = re.compile(rf"(?<= )[^\w\s{_PICTURE}]+")
_FROM_A_SYMBOL = re.compile(r"[^\0-\x7f\w][^\0-\x7f]*")  # or from a mark, up to the next ASCII

# Soft hyphens, word joiners and variation selectors
_UNSEEN = "\xad\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef"
_APOSTROPHES = "\u2019\u02bc\uff07"
# Wide letters and digits, and narrow kana
_OTHER_WIDTHS = "\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\uff66-\uff9f"
_VARIANT = re.compile(f"[{_UNSEEN}{_APOSTROPHES}{_OTHER_WIDTHS}]")
_IS_UNSEEN = re.compile(f"[{_UNSEEN}]").match

_JOINERS = "'.,:"
_ASCII_BLANKS = bytes(
    byte if byte > 127 or is_in_word(chr(byte)) or chr(byte) in _JOINERS + PIECE_END else ord(" ")
    for byte in range(256)
)
_STRAY_JOINER = re.compile(
    r"""['.,:] (?!
        (?<=[^\s\0'.,:]') \w                                                # don't
      | (?<=\d[.,:]) \d                                                     # 3.14  1,000  10:30
      | (?<=(?<![^\s\0.,:]) [^\W\d_] \.) [^\W\d_] (?![^\s\0.,:])            # U.S.A
    )""",
    re.VERBOSE,
)
# Two in a row stay in a word, since __init__ and __label__spam are names.
_STRAY_UNDERSCORE = re.compile(
    r"""_ (?: (?<![^\s\0'.,:]_) (?!_)                                       # _emphasis
            | (?<!__) (?![^\s\0'.,:])                                       # emphasis_
            | (?<![^\s\0'.,:]_) _++ (?![^\s\0'.,:])                         # ______
    )""",
    re.VERBOSE,
)


class Prose(Words):
    name = rule = "text"

    def split(self, text: str, lowercase: bool) -> list[str]:
        if text.lstrip(BOM) in RESERVED:
            return [text.lstrip(BOM)]
        return self._tokens(text, lowercase)

    def split_marked(self, pieces: str, lowercase: bool) -> list[str] | None:
        if any(each in pieces for each in RESERVED):
            return None
        return self._tokens(pieces.replace(" ", f" {PIECE_END} "), lowercase)

    def fold(self, token: str, lowercase: bool) -> str:
        return super().fold(token if token.isascii() else _one_spelling(token), lowercase)

    def _tokens(self, text: str, lowercase: bool) -> list[str]:
        if not text.isascii():
            text = _UNSPACED.sub(lambda run: f" {' '.join(run[0])} ", _one_spelling(text))
            text = _FROM_A_SYMBOL.sub(_spaced, text)
        text = _STRAY_UNDERSCORE.sub("", text.encode().translate(_ASCII_BLANKS).decode())
        return super().fold(_STRAY_JOINER.sub(" ", text), lowercase).split()


def _one_spelling(text: str) -> str:
    return unicodedata.normalize("NFC", _VARIANT.sub(lambda found: _usual(found[0]), text))


@lru_cache(maxsize=512)
def _usual(char: str) -> str:
    if char in _APOSTROPHES:
        return "'"
    return "" if _IS_UNSEEN(char) else unicodedata.normalize("NFKC", char)


class _Spacings(dict[int, str]):
    """A `str.translate` table, filled as it is used."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        self[code] = char if is_in_word(char) or _EMOJI.match(char) else " "
        return self[code]


_SPACINGS = _Spacings()


def _spaced(found: re.Match[str]) -> str:
    run, start = found[0], found.start()
    follows_word = start > 0 and is_in_word(found.string[start - 1])
    run = _EMOJI.sub(r" \g<0> ", run.translate(_SPACINGS))
    return _LOOSE_MARKS.sub("", run if follows_word else " " + run)
