"""A trie from n-grams that are listed in any order, as an ARPA file's are."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from fastvec._base.types import Ids, Token
from fastvec._ngrams import ABSENT, UNKNOWN
from fastvec.errors import FormatError, warn
from fastvec.formats.arpa import Section
from fastvec.models.language.lexicon import MARKERS
from fastvec.models.language.trie import NO_BACKOFFS, Level, NgramTrie

CAPITAL_UNKNOWN = "<UNK>"  # to KenLM, another spelling of <unk>

_UNLISTED_UNKNOWN = -100  # as KenLM scores it


def trie_of_sections(
    name: str, words: list[Token], unigrams: Section, higher: Iterable[Section]
) -> tuple[list[Token], NgramTrie]:
    """Return the keys, with the markers moved to the front, and the trie."""
    if "<unk>" not in words:
        words = ["<unk>" if word == CAPITAL_UNKNOWN else word for word in words]
    for marker in ("<s>", "</s>"):
        if marker not in words:
            raise FormatError(f"{name} has no unigram {marker}, which scoring a sentence needs")
    keys = [*MARKERS, *(word for word in words if word not in MARKERS)]
    ids = dict(zip(keys, range(len(keys)), strict=True))
    new_ids = np.array([ids[word] for word in words], np.uint32)

    logs, backoffs = np.zeros((2, len(keys)), np.float32)
    logs[:] = _UNLISTED_UNKNOWN
    listed = new_ids[unigrams.ngrams[:, 0]]
    distinct, lines = np.unique(listed, return_index=True)
    if n_repeats := len(listed) - len(distinct):
        warn(f"{name} repeats {n_repeats:,} 1-gram(s); kept the first of each, or the last <unk>")
        lines[distinct == UNKNOWN] = np.flatnonzero(listed == UNKNOWN)[-1:]  # as KenLM does
    logs[distinct], backoffs[distinct] = unigrams.log_probabilities[lines], unigrams.backoffs[lines]
    starts = np.array([0, len(keys)], np.uint32)
    levels = [Level(starts, np.arange(len(keys), dtype=np.uint32), logs, backoffs)]
    for section in higher:
        ngrams = section.ngrams
        for column in ngrams.T:
            column[:] = new_ids[column]
        levels.append(_level(name, levels, section))
    return keys, NgramTrie([*levels[:-1], levels[-1]._replace(backoffs=NO_BACKOFFS)])


def _level(name: str, levels: list[Level], section: Section) -> Level:
    keys = _sort_keys(levels, section.ngrams)
    keys, firsts = np.unique(keys, return_index=True)
    if n_repeats := len(section.ngrams) - len(keys):
        warn(f"{name} repeats {n_repeats:,} {len(levels) + 1}-gram(s); kept the first of each")
    starts = _starts(keys, len(levels[-1].words))
    values = section.log_probabilities[firsts], section.backoffs[firsts]
    return Level(starts, keys.astype(np.uint32), *values)


def _sort_keys(levels: list[Level], ngrams: Ids) -> NDArray[np.uint64]:
    """Each one's parent and then its last word. Parents that pruning removed are put back first."""
    parents = NgramTrie(levels).find(ngrams[:, :-1])
    if (parents == ABSENT).any():
        _restore(levels, np.unique(ngrams[parents == ABSENT, :-1], axis=0))
        parents = NgramTrie(levels).find(ngrams[:, :-1])
    return parents.astype(np.uint64) << np.uint64(32) | ngrams[:, -1]


def _restore(levels: list[Level], ngrams: Ids) -> None:
    """Add sorted n-grams with the probabilities that backing off gives, so no score changes."""
    depth = ngrams.shape[1] - 1
    keys = _sort_keys(levels, ngrams)
    trie = NgramTrie(levels[: depth + 1])
    logs = trie.score(ngrams.ravel(), 1)[depth :: depth + 1]
    level = levels[depth]
    parents = np.repeat(np.arange(len(level.starts) - 1, dtype=np.uint64), np.diff(level.starts))
    places = np.searchsorted(parents << np.uint64(32) | level.words, keys)
    levels[depth] = Level(
        level.starts + _starts(keys, len(level.starts) - 1),
        np.insert(level.words, places, ngrams[:, -1]),
        np.insert(level.log_probabilities, places, logs),
        np.insert(level.backoffs, places, 0),
    )
    if depth + 1 < len(levels):  # the new ones have no children there yet
        starts = (above := levels[depth + 1]).starts
        levels[depth + 1] = above._replace(starts=np.insert(starts, places, starts[places]))


def _starts(keys: NDArray[np.uint64], n_parents: int) -> Ids:
    sizes = np.bincount((keys >> np.uint64(32)).view(np.int64), minlength=n_parents)
    return np.append(0, np.cumsum(sizes)).astype(np.uint32)
