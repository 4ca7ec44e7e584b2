"""Files that only list words: stop words, and words to freeze."""

import ast
import re

from fastvec.errors import FormatError, warn
from fastvec.formats.streams import read_lines

# A lone #word is a hashtag. Snowball's stop lists start their comments with a bar.
_COMMENT = re.compile(r"^\s*#.*\s\S.*|^\|.+|\s\|.*")
# The marks in &amp; and 1,000 separate nothing.
_WORD = re.compile(r'"((?:[^"]|"")+)"(?![^\s,;])|((?:&\w+;|\d,(?=\d{3}\b)|[^\s,;\0])+)')


def read_words(name: str, encoding: str) -> list[str]:
    """Words between white space, commas or semicolons, perhaps quoted; or a JSON or Python list."""
    lines = read_lines(name, encoding)
    text = "\n".join(lines).strip()
    if re.match(r"""\[\s*(["']).+\1\s*[,\]]""", text):
        words = _listed(text, name)
    else:
        words = [word for line in lines for word in _words(_COMMENT.sub("", line))]
    if not words:
        warn(f"{name} lists no words")
    return words


def _words(line: str) -> list[str]:
    if not any(map(str.isalnum, line)) and not re.match(r'\s*"\S+"', line):
        return line.split()  # punctuation, which stop lists often hold
    return [quoted.replace('""', '"') or plain for quoted, plain in _WORD.findall(line)]


def _listed(text: str, name: str) -> list[str]:
    try:
        words = ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, RecursionError):
        words = None
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise FormatError(f"{name} starts as a list of quoted words, but is not one")
    return words
