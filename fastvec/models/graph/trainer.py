"""A window model's trainer, with walks in place of a text."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastvec.engine.repeatable import RepeatableTask
from fastvec.engine.task import MatrixTask
from fastvec.engine.workload import SharedTask
from fastvec.errors import CorpusError, warn
from fastvec.models.graph.graph import adjacency_of
from fastvec.models.graph.task import WalkTask
from fastvec.models.graph.walks import Walks
from fastvec.models.window.trainer import WindowTrainer
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading
from fastvec.text.spool import NO_BUDGET
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary

_LEAST_SHARE_WALKED = 0.1


class NodeTrainer(WindowTrainer):
    def task(self, source: Any) -> MatrixTask:
        graph = adjacency_of(source)
        if not len(graph.targets):
            raise CorpusError(f"nothing to learn from: {len(graph.nodes):,} nodes have no edge")
        walks = Walks(graph, self.settings, self.n_threads)
        visits = walks.visits()
        order = np.argsort(-visits, kind="stable")  # the engine wants the commonest rows first
        rows = np.argsort(order).astype(np.uint32)
        vocabulary = Vocabulary([graph.nodes[node] for node in order.data], visits[order])
        if isinstance(source, Reading) and source.check:
            source.check(vocabulary, None)

        words = self.start.all_words(vocabulary, TextSettings())
        bits = self._fraction_bits(int(visits.sum()), is_fresh=not len(words.given_rows))
        self._recipe = replace(self._recipe, epochs=self._recipe.epochs * walks.n_slices)
        work, matrices = self._begin(words, fraction_bits=bits)
        is_lone = graph.are_lone()
        self._warn_of_short_walks(visits[~is_lone].mean() / self.settings["n_walks"])
        lone = np.setdiff1d(rows[is_lone], words.given_rows)
        if len(lone):
            matrices["inputs"].padded[lone] = 0
            example = vocabulary.words[lone[0]]
            warn(
                f"{len(lone):,} node(s) have no edge, such as {example!r:.50}, so get zero vectors"
            )

        ids, length = walks.slice.reshape(-1), walks.slice.shape[1]
        offsets = np.arange(0, len(ids) + 1, length, dtype=np.int64)
        stream = Stream(vocabulary, ids, offsets, length, words.text_settings, NO_BUDGET)
        is_repeatable = self.settings["deterministic"] and self.n_threads > 1
        kind = RepeatableTask if is_repeatable else SharedTask
        return WalkTask(kind(work, matrices, stream, self.n_threads), work, walks, rows)

    def _warn_of_short_walks(self, mean_length: float) -> None:
        """As in a graph of citations, whose edges all lead back in time."""
        wanted = self.settings["walk_length"]
        if mean_length * self.settings["epochs"] < _LEAST_SHARE_WALKED * wanted:
            warn(
                f"dead ends cut the walks to {mean_length:.1f} of their {wanted} nodes on average, "
                "so the vectors learn little; read the graph as undirected, or raise epochs to "
                f"about {wanted / mean_length:.0f}"
            )
