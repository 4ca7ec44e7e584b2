"""Lines, words and n-grams as fastText cuts and shows them."""

from collections.abc import Iterable, Iterator

from fastvec._core import text_bytes
from fastvec.errors import CorpusError, SettingError
from fastvec.integrations.fasttext._parts import Parts
from fastvec.models.classifier.spelling import END_OF_TEXT
from fastvec.vectors.storage.subwords import NgramHashing


def check_line(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a text must be a string, not {text!r:.50}")
    if "\n" in text:
        raise CorpusError("a text must be one line; replace each '\\n' in it with a space")
    return text


def split(line: bytes) -> list[bytes]:
    return line.replace(b"\0", b" ").split()


def examples_in(line: bytes) -> Iterator[list[bytes]]:
    """The tokens of each, without its end. A line has several if it spells out an end."""
    tokens = split(line)
    while END_OF_TEXT in tokens:
        yield tokens[: (end := tokens.index(END_OF_TEXT))]
        tokens = tokens[end + 1 :]
    yield tokens


def shown(spellings: Iterable[bytes], on_unicode_error: str) -> list[str]:
    return [each.decode(errors=on_unicode_error) for each in spellings]


def subwords_of(parts: Parts, word: str) -> tuple[list[bytes], list[int]]:
    """The word, if it is known, and its n-grams; and the rows of those that pruning has left."""
    hashing, own = parts.hashing, parts.word_ids.get(spelt := text_bytes(word))
    buckets = hashing.rows([word], [-1], 0).rows.tolist()
    marked = f"<{word}>"
    ngrams = [
        text_bytes(marked[begin:end])
        for begin in (range(len(marked)) if buckets else ())
        for end in range(begin + max(hashing.min_n, 1), min(begin + hashing.max_n, len(marked)) + 1)
        if end > 1 and begin < len(marked) - 1
    ]
    rows = parts.ngram_rows(buckets)
    return (ngrams, rows) if own is None else ([spelt, *ngrams], [own, *rows])


def subword_row(parts: Parts, subword: str) -> int:
    if not subword or not parts.arguments.bucket:
        raise SettingError(f"the model has no row for the n-gram {subword!r}")
    length = len(subword)
    hashing = NgramHashing(length, length, parts.arguments.bucket, uncut=None)
    rows = hashing.rows([subword], [-1], len(parts.word_ids)).rows
    return int(rows[len(rows) // 2])  # any on either side of it hold a bracket
