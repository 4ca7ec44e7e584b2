"""`fastvec filter`."""

import math
import os
import re
import sys
from contextlib import redirect_stdout
from typing import Any, Literal

import click

from fastvec.cli import options
from fastvec.cli.printing import print_result
from fastvec.filtering.recipe import ModelFile, Recipe, Threshold
from fastvec.filtering.run import filter_shards
from fastvec.filtering.shards import is_standard_output
from fastvec.formats.streams import check_codec, path_name

_OUTPUT = "A folder; a file, for one shard; or - for standard output."
_CLASSIFIER = "Adds NAME, the likeliest label, and NAME_score; repeatable.  [default NAME: label]"
_LM = "A language model, which adds NAME; repeatable.  [default NAME: perplexity]"
_TOKENIZER = "A SentencePiece .model or a tokenizer.json, for the language model NAME or for all."
_MIN = "Keep records where a label's probability, or a field such as perplexity, is at least X."
_COLUMN = "The text's field in JSON Lines or Parquet, perhaps nested: meta.body.  [default: text]"


def _named(value: str, default: str) -> tuple[str, str]:
    """NAME=FILE or FILE. A file's own name may hold a sign of equality, as lang=en/lm.fv does."""
    match = None if os.path.exists(value) else re.fullmatch(r"([\w-]+)=(.+)", value)
    return (match[1], path_name(match[2])) if match else (default, path_name(value))


def _models(
    classifiers: list[str], lms: list[str], tokenizers: list[str], ccnet: bool
) -> tuple[ModelFile, ...]:
    if not classifiers and not lms:
        raise click.UsageError("give a model, with --classifier or --lm")
    named = [_named(each, "perplexity") for each in lms]
    cutters = dict(_named(each, "") for each in tokenizers)
    if len(cutters) < len(tokenizers):
        raise click.UsageError("give one --tokenizer for each language model, as NAME=FILE")
    if ccnet and not lms:
        raise click.UsageError("--ccnet is for a language model, but there is no --lm")
    for name in cutters:
        if not lms or name not in ("", *dict(named)):
            raise click.UsageError(
                f"--tokenizer is for a language model, but there is no --lm {name}"
            )
    return (
        *(ModelFile("classifier", *_named(each, "label")) for each in classifiers),
        *(
            ModelFile("language model", name, path, cutters.get(name, cutters.get("")), ccnet)
            for name, path in named
        ),
    )


def _threshold(text: str, side: Literal["min", "max"]) -> Threshold:
    score, _, number = text.rpartition("=")
    try:
        if score and not score.endswith(("<", ">")) and math.isfinite(value := float(number)):
            return Threshold(score.strip(), side, value)
    except ValueError:
        pass
    raise click.UsageError(f"--{side} takes a score and a number, such as en=0.65; not {text!r}")


@click.command("filter")
@click.argument("shards", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="PATH", help=_OUTPUT)
@click.option("--classifier", "classifiers", multiple=True, metavar="[NAME=]FILE", help=_CLASSIFIER)
@click.option("--lm", "lms", multiple=True, metavar="[NAME=]FILE", help=_LM)
@click.option("--tokenizer", "tokenizers", multiple=True, metavar="[NAME=]FILE", help=_TOKENIZER)
@click.option("--ccnet", is_flag=True, help="Normalise the language models' text as CCNet does.")
@click.option("--min", "least", multiple=True, metavar="SCORE=X", help=_MIN)
@click.option("--max", "most", multiple=True, metavar="SCORE=X", help="Or at most X. Both repeat.")
@click.option("--column", metavar="NAME", help=_COLUMN)
@click.option("--encoding", default="utf-8", help="Of text and JSON Lines. The output is UTF-8.")
@click.option("--to-jsonl", is_flag=True, help="Write plain text as JSON Lines, with its scores.")
@click.option("--skip-bad", is_flag=True, help="Count bad records and go on, in place of stopping.")
@click.option("--overwrite", is_flag=True, help="Replace outputs that were made in another way.")
@click.option("--workers", type=int, help="Processes.  [default: all CPUs]")
@click.option("--ray", metavar="ADDRESS", help="Share the shards over this Ray cluster; or local.")
@options.reporting_options
def command(
    shards: list[str],
    output: str,
    classifiers: list[str],
    lms: list[str],
    tokenizers: list[str],
    ccnet: bool,
    least: list[str],
    most: list[str],
    column: str | None,
    encoding: str,
    skip_bad: bool,
    as_json: bool,
    **running: Any,
) -> None:
    """Score the records of text, JSON Lines or Parquet files, and keep those that pass.

    \b
    fastvec filter crawl -o english --classifier language=lid.176.ftz \\
        --min en=0.65 --lm wiki.fv --max perplexity=500

    SHARDS are files, folders or globs. A second run skips those that are done.
    """
    thresholds = (
        *(_threshold(each, "min") for each in least),
        *(_threshold(each, "max") for each in most),
    )
    models = _models(classifiers, lms, tokenizers, ccnet)
    recipe = Recipe(models, thresholds, column, check_codec(encoding), skip_bad)
    summary = filter_shards(shards, output, recipe, **running)
    with redirect_stdout(sys.stderr if is_standard_output(output) else sys.stdout):
        print_result(summary, _rows(summary), as_json)


def _rows(summary: dict[str, Any]) -> list[tuple[str, str, str]]:
    dropped = {f"dropped: {reason}": count for reason, count in summary["dropped"].items()}
    shares = {"kept": summary["kept"]} | dropped | {"bad": summary["bad"]}
    totals = "shards", "done_before", "records"
    n_records = summary["records"] or 1
    return [
        *((name.replace("_", " "), f"{summary[name]:,}", "") for name in totals),
        *((name, f"{count:,}", f"{count / n_records:.1%}") for name, count in shares.items()),
    ]
