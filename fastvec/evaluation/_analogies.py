"""a is to b as c is to what?"""

from dataclasses import dataclass, field

import numpy as np

from fastvec._base.settings import OneOf, Whole
from fastvec._base.types import PathName
from fastvec.errors import FormatError, warn
from fastvec.evaluation._results import AccuracyResult, of_marks
from fastvec.formats.delimited import Columns
from fastvec.formats.word_lists import Questions, read_word_list
from fastvec.vectors.index.exact import best_rows, cosmul, unit
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.matching import match_groups

METHODS = ("add", "mul")
CANDIDATES = 30_000


@dataclass(frozen=True, kw_only=True)
class AnalogyResult(AccuracyResult):
    """The score that `analogies` gives.

    A question counts as `unknown` if any of its four words is not among the candidates.

    Attributes:
        sections: The result for each section of the file, by name.
    """

    sections: dict[str, "AnalogyResult"] = field(default_factory=dict, repr=False)


def analogies(
    wv: KeyedVectors,
    path: PathName,
    *,
    method: str = "add",
    restrict_vocab: int | None = CANDIDATES,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> AnalogyResult:
    """Score word vectors on questions such as "man is to king as woman is to what?".

    Args:
        wv: The word vectors to score.
        path: A file with the four words of a question on each line, the answer last. A line such as
            `: family` starts a section.
        method: `"add"` adds and subtracts the cosines (3CosAdd), and `"mul"` multiplies and divides
            them (3CosMul).
        restrict_vocab: How many of the first keys are candidates, or `None` for all. A question
            with any other word is left out.
        encoding: The file's encoding.
        delimiter: The character between cells. By default it is found from the file.
        columns: The columns of the four words, by name or by number from 0. By default they are
            found from the file.

    Returns:
        The accuracy, overall and for each section.

    Raises:
        FormatError: If the file holds something else, or its layout is not clear.
    """
    questions = read_word_list(path, encoding, delimiter, columns)
    if not isinstance(questions, Questions):
        raise FormatError(f"{path} holds scored pairs, not analogies; use similarity()")
    return score_analogies(checked_vectors("wv", wv), questions, method, restrict_vocab)


def score_analogies(
    wv: KeyedVectors, questions: Questions, method: str, restrict_vocab: int | None
) -> AnalogyResult:
    OneOf(METHODS)("method", method)
    limit = None if restrict_vocab is None else Whole(1)("restrict_vocab", restrict_vocab)
    found = match_groups(wv, questions.words, limit)
    rows = np.array([each for each in found if each], np.int64).reshape(-1, 4)
    if len(rows) == 0:
        warn("no question has all four of its words among the vectors")

    terms = unit(wv.vectors[rows[:, [1, 2, 0]]])
    if method == "add":
        terms = terms[:, :1] + terms[:, 1:2] - terms[:, 2:]
    combine = cosmul(2) if method == "mul" else None
    answers, _ = best_rows(wv.vectors[:limit], terms, 1, rows[:, :3].tolist(), combine)
    is_right = iter((answers == rows[:, 3:]).any(axis=1).tolist())
    marks = [next(is_right) if each else None for each in found]

    by_section: dict[str, list[bool | None]] = {}
    for section, mark in zip(questions.sections, marks, strict=True):
        by_section.setdefault(section, []).append(mark)
    sections = {name: of_marks(AnalogyResult, some) for name, some in by_section.items() if name}
    return of_marks(AnalogyResult, marks, malformed=questions.malformed, sections=sections)
