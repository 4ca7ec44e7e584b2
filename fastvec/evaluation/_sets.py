"""Scoring vectors on files of any kind."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from fastvec import datasets
from fastvec._base.types import PathName
from fastvec.errors import FormatError
from fastvec.evaluation._analogies import CANDIDATES, score_analogies
from fastvec.evaluation._choices import score_choices
from fastvec.evaluation._probes import score_sentences, score_texts
from fastvec.evaluation._results import Result
from fastvec.evaluation._sentences import score_sentence_pairs
from fastvec.evaluation._similarity import score_similarity
from fastvec.formats.choices import Choices
from fastvec.formats.conllu import TaggedSentences
from fastvec.formats.delimited import Columns
from fastvec.formats.evaluation_sets import EvaluationSet, read_set
from fastvec.formats.labelled import LabelledTexts
from fastvec.formats.sentence_pairs import SentencePairs
from fastvec.formats.word_lists import Questions, ScoredPairs
from fastvec.text.sources import find_files
from fastvec.vectors.keyed_vectors import KeyedVectors


@dataclass(frozen=True)
class NamedSet:
    name: str
    table: EvaluationSet
    training: EvaluationSet | None = None  # for a probe

    def score(
        self,
        wv: KeyedVectors,
        method: str = "add",
        restrict_vocab: int | None = CANDIDATES,
        subwords: bool = False,
    ) -> Result:
        if isinstance(self.table, Questions):
            return score_analogies(wv, self.table, method, restrict_vocab)
        if isinstance(self.table, ScoredPairs):
            return score_similarity(wv, self.table, subwords)
        if isinstance(self.table, SentencePairs):
            return score_sentence_pairs(wv.mean_vectors, self.table)
        if isinstance(self.table, Choices):
            return score_choices(wv, self.table, subwords)
        tables: list[Any] = [each for each in (self.training, self.table) if each]
        probe = score_texts if isinstance(self.table, LabelledTexts) else score_sentences
        return probe(wv, tables)


def read_sets(
    sets: Iterable[PathName],
    encoding: str,
    train: str | None = None,
    kind: str | None = None,
    delimiter: str | None = None,
    columns: Columns = None,
) -> list[NamedSet]:
    """Each of `sets` is a file, folder or glob, or else the name of one of `datasets`."""
    files: dict[str, str] = {}
    for each in sets:
        if each in datasets.NAMES and not os.path.exists(each):
            files[str(each)] = str(datasets.fetch(str(each)))
        else:
            files |= {name: name for name in find_files(each)}
    tables = {
        name: read_set(file, encoding, kind, delimiter, columns) for name, file in files.items()
    }
    training = read_set(train, encoding, kind, delimiter, columns) if train else None
    is_probe = isinstance(training, LabelledTexts | TaggedSentences)
    if training and not (is_probe and type(training) in map(type, tables.values())):
        raise FormatError(f"{train} must be labelled texts or CoNLL-U, as one of the sets is")
    trainings = {type(training): training}
    return [NamedSet(name, table, trainings.get(type(table))) for name, table in tables.items()]
