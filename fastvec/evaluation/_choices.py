"""Multiple-choice tests."""

import numpy as np

from fastvec._base.types import Floats, PathName
from fastvec.errors import warn
from fastvec.evaluation._results import AccuracyResult, of_marks
from fastvec.formats.choices import Choices, parse_choices
from fastvec.formats.delimited import Columns, read_table
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.matching import matched_vectors


def multiple_choice(
    wv: KeyedVectors,
    path: PathName,
    *,
    subwords: bool = False,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> AccuracyResult:
    """Score word vectors on multiple-choice questions about synonyms or analogies.

    Args:
        wv: The word vectors to score.
        path: A file with a question on each line: a stem, its choices and perhaps the answer. The
            answer is a letter, a number or that choice again. Without one, the first choice is
            right. In an analogy, each pair is written `a:b`.
        subwords: Whether to give an unseen word a vector from its character n-grams, where the
            vectors have those, as fastText's do.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the stem, the choices and the answer, by name or by number from 0.
            By default they are found from the file.

    Returns:
        The share of the questions whose right choice is the nearest to the stem.

    Raises:
        FormatError: If the file holds something else, or its layout is not clear.
    """
    choices = parse_choices(read_table(path, encoding, delimiter, columns))
    return score_choices(checked_vectors("wv", wv), choices, subwords)


def score_choices(wv: KeyedVectors, choices: Choices, subwords: bool) -> AccuracyResult:
    groups = [words for item in choices.items for words in item]
    spellings = (each for words in groups for each in (*words, "_".join(words)))
    known = matched_vectors(wv, spellings, subwords=subwords)
    represent = _offset if choices.are_pairs else _meaning

    def mark(item: list[list[str]], answer: int) -> bool | None:
        vectors = [represent(known, words) for words in item]
        if any(vector is None for vector in vectors):
            return None
        stem, *options = unit(np.array(vectors))
        cosines = [option @ stem for option in options]
        right = cosines.pop(answer)
        return bool(right > max(cosines))  # a tie is wrong, or else the first choice would win it

    marks = list(map(mark, choices.items, choices.answers))
    if marks.count(None) == len(marks):
        warn("no question has vectors for its stem and all its choices")
    return of_marks(AccuracyResult, marks, malformed=choices.malformed)


def _meaning(wv: KeyedVectors, words: list[str]) -> Floats | None:
    """A phrase's own vector, or else the mean of its known words'."""
    phrase = "_".join(words)
    known = [phrase] if phrase in wv else [word for word in words if word in wv]
    return unit(wv[known]).mean(axis=0) if known else None


def _offset(wv: KeyedVectors, pair: list[str]) -> Floats | None:
    return np.subtract(*unit(wv[pair])) if all(word in wv for word in pair) else None
