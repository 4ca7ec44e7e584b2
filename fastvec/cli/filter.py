"""`fastvec filter`."""

import math
import os
import re
import sys
from contextlib import redirect_stdout
from typing import Any, Literal

import click

from fastvec.cli.support import options
from fastvec.cli.support.printing import print_result
from fastvec.cli.support.screens import GENERAL, heading, subcommand
from fastvec.filtering.recipe import ModelFile, Recipe, Threshold
from fastvec.filtering.run import filter_shards
from fastvec.filtering.shards import is_standard_output
from fastvec.formats.streams import check_codec, path_name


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


@subcommand(
    "filter",
    "fastvec filter crawl -o english --classifier language=lid.176.bin --min en=0.65 --lm "
    "wiki.fv --max perplexity=500",
)
@click.argument("shards", nargs=-1, required=True)
@options.output_option(
    required=True,
    metavar="PATH",
    help="Write the records that pass to this folder. It may be a file if there is one shard, or "
    "- for standard output.",
)
@click.option(
    "--classifier",
    "classifiers",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Score with this classifier. Each record gains the fields NAME, its likeliest label, "
    "and NAME_score, that label's probability. NAME is label unless you give it. Can be "
    "repeated.",
)
@click.option(
    "--lm",
    "lms",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Score with this language model. Each record gains the field NAME, which holds its "
    "perplexity. NAME is perplexity unless you give it. Can be repeated.",
)
@click.option(
    "--min",
    "least",
    multiple=True,
    metavar="SCORE=X",
    help="Keep only records whose SCORE is at least X. SCORE is a field, or a label, which "
    "stands for its probability. Can be repeated.",
)
@click.option(
    "--max",
    "most",
    multiple=True,
    metavar="SCORE=X",
    help="Keep only records whose SCORE is at most X. Can be repeated.",
)
@heading("Preparing text for language models")
@click.option(
    "--tokenizer",
    "tokenizers",
    multiple=True,
    metavar="[NAME=]FILE",
    help="Cut text into the subwords of this tokenizer.json or SentencePiece model, for the "
    "language model NAME or else for all of them. Can be repeated.",
)
@click.option(
    "--ccnet",
    is_flag=True,
    help="Normalise the text as CCNet does, which its language models expect.",
)
@heading("Reading and writing shards")
@click.option(
    "--column",
    metavar="NAME",
    help="The field that holds the text in JSON Lines or Parquet. It may be nested, as in "
    "meta.body.  [default: text]",
)
@click.option(
    "--encoding",
    default="utf-8",
    help="The encoding of text and JSON Lines files. The output is always UTF-8.",
)
@click.option(
    "--to-jsonl", is_flag=True, help="Write plain text as JSON Lines, so that its scores are kept."
)
@click.option(
    "--skip-bad",
    is_flag=True,
    help="Count and drop records that cannot be read, in place of stopping at the first.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace outputs that were made from other inputs, models or settings.",
)
@heading(GENERAL)
@click.option("--workers", type=int, help="How many processes to use.  [default: all CPUs]")
@click.option(
    "--ray",
    metavar="ADDRESS",
    help="Share the shards out over the Ray cluster at this address. The address local starts "
    "one on this machine.",
)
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
    """SHARDS are text, JSON Lines or Parquet files, or folders or globs of them. Classifiers and
    language models score each record, and those that pass every --min and --max are written with
    their scores. If you run the command again, it skips the shards that are done.

    It prints how many records were kept, and how many each threshold dropped.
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
