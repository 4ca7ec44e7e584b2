"""`fastvec recommend`."""

import re
from functools import cache, partial
from typing import Any

import click

from fastvec._base.types import Token
from fastvec.cli.support import options
from fastvec.cli.support.events import event_options, take_source
from fastvec.cli.support.flags import argument_of, refuse_given, take
from fastvec.cli.support.opening import load_model
from fastvec.cli.support.printing import as_records, print_lines, print_neighbours
from fastvec.cli.support.reading import file_options
from fastvec.cli.support.screens import heading, subcommand
from fastvec.errors import warn
from fastvec.formats.delimited import MARKS
from fastvec.formats.streams import read_lines
from fastvec.models.items.model import Item2Vec
from fastvec.text.corpus import Corpus
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key

_QUOTED = re.compile(r'"(.*)"')
_option = partial(argument_of, Item2Vec.recommend)


@subcommand(
    "recommend",
    "fastvec recommend items.fv violin cup -n 5",
    "fastvec recommend items.fv --histories orders.csv --group customer --item item --order time "
    "--among in-stock.txt",
)
@click.argument("model")
@click.argument("items", nargs=-1)
@click.option(
    "--histories",
    metavar="FILE",
    help="Suggest items for every history in this file, in place of ITEMS. Each line is one "
    "history; or, with --group and --item, the file is a table of events.",
)
@_option("topn", "How many items to suggest.", "-n")
@heading("Choosing the items")
@click.option(
    "--among", metavar="FILE", help="Suggest only the items that this file lists, one on each line."
)
@click.option(
    "--exclude",
    metavar="FILE",
    help="Never suggest the items that this file lists, one on each line.",
)
@_option("include_seen", "Also suggest items that are already in the history.")
@_option(
    "half_life", "An item counts half as much once this many others have come after it.", type=float
)
@_option(
    "popularity",
    "Raise this to favour popular items, or lower it to favour rare ones.  [default: 0.2 if the "
    "model's side is left, and otherwise 0.5]",
    type=float,
)
@event_options
@file_options
@options.json_option
def command(
    model: str, items: list[str], histories: str | None, as_json: bool, **given: Any
) -> None:
    """MODEL is from `fastvec train item2vec`. ITEMS are one person's history, the oldest first.

    It prints each suggestion with its score, the best first. With --histories, each line has a
    history's group or number, an item and a score, with tabs between.
    """
    if bool(items) == (histories is not None):
        raise click.UsageError("give either the items of one history, or --histories FILE")
    loaded = load_model(model, "recommend", "recommender", "train item2vec")
    key_of = cache(lambda item: typed_key(loaded.wv, str(item)))
    asked = take(given, "topn", "include_seen", "half_life", "popularity")
    for name in ("among", "exclude"):
        if file := given.pop(name):
            asked[name] = _listed_items(file, given["encoding"], loaded.wv)
    if histories is None:
        refuse_given(given.keys() - {"encoding"}, "--histories")
        print_neighbours(loaded.recommend([list(map(key_of, items))], **asked)[0], as_json)
        return
    source = take_source([histories], given, needs_columns=True)
    corpus = source if isinstance(source, Corpus) else Corpus(source, **given)
    answers = loaded.recommend((list(map(key_of, each)) for each in corpus), **asked)
    pairs = zip(corpus.groups or range(len(corpus)), map(as_records, answers), strict=True)
    if as_json:
        print_lines(({"group": group, "items": records} for group, records in pairs), as_json)
    else:
        print_lines(({"group": group} | each for group, some in pairs for each in some), as_json)


def _listed_items(name: str, encoding: str, wv: KeyedVectors) -> list[Token]:
    """The known ones. Each is a whole line, since names hold spaces and commas."""
    lines = list(filter(None, map(str.strip, read_lines(name, encoding))))
    readings = ((typed_key(wv, each) for each in (line, _as_cell(line))) for line in lines)
    known = [key for keys in readings for key in keys if key in wv]
    if not known:
        example = f", and one is {lines[0]!r:.50}" if lines else ""
        warn(f"{name} lists no item of the model; each line must be one item{example}")
    return known


def _as_cell(line: str) -> str:
    """Without the quotes and empty cells that a spreadsheet saves."""
    quoted = _QUOTED.fullmatch(cell := line.strip(MARKS + " \0"))
    return quoted[1].replace('""', '"').strip() if quoted else cell
