"""`fastvec align`."""

import dataclasses
import logging
import os
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.average import print_agreement
from fastvec.cli.opening import load_words
from fastvec.cli.printing import as_records, print_result
from fastvec.evaluation import translation
from fastvec.formats.delimited import Columns
from fastvec.formats.output import VECTOR_FORMATS, check_output
from fastvec.text.sources import find_files
from fastvec.vectors.alignment import LOOKUPS, METHODS, align, align_all
from fastvec.vectors.matching import typed_key

logger = logging.getLogger(__name__)

_ALSO = "More vectors; repeatable. All are turned into one space, and saved in the folder -o."
_FOR_TWO = "test", "method", "lookup", "topn", "encoding", "delimiter", "columns"


@click.command("align")
@click.argument("source")
@click.argument("target")
@click.argument("pairs", metavar="[DICTIONARY]", required=False)
@click.option("-o", "--output", metavar="FILE", help="For SOURCE's vectors in TARGET's space.")
@click.option("--also", multiple=True, metavar="VECTORS", help=_ALSO)
@click.option("--test", metavar="FILE", help="A dictionary to score the map on.")
@click.option("--translate", "words", multiple=True, metavar="WORD", help="Repeatable.")
@options.argument_of(align, "method", "The kind of map.", type=click.Choice(METHODS))
@options.argument_of(translation, "lookup", "How words are ranked.", type=click.Choice(LOOKUPS))
@options.topn_option
@options.argument_of(align, "encoding", "Of the dictionaries.")
@options.layout_options
@options.vectors_encoding_option
@options.limit_option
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
    """Map one file's vectors into another's space.

    A line of DICTIONARY has a word of SOURCE and one of TARGET. Without it, shared words are used.
    """
    if also:
        options.refuse_given(_FOR_TWO, "two spaces, not for --also")
        if pairs or words or not output:
            raise click.UsageError("--also needs a folder as -o, and no dictionary or --translate")
        _align_all([source, target, *also], output, as_json, limit=limit, encoding=vectors_encoding)
        return
    if not (output or test or words):
        raise click.UsageError("give -o, --test or --translate")
    inputs = [file for each in (source, target, pairs, test) if each for file in find_files(each)]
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
        shown = "{:.4f}  ({:.3f} to {:.3f})".format
        counts = f"{result.used:,} used, {result.unknown:,} unknown, {result.malformed:,} malformed"
        rows.append(("precision at 1", shown(result.precision_at_1, *result.interval)))
        rows.append(("precision at 5", shown(result.precision_at_5, *result.interval_at_5)))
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
