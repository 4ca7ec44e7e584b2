"""Telling the kinds of evaluation file apart."""

import re
import statistics
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import TypeAlias

from fastvec.errors import FormatError
from fastvec.formats import delimited, labelled
from fastvec.formats.choices import Choices, find_choices, parse_choices
from fastvec.formats.conllu import TaggedSentences, is_conllu, parse_conllu
from fastvec.formats.delimited import Columns, Table, are_most, usual_length
from fastvec.formats.labelled import LabelledTexts
from fastvec.formats.sentence_pairs import SentencePairs, are_sentence_pairs, parse_sentence_pairs
from fastvec.formats.word_lists import PART_OF_SPEECH, Questions, ScoredPairs, parse_word_list

EvaluationSet: TypeAlias = (
    Questions | ScoredPairs | SentencePairs | Choices | LabelledTexts | TaggedSentences
)

_FRACTION = re.compile(r"-?\d+[.,]\d+")
KINDS: dict[str, tuple[type, Callable[[Table], EvaluationSet]]] = {
    "analogies": (Questions, parse_word_list),
    "similarity": (ScoredPairs, parse_word_list),
    "sentences": (SentencePairs, parse_sentence_pairs),
    "multiple-choice": (Choices, parse_choices),
    "classification": (LabelledTexts, labelled.parse_labelled),
    "tagging": (TaggedSentences, parse_conllu),
}


def kind_of_set(table: EvaluationSet) -> str:
    return next(name for name, (kind, _) in KINDS.items() if isinstance(table, kind))


def read_set(
    name: str,
    encoding: str,
    kind: str | None = None,
    delimiter: str | None = None,
    columns: Columns = None,
) -> EvaluationSet:
    table = delimited.read_table(name, encoding, delimiter, columns)
    guess = kind or _guess_kind(replace(table, lines=table.lines[: delimited.SAMPLE_LINES]))
    found = KINDS[guess][1](table) if guess in KINDS else parse_word_list(table)
    if kind not in (None, kind_of_set(found)):
        raise FormatError(f"{name} is a set for {kind_of_set(found)}, not for {kind}")
    if not guess and isinstance(found, Questions) and found.malformed > len(found.words):
        raise FormatError(f"few lines of {name} are analogies; name the kind of set with --kind")
    return found


def _guess_kind(table: Table) -> str | None:
    """None for analogies or rated pairs, which their reader tells apart."""
    if is_conllu(table.lines):
        return "tagging"
    if are_sentence_pairs(table):
        return "sentences"
    if table.columns:
        is_pair = len(table.columns) == 2
        return "classification" if is_pair else "multiple-choice" if _are_choices(table) else None
    if are_most("__label__" in line for line in table.lines if line.strip()):
        return "classification"
    rows = labelled.labelled_rows(table, "")
    columns = delimited.usual_columns(rows)
    if len(columns) == 2 and usual_length(rows)[1] > 0.8 and _is_label_and_text(columns):
        return "classification"
    if _are_choices(table):
        return "multiple-choice"
    return "classification" if _is_prose(table) and not _is_rated(columns) else None


def _is_rated(columns: list[tuple[str, ...]]) -> bool:
    """Whether fractions follow two columns of words or texts, and no labels come first."""
    before = takewhile(lambda cells: not are_most(map(_FRACTION.fullmatch, cells)), columns[:-1])
    texts = [x for x in before if not (x[-1].isdecimal() or PART_OF_SPEECH.fullmatch(x[-1]))]
    has_fractions = any(are_most(map(_FRACTION.fullmatch, cells)) for cells in columns)
    return has_fractions and len(texts) > 1 and all(4 * len(set(x)) >= len(x) for x in texts)


def _is_label_and_text(columns: list[tuple[str, ...]]) -> bool:
    """Two columns, of which one repeats and the other has several words, but not a rated pair."""
    labels, texts = sorted(columns, key=lambda cells: len(set(cells)))
    are_labels = not labelled.are_phrases(labels) and not any("." in each for each in labels)
    return labelled.are_phrases(texts) and are_labels and 2 * len(set(labels)) <= len(labels)


def _are_choices(table: Table) -> bool:
    """Four bare words are an analogy, more may be a sentence, and with a number a rated pair."""
    choices, lines = find_choices(table), table.lines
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


def _is_prose(table: Table) -> bool:
    rows = [line.split() for line in table.lines if line.strip() and line[0] not in "#:"]
    return bool(rows) and statistics.median(map(len, rows)) > 4 and usual_length(rows)[1] <= 0.5
