"""What the models that give a vector for each document share."""

from collections.abc import Callable
from typing import cast

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.matches import Matches
from fastvec._base.settings import Whole
from fastvec._base.types import Floats, Ids, Longs, Text, Texts
from fastvec.engine.learned import Embedding
from fastvec.errors import warn
from fastvec.text.settings import TextSettings
from fastvec.vectors.encoding import known_rows, only_text, read_texts, warn_of_empty_texts
from fastvec.vectors.index.exact import unit
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import NumberIndex


def search_documents(
    learned: Embedding, transform: Callable[[Texts], Floats], query: Text, topn: int
) -> Matches:
    topn, tokens = Whole(0)("topn", topn), learned.wv.tokenize(query)
    if not any(token in learned.wv for token in tokens):
        warn("the query has no known word, so no document is found")
        return Matches()
    vector = transform([query if isinstance(query, str) else tokens])[0]
    if not vector.any():
        warn("the query's words are in none of the topics, so no document is found")
        return Matches()
    rows = inner(cast(KeyedVectors, learned.dv))
    asked = rows.first_rows(None), unit(rows.query(vector))[np.newaxis], topn
    found, scores = rows.index.search(*asked, [()])
    if learned.are_empty(found[found >= 0]).any():  # which spares most searches a second pass
        empty = np.flatnonzero(learned.are_empty(slice(None)))
        found, scores = rows.index.search(*asked, [empty.tolist()])
    return rows.named(found, scores)[0]


def encoded(
    learned: Embedding, texts: Texts, n_threads: int, without_words: str = "zero vectors"
) -> tuple[Ids, Longs]:
    """The rows of the texts' known words, end to end, and where each text starts and ends."""
    if text := only_text(texts):
        rows = learned.words.keys.find_all(learned.text_settings.tokenize(text))
        if len(ids := rows[rows >= 0].astype(np.uint32)):
            return ids, np.array([0, len(ids)], np.int64)
    stream = read_texts(learned.text_settings, texts, n_threads, learned.words.keys)
    ids, offsets = known_rows(learned.words.keys, stream)
    warn_of_empty_texts(offsets, without_words)
    return ids, offsets


def numbered(vectors: Floats, settings: TextSettings) -> KeyedVectors:
    """Document vectors whose keys are their numbers."""
    return keyed(NumberIndex(len(vectors)), vectors, settings)
