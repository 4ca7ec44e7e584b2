"""`fastvec weat`."""

import dataclasses
from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli.support import options, studying
from fastvec.cli.support.flags import argument_of, take
from fastvec.cli.support.opening import load_words
from fastvec.cli.support.printing import print_result, with_interval
from fastvec.cli.support.screens import heading, subcommand
from fastvec.evaluation import weat
from fastvec.formats.table_writing import write_table


@subcommand(
    "weat", "fastvec weat model.fv -x king,man -y queen,woman -a market,stock -b violin,comedy"
)
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@studying.word_list_option("-x", "The first set of target words, such as flowers.")
@studying.word_list_option("-y", "The second set of target words, such as insects.")
@studying.word_list_option("-a", "The first set of attribute words, such as pleasant ones.")
@studying.word_list_option("-b", "The second set of attribute words, such as unpleasant ones.")
@studying.table_option
@heading("Finding the p-value")
@argument_of(
    weat,
    "permutations",
    "Try at most this many ways to divide the target words into two sets. If there are more, "
    "they are sampled.",
)
@argument_of(weat, "seed", "The seed for that sample.")
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str | None, as_json: bool, **given: Any) -> None:
    """This is the Word Embedding Association Test. It asks whether the words of -x lean towards
    those of -a, and away from those of -b, more than the words of -y do.

    VECTORS is a file of vectors. Given the files of several runs, the 95% interval also allows for
    the differences between them. A list of words is typed with commas between, or is the name of a
    UTF-8 file. Repeat its flag to add to it.

    It prints the effect size with its interval, and the p-value.
    """
    studying.check_table(output, names)
    own = take(given, "x", "y", "a", "b", "permutations", "seed")
    result = weat([load_words(name, **given) for name in names], **own)
    if output:
        write_table(output, columns_of(result))
    size = with_interval(result.effect_size, result.interval)
    rows = [("effect size", size), ("p-value", f"{result.p_value:.2g}")]
    print_result(dataclasses.asdict(result), rows, as_json, left=2)
