"""From a file of gensim's to a model that can train on."""

from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from fastvec._base.facade import attach, wrap
from fastvec._base.types import Floats, Splitter, Weights
from fastvec.errors import NotAModelError, SettingError
from fastvec.formats.gensim_models import SavedModel, saved_model
from fastvec.formats.gensim_objects import MODELS, SavedObject, reading
from fastvec.formats.gensim_vectors import word_vectors
from fastvec.models.base import settings_of
from fastvec.models.kind import kind_of
from fastvec.models.window.gensim_conversion import (
    model_like,
    own_nodes,
    share_of_text,
    usable_rates,
)
from fastvec.models.window.trainer import WindowEmbedding
from fastvec.vectors.gensim_rows import gensim_rows
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors


def load_gensim(saved: SavedObject, tokenizer: Splitter | None) -> Any:
    if saved.kind not in MODELS:
        return wrap(KeyedVectors, gensim_rows(word_vectors(saved), tokenizer))
    if not (found := saved_model(saved)).wv.keys:
        raise NotAModelError(
            f"{saved.name} was saved before build_vocab(), and so holds only settings; "
            "the gensim adapter's load() opens it"
        )
    try:
        return _model(found, tokenizer)
    except SettingError as error:
        raise NotAModelError(
            f"{saved.name} holds a model that fastvec cannot train on: {error}. "
            "load_vectors() reads its word vectors, and the gensim adapter's load() all its vectors"
        ) from None


def _model(found: SavedModel, tokenizer: Splitter | None) -> Any:
    theirs = SimpleNamespace(**found.settings, wv=SimpleNamespace(**found.wv.ngram_settings()))
    if found.dv is not None:
        theirs.dv = found.dv
    words = gensim_rows(found.wv, tokenizer)
    sample = share_of_text(theirs.sample, 0 if words.counts is None else words.counts)
    settings = settings_of(model := model_like(theirs, sample=sample, **usable_rates(theirs)))
    matrices, size = output_weights(found, words), found.wv.vector_size
    shapes = WindowEmbedding.shapes(settings, len(words.keys), size)
    wanted = {name: shape for name, shape in shapes.items() if name != "vectors"}
    if {name: each.shape for name, each in matrices.items()} != wanted:
        raise SettingError("its output weights are missing, or do not fit its words and settings")
    dv = found.dv and wrap(KeyedVectors, gensim_rows(found.dv, tokenizer))
    learned = cast(Any, kind_of(model).learned)
    return attach(model, learned(settings, [], matrices, wrap(KeyedVectors, words), dv))


def output_weights(found: SavedModel, words: KeyedRows) -> Weights:
    """Those that the file has and its settings use, laid out as fastvec's."""
    matrices, settings = {}, found.settings
    with reading(found.saved.name), np.errstate(all="ignore"):
        if settings["negative"] > 0 and (outputs := found.weights("syn1neg")) is not None:
            matrices["context_vectors"] = outputs
        if settings["hs"] and (nodes := found.weights("syn1")) is not None:
            paths = found.paths()
            if nodes.ndim == 2 and len(nodes) >= len(paths) == len(words.keys) > 1:
                matrices["nodes"] = own_nodes(nodes, paths, words.require_counts())
        if settings.get("dm_concat") and not settings["sg"] and settings["dm_tag_count"] == 1:
            return {name: _tag_in_centre(each, words) for name, each in matrices.items()}
    return matrices


def _tag_in_centre(outputs: Floats, words: KeyedRows) -> Floats:
    """gensim puts the document's vector before the window's, and fastvec in their centre."""
    slots = outputs.reshape(len(outputs), -1, words.storage.vector_size)
    window = slots.shape[1] // 2
    order = [*range(1, window + 1), 0, *range(window + 1, slots.shape[1])]
    return slots.take(order, axis=1).reshape(outputs.shape)
