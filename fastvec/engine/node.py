"""What one machine of a cluster does. It is a plain class, which `cluster.py` makes a Ray actor."""

from fastvec._base.threads import blas_threads
from fastvec._base.types import Floats, Token
from fastvec.engine.replica import Changes, Part, Replica, Totals, apply_changes
from fastvec.engine.rounds import Schedule
from fastvec.engine.workload import Workload
from fastvec.text.corpus import stream_of
from fastvec.text.settings import TextSettings
from fastvec.text.sources import Reading
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import Vocabulary


class Node:
    def __init__(self, number: int, n_threads: int) -> None:
        self._number, self._n_threads = number, n_threads

    def read(self, shard: Stream | Reading, settings: TextSettings) -> tuple[Vocabulary, int]:
        """`shard` is some files, or a stream that has been read already. Gives its fingerprint."""
        is_read = isinstance(shard, Stream)
        self._stream = stream_of(shard, self._n_threads, None if is_read else settings)
        return self._stream.vocabulary, self._stream.fingerprint()

    def prepare(self, work: Workload, words: list[Token], schedule: Schedule) -> None:
        work, self._stream = work.for_node(self._number), self._stream.renumbered(words)
        own = self._number, work.empty_matrices(), self._stream, self._n_threads
        self._replica = Replica(work, schedule, *own)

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
