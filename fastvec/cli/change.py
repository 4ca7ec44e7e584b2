"""`fastvec change`."""

import logging
from pathlib import PurePath
from typing import Any

import click

from fastvec import viz
from fastvec._base.frames import columns_of
from fastvec.cli import options, studying
from fastvec.cli.opening import load_words
from fastvec.cli.printing import print_json, print_table
from fastvec.evaluation import ChangeResult, change
from fastvec.formats.drafts import check_writable
from fastvec.formats.table_writing import write_table
from fastvec.formats.tables import table_suffix
from fastvec.text.sources import named_files
from fastvec.viz._canvas import image_format

logger = logging.getLogger(__name__)

_OWN = "span", "min_count", "window", "controls", "passage", "topn", "seed", "workers"
_WORD = "Show this word's neighbours in each period; repeatable."


@click.command("change")
@click.argument("corpora", nargs=-1, required=True)
@options.column_option("--periods", help="In a table, the column of each row's period or date.")
@options.argument_of(change, "span", "Group those into runs of so many years.", type=int)
@click.option("--cut", "cuts", type=int, multiple=True, help="Or start a period here; repeatable.")
@studying.table_option
@studying.rows_option
@click.option("--word", "words", multiple=True, metavar="WORD", help=_WORD)
@click.option("--plot", metavar="FILE", help="Draw the first --word, or the one that changed most.")
@options.argument_of(change, "min_count", "Compare a word in the periods that use it so often.")
@options.argument_of(change, "window", "The farthest context word on each side.")
@options.argument_of(change, "controls", "For every word; those that seem changed get more.")
@options.argument_of(change, "passage", "Deal parts of so many tokens, not documents.", type=int)
@options.argument_of(change, "topn", "How many neighbours in each period.", "-n")
@options.argument_of(change, "seed", "Of the training and the controls.")
@studying.model_options
@click.option("--vectors", metavar="FILE", help="Describe contexts with these, and train nothing.")
@options.workers_option
@studying.text_options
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
    """Find the words whose use differs between periods by more than chance would make it.

    Give a file, folder or glob for each period, in order; or tables, with --column and --periods.
    """
    if periods is None and len(set(corpora)) < max(len(corpora), 2):
        raise click.UsageError("give two or more different corpora, or a table with --periods")
    if given["column"] is None and any(map(table_suffix, corpora)):
        raise click.UsageError("name the table's column of texts with --column")
    studying.check_table(output, corpora)
    if plot:
        image_format(plot)
        check_writable(plot, corpora)
    model = studying.take_model(given)
    if vectors:
        options.refuse_given(["model", "setting"], "training, not for --vectors")
        model = load_words(vectors)
    own = {name: given.pop(name) for name in _OWN}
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
    chosen, records = [result[word] for word in words], studying.records_of(columns_of(result))
    if chosen:
        records = [records[result.words.index(each.word)] for each in chosen]
    if as_json:
        print_json({"periods": result.periods, "changed": result.changed, "words": records})
        return
    studying.print_records(records if chosen else records[:n_rows])
    for each in chosen:
        lists = (
            (period, (str(key) for key, _ in near)) for period, near in each.neighbours.items()
        )
        click.echo()
        print_table([(each.word, period, " ".join(keys)) for period, keys in lists], left=3)
    logger.info(
        "%s of %s words changed with q at most 0.05", f"{len(result.changed):,}", f"{len(result):,}"
    )
