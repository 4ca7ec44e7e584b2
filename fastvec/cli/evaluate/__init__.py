"""`fastvec evaluate`."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from fastvec import viz
from fastvec.cli.evaluate.graphs import GRAPH_KINDS, GraphSet, graph_sets
from fastvec.cli.evaluate.labellings import as_record, print_scores, score_or_read
from fastvec.cli.evaluate.searches import SEARCH_OPTIONS, evaluate_search
from fastvec.cli.support import options
from fastvec.cli.support.answers import labels_topn_option, method_option, threshold_option
from fastvec.cli.support.flags import argument_of, refuse_given, take, those_given
from fastvec.cli.support.opening import (
    WITH_DOCUMENT_VECTORS,
    classifier_format,
    load_classifier,
    load_words,
    native_kind,
)
from fastvec.cli.support.pictures import check_picture
from fastvec.cli.support.printing import (
    from_to,
    print_json,
    print_table,
    silence_progress,
    with_commas,
)
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.searching import query_options, search_options
from fastvec.cli.support.tables import label_options, layout_options, text_column_option
from fastvec.datasets import NAMES
from fastvec.evaluation import LabellingResult, Result, analogies, retrieval, similarity
from fastvec.evaluation._sentences import encoder_of, score_sentence_pairs
from fastvec.evaluation._sets import NamedSet, read_sets
from fastvec.formats.delimited import Columns
from fastvec.formats.evaluation_sets import KINDS, kind_of_set
from fastvec.formats.sentence_pairs import SentencePairs
from fastvec.formats.streams import check_codec
from fastvec.models.loading import load
from fastvec.vectors.keyed_vectors import KeyedVectors

_LABELLING = "topn", "threshold", "column", "labels", "label_separator"
_OF_CLASSIFIERS = *_LABELLING, "by_label", "plot"
_NOT_OF_SEARCHES = "threshold", "labels", "label_separator", "by_label", "plot", "train"

logger = logging.getLogger(__name__)


@subcommand(
    "evaluate",
    "fastvec evaluate model.fv google wordsim353",
    "fastvec evaluate classifier.fv tagged.txt --by-label",
    "fastvec evaluate bm25.fv judgements.tsv --queries queries.tsv",
    note=f"The public sets are {', '.join(NAMES)}.",
)
@click.argument("vectors")
@click.argument("sets", nargs=-1, required=True)
@click.option(
    "--kind",
    type=click.Choice([*KINDS, "labelling", "retrieval", *GRAPH_KINDS]),
    metavar="KIND",
    help=f"What the sets hold: {', '.join(KINDS)}, labelling, retrieval, nodes or links.  "
    "[default: found from each file]",
)
@click.option(
    "--train",
    metavar="FILE",
    help="Vectors are scored on labelled texts or CoNLL-U by a small classifier, called a probe. "
    "Train it on this file. With --kind links, give the edges that the vectors were trained "
    "on.  [default for a probe: three quarters of the set]",
)
@labels_topn_option(
    "The most labels that a classifier gives each text; -1 gives all. For a search, how many of "
    "the first documents are scored, which is 10 unless you give this.",
    "-n",
)
@heading("Scoring word vectors")
@click.option(
    "--sections", is_flag=True, help="Also show the score for each section of an analogy set."
)
@method_option
@argument_of(
    analogies,
    "restrict_vocab",
    "Look for an analogy's answer among only this many words, from the start of the vocabulary.",
)
@argument_of(
    similarity,
    "subwords",
    "Build vectors for unknown words from their character n-grams, so that their items are "
    "scored too.",
)
@heading("Scoring a classifier")
@threshold_option
@click.option("--by-label", is_flag=True, help="Also show the scores for each label.")
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw which labels are mistaken for which, in this .png, .svg or .pdf file.",
)
@label_options
@heading("Scoring a search")
@query_options
@argument_of(
    retrieval, "depth", "How many of the first documents the mean average precision looks at."
)
@search_options
@heading("Reading the sets")
@text_column_option
@layout_options("the parts of one item, such as two words and their rating")
@argument_of(analogies, "encoding", "The encoding of the sets.")
@options.loading_heading
@options.limit_option
@options.partial_option
@options.vectors_encoding_option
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
    """VECTORS is a file of vectors, or a model. Each of SETS is a file, folder or glob, or the name
    of a public set, which is then downloaded.

    For word vectors, a set may hold analogies, rated pairs of words or sentences, multiple-choice
    questions, labelled texts or CoNLL-U. Sentences get mean vectors, by --weighting. For the
    vectors of a graph, give --kind nodes and a file of nodes and labels, or --kind links and a file
    of held-out edges.

    A classifier is scored on labelled texts. One in fastText's .bin format needs --kind labelling,
    or else its word vectors are scored. A search is scored if you give --queries; the sets then say
    which documents are relevant to each query.

    It prints each set's score with a 95% interval, and how many of the set's items could be used.
    """
    given = take(loading, *_LABELLING)
    searching = take(loading, *SEARCH_OPTIONS)
    layout = {"encoding": check_codec(encoding), "delimiter": delimiter, "columns": columns}
    if kind == "retrieval" or (kind is None and searching["queries"]):
        refuse_given(_NOT_OF_SEARCHES, "another kind of set than judgements")
        loading["encoding"] = vectors_encoding
        evaluate_search(vectors, sets, searching | given, layout, loading, as_json)
        return
    refuse_given(set(SEARCH_OPTIONS) - {"weighting"}, "judgements, with --queries")
    if plot:
        check_picture(plot, [vectors, *sets])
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
        refuse_given(_OF_CLASSIFIERS, "a classifier and labelled texts")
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
    if native_kind(name) in WITH_DOCUMENT_VECTORS and not those_given(["weighting"]):
        return encoder_of(load(name))
    return partial(wv.mean_vectors, weighting=weighting)


def _labels_unasked(name: str) -> bool:
    if (found := classifier_format(name)) == "plain" and not those_given(_OF_CLASSIFIERS):
        logger.info("scoring the word vectors of %s; --kind labelling scores its labels", name)
        return False
    return found is not None


def _cells(name: str, kind: str, result: Result) -> list[str]:
    scores = [f"{result.score:.4f}", from_to(result.interval)]
    counts = with_commas(result.used, result.unknown, result.malformed)
    return [name, kind, result.measure, *scores, f"{result.coverage:.1%}", *counts]
