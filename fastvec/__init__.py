"""Word embeddings, trained fast. These names are the public interface, and load on first use."""

import importlib
import sys
from typing import TYPE_CHECKING, Any

from fastvec import _migration
from fastvec._version import __version__
from fastvec.errors import (
    ClusterError,
    CorpusError,
    DivergenceError,
    FastvecError,
    FastvecWarning,
    FileError,
    FormatError,
    MissingExtraError,
    MissingFileError,
    NotFittedError,
    OutOfMemoryError,
    SettingError,
    UnknownKeyError,
    UnsupportedError,
)
from fastvec.models import registry as _registry

if TYPE_CHECKING:
    from fastvec import datasets, evaluation, viz
    from fastvec.counts.count_matrix import CountMatrix
    from fastvec.engine.cluster import RayCluster
    from fastvec.engine.history import Epoch
    from fastvec.models.collocations.phrases import Phrases
    from fastvec.models.glove.model import GloVe
    from fastvec.models.language.mixture import MixtureLM
    from fastvec.models.language.neural import NeuralLM
    from fastvec.models.language.ngram import NGramLM
    from fastvec.models.loading import load
    from fastvec.models.svd.embedding import SVDEmbedding
    from fastvec.models.svd.lsi import LSI
    from fastvec.models.topics.lda import LDA
    from fastvec.models.window.doc2vec import Doc2Vec
    from fastvec.models.window.fasttext import FastText
    from fastvec.models.window.word2vec import Word2Vec
    from fastvec.text.corpus import Corpus
    from fastvec.text.vocabulary import Vocabulary
    from fastvec.vectors.alignment import Alignment, align
    from fastvec.vectors.keyed_vectors import KeyedVectors
    from fastvec.vectors.loading import load_vectors
    from fastvec.vectors.wmd_index import WMDIndex

__all__ = [
    "LDA",
    "LSI",
    "Alignment",
    "ClusterError",
    "Corpus",
    "CorpusError",
    "CountMatrix",
    "DivergenceError",
    "Doc2Vec",
    "Epoch",
    "FastText",
    "FastvecError",
    "FastvecWarning",
    "FileError",
    "FormatError",
    "GloVe",
    "KeyedVectors",
    "MissingExtraError",
    "MissingFileError",
    "MixtureLM",
    "NGramLM",
    "NeuralLM",
    "NotFittedError",
    "OutOfMemoryError",
    "Phrases",
    "RayCluster",
    "SVDEmbedding",
    "SettingError",
    "UnknownKeyError",
    "UnsupportedError",
    "Vocabulary",
    "WMDIndex",
    "Word2Vec",
    "__version__",
    "align",
    "datasets",
    "evaluation",
    "load",
    "load_vectors",
    "viz",
]

_MODULES = {
    "Alignment": "vectors.alignment",
    "Corpus": "text.corpus",
    "CountMatrix": "counts.count_matrix",
    "Epoch": "engine.history",
    "KeyedVectors": "vectors.keyed_vectors",
    "RayCluster": "engine.cluster",
    "Vocabulary": "text.vocabulary",
    "WMDIndex": "vectors.wmd_index",
    "align": "vectors.alignment",
    "load": "models.loading",
    "load_vectors": "vectors.loading",
} | {name: f"models.{module}" for name, module in _registry.MODELS.items()}

sys.meta_path.append(_migration.GoneModules())

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return getattr(importlib.import_module(f"fastvec.{_MODULES[name]}"), name)
        if name in __all__:
            return importlib.import_module(f"fastvec.{name}")
        raise AttributeError(f"module 'fastvec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
