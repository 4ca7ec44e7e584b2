"""The form of the text that CCNet's language models were trained on."""

import unicodedata

# The marks that it respells in ASCII.
_MARKS = {
    "\N{FULLWIDTH FULL STOP}": ". ",
    "\N{EM DASH}": " - ",
    "\N{HORIZONTAL ELLIPSIS}": "...",
    **dict.fromkeys("\xab\xbb\u201c\u201d\u201e\u300a\u300b\u300c\u300d", '"'),
    **dict.fromkeys("\xb4\u2019", "'"),
    **dict.fromkeys("\u2013\u2501\u25ba", "-"),
    **dict(zip("\u2236\u3001\u3002\u3008\u3009\u3010\u3011", ":,.<>[]", strict=True)),
    **{chr(ord(mark) + 0xFEE0): mark for mark in "!%(),:;?~"},  # their full-width forms
}


class _Spellings(dict[int, str]):
    """For `str.translate`. Each character is worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(character := chr(code))
        self[code] = {"Mn": "", "Cc": "", "Nd": "0"}.get(kind, _MARKS.get(character, character))
        return self[code]


_SPELLINGS = _Spellings()


def as_ccnet_reads(text: str) -> str:
    """Lower case, with zeros for digits, and no accents or control characters: so one line."""
    return unicodedata.normalize("NFD", text.strip().lower()).translate(_SPELLINGS)
