"""Word embeddings, trained fast. The names here are the public interface."""

from fastvec import evaluation
from fastvec._version import __version__
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.errors import (
    CorpusError,
    DivergenceError,
    FastvecError,
    FastvecWarning,
    FileError,
    FormatError,
    MissingFileError,
    NotFittedError,
    SettingError,
    UnknownKeyError,
)
from fastvec.models.loading import load
from fastvec.models.word2vec import Word2Vec
from fastvec.training.driver import Epoch
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors

__all__ = [
    "Corpus",
    "CorpusError",
    "DivergenceError",
    "Epoch",
    "FastvecError",
    "FastvecWarning",
    "FileError",
    "FormatError",
    "KeyedVectors",
    "MissingFileError",
    "NotFittedError",
    "SettingError",
    "UnknownKeyError",
    "Vocabulary",
    "Word2Vec",
    "__version__",
    "evaluation",
    "load",
    "load_vectors",
]
