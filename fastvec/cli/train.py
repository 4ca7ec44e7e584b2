"""`fastvec train`."""

import dataclasses
import logging
import math
from typing import Any

import click

from fastvec.cli import options
from fastvec.cli.printing import print_json, silence_progress
from fastvec.corpus.sources import find_files, named_files
from fastvec.errors import CorpusError
from fastvec.formats.output import check_output
from fastvec.formats.tags import read_tags
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText
from fastvec.models.glove import GloVe
from fastvec.models.word2vec import Word2Vec
from fastvec.training.isa import instruction_set

logger = logging.getLogger(__name__)

_tags_option = click.option(
    "--tags",
    metavar="FILE",
    help="A line of tab-separated tags for each document.  [default: its number]",
)


@click.group("train")
def command() -> None:
    """Train a model on text."""


def _add_model(
    name: str,
    summary: str,
    model_class: type[Word2Vec | Doc2Vec | GloVe],
    *own_options: Any,
    **fixed: Any,
) -> None:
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
        help="The model (.fv), or its vectors (.bin, .vec, .txt; add .gz to compress).",
    )
    @options.model_options(model_class, without=fixed)
    @options.together(*own_options)
    @options.corpus_options
    @click.option("-q", "--quiet", is_flag=True, help="Show no progress.")
    @options.json_option
    def train(
        corpus: tuple[str, ...], output: str, quiet: bool, as_json: bool, **rest: Any
    ) -> None:
        if quiet:
            silence_progress()
        model = model_class(**fixed, **options.take_settings(model_class, rest))
        isa = instruction_set()
        tags = rest.pop("tags", None)
        named = [each for each in (*corpus, rest["stopwords"], tags) if each]
        check_output(output, [file for each in named for file in find_files(each)])
        extra: Any = {"tags": read_tags(tags, rest["encoding"])} if tags else {}
        model.fit(options.read_corpus(named_files(corpus), model.workers, **rest), **extra)
        if all(math.isnan(epoch.loss) for epoch in model.history):
            raise CorpusError(f"the vectors are still random, so {output} was not written")
        model.save(output)
        logger.info("saved %s words to %s (trained with %s)", f"{len(model.wv):,}", output, isa)
        if as_json:
            history = [dataclasses.asdict(epoch) for epoch in model.history]
            print_json({"output": output, "words": len(model.wv), "history": history})


_add_model(
    "skipgram", "word2vec, predicting from each neighbour.", Word2Vec, architecture="skipgram"
)
_add_model("cbow", "word2vec, predicting from the neighbours' mean.", Word2Vec, architecture="cbow")
_add_model("fasttext", "word2vec with character n-grams, for unseen words too.", FastText)
_add_model("glove", "Vectors that fit the logarithms of co-occurrence counts.", GloVe)
_add_model("doc2vec", "A vector for each document.", Doc2Vec, _tags_option)
