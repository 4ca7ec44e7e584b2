"""Turns blocks into ids. Python normalises each distinct piece once; native code does the rest."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import count, groupby, islice
from typing import Any, cast

import numpy as np

from fastvec._base.threads import ThreadPool
from fastvec._base.types import Ids, Longs, Token
from fastvec._text import TEXT_PADDING, PieceTable, Scan, expand_pieces
from fastvec.errors import CorpusError
from fastvec.formats.streams import not_text_message
from fastvec.text.blocks import BLOCK_BYTES, SEPARATORS, Block, BlockReader, TextBlock, TokenBlock
from fastvec.text.joining import join_phrases
from fastvec.text.phrase_table import NO_PHRASES
from fastvec.text.rewriting import without_frequent
from fastvec.text.settings import TextSettings
from fastvec.text.spool import Budget
from fastvec.text.stream import Stream, StreamWriter
from fastvec.text.tokenizers import PIECE_END

_WordIds = dict[Token, int]

MAX_CACHED_PIECES = 1 << 21
_MAX_SCANNERS = 8  # more would only wait for the thread that normalises


class _Expansions:
    """For each numbered piece, the ids of the zero or more words in it."""

    def __init__(self, word_ids: _WordIds, split: Callable[[Any], Sequence[Token]]) -> None:
        self._word_ids, self._split = word_ids, split
        self._starts, self._ids = array("I", [0]), array("I")

    def add(self, pieces: Iterable[Any]) -> None:
        word_ids, ids, starts = self._word_ids, self._ids, self._starts
        for words in map(self._split, pieces):
            for word in words:
                ids.append(word_ids[word])
            starts.append(len(ids))

    def add_words(self, words: list[str]) -> None:
        """Pieces that are one word each, which takes no loop in Python."""
        first = len(self._ids) + 1
        self._ids.extend(map(self._word_ids.__getitem__, words))
        self._starts.extend(range(first, first + len(words)))

    def add_marked(self, tokens: list[str]) -> None:
        """Likewise any pieces, from their words with `PIECE_END` after those of each."""
        ids = np.fromiter(map(self._word_ids.__getitem__, tokens), np.uint32, len(tokens))
        (ends,) = np.nonzero(is_end := ids == self._word_ids[PIECE_END])
        starts = len(self._ids) + ends - np.arange(len(ends))
        self._starts.frombytes(starts.astype(np.uint32).tobytes())
        self._ids.frombytes(ids[~is_end].tobytes())

    def expand(self, pieces: Ids, document_ends: Ids) -> tuple[Ids, Longs]:
        return expand_pieces(self._starts, self._ids, pieces, document_ends)


class _TextEncoder:
    """Scans a round of blocks on several threads while this one finishes the round before."""

    def __init__(self, word_ids: _WordIds, settings: TextSettings, writer: StreamWriter) -> None:
        self._word_ids, self._settings, self._writer = word_ids, settings, writer
        self._file_start = 0
        self._forget()

    def _forget(self) -> None:
        self._table = PieceTable()
        self._expansions = _Expansions(self._word_ids, self._settings.split_piece)

    def encode(self, blocks: Iterable[TextBlock], pool: ThreadPool, size: int) -> None:
        scans: list[tuple[TextBlock, Future[Scan]]] = []
        for upcoming in _rounds(blocks, size):
            # Every scan must be over before the table changes.
            scanned = [(block, future.result()) for block, future in scans]
            completed = [(block, *self._table.complete(scan)) for block, scan in scanned]
            expansions = self._expansions
            if len(self._table) > MAX_CACHED_PIECES:
                self._forget()
            scans = [(block, pool.submit(self._scan, self._table, block)) for block in upcoming]
            for block, pieces, line_ends, spellings in completed:
                if block.starts_file:
                    self._file_start = self._writer.n_documents
                new = self._decode(spellings, block)
                if (words := self._settings.split_plain(new)) is not None:
                    expansions.add_words(words)
                elif (words := self._settings.split_marked(new)) is not None:
                    expansions.add_marked(words)
                else:
                    expansions.add(new.split(" ")[:-1])
                self._writer.append(*expansions.expand(pieces, line_ends))

    def _scan(self, table: PieceTable, block: TextBlock) -> Scan:
        return table.scan(self._settings.cleaned_bytes(block.data, has_lines=True))

    def _decode(self, spellings: bytes, block: TextBlock) -> str:
        try:
            return spellings.decode("utf-8", block.errors)
        except UnicodeDecodeError:
            pass
        try:  # again, this time to find the place
            return block.data.decode("utf-8", block.errors)
        except UnicodeDecodeError as error:
            lines_before = self._writer.n_documents - self._file_start
            line = lines_before + len(block.data[: error.start + 1].splitlines())
            message = not_text_message(f"{block.name}, line {line:,},", "utf-8", error)
            raise CorpusError(f"{message}, or pass over bad bytes with errors='ignore'") from None


def _rounds(blocks: Iterable[TextBlock], size: int) -> Iterator[list[TextBlock]]:
    """Groups of about `size` bytes, and then an empty one, to finish the last."""
    group: list[TextBlock] = []
    filled = 0
    for block in blocks:
        group.append(block)
        filled += len(block.data) + 1024  # so that tiny files do not pile up
        if filled >= size:
            yield group
            group, filled = [], 0
    yield group
    yield []


class _TokenEncoder:
    """Tokens that are already cut are joined up for the scanner, if it would cut them the same.

    A block with an integer, or with white space in a token, is numbered by a dictionary instead.
    """

    def __init__(self, word_ids: _WordIds, settings: TextSettings, writer: StreamWriter) -> None:
        self._word_ids, self._settings, self._writer = word_ids, settings, writer
        self._forget()

    def _forget(self) -> None:
        self._table = PieceTable()
        self._numbers: dict[Token, int] = defaultdict(count().__next__)
        self._scanned = _Expansions(self._word_ids, self._settings.keep_token)
        self._numbered = _Expansions(self._word_ids, self._settings.keep_token)

    def encode(self, block: TokenBlock) -> None:
        if len(self._table) + len(self._numbers) > MAX_CACHED_PIECES:
            self._forget()
        expansions, pieces = self._scan(block.tokens) or self._number(block.tokens)
        self._writer.append(*expansions.expand(pieces, np.array(block.document_ends, np.uint32)))

    def _scan(self, tokens: list[Any]) -> tuple[_Expansions, Ids] | None:
        try:
            text = " ".join(tokens).encode()
        except (TypeError, UnicodeEncodeError):
            return None
        if text.count(b" ") >= len(tokens) or any(each in text for each in SEPARATORS[1:]):
            return None
        pieces, _, spellings = self._table.complete(self._table.scan(text + TEXT_PADDING))
        self._scanned.add(spellings.decode().split(" ")[:-1])
        has_empty_token = len(pieces) < len(tokens)
        return None if has_empty_token else (self._scanned, pieces)

    def _number(self, tokens: list[Token]) -> tuple[_Expansions, Ids]:
        numbers, n_known = self._numbers, len(self._numbers)
        try:
            pieces = np.fromiter(map(numbers.__getitem__, tokens), np.uint32, len(tokens))
        except TypeError as error:
            raise CorpusError(f"a token must be a string or an integer ({error})") from None
        newest_first = list(islice(reversed(numbers), len(numbers) - n_known))
        self._numbered.add(reversed(newest_first))
        return self._numbered, pieces


def read_stream(reader: BlockReader, source: Any, budget: Budget, n_threads: int) -> Stream:
    settings, reader = reader.text_settings, replace(reader, n_threads=n_threads)
    with StreamWriter(replace(settings, phrases=NO_PHRASES), budget) as writer:
        words = _encode(reader.blocks(source), settings, writer, min(n_threads, _MAX_SCANNERS))
        stream = writer.finish(words)
    stream = without_frequent(stream)
    return join_phrases(stream, settings.phrases.passes, n_threads)


def _encode(
    blocks: Iterable[Block], settings: TextSettings, writer: StreamWriter, n_threads: int
) -> list[Token]:
    """Append every block's ids to `writer`, and return the words that the ids stand for."""
    word_ids: _WordIds = defaultdict(count().__next__)
    texts = _TextEncoder(word_ids, settings, writer)
    tokens = _TokenEncoder(word_ids, settings, writer)
    stems = _TokenEncoder(word_ids, settings.for_stems, writer)
    with ThreadPool(n_threads, "fastvec-scan") as pool:
        for kind, run in groupby(blocks, type):
            if kind is TextBlock:
                texts.encode(cast(Iterator[TextBlock], run), pool, n_threads * BLOCK_BYTES)
            else:
                for block in cast(Iterator[TokenBlock], run):
                    (stems if block.is_stemmed else tokens).encode(block)
    return list(word_ids)
