"""Respelling and dropping the words of a stream."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fastvec._base.threads import run_bounds
from fastvec._base.types import Longs, Token
from fastvec.errors import CorpusError
from fastvec.text.settings import TextSettings
from fastvec.text.stream import Stream, StreamWriter

_TOKENS_A_COPY = 1 << 20


def rewritten(
    stream: Stream, changes: dict[Token, Sequence[Token]], settings: TextSettings
) -> Stream:
    """Each word of `changes` becomes one other, or none."""
    places: dict[Token, int] = {}
    fates = (changes.get(word, [word]) for word in stream.vocabulary.words)
    new_ids = np.array([places.setdefault(new[0], len(places)) if new else -1 for new in fates])
    with StreamWriter(settings, stream.budget) as writer:
        for bounds in run_bounds(stream.offsets, _TOKENS_A_COPY):
            ids = new_ids[stream.ids[bounds[0] : bounds[-1]]]
            kept = np.flatnonzero(ids >= 0)
            ends = np.searchsorted(kept, bounds[1:] - bounds[0])
            writer.append(ids[kept].astype(np.uint32), ends)
        return writer.finish(list(places))


def without_frequent(stream: Stream) -> Stream:
    """Find the words that are in more documents than `max_df` allows, and drop them."""
    settings, words = stream.text_settings, stream.vocabulary.words
    if settings.frequent.is_settled:
        return stream
    most, spared = settings.frequent.most_documents(stream.n_documents), settings.tokenizer.spared
    n_suspects = int(np.count_nonzero(stream.vocabulary.counts > most))
    found = [words[each] for each in np.flatnonzero(_count_documents(stream, n_suspects) > most)]
    if words and len(found) == len(words):
        raise CorpusError(
            f"max_df={settings.frequent.max_df} leaves no word of these {stream.n_documents:,} "
            "document(s); in a file, each line is one"
        )
    dropped = frozenset(word for word in found if not (spared and str(word).startswith(spared)))
    frequent = replace(settings.frequent, words=dropped, is_settled=True)
    settings = replace(settings, frequent=frequent)
    if not dropped:
        return replace(stream, text_settings=settings)
    return rewritten(stream, dict.fromkeys(dropped, ()), settings)


def _count_documents(stream: Stream, n_words: int) -> Longs:
    """How many documents hold each of the first words."""
    counts = np.zeros(n_words, np.int64)
    for bounds in run_bounds(stream.offsets, _TOKENS_A_COPY) if n_words else ():
        ids = stream.ids[bounds[0] : bounds[-1]]
        documents = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
        uses = np.sort((documents * n_words + ids)[ids < n_words])
        counts += np.bincount(uses[np.diff(uses, prepend=-1) > 0] % n_words, minlength=n_words)
    return counts
