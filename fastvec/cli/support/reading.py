"""The options that say how text is read and cut into words, and the corpus that they ask for."""

import os
from functools import partial
from typing import Any

import click

from fastvec._base.facade import wrap
from fastvec.cli.support.flags import argument_of, together
from fastvec.cli.support.screens import heading
from fastvec.cli.support.tables import delimiter_option, text_column_option
from fastvec.formats.streams import is_url, path_name
from fastvec.formats.word_sets import read_words
from fastvec.text.corpus import Corpus, Source, stream_of
from fastvec.text.rules import TOKENIZERS
from fastvec.text.settings import TextSettings, accepted_stopwords
from fastvec.text.sources import Reading
from fastvec.text.stopwords import stopwords
from fastvec.text.subwords import SubwordTokenizer

_ENGLISH_REMEDY = (
    "for the built-in list, give --stopwords english, and any file with --more-stopwords"
)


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


_option = partial(argument_of, Corpus)
_list_option = partial(click.option, metavar="FILE|LANGUAGE")

files_heading = heading("Reading files and tables")
errors_option = _option(
    "errors",
    "What to do with bytes that are invalid in the encoding: strict stops with an error, ignore "
    "drops them, and replace puts a mark in their place.",
)
decoding_options = together(_option("encoding", "The encoding of the text files."), errors_option)
file_options = together(
    files_heading, text_column_option, delimiter_option("--delimiter"), decoding_options
)
memory_options = together(
    heading("Large corpora"),
    _option(
        "memory",
        "Keep up to this much of the corpus and its counts in memory. Beyond it they move to "
        "temporary files.",
        metavar="SIZE",
    ),
    _option("temp_dir", "The folder for those temporary files.", metavar="FOLDER"),
)
cutting_options = together(
    heading("Cutting text into words"),
    _option(
        "tokenizer",
        "How to cut a text. whitespace splits it at white space, words keeps only its words, and "
        "text keeps words, contractions and numbers. words-v1 is an earlier form of words, which "
        "older models use. A tokenizer.json or a SentencePiece model cuts it into subwords.",
        type=_RuleOrFile(TOKENIZERS),
    ),
    _option("lowercase", "Put the words in lower case."),
    _list_option(
        "--stopwords",
        help="Leave out the words that this file lists, or the stop words of a language such as "
        "english.",
    ),
    _list_option(
        "--more-stopwords",
        multiple=True,
        help="Leave out the words of this list too. Can be repeated.",
    ),
    _option(
        "max_df",
        "Leave out words that are in more documents than this. Give a share, such as 0.5, or a "
        "number of documents.",
        metavar="LIMIT",
        callback=_share_or_count,
    ),
    _option(
        "stem",
        "Cut each word down to its stem, by the rules of a language such as english.",
        metavar="LANGUAGE",
    ),
    click.option(
        "--clean",
        multiple=True,
        metavar="WHAT",
        callback=_cleanings,
        help="Take markup or web addresses out of the texts first. Give html, urls or html,urls.",
    ),
    _option(
        "token_pattern",
        "Take the matches of this regular expression as the words, in place of --tokenizer.",
        metavar="REGEX",
    ),
)
corpus_options = together(file_options, cutting_options, memory_options)
subwords_option = click.option(
    "--tokenizer",
    metavar="FILE",
    callback=_subwords,
    help="Cut text into the subwords of this tokenizer.json or SentencePiece model.  [default: "
    "as the model's own text was cut]",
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
