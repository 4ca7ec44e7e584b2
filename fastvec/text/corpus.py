"""The `Corpus` class."""

import copy
import logging
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.facade import attach, inner, pickled_stably, wrap
from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole, byte_count
from fastvec._base.threads import slices
from fastvec._base.types import PathName, Splitter, Token
from fastvec.errors import MissingFileError, SettingError
from fastvec.formats.delimited import checked_delimiter
from fastvec.formats.native import read_native, write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import check_codec, path_name
from fastvec.text.agreement import Known, fully_cut, spelt_as_known
from fastvec.text.blocks import BlockReader
from fastvec.text.events import read_events
from fastvec.text.joining import join_phrases
from fastvec.text.reader import read_stream
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading, native_name
from fastvec.text.spool import Budget
from fastvec.text.stream import Stream, StreamWriter
from fastvec.text.vocabulary import Vocabulary

logger = logging.getLogger(__name__)

_DOCUMENTS_A_COPY = 1024


@pickled_stably
class Corpus:
    """Text read once into a vocabulary and a stream of ids, from which any model can learn.

    Args:
        source: A file, folder, glob or URL, "-" for standard input, or a list of `Path`s; there a
            line is a document. Or any other iterable of documents: a string is tokenised, and a
            sequence of strings or integers is taken as tokens. Or a file that `save` wrote.
        tokenizer: "whitespace" splits at ASCII white space. "words" keeps runs of letters, digits
            and combining marks, in NFC. "text" also keeps contractions, numbers and emoji whole,
            and cuts Chinese and Japanese into characters. A `SubwordTokenizer`, or any other
            callable, gets each document and returns its tokens.
        token_pattern: In place of a tokenizer, a regular expression whose matches are the tokens.
        clean: What to take out of each text before it is cut: "html", "urls", or a list of both.
        lowercase: Whether tokens are put in lower case.
        stopwords: Words to leave out, or a language's name; `fastvec.stopwords` joins lists.
        stem: A language, such as "english", by whose Snowball rules the words are stemmed.
        max_df: Leave out words that are in more documents than this: a share of them, as a float,
            or a number. Later texts lose the same words.
        encoding: The files' encoding.
        errors: What to do with bytes that are not in that encoding, as for `open`. "ignore"
            also skips broken lines of JSON Lines.
        column: Of CSV, TSV, JSON Lines or Parquet files, where each row is then a document. Its
            name; or its number, from 0, in a table that has no header.
        delimiter: Between a table's cells; by default, the file shows it.
        workers: Threads that scan; by default, all the CPUs that the process may use.
        memory: Past this size the ids, and any counts made from them, move to temporary files.
        temp_dir: Where those go.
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
        if (delimiter := checked_delimiter(delimiter)) and column is None:
            raise SettingError("delimiter is for a table; name its texts with column= (--column)")
        reader = BlockReader(settings, check_codec(encoding, errors), errors, column, delimiter)
        if name := native_name(source):
            file = read_native(name, verify=False, writable=False)
            self._inner = Stream.read(file, **settings.unsaved(), **asdict(budget))
            saved = self._inner.text_settings.describe()
            saved.pop("frequent_words", None)
            if settings.describe() not in (TextSettings().describe(), saved):
                raise SettingError(f"{name} is a saved corpus, so it cannot be cut another way")
        else:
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
        """A document of items for each user or session, from a table with a row for each event.

        Args:
            table: CSV, TSV, JSON Lines or Parquet files, named as for `Corpus`; a data frame; a
                dictionary of columns; or rows. An event with an empty cell is left out.
            group: The column of users, sessions or baskets. Its name; or its number, from 0, in a
                table that has no header.
            item: The column of items.
            order: The column of times, as dates or numbers. Without it the rows are in order.
            gap: Start a new document after a longer pause, such as "30min". If the times are
                numbers, so is this.
            date_format: As for `strptime`. Dates that can be read in two ways need it.
            delimiter: Between the cells; by default, the file shows it.
            encoding: The files'.
        """
        columns = {"group": group, "item": item, "order": order}
        stream = read_events(table, columns, gap, date_format, delimiter, encoding).grouped(gap)
        logger.info("read %s", str(stream))
        return wrap(cls, stream)

    @property
    def groups(self) -> list[Token] | None:
        """The user or session of each document, if the corpus was made from events."""
        return self._inner.groups

    @property
    def n_tokens(self) -> int:
        return len(self._inner.ids)

    @property
    def n_documents(self) -> int:
        return self._inner.n_documents

    @property
    def vocabulary(self) -> Vocabulary:
        """Every word, however rare."""
        return self._inner.vocabulary

    @property
    def frequent_words(self) -> frozenset[Token]:
        """Those that `max_df` left out."""
        return self._inner.text_settings.frequent.words

    def save(self, path: PathName) -> None:
        """Write a native file (.fv), which `Corpus` and every `fit` map in place of text."""
        output_format(name := path_name(path), ["native"], default="native")
        write_native(name, self._inner.contents())

    def __len__(self) -> int:
        return self.n_documents

    def __iter__(self) -> Iterator[list[Token]]:
        """Yield each document's tokens."""
        words, marked = self.vocabulary.words, self._inner.text_settings.marked
        for ids in map(self._inner.document, range(self.n_documents)):
            yield marked([words[word] for word in ids.tolist()])

    def __getitem__(self, indices: slice | ArrayLike) -> Self:
        """A corpus of these documents, counted afresh. A slice, numbers (repeats too) or a mask."""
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
