"""The `Corpus` class."""

import copy
import logging
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.corpus.blocks import BlockReader
from fastvec.corpus.joining import join_phrases
from fastvec.corpus.phrase_table import Pass, PhraseTable
from fastvec.corpus.reader import encode_blocks
from fastvec.corpus.saved import KIND, native_name, read_corpus, write_corpus
from fastvec.corpus.sources import Reading, Source
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import Stream, StreamWriter
from fastvec.corpus.tokenizer import Splitter, Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import MissingFileError, SettingError
from fastvec.formats.output import output_format
from fastvec.formats.streams import PathName, check_codec, path_name
from fastvec.settings import Whole, byte_count, thread_count

logger = logging.getLogger(__name__)

_DOCUMENTS_A_COPY = 1024


class Corpus:
    """Text read once into a vocabulary and a stream of ids, from which any model can learn.

    Args:
        source: A file, folder, glob or URL, "-" for standard input, or a list of `Path`s; there a
            line is a document. Or any other iterable of documents: a string is tokenised, and a
            sequence of strings or integers is taken as tokens. Or a file that `save` wrote.
        tokenizer: "whitespace" splits at ASCII white space. "words" keeps runs of letters, digits
            and combining marks, in NFC. A callable gets each document and returns its tokens.
        lowercase: Whether tokens are put in lower case.
        stopwords: Words to leave out, or "english" for the built-in list.
        encoding: The files' encoding.
        errors: What to do with bytes that are not in that encoding, as for `open`.
        column: Of CSV, TSV, JSON Lines or Parquet files, where each row is then a document. Its
            name; or its number, from 0, in a table that has no header.
        workers: Threads that scan; by default, all the CPUs that the process may use.
        memory: Past this size the ids, and any counts made from them, move to temporary files.
        temp_dir: Where those go.
    """

    def __init__(
        self,
        source: Source,
        *,
        tokenizer: str | Splitter = "whitespace",
        lowercase: bool = False,
        stopwords: Iterable[Token] | str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
        column: str | int | None = None,
        workers: int | None = None,
        memory: int | str = "2GB",
        temp_dir: PathName | None = None,
    ) -> None:
        started = time.perf_counter()
        self._tokenizer = Tokenizer(tokenizer, lowercase, stopwords)
        folder = None if temp_dir is None else path_name(temp_dir)
        if folder is not None and not os.path.isdir(folder):
            raise MissingFileError(f"temp_dir {folder} is not a folder")
        self._budget = Budget(byte_count("memory", memory), folder)
        if column is not None and not isinstance(column, str):
            column = Whole(-(2**31))("column", column)
        reader = BlockReader(self._tokenizer, check_codec(encoding, errors), errors, column)
        if name := native_name(source):
            asked, splitter = self._tokenizer.describe(), tokenizer if callable(tokenizer) else None
            self._stream, self._tokenizer = read_corpus(name, splitter)
            if asked not in (Tokenizer().describe(), self._tokenizer.describe()):
                raise SettingError(f"{name} is a saved corpus, so it cannot be cut another way")
        else:
            self._stream = read_stream(reader, source, self._budget, thread_count(workers))
        if self.n_documents:
            logger.info("read %s in %.1f s", self._summary(), time.perf_counter() - started)

    @property
    def n_tokens(self) -> int:
        return len(self._stream.ids)

    @property
    def n_documents(self) -> int:
        return len(self._stream.offsets) - 1

    @property
    def vocabulary(self) -> Vocabulary:
        """Every word, however rare."""
        return self._stream.vocabulary

    def save(self, path: PathName) -> None:
        """Write a native file (.fv), which `Corpus` and every `fit` map in place of text."""
        output_format(name := path_name(path), ["native"], default="native")
        write_corpus(name, self._stream, self._tokenizer)

    def _facts(self) -> dict[str, Any]:
        sizes = {"tokens": self.n_tokens, "documents": len(self), "words": len(self.vocabulary)}
        return {"kind": KIND} | sizes | {"text": self._tokenizer.describe()}

    def __len__(self) -> int:
        return self.n_documents

    def __iter__(self) -> Iterator[list[Token]]:
        """Yield each document's tokens."""
        words = self.vocabulary.words
        for document in range(self.n_documents):
            yield [words[word] for word in self._document(document).tolist()]

    def __getitem__(self, indices: slice | ArrayLike) -> Self:
        """A corpus of these documents, counted afresh. A slice, numbers (repeats too) or a mask."""
        chosen = np.arange(self.n_documents)[indices].reshape(-1)  # type: ignore[index]
        with StreamWriter(self._budget) as writer:
            for start in range(0, len(chosen), _DOCUMENTS_A_COPY):
                parts = [self._document(each) for each in chosen[start : start + _DOCUMENTS_A_COPY]]
                writer.append(np.concatenate(parts), np.cumsum([len(part) for part in parts]))
            sample = copy.copy(self)
            sample._stream = writer.finish(self.vocabulary.words)
        return sample

    def __repr__(self) -> str:
        return f"<Corpus of {self._summary()}>"

    def _with_phrases_of(self, tokenizer: Tokenizer, n_threads: int) -> Self:
        """Joined as `tokenizer` would, unless that has been done or there is nothing to join."""
        if self._tokenizer.phrases or not tokenizer.phrases:
            return self
        return self._joined(tokenizer.phrases.passes, n_threads)

    def _joined(self, passes: list[Pass], n_threads: int) -> Self:
        result, table = copy.copy(self), PhraseTable([*self._tokenizer.phrases.passes, *passes])
        result._stream = join_phrases(self._stream, passes, self._budget, n_threads)
        result._tokenizer = self._tokenizer.with_phrases(table)
        return result

    def _document(self, number: int) -> NDArray[np.uint32]:
        return self._stream.ids[self._stream.offsets[number] : self._stream.offsets[number + 1]]

    def _summary(self) -> str:
        return (
            f"{self.n_tokens:,} tokens ({len(self.vocabulary):,} distinct) "
            f"in {self.n_documents:,} documents"
        )


def as_corpus(source: Corpus | Source, workers: int | None) -> Corpus:
    if isinstance(source, Reading):
        return Corpus(source.source, workers=workers, **source.arguments)
    return source if isinstance(source, Corpus) else Corpus(source, workers=workers)


def corpus_like(
    tokenizer: Tokenizer, source: Corpus | Source, workers: int | None, /, **options: Any
) -> Corpus:
    """Cut text as a model's was. What is cut already only gets the phrases, if it has none."""
    if isinstance(source, Reading):
        options, source = source.arguments, source.source
    if not isinstance(source, Corpus):
        cutting = {} if native_name(source) else tokenizer.arguments()
        source = Corpus(source, workers=workers, **options | cutting)
    return source._with_phrases_of(tokenizer, thread_count(workers))


def read_stream(reader: BlockReader, source: Source, budget: Budget, n_threads: int) -> Stream:
    with StreamWriter(budget) as writer:
        words = encode_blocks(reader.blocks(source), reader.tokenizer, writer, n_threads)
        stream = writer.finish(words)
    return join_phrases(stream, reader.tokenizer.phrases.passes, budget, n_threads)
