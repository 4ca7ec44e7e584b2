"""Opening a file that may hold a model or only vectors."""

from contextlib import suppress
from typing import Any, Literal, cast

from fastvec._base.types import Splitter
from fastvec.errors import FormatError, NotAModelError
from fastvec.formats.fasttext import is_classifier, is_quantized
from fastvec.formats.native import read_native
from fastvec.formats.signatures import is_native
from fastvec.formats.streams import can_be_read_twice, check_codec, open_input, path_name
from fastvec.models.base import Model
from fastvec.models.classifier.learned import LearnedClassifier
from fastvec.models.classifier.model import Classifier
from fastvec.models.loading import load
from fastvec.vectors.indexed_rows import IndexedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors
from fastvec.vectors.vector_index import VectorIndex

WITH_DOCUMENT_VECTORS = "lsi", "lda", "doc2vec"  # kinds of native file


def load_whole(name: str, verify: bool = False, **loading: Any) -> Model[Any] | KeyedVectors:
    """The model, if there is one and `loading` asks for nothing that only `load_vectors` does."""
    is_plain = loading.get("limit") is None and check_codec(loading["encoding"]) == "utf-8"
    if is_plain and can_be_read_twice(name) and not holds_index(name):
        with suppress(FormatError if loading.get("partial") else NotAModelError):
            return cast("Model[Any] | KeyedVectors", load(name, verify=verify))
    return load_words(name, verify=verify, **loading)


def native_kind(name: str) -> str | None:
    """None if the file is of another format, or is a pipe, which a look would use up."""
    if not can_be_read_twice(name := path_name(name)):
        return None
    with open_input(name) as stream:
        return read_native(name, verify=False).kind if is_native(stream.peek()) else None


def holds_index(name: str) -> bool:
    return native_kind(name) == IndexedRows.kind


def classifier_format(name: str) -> Literal["native", "plain", "quantized"] | None:
    """None if the file holds something else, or is a pipe, which a look would use up.

    Scripts rely on `convert` and `evaluate` taking only the word vectors of fastText's plain files.
    """
    if not can_be_read_twice(name := path_name(name)):
        return None
    with open_input(name) as stream:
        if is_classifier(head := stream.peek()):
            return "quantized" if is_quantized(stream, name) else "plain"
    is_ours = is_native(head) and read_native(name, verify=False).kind == LearnedClassifier.kind
    return "native" if is_ours else None


def load_words(name: str, **loading: Any) -> KeyedVectors:
    """As `load_vectors`; but it also takes the word vectors of a native or quantised classifier."""
    try:
        return load_vectors(name, **loading)
    except FormatError:
        with suppress(FormatError):  # the first error says more about a damaged file
            if classifier_format(name):
                wv = load_classifier(name, verify=loading.get("verify", False)).word_vectors
                limit = loading.get("limit")
                return wv if limit is None else wv.subset(wv.index_to_key[:limit])
        raise


def load_model(name: str, member: str, content: str, example: str, **loading: Any) -> Any:
    """A model whose class must have this member. `example` is a command that trains one."""
    with suppress(NotAModelError):
        if hasattr(type(model := load(name, **loading)), member):
            return model
    advice = f"`fastvec {example} -o NAME.fv` makes such a file"
    raise FormatError(f"{name} holds no {content}; {advice}")


def load_classifier(name: str, **loading: Any) -> Classifier:
    model = load_model(name, "quantize", "classifier", "train classifier", **loading)
    return cast(Classifier, model)


def load_document_model(name: str) -> Any:
    return load_model(name, "dv", "documents", "train doc2vec")


def load_language_model(name: str, tokenizer: Splitter | None = None) -> Any:
    return load_model(name, "generate", "language model", "train ngram", tokenizer=tokenizer)


def load_words_or_documents(name: str, documents: bool, **loading: Any) -> KeyedVectors:
    found = load_document_model(name).dv if documents else load_words(name, **loading)
    return cast(KeyedVectors, found)


def load_searchable(name: str, documents: bool, **loading: Any) -> KeyedVectors | VectorIndex:
    """The file's index, if it has one and all its vectors are wanted."""
    if not documents and loading["limit"] is None and holds_index(name):
        return cast(VectorIndex, load(name))
    return load_words_or_documents(name, documents, **loading)
