"""`fastvec align`."""

import dataclasses
import logging
import os
from typing import Any

import click

from fastvec.cli.support import options
from fastvec.cli.support.agreement import print_agreement
from fastvec.cli.support.flags import argument_of, refuse_given
from fastvec.cli.support.keeping import input_files
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.printing import as_records, print_result, with_interval
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.tables import layout_options
from fastvec.evaluation import translation
from fastvec.formats.delimited import Columns
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.vectors.alignment import LOOKUPS, METHODS, align, align_all
from fastvec.vectors.matching import typed_key

logger = logging.getLogger(__name__)

_FOR_TWO = "test", "method", "lookup", "topn", "encoding", "delimiter", "columns"


@subcommand(
    "align",
    "fastvec align english.fv german.fv en-de.train.txt -o mapped.fv --test en-de.test.txt",
    "fastvec align run1.fv run2.fv --also run3.fv -o aligned",
)
@click.argument("source")
@click.argument("target")
@click.argument("pairs", metavar="[DICTIONARY]", required=False)
@options.output_option(help="Save the vectors of SOURCE here, mapped into the space of TARGET.")
@click.option(
    "--also",
    multiple=True,
    metavar="VECTORS",
    help="Align these vectors too. All the files are then turned into one space, and saved under "
    "their own names in the folder that -o names. Can be repeated.",
)
@argument_of(
    align,
    "method",
    "The kind of map. orthogonal only turns the space, so it keeps all similarities; "
    "least-squares may stretch it too.",
    type=click.Choice(METHODS),
)
@heading("Testing and using the map")
@click.option("--test", metavar="FILE", help="Score the map on this second dictionary.")
@click.option(
    "--translate",
    "words",
    multiple=True,
    metavar="WORD",
    help="List this word's translations. Can be repeated.",
)
@options.topn_option
@argument_of(
    translation,
    "lookup",
    "How translations are ranked. nearest takes the cosine alone; csls marks down words that are "
    "near to everything.",
    type=click.Choice(LOOKUPS),
)
@heading("Reading the dictionaries")
@layout_options("a word and its translation")
@argument_of(align, "encoding", "The encoding of the dictionaries.")
@options.loading_heading
@options.limit_option
@options.vectors_encoding_option
@options.reporting_options
def command(
    source: str,
    target: str,
    pairs: str | None,
    output: str | None,
    also: list[str],
    test: str | None,
    words: list[str],
    method: str,
    lookup: str,
    topn: int,
    encoding: str,
    delimiter: str | None,
    columns: Columns,
    vectors_encoding: str,
    limit: int | None,
    as_json: bool,
) -> None:
    """SOURCE and TARGET are files of vectors, perhaps of two languages. Each line of DICTIONARY has
    a word of SOURCE and its translation in TARGET. Without a dictionary, the map is fitted to the
    words that both files have.

    With --test it prints how often a right translation comes first, or among the first five. With
    --also it prints how closely each file agrees with the others.
    """
    if also:
        refuse_given(_FOR_TWO, "two spaces, not for --also")
        if pairs or words or not output:
            raise click.UsageError("--also needs a folder as -o, and no dictionary or --translate")
        _align_all([source, target, *also], output, as_json, limit=limit, encoding=vectors_encoding)
        return
    if not (output or test or words):
        raise click.UsageError("give -o, --test or --translate")
    inputs = input_files([source, target, pairs, test])
    if output:
        check_output(output, VECTOR_FORMATS, inputs)
    first = load_words(source, limit=limit, encoding=vectors_encoding)
    second = load_words(target, limit=limit, encoding=vectors_encoding)
    layout: dict[str, Any] = {"encoding": encoding, "delimiter": delimiter, "columns": columns}
    alignment = align(first, second, pairs, method=method, **layout)
    logger.info("fitted the map to %s pairs", f"{alignment.n_pairs:,}")
    if output:
        alignment.wv.save(output)

    report: dict[str, Any] = {"pairs": alignment.n_pairs, "translations": {}}
    rows = []
    if test:
        result = translation(alignment, test, lookup=lookup, **layout)
        report |= dataclasses.asdict(result)
        counts = f"{result.used:,} used, {result.unknown:,} unknown, {result.malformed:,} malformed"
        rows.append(("precision at 1", with_interval(result.precision_at_1, result.interval, 4)))
        rows.append(
            ("precision at 5", with_interval(result.precision_at_5, result.interval_at_5, 4))
        )
        rows.append(("coverage", f"{result.coverage:.1%}  ({counts})"))
    for word in words:
        found = alignment.translate(typed_key(first, word), topn, lookup=lookup)
        report["translations"][word] = as_records(found)
        rows.append((word, " ".join(str(key) for key, _ in found)))
    print_result(report, rows, as_json, left=2)


def _align_all(names: list[str], folder: str, as_json: bool, **loading: Any) -> None:
    outputs = [os.path.join(folder, os.path.basename(name)) for name in names]
    if len(set(outputs)) < len(outputs):
        raise click.UsageError("the files keep their names in the folder, so those must differ")
    os.makedirs(folder, exist_ok=True)
    for output in outputs:
        check_output(output, VECTOR_FORMATS, names)
    spaces = align_all(load_words(name, **loading) for name in names)
    for wv, output in zip(spaces, outputs, strict=True):
        wv.save(output)
    print_agreement(names, spaces, as_json)
