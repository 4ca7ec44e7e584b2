"""The `Corpus` class."""

import copy
import logging
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from datetime import timedelta
from operator import attrgetter
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.facade import attach, inner, pickled_stably, wrap
from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole, byte_count
from fastvec._base.threads import slices
from fastvec._base.types import PathName, Splitter, Token
from fastvec.errors import MissingFileError, SettingError, warn
from fastvec.formats.native import read_native, write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import check_codec, path_name
from fastvec.text.agreement import Known, fully_cut, spelt_as_known
from fastvec.text.blocks import BlockReader, delimiter_for
from fastvec.text.events import read_events
from fastvec.text.joining import join_phrases
from fastvec.text.phrase_table import Dropping
from fastvec.text.reader import read_stream
from fastvec.text.rewriting import too_frequent
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading, native_name
from fastvec.text.spool import Budget
from fastvec.text.stream import Stream, StreamWriter
from fastvec.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_DOCUMENTS_A_COPY = 1024


@pickled_stably
class Corpus:
    """Texts that have been read, cleaned and cut into tokens, ready for any model to learn from.

    Every `fit` also takes a file or a list of texts. Make a corpus yourself to choose how the text
    is cut, or to read it once for several models. A model remembers those choices, and treats its
    queries in the same way.

    Args:
        source: A file, folder, glob or URL, "-" for standard input, or a list of `Path`s. Each line
            of a file is a document. It can also be a file that `save` wrote, or any iterable of
            documents. Such a document is a string, or a list of strings or integers that are its
            tokens.
        tokenizer: How a text is cut into tokens. "whitespace" splits it at ASCII white space.
            "words" keeps runs of letters, digits and underscores. "text" suits raw prose: it also
            keeps contractions, numbers and emoji whole, and cuts Chinese and Japanese into
            characters. It can also be a `SubwordTokenizer`, or a function that takes a document
            and returns its tokens.
        token_pattern: A regular expression whose matches are the tokens, in place of `tokenizer`.
        clean: What to take out of each text before it is cut: "html", "urls", or a list of both.
        lowercase: Put the tokens in lower case.
        stopwords: A collection of words to leave out, or a language such as "english".
            `fastvec.stopwords` gives the lists of languages as sets that you can change.
        stem: A language, such as "english", whose Snowball rules reduce each word to its stem.
            This needs the `stem` extra.
        max_df: Leave out the words that are in more documents than this. A float is a share of the
            documents, and an integer is a number of them.
        encoding: The encoding of the files.
        errors: What to do with bytes that are not in that encoding, as for `open`. "ignore" also
            skips the broken lines of a JSON Lines file.
        column: The column of texts in a CSV, TSV, JSON Lines or Parquet file, or in a data frame.
            Each row is then a document. Give its name, or its number from 0 if there is no header.
        delimiter: What stands between a table's cells: one character, "tab" or "::". By default it
            is worked out from the file.
        workers: Threads that read. The default is all the CPUs that the process may use.
        memory: A size such as "2GB", or a number of bytes. A corpus that is larger moves to a
            temporary file, and so do co-occurrences that are counted from it.
        temp_dir: The folder for those files. The default is the system's.

    Raises:
        MissingFileError: If `source` names no file, or `temp_dir` is not a folder.
        CorpusError: If a file is not text in that encoding, or a table has no such column.
        SettingError: If an argument is wrong, or would cut a saved corpus in another way.
        MissingExtraError: If an argument needs a library that is not installed.

    Example:
        >>> texts = ["Don't miss it!<br />", "A <b>great</b> film."]
        >>> corpus = fastvec.Corpus(texts, tokenizer="text", clean="html", lowercase=True)
        >>> list(corpus)
        [["don't", 'miss', 'it'], ['a', 'great', 'film']]
        >>> fastvec.Corpus("reviews.csv", column="text").n_documents
        200
    """

    def __init__(
        self,
        source: PathName | Iterable[Any],
        *,
        tokenizer: str | Splitter = "whitespace",
        token_pattern: str | re.Pattern[str] | None = None,
        clean: Iterable[str] | str | None = None,
        lowercase: bool = False,
        stopwords: Iterable[Token] | str | None = None,
        stem: str | None = None,
        max_df: float | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        column: str | int | None = None,
        delimiter: str | None = None,
        workers: int | None = None,
        memory: int | str = "2GB",
        temp_dir: PathName | None = None,
    ) -> None:
        started = time.perf_counter()
        settings = TextSettings.of(
            tokenizer, lowercase, stopwords, clean, token_pattern, stem, max_df
        )
        folder = None if temp_dir is None else path_name(temp_dir)
        if folder is not None and not os.path.isdir(folder):
            raise MissingFileError(f"temp_dir {folder} is not a folder")
        budget = Budget(byte_count("memory", memory), folder)
        if column is not None and not isinstance(column, str):
            column = Whole(-(2**31))("column", column)
        delimiter = delimiter_for(column, delimiter)
        reader = BlockReader(settings, check_codec(encoding, errors), errors, column, delimiter)
        if name := native_name(source):
            file = read_native(name, verify=False, writable=False)
            self._inner = Stream.read(file, **settings.unsaved(), **asdict(budget))
            saved = self._inner.text_settings.describe()
            saved.pop("frequent_words", None)
            if settings.describe() not in (TextSettings().describe(), saved):
                raise SettingError(f"{name} is a saved corpus, so it cannot be cut another way")
        else:
            if isinstance(source, Corpus) and (settings.stopwords or max_df):
                _warn_of_lost_rules(inner(source).text_settings, settings)
            self._inner = read_stream(reader, source, budget, thread_count(workers))
        if self.n_documents:
            logger.info("read %s in %.1f s", str(self._inner), time.perf_counter() - started)

    @classmethod
    def from_events(
        cls,
        table: Any,
        *,
        group: str | int,
        item: str | int,
        order: str | int | None = None,
        gap: float | str | timedelta | None = None,
        date_format: str | None = None,
        delimiter: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Make a corpus from a log of events, such as purchases, for `Item2Vec` to learn from.

        Each user, session or basket becomes a document, whose tokens are its items in time order.

        Args:
            table: A table with a row for each event. It can be CSV, TSV, JSON Lines or Parquet
                files, named as for `Corpus`, or a data frame, a dict of columns or a list of rows.
                An event with an empty cell is left out, with a warning.
            group: The column of users, sessions or baskets. Give a column's name, or its number
                from 0 if there is no header.
            item: The column of items.
            order: The column of times, which are dates or numbers. Without it, the events are
                taken in the order of the rows.
            gap: Start a new document after a pause that is longer than this, such as "30min". If
                the times are numbers, give a number.
            date_format: The format of the dates, as for `strptime`. Dates that can be read in two
                ways, such as 01/02/2024, need it.
            delimiter: What stands between the cells. By default it is worked out from the file.
            encoding: The encoding of the files.

        Returns:
            A corpus whose `groups` says which user or session each document belongs to.

        Raises:
            CorpusError: If the table lacks one of the columns, or has no whole event.
            SettingError: If `gap` or `date_format` is given without `order`.

        Example:
            >>> log = {"user": ["ann", "bob", "ann"], "item": ["tea", "jam", "milk"]}
            >>> corpus = fastvec.Corpus.from_events(log, group="user", item="item")
            >>> corpus.groups, list(corpus)
            (['ann', 'bob'], [['tea', 'milk'], ['jam']])
        """
        columns = {"group": group, "item": item, "order": order}
        stream = read_events(table, columns, gap, date_format, delimiter, encoding).grouped(gap)
        logger.info("read %s", str(stream))
        return wrap(cls, stream)

    @property
    def groups(self) -> list[Token] | None:
        """The user or session of each document if `from_events` made the corpus, or else None."""
        return self._inner.groups

    @property
    def n_tokens(self) -> int:
        """The number of tokens in all the documents."""
        return len(self._inner.ids)

    @property
    def n_documents(self) -> int:
        """The number of documents, including empty ones."""
        return self._inner.n_documents

    @property
    def vocabulary(self) -> Vocabulary:
        """The `Vocabulary` of all the words, however rare, with their counts."""
        return self._inner.vocabulary

    @property
    def frequent_words(self) -> frozenset[Token]:
        """The words that `max_df` left out when the text was read."""
        return self._inner.text_settings.frequent.words

    def without(
        self, stopwords: Iterable[Token] | str | None = None, *, max_df: float | None = None
    ) -> Self:
        """Drop some words, without reading the text again.

        Use it after `Phrases`, so that a phrase such as bank_of_america keeps its stop words. A
        phrase that consists only of stop words is dropped too.

        Args:
            stopwords: A collection of words or phrases, or a language such as "english". If the
                corpus is stemmed, the stems of these words are dropped.
            max_df: Also drop the words that are in more documents than this. A float is a share of
                the documents, and an integer is a number of them.

        Returns:
            A new corpus. A model that is trained on it drops the same words from its queries.

        Raises:
            SettingError: If the corpus was made from events.
            CorpusError: If `max_df` leaves no word.

        Example:
            >>> list(fastvec.Corpus(["the end of the film"]).without("english"))
            [['end', 'film']]
        """
        stream, own = self._inner, self._inner.text_settings
        if stream.groups is not None:
            raise SettingError("without is for texts; filter the table of events instead")
        asked = TextSettings.of(lowercase=own.lowercase, stopwords=stopwords, max_df=max_df)
        kept_as = {token for word in asked.stopwords for token in own.keep_token(word)}
        words = own.phrases.made_of(asked.stopwords | kept_as) | too_frequent(
            stream, asked.frequent
        )
        dropped = join_phrases(stream, [Dropping.of(words)], 1) if words else stream
        return attach(copy.copy(self), dropped)

    def save(self, path: PathName) -> None:
        """Write the corpus to a file, which `Corpus` and every `fit` open without cutting it again.

        Args:
            path: The file's name, which usually ends in .fv.

        Raises:
            FileError: If the file cannot be written.
        """
        output_format(name := path_name(path), ["native"], default="native")
        write_native(name, self._inner.contents())

    def __len__(self) -> int:
        """The number of documents."""
        return self.n_documents

    def __iter__(self) -> Iterator[list[Token]]:
        """Yield each document as a list of its tokens."""
        words, marked = self.vocabulary.words, self._inner.text_settings.marked
        for ids in map(self._inner.document, range(self.n_documents)):
            yield marked([words[word] for word in ids.tolist()])

    def __getitem__(self, indices: slice | ArrayLike) -> Self:
        """Make a corpus of some of the documents, with its own vocabulary.

        Args:
            indices: A slice, a boolean mask, or document numbers, which may repeat.
        """
        chosen = np.arange(self.n_documents)[indices].reshape(-1)  # type: ignore[index]
        with StreamWriter(self._inner.text_settings, self._inner.budget) as writer:
            for some in slices(len(chosen), _DOCUMENTS_A_COPY):
                parts = list(map(self._inner.document, chosen[some]))
                writer.append(np.concatenate(parts), np.cumsum([len(part) for part in parts]))
            stream = writer.finish(self.vocabulary.words)
        groups = self.groups and [self.groups[number] for number in chosen]
        if (is_later := self._inner.is_later) is not None and len(chosen):
            offsets = self._inner.offsets
            is_later = np.concatenate([is_later[offsets[at] : offsets[at + 1]] for at in chosen])
            stream = replace(stream, is_later=is_later)
        return attach(copy.copy(self), replace(stream, groups=groups))

    def __repr__(self) -> str:
        return f"<Corpus of {self._inner}>"


def _warn_of_lost_rules(given: TextSettings, new: TextSettings) -> None:
    rules = attrgetter("tokenizer.name", "clean", "stem")
    if given.phrases or rules(given) not in (rules(new), rules(TextSettings())):
        warn(
            "a corpus that is made of another takes only its tokens, so a model would cut its "
            "queries in another way; to drop words and keep the rules, use corpus.without(...)"
        )


Source: TypeAlias = Corpus | PathName | Iterable[Any]  # a corpus, or anything that makes one


def stream_of(
    source: Source | Reading | Stream,
    workers: int | None,
    like: TextSettings | None = None,
    drops: bool = False,
    known: Known | None = None,
) -> Stream:
    """With `like`, text is cut as a model's was. What is cut already must agree with that, and
    gets the phrases that it lacks. With `drops` it may have words that the model drops. Its words
    are respelt as the model's `known` ones are."""
    reading = source if isinstance(source, Reading) else Reading(source, {})
    given = reading.source
    if not isinstance(given, Corpus | Stream):
        cutting = like.arguments() if like and not native_name(given) else {}
        given = Corpus(given, workers=workers, **reading.arguments | cutting)
    stream = given if isinstance(given, Stream) else inner(given)
    if like:
        stream = fully_cut(stream, like, drops)
        stream = stream if known is None else spelt_as_known(stream, like, known)
        to_do = like.phrases.passes[len(stream.text_settings.phrases.passes) :]
        stream = join_phrases(stream, to_do, thread_count(workers))
    if reading.check:
        reading.check(stream.vocabulary, stream)
    return stream
