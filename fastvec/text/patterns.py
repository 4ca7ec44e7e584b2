"""The rule of `token_pattern=`: the tokens are the matches of a regular expression."""

import re
from typing import Any, ClassVar

from fastvec.errors import SettingError
from fastvec.text.tokenizers import BOM, Tokenizer

# Patterns that plainly neither match white space nor look past it. Such a one finds the same
# tokens piece by piece, and each distinct piece is cut only once.
_STAYS_IN_A_PIECE = re.compile(
    r"""(?: \(\?[aiu]+\) | \(\?: | \((?!\?) | \\[bdwS!-/:-@] | [\w)|*+?{},'@\#&-]
          | \[ (?!\^) (?: \\[dw!-/:-@] | [^\0-\ \\\[\]] )+ \]
          | \[\^\\W (?: \\d | \w )* \]
        )*+""",
    re.VERBOSE,
)
_FLAGS = {re.ASCII: "a", re.IGNORECASE: "i", re.MULTILINE: "m", re.DOTALL: "s", re.VERBOSE: "x"}


class Pattern(Tokenizer):
    """Its name holds the expression, so equal names cut alike."""

    prefix: ClassVar = "pattern:"

    def __init__(self, given: Any) -> None:
        source = _with_flags(given) if isinstance(given, re.Pattern) else given
        if not isinstance(source, str) or not source:
            raise SettingError(f"token_pattern must be a regular expression, not {given!r:.50}")
        try:
            self._compiled = re.compile(source)
        except (re.error, OverflowError, RecursionError) as error:
            raise SettingError(f"token_pattern {source!r:.80} is wrong: {error}") from None
        if self._compiled.groups > 1:
            raise SettingError("token_pattern may have one group at most; write others as (?:...)")
        if "\b" in source:
            raise SettingError(r"token_pattern has a backspace; write \b in a raw string, r'...'")
        self.name = self.prefix + source
        self.takes_pieces = bool(_STAYS_IN_A_PIECE.fullmatch(source))

    def split(self, text: str, lowercase: bool) -> list[str]:
        """As in scikit-learn, the text is put in lower case before it is searched."""
        return list(filter(None, self._compiled.findall(self.fold(text.lstrip(BOM), lowercase))))


def _with_flags(compiled: re.Pattern[Any]) -> Any:
    letters = "".join(letter for flag, letter in _FLAGS.items() if compiled.flags & flag)
    is_flagged = letters and isinstance(compiled.pattern, str)
    return f"(?{letters}){compiled.pattern}" if is_flagged else compiled.pattern
