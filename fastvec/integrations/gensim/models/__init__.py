"""`gensim.models`."""

from fastvec.integrations.gensim.models import _topic_names, callbacks
from fastvec.integrations.gensim.models.doc2vec import Doc2Vec
from fastvec.integrations.gensim.models.fasttext import FastText
from fastvec.integrations.gensim.models.keyedvectors import KeyedVectors
from fastvec.integrations.gensim.models.phrases import Phrases
from fastvec.integrations.gensim.models.word2vec import FAST_VERSION, Word2Vec

__all__ = [
    "FAST_VERSION", "Doc2Vec", "FastText", "KeyedVectors", "Phrases", "Word2Vec", "callbacks",
    "doc2vec", "fasttext", "keyedvectors", "phrases", "word2vec",
]  # fmt: skip
__getattr__ = _topic_names.imported_on_demand
