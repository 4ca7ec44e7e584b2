"""gensim's readers of text files. The models read their files directly, which is much faster."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.settings import Whole, is_key
from fastvec._base.types import Token
from fastvec.errors import CorpusError, MissingFileError
from fastvec.integrations.gensim._arguments import most, whole
from fastvec.integrations.gensim._errors import also, raising_also, raising_as_reader, wrong_type
from fastvec.integrations.gensim._unsupported import refuse
from fastvec.text.blocks import is_missing
from fastvec.text.corpus import Corpus, stream_of
from fastvec.text.settings import TextSettings

MAX_WORDS_IN_BATCH = 10_000

_SPACE = re.compile(r"\s")


class LineSentence:
    """Each line of a file that is not empty, in parts of up to `max_sentence_length` words."""

    def __init__(
        self, source: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(_sentences(self, None))


class PathLineSentences(LineSentence):
    """The same for all the files of a folder."""

    @property
    def input_files(self) -> list[str]:
        """The names of the files, in the order in which they are read."""
        if not os.path.isdir(self.source):
            return [self.source]
        return [os.path.join(self.source, name) for name in sorted(os.listdir(self.source))]

    def __iter__(self) -> Iterator[list[Token]]:
        if self.limit is None or not os.path.isdir(self.source):
            yield from super().__iter__()
            return
        for path in self.input_files:  # the limit is for each file
            yield from LineSentence(path, self.max_sentence_length, self.limit)


class Text8Corpus(LineSentence):
    """A file's words, whatever its lines are, in parts of `max_sentence_length`."""

    def __init__(self, fname: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        super().__init__(fname, max_sentence_length)
        self.fname = fname


@raising_as_reader()
def read_lines(source: Any, workers: int | None, limit: int | None = None) -> Corpus:
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "seek"):
            raise wrong_type(f"expected a file or its name, not {source!r:.50}")
        source.seek(0)
        corpus = Corpus(islice(source, limit), workers=workers)
    else:
        corpus = Corpus(source, workers=workers)
        corpus = corpus if limit is None else corpus[:limit]
    # gensim splits at all of Unicode's white space. Few files have any beyond ASCII's.
    if _SPACE.search("".join(map(str, corpus.vocabulary.words))):
        return Corpus((" ".join(map(str, each)).split() for each in corpus), workers=workers)
    return corpus


def _sentences(reader: LineSentence, workers: int | None) -> Corpus:
    name, limit = "max_sentence_length", most("limit", reader.limit)
    length = Whole(1)(name, whole(name, reader.max_sentence_length))
    if isinstance(reader, PathLineSentences) and limit is not None and os.path.isdir(reader.source):
        refuse("PathLineSentences(limit=...) on a folder")
    stream = inner(read_lines(reader.source, workers, limit))
    bounds = stream.offsets[[0, -1]] if isinstance(reader, Text8Corpus) else stream.offsets
    long = np.flatnonzero(np.diff(bounds) > length)
    cuts = [np.arange(bounds[line], bounds[line + 1], length) for line in long]
    offsets = np.unique(np.concatenate([bounds, *cuts]))  # which drops empty lines too
    longest = int(np.diff(offsets).max(initial=0))
    return wrap(Corpus, replace(stream, offsets=offsets, longest_document=longest))


def read_sentences(sentences: Any, corpus_file: Any, workers: int) -> Corpus:
    check_one_source(sentences, corpus_file)
    if type(sentences) in (LineSentence, PathLineSentences, Text8Corpus):
        return _sentences(sentences, workers)
    if isinstance(corpus_file, str | os.PathLike):
        with raising_also(TypeError, MissingFileError):
            return _sentences(LineSentence(corpus_file), workers)
    source = corpus_file if sentences is None else sentences
    return source if isinstance(source, Corpus) else read_tokens(lambda: source, source, workers)


def read_tokens(texts: Callable[[], Any], source: Any, workers: int) -> Corpus:
    """`texts` reads `source` from its start.

    A table pads its short rows with missing cells, which also turn its integers into floats.
    Looking at each token is slow, so that waits until one has been refused.
    """
    with raising_also(TypeError, CorpusError):
        try:
            return Corpus(texts(), workers=workers)
        except CorpusError:
            if isinstance(source, Iterator | os.PathLike):
                raise
            is_table = _is_row(source) and _can_be_read_again(source)
            _refuse_other_tokens(map(without_padding, texts()) if is_table else texts())
            if not is_table:
                raise
        return Corpus(map(without_padding, texts()), workers=workers)


def _refuse_other_tokens(rows: Iterable[Any]) -> None:
    """gensim takes whatever can be a dictionary's key, such as bytes or a tuple."""
    for row in filter(_is_row, rows):
        for token in row:
            if isinstance(token, Hashable) and not is_key(token):
                advice = f"a token must be a string or an integer, not {token!r:.50}"
                refuse(f"tokens of type {type(token).__name__}", advice, CorpusError)


def _can_be_read_again(rows: Any) -> bool:
    every = (getattr(row, "words", row) for row in rows)
    return all(_is_row(each) or isinstance(each, str) or is_missing(each) for each in every)


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray) or is_series(value)


def without_padding(words: Any) -> Any:
    if not _is_row(words) or set(map(type, words)) <= {str, int}:
        return words
    kept = (word for word in words if not is_missing(word))
    return [int(w) if isinstance(w, float | np.floating) and w.is_integer() else w for w in kept]


def cut_like(corpus: Corpus, settings: TextSettings, workers: int) -> Corpus:
    """A model that fastvec itself trained may fold case, drop stop words or join phrases."""
    if inner(corpus).text_settings.cuts_like(settings):
        return corpus
    return wrap(Corpus, stream_of(iter(corpus), workers, settings))


def as_tokens(words: Any) -> Any:
    """gensim would take a string's characters. A missing row has no tokens."""
    if type(words) is list:
        return words
    if isinstance(words, str):
        return words.split()
    return [] if is_missing(words) else words.tolist() if is_series(words) else words


def is_series(value: object) -> bool:
    """pandas's goes by its labels where a list goes by places."""
    return hasattr(value, "iloc") and getattr(value, "ndim", 0) == 1


def check_one_source(sentences: Any, corpus_file: Any) -> None:
    if (sentences is None) == (corpus_file is None):
        raise wrong_type("give either an iterable of documents or corpus_file, but not both")
    given = sentences if corpus_file is None else corpus_file
    if not isinstance(given, Iterable | os.PathLike):
        problem = CorpusError(f"expected documents or a file's name, not {given!r:.50}")
        raise also(TypeError, problem)
