"""fastText's Python module, under its names, on fastvec's engine."""

from fastvec.integrations.fasttext import FastText, util
from fastvec.integrations.fasttext.FastText import (
    BOW,
    EOS,
    EOW,
    load_model,
    tokenize,
    train_supervised,
    train_unsupervised,
)

__all__ = [
    "BOW", "EOS", "EOW", "FastText", "load_model", "tokenize", "train_supervised",
    "train_unsupervised", "util",
]  # fmt: skip
