"""The part of `fastvec evaluate` that scores a classifier's labels."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from typing import Any

from fastvec import datasets
from fastvec.cli.support.printing import from_to, print_table, with_commas
from fastvec.evaluation import LabellingResult, Result, labelling
from fastvec.evaluation._sets import NamedSet, read_sets
from fastvec.formats.delimited import Columns
from fastvec.formats.labelled import LabelledTexts
from fastvec.formats.streams import can_be_read_twice, open_input
from fastvec.models.classifier.model import Classifier
from fastvec.text.sources import find_files

_SHARES = "precision", "recall", "f1"


def score_or_read(
    model: Classifier, sets: Iterable[str], columns: Columns, **given: Any
) -> Iterator[tuple[str, LabellingResult] | NamedSet]:
    """A score for each file of labelled texts. The other sets are for the model's word vectors."""
    encoding, guessing = given["encoding"], {name: given[name] for name in ("topn", "threshold")}
    is_table = given["labels"] is not None or given["column"] is not None
    for each in sets:
        is_named = each in datasets.NAMES and not os.path.exists(each)
        for name in [each] if is_named else find_files(each):
            if not is_named and (is_table or _may_be_marked(name, model.label_prefix, encoding)):
                yield name, labelling(model, name, **given)
                continue
            (task,) = read_sets([name], encoding, None, None, given["delimiter"], columns)
            if not isinstance(table := task.table, LabelledTexts):
                yield task
                continue
            separator = given["label_separator"]
            result = labelling(
                model, table.texts, table.labels, label_separator=separator, **guessing
            )
            yield name, dataclasses.replace(result, malformed=result.malformed + table.malformed)


def _may_be_marked(name: str, prefix: str, encoding: str) -> bool:
    if not can_be_read_twice(name):
        return True
    with open_input(name) as stream:
        return prefix in stream.peek().decode(encoding, "replace")


def as_record(result: Result) -> dict[str, Any]:
    """JSON has only texts for keys, so a label becomes a value."""
    if not isinstance(result, LabellingResult):
        return dataclasses.asdict(result)
    pairs = result.confusions.items()
    return vars(result) | {
        "by_label": [{"label": label} | vars(each) for label, each in result.by_label.items()],
        "confusions": [{"true": a, "predicted": b, "count": count} for (a, b), count in pairs],
    }


def print_scores(results: dict[str, LabellingResult], by_label: bool) -> None:
    header = [
        "set",
        *_SHARES,
        "support",
        "precision's 95% interval",
        "coverage",
        "used",
        "malformed",
    ]
    rows = [header]
    for name, result in results.items():
        interval = from_to(result.interval)
        counts = [f"{result.coverage:.1%}", *with_commas(result.used, result.malformed)]
        rows.append([name, *_cells(result), interval, *counts])
        parts = result.by_label if by_label else {}
        rows += [[f"  {label}", *_cells(each), *[""] * 4] for label, each in parts.items()]
    print_table(rows)


def _cells(scores: Any) -> list[str]:
    return [*(f"{getattr(scores, name):.4f}" for name in _SHARES), f"{scores.support:,}"]
