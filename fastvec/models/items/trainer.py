"""Training on histories, whose order matters, and on baskets, whose order does not."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from fastvec._base.types import Floats, Mask
from fastvec.engine.warm_start import StartingWords
from fastvec.models.window.settings import Recipe
from fastvec.models.window.trainer import WindowEmbedding, WindowTrainer
from fastvec.text.stream import Stream


class ItemEmbedding(WindowEmbedding):
    kind = "item2vec"
    keys_are = "items"

    @cached_property
    def log_counts(self) -> Floats:
        return np.log(np.maximum(self.words.require_counts(), 1), dtype=np.float32)


class ItemTrainer(WindowTrainer):
    def read(self, source: Any) -> tuple[Stream, StartingWords]:
        text, words = super().read(source)
        if self.settings["side"] == "auto":
            old, side = self.start.old, "left" if _holds_histories(text) else "both"
            self.settings["side"] = old.settings["side"] if old else side
            self._recipe = Recipe.of(self.settings)
        if self.settings["side"] != "both" and text.is_later is not None:
            text = _with_baskets_shuffled(text, text.is_later, self.settings["seed"])
        return text, words


def _holds_histories(text: Stream) -> bool:
    """Whether most events are in documents that span several times."""
    if text.is_later is None:
        return False
    n_times = np.add.reduceat(text.is_later, text.offsets[:-1], dtype=np.int64)
    return bool(2 * np.diff(text.offsets)[n_times > 1].sum() > len(text.ids))


def _with_baskets_shuffled(text: Stream, is_later: Mask, seed: int) -> Stream:
    """Exports often sort a basket by item, and a one-sided window would learn that order."""
    draws = np.random.default_rng(seed).random(len(is_later), np.float32)
    return replace(text, ids=text.ids[np.lexsort((draws, np.cumsum(is_later)))])
