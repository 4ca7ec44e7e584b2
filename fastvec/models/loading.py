"""Opening a saved file as the class that wrote it."""

from copy import deepcopy
from typing import Any

from fastvec._base.facade import attach, wrap
from fastvec._base.settings import yes_or_no
from fastvec._base.types import PathName, Splitter
from fastvec.errors import FormatError, NotAModelError
from fastvec.formats.gensim_objects import read_object
from fastvec.formats.native import NativeFile, as_damage_to, read_native
from fastvec.formats.signatures import is_native, is_pickle, refuse_other_kinds
from fastvec.formats.streams import open_input, path_name
from fastvec.models.base import settings_of
from fastvec.models.kind import all_kinds
from fastvec.text.corpus import Corpus
from fastvec.text.stream import Stream
from fastvec.text.tokenizers import check_splitter
from fastvec.vectors.indexed_rows import IndexedRows
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.vector_index import VectorIndex


def load(
    path: PathName, *, verify: bool = False, tokenizer: Splitter | None = None, mmap: bool = True
) -> Any:
    """Open a saved model, set of vectors, vector index or corpus.

    The file may be fastvec's own (.fv), a fastText model, an ARPA or KenLM language model, or a
    model that gensim saved. Its content shows which. No code that a gensim file names is run.
    For word2vec and GloVe files, use `load_vectors`.

    Args:
        path: The file. Editing the loaded arrays never changes it.
        verify: Whether to check a .fv file's checksums, which reads all of it.
        tokenizer: The function that the text was tokenised with, if it was one of your own.
            Files do not hold functions.
        mmap: Whether a large .fv, fastText, KenLM or .npy file may be mapped into memory. With
            False it is read whole, and can then be overwritten.

    Returns:
        An object of the class that was saved, such as `Word2Vec`, `KeyedVectors` or `Corpus`.

    Raises:
        MissingFileError: If there is no such file.
        NotAModelError: If the file is in none of these formats.
        FormatError: If the file is damaged, or needs a newer version of fastvec.

    Example:
        >>> fastvec.Word2Vec(vector_size=50).fit("corpus.txt").save("words.fv")
        >>> fastvec.load("words.fv").wv["king"].shape
        (50,)
    """
    name, mmap = path_name(path), yes_or_no("mmap", mmap)
    check_splitter(tokenizer)
    with open_input(name) as stream:
        if is_pickle(head := stream.peek()):
            from fastvec.models.window.gensim_files import load_gensim  # it imports three models

            return load_gensim(read_object(stream, name, mmap), tokenizer)
        if not is_native(head):
            for matches, read in (kind.foreign for kind in all_kinds() if kind.foreign):
                if matches(head):
                    return read(stream, name, tokenizer, mmap)
            refuse_other_kinds(name, head)
            raise NotAModelError(
                f"{name} is not a native, fastText, ARPA or KenLM file; "
                "load_vectors() reads word2vec and GloVe files"
            )
    file = read_native(name, verify=verify, mmap=mmap)
    if file.kind == KeyedRows.kind:
        return wrap(KeyedVectors, KeyedRows.read(file, tokenizer))
    if file.kind == IndexedRows.kind:
        return wrap(VectorIndex, IndexedRows.read(file, tokenizer))
    if file.kind == Stream.kind:
        corpus = Corpus(name, tokenizer=tokenizer or "whitespace")
        return corpus if mmap else deepcopy(corpus)
    return model_of(file, tokenizer)


def model_of(file: NativeFile, tokenizer: Splitter | None) -> Any:
    if file.kind.startswith("gensim."):
        raise FormatError(f"{file.name} is for the load() of fastvec.integrations.gensim's classes")
    kind = next((each for each in all_kinds() if each.learned.kind == file.kind), None)
    if kind is None:
        raise FormatError(f"{file.name} holds a model of the kind {file.kind!r}; upgrade fastvec")
    with as_damage_to(file.name):
        saved = file.description["settings"]
        if unknown := saved.keys() - kind.defaults.keys():
            raise TypeError(f"{min(unknown)!r} is no setting")
        settings = settings_of(model := wrap(kind.model, None, **kind.defaults | saved))
    return attach(model, kind.learned.read(file, settings, tokenizer))
