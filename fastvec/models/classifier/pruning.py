"""Keeping only a classifier's longest input rows, which have the most say."""

from dataclasses import replace
from itertools import compress

import numpy as np

from fastvec.formats.fasttext_entries import Entries
from fastvec.models.classifier.learned import LearnedClassifier
from fastvec.models.classifier.quantizing import row_lengths
from fastvec.models.classifier.spelling import END_OF_TEXT


def pruned(learned: LearnedClassifier, cutoff: int) -> LearnedClassifier:
    """The end of a text always stays, so that any text has a row."""
    entries, n_words = learned.entries, learned.entries.n_words
    lengths = row_lengths(learned.inputs)
    lengths[learned.dictionary.look_up([END_OF_TEXT])[3]] = np.inf
    rows = np.sort(np.argsort(-lengths, kind="stable")[:cutoff])
    slots = rows[rows >= n_words] - n_words
    is_kept = np.arange(len(entries)) >= n_words
    is_kept[rows[rows < n_words]] = True
    whole = slice(0, len(entries))
    spellings = list(compress(entries.spellings(whole), is_kept))
    kept = Entries.of(spellings, entries.counts(whole)[is_kept], len(rows) - len(slots))
    listed = slots.astype(np.uint32) if learned.listed is None else learned.listed[slots]
    return replace(learned, entries=kept, listed=listed, inputs=learned.inputs[rows])
