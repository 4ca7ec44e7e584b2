"""Word embeddings, trained fast.

Train a model such as `Word2Vec` with `fit`, and its `wv` holds the vectors. `load` opens a saved
model, and `load_vectors` opens a file of vectors. Each name here is imported on first use.
"""

import importlib
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from fastvec import _migration, errors
from fastvec._version import __version__ as __version__
from fastvec.errors import *  # noqa: F403
from fastvec.models import registry

if TYPE_CHECKING:
    from fastvec import datasets as datasets
    from fastvec import evaluation as evaluation
    from fastvec import viz as viz
    from fastvec.counts.count_matrix import CountMatrix as CountMatrix
    from fastvec.engine.cluster import RayCluster as RayCluster
    from fastvec.engine.drift import Drift as Drift
    from fastvec.engine.history import Epoch as Epoch
    from fastvec.models.classifier.model import Classifier as Classifier
    from fastvec.models.collocations.phrases import Phrases as Phrases
    from fastvec.models.glove.model import GloVe as GloVe
    from fastvec.models.graph.graph import Graph as Graph
    from fastvec.models.graph.model import Node2Vec as Node2Vec
    from fastvec.models.items.model import Item2Vec as Item2Vec
    from fastvec.models.language.mixture import MixtureLM as MixtureLM
    from fastvec.models.language.neural import NeuralLM as NeuralLM
    from fastvec.models.language.ngram import NGramLM as NGramLM
    from fastvec.models.loading import load as load
    from fastvec.models.retrieval.bm25 import BM25 as BM25
    from fastvec.models.retrieval.fusion import Fusion as Fusion
    from fastvec.models.retrieval.mean_vectors import MeanVectorIndex as MeanVectorIndex
    from fastvec.models.svd.embedding import SVDEmbedding as SVDEmbedding
    from fastvec.models.svd.lsi import LSI as LSI
    from fastvec.models.topics.lda import LDA as LDA
    from fastvec.models.window.doc2vec import Doc2Vec as Doc2Vec
    from fastvec.models.window.fasttext import FastText as FastText
    from fastvec.models.window.word2vec import Word2Vec as Word2Vec
    from fastvec.text.corpus import Corpus as Corpus
    from fastvec.text.stopwords import ENGLISH_STOPWORDS as ENGLISH_STOPWORDS
    from fastvec.text.stopwords import stopwords as stopwords
    from fastvec.text.subwords import SubwordTokenizer as SubwordTokenizer
    from fastvec.text.vocabulary import Vocabulary as Vocabulary
    from fastvec.vectors.alignment import Alignment as Alignment
    from fastvec.vectors.alignment import align as align
    from fastvec.vectors.alignment import align_all as align_all
    from fastvec.vectors.alignment import average as average
    from fastvec.vectors.keyed_vectors import KeyedVectors as KeyedVectors
    from fastvec.vectors.loading import load_vectors as load_vectors
    from fastvec.vectors.vector_index import VectorIndex as VectorIndex
    from fastvec.vectors.wmd_index import WMDIndex as WMDIndex
else:
    _PACKAGES = "datasets", "evaluation", "viz"
    _MODULES = {name: f"models.{module}" for name, module in registry.MODELS.items()} | {
        "Alignment": "vectors.alignment",
        "Corpus": "text.corpus",
        "CountMatrix": "counts.count_matrix",
        "Drift": "engine.drift",
        "ENGLISH_STOPWORDS": "text.stopwords",
        "Epoch": "engine.history",
        "Fusion": "models.retrieval.fusion",
        "Graph": "models.graph.graph",
        "KeyedVectors": "vectors.keyed_vectors",
        "MeanVectorIndex": "models.retrieval.mean_vectors",
        "RayCluster": "engine.cluster",
        "SubwordTokenizer": "text.subwords",
        "VectorIndex": "vectors.vector_index",
        "Vocabulary": "text.vocabulary",
        "WMDIndex": "vectors.wmd_index",
        "align": "vectors.alignment",
        "align_all": "vectors.alignment",
        "average": "vectors.alignment",
        "load": "models.loading",
        "load_vectors": "vectors.loading",
        "stopwords": "text.stopwords",
    }
    __all__ = ["__version__", *errors.__all__, *_PACKAGES, *_MODULES]

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return getattr(importlib.import_module(f"fastvec.{_MODULES[name]}"), name)
        if name in _PACKAGES:
            return importlib.import_module(f"fastvec.{name}")
        raise AttributeError(f"module 'fastvec' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext fastvec` calls, to put fastvec's models in place of gensim's slow ones."""
    importlib.import_module("fastvec.integrations.gensim._notebook").extend(shell)


sys.meta_path.append(_migration.GoneModules())

# smart_open imports this, which Python refuses once the main thread has ended. A run on another
# thread may only then come to read a URL, or to save a compressed file.
with suppress(RuntimeError):
    importlib.import_module("concurrent.futures.thread")
