"""Every model. `load`, the commands, `compare` and the contract tests all read this list."""

from importlib import import_module
from typing import Any

# Each class, and its module in this package.
MODELS = {
    "SVDEmbedding": "svd.embedding",
    "Word2Vec": "window.word2vec",
    "GloVe": "glove.model",
    "FastText": "window.fasttext",
    "Doc2Vec": "window.doc2vec",
    "LSI": "svd.lsi",
    "LDA": "topics.lda",
    "NGramLM": "language.ngram",
    "NeuralLM": "language.neural",
    "MixtureLM": "language.mixture",
    "Phrases": "collocations.phrases",
}


def model_named(name: str) -> Any:
    return getattr(import_module(f"fastvec.models.{MODELS[name]}"), name)


def all_models() -> list[Any]:
    return list(map(model_named, MODELS))
