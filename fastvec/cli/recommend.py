"""`fastvec recommend`."""

import re
from functools import cache, partial
from typing import Any

import click

from fastvec._base.types import Token
from fastvec.cli import options
from fastvec.cli.events import event_options, take_source
from fastvec.cli.opening import load_model
from fastvec.cli.printing import as_records, print_lines, print_neighbours
from fastvec.errors import warn
from fastvec.formats.delimited import MARKS
from fastvec.formats.streams import read_lines
from fastvec.models.items.model import Item2Vec
from fastvec.text.corpus import Corpus
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.matching import typed_key

_HISTORIES = "A history on each line; or, with --group and --item, a table of events."
_QUOTED = re.compile(r'"(.*)"')
_option = partial(options.argument_of, Item2Vec.recommend)


@click.command("recommend")
@click.argument("model")
@click.argument("items", nargs=-1)
@click.option("--histories", metavar="FILE", help=_HISTORIES)
@event_options
@options.topn_option
@click.option("--among", metavar="FILE", help="Suggest only its items, one on each line.")
@click.option("--exclude", metavar="FILE", help="Never suggest its items, one on each line.")
@_option("include_seen", "Also suggest a history's own items.")
@_option("half_life", "An item counts half after so many later ones.", type=float)
@_option("popularity", "Raise it to favour popular items, or lower it for rare ones.", type=float)
@options.encoding_options
@options.json_option
def command(
    model: str, items: list[str], histories: str | None, as_json: bool, **given: Any
) -> None:
    """Suggest what comes after some ITEMS, the oldest first; or after each of --histories."""
    if bool(items) == (histories is not None):
        raise click.UsageError("give either the items of one history, or --histories FILE")
    loaded = load_model(model, "recommend", "recommender", "train item2vec")
    key_of = cache(lambda item: typed_key(loaded.wv, str(item)))
    asked = {name: given.pop(name) for name in ("topn", "include_seen", "half_life", "popularity")}
    for name in ("among", "exclude"):
        if file := given.pop(name):
            asked[name] = _listed_items(file, given["encoding"], loaded.wv)
    if histories is None:
        options.refuse_given(given.keys() - {"encoding"}, "--histories")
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
