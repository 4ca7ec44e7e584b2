"""From a file that gensim saved to the adapter's object of the same class.

A model takes its settings unchecked, so that one which fastvec cannot train still answers queries.
"""

from typing import Any

import numpy as np

from fastvec._base.facade import wrap
from fastvec.errors import FormatError
from fastvec.formats.gensim_models import other_attributes, saved_model, saved_phrases
from fastvec.formats.gensim_objects import MODELS, PHRASES, SavedObject, reading
from fastvec.formats.gensim_vectors import SavedVectors, word_vectors
from fastvec.integrations.gensim._engine import take_vectors
from fastvec.integrations.gensim._errors import also
from fastvec.integrations.gensim._store import resized
from fastvec.integrations.gensim._usage import our_base
from fastvec.integrations.gensim.models import phrases
from fastvec.integrations.gensim.models.doc2vec import Doc2Vec
from fastvec.integrations.gensim.models.fasttext import FastText, FastTextKeyedVectors
from fastvec.integrations.gensim.models.keyedvectors import KeyedVectors
from fastvec.integrations.gensim.models.word2vec import Word2Vec
from fastvec.models.window.gensim_files import output_weights
from fastvec.vectors import keyed_vectors
from fastvec.vectors.gensim_rows import gensim_rows
from fastvec.vectors.keyed_rows import KeyedRows

_MODELS: dict[str, type[Word2Vec]] = {each.__name__: each for each in (Word2Vec, FastText, Doc2Vec)}
# The first two would have a pickle of the adapter's object taken for one of gensim's.
_GENSIMS_OWN = "min_reduce", "mapfile_path", "progress_per", "common_terms"


def adapted_object(saved: SavedObject, asker: type) -> Any:
    """`asker` is the class whose `load` was called. As in gensim, the vectors' takes models too."""
    if saved.kind in PHRASES and issubclass(asker, phrases.Phrases | phrases.FrozenPhrases):
        return _phrases(saved)
    if saved.kind in MODELS:
        if issubclass(asker, own := _MODELS[saved.kind]) and own is our_base(asker):
            return _model(saved, asker)
        if issubclass(asker, KeyedVectors) or issubclass(own, asker):
            return _model(saved, own)
    elif saved.kind not in PHRASES and issubclass(asker, KeyedVectors):
        return _vectors(found := word_vectors(saved), gensim_rows(found, None))
    problem = FormatError(f"{saved.name} holds {saved.kind}, so {asker.__name__} cannot load it")
    raise also(AttributeError, problem)


def _vectors(found: SavedVectors, rows: KeyedRows) -> Any:
    sizes = found.ngram_settings()
    wv: Any = (FastTextKeyedVectors if sizes else KeyedVectors)(found.vector_size, **sizes)
    wv.index_to_key, wv.key_to_index, wv.next_index = found.keys, found.rows, len(found.keys)
    if found.keys:  # or fastText's buckets would be filled, though nothing was trained
        take_vectors(wv, wrap(keyed_vectors.KeyedVectors, rows))
    if not sizes:
        wv.vectors = found.vectors  # of their own type
    with reading(found.saved.name):
        wv.expandos |= found.attributes()
        if (locks := found.saved.array("vectors_lockf")) is not None:
            wv.vectors_lockf = np.asarray(locks, np.float32)
    if found.saved.kind not in MODELS:
        _add_others(wv, found.saved)
    return wv


def _model(saved: SavedObject, kind: Any) -> Any:
    found, model = saved_model(saved), object.__new__(kind)
    our_base(kind).__init__(model)  # a subclass may take other arguments
    vars(model).update(found.settings, layer1_size=found.wv.vector_size)
    for name in ("corpus_count", "corpus_total_words"):
        if saved.get(name) is None:  # an old version did not count, and 0 would pass for a count
            setattr(model, name, None)
    model.wv = _vectors(found.wv, words := gensim_rows(found.wv, None))
    with reading(saved.name):
        model.raw_vocab, locks = found.raw_counts(), found.weights("vectors_lockf", "syn0_lockf")
    if "vectors_lockf" not in vars(model.wv):
        model.wv.vectors_lockf = np.ones(1, np.float32) if locks is None else locks
    if found.dv is not None:
        model.dv = _vectors(found.dv, gensim_rows(found.dv, None))
    for name, matrix in output_weights(found, words).items():
        if name == "nodes":  # gensim has a spare row
            model.syn1 = resized(matrix, len(model.wv))
        else:
            model.syn1neg = matrix
        model.layer1_size = matrix.shape[-1]
    if type(comment := saved.get("comment")) is str:
        model.comment = comment
    _add_others(model, saved)
    return model


def _add_others(target: Any, saved: SavedObject) -> None:
    """None of them may hide what the adapter has, or looks for."""
    taken = {*dir(target), "dv", "bucket", "syn1", "syn1neg", *_GENSIMS_OWN}
    vars(target).update(other_attributes(saved, taken))


def _phrases(saved: SavedObject) -> Any:
    state = saved_phrases(saved)
    result = phrases.restored(state, phrases.SCORERS.get(state["scoring"]), saved.name)
    _add_others(result, saved)
    vars(result).pop("lifecycle_events", None)  # which hold sets, and so could not be saved again
    return result
