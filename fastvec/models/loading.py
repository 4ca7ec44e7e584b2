"""`load`."""

from typing import Any

from fastvec.corpus.tokenizer import Splitter, check_splitter
from fastvec.errors import FormatError
from fastvec.formats.native import read_native
from fastvec.formats.signatures import is_native, refuse_other_kinds
from fastvec.formats.streams import PathName, open_input, path_name
from fastvec.models.base import Model
from fastvec.models.word2vec import Word2Vec
from fastvec.vectors.keyed_vectors import NATIVE_KIND, KeyedVectors

_LOADERS: dict[str, type[Model] | type[KeyedVectors]] = {
    NATIVE_KIND: KeyedVectors,
    Word2Vec._kind: Word2Vec,
}


def load(path: PathName, *, verify: bool = False, tokenizer: Splitter | None = None) -> Any:
    """Open a native file by memory map, and return the model or the vectors that were saved.

    Args:
        path: The file. Edits of the arrays never reach it.
        verify: Check its checksums, which reads all of it.
        tokenizer: The callable that the corpus was read with, if there was one.
    """
    name = path_name(path)
    check_splitter(tokenizer)
    with open_input(name) as stream:
        if not is_native(stream.peek()):
            refuse_other_kinds(name, stream.peek())
            raise FormatError(
                f"{name} is not a native file; load_vectors() reads word2vec and GloVe files"
            )
    file = read_native(name, verify=verify)
    if file.kind not in _LOADERS:
        raise FormatError(f"{name} holds a model of the kind {file.kind!r}; upgrade fastvec")
    return _LOADERS[file.kind]._from_native(file, tokenizer)
