"""A classifier's answers on a file, counted by fastText's rule.

That ignores the labels that the model lacks, and the lines that have no other.
"""

from array import array
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from fastvec._base.machine import thread_count
from fastvec._base.types import Doubles
from fastvec.errors import SettingError
from fastvec.evaluation._labelling import LabelScores, label_scores
from fastvec.formats.streams import open_input
from fastvec.integrations.fasttext._parts import Supervised
from fastvec.integrations.fasttext._words import examples_in
from fastvec.models.classifier.batches import by_batches
from fastvec.models.classifier.spelling import decoded

_MISSED = -1.0  # the score of a true label that was not predicted


class Meter:
    """It has a mark for each label that was predicted or true: its number, score and truth."""

    def __init__(self, parts: Supervised, name: str, topn: int, threshold: float) -> None:
        self._numbers = {decoded(label): at for label, at in parts.label_ids.items()}
        labels, scores, truths, self.n_examples = array("q"), array("d"), array("b"), 0
        self._support = [0] * len(self._numbers)
        for truth, guesses in _answers(parts, name, topn, threshold):
            self.n_examples += 1
            found = {self._numbers[label]: min(score, 1) for label, score in guesses}
            for label in truth:
                self._support[label] += 1
                found.setdefault(label, _MISSED)
            labels.extend(found)
            scores.extend(found.values())
            truths.extend(label in truth for label in found)
        self._labels, self._scores = np.asarray(labels), np.asarray(scores)
        self._is_true = np.asarray(truths, bool)

    @cached_property
    def by_label(self) -> dict[str, LabelScores]:
        is_predicted = self._scores != _MISSED
        correct, predicted = (
            np.bincount(self._labels[mask], minlength=len(self._numbers)).tolist()
            for mask in (is_predicted & self._is_true, is_predicted)
        )
        scores = map(label_scores, correct, predicted, self._support)
        return dict(zip(self._numbers, scores, strict=True))

    def scores(self, label: str | None = None) -> LabelScores:
        """Of one label, or of all."""
        chosen = list(self.by_label.values())
        chosen = [chosen[self._number(label)]] if label else chosen
        counts = ((each.correct, each.predicted, each.support) for each in chosen)
        return label_scores(*map(sum, zip(*counts, strict=True)))

    def score_vs_true(self, label: str | None) -> tuple[Doubles, Doubles]:
        """The label's scores in rising order, and for each 1 if it was true."""
        chosen = self._labels == self._number(label) if label else slice(None)
        scores, is_true = self._scores[chosen], self._is_true[chosen]
        order = np.lexsort((is_true, scores))
        return scores[order], is_true[order].astype(float)

    def precision_recall_curve(self, label: str | None = None) -> tuple[Doubles, Doubles]:
        """For each threshold from the highest, until all is recalled; and then (1, 0)."""
        scores, is_true = (each[::-1] for each in self.score_vs_true(label))
        support = self.scores(label).support
        (ends,) = np.nonzero((np.diff(scores, append=-np.inf) != 0) & (scores != _MISSED))
        if not len(ends):
            return np.zeros(0), np.zeros(0)
        correct = np.cumsum(is_true)[ends]
        needed = slice(int(correct.searchsorted(support)) + 1)
        recall = correct[needed] / support if support else np.full(1, np.nan)
        return np.append((correct / (ends + 1))[needed], 1), np.append(recall, 0)

    def precision_at_recall(self, recall: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(precisions[recalls >= recall].max(initial=0))

    def recall_at_precision(self, precision: float, label: str | None = None) -> float:
        precisions, recalls = self.precision_recall_curve(label)
        return float(np.nan_to_num(recalls[precisions >= precision]).max(initial=0))

    def _number(self, label: str) -> int:
        if label not in self._numbers:
            raise SettingError(f"{label!r} is not one of the labels {list(self._numbers)!r:.100}")
        return self._numbers[label]


def _answers(
    parts: Supervised, name: str, topn: int, threshold: float
) -> Iterator[tuple[list[int], list[tuple[str, float]]]]:
    known, predictor, speller = parts.label_ids, parts.predictor, parts.learned.speller

    def answer(lines: list[Any]) -> list[tuple[list[int], list[tuple[str, float]]]]:
        examples = [tokens for line in lines for tokens in examples_in(line)]
        truths = [[known[each] for each in tokens if each in known] for tokens in examples]
        texts = [speller(b" ".join(tokens)) for tokens in examples]
        found = zip(truths, predictor.best(texts, topn, threshold), strict=True)
        return [pair for pair in found if pair[0]]

    with open_input(name) as stream:
        for pairs in by_batches(
            answer, stream, thread_count(parts.model.workers), len(parts.label_ids)
        ):
            yield from pairs
