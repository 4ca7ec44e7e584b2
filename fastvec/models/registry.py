"""Every model. `load`, the commands, `compare` and the contract tests all read this list."""

# Each class, and its module in this package.
MODELS = {
    "Word2Vec": "window.word2vec",
    "GloVe": "glove.model",
    "FastText": "window.fasttext",
    "Doc2Vec": "window.doc2vec",
    "Item2Vec": "items.model",
    "Node2Vec": "graph.model",
    "Classifier": "classifier.model",
    "SVDEmbedding": "svd.embedding",
    "BM25": "retrieval.bm25",
    "LSI": "svd.lsi",
    "LDA": "topics.lda",
    "NGramLM": "language.ngram",
    "NeuralLM": "language.neural",
    "MixtureLM": "language.mixture",
    "Phrases": "collocations.phrases",
}
