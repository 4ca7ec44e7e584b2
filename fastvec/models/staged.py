"""Training in two steps, as word2vec.c and gensim can: first the vocabulary, and then the text."""

import copy
from collections.abc import Iterable
from typing import Any

import numpy as np

from fastvec.corpus.corpus import Corpus
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.models.start import Start
from fastvec.models.tags import Tagged
from fastvec.models.vector_model import Fitted
from fastvec.models.window_model import WindowModel
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.subwords import RowLists


def set_words(model: WindowModel, words: Vocabulary, tags: list[Token] | None = None) -> None:
    """Give these words, and tags, their starting weights. A trained model keeps its own too."""
    settings, start = model._check_run(), Start(old=model._fitted)
    # A run on one token is set up and never begun.
    corpus, one, bounds = Corpus([]), np.zeros(1, np.uint32), np.arange(2)
    corpus._stream = Stream(words, one, bounds, 1)
    corpus._tokenizer = start.tokenizer or corpus._tokenizer
    source: Corpus | Tagged = corpus
    if tags is not None:
        keys = KeyIndex(tags)
        source = Tagged(corpus, keys, (keys, RowLists(bounds, one, len(keys))))
    keeping_all = copy.copy(model)
    keeping_all.min_count, keeping_all.max_vocab = 0, None
    task, unpack, _ = keeping_all._prepare(source, start)
    model._fitted = Fitted.of(task.finish(), unpack, settings, [])


def train_words(model: WindowModel, source: Any, freeze: Iterable[Token] = ()) -> None:
    """Subsampling and noise follow the vocabulary's counts, whatever the text's own are."""
    old = model._learned
    model._run(source, Start(old.wv, frozenset(freeze), old, add_words=False, recounts=False))
