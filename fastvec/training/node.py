"""What one machine of a cluster does. It is a plain class, which `cluster.py` makes a Ray actor."""

from dataclasses import replace
from typing import Any, NamedTuple

from fastvec.corpus.corpus import corpus_like
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import Stream
from fastvec.corpus.tokenizer import Token, Tokenizer
from fastvec.corpus.vocabulary import Vocabulary
from fastvec.threads import blas_threads
from fastvec.training.replica import Changes, Part, Replica, Totals, apply_changes
from fastvec.training.rounds import Schedule
from fastvec.training.window_task import Plan
from fastvec.vectors.search import Floats


class Summary(NamedTuple):
    vocabulary: Vocabulary
    fingerprint: int


class Node:
    def __init__(self, number: int, n_threads: int) -> None:
        self._number, self._n_threads = number, n_threads

    def read(self, shard: Any, tokenizer: Tokenizer, options: dict[str, Any]) -> Summary:
        """`shard` is some files, or a stream that has been read already."""
        if not isinstance(shard, Stream):
            shard = corpus_like(tokenizer, shard, self._n_threads, **options)._stream
        self._stream: Stream = shard
        return Summary(shard.vocabulary, shard.fingerprint())

    def prepare(self, plan: Plan, words: list[Token], schedule: Schedule, budget: Budget) -> None:
        seed = (plan.recipe.seed + self._number) % 2**64  # or all would draw the same negatives
        plan = replace(plan, recipe=replace(plan.recipe, seed=seed))
        self._stream = text = self._stream.renumbered(words, budget)
        self._replica = Replica(
            plan,
            schedule,
            self._number,
            plan.empty_matrices(),
            text,
            self._n_threads,
            shares_text=False,
        )

    def put(self, name: str, rows: slice, weights: Floats) -> None:
        self._replica.base[name].padded[rows] = self._replica.trained[name].padded[rows] = weights

    def get(self, name: str, rows: slice) -> Floats:
        return self._replica.base[name].padded[rows]

    def apply(self, *merged: Changes) -> None:
        for changes in merged:
            apply_changes(changes, self._replica.base, self._replica.trained)

    def train(self, epoch: int, turn: int, level: int, *merged: Changes) -> list[Totals | Part]:
        """Apply the last round's merges, and train this one."""
        self.apply(*merged)
        with blas_threads(1):
            totals, parts = self._replica.train(epoch, turn, level)
        return [totals, *parts]

    def merge(self, *parts: Part) -> Changes:
        return self._replica.merge(*parts)
