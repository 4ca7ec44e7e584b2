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
    """A share of nothing is NaN."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    support: int  # how often the label is a true one


def label_scores(correct: int, predicted: int, support: int) -> LabelScores:
    shares = share(correct, predicted), share(correct, support)
    return LabelScores(
        *shares, share(2 * correct, predicted + support), correct, predicted, support
    )


@dataclass(frozen=True, kw_only=True)
class LabellingResult(Result):
    """Every text that has a label is scored, and `malformed` counts the others.

    `coverage` is the share of the true labels that the model has. The rest are misses.
    """

    measure = "precision"

    precision: float
    recall: float
    recall_interval: Interval
    f1: float
    macro_f1: float  # the mean over the labels that are true or predicted at least once
    accuracy: float  # the share of the texts whose likeliest label is a true one
    correct: int
    predicted: int
    support: int
    by_label: dict[Label, LabelScores] = field(repr=False)  # by falling support
    # How often each true label was taken for each label. One that was missed is taken for the
    # text's likeliest wrong label, or for None if no wrong label was predicted.
    confusions: Confusions = field(repr=False)

    def confusion_matrix(self) -> Longs:
        """True labels down and predicted ones across, as in `by_label`; the last column is None."""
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
    """Precision and recall of a classifier's `topn` labels for each text, in all and by label.

    `topn` and `threshold` are as for `Classifier.predict`, and the rest as for `Classifier.fit`.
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
