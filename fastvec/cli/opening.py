"""Opening a file that may hold a model or only vectors."""

import os
from contextlib import suppress
from typing import Any, cast

from fastvec._base.types import Splitter
from fastvec.errors import FormatError, NotAModelError
from fastvec.formats.streams import check_codec, is_url
from fastvec.models.base import Model
from fastvec.models.loading import load
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors


def load_whole(name: str, verify: bool = False, **loading: Any) -> Model[Any] | KeyedVectors:
    """The model, if there is one and `loading` asks for nothing that only `load_vectors` does."""
    is_plain = loading.get("limit") is None and check_codec(loading["encoding"]) == "utf-8"
    can_be_read_twice = os.path.isfile(name) or is_url(name)
    if is_plain and can_be_read_twice:
        with suppress(FormatError if loading.get("partial") else NotAModelError):
            return cast("Model[Any] | KeyedVectors", load(name, verify=verify))
    return load_vectors(name, verify=verify, **loading)


def load_model(name: str, member: str, content: str, example: str, **loading: Any) -> Any:
    """A model whose class must have this member. `example` is a command that trains one."""
    with suppress(NotAModelError):
        if hasattr(type(model := load(name, **loading)), member):
            return model
    advice = f"`fastvec {example} -o NAME.fv` makes such a file"
    raise FormatError(f"{name} holds no {content}; {advice}")


def load_document_model(name: str) -> Any:
    return load_model(name, "dv", "documents", "train doc2vec")


def load_language_model(name: str, tokenizer: Splitter | None = None) -> Any:
    return load_model(name, "generate", "language model", "train ngram", tokenizer=tokenizer)


def load_words_or_documents(name: str, documents: bool, **loading: Any) -> KeyedVectors:
    found = load_document_model(name).dv if documents else load_vectors(name, **loading)
    return cast(KeyedVectors, found)
