"""How the rows that are nearest to a query are found."""

from collections.abc import Collection, Sequence
from typing import Protocol, TypeAlias

from fastvec._base.types import Floats, Longs
from fastvec.vectors.storage import Storage

Ranking: TypeAlias = tuple[Longs, Floats]  # each query's rows and scores, best first; -1 pads


class Index(Protocol):
    def search(
        self,
        storage: Storage,
        queries: Floats,
        topn: int,
        excluded: Sequence[Collection[int]],
        among: range | Longs,
    ) -> Ranking:
        """By cosine. `queries` has a unit vector for each query, and `excluded` has rows for it to
        pass over. `among` has the candidates in rising order: some first rows, or any."""
