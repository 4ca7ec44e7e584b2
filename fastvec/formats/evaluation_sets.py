"""Telling the kinds of evaluation file apart."""

import statistics
from typing import TypeAlias

from fastvec.formats.cells import SAMPLE_LINES, usual_length
from fastvec.formats.choices import Choices, parse_choices
from fastvec.formats.labelled import (
    LabelledTexts,
    TaggedSentences,
    is_conllu,
    parse_conllu,
    parse_labelled,
)
from fastvec.formats.streams import read_lines
from fastvec.formats.word_lists import Questions, ScoredPairs, parse_word_list

EvaluationSet: TypeAlias = Questions | ScoredPairs | Choices | LabelledTexts | TaggedSentences


def read_set(name: str, encoding: str) -> EvaluationSet:
    lines = read_lines(name, encoding)
    sample = lines[:SAMPLE_LINES]
    if is_conllu(sample):
        return parse_conllu(lines, name)
    if _are_choices(sample):
        return parse_choices(lines)
    if _is_prose(sample):
        return parse_labelled(lines, name)
    return parse_word_list(lines, name)


def _are_choices(lines: list[str]) -> bool:
    """Four bare words are an analogy, more may be a sentence, and with a number a rated pair."""
    choices = parse_choices(lines)
    has_columns = choices.is_marked or any(each in line for each in "\t;,|" for line in lines)
    lengths = [len(item) for item in choices.items]
    if len(lengths) <= choices.malformed:
        return False
    n_cells = statistics.mode(lengths)
    n_words = statistics.mean(len(words) for item in choices.items for words in item)
    is_regular = lengths.count(n_cells) >= 0.8 * len(lengths) and n_words <= 2.5
    return choices.are_pairs or (has_columns and is_regular and n_cells + choices.is_marked > 4)


def _is_prose(lines: list[str]) -> bool:
    rows = [line.split() for line in lines if line.strip() and line[0] not in "#:"]
    return bool(rows) and statistics.median(map(len, rows)) > 4 and usual_length(rows)[1] <= 0.5
