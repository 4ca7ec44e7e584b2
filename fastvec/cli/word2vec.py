"""`fastvec word2vec`."""

import os
from typing import Any

import click
import numpy as np

from fastvec.cli.support.flags import count_option
from fastvec.cli.support.keeping import rescuing
from fastvec.cli.support.printing import silence_progress
from fastvec.cli.support.screens import GENERAL, heading, subcommand
from fastvec.engine.run import run
from fastvec.engine.warm_start import RunStart
from fastvec.formats.output import check_stream_output
from fastvec.formats.streams import path_name
from fastvec.formats.word2vec import read_vocabulary
from fastvec.formats.word2vec_writing import check_keys, write_vocabulary, write_word2vec
from fastvec.models.base import settings_of
from fastvec.models.window.trainer import WindowTrainer
from fastvec.models.window.word2vec import Word2Vec, WordEmbedding
from fastvec.text.corpus import Corpus
from fastvec.text.sources import find_files
from fastvec.text.vocabulary import chosen_words, kept_words, ranked_words
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import encode_key

_LINE_END = "</s>"  # the original's row 0, which it never trains
_BYTES = "surrogateescape"  # the original takes any


@subcommand(
    "word2vec",
    "fastvec word2vec -train corpus.txt -output vectors.bin -cbow 0 -size 200 -binary 1",
    no_args_is_help=True,
)
@click.option("-train", required=True, metavar="FILE", help="Train on this text.")
@click.option("-output", metavar="FILE", help="Write the vectors, or the classes, to this file.")
@click.option("-binary", default=0, help="1 writes the vectors in binary, and 0 as text.")
@click.option("-cbow", default=1, help="1 trains CBOW, and 0 trains skip-gram.")
@click.option("-size", "vector_size", default=100, help="How many numbers each vector has.")
@click.option(
    "-window", default=5, help="How many words on each side of a word count as its context."
)
@click.option("-iter", "epochs", default=5, help="How many passes to make over the text.")
@click.option("-min-count", default=5, help="Leave out words that occur less often than this.")
@heading("More settings of the model")
@click.option(
    "-sample",
    default=1e-3,
    help="Skip some uses of the words that make up a larger share of the text than this.",
)
@click.option(
    "-negative",
    default=5,
    help="How many random words to contrast with each right one; 0 turns negative sampling off.",
)
@click.option("-hs", default=0, help="1 turns hierarchical softmax on.")
@click.option(
    "-alpha", type=float, help="The first learning rate.  [default: 0.05, or 0.025 for skip-gram]"
)
@heading("Vocabulary and classes")
@click.option("-save-vocab", metavar="FILE", help="Write the words and their counts to this file.")
@click.option(
    "-read-vocab",
    metavar="FILE",
    help="Take the words and their counts from this file, in place of counting the text.",
)
@count_option(
    "-classes",
    least=0,
    default=0,
    help="Cluster the words into this many classes, and write each word's class in place of its "
    "vector.",
)
@heading(GENERAL)
@click.option("-threads", "workers", default=12, help="How many threads to use.")
@click.option("-debug", default=2, help="0 shows no progress.")
def command(
    train: str,
    output: str | None,
    classes: int,
    debug: int,
    binary: int,
    save_vocab: str | None,
    read_vocab: str | None,
    **settings: Any,
) -> None:
    """It has the original program's flags, defaults and output files, so a script that calls
    word2vec can call `fastvec word2vec` in its place. Progress goes to standard error.
    """
    if not (output or save_vocab):
        raise click.UsageError("give -output or -save-vocab, or nothing would be written")
    if output and save_vocab and os.path.realpath(output) == os.path.realpath(save_vocab):
        raise click.UsageError("-output and -save-vocab must be different files")
    if debug <= 0:
        silence_progress()
    model, inputs = _model(**settings), [*find_files(train), *filter(None, [read_vocab])]
    for name in filter(None, [output, save_vocab]):
        check_stream_output(name, inputs)
    counts = read_vocabulary(read_vocab, "utf-8", _BYTES) if read_vocab else None
    corpus = Corpus(train, errors=_BYTES, workers=model.workers)
    seen = corpus.vocabulary if counts is None else ranked_words(counts)
    is_word = np.array([word != _LINE_END for word in seen.words], bool)
    words = kept_words(chosen_words(seen, is_word), model.min_count, None)
    keys = [encode_key(word) for word in (_LINE_END, *words.words)]
    check_keys(keys)
    if save_vocab:
        n_ends = int(seen.counts[~is_word].sum()) + len(corpus) * (counts is None)
        write_vocabulary(path_name(save_vocab), keys, [n_ends, *words.counts.tolist()])
    if not output:
        return
    if classes > len(keys):
        raise click.UsageError(f"-classes cannot be more than the {len(keys):,} words")
    first = WindowTrainer(RunStart(settings_of(model))).untrained(WordEmbedding, words)
    wv = run(WindowTrainer(RunStart.of_vocabulary(first)), corpus, WordEmbedding).wv
    untrained = np.random.default_rng(0).uniform(-0.5, 0.5, model.vector_size) / model.vector_size
    vectors = np.vstack([untrained, wv.vectors], dtype=np.float32)
    with rescuing(output, wv.save):
        if classes:
            found = KeyedVectors(range(len(keys)), vectors).cluster(classes)
            write_vocabulary(path_name(output), keys, found.values())
        else:
            write_word2vec(path_name(output), keys, vectors, binary=bool(binary), header=True)


def _model(cbow: int, hs: int, alpha: float | None, **settings: Any) -> Word2Vec:
    if not hs and settings["negative"] == 0:
        raise click.UsageError("-negative 0 needs -hs 1, or nothing would be trained")
    if alpha is None:
        alpha = 0.05 if cbow else 0.025
    loss = ("both" if settings["negative"] else "hierarchical") if hs else "negative"
    settings["architecture"] = "cbow" if cbow else "skipgram"
    return Word2Vec(loss=loss, alpha=alpha, min_alpha=alpha / 1e4, **settings)
