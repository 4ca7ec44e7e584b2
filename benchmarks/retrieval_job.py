"""One tool's part of `python -m benchmarks.retrieval speed`. It imports only that tool."""

import gc
import json
import re
import sys
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

TOPN = 10
N_STOPPED = 33  # of the commonest words; bm25s leaves as many out of raw text


class Fastvec:
    def __init__(self, threads: int) -> None:
        self.name, self._model = "fastvec", import_module("fastvec").BM25(workers=threads)

    def index(self, documents: list[Any]) -> None:
        self._model.fit(documents)

    def one(self, query: Any) -> Any:
        return self._model.search(query, TOPN)

    def many(self, queries: list[Any]) -> Any:
        return self._model.search_many(queries, TOPN)

    def rankings(self, queries: list[Any]) -> Any:
        return [[key for key, _ in each] for each in self.many(queries)]


class Bm25s:
    def __init__(self, threads: int, backend: str) -> None:
        self.name, self._threads = f"bm25s, {backend}", threads
        self._library = import_module("bm25s")
        builder = "scipy" if backend == "numpy" else "numpy"  # the second is compiled by numba
        self._model = self._library.BM25(backend=backend, csc_backend=builder)

    def index(self, documents: list[Any]) -> None:
        self._model.index(self._cut(documents, as_ids=True), show_progress=False)

    def one(self, query: Any) -> Any:
        return self._model.retrieve(self._cut([query]), k=TOPN, show_progress=False)

    def many(self, queries: list[Any]) -> Any:
        threads = {"n_threads": self._threads} if self._threads > 1 else {}
        return self._model.retrieve(self._cut(queries), k=TOPN, show_progress=False, **threads)

    def rankings(self, queries: list[Any]) -> Any:
        return self.many(queries).documents.tolist()

    def _cut(self, texts: list[Any], as_ids: bool = False) -> Any:
        if not isinstance(texts[0], str):
            return texts
        return self._library.tokenize(texts, return_ids=as_ids, show_progress=False)


def measure(
    tool: Fastvec | Bm25s, documents: list[Any], queries: list[Any], searches: list[str]
) -> dict[str, float]:
    """The best seconds to index, and microseconds a query. Each search has a new index, which has
    met none of the queries."""
    calls: dict[str, Callable[[], Any]] = {
        "one": lambda: [tool.one(query) for query in queries],
        "many": lambda: tool.many(queries),
    }
    times = defaultdict(list)
    for name in searches:
        started = time.perf_counter()
        tool.index(documents)
        tool.one(documents[0][:30])  # which may compile, or build a table
        indexed = time.perf_counter()
        calls[name]()
        times[name].append((time.perf_counter() - indexed) * 1e6 / len(queries))
        times["index"].append(indexed - started)
    return {name: min(each) for name, each in times.items()}


def as_tokens(documents: list[str], queries: list[str]) -> dict[str, Any]:
    tokens = [[re.findall(r"\w+", text.lower()) for text in each] for each in (documents, queries)]
    common = dict(Counter(chain(*tokens[0])).most_common(N_STOPPED))
    stopped = [[[x for x in text if x not in common] for text in each] for each in tokens]
    return {"tokens": tokens, "tokens, stopped": stopped}


def main(name: str, path: str) -> None:
    warnings.simplefilter("ignore")
    job = json.loads(Path(path).read_text())
    texts, rounds = (job["texts"], job["queries"]), job["rounds"]
    inputs = {"raw text": texts} | (as_tokens(*texts) if job["has_tokens"] else {})
    single, double = (Fastvec(n) if name == "fastvec" else Bm25s(n, name) for n in (1, 2))
    gc.freeze()  # or a collection would walk through all those lists
    for tool in (single, double):  # so that no round includes numba's compiling
        measure(tool, job["texts"][:100], job["queries"][:100], ["one", "many"])
    for kind, (documents, queries) in inputs.items():
        one = measure(single, documents, queries, ["one", "many"] * rounds)
        two = measure(double, documents, queries, ["many"] * rounds)
        times = [one["index"], two["index"], one["one"], one["many"], two["many"]]
        print(json.dumps([[kind, single.name], times, single.rankings(queries)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
