"""Cutting text into subwords, by the `sentencepiece` and `tokenizers` libraries."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import pickled_stably
from fastvec._base.types import PathName, Tensors
from fastvec.errors import CorpusError, FastvecError, FormatError
from fastvec.formats.native import NativeFile
from fastvec.formats.signatures import refuse_other_kinds
from fastvec.formats.streams import open_input, path_name
from fastvec.text.tokenizers import Tokenizer

_Cutter: TypeAlias = Callable[[list[str], int], list[list[str]]]  # of texts, on so many threads

_CHARACTERS_A_BATCH = 1 << 18
_TENSOR = "text.subwords"
# A SentencePiece model is a protocol buffer: field 1, a piece, whose own field 1 is its spelling.
_SENTENCEPIECE = re.compile(rb"\n[\x80-\xff]?[\x02-\x7f]\n")
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')
_SURROGATE = re.compile("[\ud800-\udfff]")


@pickled_stably
class SubwordTokenizer:
    """Cuts text into the pieces of a trained subword vocabulary. Pass it as any `tokenizer=`.

    It adds no special tokens, and neither pads nor truncates. A model or corpus that uses it saves
    a whole copy, so the file is not needed again. It needs the `subwords` extra.

    Args:
        path: A Hugging Face `tokenizer.json` or a SentencePiece `.model`. The content of the file
            shows which it is.

    Raises:
        MissingFileError: If there is no such file.
        FormatError: If the file is of another kind, or is damaged.
        MissingExtraError: If the library that reads it is not installed.

    Example:
        >>> tokenizer = fastvec.SubwordTokenizer("static-model/tokenizer.json")
        >>> tokenizer("The kings")
        ['the', 'king', '##s']
        >>> corpus = fastvec.Corpus("corpus.txt", tokenizer=tokenizer)
    """

    def __init__(self, path: PathName) -> None:
        with open_input(name := path_name(path)) as stream:
            refuse_other_kinds(name, head := stream.peek())
            if not _JSON.match(head) and not _SENTENCEPIECE.match(head):
                raise FormatError(f"{name} is neither a tokenizer.json nor a SentencePiece model")
            self._inner = SubwordRule(stream.read(), name)
        self("")  # so that a damaged file or a missing library shows at once

    def __call__(self, text: str) -> list[str]:
        """Cut one text.

        Args:
            text: A string.

        Returns:
            Its pieces, spelt as the vocabulary spells them.
        """
        if not isinstance(text, str):
            raise CorpusError(f"expected a text, not {text!r:.50}")
        return self._inner.split(text, lowercase=False)

    def __repr__(self) -> str:
        return f"<SubwordTokenizer {self._inner.name}>"


class SubwordRule(Tokenizer):
    """What is inside a `SubwordTokenizer`. Its name is a digest, so equal names cut alike."""

    kind: ClassVar = "subwords"
    takes_pieces = False

    def __init__(self, definition: bytes, origin: str) -> None:
        self.definition, self._origin = definition, origin
        self.name = f"{self.kind}-{hashlib.sha256(definition).hexdigest()[:16]}"

    @cached_property
    def _cutter(self) -> _Cutter:
        """Made for the first text, so that a model opens at once, and without the library."""
        return _cutter_of(self.definition)

    def _cut(self, texts: list[str], lowercase: bool, n_threads: int) -> list[list[str]]:
        # Neither library takes half a character. SentencePiece reads bad UTF-8 as U+FFFD too.
        texts = [text if text.isascii() else _SURROGATE.sub("\ufffd", text) for text in texts]
        try:
            return self._cutter([text.lower() for text in texts] if lowercase else texts, n_threads)
        except (FastvecError, MemoryError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # `tokenizers` raises bare ones, and its panics are these
            problem = f"the tokenizer in {self._origin} is damaged, or its library lacks a feature"
            raise FormatError(f"{problem} ({error})") from error

    def split(self, text: str, lowercase: bool) -> list[str]:
        return self._cut([text], lowercase, 1)[0]

    def split_all(
        self, texts: Iterable[str], lowercase: bool, n_threads: int
    ) -> Iterator[list[str]]:
        for batch in _batches(texts):
            yield from self._cut(batch, lowercase, min(n_threads, len(batch)))

    def fold(self, token: str, lowercase: bool) -> str:
        """The text was folded before it was cut. A piece's own capitals, as in Ġthe, are codes."""
        return token

    def split_plain(self, pieces: str, lowercase: bool) -> list[str] | None:
        tokens = pieces.split(" ")[:-1]
        return tokens if all(tokens) else None

    def tensors(self) -> Tensors:
        return {_TENSOR: np.frombuffer(self.definition, np.uint8)}

    def contents(self) -> NativeFile:
        return NativeFile(self.kind, {"text": {"tokenizer": self.name}}, self.tensors())

    def unsaved(self) -> dict[str, Any]:
        return {}

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        rule = cls(file.tensor(_TENSOR, np.uint8, None).tobytes(), file.name)
        if rule.name != file.description["text"]["tokenizer"]:
            raise FormatError(f"{file.name} is damaged: the checksum of its tokenizer is wrong")
        return rule

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=2)  # a worker unpickles the same one for each task, and a mixture has several
def _cutter_of(definition: bytes) -> _Cutter:
    return _hugging_face(definition) if _JSON.match(definition) else _sentencepiece(definition)


def _sentencepiece(definition: bytes) -> _Cutter:
    encode = require("sentencepiece").SentencePieceProcessor(model_proto=definition).encode

    def cut(texts: list[str], n_threads: int) -> list[list[str]]:
        if n_threads == 1:
            return [encode(text, out_type=str) for text in texts]
        return list(encode(texts, out_type=str, num_threads=n_threads))

    return cut


def _hugging_face(definition: bytes) -> _Cutter:
    loaded = require("tokenizers").Tokenizer.from_str(definition.decode("utf-8-sig"))
    if hasattr(loaded, "compile"):  # from version 1
        loaded.padding = loaded.truncation = None
        loaded = loaded.compile()
    else:
        loaded.no_padding()
        loaded.no_truncation()
    # By id, since the versions spell an unknown piece differently in their lists of tokens.
    spelling = {number: piece for piece, number in loaded.get_vocab().items()}.__getitem__

    def cut(texts: list[str], n_threads: int) -> list[list[str]]:
        if n_threads == 1:
            found = [loaded.encode(text, add_special_tokens=False) for text in texts]
        else:
            found = loaded.encode_batch(texts, add_special_tokens=False)
        return [list(map(spelling, each.ids)) for each in found]

    return cut
