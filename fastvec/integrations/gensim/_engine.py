"""Between gensim's models and fastvec's. It reads only what gensim's own objects have, so that it
serves them and the adapter's alike."""

from typing import Any

import numpy as np

from fastvec.corpus.tokenizer import Tokenizer
from fastvec.errors import NotFittedError, SettingError
from fastvec.integrations.gensim._store import resized
from fastvec.integrations.gensim._unsupported import refuse, refuse_changes
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText
from fastvec.models.vector_model import Fitted
from fastvec.models.window_model import WindowModel
from fastvec.models.word2vec import Word2Vec
from fastvec.settings import checked_settings
from fastvec.training.tree import nodes_for
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import Ngrams, SubwordVectors

_ALIKE = (
    *("vector_size", "window", "shrink_windows", "min_count", "sample", "negative", "ns_exponent"),
    *("alpha", "min_alpha", "epochs", "seed", "workers"),
)
_NGRAMS = ("min_n", "max_n", "bucket")


def untrained(model: Any) -> WindowModel:
    """fastvec's model with the same settings."""
    if not model.hs and model.negative <= 0:
        raise SettingError("with hs=0, negative must be at least 1, or nothing would be trained")
    settings = {name: getattr(model, name) for name in _ALIKE}
    settings["negative"] = max(model.negative, 0)
    both = "both" if model.negative > 0 else "hierarchical"
    settings["loss"] = both if model.hs else "negative"
    if not model.sg and not getattr(model, "dm_concat", False) and not model.cbow_mean:
        refuse("cbow_mean=0 or dm_mean=0", "a window's vectors are always averaged")
    if hasattr(model, "dv"):
        architecture = "dbow" if model.sg else "dm-concat" if model.dm_concat else "dm"
        if architecture == "dm-concat":
            refuse_changes(dm_tag_count=(model.dm_tag_count, 1))
        return Doc2Vec(architecture=architecture, train_words=bool(model.dbow_words), **settings)
    settings["architecture"] = "skipgram" if model.sg else "cbow"
    if not hasattr(model.wv, "bucket"):
        return Word2Vec(**settings)
    settings |= {name: getattr(model.wv, name) for name in _NGRAMS}
    settings["max_n"] *= bool(model.wv.bucket)
    return FastText(**settings)


def gensim_arguments(model: WindowModel) -> dict[str, Any]:
    """The inverse of `untrained`."""
    recipe = model._recipe()
    refuse_changes(side=(model.side, "both"))
    arguments = {name: getattr(model, name) for name in _ALIKE}
    arguments |= {name: getattr(recipe, name) for name in ("alpha", "min_alpha", "negative")}
    arguments |= {"hs": int(recipe.hierarchical), "workers": model._n_threads}
    if isinstance(model, Doc2Vec):
        dm, dm_concat = model.architecture != "dbow", model.architecture == "dm-concat"
        return arguments | {
            "dm": int(dm),
            "dm_concat": int(dm_concat),
            "dbow_words": int(model.train_words),
        }
    arguments |= {name: getattr(model, name) for name in _NGRAMS if hasattr(model, name)}
    return arguments | {"sg": int(model.architecture == "skipgram")}


def native_vectors(wv: Any, tokenizer: Tokenizer | None = None) -> KeyedVectors:
    """They share their memory with `wv`."""
    keys, vectors, counts = list(wv.index_to_key), wv.vectors, wv.expandos.get("count")
    if counts is not None:
        counts = resized(counts, len(keys))  # programs assign keys, and leave the counts
    if None in keys:  # rows that are set aside for more
        rows = [row for row, key in enumerate(keys) if key is not None]
        keys, vectors = [keys[row] for row in rows], vectors[rows]
        counts = None if counts is None else counts[rows]
    plain = KeyedVectors(keys, vectors, counts)
    plain._tokenizer = tokenizer or plain._tokenizer
    if not hasattr(wv, "bucket"):
        return plain
    parts = (
        wv._parts
        if hasattr(wv, "_parts")
        else np.concatenate([wv.vectors_vocab, wv.vectors_ngrams])
    )
    if len(parts) != len(keys) + wv.bucket:
        refuse("adding keys to fastText vectors", "use build_vocab(update=True)")
    ngrams = Ngrams(wv.min_n, wv.max_n, wv.bucket, uncut=getattr(wv, "_uncut", None))
    result = SubwordVectors._of_parts(plain._index, parts, ngrams, plain.counts, plain._tokenizer)
    result.vectors = plain.vectors
    return result


def trained(model: Any) -> WindowModel:
    """fastvec's model with the same settings, sharing the weights."""
    if len(model.wv) == 0:
        raise NotFittedError("the model has no vocabulary yet; call build_vocab() first")
    result, tokenizer = untrained(model), getattr(model, "_tokenizer", None)
    wv, matrices = native_vectors(model.wv, tokenizer), {}
    if model.negative > 0:
        matrices["context_vectors"] = np.ascontiguousarray(model.syn1neg, np.float32)
    if model.hs:
        matrices["nodes"] = _nodes(model, wv)
    for name, shape in result._matrix_shapes(len(wv), wv.vector_size).items():
        if matrices[name].shape != shape or wv.vector_size != model.vector_size:
            refuse(
                "weights whose shapes differ from the model's",
                "add words with build_vocab(update=True)",
            )
    dv = native_vectors(model.dv, tokenizer) if hasattr(model, "dv") else None
    result._fitted = Fitted(
        checked_settings(result), getattr(model, "_history", []), wv, matrices, dv
    )
    return result


def _nodes(model: Any, wv: KeyedVectors) -> Floats:
    """gensim breaks ties in its tree another way. Its words list their nodes; code 0 is yes."""
    if "point" not in model.wv.expandos:
        return np.ascontiguousarray(model.syn1, np.float32)
    paths = zip(model.wv.expandos["code"], model.wv.expandos["point"], strict=True)
    directions = [(1 - 2.0 * codes) @ model.syn1[points] for codes, points in paths]
    return nodes_for(wv._require_counts(), np.array(directions, np.float32))
