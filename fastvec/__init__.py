"""Word embeddings, trained fast. The names here are the public interface."""

from fastvec import datasets, evaluation, viz
from fastvec._version import __version__
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.count_matrix import CountMatrix
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import (
    ClusterError,
    CorpusError,
    OutOfMemoryError,
    DivergenceError,
    FastvecError,
    FastvecWarning,
    FileError,
    FormatError,
    MissingExtraError,
    MissingFileError,
    NotFittedError,
    SettingError,
    UnknownKeyError,
)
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
    "Corpus",
"ClusterError","OutOfMemoryError","RayCluster",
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
    "Phrases",
    "SVDEmbedding",
    "SettingError",
    "UnknownKeyError",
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
