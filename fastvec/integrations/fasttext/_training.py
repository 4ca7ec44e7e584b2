"""Training from fastText's arguments."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import cast

from fastvec._base.logs import levels_restored
from fastvec._core import text_bytes
from fastvec.engine.run import Callbacks
from fastvec.formats.streams import open_input
from fastvec.integrations.fasttext._arguments import model_name, settings_for
from fastvec.integrations.fasttext._parts import Parts, Supervised, Unsupervised
from fastvec.integrations.fasttext._words import split
from fastvec.models.base import learned_by
from fastvec.models.classifier.model import Classifier
from fastvec.models.classifier.spelling import END_OF_TEXT, decoded
from fastvec.models.window.fasttext import FastText, SubwordEmbedding
from fastvec.text.sources import find_files

ANY_BYTES = "surrogateescape"  # fastText takes text that is not UTF-8 as it is


@contextmanager
def verbosity(verbose: int) -> Iterator[None]:
    with levels_restored("fastvec"):
        if verbose < 2:  # at which fastText too shows no progress
            logging.getLogger("fastvec").setLevel(logging.WARNING)
        yield


def train(args: SimpleNamespace) -> Parts:
    return train_classifier(args) if args.model is model_name.supervised else _train_words(args)


def train_classifier(args: SimpleNamespace, callbacks: Callbacks = None) -> Supervised:
    model, vectors = Classifier(**settings_for(args)), args.pretrainedVectors or None
    return Supervised(model.fit(args.input, vectors=vectors, callbacks=callbacks, errors=ANY_BYTES))


def _train_words(args: SimpleNamespace) -> Unsupervised:
    model, lines = FastText(**settings_for(args)), _sentences(find_files(args.input), args.label)
    learned = learned_by(model.fit(lines, vectors=args.pretrainedVectors or None))
    file, own_rows = cast(SubwordEmbedding, learned).as_file()
    file.input_rows[: len(own_rows)] = own_rows
    return Unsupervised(file)


def _sentences(names: list[str], label_prefix: str) -> Iterator[str]:
    """To fastText the end of a line is a word, and a label is not."""
    prefix = text_bytes(label_prefix)
    for name in names:
        with open_input(name) as stream:
            for line in stream:
                if prefix in line:
                    line = b" ".join(word for word in split(line) if not word.startswith(prefix))
                yield decoded(b"%b %b" % (line.rstrip(), END_OF_TEXT))
