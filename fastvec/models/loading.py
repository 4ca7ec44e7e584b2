"""`load`."""

from typing import Any

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.saved import KIND as CORPUS_KIND
from fastvec.corpus.tokenizer import Splitter, check_splitter
from fastvec.errors import FormatError, NotAModelError
from fastvec.formats.arpa import is_arpa
from fastvec.formats.fasttext import is_fasttext, read_fasttext
from fastvec.formats.native import NativeFile, read_native
from fastvec.formats.signatures import is_native, refuse_other_kinds
from fastvec.formats.streams import PathName, open_input, path_name
from fastvec.models.base import Model
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText
from fastvec.models.glove import GloVe
from fastvec.models.lda import LDA
from fastvec.models.lsi import LSI
from fastvec.models.mixture_lm import MixtureLM
from fastvec.models.neural_lm import NeuralLM
from fastvec.models.ngram_lm import NGramLM
from fastvec.models.phrases import Phrases
from fastvec.models.svd_embedding import SVDEmbedding
from fastvec.models.word2vec import Word2Vec
from fastvec.vectors.keyed_vectors import NATIVE_KIND
from fastvec.vectors.loading import native_vectors

_LOADERS: dict[str, type[Model[Any]]] = {
    model._kind: model
    for model in (
        Word2Vec,
        FastText,
        Doc2Vec,
        GloVe,
        SVDEmbedding,
        LSI,
        LDA,
        NGramLM,
        NeuralLM,
        MixtureLM,
        Phrases,
    )
}


def load(path: PathName, *, verify: bool = False, tokenizer: Splitter | None = None) -> Any:
    """Open a native, fastText or ARPA file, and return the model, vectors or corpus in it.

    Args:
        path: The file. Edits of the arrays never reach it.
        verify: Check its checksums, which reads all of it.
        tokenizer: The callable that the corpus was read with, if there was one.
    """
    name = path_name(path)
    check_splitter(tokenizer)
    with open_input(name) as stream:
        if is_fasttext(stream.peek()):
            return FastText._from_fasttext(read_fasttext(stream, name), name, tokenizer)
        if not is_native(stream.peek()):
            if is_arpa(stream.peek()):
                return NGramLM._from_arpa(stream, name, tokenizer)
            refuse_other_kinds(name, stream.peek())
            raise NotAModelError(
                f"{name} is not a native, fastText or ARPA file; "
                "load_vectors() reads word2vec and GloVe files"
            )
    file = read_native(name, verify=verify)
    if file.kind == NATIVE_KIND:
        return native_vectors(file, tokenizer)
    if file.kind == CORPUS_KIND:
        return Corpus(name, tokenizer=tokenizer or "whitespace")
    return model_of(file, tokenizer)


def model_of(file: NativeFile, tokenizer: Splitter | None) -> Any:
    if file.kind.startswith("gensim."):
        raise FormatError(f"{file.name} is for the load() of fastvec.integrations.gensim's classes")
    if file.kind not in _LOADERS:
        raise FormatError(f"{file.name} holds a model of the kind {file.kind!r}; upgrade fastvec")
    return _LOADERS[file.kind]._from_native(file, tokenizer)
