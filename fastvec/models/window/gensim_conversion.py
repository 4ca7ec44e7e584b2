"""gensim's settings and output weights, as fastvec's. A `model` is anything with its attributes."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec._base.types import Array, Floats, Longs
from fastvec.models.window.doc2vec import Doc2Vec
from fastvec.models.window.fasttext import FastText
from fastvec.models.window.tree import nodes_for
from fastvec.models.window.word2vec import Word2Vec

ALIKE = (
    *("vector_size", "window", "shrink_windows", "min_count", "sample", "negative", "ns_exponent"),
    *("alpha", "min_alpha", "epochs", "seed", "workers"),
)
NGRAMS = ("min_n", "max_n", "bucket")
_DEFAULT_RATES = {"alpha": 0.025, "min_alpha": 1e-4}


def sums_windows(model: Any) -> bool:
    """Whether it adds up a window's vectors, where fastvec averages them."""
    return not model.sg and not getattr(model, "dm_concat", False) and not model.cbow_mean


def model_like(model: Any, **changes: Any) -> Word2Vec | Doc2Vec:
    """fastvec's model with the same settings, but for the `changes`."""
    settings = {name: getattr(model, name) for name in ALIKE} | changes
    settings["negative"] = max(model.negative, 0)
    both = "both" if model.negative > 0 else "hierarchical"
    settings["loss"] = both if model.hs else "negative"
    if hasattr(model, "dv"):
        architecture = "dbow" if model.sg else "dm-concat" if model.dm_concat else "dm"
        return Doc2Vec(architecture=architecture, train_words=bool(model.dbow_words), **settings)
    settings["architecture"] = "skipgram" if model.sg else "cbow"
    if not hasattr(model.wv, "bucket"):
        return Word2Vec(**settings)
    settings |= {name: getattr(model.wv, name) for name in NGRAMS}
    settings["max_n"] *= bool(model.wv.bucket)
    return FastText(**settings)


def usable_rates(model: Any) -> dict[str, float]:
    """Changes for what is not training, as a loop that lowers the rates may leave them anywhere."""
    return {} if model.alpha > 0 and 0 <= model.min_alpha <= model.alpha else _DEFAULT_RATES


def own_nodes(syn1: Array, paths: Iterable[tuple[Array, Array]], counts: Longs) -> Floats:
    """gensim breaks ties in its tree another way. A path is codes and nodes; code 0 is yes."""
    directions = [(1 - 2.0 * codes) @ syn1[points] for codes, points in paths]
    return nodes_for(counts, np.array(directions, np.float32))
