"""Joining phrases in a stream of ids."""

import numpy as np

from fastvec._counting import PairJoiner
from fastvec.corpus.phrase_table import Pass
from fastvec.corpus.spool import Budget
from fastvec.corpus.stream import Stream, StreamWriter, runs
from fastvec.threads import in_order

_TOKENS_A_CALL = 1 << 19


def join_phrases(stream: Stream, passes: list[Pass], budget: Budget, n_threads: int) -> Stream:
    for pairs in filter(None, passes):
        stream = _join_once(stream, pairs, budget, n_threads)
    return stream


def _join_once(stream: Stream, pairs: Pass, budget: Budget, n_threads: int) -> Stream:
    n_words = len(stream.vocabulary)
    ids = dict(zip(stream.vocabulary.words, range(n_words), strict=True))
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

    some = (
        stream.offsets[first : last + 1] for first, last in runs(stream.offsets, _TOKENS_A_CALL)
    )
    with StreamWriter(budget) as writer:
        for part in in_order(lambda offsets: joiner.join(stream.ids, offsets), some, n_threads):
            writer.append(*part)
        return writer.finish(list(ids))
