"""GloVe's counts, first weights and result."""

from dataclasses import replace
from typing import Any, cast

import numpy as np

from fastvec._base.machine import require_memory
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Mask, Settings, Weights
from fastvec._core import padded_width
from fastvec.counts.count_matrix import CountMatrix, cooccurrences_for
from fastvec.counts.word_counts import WordCounts
from fastvec.engine.history import Epoch
from fastvec.engine.learned import Embedding
from fastvec.engine.precision import first_fraction_bits, narrow_given
from fastvec.engine.trainer import EmbeddingTrainer, Outcome
from fastvec.engine.warm_start import RunStart, StartingWords
from fastvec.errors import SettingError
from fastvec.models.glove.learned import GloveEmbedding, checksum_of
from fastvec.models.glove.task import GloveTask
from fastvec.text.corpus import stream_of
from fastvec.vectors.keyed_vectors import KeyedVectors

_ROWS_A_BLOCK = 1024
_WINDOW = ("window", "side", "weighting")
_COUNTING = (*_WINDOW, "min_count", "max_vocab")


class GloveTrainer(EmbeddingTrainer):
    def __init__(self, start: RunStart, defaults: Settings) -> None:
        super().__init__(start)
        self._defaults, self._combine = defaults, start.settings["combine"]

    def task(self, source: Any) -> GloveTask:
        counts, self._words = self._count(source)
        words, size = self._words, self.settings["vector_size"]
        self.uses = words.uses
        require_memory(_memory_needs, words.least_sizes(), vector_size=size, max_vocab=len(words))
        own = counts.copied() if isinstance(source, CountMatrix) else counts
        n_steps = len(own.matrix.columns) * self.settings["epochs"]
        is_fresh = not len(words.given_rows)
        bits = first_fraction_bits(self.settings, self.settings["alpha"], n_steps, is_fresh)
        if is_fresh:
            return GloveTask(own, self.settings, words.is_frozen, bits)
        task = GloveTask(own, self.settings, words.is_frozen)
        if words.old:
            _put_with_edits(task, cast(GloveEmbedding, words.old), words.is_frozen, self._combine)
        else:
            share = np.float32(0.5 if self._combine == "sum" else 1)
            for each in task.matrices.values():
                each.padded[words.given_rows, :size] = words.given_vectors * share
            task.allow_for_weights()
        narrow_given(task.matrices, bits, list(task.matrices), words.is_frozen)
        return task

    def unpack(self, weights: Weights) -> tuple[KeyedVectors, None]:
        words, vectors = self._words, _combined(weights, self._combine)
        if words.is_frozen is not None:  # the sides of an edited vector add up with rounding
            vectors[words.is_frozen] = words.given_vectors[words.is_frozen[words.given_rows]]
        return words.keyed(vectors), None

    def result(self, kind: type[Outcome], weights: Weights, history: list[Epoch]) -> Outcome:
        made = cast(GloveEmbedding, super().result(kind, weights, history))
        made = replace(made, rare_words=self._words.rare_words, wv_checksum=checksum_of(made.wv))
        return cast(Outcome, made)

    def finished(self, learned: Embedding) -> Embedding:
        made = cast(GloveEmbedding, super().finished(learned))
        return made if made is learned else replace(made, wv_checksum=checksum_of(made.wv))

    def _count(self, source: Any) -> tuple[WordCounts, StartingWords]:
        if self.start.old:
            if isinstance(source, CountMatrix):
                raise SettingError("update takes text, since it counts with the model's own words")
            text, words = self.start.read(source)
            counts = cooccurrences_for(text, self.settings, _WINDOW, self._defaults, min_count=0)
            return counts, words
        if not isinstance(source, CountMatrix):
            source = stream_of(source, self.settings["workers"])
        counts = cooccurrences_for(source, self.settings, _COUNTING, self._defaults)
        if counts.settings["positional"] or counts.settings["markers"]:
            raise SettingError("GloVe's contexts are words: count without positional or markers")
        self.settings |= {name: counts.settings[name] for name in _COUNTING}
        start = self.start._replace(settings=self.settings)
        seen = counts.words if isinstance(source, CountMatrix) else source.vocabulary
        return counts, start.words(seen, counts.text_settings)


def _memory_needs(vector_size: int, max_vocab: int) -> dict[str, int]:
    a_matrix = 4 * max_vocab * padded_width(vector_size)
    return {"the weights": 2 * a_matrix, "the result": a_matrix}


def _combined(weights: Weights, combine: str) -> Floats:
    if combine == "sum":
        return weights["word_vectors"] + weights["context_vectors"]
    return weights[f"{combine}_vectors"].copy()


def _put_with_edits(
    task: GloveTask, old: GloveEmbedding, is_frozen: Mask | None, combine: str
) -> None:
    """Start from a model's weights, moved to agree with `wv` if a user has changed or frozen it.
    Otherwise any difference is an edit of the weights, which stands."""
    follows_wv = np.full(len(old.wv), old.wv_checksum != checksum_of(old.wv))
    if is_frozen is not None:
        follows_wv |= is_frozen[: len(old.wv)]
    sides = ["word", "context"] if combine == "sum" else [combine]
    task.put(old.matrices)
    for some in slices(len(old.wv), _ROWS_A_BLOCK):
        weights = {name: matrix[some] for name, matrix in old.matrices.items()}
        edits = (old.wv.vectors[some] - _combined(weights, combine)) / np.float32(len(sides))
        edits[~follows_wv[some]] = 0
        for side in sides:
            task.matrices[f"{side}_vectors"].padded[some, : edits.shape[1]] += edits
    task.allow_for_weights()
