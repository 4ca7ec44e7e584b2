"""Many queries for documents in one call, as every kind of search takes them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import Whole
from fastvec._base.types import Text, Texts
from fastvec.errors import warn
from fastvec.vectors.encoding import listed_texts

Queries: TypeAlias = Texts | Mapping[Any, Text]


def answered(
    queries: Queries,
    topn: int,
    search: Callable[[list[Text], int], list[Matches]],
    kind: type[MatchLists] = MatchLists,
) -> MatchLists:
    """Each answer knows its query's id, if the queries are a mapping, or else its number."""
    topn, ids = Whole(0)("topn", topn), list(queries) if isinstance(queries, Mapping) else None
    given = listed_texts(queries.values() if isinstance(queries, Mapping) else queries)
    texts: list[Text] = [text if isinstance(text, str) else list(text) for text in given]
    return kind.of(search(texts, topn) if texts else [], ids)


def warn_of_unanswered(n_unanswered: int, n_queries: int, fault: str = "no known word") -> None:
    if n_unanswered and n_queries == 1:
        warn(f"the query has {fault}, so no document is found")
    elif n_unanswered:
        warn(f"{n_unanswered:,} of {n_queries:,} queries have {fault}, and find no document")
