"""The part of `fastvec evaluate` that scores a search."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import click

from fastvec.cli.support.flags import those_given
from fastvec.cli.support.printing import from_to, print_result, silence_progress, with_commas
from fastvec.cli.support.searching import Documents, open_searcher
from fastvec.evaluation import RetrievalResult, retrieval
from fastvec.evaluation._judged import with_ids
from fastvec.formats.judgements import read_queries
from fastvec.text.sources import files_of, named_files

SEARCH_OPTIONS = (
    "queries",
    "query_columns",
    "corpus",
    "ids",
    "fuse",
    "by",
    "weight",
    "weighting",
    "depth",
)


def evaluate_search(
    model: str,
    sets: Iterable[str],
    given: dict[str, Any],
    layout: dict[str, Any],
    loading: dict[str, Any],
    as_json: bool,
) -> None:
    """`given` has those options, `column` and `topn`; `layout` is that of the judgements."""
    if not given["queries"]:
        raise click.UsageError("--kind retrieval needs --queries, the texts that were judged")
    silence_progress()
    names, encoding = files_of(named_files(sets)), layout["encoding"]
    asked = read_queries(given["queries"], encoding, None, given["query_columns"])
    queries = with_ids(asked, given["queries"])
    documents = Documents(given["corpus"], given["column"], given["ids"], encoding=encoding)
    ways = given["by"], given["weight"], given["weighting"]
    searcher = open_searcher([model, *given["fuse"]], documents, *ways, **loading)
    cuts = {name: given[name] for name in those_given(["topn", "depth"])}
    results = {
        name: retrieval(searcher, queries, name, ids=documents.ids, **cuts, **layout)
        for name in names
    }
    records = [
        {"file": name, "kind": "retrieval"} | dataclasses.asdict(result)
        for name, result in results.items()
    ]
    header = ["set", "measure", "score", "95% interval", "used", "unknown", "malformed"]
    rows = [row for name, result in results.items() for row in _rows(name, result)]
    print_result(records, [header, *rows], as_json, left=2)


def _rows(name: str, result: RetrievalResult) -> list[list[str]]:
    measures = {
        f"ndcg@{result.topn}": (result.ndcg, result.interval),
        f"map@{result.depth}": (result.map, result.map_interval),
        f"recall@{result.topn}": (result.recall, result.recall_interval),
        f"mrr@{result.topn}": (result.mrr, result.mrr_interval),
    }
    counts = with_commas(result.used, result.unknown, result.malformed)
    return [
        [name, measure, f"{score:.4f}", from_to(interval), *counts]
        for measure, (score, interval) in measures.items()
    ]
