"""gensim's settings and output weights, as fastvec's. A `model` is anything with its attributes."""

import math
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
_COUNT_BY_SAMPLE = (3 + math.sqrt(5)) / 2
_DEFAULT_RATES = {"alpha": 0.025, "min_alpha": 1e-4}


def model_like(model: Any, **changes: Any) -> Word2Vec | Doc2Vec:
    """fastvec's model with the same settings, but for the `changes`."""
    settings = {name: getattr(model, name) for name in ALIKE} | changes
    settings["negative"] = max(model.negative, 0)
    both = "both" if model.negative > 0 else "hierarchical"
    settings["loss"] = both if model.hs else "negative"
    pooled = "" if model.cbow_mean else "-sum"
    if hasattr(model, "dv"):
        architecture = "dbow" if model.sg else "dm-concat" if model.dm_concat else f"dm{pooled}"
        return Doc2Vec(architecture=architecture, train_words=bool(model.dbow_words), **settings)
    settings["architecture"] = "skipgram" if model.sg else f"cbow{pooled}"
    if not hasattr(model.wv, "bucket"):
        return Word2Vec(**settings)
    settings = {name: getattr(model.wv, name) for name in NGRAMS} | settings
    settings["max_n"] *= bool(settings["bucket"])
    return FastText(**settings)


def usable_rates(model: Any) -> dict[str, float]:
    """Changes for what is not training, as a loop that lowers the rates may leave them anywhere."""
    return {} if model.alpha > 0 and 0 <= model.min_alpha <= model.alpha else _DEFAULT_RATES


def share_of_text(sample: float, counts: Any) -> float:
    """Above 1, gensim's `sample` is a count."""
    if not 1 < sample < math.inf:
        return sample
    return min(sample * _COUNT_BY_SAMPLE // 1 / max(int(np.sum(counts)), 1), 1)


def own_nodes(syn1: Array, paths: Iterable[tuple[Array, Array]], counts: Longs) -> Floats:
    """gensim breaks ties in its tree another way. A path is codes and nodes; code 0 is yes."""
    directions = [(1 - 2.0 * codes) @ syn1[points] for codes, points in paths]
    return nodes_for(counts, np.array(directions, np.float32))
