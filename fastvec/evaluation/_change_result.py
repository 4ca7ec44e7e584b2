"""What a study of change found, by word and as a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from fastvec._base.facade import inner
from fastvec._base.frames import Columns, Tabular, stacked
from fastvec._base.types import Doubles, Floats, Longs, Mask, Neighbours, Token
from fastvec.errors import UnknownKeyError
from fastvec.vectors.keyed_vectors import KeyedVectors, keyed
from fastvec.vectors.keys import KeyIndex
from fastvec.vectors.matching import typed_key

_MOST_Q = 0.05  # of a word that counts as changed
_NEIGHBOURS_AMONG = 20_000  # the commonest words


@dataclass(frozen=True, eq=False)
class WordChange(Tabular):
    """One word of a `ChangeResult`. Its `to_frame` has a row for each period.

    Attributes:
        word: The word.
        change: How far it moved beyond chance. This is `distance` less the mean of `controls`, and
            is never below 0.
        p_value: The share of the controls in which the periods differ at least as much.
        q_value: The p-value, corrected for testing many words. It is the share of false findings to
            expect if you accept every word with a q-value this small.
        distance: One less the cosine between its vectors in the two periods that differ most.
        counts: How often each period uses it.
        neighbours: Its nearest words, with their cosines, in each period that uses it enough.
        path: For each of those periods, its distance from the first of them.
        controls: Its distance in each control of the first round, scaled to the real periods'
            noise.
    """

    word: Token
    change: float
    p_value: float
    q_value: float
    distance: float
    counts: dict[Token, int]
    neighbours: dict[Token, Neighbours]
    path: dict[Token, float]
    controls: Floats = field(repr=False)

    def _columns(self) -> Columns:
        return stacked(
            {"period": period, "count": count, "distance": self.path.get(period)}
            | {"neighbours": " ".join(str(key) for key, _ in self.neighbours.get(period, ()))}
            for period, count in self.counts.items()
        )


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """Arrays with a row for each word, the commonest first."""

    periods: list[Token]
    keys: KeyedVectors  # each word's vector over all the periods
    counts: Longs
    is_used: Mask  # enough, in each period
    is_compared: Mask  # used in two; of other words, only the vectors mean anything
    vectors: Floats  # by word and period, of length one
    paths: Floats  # by word and period
    changes: Doubles
    distances: Doubles
    farthest: Longs  # the two periods that the distance is between
    controls: Floats
    p_values: Doubles
    q_values: Doubles
    topn: int


class ChangeResult(Tabular):
    """What `change` found. `result[word]` gives a `WordChange`, and `to_frame` a row for each word.

    The words whose `q_value` is at most 0.05 come first, and then the others. Each part is sorted
    from the largest change down.

    Example:
        >>> result = fastvec.evaluation.change(
        ...     "speeches.csv", column="text", periods="year", cuts=[1950]
        ... )
        >>> result.periods
        ['1900-1949', '1950-1999']
        >>> list(result["press"].neighbours)
        ['1900-1949', '1950-1999']
    """

    def __init__(self, found: Findings) -> None:
        self._found = found
        order = np.lexsort([found.p_values, -found.changes, found.q_values > _MOST_Q])
        self._order = order[found.is_compared[order]]

    @property
    def periods(self) -> list[Token]:
        """The names of the periods, in order."""
        return list(self._found.periods)

    @property
    def words(self) -> list[Token]:
        """All the words that were compared."""
        return [self._found.keys.index_to_key[row] for row in self._order.tolist()]

    @property
    def changed(self) -> list[Token]:
        """The words whose `q_value` is at most 0.05. Expect one in twenty to be there by chance."""
        return self.words[: np.count_nonzero(self._found.q_values <= _MOST_Q)]

    @cached_property
    def vectors(self) -> dict[Token, KeyedVectors]:
        """For each period, the vectors of the words that it uses enough. All are in one space."""
        found, spaces = self._found, {}
        for at, period in enumerate(found.periods):
            rows = np.flatnonzero(found.is_used[:, at])
            keys = KeyIndex([found.keys.index_to_key[row] for row in rows.tolist()])
            text = inner(found.keys).text_settings
            spaces[period] = keyed(keys, found.vectors[rows, at], text, found.counts[rows, at])
        return spaces

    def __len__(self) -> int:
        """How many words were compared."""
        return len(self._order)

    def __iter__(self) -> Iterator[Token]:
        """Iterate over `words`."""
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word was compared."""
        row = self._found.keys.key_to_index.get(self._key(word))
        return row is not None and bool(self._found.is_compared[row])

    def __getitem__(self, word: Token) -> WordChange:
        """One word's findings. A word that was not compared raises `UnknownKeyError`."""
        found, key = self._found, self._key(word)
        row = found.keys.key_to_index.get(key)
        if row is None or not found.is_compared[row]:
            uses = "" if row is None else f", since its uses are {found.counts[row].tolist()}"
            raise UnknownKeyError(
                f"{word!r} was not compared{uses}; a word needs min_count uses, in two documents "
                "or more, in each of two periods"
            )
        used = {found.periods[at]: found.paths[row, at] for at in found.is_used[row].nonzero()[0]}
        return WordChange(
            key,
            change=float(found.changes[row]),
            p_value=float(found.p_values[row]),
            q_value=float(found.q_values[row]),
            distance=float(found.distances[row]),
            counts=dict(zip(found.periods, found.counts[row].tolist(), strict=True)),
            neighbours={period: self._neighbours(period, [key])[0] for period in used},
            path={period: float(each) for period, each in used.items()},
            controls=found.controls[row].copy(),
        )

    def __repr__(self) -> str:
        sizes = f"{len(self):,} words in {len(self.periods)} periods"
        return f"<ChangeResult of {sizes}; {len(self.changed):,} changed: {self.changed[:8]}>"

    def _key(self, word: Any) -> Any:
        return typed_key(self._found.keys, word) if isinstance(word, str) else word

    def _neighbours(self, period: Token, words: list[Token]) -> Sequence[Neighbours]:
        if not words or not self._found.topn:
            return [[] for _ in words]
        wv = self.vectors[period]
        return wv.search(words, self._found.topn, restrict_vocab=_NEIGHBOURS_AMONG)

    def _columns(self) -> Columns:
        return self._table

    @cached_property
    def _table(self) -> Columns:
        found, order, words = self._found, self._order, self.words
        columns: dict[str, Any] = {"word": words, "change": found.changes[order]}
        columns |= {"p_value": found.p_values[order], "q_value": found.q_values[order]}
        columns["distance"] = found.distances[order]
        columns["control_distance"] = found.controls.mean(axis=1, dtype=np.float64)[order]
        if len(found.periods) > 2:
            for name, places in zip(("from", "to"), found.farthest[order].T, strict=True):
                columns[name] = [found.periods[at] for at in places.tolist()]
        for at, period in enumerate(found.periods):
            columns[f"count_{period}"] = found.counts[order, at]
        for period, wv in self.vectors.items():
            known = [word for word in words if word in wv]
            lists = dict(zip(known, self._neighbours(period, known), strict=True))
            joined = (" ".join(str(key) for key, _ in lists.get(word, ())) for word in words)
            columns[f"neighbours_{period}"] = list(joined)
        return columns
