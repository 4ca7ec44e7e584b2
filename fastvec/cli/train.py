"""`fastvec train`."""

import dataclasses
import logging
import math
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.printing import print_json, silence_progress
from fastvec.corpus.corpus import Corpus
from fastvec.corpus.sources import find_files, named_files
from fastvec.errors import CorpusError
from fastvec.formats.output import check_output
from fastvec.formats.tags import read_tags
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
from fastvec.training.isa import instruction_set

logger = logging.getLogger(__name__)

_tags_option = click.option(
    "--tags",
    metavar="FILE",
    help="A line of tab-separated tags for each document.  [default: its number]",
)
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


def _train(
    model: Any,
    corpus: tuple[str, ...],
    output: str,
    tags: str | None = None,
    validation: str | None = None,
    *,
    phrases: Phrases | None,
    **reading: Any,
) -> dict[str, Any]:
    isa, stopwords = instruction_set(), reading["stopwords"] != "english" and reading["stopwords"]
    inputs = filter(None, (*corpus, stopwords, tags, validation))
    check_output(output, model._formats, [file for each in inputs for file in find_files(each)])
    extra: dict[str, Any] = {"tags": read_tags(tags, reading["encoding"])} if tags else {}
    if validation:
        extra["validation"] = options.read_corpus(validation, model.workers, **reading)

    def read() -> Corpus:
        text = options.read_corpus(named_files(corpus), model.workers, **reading)
        return phrases.fit_transform(text) if phrases else text

    model.fit(read(), **extra)
    history = getattr(model, "history", [])
    if history and all(math.isnan(epoch.loss) for epoch in history):
        raise CorpusError(f"the vectors are still random, so {output} was not written")
    model.save(output)
    n_words = model._learned.facts()["keys"]
    logger.info("saved %s words to %s (trained with %s)", f"{n_words:,}", output, isa)
    return {"output": output, "words": n_words, "history": list(map(dataclasses.asdict, history))}


def _add_model(name: str, summary: str, model_class: Any, *own_options: Any, **fixed: Any) -> None:
    is_ngram = "arpa" in model_class._formats
    exports = "n-grams (.arpa" if is_ngram else "word vectors (.bin, .vec, .txt"

    @command.command(
        name,
        short_help=summary,
        help=f"{summary}\n\nCORPUS is a file, folder, glob or URL, or - for standard input. "
        "A line is a document.",
    )
    @click.argument("corpus", nargs=-1, required=True)
    @click.option(
        "-o",
        "--output",
        required=True,
        metavar="FILE",
        help=f"The model (.fv), or its {exports}; add .gz to compress).",
    )
    @options.model_options(model_class, without=fixed)
    @options.together(*own_options)
    @options.corpus_options
    @_phrase_options
    @click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
    @options.json_option
    def train(quiet: bool, as_json: bool, **rest: Any) -> None:
        if quiet:
            silence_progress()
        model = model_class(**fixed, **options.take_settings(model_class, rest))
        phrases = _take_phrases(rest, model.workers)
        report = _train(model, phrases=phrases, **rest)
        if as_json:
            print_json(report)


_add_model(
    "skipgram", "word2vec, predicting from each neighbour.", Word2Vec, architecture="skipgram"
)
_add_model("cbow", "word2vec, predicting from the neighbours' mean.", Word2Vec, architecture="cbow")
_add_model("fasttext", "word2vec with character n-grams, for unseen words too.", FastText)
_add_model("glove", "Vectors that fit the logarithms of co-occurrence counts.", GloVe)
_add_model("doc2vec", "A vector for each document.", Doc2Vec, _tags_option)
_add_model("svd", "Word vectors from the SVD of weighted co-occurrence counts.", SVDEmbedding)
_add_model("lsi", "Term and document vectors from the SVD of their matrix.", LSI)
_add_model("lda", "Topics, and each document's mixture of them.", LDA)
_add_model("ngram", "An n-gram language model.", NGramLM)
_add_model("nnlm", "A feed-forward neural language model.", NeuralLM, _validation_option)
