"""Where each word is used in each period, and the sum of its contexts there.

A use is described by the vectors of the words round it (Khodak et al. 2018). Those vectors come
from one model of all the periods, which never saw a period's name. So a control needs no training:
it only adds up the same uses in other groups.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fastvec._base.facade import inner
from fastvec._base.threads import slices
from fastvec._base.types import Floats, Longs
from fastvec.errors import CorpusError
from fastvec.evaluation._background import background_of, shifts_of
from fastvec.evaluation._periods import Periods
from fastvec.text.stream import Stream
from fastvec.text.vocabulary import keep_probabilities
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors

_SAMPLE = 1e-4  # a context word counts for as much as subsampling at this share would keep of it
_RIDGE = 0.05  # of the mean variance, so that whitening does not blow up empty directions
_MOST_USES = 10_000  # of a word, in an average period; a sample stands for any more
_BUNDLES, _FEWEST_BUNDLES, _MOST_BUNDLES = 32, 4, 128  # of a word's documents, in one period
_IDS_A_BLOCK = 1 << 22
_WORDS_A_BATCH, _USES_A_BATCH = 64, 1 << 17


class Batch(NamedTuple):
    """Words that have the same number of bundles in each period, and so can share their deals."""

    layout: tuple[int, ...]
    words: Longs  # places in `Uses.ids`


class Uses:
    """Of the words that some period uses enough. Those that only one does serve as neighbours.

    The documents of a common word are tied into bundles of one size, at random within each period.
    Dealing those is as fair as dealing the documents, and its cost does not grow with the corpus.
    """

    def __init__(
        self,
        periods: Periods,
        wv: KeyedVectors,
        window: int,
        min_count: int,
        random: np.random.Generator,
    ) -> None:
        self._stream, self._contexts = periods.stream, _context_vectors(periods.stream, wv)
        self._background = background_of(periods, self._contexts, random)
        self._steps = np.delete(np.arange(-window, window + 1), window)
        self._nearness = (1 - (np.abs(self._steps) - 1) / window).astype(np.float32)
        counts, positions, cells = _sample_uses(periods, min_count, random)
        documents = np.searchsorted(self._stream.offsets, positions, "right") - 1

        # A cell is a word in a period. Each use gets the rank of its document within its cell.
        is_first = (np.diff(documents, prepend=-1) != 0) | (np.diff(cells, prepend=-1) != 0)
        n_documents = np.bincount(cells[is_first], minlength=counts.size)
        ranks = np.cumsum(is_first) - 1 - (np.cumsum(n_documents) - n_documents)[cells]
        n_documents = n_documents.reshape(counts.shape)
        sizes, layouts = _bundling(n_documents * ((counts >= min_count) & (n_documents >= 2)))

        # A word has a row for each bundle, and after each period's one more for what is left over.
        words, first_rows = cells // counts.shape[1], np.cumsum(layouts + 1, axis=1) - layouts - 1
        bundles = np.minimum(ranks // sizes[words], layouts.ravel()[cells])
        self._rows = (first_rows.ravel()[cells] + bundles).astype(np.int32)
        self._positions, self._documents = positions, documents
        self.ids = np.flatnonzero(layouts.any(axis=1))
        self.is_compared = np.count_nonzero(layouts[self.ids], axis=1) >= 2
        if not self.is_compared.any():
            raise CorpusError(
                f"nothing to compare: no word occurs {min_count} times (min_count), and in two "
                "documents, in each of two periods"
            )
        self._starts, self._ends = np.searchsorted(words, [self.ids, self.ids + 1])
        self.counts, self.layouts = counts[self.ids], layouts[self.ids]
        self.vector_size = self._contexts.shape[1] - 1
        self._is_set_aside = np.zeros(len(self._contexts), bool)

    def set_aside(self, words: Longs) -> Longs:
        """From now on these are contexts only of each other. Return the words that this alters."""
        self._is_set_aside[self.ids[words]] = True
        ids, is_beside = self._stream.ids, np.zeros_like(self._is_set_aside)
        for block in slices(len(ids), _IDS_A_BLOCK):
            positions = np.flatnonzero(self._is_set_aside[ids[block]]) + block.start
            for step in self._steps:
                is_beside[ids.take(positions + step, mode="clip")] = True
        return np.flatnonzero((is_beside & ~self._is_set_aside)[self.ids])

    def batches(self, words: Longs) -> list[Batch]:
        alike = defaultdict(list)
        for word, layout in zip(words.tolist(), self.layouts[words].tolist(), strict=True):
            alike[tuple(layout)].append(word)
        batches = []
        for layout, group in alike.items():
            most = (self._ends[group] - self._starts[group]).max()
            size = int(np.clip(_USES_A_BATCH // most, 1, _WORDS_A_BATCH))
            batches += [Batch(layout, np.array(group[some])) for some in slices(len(group), size)]
        return batches

    def sums(self, batch: Batch) -> tuple[Floats, Floats]:
        """For each word, the weighted sum of the contexts in each bundle, and that in each period,
        less the background. The last number of a sum is its weight."""
        n_rows, stream = sum(batch.layout) + len(batch.layout), self._stream
        parts = list(map(slice, self._starts[batch.words], self._ends[batch.words]))
        rows = np.concatenate([self._rows[part] + at * n_rows for at, part in enumerate(parts)])
        positions = np.concatenate([self._positions[part] for part in parts])[:, np.newaxis]
        documents = np.concatenate([self._documents[part] for part in parts])[:, np.newaxis]

        around = positions + self._steps
        ids = stream.ids.take(around, mode="clip")
        is_inside = (around >= stream.offsets[documents]) & (around < stream.offsets[documents + 1])
        # A word is no context of its own, or being used more often would change it.
        is_counted = is_inside & (ids != (own := stream.ids[positions]))
        weights = self._nearness * (
            is_counted & (self._is_set_aside[own] | ~self._is_set_aside[ids])
        )
        bounds = np.searchsorted(rows, np.arange(len(parts) * n_rows + 1)) * len(self._steps)
        shape = len(bounds) - 1, len(self._contexts)
        matrix = sparse.csr_array((weights.ravel(), ids.ravel(), bounds), shape)
        sums = (matrix @ self._contexts).reshape(len(parts), n_rows, -1)
        ends = np.cumsum(np.add(batch.layout, 1))
        totals = np.add.reduceat(sums, [0, *ends[:-1]], axis=1)
        shifts = shifts_of(totals, self._background)
        totals[..., :-1] -= totals[..., -1:] * shifts
        sums[..., :-1] -= sums[..., -1:] * np.repeat(shifts, np.add(batch.layout, 1), axis=1)
        return np.delete(sums, ends - 1, axis=1), totals


def _context_vectors(stream: Stream, wv: KeyedVectors) -> Floats:
    """For each word of the text, its whitened vector and a one, both times its weight."""
    words, counts = stream.vocabulary.words, stream.vocabulary.counts
    known = np.flatnonzero(inner(wv).keys.find_all(words) >= 0)
    if len(known) < 2:
        raise CorpusError("nothing to compare: fewer than two words of the text have vectors")
    vectors = unit(finite_vectors(wv, [words[each] for each in known.tolist()]))
    weights = keep_probabilities(counts, _SAMPLE)[known].astype(np.float32)
    shares = (weights * counts[known] / (weights @ counts[known])).astype(np.float32)
    vectors -= shares @ vectors
    variances, axes = np.linalg.eigh((vectors.T * shares @ vectors).astype(np.float64))
    whitening = axes / np.sqrt(variances + _RIDGE * variances.mean() + 1e-12)
    contexts = np.zeros((len(words), wv.vector_size + 1), np.float32)
    contexts[known, :-1], contexts[known, -1] = vectors @ whitening.astype(np.float32), 1
    contexts[known] *= weights[:, np.newaxis]
    return contexts


def _sample_uses(
    periods: Periods, min_count: int, random: np.random.Generator
) -> tuple[Longs, Longs, Longs]:
    """Each frequent word's count in each period; and the positions and cells of a sample of their
    uses, sorted by cell."""
    stream, n_periods = periods.stream, len(periods.names)
    totals = stream.vocabulary.counts[stream.vocabulary.counts >= min_count]
    counts, sample = np.zeros(len(totals) * n_periods, np.int64), []
    for block in slices(len(stream.ids), _IDS_A_BLOCK):
        positions = np.flatnonzero(stream.ids[block] < len(totals)) + block.start
        ids = stream.ids[positions].astype(np.int64)
        documents = np.searchsorted(stream.offsets, positions, "right") - 1
        cells = ids * n_periods + periods.of_document[documents]
        counts += np.bincount(cells, minlength=len(counts))
        is_kept = random.random(len(ids)) * totals[ids] < _MOST_USES * n_periods
        sample.append(np.stack([positions[is_kept], cells[is_kept]]))
    positions, cells = np.hstack(sample)
    order = np.argsort(cells, kind="stable")
    return counts.reshape(-1, n_periods), positions[order], cells[order]


def _bundling(n_documents: Longs) -> tuple[Longs, Longs]:
    """From each word's documents in the periods that count: its bundles' size and numbers."""
    second_most = np.sort(n_documents, axis=1)[:, -2]
    fewest = np.where(n_documents > 0, n_documents, second_most[:, np.newaxis]).min(axis=1)
    sizes = np.minimum(-(-second_most // _BUNDLES), fewest // _FEWEST_BUNDLES).clip(1)
    return sizes, np.minimum(n_documents // sizes[:, np.newaxis], _MOST_BUNDLES)
