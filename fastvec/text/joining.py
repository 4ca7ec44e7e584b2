"""Joining phrases in a stream of ids."""

from dataclasses import replace
from typing import Any

import numpy as np

from fastvec._base.threads import in_order, run_bounds
from fastvec._base.types import Token
from fastvec._counting import PairJoiner
from fastvec.text.links import Links
from fastvec.text.phrase_table import Pass, PhraseTable, connectors_in, words_of
from fastvec.text.stream import Stream, StreamWriter

_TOKENS_A_CALL = 1 << 19


def join_phrases(stream: Stream, passes: list[Pass], n_threads: int) -> Stream:
    """The result's text settings list these passes after those that the stream had."""
    if not passes:
        return stream
    table = PhraseTable([*stream.text_settings.phrases.passes, *passes])
    for pairs in filter(None, passes):
        if connectors := connectors_in(pairs):
            stream = _join_across(stream, pairs, connectors)
        else:
            stream = _join_once(stream, pairs, n_threads)
    return replace(stream, text_settings=replace(stream.text_settings, phrases=table))


def _join_once(stream: Stream, pairs: Pass, n_threads: int) -> Stream:
    n_words = len(stream.vocabulary)
    ids: dict[Any, int] = dict(zip(stream.vocabulary.words, range(n_words), strict=True))
    present = [
        (ids[first], ids[second], phrase)
        for first in ids.keys() & pairs.keys()
        for second, phrase in pairs[first].items()
        if second in ids
    ]
    # A phrase that is spelt like a word, or like another phrase, is that word.
    triples = [(*pair, ids.setdefault(phrase, len(ids))) for *pair, phrase in sorted(present)]
    firsts, seconds, joined = np.array(triples, np.uint32).reshape(-1, 3).T.copy()
    joiner = PairJoiner(np.searchsorted(firsts, np.arange(n_words + 1)), seconds, joined)

    some = run_bounds(stream.offsets, _TOKENS_A_CALL)
    with StreamWriter(stream.text_settings, stream.budget) as writer:
        for part in in_order(lambda offsets: joiner.join(stream.ids, offsets), some, n_threads):
            writer.append(*part)
        return writer.finish(list(ids))


def _join_across(stream: Stream, pairs: Pass, connectors: set[Token]) -> Stream:
    links, words = Links(stream, connectors), stream.vocabulary.words
    ids = dict(zip(words, range(len(words)), strict=True))
    present = {
        ids[first] << 32 | links.number([ids[word] for word in words_of(tail)]): phrase
        for first in ids.keys() & pairs.keys()
        for tail, phrase in pairs[first].items()
        if all(word in ids for word in words_of(tail))
    }
    if not present:
        return stream
    keys = np.array(sorted(present), np.int64)
    joined = np.array([ids.setdefault(present[key], len(ids)) for key in keys.tolist()])
    with StreamWriter(stream.text_settings, stream.budget) as writer:
        for run in links.runs():
            wanted = run.ids[run.firsts] << 32 | run.tails
            places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            (found,) = np.nonzero(keys[places] == wanted)
            # Of a chain in which each starts where the last ended, every other one is taken.
            turns = np.arange(len(found))
            overlaps = run.firsts[found] == np.roll(run.lasts[found], 1)
            found = found[(turns - np.maximum.accumulate(np.where(overlaps, 0, turns))) % 2 == 0]
            firsts, steps = run.firsts[found], np.zeros(len(run.ids) + 1, np.int8)
            run.ids[firsts] = joined[places[found]]
            steps[firsts + 1], steps[run.lasts[found] + 1] = 1, -1
            (kept,) = np.nonzero(np.cumsum(steps[:-1], dtype=np.int8) == 0)
            writer.append(run.ids[kept].astype(np.uint32), np.searchsorted(kept, run.ends))
        return writer.finish(list(ids))
