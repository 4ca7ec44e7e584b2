"""Between gensim's models and fastvec's. It reads only what gensim's own objects have, so that it
serves them and the adapter's alike.

Inside the adapter's models are their text settings and history, and inside its fastText vectors
their rows and the word that is not cut. Both are tuples, so that pickles name no private class.
"""

import copy
import math
from typing import Any, cast

import numpy as np

from fastvec._base.facade import attach, inner, wrap
from fastvec._base.machine import thread_count
from fastvec._base.settings import Whole
from fastvec._base.types import Floats, Neighbours, Token
from fastvec._ranking import top_scores
from fastvec.engine.learned import Embedding
from fastvec.errors import SettingError
from fastvec.integrations.gensim._arguments import plain_settings, whole
from fastvec.integrations.gensim._errors import no_vocabulary
from fastvec.integrations.gensim._parts import (
    check_parts,
    current_vectors,
    forget_edits,
    hashing_of,
)
from fastvec.integrations.gensim._store import Store, resized, set_keys
from fastvec.integrations.gensim._unsupported import refuse, refuse_changes
from fastvec.models.base import settings_of
from fastvec.models.kind import kind_of
from fastvec.models.window.doc2vec import Doc2Vec
from fastvec.models.window.gensim_conversion import ALIKE, NGRAMS, model_like, own_nodes
from fastvec.models.window.gensim_conversion import usable_rates as usable_rates
from fastvec.models.window.settings import Recipe
from fastvec.models.window.trainer import WindowEmbedding
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.settings import TextSettings
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.storage.dense import Dense
from fastvec.vectors.storage.subwords import NgramHashing, Subwords


def from_gensim(model: Any) -> Any:
    """Copy one of gensim's objects, or one of the adapter's, into fastvec's own class.

    Args:
        model: A `Word2Vec`, `FastText`, `Doc2Vec` or `KeyedVectors`.

    Returns:
        fastvec's class of the same name. A model keeps its settings, counts and output weights,
        so it can train on.

    Raises:
        SettingError: It is none of those.
        NotFittedError: The model has no vocabulary yet.
        UnsupportedError: It is gensim's own model with `dm_concat` or `null_word`.
    """
    if hasattr(model, "expandos"):
        return copy.deepcopy(native_vectors(model))
    if not hasattr(model, "cbow_mean"):
        raise SettingError(f"expected a gensim embedding model or its vectors, not {model!r:.50}")
    if model.null_word:
        refuse("converting a model with dm_concat or null_word", "convert its wv and dv")
    return copy.deepcopy(trained(model, **usable_rates(model)))


def to_gensim(wv: KeyedVectors) -> Any:
    """Copy fastvec's vectors and counts into gensim's class.

    Args:
        wv: A `fastvec.KeyedVectors`, such as a model's `wv`.

    Returns:
        The `KeyedVectors` that `import gensim` gives, which after `install` is the adapter's.

    Raises:
        SettingError: `wv` is not fastvec's vectors.
        ImportError: gensim is not installed, and `install` has not been called.
    """
    from gensim.models import KeyedVectors as Theirs

    result = Theirs(checked_vectors("wv", wv).vector_size)
    result.add_vectors(wv.index_to_key, wv.vectors)
    if wv.counts is not None:
        result.expandos["count"] = wv.counts.copy()
    return result


def untrained(model: Any, **changes: Any) -> Word2Vec | Doc2Vec:
    """fastvec's model with the same settings, but for the `changes`."""
    if not model.hs and model.negative <= 0:
        raise SettingError("with hs=0, negative must be at least 1, or nothing would be trained")
    if not model.sg and getattr(model, "dm_concat", False):
        refuse_changes(dm_tag_count=(model.dm_tag_count, 1))
    given = NGRAMS if hasattr(model.wv, "bucket") else ()
    ngrams = {name: whole(name, getattr(model.wv, name)) for name in given}
    return model_like(model, **plain_settings(model, changes), **ngrams)


def gensim_arguments(model: Word2Vec | Doc2Vec) -> dict[str, Any]:
    """The inverse of `untrained`."""
    recipe = Recipe.of(settings_of(model))
    refuse_changes(side=(model.side, "both"))
    arguments = {name: getattr(model, name) for name in ALIKE}
    arguments |= {name: getattr(recipe, name) for name in ("alpha", "min_alpha", "negative")}
    arguments |= {"hs": int(recipe.hierarchical), "workers": thread_count(model.workers)}
    arguments["cbow_mean"] = int(recipe.combination != "sum")
    if isinstance(model, Doc2Vec):
        dm, dm_concat = model.architecture != "dbow", model.architecture == "dm-concat"
        arguments |= {"dm": int(dm), "dm_concat": int(dm_concat)}
        return arguments | {"dbow_words": int(model.train_words)}
    arguments |= {name: getattr(model, name) for name in NGRAMS if hasattr(model, name)}
    return arguments | {"sg": int(model.architecture == "skipgram")}


def native_vectors(
    wv: Any, settings: TextSettings | None = None, asked: list[Token] | None = None
) -> KeyedVectors:
    """They share their memory with `wv`. `asked` is as for `current_vectors`."""
    keys, vectors = list(wv.index_to_key), current_vectors(wv, asked)
    if (counts := wv.expandos.get("count")) is not None:
        counts = resized(counts, len(keys))  # programs assign keys, and leave the counts
    if None in keys:  # rows that are set aside for more
        rows = [row for row, key in enumerate(keys) if key is not None]
        keys, vectors = [keys[row] for row in rows], vectors[rows]
        counts = None if counts is None else counts[rows]
    own = inner(KeyedVectors(keys, vectors, counts))
    own.text_settings = settings or own.text_settings
    if hasattr(wv, "bucket"):
        if isinstance(wv, Store):
            parts, hashing = inner(cast(Any, wv))[0], hashing_of(wv)
        else:
            parts = np.concatenate([wv.vectors_vocab, wv.vectors_ngrams])
            hashing = NgramHashing(wv.min_n, wv.max_n, wv.bucket, uncut=None)
        check_parts(parts, len(keys), wv.bucket)
        own.storage = Subwords(own.keys, Dense(parts), hashing, Dense(own.storage.whole()))
    return wrap(KeyedVectors, own)


def take_vectors(theirs: Any, wv: KeyedVectors) -> None:
    """The inverse of `native_vectors`, for the adapter's own."""
    if wv.index_to_key != list(theirs.index_to_key):
        set_keys(theirs, wv.index_to_key)
    theirs.vectors, theirs.vector_size, theirs.norms = wv.vectors, wv.vector_size, None
    theirs.allocate_vecattrs()
    if wv.counts is not None:
        theirs.expandos["count"] = wv.counts
    if isinstance(storage := inner(wv).storage, Subwords):
        attach(theirs, (storage.parts.whole(), storage.hashing.uncut))
        forget_edits(theirs)
        theirs.bucket, theirs.encoding = storage.hashing.bucket, storage.hashing.encoding


def trained(model: Any, asked: list[Token] | None = None, /, **changes: Any) -> Any:
    """fastvec's model with the same settings but for the `changes`, sharing the weights."""
    if len(model.wv) == 0:
        raise no_vocabulary()
    settings = settings_of(result := untrained(model, **changes))
    text_settings, history = inner(model) if isinstance(model.wv, Store) else (None, [])
    wv, matrices = native_vectors(model.wv, text_settings, asked), {}
    if (model.negative > 0 and "syn1neg" not in vars(model)) or (
        model.hs and "syn1" not in vars(model)
    ):
        raise no_vocabulary("output weights")
    if model.negative > 0:
        matrices["context_vectors"] = np.ascontiguousarray(model.syn1neg, np.float32)
    if model.hs:
        matrices["nodes"] = _nodes(model, wv)
    shapes = {name: each.shape for name, each in (matrices | {"vectors": wv.vectors}).items()}
    if shapes != WindowEmbedding.shapes(settings, len(wv), wv.vector_size):
        advice = "add words with build_vocab(update=True)"
        refuse("weights whose shapes differ from the model's", advice)
    dv = native_vectors(model.dv, text_settings) if hasattr(model, "dv") else None
    return attach(result, cast(Any, kind_of(result).learned)(settings, history, matrices, wv, dv))


def likeliest_words(model: Any, context: list[Token], topn: int) -> Neighbours | None:
    """`predict` without `trained`, which takes a time for each word of the vocabulary. None for
    any but the plain case, which leaves trees, warnings and errors to fastvec's model."""
    wv, outputs = model.wv, vars(model).get("syn1neg")
    rows = list(map(wv.key_to_index.get, context))
    is_plain = model.negative > 0 and not hasattr(model, "dv")
    if not (is_plain and rows) or None in rows or np.shape(outputs) != wv.vectors.shape:
        return None
    with np.errstate(all="ignore"):
        mean = current_vectors(wv, context)[rows].sum(axis=0) / (
            len(rows) if model.cbow_mean else 1
        )
        scores = np.asarray(outputs @ mean, np.float32)
        if len(scores) != len(wv) or not math.isfinite(scores.min() + (highest := scores.max())):
            return None
        best = top_scores(scores, Whole(0)("topn", topn))[0][0]
        scores -= highest
        weights = np.exp(scores, out=scores)
    shares = weights[best] / weights.sum()
    return list(zip(map(wv.index_to_key.__getitem__, best.tolist()), shares.tolist(), strict=True))


def take_weights(model: Any, learned: Embedding) -> None:
    """The inverse of `trained`, for the adapter's own."""
    take_vectors(attach(model, (learned.text_settings, learned.history)).wv, learned.wv)
    if learned.dv is not None:
        take_vectors(model.dv, learned.dv)
    for theirs, ours in (("syn1neg", "context_vectors"), ("syn1", "nodes")):
        if ours in learned.matrices:
            setattr(model, theirs, learned.matrices[ours])
            model.layer1_size = learned.matrices[ours].shape[1]
    if "nodes" in learned.matrices:  # gensim has a row for each word, and so a spare one
        model.syn1 = resized(model.syn1, len(learned.wv))


def _nodes(model: Any, wv: KeyedVectors) -> Floats:
    """Only gensim's own words list their nodes."""
    if "point" not in model.wv.expandos:
        # The first release had no spare row. Nor has a model that was given a key with no count.
        has_spare = len(model.syn1) == len(wv) or not inner(wv).require_counts()[-1]
        return np.ascontiguousarray(model.syn1[: -1 if has_spare else None], np.float32)
    paths = zip(model.wv.expandos["code"], model.wv.expandos["point"], strict=True)
    return own_nodes(model.syn1, paths, inner(wv).require_counts())
