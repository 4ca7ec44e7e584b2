"""gensim's readers of text files. The models read their files directly, which is much faster."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.tokenizer import Token
from fastvec.errors import SettingError
from fastvec.integrations.gensim._unsupported import refuse

MAX_WORDS_IN_BATCH = 10_000


class LineSentence:
    """Each line of a file that is not empty, in parts of up to `max_sentence_length` words."""

    def __init__(
        self, source: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def _corpus(self, workers: int | None = None) -> Corpus:
        if not isinstance(self.source, str | os.PathLike):
            self.source.seek(0)
            return Corpus(islice(self.source, self.limit), workers=workers)
        corpus = Corpus(self.source, workers=workers)
        return corpus if self.limit is None else corpus[: self.limit]

    def __iter__(self) -> Iterator[list[Token]]:
        for words in self._corpus():
            for start in range(0, len(words), self.max_sentence_length):
                yield words[start : start + self.max_sentence_length]


class PathLineSentences(LineSentence):
    """The same for all the files of a folder."""

    def _corpus(self, workers: int | None = None) -> Corpus:
        if self.limit is not None and os.path.isdir(self.source):
            refuse("PathLineSentences(limit=...) on a folder")
        return super()._corpus(workers)


class Text8Corpus(LineSentence):
    def __init__(self, fname: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        super().__init__(fname, max_sentence_length)


def read_sentences(sentences: Any, corpus_file: Any, workers: int) -> tuple[Corpus, int]:
    """A corpus, and how many sentences gensim would count in it."""
    check_one_source(sentences, corpus_file)
    if type(sentences) in (LineSentence, PathLineSentences, Text8Corpus):
        corpus = sentences._corpus(workers)
        lengths = np.diff(corpus._stream.offsets)
        return corpus, int(np.ceil(lengths / sentences.max_sentence_length).sum())
    source = corpus_file if sentences is None else sentences
    corpus = source if isinstance(source, Corpus) else Corpus(source, workers=workers)
    return corpus, len(corpus)


def check_one_source(sentences: Any, corpus_file: Any) -> None:
    if (sentences is None) == (corpus_file is None):
        raise SettingError("give either an iterable of documents or corpus_file, but not both")
