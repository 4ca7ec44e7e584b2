"""A classifier's epochs: Hogwild on shuffled texts, and keeping the best on held-out ones."""

import math
from collections.abc import Callable

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Longs, Settings, Weights
from fastvec._core import AliasTable, ClassifierJob, HuffmanTree, TextRows
from fastvec.engine.divergence import Watch
from fastvec.engine.hogwild import run_turns
from fastvec.engine.matrix import Matrices
from fastvec.engine.task import Progress, Report, Task
from fastvec.models.classifier.examples import Examples

# kernels/screen.h and classifier.h say what these do.
MOST_UNSCREENED = 64  # labels
LEAST_PROBABILITY = 1 / 32
SCREEN_LIFE = 1024
LEAST_GRADIENT = 0.02
LONGEST_REST = 4

_CHUNK_TOKENS, _CHUNKS_AN_EPOCH = 1 << 14, 128
_TEXTS_A_THREAD = 256  # fewer would not pay for starting it


def is_screened(loss: str, n_labels: int) -> bool:
    return loss in ("softmax", "one-vs-all") and n_labels > MOST_UNSCREENED


class ClassifierTask(Task):
    """`error` gives the share of held-out texts that some weights get wrong. That can rise and fall
    again, so all the epochs are trained, and the last of the best is kept."""

    stops_early = False

    def __init__(
        self,
        examples: Examples,
        texts: TextRows,
        label_counts: Longs,
        matrices: Matrices,
        settings: Settings,
        n_threads: int,
        error: Callable[[Weights], float] | None,
    ) -> None:
        n_texts, n_labels, loss = examples.stream.n_documents, len(label_counts), settings["loss"]
        self.n_tokens = len(examples.stream.ids) + n_texts
        self._matrices, self._error = matrices, error
        self._best: tuple[float, Weights] | None = None
        largest = max(each.largest() for each in matrices.values())
        self._watch = Watch(settings["alpha"], 3 * math.log(n_labels) + 10, 0.5, 1e4).allowing(
            largest
        )
        noise = np.sqrt(np.maximum(label_counts, 1))
        job = ClassifierJob(
            texts=texts,
            label_starts=examples.starts,
            labels=examples.ids,
            inputs=matrices["inputs"].padded,
            outputs=matrices["outputs"].padded,
            tree=HuffmanTree(label_counts) if loss == "hierarchical" else None,
            noise=AliasTable(noise / noise.sum()) if loss == "negative" else None,
            least_probability=LEAST_PROBABILITY * is_screened(loss, n_labels),
            screen_life=SCREEN_LIFE,
            least_gradient=LEAST_GRADIENT,
            longest_rest=LONGEST_REST,
            chunk_size=min(_CHUNK_TOKENS * n_texts // self.n_tokens, n_texts // _CHUNKS_AN_EPOCH)
            + 1,
            isa=instruction_set(),
            **{
                n: settings[n]
                for n in ("vector_size", "loss", "negative", "epochs", "alpha", "seed")
            },
        )
        self.n_turns = job.n_chunks
        n_threads = min(n_threads, n_texts // _TEXTS_A_THREAD + 1)
        self._workers = [job.new_worker() for _ in range(n_threads)]

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        return run_turns(self._workers, range(turn, self.n_turns), self._watch, epoch, report)

    def validate(self) -> float | None:
        if self._error is None:
            return None
        self._check()
        error = self._error({name: each.padded for name, each in self._matrices.items()})
        if self._best is None or error <= self._best[0]:
            self._best = None  # so that there are never three copies
            self._best = error, self.snapshot()
        return error

    def _check(self) -> None:
        for matrix in self._matrices.values():
            self._watch.check_weight(matrix.largest())

    def snapshot(self) -> Weights:
        self._check()
        return {name: each.copy() for name, each in self._matrices.items()}

    def finish(self) -> Weights:
        self._check()
        if self._best:
            return self._best[1]
        return {name: each.compact() for name, each in self._matrices.items()}
