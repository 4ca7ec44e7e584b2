"""How well a trained classifier labels texts whose labels are known."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any

import numpy as np

from fastvec._base.frames import Columns, OneRow, TabularDict
from fastvec._base.machine import thread_count
from fastvec._base.settings import Real
from fastvec._base.types import Longs
from fastvec.errors import CorpusError, SettingError, warn
from fastvec.evaluation._results import Interval, Result, share, share_interval
from fastvec.models.base import learned_by
from fastvec.models.classifier.batches import by_batches, checked_topn
from fastvec.models.classifier.examples import Examples, Label, Labelled, Labels, read_examples
from fastvec.models.classifier.model import Classifier
from fastvec.text.corpus import Source
from fastvec.text.sources import Reading


class Confusions(TabularDict[tuple[Label, Label | None], int]):
    def _columns(self) -> Columns:
        true, predicted = ([pair[side] for pair in self] for side in (0, 1))
        return {"true": true, "predicted": predicted, "count": list(self.values())}


@dataclass(frozen=True)
class LabelScores(OneRow):
    """A classifier's scores for one label.

    Attributes:
        precision: The share of the label's predictions that were right, or NaN if it has none.
        recall: The share of the label's texts that were given it, or NaN if it has none.
        f1: The harmonic mean of precision and recall.
        correct: How often the label was predicted rightly.
        predicted: How often it was predicted.
        support: How many texts truly have it.
    """

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    support: int


def label_scores(correct: int, predicted: int, support: int) -> LabelScores:
    shares = share(correct, predicted), share(correct, support)
    return LabelScores(
        *shares, share(2 * correct, predicted + support), correct, predicted, support
    )


@dataclass(frozen=True, kw_only=True)
class LabellingResult(Result):
    """The scores that `labelling` gives a classifier. The main one is `precision`.

    Every text that has a label is scored, and `malformed` counts the others. `coverage` is the
    share of the true labels that the model knows. The rest count as misses.

    Attributes:
        precision: The share of the predictions that were right.
        recall: The share of the true labels that were predicted.
        f1: The harmonic mean of precision and recall.
        recall_interval: The 95% confidence interval of `recall`.
        macro_f1: The mean `f1` of the labels in `by_label`.
        accuracy: The share of the texts whose likeliest label is a true one.
        correct: How many predicted labels were right.
        predicted: How many labels were predicted.
        support: How many true labels the texts have.
        by_label: The `LabelScores` of each label that is true or predicted, the commonest first.
        confusions: How often each true label was taken for each label, as `{(true, predicted):
            count}`. A missed label counts as taken for the text's likeliest wrong label, or for
            `None` if no wrong label was predicted.
    """

    measure = "precision"

    precision: float
    recall: float
    recall_interval: Interval
    f1: float
    macro_f1: float
    accuracy: float
    correct: int
    predicted: int
    support: int
    by_label: dict[Label, LabelScores] = field(repr=False)
    confusions: Confusions = field(repr=False)

    def confusion_matrix(self) -> Longs:
        """Lay out `confusions` as an array of counts.

        Returns:
            A row for each true label and a column for each predicted one, in the order of
                `by_label`. A last column counts the misses for which no wrong label was predicted.
        """
        places = {label: place for place, label in enumerate([*self.by_label, None])}
        matrix = np.zeros((len(places) - 1, len(places)), np.int64)
        for (true, taken), count in self.confusions.items():
            matrix[places[true], places[taken]] = count
        return matrix


def labelling(
    model: Classifier,
    source: Source,
    labels: Labels = None,
    *,
    topn: int | None = 1,
    threshold: float = 0,
    label_separator: str | None = None,
    column: str | int | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> LabellingResult:
    """Score a trained classifier on texts whose labels are known.

    Args:
        model: The classifier.
        source: The texts, in any form that `Classifier.fit` takes.
        labels: Each text's labels, or the table's column of labels. By default they are read from
            the texts, as in `__label__sport`.
        topn: The most labels to predict for a text, or `None` for no limit.
        threshold: The lowest probability at which a label is predicted.
        label_separator: What separates several labels in one cell.
        column: The table's column of texts, by name or by number from 0.
        delimiter: The character between a table's cells. By default it is found from the file.
        encoding: The file's encoding.
        errors: What to do with bytes that are not valid in that encoding, as for `Corpus`.

    Returns:
        Precision, recall and F1, overall and for each label.

    Raises:
        SettingError: If `model` is not a `Classifier`.
        CorpusError: If no text has a label.
    """
    if not isinstance(model, Classifier):
        raise SettingError(
            f"model must be a Classifier, not {type(model).__name__}; "
            "evaluation.classification scores word vectors on labelled texts"
        )
    learned = learned_by(model)
    prefix = learned.settings["label_prefix"]
    topn, threshold = checked_topn(topn), Real(0, 1)("threshold", threshold)
    table = {"column": column, "delimiter": delimiter, "encoding": encoding, "errors": errors}
    data = Labelled(Reading(source, table), labels, label_separator)
    examples = read_examples(data, prefix, model.workers, learned.cutting)

    def best(texts: list[Any]) -> list[list[Label]]:
        answers = learned.predictor.best(texts, topn, threshold)
        return [[label for label, _ in guesses] for guesses in answers]

    truths = _true_labels(examples, learned.labels, prefix)
    guesses = chain.from_iterable(
        by_batches(best, examples.texts(), thread_count(model.workers), len(model.labels))
    )
    return _result(zip(truths, guesses, strict=True), learned.labels, len(examples.unlabelled()))


def _true_labels(examples: Examples, known: list[Label], prefix: str) -> Iterator[list[Label]]:
    """Each text's, as the model writes them: a file's "1" is a model's 1."""
    if not examples.labels:
        raise CorpusError("no text has a label")
    own = {str(label).removeprefix(prefix): label for label in known}
    if own.keys().isdisjoint(map(str, examples.labels)):
        warn(f"the model has none of the labels {examples.labels!r:.60}; it has {known!r:.60}")
    names = [own.get(str(label), label) for label in examples.labels]
    listed = [names[number] for number in examples.ids.tolist()]
    return (listed[begin:end] for begin, end in pairwise(examples.starts.tolist()))


def _result(
    answers: Iterable[tuple[list[Label], list[Label]]], known: list[Label], malformed: int
) -> LabellingResult:
    confusions: Counter[tuple[Label, Label | None]] = Counter()
    predicted, support, used, n_first_right = Counter[Label](), Counter[Label](), 0, 0
    for truth, guesses in (answer for answer in answers if answer[0]):
        used += 1
        n_first_right += bool(guesses and guesses[0] in truth)
        wrong = next((label for label in guesses if label not in truth), None)
        for label in truth:
            support[label] += 1
            confusions[label, label if label in guesses else wrong] += 1
        predicted.update(guesses)
    labels = [
        label for label in dict.fromkeys([*known, *support]) if support[label] + predicted[label]
    ]
    by_label = {
        label: label_scores(confusions[label, label], predicted[label], support[label])
        for label in sorted(labels, key=support.__getitem__, reverse=True)
    }
    correct = sum(each.correct for each in by_label.values())
    return LabellingResult(
        **vars(label_scores(correct, predicted.total(), support.total())),
        interval=share_interval(correct, predicted.total()),
        recall_interval=share_interval(correct, support.total()),
        macro_f1=sum(each.f1 for each in by_label.values()) / len(by_label),
        accuracy=n_first_right / used,
        coverage=sum(map(support.__getitem__, known)) / support.total(),
        used=used,
        unknown=0,
        malformed=malformed,
        by_label=by_label,
        confusions=Confusions(confusions.most_common()),
    )
