"""Telling the kinds of evaluation file apart."""

import statistics
from collections.abc import Callable
from typing import TypeAlias

from fastvec.errors import FormatError
from fastvec.formats import labelled
from fastvec.formats.cells import SAMPLE_LINES, possible_delimiters, split_rows, usual_length
from fastvec.formats.choices import Choices, find_choices, parse_choices
from fastvec.formats.labelled import LabelledTexts, TaggedSentences
from fastvec.formats.streams import read_lines
from fastvec.formats.word_lists import Questions, ScoredPairs, parse_word_list

EvaluationSet: TypeAlias = Questions | ScoredPairs | Choices | LabelledTexts | TaggedSentences

KINDS: dict[str, tuple[type, Callable[[list[str], str], EvaluationSet]]] = {
    "analogies": (Questions, parse_word_list),
    "similarity": (ScoredPairs, parse_word_list),
    "multiple-choice": (Choices, parse_choices),
    "classification": (LabelledTexts, labelled.parse_labelled),
    "tagging": (TaggedSentences, labelled.parse_conllu),
}


def kind_of_set(table: EvaluationSet) -> str:
    return next(name for name, (kind, _) in KINDS.items() if isinstance(table, kind))


def read_set(name: str, encoding: str, kind: str | None = None) -> EvaluationSet:
    lines = read_lines(name, encoding)
    guess = kind or _guess_kind(lines[:SAMPLE_LINES])
    parse = KINDS[guess][1] if guess in KINDS else parse_word_list
    table = parse(lines, name)
    if kind not in (None, kind_of_set(table)):
        raise FormatError(f"{name} is a set for {kind_of_set(table)}, not for {kind}")
    return table


def _guess_kind(lines: list[str]) -> str | None:
    """None for analogies or rated pairs, which their reader tells apart."""
    if labelled.is_conllu(lines):
        return "tagging"
    if _is_label_and_text(lines):
        return "classification"
    if _are_choices(lines):
        return "multiple-choice"
    return "classification" if _is_prose(lines) else None


def _is_label_and_text(lines: list[str]) -> bool:
    """Two columns, of which one repeats and the other has several words, but not a rated pair."""
    for delimiter in set(possible_delimiters(lines)) - {" "}:
        rows = split_rows(lines, delimiter)
        length, share = usual_length(rows)
        if length == 2 and share > 0.8:
            columns = zip(*(row for row in rows if len(row) == 2), strict=True)
            labels, texts = sorted(columns, key=lambda cells: len(set(cells)))
            is_text = 2 * sum(" " in text for text in texts) > len(texts)
            are_labels = not any(" " in label or "." in label for label in labels)
            return is_text and are_labels and 2 * len(set(labels)) <= len(labels)
    return False


def _are_choices(lines: list[str]) -> bool:
    """Four bare words are an analogy, more may be a sentence, and with a number a rated pair."""
    choices = find_choices(lines)
    lengths = [len(item) for item in choices.items]
    if len(lengths) <= choices.malformed:
        return False
    n_cells = statistics.mode(lengths)
    n_words = statistics.mean(len(words) for item in choices.items for words in item)
    is_regular = lengths.count(n_cells) >= 0.8 * len(lengths) and n_words <= 2.5
    has_columns = 2 * sum(any(each in line for each in "\t;,|") for line in lines) > len(lengths)
    is_enough = {
        "letters": True,
        "words": n_cells > 3,
        "numbers": n_cells > 3,
        "none": n_cells > 4 and has_columns,
    }
    return choices.are_pairs or (is_regular and is_enough[choices.marks])


def _is_prose(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if line.strip() and line[0] not in "#:"]
    return bool(rows) and statistics.median(map(len, rows)) > 4 and usual_length(rows)[1] <= 0.5
