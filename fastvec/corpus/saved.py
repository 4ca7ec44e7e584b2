"""A corpus in a native file, which many runs can map without reading the text again."""

import json
import os
from typing import Any

import numpy as np

from fastvec.corpus.stream import Stream, count_all
from fastvec.corpus.tokenizer import Splitter, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import FormatError
from fastvec.formats.native import blaming, read_native, write_native
from fastvec.formats.signatures import is_native
from fastvec.formats.streams import open_input, path_name

KIND = "corpus"


def native_name(source: Any) -> str | None:
    """The source's name, if it is one native file."""
    if isinstance(source, list | tuple) and len(source) == 1 and not isinstance(source[0], str):
        source = source[0]
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(name := path_name(source)):
        return None
    with open_input(name) as stream:
        return name if is_native(stream.peek()) else None


def write_corpus(name: str, stream: Stream, tokenizer: Tokenizer) -> None:
    tensors: dict[str, Any] = {
        "ids": stream.ids,
        "offsets": stream.offsets,
        "counts": stream.vocabulary.counts,
        "words": np.frombuffer(json.dumps(stream.vocabulary.words).encode(), np.uint8),
    }
    write_native(name, KIND, {"text": tokenizer.describe()}, tensors | tokenizer.tensors())


def read_corpus(name: str, splitter: Splitter | None) -> tuple[Stream, Tokenizer]:
    """The ids are counted again, which costs little beside training and shows damage to them."""
    file = read_native(name, verify=False, writable=False)
    if file.kind != KIND:
        raise FormatError(f"{name} holds a model or vectors ({file.kind}), not a corpus")
    ids, offsets = file.tensor("ids", np.uint32, None), file.tensor("offsets", np.int64, None)
    with blaming(name):
        words = json.loads(file.tensor("words", np.uint8, None).tobytes())
        counts, lengths = file.tensor("counts", np.int64, len(words)), np.diff(offsets)
        is_whole = (
            isinstance(words, list)
            and set(map(type, words)) <= {str, int}
            and len(set(words)) == len(words)
            and offsets[:1].tolist() == [0]
            and offsets[-1] == offsets.max() == len(ids)
            and offsets.min() == 0
            and (lengths >= 0).all()
            and (np.diff(counts, append=1) <= 0).all()
            and np.array_equal(count_all(ids, len(words))[0], counts)
        )
    if not is_whole:
        raise FormatError(f"{name} is damaged: its ids, documents and counts do not agree")
    stream = Stream(Vocabulary(words, counts), ids, offsets, int(lengths.max(initial=0)))
    return stream, Tokenizer.from_native(file, splitter)
