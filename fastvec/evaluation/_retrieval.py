"""A search's answers against judgements of relevance, measured as trec_eval does."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import astuple, dataclass, field
from itertools import islice
from typing import Any, cast

import numpy as np

from fastvec._base.frames import OneRow
from fastvec._base.settings import Whole, is_several
from fastvec._base.threads import slices
from fastvec._base.types import Token
from fastvec.errors import SettingError, warn
from fastvec.evaluation._judged import as_id, judgements_of, queries_of
from fastvec.evaluation._results import Interval, Result, coverage_of, mean_interval
from fastvec.formats.delimited import Columns
from fastvec.models.retrieval.fusion import document_keys

_QUERIES_A_CALL = 512


@dataclass(frozen=True)
class QueryScores(OneRow):
    """One query's scores in a `RetrievalResult`, which explains each measure.

    Attributes:
        ndcg: Its normalised discounted cumulative gain.
        map: Its average precision.
        recall: Its recall.
        mrr: Its reciprocal rank.
    """

    ndcg: float
    map: float
    recall: float
    mrr: float


@dataclass(frozen=True, kw_only=True)
class RetrievalResult(Result):
    """The scores that `retrieval` gives a search, as means over the judged queries.

    Each runs from 0 to 1. `unknown` counts the judged queries that had no text to search with.

    Attributes:
        ndcg: Normalised discounted cumulative gain, which is the main score. It adds up the grades
            of the first `topn` documents, with less weight for later ones, and divides by the best
            possible sum.
        map: Mean average precision, over the first `depth` documents.
        recall: The share of the relevant documents that are among the first `topn`.
        mrr: Mean reciprocal rank. A query scores one over the rank of its first relevant document,
            or 0 if none is among the first `topn`.
        map_interval: The 95% confidence interval of `map`.
        recall_interval: The 95% confidence interval of `recall`.
        mrr_interval: The 95% confidence interval of `mrr`.
        topn: How many documents `ndcg`, `recall` and `mrr` looked at.
        depth: How many documents `map` looked at.
        by_query: Each query's `QueryScores`, by its id.

    Example:
        >>> model = fastvec.BM25().fit(["a late goal", "the market fell"])
        >>> result = fastvec.evaluation.retrieval(model, {"q1": "market"}, {"q1": [1]})
        >>> result.ndcg, result.by_query["q1"].recall
        (1.0, 1.0)
    """

    measure = "ndcg"

    ndcg: float
    map: float
    recall: float
    mrr: float
    map_interval: Interval
    recall_interval: Interval
    mrr_interval: Interval
    topn: int
    depth: int
    by_query: dict[str, QueryScores] = field(repr=False)


def retrieval(
    searcher: Any,
    queries: Any,
    judgements: Any,
    topn: int = 10,
    *,
    depth: int = 1000,
    ids: Iterable[Token] | None = None,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> RetrievalResult:
    """Score a search against judgements of which documents are relevant to each query.

    Only the queries that have judgements are run. Ids are compared as text, so 7 matches "7".

    Args:
        searcher: A model with `search_many`, such as `BM25` or `Fusion`. It may also be a function
            that takes a list of texts and how many documents to find. That must return a list for
            each text, best first, of ids or of pairs of an id and a score.
        queries: A file or data frame of ids and texts, or a dict or Series of texts by id. The
            texts of a plain list are numbered from 0.
        judgements: Rows of a query, a document and perhaps a grade, in a file, a data frame or a
            list. A dict may instead give each query a list of its relevant documents, or a dict of
            their grades.
        topn: How many documents nDCG, recall and the reciprocal rank look at.
        depth: How many documents average precision looks at. It is raised to `topn` if less.
        ids: The documents' ids in order, if the searcher answers with their numbers.
        encoding: The encoding of the files.
        delimiter: The character between the judgements' cells. By default it is found from the
            file.
        columns: The judgements' columns of the query, the document and perhaps the grade, by name
            or by number from 0.

    Returns:
        The mean scores with their intervals, and each query's own.

    Raises:
        FormatError: If a file's layout is not clear.
        SettingError: If the ids of the queries, documents and judgements do not go together.
    """
    topn = Whole(1)("topn", topn)
    depth, search = max(topn, Whole(1)("depth", depth)), getattr(searcher, "search_many", searcher)
    if not callable(search):
        raise SettingError(
            f"searcher must be a model such as BM25, or a function, not {searcher!r:.50}; "
            "for word vectors, make a MeanVectorIndex"
        )
    texts = queries_of(queries, encoding)
    judged = judgements_of(judgements, encoding, delimiter, columns)
    grades = {query: each for query, each in judged.grades.items() if query in texts}
    _check_queries(texts, judged.grades, len(grades))
    names = _document_names(searcher, ids, {name for each in grades.values() for name in each})
    rankings = _rankings(search, [texts[query] for query in grades], depth, names)
    by_query = {
        query: _scores(ranking, grades[query], topn)
        for query, ranking in zip(grades, rankings, strict=True)
    }
    ndcg, precision, recall, reciprocal = np.array(list(map(astuple, by_query.values()))).T
    return RetrievalResult(
        ndcg=float(ndcg.mean()),
        map=float(precision.mean()),
        recall=float(recall.mean()),
        mrr=float(reciprocal.mean()),
        interval=mean_interval(ndcg),
        map_interval=mean_interval(precision),
        recall_interval=mean_interval(recall),
        mrr_interval=mean_interval(reciprocal),
        topn=topn,
        depth=depth,
        by_query=by_query,
        **coverage_of(len(grades), len(judged.grades), judged.malformed),
    )


def _check_queries(texts: Mapping[str, Any], judged: Mapping[str, Any], n_both: int) -> None:
    if n_both == len(judged):
        return
    missing = next(query for query in judged if query not in texts)
    example = f"such as {missing!r:.50}; the queries' ids are like {next(iter(texts))!r:.50}"
    if not n_both:
        raise SettingError(f"none of the judged queries is among the queries, {example}")
    warn(f"{len(judged) - n_both:,} judged queries have no text and are left out, {example}")


def _document_names(searcher: Any, ids: Any, judged: set[str]) -> dict[Any, str] | None:
    """The id for each key that the searcher can give, if those are known."""
    keys = document_keys(searcher)
    names: dict[Any, str]
    if ids is not None:
        if not is_several(ids) or isinstance(ids, Mapping | set):
            raise SettingError(f"ids must list each document's id in turn, not {ids!r:.50}")
        names = dict(enumerate(map(as_id, ids)))
        if keys is not None and not keys.is_numbered():
            raise SettingError("this searcher's documents have tags, so it takes no ids")
        if keys is not None and len(keys) != len(names):
            raise SettingError(f"there are {len(keys):,} documents but {len(names):,} ids")
    elif keys is None:
        return None
    else:
        names = {key: as_id(key) for key in keys.keys}
    if missing := judged.difference(names.values()):
        named = f"the judged documents, such as {min(missing)!r:.50},"
        found = "among those searched"
        if ids is None and keys is not None and keys.is_numbered():
            found += ", which are numbered from 0; give their ids with ids= (--ids)"
        if missing == judged:
            raise SettingError(f"none of {named} is {found}")
        warn(f"{len(missing):,} of {named} are not {found}")
    return names


def _rankings(
    search: Callable[..., Any], texts: list[Any], depth: int, names: dict[Any, str] | None
) -> Iterator[list[str]]:
    """A document that is given twice keeps its first place."""
    name_of = as_id if names is None else names.get
    for some in slices(len(texts), _QUERIES_A_CALL):
        if len(answers := list(search(texts[some], depth))) != (n_asked := len(texts[some])):
            raise SettingError(f"the searcher gave {len(answers):,} answers for {n_asked} queries")
        for answer in answers:
            keys = [x[0] if isinstance(x, tuple | list) else x for x in islice(answer, depth)]
            if None in (ranking := list(map(name_of, keys))):
                raise SettingError(f"ids has none for the document {keys[ranking.index(None)]!r}")
            yield list(dict.fromkeys(cast(list[str], ranking)))


def _scores(ranking: list[str], grades: dict[str, float], topn: int) -> QueryScores:
    gains = {name: grade for name, grade in grades.items() if grade > 0}
    if not gains:
        return QueryScores(0.0, 0.0, 0.0, 0.0)
    hits = [(rank, gains[name]) for rank, name in enumerate(ranking, 1) if name in gains]
    first = [(rank, gain) for rank, gain in hits if rank <= topn]
    ideal = enumerate(sorted(gains.values(), reverse=True)[:topn], 1)
    return QueryScores(
        ndcg=_discounted(first) / _discounted(ideal),
        map=sum(n_hits / rank for n_hits, (rank, _) in enumerate(hits, 1)) / len(gains),
        recall=len(first) / len(gains),
        mrr=1 / first[0][0] if first else 0.0,
    )


def _discounted(hits: Iterable[tuple[int, float]]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in hits)
