"""A window model's first weights, its task, and what it learns."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.machine import require_memory
from fastvec._base.types import Settings, Weights
from fastvec._core import padded_width
from fastvec.engine.cluster import ClusterTask, Team
from fastvec.engine.history import Epoch
from fastvec.engine.learned import Embedding, Shapes
from fastvec.engine.matrix import Matrices
from fastvec.engine.precision import first_fraction_bits, narrow_given
from fastvec.engine.repeatable import RepeatableTask
from fastvec.engine.task import MatrixTask
from fastvec.engine.trainer import EmbeddingTrainer, Outcome
from fastvec.engine.warm_start import RunStart, StartingWords
from fastvec.engine.workload import SharedTask
from fastvec.errors import NotFittedError, SettingError
from fastvec.models.base import learned_by
from fastvec.models.common import Shown
from fastvec.models.window.inputs import inputs_for
from fastvec.models.window.newcomers import place_among_neighbours
from fastvec.models.window.settings import Recipe
from fastvec.models.window.tags import DocumentTags
from fastvec.models.window.tree import nodes_for, word_directions
from fastvec.models.window.workload import WindowWorkload, count_common_words
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.storage.subwords import RowLists


class WindowEmbedding(Embedding):
    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        recipe = Recipe.of(settings)
        shapes: Shapes = {"vectors": (n_words, recipe.vector_size)}
        if recipe.negative:
            shapes["context_vectors"] = n_words, recipe.vector_size * recipe.n_slots
        if recipe.hierarchical:
            shapes["nodes"] = n_words - 1, recipe.vector_size * recipe.n_slots
        return shapes

    @property
    def shaping_settings(self) -> list[str]:
        slots = ["window"] if self.settings["architecture"] == "dm-concat" else []
        names = "vector_size", "architecture", "loss", "min_n", "max_n", "bucket", "train_words"
        return [name for name in names if name in self.settings] + slots

    def context_vectors(self) -> KeyedVectors:
        if "context_vectors" not in self.matrices:
            raise NotFittedError("only negative sampling learns context vectors; see loss=")
        return self.by_word("context_vectors")


CONTEXTS = Shown[KeyedVectors](
    lambda model: learned_by(model).context_vectors(),
    "The output vectors of negative sampling, as `KeyedVectors` with the same keys as `wv`.",
)


class WindowTrainer(EmbeddingTrainer):
    def __init__(self, start: RunStart, tags: DocumentTags | None = None) -> None:
        super().__init__(start)
        self._recipe, self._tags = Recipe.of(self.settings), tags
        if not self._recipe.window and (start.freeze or (start.vectors and not start.old)):
            raise SettingError("plain DBOW has no word vectors to start from; see train_words")

    def read(self, source: Any) -> tuple[Stream, StartingWords]:
        return self.start.read(source)

    def task(self, source: Any) -> MatrixTask:
        task: MatrixTask
        deterministic = self.settings["deterministic"]
        if isinstance(source, Team):
            words = self.start.words(source.vocabulary, source.text_settings)
            task = ClusterTask(*self._begin(words), words.vocabulary.words, source, deterministic)
        else:
            text, words = self.read(source)
            tags = self._tags.rows(text, len(words)) if self._tags else None
            kind = RepeatableTask if deterministic and self.n_threads > 1 else SharedTask
            bits = self._fraction_bits(len(text.ids), is_fresh=not len(words.given_rows))
            work, matrices = self._begin(words, tags, bits, may_lag=not deterministic)
            if self.start.keep_neighbours is not None:
                self._place_new_words(matrices, text, words)
            task = kind(work, matrices, text, self.n_threads)
        return task

    def untrained(self, kind: type[Outcome], vocabulary: Vocabulary) -> Outcome:
        """The first weights of all these words, and of the old tags, before there is any text."""
        start = self.start._replace(settings={"min_count": 0, "max_vocab": None})
        words = start.words(vocabulary, start.text_settings or TextSettings())
        no_documents = np.zeros(1, np.int64), np.zeros(0, np.uint32)
        tags = RowLists(*no_documents, len(self._tags.keys)) if self._tags else None
        _, matrices = self._begin(words, tags)
        return self.result(kind, {name: each.compact() for name, each in matrices.items()}, [])

    def unpack(self, weights: Weights) -> tuple[KeyedVectors, KeyedVectors | None]:
        wv, tags = self._inputs.unpack(weights), self._tags
        return wv, tags.keyed(weights.pop("documents"), inner(wv).text_settings) if tags else None

    def pack(self, learned: Embedding) -> Weights:
        return _outputs_and_documents(learned) | self._inputs.pack(learned)

    def result(self, kind: type[Outcome], weights: Weights, history: list[Epoch]) -> Outcome:
        return replace(super().result(kind, weights, history), rare_words=self._rare_words)

    def _place_new_words(self, matrices: Matrices, text: Stream, words: StartingWords) -> None:
        if self._recipe.window and not self._inputs.subwords:  # n-grams give a start of their own
            rows = [matrices[name].padded for name in ("inputs", "context_vectors")]
            place_among_neighbours(rows, text, len(words.given_rows), self._recipe.window)

    def _fraction_bits(self, n_tokens: int, is_fresh: bool) -> int:
        if self._recipe.combination == "sum":
            return 0
        # A row that is part of a mean gets the whole step, and so grows further.
        recipe, has_ngrams = self._recipe, self.settings.get("max_n")
        usual = 3 * (2 if recipe.combination == "average" else 1) * (4 if has_ngrams else 1)
        n_steps = n_tokens * recipe.epochs
        return first_fraction_bits(self.settings, recipe.alpha, n_steps, is_fresh, usual)

    def _begin(
        self,
        words: StartingWords,
        tags: RowLists | None = None,
        fraction_bits: int = 0,
        may_lag: bool = False,
    ) -> tuple[WindowWorkload, Matrices]:
        self._inputs = inputs = inputs_for(words, self.settings)
        self._rare_words, self.uses = words.rare_words, words.uses
        sizes = {"vector_size": self._recipe.vector_size, "max_vocab": len(words)}
        if inputs.subwords:
            sizes["bucket"] = inputs.subwords.n_rows - len(words)
        needs = partial(_memory_needs, self._recipe, tags.n_rows if tags else 0)
        uncut = {} if "max_vocab" in self.settings else {"max_vocab": len(words)}
        require_memory(needs, words.least_sizes() | uncut, **sizes)

        counts = words.vocabulary.counts, words.uses
        work = WindowWorkload(self._recipe, *counts, words.is_frozen, inputs.subwords, tags)
        if may_lag and inputs.subwords and self.settings["max_n"] and words.is_frozen is None:
            work.n_composed = count_common_words(words.uses)
        if not len(words.given_rows):
            return work, work.random_matrices(self.n_threads, fraction_bits)
        inputs.start(matrices := work.random_matrices(self.n_threads))
        for name, rows in _carried_over(words.old, words).items() if words.old else ():
            matrices[name].put(rows)
        work.largest_given = max(each.largest() for each in matrices.values())
        narrow_given(matrices, fraction_bits, ["inputs"], words.is_frozen)
        return work, matrices


def _outputs_and_documents(learned: Embedding) -> Weights:
    return learned.matrices | ({} if learned.dv is None else {"documents": learned.dv.vectors})


def _carried_over(old: Embedding, words: StartingWords) -> Weights:
    """The first rows of those weights. Other counts make another tree."""
    weights, before = _outputs_and_documents(old), old.words.require_counts()
    if "nodes" in weights and not np.array_equal(words.vocabulary.counts, before):
        directions, n_new = word_directions(before, weights["nodes"]), len(words) - len(before)
        padded = np.pad(directions, [(0, n_new), (0, 0)])
        weights["nodes"] = nodes_for(words.vocabulary.counts, padded)
    return weights


def _memory_needs(
    recipe: Recipe, n_tags: int, vector_size: int, max_vocab: int, bucket: int = 0
) -> dict[str, int]:
    a_row = 4 * padded_width(vector_size)
    n_outputs = (bool(recipe.negative) + recipe.hierarchical) * recipe.n_slots
    return {
        "the words": a_row * max_vocab * (bool(recipe.window) + n_outputs),
        "the n-grams": a_row * bucket,
        "the documents": a_row * n_tags,
        "plain DBOW's word vectors": 0 if recipe.window else 4 * vector_size * max_vocab,
    }
