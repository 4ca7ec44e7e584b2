"""Finding words, as people and their files spell them, among a model's keys."""

import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.types import Longs, Token
from fastvec.formats.edges import whole_number
from fastvec.text.tokenizers import Custom
from fastvec.vectors.keyed_vectors import KeyedVectors


def fold(word: str) -> str:
    # Not `casefold`, which would merge different words, such as Maße and Masse.
    return unicodedata.normalize("NFC", word.lower())


def match_rows(wv: KeyedVectors, words: Iterable[str], limit: int | None = None) -> list[int]:
    """Each word's row among the first `limit`, or -1.

    A word that is a key stands for itself. Any other stands for the most frequent key that differs
    from it only in capitals or in how accents are composed.
    """
    spellings = list(enumerate(map(str, wv.index_to_key[:limit])))[::-1]
    exact = {word: row for row, word in spellings}
    folded = {fold(word): row for row, word in spellings}
    return [exact.get(word, folded.get(fold(word), -1)) for word in words]


def match_groups(
    wv: KeyedVectors, groups: Sequence[Sequence[str]], limit: int | None = None
) -> list[list[int] | None]:
    """The rows of each group's words; None for a group that lacks one."""
    rows = iter(match_rows(wv, (word for group in groups for word in group), limit))
    found = ([next(rows) for _ in group] for group in groups)
    return [None if -1 in each else each for each in found]


def matched_vectors(wv: KeyedVectors, words: Iterable[str], *, subwords: bool) -> KeyedVectors:
    """The vectors of these words alone, under their own spellings; perhaps by their n-grams."""
    distinct, known = list(dict.fromkeys(words)), {}
    for word, row in zip(distinct, match_rows(wv, distinct), strict=True):
        if row >= 0:
            known[word] = wv.index_to_key[row]
        elif subwords and (key := next(iter(wv.tokenize([word])), word)) in wv:
            known[word] = key
    return KeyedVectors(known, wv[known.values()])


def typed_key(wv: KeyedVectors, word: str) -> Token:
    """The key that a typed word means."""
    readings: list[Token] = [word]
    if word.removeprefix("-").isdecimal():
        with suppress(ValueError):  # Python refuses thousands of digits
            readings.append(int(word))
    tokens = wv.tokenize([word])
    if " " in word and len(joined := wv.tokenize(word.split())) == 1:  # a phrase
        tokens += joined
    if (settings := inner(wv).text_settings).phrases and not isinstance(settings.tokenizer, Custom):
        tokens += cut if len(cut := wv.tokenize(word)) == 1 else []  # as for sci-fi, or in Chinese
    # Only keys with rows: n-grams would give any spelling a vector, and hide the one that is meant.
    return next((key for key in readings + tokens if inner(wv).keys.find(key) is not None), word)


def rows_of_nodes(wv: KeyedVectors, nodes: Iterable[Token]) -> Longs:
    """-1 for a node that has no row. Whether 7 is an integer or a string depends on the rest of
    its file, and on the format of the vectors, so either finds the other."""
    find = inner(wv).keys.find

    def row_of(node: Token) -> int:
        other = whole_number(node) if isinstance(node, str) else str(node)
        rows = (find(key) for key in (node, other) if key is not None)
        return next((row for row in rows if row is not None), -1)

    return np.fromiter(map(row_of, nodes), np.int64)
