"""Between live gensim objects and fastvec's."""

import copy
from typing import Any

from fastvec.errors import SettingError
from fastvec.integrations.gensim import _engine
from fastvec.integrations.gensim._unsupported import refuse
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors


def from_gensim(model: Any) -> Any:
    """A fastvec copy of a `Word2Vec`, `FastText`, `Doc2Vec` or `KeyedVectors`: gensim's own, or the
    adapter's. A model keeps its settings, counts and output weights, so it can train on."""
    if hasattr(model, "expandos"):
        return copy.deepcopy(_engine.native_vectors(model))
    if not hasattr(model, "cbow_mean"):
        raise SettingError(f"expected a gensim embedding model or its vectors, not {model!r:.50}")
    if model.null_word:
        refuse("converting a model with dm_concat or null_word", "convert its wv and dv")
    return copy.deepcopy(_engine.trained(model))


def to_gensim(wv: KeyedVectors) -> Any:
    """A copy of the vectors and counts, as the `KeyedVectors` that `import gensim` gives."""
    from gensim.models import KeyedVectors as Theirs

    result = Theirs(checked_vectors("wv", wv).vector_size)
    result.add_vectors(wv.index_to_key, wv.vectors)
    if wv.counts is not None:
        result.expandos["count"] = wv.counts.copy()
    return result
