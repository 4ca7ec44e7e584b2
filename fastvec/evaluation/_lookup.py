"""Finding an evaluation file's words among a model's keys."""

import unicodedata
from collections.abc import Iterable, Sequence

from fastvec.vectors.keyed_vectors import KeyedVectors


def _fold(word: str) -> str:
    # Not `casefold`, which would merge different words, such as Maße and Masse.
    return unicodedata.normalize("NFC", word.lower())


def known_rows(
    wv: KeyedVectors, groups: Iterable[Sequence[str]], limit: int | None = None
) -> list[list[int] | None]:
    """The rows of each group's words, among the first `limit`; None for a group that lacks one.

    A word that is a key stands for itself. Any other stands for the most frequent key that differs
    from it only in capitals or in how accents are composed.
    """
    spellings = list(enumerate(map(str, wv.index_to_key[:limit])))[::-1]
    exact = {word: row for row, word in spellings}
    folded = {_fold(word): row for row, word in spellings}
    found = [[exact.get(word, folded.get(_fold(word), -1)) for word in group] for group in groups]
    return [None if -1 in rows else rows for rows in found]


def with_unseen_words(wv: KeyedVectors, groups: Iterable[Sequence[str]]) -> KeyedVectors:
    """The vectors of these words alone, with those that only their n-grams give."""
    words = list(dict.fromkeys(word for group in groups for word in group))
    found = known_rows(wv, ([word] for word in words))
    keys = {
        word: wv.index_to_key[rows[0]] if rows else next(iter(wv.tokenize([word])), word)
        for word, rows in zip(words, found, strict=True)
    }
    known = {word: key for word, key in keys.items() if key in wv}
    return KeyedVectors(known, wv[known.values()])
