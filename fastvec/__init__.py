"""Word embeddings, trained fast. These names are the public interface, and load on first use."""

import importlib
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from fastvec import datasets, evaluation, viz
    from fastvec.corpus.corpus import Corpus
    from fastvec.corpus.count_matrix import CountMatrix
    from fastvec.corpus.vocabulary import Vocabulary
    from fastvec.models.doc2vec import Doc2Vec
    from fastvec.models.fasttext import FastText
    from fastvec.models.glove import GloVe
    from fastvec.models.lda import LDA
    from fastvec.models.loading import load
    from fastvec.models.lsi import LSI
    from fastvec.models.mixture_lm import MixtureLM
    from fastvec.models.neural_lm import NeuralLM
    from fastvec.models.ngram_lm import NGramLM
    from fastvec.models.phrases import Phrases
    from fastvec.models.svd_embedding import SVDEmbedding
    from fastvec.models.word2vec import Word2Vec
    from fastvec.training.cluster import RayCluster
    from fastvec.training.driver import Epoch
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
    "Corpus": "corpus.corpus",
    "CountMatrix": "corpus.count_matrix",
    "Doc2Vec": "models.doc2vec",
    "Epoch": "training.driver",
    "FastText": "models.fasttext",
    "GloVe": "models.glove",
    "KeyedVectors": "vectors.keyed_vectors",
    "LDA": "models.lda",
    "LSI": "models.lsi",
    "MixtureLM": "models.mixture_lm",
    "NGramLM": "models.ngram_lm",
    "NeuralLM": "models.neural_lm",
    "Phrases": "models.phrases",
    "RayCluster": "training.cluster",
    "SVDEmbedding": "models.svd_embedding",
    "Vocabulary": "corpus.vocabulary",
    "WMDIndex": "vectors.wmd_index",
    "Word2Vec": "models.word2vec",
    "align": "vectors.alignment",
    "load": "models.loading",
    "load_vectors": "vectors.loading",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return getattr(importlib.import_module(f"fastvec.{_MODULES[name]}"), name)
        if name in __all__:
            return importlib.import_module(f"fastvec.{name}")
        raise AttributeError(f"module 'fastvec' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
