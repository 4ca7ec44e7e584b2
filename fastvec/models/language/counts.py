"""Counting n-grams, one order at a time.

The places where n-grams start are kept sorted by n-gram. An (n + 1)-gram is the n-gram at its place
with the n-gram at the next place, so sorting each run of places by that second number gives the
next order, and with it each (n + 1)-gram's suffix. Nothing is hashed, and the runs are independent.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fastvec._base.threads import for_each, in_order, runs, slices
from fastvec._base.types import Array, Ids, Longs
from fastvec._counting import index_places
from fastvec._ngrams import ABSENT, END
from fastvec.errors import CorpusError
from fastvec.text.spool import NO_BUDGET, Budget, Spool

_PLACES_A_RUN = 1 << 16  # so that a parent's and a place's numbers in a run fit 32 bits together
_IDS_A_CALL = 1 << 20
_MOST_PASSES = 64

# Of the budget. Two orders are held at once, and up to eight arrays beside them.
ORDER_SHARE, ARRAY_SHARE = 1 / 4, 1 / 16


@dataclass(frozen=True)
class Counted:
    """The n-grams of one order, sorted as a trie's level is. The unigrams have one parent."""

    starts: Ids  # of each parent's children
    words: Ids  # the last of each
    suffixes: Ids  # its last n - 1 words, in the order below
    counts: Ids


def count_ngrams(
    text: Ids, n_words: int, order: int, budget: Budget, n_threads: int
) -> Iterator[Counted]:
    """Yield each order from 1. `text`, which is sentences between markers, is overwritten."""
    if len(text) >= ABSENT:
        raise CorpusError(f"an n-gram model takes at most {ABSENT - 1:,} tokens and markers")
    counts = tally(text, n_words)
    words = np.arange(n_words, dtype=np.uint32)
    level = Counted(np.array([0, n_words], np.uint32), words, np.zeros_like(words), counts)
    places = _places_by_word(text, counts, budget)
    for _ in range(1, order):
        yield level
        level, places = _extend(level, places, text, budget, n_threads)
    yield level


def tally(ids: Ids, size: int, budget: Budget = NO_BUDGET) -> Ids:
    counts = budget.share(ARRAY_SHARE).zeros(size, np.uint32)
    for some in slices(len(ids), _IDS_A_CALL):
        np.add.at(counts, ids[some], np.uint32(1))
    return counts


def running_totals(counts: Array, budget: Budget) -> Ids:
    """From zero up to the sum of them all."""
    totals = budget.share(ARRAY_SHARE).zeros(len(counts) + 1, np.uint32)
    for some in slices(len(counts), _IDS_A_CALL):
        totals[1:][some] = np.cumsum(counts[some], dtype=np.uint32) + totals[some.start]
    return totals


def _places_by_word(text: Ids, counts: Ids, budget: Budget) -> Ids:
    bounds = running_totals(counts, budget).astype(np.int64)
    with Spool(budget.share(ARRAY_SHARE), np.uint32) as spool:
        a_pass = max(budget.share(ORDER_SHARE).memory // 8, len(text) // _MOST_PASSES, _IDS_A_CALL)
        for first, last in runs(bounds, a_pass):
            spool.append(index_places(text, first, bounds[first : last + 1] - bounds[first]))
        return spool.arrays()[0]


def _extend(
    level: Counted, places: Ids, numbers: Ids, budget: Budget, n_threads: int
) -> tuple[Counted, Ids]:
    """`numbers` has the n-gram that starts at each place, and is moved on to the next order."""
    bounds, finished, n_found, n_places = running_totals(level.counts, budget), [], 0, 0
    split = partial(_split, level, bounds, places, numbers, budget)
    with Spool(budget.share(ORDER_SHARE), *[np.uint32] * 5) as spool:
        spool.append(np.zeros(1), *[np.zeros(0)] * 4)
        for n_children, *arrays in in_order(split, runs(bounds, _PLACES_A_RUN), n_threads):
            spool.append(n_found + np.cumsum(n_children), *arrays)
            finished.append((slice(n_found, n_found + len(arrays[0])), n_places))
            n_found, n_places = n_found + len(arrays[0]), n_places + len(arrays[-1])
        starts, words, suffixes, counts, places = spool.arrays()

    def renumber(run: tuple[slice, int]) -> None:
        found, first_place = run
        own, bounds = places[first_place:], running_totals(counts[found], NO_BUDGET)
        for first, last in runs(bounds, _PLACES_A_RUN):
            new = np.arange(found.start + first, found.start + last, dtype=np.uint32)
            if len(new) > 1:  # one alone may have any number of places
                new = np.repeat(new, counts[found][first:last])
            numbers[own[bounds[first] : bounds[last]]] = new

    for_each(renumber, finished, n_threads)
    return Counted(starts, words, suffixes, counts), places


def _split(
    level: Counted, bounds: Ids, places: Ids, numbers: Ids, budget: Budget, run: tuple[int, int]
) -> tuple[Longs, Ids, Ids, Ids, Ids]:
    """For some parents: how many children each has; those children; and their places in order."""
    parents, sizes = slice(*run), level.counts[slice(*run)]
    is_open = level.words[parents] != END
    places = places[bounds[run[0]] : bounds[run[1]]]
    if len(places) > _PLACES_A_RUN and is_open[0]:
        return _split_frequent(level, places, numbers, budget.share(ARRAY_SHARE))
    places = places[np.repeat(is_open, sizes)]
    owners = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes * is_open)

    # One sort of 64-bit keys: the parent, the suffix, and which place it is.
    place_bits = np.uint64(max(len(places) - 1, 0).bit_length())
    keys = (owners << np.uint64(32) | numbers[1:].take(places)) << place_bits
    keys |= np.arange(len(places), dtype=np.uint64)
    keys.sort()
    ngrams = keys >> place_bits
    keys ^= ngrams << place_bits

    is_first = np.ones(len(ngrams), bool)
    is_first[1:] = ngrams[1:] != ngrams[:-1]
    firsts = np.flatnonzero(is_first)
    distinct, counts = ngrams[firsts], np.diff(firsts, append=len(ngrams)).astype(np.uint32)
    n_children = np.bincount((distinct >> np.uint64(32)).view(np.int64), minlength=len(sizes))
    suffixes = distinct.astype(np.uint32)
    return n_children, level.words.take(suffixes), suffixes, counts, places[keys.view(np.int64)]


def _split_frequent(
    level: Counted, places: Ids, numbers: Ids, budget: Budget
) -> tuple[Longs, Ids, Ids, Ids, Ids]:
    """The same for one parent, such as "the", whose places grow with the text past any budget."""
    keys, blocks = budget.zeros(len(places), np.uint64), slices(len(places), _PLACES_A_RUN)
    for some in blocks:
        following = numbers[1:].take(places[some]).astype(np.uint64)
        keys[some] = following << np.uint64(32) | places[some]
    keys.sort()

    ordered, changes = budget.zeros(len(places), np.uint32), [np.zeros(1, np.int64)]
    for some in blocks:
        ordered[some] = keys[some].astype(np.uint32)
        ngrams = keys[some.start : some.stop + 1] >> np.uint64(32)
        changes.append(np.flatnonzero(ngrams[1:] != ngrams[:-1]) + some.start + 1)
    firsts = np.concatenate(changes)
    suffixes = (keys[firsts] >> np.uint64(32)).astype(np.uint32)
    counts = np.diff(firsts, append=len(keys)).astype(np.uint32)
    return np.array([len(firsts)]), level.words.take(suffixes), suffixes, counts, ordered
