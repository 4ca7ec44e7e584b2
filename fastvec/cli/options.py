"""Options that commands share. Defaults come from the library, where each is defined once."""

import dataclasses
import inspect
import os
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

import click

from fastvec._base.facade import wrap
from fastvec._base.settings import OneOf, Positive, Real, Whole, yes_or_no
from fastvec.cli.printing import silence_progress
from fastvec.evaluation._analogies import METHODS, analogies
from fastvec.evaluation._labelling import labelling
from fastvec.formats.streams import is_url, path_name
from fastvec.formats.word_sets import read_words
from fastvec.models.base import Model
from fastvec.text.cleaning import CLEANINGS
from fastvec.text.corpus import Corpus, Source, stream_of
from fastvec.text.rules import TOKENIZERS
from fastvec.text.settings import TextSettings, accepted_stopwords
from fastvec.text.sources import Reading
from fastvec.text.stopwords import stopwords
from fastvec.text.subwords import SubwordTokenizer
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors

Function = TypeVar("Function", bound=Callable[..., Any])

_TYPES: dict[type, Any] = {Whole: int, Real: float, Positive: float}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def together(*decorators: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def argument_of(
    function: Callable[..., Any], name: str, help: str, *aliases: str, **details: Any
) -> Callable[[Function], Function]:
    """An option that stands for one of a function's arguments, and has its default."""
    default = inspect.signature(function).parameters[name].default
    details |= {"default": default, "is_flag": default is False}
    return click.option(*aliases, flag(name), help=help, **details)


def model_options(
    model: type[Model[Any]], *, without: Iterable[str] = (), prefix: str = "", **defaults: Any
) -> Callable[[Function], Function]:
    """An option for each of a model's settings."""
    options = []
    for field in dataclasses.fields(model):
        check, default = field.metadata["check"], defaults.get(field.name, field.default)
        name, kind = flag(prefix + field.name), _TYPES.get(type(check), str)
        if isinstance(check, OneOf):
            kind = click.Choice(check.choices)
        elif check is yes_or_no:
            name, kind = f"{name}/--no-{name[2:]}" if default else name, None
        if field.name not in without:
            details = {"type": kind, "is_flag": kind is None, "help": field.metadata["help"]}
            options.append(click.option(name, default=default, **details))
    return together(*options)


def take_settings(
    model: type[Model[Any]], options: dict[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """Remove and return the options that `model_options` added."""
    names = [field.name for field in dataclasses.fields(model)]
    return {name: options.pop(prefix + name) for name in names if prefix + name in options}


def those_given(names: Iterable[str]) -> list[str]:
    source_of = click.get_current_context().get_parameter_source
    return [name for name in names if source_of(name) is click.core.ParameterSource.COMMANDLINE]


def refuse_given(names: Iterable[str], purpose: str) -> None:
    """For options that would do nothing in this use of a command."""
    for name in those_given(names):
        raise click.UsageError(f"{flag(name)} is for {purpose}")


def _column(text: str) -> str | int:
    return int(text) if re.fullmatch(r"-?\d+", text) else text


def _one_column(_: click.Context, __: click.Parameter, value: str | None) -> str | int | None:
    return value and _column(value)


def _columns(_: click.Context, __: click.Parameter, value: str | None) -> list[str | int] | None:
    return None if value is None else [_column(each.strip()) for each in value.split(",")]


class _RuleOrFile(click.Choice[Any]):
    """A built-in tokeniser's name, or the file of a `SubwordTokenizer`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value in self.choices or callable(value):
            return value
        if not os.path.exists(path_name(value)) and not is_url(value):
            self.fail(f"{value!r} is no file, nor one of {', '.join(self.choices)}.", param, ctx)
        return SubwordTokenizer(value)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"[{'|'.join(self.choices)}|FILE]"


def _cleanings(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return [name.strip() for value in values for name in value.split(",")] or None


def _share_or_count(_: click.Context, __: click.Parameter, value: str | None) -> float | None:
    try:
        return None if value is None else int(value) if value.isdecimal() else float(value)
    except ValueError:
        raise click.BadParameter(f"{value!r} is not a share, such as 0.5, or a number.") from None


def _subwords(_: click.Context, __: click.Parameter, value: str | None) -> SubwordTokenizer | None:
    return None if value is None else SubwordTokenizer(value)


_COLUMN = "Of CSV, TSV, JSON Lines or Parquet: a name; or a number, from 0, if there is no header."
_COLUMNS = "Those that make an item, in its order: names, or numbers from 0."
_DELIMITER = "Between a table's cells: one character, or tab.  [default: by content]"
_SUBWORDS = "the subwords of a tokenizer.json or a SentencePiece model"
_TOKENIZER = (
    "Split at white space; keep only words; keep words, contractions and numbers (text); "
    f"or cut into {_SUBWORDS}."
)
_PATTERN = "In place of a tokenizer, a regular expression whose matches are the tokens."
_CLEAN = f"What to take out of the texts: {' or '.join(CLEANINGS)}, or both with a comma between."
_MAX_DF = "Leave out words that are in more documents: a share, such as 0.5, or a number."
_STOPWORDS = "A file of words to leave out, or a language such as english."
_MORE_STOPWORDS = "Another such list, to join to it. Repeatable."
_ENGLISH_REMEDY = (
    "for the built-in list, give --stopwords english, and any file with --more-stopwords"
)
_LABELS = "The column of labels, in a table.  [default: they are marked in the texts]"
_KEY_ENCODING = "Of a word2vec or GloVe file's words."

column_option = partial(click.option, metavar="NAME", callback=_one_column)
columns_option = partial(click.option, callback=_columns)
_delimiter_option = argument_of(Corpus, "delimiter", _DELIMITER, metavar="MARK")
layout_options = together(
    _delimiter_option,
    click.option("--columns", metavar="A,B,...", callback=_columns, help=_COLUMNS),
)
label_options = together(
    column_option("--labels", help=_LABELS),
    click.option("--label-separator", metavar="MARK", help="Between several labels in one cell."),
)
text_column_option = argument_of(Corpus, "column", _COLUMN, metavar="NAME", callback=_one_column)
_file_options = together(
    argument_of(Corpus, "encoding", "Of the text files."),
    argument_of(Corpus, "errors", "For bytes that are not in it: strict, ignore or replace."),
    text_column_option,
)
_memory_options = together(
    argument_of(Corpus, "memory", "Past this size, ids and counts move to temporary files."),
    argument_of(Corpus, "temp_dir", "Where those go.", metavar="FOLDER"),
)
_cutting_options = together(
    argument_of(Corpus, "tokenizer", _TOKENIZER, type=_RuleOrFile(TOKENIZERS)),
    argument_of(Corpus, "token_pattern", _PATTERN, metavar="REGEX"),
    click.option("--clean", multiple=True, metavar="WHAT", callback=_cleanings, help=_CLEAN),
    argument_of(Corpus, "lowercase", "Put tokens in lower case."),
    click.option("--stopwords", metavar="FILE|LANGUAGE", help=_STOPWORDS),
    click.option("--more-stopwords", multiple=True, metavar="FILE|LANGUAGE", help=_MORE_STOPWORDS),
    argument_of(Corpus, "stem", "Stem words by this language's rules.", metavar="LANGUAGE"),
    argument_of(Corpus, "max_df", _MAX_DF, metavar="LIMIT", callback=_share_or_count),
)
encoding_options = together(_file_options, _delimiter_option)
reading_options = together(encoding_options, _memory_options)
corpus_options = together(_cutting_options, reading_options)
# In `phrases`, --delimiter is what joins a phrase's words.
phrase_corpus_options = together(
    _cutting_options,
    _file_options,
    click.option("--column-delimiter", metavar="MARK", help=_DELIMITER),
    _memory_options,
)


def corpus_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """Those of `Corpus`, from `corpus_options`."""
    words: list[str] = []
    for name in (lists := stop_lists(given)):
        words += stopwords(name) if is_language(name) else read_words(name, given["encoding"])
    accepted = accepted_stopwords(words, given["lowercase"], _ENGLISH_REMEDY)
    rest = {name: value for name, value in given.items() if name != "more_stopwords"}
    return rest | {"stopwords": accepted if lists else None}


def stop_lists(given: dict[str, Any]) -> list[str]:
    return list(filter(None, [given.get("stopwords"), *given.get("more_stopwords", ())]))


def is_language(name: str) -> bool:
    """Where a list of words is a language's or a file's. A file comes first, but for english."""
    return name == "english" or (name.isalpha() and name.islower() and not os.path.exists(name))


def read_corpus(source: Source, workers: int | None, **given: Any) -> Corpus:
    return Corpus(source, workers=workers, **corpus_arguments(given))


def read_like(
    source: Source, like: TextSettings, workers: int | None, drops: bool = True, **given: Any
) -> Corpus:
    """Cut as a model's own text was. `drops` is as for `stream_of`."""
    return wrap(Corpus, stream_of(Reading(source, given), workers, like, drops))


workers_option = click.option("--workers", type=int, help="Threads.  [default: all CPUs]")
subwords_option = click.option(
    "--tokenizer",
    metavar="FILE",
    callback=_subwords,
    help=f"Cut text into {_SUBWORDS}.  [default: the model's own way]",
)
limit_option = argument_of(load_vectors, "limit", "Load only so many first vectors.", type=int)
partial_option = argument_of(load_vectors, "partial", "Take the whole rows of a file cut short.")
encoding_option = argument_of(load_vectors, "encoding", _KEY_ENCODING)
vectors_encoding_option = click.option("--vectors-encoding", default="utf-8", help=_KEY_ENCODING)
vector_options = together(limit_option, partial_option, encoding_option)
topn_option = argument_of(KeyedVectors.most_similar, "topn", "How many answers.", "-n")
guess_options = together(
    argument_of(labelling, "topn", "How many labels for a text, at most; -1 for all.", "-n"),
    argument_of(labelling, "threshold", "Leave out labels that are less likely.", type=float),
)
method_option = argument_of(analogies, "method", "3CosAdd or 3CosMul.", type=click.Choice(METHODS))
documents_option = click.option("--documents", is_flag=True, help="Use a model's document vectors.")
quiet_option = click.option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=lambda _, __, quiet: silence_progress() if quiet else None,
    help="Show no progress.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
reporting_options = together(quiet_option, json_option)
all_by_default = partial(click.option, multiple=True, help="Repeatable.  [default: all]")
