"""`fastvec weat`."""

import dataclasses
from typing import Any

import click

from fastvec._base.frames import columns_of
from fastvec.cli import options, studying
from fastvec.cli.opening import load_words
from fastvec.cli.printing import print_result
from fastvec.evaluation import weat
from fastvec.formats.table_writing import write_table


@click.command("weat")
@click.argument("names", metavar="VECTORS...", nargs=-1, required=True)
@studying.word_list_option("-x", "The first target words, such as flowers.")
@studying.word_list_option("-y", "The second, such as insects.")
@studying.word_list_option("-a", "The first attribute words, such as pleasant ones.")
@studying.word_list_option("-b", "The second, such as unpleasant ones.")
@studying.table_option
@options.argument_of(weat, "permutations", "The most divisions of the targets to try.")
@options.argument_of(weat, "seed", "Of those.")
@options.vector_options
@options.reporting_options
def command(names: list[str], output: str | None, as_json: bool, **given: Any) -> None:
    """Test whether X leans to A, against B, more than Y does. Several files are several runs."""
    studying.check_table(output, names)
    own = {name: given.pop(name) for name in (*"xyab", "permutations", "seed")}
    result = weat([load_words(name, **given) for name in names], **own)
    if output:
        write_table(output, columns_of(result))
    size = studying.with_interval(result.effect_size, result.interval)
    rows = [("effect size", size), ("p-value", f"{result.p_value:.2g}")]
    print_result(dataclasses.asdict(result), rows, as_json, left=2)
