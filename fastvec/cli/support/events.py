"""The options that read a command's files as a table of events."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from fastvec._base.facade import inner, wrap
from fastvec._base.types import Token
from fastvec.cli.support.flags import refuse_given, together
from fastvec.cli.support.screens import heading
from fastvec.cli.support.tables import column_option
from fastvec.formats.edges import whole_number
from fastvec.formats.tables import table_suffix
from fastvec.text.corpus import Corpus
from fastvec.text.settings import CUTTING
from fastvec.text.sources import named_files
from fastvec.text.vocabulary import Vocabulary

_NAMES = "group", "item", "order", "gap", "date_format"
_FOR_TEXT = *CUTTING, "more_stopwords", "column", "errors", "memory", "temp_dir"

event_options = together(
    heading("Reading a table of events"),
    column_option(
        "--group",
        help="The column that says whose event each row is: a user, a session or a basket. Give "
        "a column's name, or its number from 0.",
    ),
    column_option("--item", help="The column of items."),
    column_option(
        "--order",
        help="The column of times, by which a group's events are sorted.  [default: the order of "
        "the rows]",
    ),
    click.option(
        "--gap",
        metavar="TIME",
        help="Split a group wherever it pauses for longer than this, such as 30min.",
    ),
    click.option(
        "--date-format",
        metavar="LAYOUT",
        help="How the times are written, such as %d/%m/%Y.  [default: found from the file]",
    ),
)


def take_source(names: Iterable[str], given: dict[str, Any], needs_columns: bool) -> Any:
    """The files, or the corpus of their events. The options of events are taken out of `given`.

    With `needs_columns` a table is never read as lines, each of which would pass for a basket.
    """
    columns = {name: given.pop(name, None) for name in _NAMES}
    if all(each is None for each in columns.values()):
        is_unread = given.get("column") is None and needs_columns
        for name in filter(table_suffix, names if is_unread else ()):
            raise click.UsageError(
                f"{name} is a table; name its columns with --group and --item, "
                "or with --column if each row holds a whole basket"
            )
        return named_files(names)
    if columns["group"] is None or columns["item"] is None:
        raise click.UsageError("a table of events needs both --group and --item")
    refuse_given(_FOR_TEXT, "text, not for a table of events")
    layout = {name: given[name] for name in ("delimiter", "encoding")}
    return Corpus.from_events(named_files(names), **columns, **layout)


def typed_like(events: Corpus, keys: list[Token]) -> Corpus:
    """With 17 for "17" if all the keys are integers, and the reverse if all are strings.
    Which of them a file gives depends on its format, and a command has no other way to choose."""
    stream, types = inner(events), set(map(type, keys))
    items = stream.vocabulary.words
    if types == {str}:
        items = list(map(str, items))
    elif types == {int}:
        items = [each if (n := whole_number(str(each))) is None else n for each in items]
    if len(set(items)) < len(items):  # the log itself has both
        return events
    return wrap(Corpus, replace(stream, vocabulary=Vocabulary(items, stream.vocabulary.counts)))
