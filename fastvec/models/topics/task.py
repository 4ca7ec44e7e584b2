"""Collapsed Gibbs sampling for LDA, on threads that never share a count.

The documents are cut into groups and the words into parts. In a round, each thread takes its own
group and its own part. So the counts stay exact with no locks, and a seed gives the same result
every time on the same number of threads. Only the topics' totals are stale, until a round ends.
"""

import heapq
import math
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.threads import ThreadPool
from fastvec._base.types import Ids, Longs, Settings, Weights
from fastvec._core import TopicSampler
from fastvec.counts.counting import SparseRows
from fastvec.engine.matrix import PaddedMatrix
from fastvec.engine.task import Progress, Report, Task
from fastvec.errors import CorpusError
from fastvec.models.topics.priors import fit_prior, fit_symmetric_prior

_MOST_PRODUCTS_A_BLOCK = 10**9  # tokens times topics; keeps the wait after Ctrl-C short
_MOST_TOKENS_A_BLOCK = 1 << 20
_FEWEST_TOKENS_A_BLOCK = 2000
_BALANCED_WORDS = 10_000  # the rest are too rare to matter, and are dealt out in turn
_EPOCHS_BEFORE_LEARNING, _EPOCHS_BETWEEN_LEARNING = 20, 10


class TopicTask(Task):
    """The weights are "word_counts" and "document_counts", by topic, and the two priors."""

    def __init__(
        self,
        documents: SparseRows,
        frequencies: Longs,
        n_tokens: int,
        settings: Settings,
        *,
        keeps_word_prior: bool = False,  # even if the document priors are learned
    ) -> None:
        self._keeps_word_prior = keeps_word_prior
        self._n_topics = n_topics = settings["n_topics"]
        self.n_tokens, self._n_sampled = n_tokens, int(frequencies.sum())
        self._word_prior, self._learn_priors = settings["word_prior"], settings["learn_priors"]
        if frequencies.max() >= 2**31 or documents.values.max() >= 2**24:
            raise CorpusError("LDA counts a word at most 2^31 times, and 2^24 in one document")
        most_threads = math.isqrt(self._n_sampled // _FEWEST_TOKENS_A_BLOCK)
        self._n_threads = max(1, min(thread_count(settings["workers"]), most_threads))

        self._rows, self._parts = _balanced_parts(frequencies, self._n_threads)
        words, offsets = _tokens_by_row(documents, self._rows)
        block_size = min(_MOST_TOKENS_A_BLOCK, _MOST_PRODUCTS_A_BLOCK // n_topics)
        n_groups = self._n_threads * math.ceil(len(words) / (block_size * self._n_threads**2))
        firsts = np.searchsorted(offsets, np.arange(n_groups) * len(words) // n_groups)
        self._groups = list(pairwise([*firsts.tolist(), documents.n_rows]))
        self._lengths, self.n_turns = np.diff(offsets), len(self._groups)

        # A round lasts milliseconds, so the threads are kept. They end when the task is dropped.
        self._pool = ThreadPool(self._n_threads, "fastvec-train")
        self._random = np.random.default_rng(settings["seed"])
        self._word_counts = PaddedMatrix(len(frequencies), n_topics).padded.view(np.int32)
        self._document_counts = PaddedMatrix(documents.n_rows, n_topics).padded.view(np.int32)
        self._sampler = TopicSampler(
            words=words,
            offsets=offsets,
            topics=self._random.integers(0, n_topics, len(words), np.uint16),
            n_topics=n_topics,
            word_counts=self._word_counts,
            document_counts=self._document_counts,
            isa=instruction_set(),
        )
        self._totals = self._word_counts.sum(axis=0, dtype=np.int64)
        self._document_prior = PaddedMatrix(1, n_topics).padded[0]
        self._document_prior[:n_topics] = settings["document_prior"]

    def advance(self, epoch: int, turn: int, report: Report) -> Progress:
        is_due = epoch >= _EPOCHS_BEFORE_LEARNING and epoch % _EPOCHS_BETWEEN_LEARNING == 0
        if self._learn_priors and is_due:
            self._fit_priors()
        sample = partial(self._sample, int(self._random.integers(2**63)))
        loss, n_threads = 0.0, self._n_threads
        for turn in range(self.n_turns):
            first, shift = turn - turn % n_threads, turn % n_threads
            blocks = [(first + (part + shift) % n_threads, part) for part in range(n_threads)]
            others = self._pool.map(sample, blocks[1:])
            losses, changes = zip(sample(blocks[0]), *others, strict=True)
            self._totals += sum(changes)
            loss += sum(losses)
            report(turn + 1)
        return Progress(self.n_turns, loss / self._n_sampled)

    def _sample(self, key: int, block: tuple[int, int]) -> tuple[float, Longs]:
        totals, prior_sum = self._totals.copy(), self._word_prior * len(self._rows)
        ranges = self._groups[block[0]], self._parts[block[1]]
        priors = self._document_prior, self._word_prior, prior_sum
        loss = self._sampler.sample(*ranges, *priors, totals, key)
        return loss, totals - self._totals

    def _fit_priors(self) -> None:
        topics = slice(self._n_topics)
        self._document_prior[topics] = fit_prior(
            self._document_counts[:, topics], self._lengths, self._document_prior[topics]
        )
        if not self._keeps_word_prior:
            self._word_prior = fit_symmetric_prior(
                self._word_counts, self._totals[topics], len(self._rows), self._word_prior
            )

    def snapshot(self) -> Weights:
        topics = slice(self._n_topics)
        return {
            "word_counts": self._word_counts[self._rows, topics].astype(np.float32),
            "document_counts": self._document_counts[:, topics].astype(np.float32),
            "document_prior": self._document_prior[topics].copy(),
            "word_prior": np.array([self._word_prior], np.float32),
        }

    def finish(self) -> Weights:
        del self._sampler, self._pool
        weights = self.snapshot()
        del self._word_counts, self._document_counts
        return weights


def _balanced_parts(
    frequencies: Longs, n_parts: int
) -> tuple[NDArray[np.int32], list[tuple[int, int]]]:
    """A new row for each word, and ranges of rows that have about as many tokens each."""
    parts, loads = np.arange(len(frequencies)) % n_parts, [(0, part) for part in range(n_parts)]
    commonest = np.argsort(-frequencies, kind="stable")[:_BALANCED_WORDS]
    for word, frequency in zip(commonest.tolist(), frequencies[commonest].tolist(), strict=True):
        load, parts[word] = lightest = loads[0]
        heapq.heapreplace(loads, (load + frequency, lightest[1]))
    rows = np.argsort(np.argsort(parts, kind="stable")).astype(np.int32)
    ends = np.cumsum(np.bincount(parts, minlength=n_parts))
    return rows, list(pairwise([0, *ends.tolist()]))


def _tokens_by_row(documents: SparseRows, rows: NDArray[np.int32]) -> tuple[Ids, Longs]:
    """Each document's tokens in rising order, so that those of a part lie together."""
    words, lengths = [], [np.zeros(1, np.int64)]
    for _, entries, n_entries in documents.blocks():
        owners = np.repeat(np.arange(len(n_entries)), n_entries)
        keys = owners << 32 | rows[documents.columns[entries]]
        repeats = documents.values[entries].astype(np.int64)
        words.append(np.sort(np.repeat(keys, repeats)).astype(np.uint32))
        lengths.append(np.bincount(owners, repeats, len(n_entries)).astype(np.int64))
    return np.concatenate(words), np.cumsum(np.concatenate(lengths))
