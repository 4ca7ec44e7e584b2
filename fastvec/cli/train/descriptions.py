"""What `fastvec train --help` and each model's help say, beyond the model's own summary."""

from typing import NamedTuple

from fastvec.models.kind import Command


class Description(NamedTuple):
    job: str
    text: str
    examples: tuple[str, ...]  # what follows `fastvec train NAME`


_WORDS, _DOCUMENTS, _LABELS, _ITEMS, _LANGUAGE = JOBS = (
    "Word vectors",
    "Documents and topics",
    "Classifying",
    "Graphs and products",
    "Language models",
)
_PLAIN = "corpus.txt -o model.fv"


def _about(job: str, text: str, *examples: str) -> Description:
    return Description(job, text, examples or (_PLAIN,))


_DESCRIPTIONS = {
    "skipgram": _about(
        _WORDS,
        "It learns a vector for each word, so that words which are used alike get similar "
        "vectors. `fastvec similar` then lists a word's neighbours.",
        _PLAIN,
        "'news/*.txt.gz' -o news.fv --tokenizer words --lowercase --vector-size 300",
    ),
    "cbow": _about(
        _WORDS,
        "It learns a vector for each word, as skipgram does, but trains faster because it makes "
        "one prediction from all of a word's neighbours together.",
    ),
    "glove": _about(
        _WORDS,
        "It counts how often each pair of words occurs close together, and then learns a vector "
        "for each word from those counts.",
    ),
    "fasttext": _about(
        _WORDS,
        "It learns vectors for the pieces of words as well as for whole words, so it can give a "
        "vector to a misspelt or new word. Save it as .fv or .bin to keep the pieces.",
        "corpus.txt -o pieces.bin --max-n 5 --bucket 200000",
    ),
    "svd": _about(
        _WORDS,
        "It counts how often each pair of words occurs close together, and reduces that table to "
        "a short vector for each word by a singular value decomposition.",
        "corpus.txt -o svd.fv",
    ),
    "doc2vec": _about(
        _DOCUMENTS,
        "It learns each document's vector by predicting the document's words. `fastvec search` "
        "then finds the documents that are most like a text.",
        "articles.txt -o articles.fv",
    ),
    "bm25": _about(
        _DOCUMENTS,
        "BM25 ranks documents by the words that they share with a query, and rare words count "
        "for most. `fastvec search` searches the index. Unlike the other models, it keeps only "
        "the words of a text and puts them in lower case, unless you say otherwise.",
        "reviews.csv --column text -o bm25.fv",
    ),
    "lsi": _about(
        _DOCUMENTS,
        "Latent semantic indexing places words and documents in one space, so a search can find "
        "a document that has none of the query's words. Use it with `fastvec search` and "
        "`fastvec topics`.",
        "abstracts.txt -o lsi.fv --n-topics 20",
    ),
    "lda": _about(
        _DOCUMENTS,
        "Latent Dirichlet allocation finds groups of words that tend to occur in the same "
        "documents. `fastvec topics` lists them.",
        "reviews.csv --column text -o lda.fv --n-topics 8 --stopwords english",
    ),
    "classifier": _about(
        _LABELS,
        "It learns from texts that already have labels, and `fastvec classify` then labels new "
        'ones. Each line marks its own labels, as in "__label__sport a late goal wins the cup". '
        "For a table, name its columns with --column and --labels.",
        "tagged.txt -o classifier.fv --word-ngrams 2",
        "reviews.csv --column text --labels stars -o stars.fv",
    ),
    "node2vec": _about(
        _ITEMS,
        "It takes random walks through the graph, and gives similar vectors to nodes that the "
        "walks pass close together. `fastvec evaluate` scores them with --kind nodes or --kind "
        "links.",
        "edges.tsv -o nodes.fv",
    ),
    "item2vec": _about(
        _ITEMS,
        "It learns which items are bought or viewed together, and `fastvec recommend` then "
        "suggests some. A document is one basket or history, with spaces between its items. "
        "For a table with one event in each row, name its columns with --group and --item.",
        "orders.csv -o items.fv --group customer --item item --order time",
    ),
    "ngram": _about(
        _LANGUAGE,
        "It counts short runs of words, to predict each word from those before it. Use it with "
        "`fastvec score`, `fastvec generate` and `fastvec filter`.",
        "corpus.txt -o lm.fv --order 4",
    ),
    "nnlm": _about(
        _LANGUAGE,
        "It trains a small network to predict each word from those before it. Use it with "
        "`fastvec score` and `fastvec generate`.",
        "corpus.txt -o neural.fv --validation valid.txt",
    ),
}


def description_of(own: Command) -> Description:
    """A model needs only its line in the registry, so one that is not described still works."""
    return _DESCRIPTIONS.get(own.name, _about("Other models", "It learns from text."))
