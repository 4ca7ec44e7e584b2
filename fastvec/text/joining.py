"""Joining phrases in a stream of ids."""

from dataclasses import replace

import numpy as np

from fastvec._base.threads import in_order, run_bounds
from fastvec._counting import PairJoiner
from fastvec.text.phrase_table import Pass, PhraseTable
from fastvec.text.stream import Stream, StreamWriter

_TOKENS_A_CALL = 1 << 19


def join_phrases(stream: Stream, passes: list[Pass], n_threads: int) -> Stream:
    """The result's text settings list these passes after those that the stream had."""
    if not passes:
        return stream
    table = PhraseTable([*stream.text_settings.phrases.passes, *passes])
    for pairs in filter(None, passes):
        stream = _join_once(stream, pairs, n_threads)
    return replace(stream, text_settings=replace(stream.text_settings, phrases=table))


def _join_once(stream: Stream, pairs: Pass, n_threads: int) -> Stream:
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

    some = run_bounds(stream.offsets, _TOKENS_A_CALL)
    with StreamWriter(stream.text_settings, stream.budget) as writer:
        for part in in_order(lambda offsets: joiner.join(stream.ids, offsets), some, n_threads):
            writer.append(*part)
        return writer.finish(list(ids))
