"""Training on several machines with Ray. `node.py` has what each of them does."""

import logging
import math
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from fastvec._base.extras import require
from fastvec._base.facade import inner, pickled_stably
from fastvec._base.settings import Whole
from fastvec._base.threads import slices
from fastvec._base.types import Token
from fastvec.engine.matrix import Matrices
from fastvec.engine.node import Node
from fastvec.engine.ray_connection import connected_ray, results_of
from fastvec.engine.task import MatrixTask, Progress, Report
from fastvec.engine.workload import Workload
from fastvec.errors import ClusterError, CorpusError, SettingError, warn
from fastvec.formats.streams import check_codec
from fastvec.text.corpus import Corpus, Source, stream_of
from fastvec.text.patterns import Pattern
from fastvec.text.settings import TextSettings
from fastvec.text.shards import deal_files, deal_stream
from fastvec.text.sources import Reading
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import ranked_words

logger = logging.getLogger(__name__)

_TOKENS_A_THREAD = 1 << 21  # in a round, at most: a fraction of a second
_FLOATS_A_MESSAGE = 1 << 24
_MOST_FAILURES = 3  # in a row


@pickled_stably
@dataclass(frozen=True)
class RayCluster:
    """Several machines to train `Word2Vec` or `FastText` on. Pass it to `fit` as `cluster`.

    It needs the `ray` extra, and the same version of fastvec on every machine. Each node trains
    its own copy of the weights on a part of the text, and the copies are merged as they go. The
    model's `workers` is then the number of threads on each node.

    Args:
        address: The address of a cluster that `ray start` made, such as "head:6379", or "local"
            to start one on this machine for the run. The default is the environment variable
            RAY_ADDRESS, or else "local". A process that is already connected to Ray keeps
            that connection.
        nodes: How many nodes train. Each is a Ray actor, and they are spread over the machines.
        reading: The arguments of `Corpus` with which the nodes read the files.

    Raises:
        SettingError: If an argument is of the wrong kind. The address is not tried until `fit`.

    Example:
        >>> cluster = fastvec.RayCluster("head:6379", nodes=8, reading={"lowercase": True})
        >>> model = fastvec.Word2Vec().fit("/shared/news/*.txt", cluster=cluster)  # doctest: +SKIP
    """

    address: str | None = None
    nodes: int = 2
    reading: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        Whole(1, 1024)("nodes", self.nodes)
        if not isinstance(self.address, str | None):
            raise SettingError(f"address must be like 'host:6379', not {self.address!r}")
        if not isinstance(self.reading, Mapping):
            raise SettingError(
                f"reading must be a dict of arguments of Corpus, not {self.reading!r:.50}"
            )


class Team:
    """A cluster's nodes, each with its shard of one text."""

    def __init__(self, ray: Any, cluster: RayCluster, workers: int | None) -> None:
        self.ray, self._cluster, self._workers = ray, cluster, workers
        self.nodes: list[Any] = []
        self.n_threads = 1

    def read(self, source: Source | Reading, like: TextSettings | None) -> Self:
        """Files are read where they are trained. Anything else is read here and sent."""
        if not isinstance(source, Reading):
            source = Reading(source, dict(self._cluster.reading))
        options, n_nodes = source.arguments, self._cluster.nodes
        pattern = inner(Corpus([], **options))
        self.text_settings = like or pattern.text_settings
        is_utf8 = check_codec(options.get("encoding", "utf-8")) == "utf-8"
        can_be_cut, cutting = is_utf8 and options.get("column") is None, self.text_settings
        keeps_lines = bool(cutting.clean) or cutting.tokenizer.name.startswith(Pattern.prefix)
        files = deal_files(source.source, n_nodes, can_be_cut, keeps_lines)
        self._shard: Callable[[int], Reading | Stream]
        needs_all_text = not like and pattern.text_settings.frequent.max_df
        if files and not needs_all_text:
            self._shard = lambda number: Reading(files[number], options)
        else:
            stream = replace(stream_of(source, None, like, drops=True), budget=pattern.budget)
            self._shard = lambda number: deal_stream(stream, number, n_nodes)
            self.text_settings = stream.text_settings
        summaries = self.start()
        totals: Counter[Token] = Counter()
        for vocabulary, _ in summaries:
            if len(vocabulary) == 0:
                raise CorpusError(f"the corpus is too small to share among {n_nodes} nodes")
            totals.update(dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True)))
        self.vocabulary = ranked_words(totals)
        if source.check:
            source.check(self.vocabulary, None)
        self.fingerprint = zlib.crc32(repr([each for _, each in summaries]).encode())
        return self

    def start(self) -> list[Any]:
        """New actors, which take the living machines in turn, and their shards' summaries."""
        self.stop()
        machines = [m for m in self.ray.nodes() if m["Alive"] and m["Resources"].get("CPU")]
        if not machines:
            raise ClusterError("the Ray cluster has no machine with a CPU to train on")
        pin = require("ray.util.scheduling_strategies").NodeAffinitySchedulingStrategy
        n_nodes, actor, reads = self._cluster.nodes, self.ray.remote(Node), []
        for number in range(n_nodes):
            machine = machines[number % len(machines)]
            share = int(machine["Resources"]["CPU"]) // math.ceil(n_nodes / len(machines))
            self.n_threads = self._workers if self._workers not in (None, -1) else max(share, 1)
            place = pin(machine["NodeID"], soft=False)
            placed = actor.options(num_cpus=0, scheduling_strategy=place)
            self.nodes.append(placed.remote(number, self.n_threads))
            reads.append(self.nodes[-1].read.remote(self._shard(number), self.text_settings))
        return self.get(reads)

    def stop(self) -> None:
        while self.nodes:
            self.ray.kill(self.nodes.pop())

    def get(self, references: list[Any]) -> list[Any]:
        return results_of(self.ray, references)


@contextmanager
def gather_team(cluster: RayCluster, workers: int | None) -> Iterator[Team]:
    with connected_ray(cluster.address) as ray:
        team = Team(ray, cluster, workers)
        try:
            yield team
        finally:
            with suppress(ray.exceptions.RayError):
                team.stop()


class ClusterTask(MatrixTask):
    """The weights here are those of the last checkpoint or epoch. If a node dies, all start again
    from them."""

    def __init__(
        self,
        work: Workload,
        matrices: Matrices,
        words: list[Token],
        team: Team,
        deterministic: bool,
    ) -> None:
        self.n_tokens, self.watch = int(team.vocabulary.counts.sum()), work.watch
        self.matrices, longest_round = matrices, team.n_threads * _TOKENS_A_THREAD
        self._schedule = work.schedule(self.n_tokens, len(team.nodes), longest_round)
        self.n_turns = self._schedule.n_rounds
        self._team, self._arguments = team, (work, words, self._schedule)
        self._is_ready, self._deterministic = False, deterministic

    def fingerprint(self) -> int:
        return self._arguments[0].fingerprint(self._team.fingerprint)

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        n_failures = 0
        while True:
            try:
                if n_failures:
                    self._team.start()
                if n_failures or not self._is_ready:
                    self._send_weights()
                return self._run_rounds(epoch, turn, report)
            except ClusterError as error:
                if (n_failures := n_failures + 1) > _MOST_FAILURES:
                    raise
                warn(f"{error}; going on from the last checkpoint or epoch")

    def _blocks(self) -> list[tuple[str, slice]]:
        return [
            (name, rows)
            for name, matrix in self.matrices.items()
            for rows in slices(len(matrix.padded), _FLOATS_A_MESSAGE // matrix.padded.shape[1] + 1)
        ]

    def _send_weights(self) -> None:
        team, put = self._team, self._team.ray.put
        arguments = list(map(put, self._arguments))
        team.get([node.prepare.remote(*arguments) for node in team.nodes])
        for name, rows in self._blocks():
            block = put(self.matrices[name].padded[rows])
            team.get([node.put.remote(name, rows, block) for node in team.nodes])
        self._is_ready = True

    def _fetch_weights(self, merged: list[Any]) -> None:
        """All or nothing, so that a failure now leaves weights that belong to one moment."""
        team, blocks = self._team, self._blocks()
        team.get([node.apply.remote(*merged) for node in team.nodes])
        fetched = [team.get([team.nodes[0].get.remote(*block)])[0].copy() for block in blocks]
        for (name, rows), weights in zip(blocks, fetched, strict=True):
            self.matrices[name].padded[rows] = weights

    def _run_rounds(self, epoch: int, turn: int, report: Report) -> Progress:
        nodes, first, merged, totals = self._team.nodes, turn, list[Any](), []
        trainers = [node.train.options(num_returns=len(nodes) + 1) for node in nodes]
        schedule, pauses, counted = self._schedule, False, list[Any]()
        while not pauses and turn < self.n_turns:
            level = schedule.level(turn)
            # To merge every row out of turn changes the result, if only slightly.
            pauses = report(turn) and (level == schedule.top or not self._deterministic)
            level = schedule.top if pauses else level
            results = [trainer.remote(epoch, turn, level, *merged) for trainer in trainers]
            before, (counted, *by_owner) = counted, map(list, zip(*results, strict=True))
            merged = [n.merge.remote(*parts) for n, parts in zip(nodes, by_owner, strict=True)]
            totals += self._team.get(before)  # a round behind, so that no node waits for orders
            turn += 1
        totals += self._team.get(counted)
        self._fetch_weights(merged)
        loss, n_predictions, n_bytes = map(sum, zip(*totals, strict=True))
        logger.debug("%d rounds; a node sent %d bytes in each", turn - first, n_bytes / len(totals))
        return Progress(turn, loss, n_predictions)
