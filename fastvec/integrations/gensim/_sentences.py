"""gensim's readers of text files. The models read their files directly, which is much faster."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token
from fastvec.errors import SettingError
from fastvec.integrations.gensim._unsupported import refuse
from fastvec.settings import Whole

MAX_WORDS_IN_BATCH = 10_000

_SPACE = re.compile(r"\s")


class LineSentence:
    """Each line of a file that is not empty, in parts of up to `max_sentence_length` words."""

    def __init__(
        self, source: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def _corpus(self, workers: int | None = None) -> Corpus:
        if not isinstance(self.source, str | os.PathLike):
            self.source.seek(0)
            corpus = Corpus(islice(self.source, self.limit), workers=workers)
        else:
            corpus = Corpus(self.source, workers=workers)
            corpus = corpus if self.limit is None else corpus[: self.limit]
        # gensim splits at all of Unicode's white space. Few files have any beyond ASCII's.
        if _SPACE.search("".join(map(str, corpus.vocabulary.words))):
            return Corpus((" ".join(map(str, each)).split() for each in corpus), workers=workers)
        return corpus

    def _line_bounds(self, stream: Stream) -> NDArray[np.int64]:
        return stream.offsets

    def _sentences(self, workers: int | None = None) -> Corpus:
        most = Whole(1)("max_sentence_length", self.max_sentence_length)
        corpus = self._corpus(workers)
        bounds = self._line_bounds(corpus._stream)
        long = np.flatnonzero(np.diff(bounds) > most)
        cuts = [np.arange(bounds[line], bounds[line + 1], most) for line in long]
        offsets = np.unique(np.concatenate([bounds, *cuts]))  # which drops empty lines too
        longest = int(np.diff(offsets).max(initial=0))
        corpus._stream = replace(corpus._stream, offsets=offsets, longest_document=longest)
        return corpus

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(self._sentences())


class PathLineSentences(LineSentence):
    """The same for all the files of a folder."""

    def _corpus(self, workers: int | None = None) -> Corpus:
        if self.limit is not None and os.path.isdir(self.source):
            refuse("PathLineSentences(limit=...) on a folder")
        return super()._corpus(workers)


class Text8Corpus(LineSentence):
    """A file's words, whatever its lines are, in parts of `max_sentence_length`."""

    def __init__(self, fname: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        super().__init__(fname, max_sentence_length)

    def _line_bounds(self, stream: Stream) -> NDArray[np.int64]:
        return stream.offsets[[0, -1]]


def read_sentences(sentences: Any, corpus_file: Any, workers: int) -> Corpus:
    check_one_source(sentences, corpus_file)
    if type(sentences) in (LineSentence, PathLineSentences, Text8Corpus):
        corpus: Corpus = sentences._sentences(workers)
        return corpus
    if isinstance(corpus_file, str | os.PathLike):
        return LineSentence(corpus_file)._sentences(workers)
    source = corpus_file if sentences is None else sentences
    return source if isinstance(source, Corpus) else Corpus(source, workers=workers)


def check_one_source(sentences: Any, corpus_file: Any) -> None:
    if (sentences is None) == (corpus_file is None):
        raise SettingError("give either an iterable of documents or corpus_file, but not both")
