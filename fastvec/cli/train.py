"""`fastvec train`."""

import dataclasses
from typing import Any

import click

from fastvec.cli import options, running
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import Reading, named_files
from fastvec.models.continuable import ContinuableModel
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText
from fastvec.models.glove import GloVe
from fastvec.models.lda import LDA
from fastvec.models.lsi import LSI
from fastvec.models.neural_lm import NeuralLM
from fastvec.models.ngram_lm import NGramLM
from fastvec.models.phrases import Phrases
from fastvec.models.svd_embedding import SVDEmbedding
from fastvec.models.word2vec import Word2Vec

_validation_option = click.option(
    "--validation", metavar="FILE", help="Held-out text, to stop by.  [default: see --holdout]"
)
_phrase_options = options.together(
    click.option("--phrases", is_flag=True, help="First join words such as new_york."),
    options.model_options(Phrases, without=["workers"], prefix="phrase_"),
)


def _take_phrases(given: dict[str, Any], workers: int | None) -> Phrases | None:
    """Changing any of their settings also asks for phrases."""
    model = Phrases(workers=workers, **options.take_settings(Phrases, given, prefix="phrase_"))
    is_default = dataclasses.astuple(model) == dataclasses.astuple(Phrases(workers=workers))
    return model if given.pop("phrases") or not is_default else None


@click.group("train")
def command() -> None:
    """Train a model on text."""


def _train(model: Any, corpus: tuple[str, ...], as_json: bool, **rest: Any) -> None:
    phrases = _take_phrases(rest, model.workers)
    arguments, cluster = running.begin_run(model, corpus, rest), running.take_cluster(rest)
    output, validation = rest.pop("output"), rest.pop("validation", None)
    reading = options.corpus_arguments(rest)
    if validation:
        arguments["validation"] = Corpus(validation, workers=model.workers, **reading)
    if cluster:
        arguments["cluster"] = cluster
    source = Reading(named_files(corpus), reading)
    model.fit(phrases.fit_transform(source) if phrases else source, **arguments)
    running.end_run(model, output, as_json)


def _add_model(name: str, summary: str, model_class: Any, *own_options: Any, **fixed: Any) -> None:
    is_ngram = "arpa" in model_class._formats
    exports = "n-grams (.arpa" if is_ngram else "word vectors (.bin, .vec, .txt"
    if issubclass(model_class, ContinuableModel):
        own_options += running.vectors_option, running.continuing_options
        own_options += (running.cluster_options,) * model_class._trains_on_cluster

    @command.command(
        name,
        short_help=summary,
        help=f"{summary}\n\nCORPUS is a file, folder, glob or URL, or - for standard input. "
        "A line is a document.",
    )
    @click.argument("corpus", nargs=-1, required=True)
    @running.output_option(exports)
    @options.model_options(model_class, without=fixed)
    @options.together(*own_options)
    @options.corpus_options
    @_phrase_options
    @running.reporting_options
    def train(**given: Any) -> None:
        _train(model_class(**fixed, **options.take_settings(model_class, given)), **given)


_add_model(
    "skipgram", "word2vec, predicting from each neighbour.", Word2Vec, architecture="skipgram"
)
_add_model("cbow", "word2vec, predicting from the neighbours' mean.", Word2Vec, architecture="cbow")
_add_model("fasttext", "word2vec with character n-grams, for unseen words too.", FastText)
_add_model("glove", "Vectors that fit the logarithms of co-occurrence counts.", GloVe)
_add_model("doc2vec", "A vector for each document.", Doc2Vec, running.tags_option)
_add_model("svd", "Word vectors from the SVD of weighted co-occurrence counts.", SVDEmbedding)
_add_model("lsi", "Term and document vectors from the SVD of their matrix.", LSI)
_add_model("lda", "Topics, and each document's mixture of them.", LDA)
_add_model("ngram", "An n-gram language model.", NGramLM)
_add_model("nnlm", "A feed-forward neural language model.", NeuralLM, _validation_option)
