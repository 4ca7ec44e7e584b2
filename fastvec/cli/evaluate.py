"""`fastvec evaluate`."""

import dataclasses
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.printing import print_result
from fastvec.datasets import NAMES
from fastvec.evaluation import Result, analogies, similarity
from fastvec.evaluation._sets import read_sets
from fastvec.formats.delimited import Columns
from fastvec.formats.evaluation_sets import KINDS, kind_of_set
from fastvec.vectors.loading import load_vectors


@click.command("evaluate", epilog=f"Sets that are downloaded by name: {', '.join(NAMES)}.")
@click.argument("vectors")
@click.argument("sets", nargs=-1, required=True)
@options.method_option
@options.argument_of(analogies, "restrict_vocab", "Answer analogies from so many first words.")
@options.argument_of(similarity, "subwords", "Score items with unseen words by their n-grams.")
@click.option("--kind", type=click.Choice(KINDS), help="Of the sets.  [default: by content]")
@click.option("--sections", is_flag=True, help="Show each section of an analogy set.")
@click.option("--train", metavar="FILE", help="For a probe.  [default: three quarters of its set]")
@options.argument_of(analogies, "encoding", "Of the sets.")
@options.layout_options
@options.vectors_encoding_option
@options.limit_option
@options.partial_option
@options.json_option
def command(
    vectors: str,
    sets: list[str],
    method: str,
    restrict_vocab: int,
    subwords: bool,
    kind: str | None,
    sections: bool,
    train: str | None,
    encoding: str,
    delimiter: str | None,
    columns: Columns,
    vectors_encoding: str,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score vectors on sets: files, folders, globs or names.

    A file may hold analogies, rated pairs, multiple-choice questions, labelled texts or CoNLL-U.
    """
    tasks = read_sets(sets, encoding, train, kind, delimiter, columns)
    wv = load_vectors(vectors, encoding=vectors_encoding, **loading)
    results = {task.name: task.score(wv, method, restrict_vocab, subwords) for task in tasks}
    kinds = {task.name: kind_of_set(task.table) for task in tasks}
    header = ["set", "kind", "measure", "score", "95% interval", "coverage", "used", "unknown"]
    records, rows = [], [[*header, "malformed"]]
    for name, result in results.items():
        records.append({"file": name, "kind": kinds[name]} | dataclasses.asdict(result))
        parts = getattr(result, "baselines", getattr(result, "sections", {}) if sections else {})
        rows.append(_cells(name, kinds[name], result))
        rows += [_cells(f"  {title}", "", part) for title, part in parts.items()]
    print_result(records, rows, as_json, left=3)


def _cells(name: str, kind: str, result: Result) -> list[str]:
    scores = [f"{result.score:.4f}", "{:.3f} to {:.3f}".format(*result.interval)]
    counts = [f"{count:,}" for count in (result.used, result.unknown, result.malformed)]
    return [name, kind, result.measure, *scores, f"{result.coverage:.1%}", *counts]
