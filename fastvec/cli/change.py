"""`fastvec change`."""

import logging
from pathlib import PurePath
from typing import Any

import click

from fastvec import viz
from fastvec._base.frames import columns_of
from fastvec.cli.support import options, studying
from fastvec.cli.support.flags import argument_of, count_option, refuse_given, take
from fastvec.cli.support.keeping import input_files
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.pictures import check_picture
from fastvec.cli.support.printing import print_json, print_records, print_table, records_of
from fastvec.cli.support.screens import heading, subcommand
from fastvec.cli.support.tables import column_option
from fastvec.evaluation import ChangeResult, change
from fastvec.formats.table_writing import write_table
from fastvec.formats.tables import table_suffix
from fastvec.text.sources import named_files

logger = logging.getLogger(__name__)

_OWN = "span", "min_count", "window", "controls", "passage", "topn", "seed", "workers"


@subcommand(
    "change",
    "fastvec change early.txt late.txt --lowercase",
    "fastvec change speeches.csv --column text --periods year --cut 1950 -o change.csv",
)
@click.argument("corpora", nargs=-1, required=True)
@studying.table_option
@count_option("--rows", least=0, default=20, help="How many words to print.")
@click.option(
    "--word",
    "words",
    multiple=True,
    metavar="WORD",
    help="Print only this word, with its neighbours in each period. Can be repeated.",
)
@argument_of(change, "topn", "How many of a word's neighbours to list for each period.", "-n")
@click.option(
    "--plot",
    metavar="FILE",
    help="Draw the first --word, or else the word that changed most, in this .png, .svg or .pdf "
    "file.",
)
@heading("Periods in a table")
@column_option("--periods", help="The column that holds each row's period, year or date.")
@argument_of(change, "span", "Group the years or dates into periods of this many years.", type=int)
@click.option(
    "--cut",
    "cuts",
    type=int,
    multiple=True,
    metavar="YEAR",
    help="Start a new period at this year, in place of --span. Can be repeated.",
)
@heading("Testing for change")
@argument_of(
    change, "min_count", "Compare a word only in the periods that use it at least this often."
)
@argument_of(change, "window", "How many words on each side of a word count as its context.")
@argument_of(
    change,
    "controls",
    "How many times to shuffle each word's documents between the periods, to see what chance "
    "alone does. Words that seem changed get more shuffles.",
)
@argument_of(
    change, "passage", "Shuffle passages of this many words, in place of whole documents.", type=int
)
@argument_of(change, "seed", "The seed of the training and the shuffles.")
@studying.model_options
@click.option(
    "--vectors",
    metavar="FILE",
    help="Describe the contexts with the vectors in this file, and train nothing.",
)
@studying.text_options
@options.workers_option
@options.reporting_options
def command(
    corpora: list[str],
    periods: str | int | None,
    cuts: list[int],
    output: str | None,
    rows: int,
    words: list[str],
    plot: str | None,
    vectors: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Give one file, folder or glob for each period, the earliest first. Or give tables that hold
    all the periods, and name their columns with --column and --periods.

    It prints a table of words, the findings first. The column change says how much further a word
    moved than chance would move it. A word counts as changed if its q_value, the false discovery
    rate, is at most 0.05.
    """
    if periods is None and len(set(corpora)) < max(len(corpora), 2):
        raise click.UsageError("give two or more different corpora, or a table with --periods")
    if given["column"] is None and any(map(table_suffix, corpora)):
        raise click.UsageError("name the table's column of texts with --column")
    studying.check_table(output, corpora)
    if plot:
        check_picture(plot, input_files(corpora))
    model = studying.take_model(given)
    if vectors:
        refuse_given(["model", "setting"], "training, not for --vectors")
        model = load_words(vectors)
    own = take(given, *_OWN)
    own |= {"model": model, "periods": periods, "cuts": cuts or None}
    source = _by_name(corpora) if periods is None else named_files(corpora)
    sources = corpora if periods is None and len(corpora) == 2 else [source]
    result = change(*sources, **own | studying.text_arguments(given, own["workers"]))

    if output:
        write_table(output, columns_of(result))
    _report(result, words, rows, as_json)
    if plot:
        viz.plot_change(result, words[0] if words else result.words[0], plot)


def _by_name(corpora: list[str]) -> dict[str, str]:
    """The names head columns, so they lose their folders if they differ without those."""
    short = {PurePath(path).name: path for path in corpora}
    return short if len(short) == len(corpora) else {path: path for path in corpora}


def _report(result: ChangeResult, words: list[str], n_rows: int, as_json: bool) -> None:
    chosen, records = [result[word] for word in words], records_of(columns_of(result))
    if chosen:
        records = [records[result.words.index(each.word)] for each in chosen]
    if as_json:
        print_json({"periods": result.periods, "changed": result.changed, "words": records})
        return
    print_records(records if chosen else records[:n_rows], as_json)
    for each in chosen:
        lists = (
            (period, (str(key) for key, _ in near)) for period, near in each.neighbours.items()
        )
        click.echo()
        print_table([(each.word, period, " ".join(keys)) for period, keys in lists], left=3)
    logger.info(
        "%s of %s words changed with q at most 0.05", f"{len(result.changed):,}", f"{len(result):,}"
    )
