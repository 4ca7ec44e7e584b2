"""`fastvec evaluate`."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from fastvec import viz
from fastvec.cli import options
from fastvec.cli.graph_sets import GRAPH_KINDS, GraphSet, graph_sets
from fastvec.cli.labelling import as_record, print_scores, score_or_read
from fastvec.cli.opening import (
    WITH_DOCUMENT_VECTORS,
    classifier_format,
    load_classifier,
    load_words,
    native_kind,
)
from fastvec.cli.printing import print_json, print_table, silence_progress
from fastvec.cli.retrieval import SEARCH_OPTIONS, evaluate_search
from fastvec.cli.searching import search_options
from fastvec.datasets import NAMES
from fastvec.evaluation import LabellingResult, Result, analogies, retrieval, similarity
from fastvec.evaluation._sentences import encoder_of, score_sentence_pairs
from fastvec.evaluation._sets import NamedSet, read_sets
from fastvec.formats.delimited import Columns
from fastvec.formats.drafts import check_writable
from fastvec.formats.evaluation_sets import KINDS, kind_of_set
from fastvec.formats.sentence_pairs import SentencePairs
from fastvec.formats.streams import check_codec, path_name
from fastvec.models.loading import load
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.viz._canvas import image_format

_LABELLING = "topn", "threshold", "column", "labels", "label_separator"
_OF_CLASSIFIERS = *_LABELLING, "by_label", "plot"
_NOT_OF_SEARCHES = "threshold", "labels", "label_separator", "by_label", "plot", "train"

logger = logging.getLogger(__name__)


@click.command("evaluate", epilog=f"Sets that are downloaded by name: {', '.join(NAMES)}.")
@click.argument("vectors")
@click.argument("sets", nargs=-1, required=True)
@options.method_option
@options.argument_of(analogies, "restrict_vocab", "Answer analogies from so many first words.")
@options.argument_of(similarity, "subwords", "Score items with unseen words by their n-grams.")
@click.option(
    "--kind",
    type=click.Choice([*KINDS, "labelling", "retrieval", *GRAPH_KINDS]),
    help="Of the sets.  [default: by content]",
)
@click.option("--sections", is_flag=True, help="Show each section of an analogy set.")
@click.option("--train", metavar="FILE", help="For a probe.  [default: three quarters of its set]")
@options.guess_options
@click.option("--by-label", is_flag=True, help="Show a classifier's scores for each label.")
@click.option(
    "--plot", metavar="FILE", help="Draw a classifier's confusions, as .png, .svg or .pdf."
)
@search_options
@options.argument_of(retrieval, "depth", "How many documents average precision looks at.")
@options.text_column_option
@options.label_options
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
    by_label: bool,
    plot: str | None,
    encoding: str,
    delimiter: str | None,
    columns: Columns,
    vectors_encoding: str,
    as_json: bool,
    **loading: Any,
) -> None:
    """Score vectors, a search or a classifier on sets: files, folders, globs or names.

    A file may hold analogies, rated pairs of words or sentences, multiple-choice questions,
    labelled texts or CoNLL-U. With --queries, it holds judgements of which documents are relevant.
    A classifier labels the texts itself. One in fastText's .bin needs --kind labelling for that,
    or else its word vectors are scored. Vectors of a graph take --kind nodes with a file of nodes
    and labels, or --kind links with held-out edges and, as --train, the edges that were trained on.
    """
    given = {name: loading.pop(name) for name in _LABELLING}
    searching = {name: loading.pop(name) for name in SEARCH_OPTIONS}
    layout = {"encoding": check_codec(encoding), "delimiter": delimiter, "columns": columns}
    if kind == "retrieval" or (kind is None and searching["queries"]):
        options.refuse_given(_NOT_OF_SEARCHES, "another kind of set than judgements")
        loading["encoding"] = vectors_encoding
        evaluate_search(vectors, sets, searching | given, layout, loading, as_json)
        return
    options.refuse_given(set(SEARCH_OPTIONS) - {"weighting"}, "judgements, with --queries")
    if plot:
        image_format(path_name(plot))
        check_writable(plot, [vectors, *sets])
    labellings: dict[str, LabellingResult] = {}
    tasks: Sequence[NamedSet | GraphSet]
    if kind == "labelling" or (kind is None and train is None and _labels_unasked(vectors)):
        silence_progress()
        found = list(score_or_read(load_classifier(vectors), sets, **layout, **given))
        tasks = [each for each in found if isinstance(each, NamedSet)]
        labellings = dict(each for each in found if not isinstance(each, NamedSet))
    elif kind in GRAPH_KINDS:
        tasks = graph_sets(sets, kind, train, encoding, delimiter, columns)
    else:
        tasks = read_sets(sets, encoding, train, kind, delimiter, columns)
    if not labellings:
        options.refuse_given(_OF_CLASSIFIERS, "a classifier and labelled texts")
    if plot and len(labellings) > 1:
        raise click.UsageError(f"--plot draws one set, not {len(labellings)}")

    records, rows = [], []
    if tasks:
        wv = load_words(vectors, encoding=vectors_encoding, **loading)
    for task in tasks:
        if isinstance(task, GraphSet):
            result, own = task.score(wv), task.kind
        elif isinstance(task.table, SentencePairs):
            encode = _encoder(vectors, wv, searching["weighting"])
            result, own = score_sentence_pairs(encode, task.table), "sentences"
        else:
            result, own = task.score(wv, method, restrict_vocab, subwords), kind_of_set(task.table)
        records.append({"file": task.name, "kind": own} | as_record(result))
        parts = getattr(result, "baselines", getattr(result, "sections", {}) if sections else {})
        rows.append(_cells(task.name, own, result))
        rows += [_cells(f"  {title}", "", part) for title, part in parts.items()]
    for name, scores in labellings.items():
        records.append({"file": name, "kind": "labelling"} | as_record(scores))
    if as_json:
        print_json(records)
    if rows and not as_json:
        header = ["set", "kind", "measure", "score", "95% interval", "coverage", "used", "unknown"]
        print_table([[*header, "malformed"], *rows], left=3)
    if labellings and not as_json:
        print_scores(labellings, by_label)
    if plot:
        viz.plot_confusion(next(iter(labellings.values())), path=plot)


def _encoder(name: str, wv: KeyedVectors, weighting: str) -> Callable[[list[str]], Any]:
    """A model of documents has its own way, unless --weighting asks for means of its words."""
    if native_kind(name) in WITH_DOCUMENT_VECTORS and not options.those_given(["weighting"]):
        return encoder_of(load(name))
    return partial(wv.mean_vectors, weighting=weighting)


def _labels_unasked(name: str) -> bool:
    if (found := classifier_format(name)) == "plain" and not options.those_given(_OF_CLASSIFIERS):
        logger.info("scoring the word vectors of %s; --kind labelling scores its labels", name)
        return False
    return found is not None


def _cells(name: str, kind: str, result: Result) -> list[str]:
    scores = [f"{result.score:.4f}", "{:.3f} to {:.3f}".format(*result.interval)]
    counts = [f"{count:,}" for count in (result.used, result.unknown, result.malformed)]
    return [name, kind, result.measure, *scores, f"{result.coverage:.1%}", *counts]
