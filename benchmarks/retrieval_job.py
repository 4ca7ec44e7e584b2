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
        self.name, self._library, self._threads = (
            f"bm25s, {backend}",
            import_module("bm25s"),
            threads,
        )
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
    tool: Fastvec | Bm25s, documents: list[Any], queries: list[Any], job: Any
) -> list[float]:
    """The best of some rounds. Each search has a new index, which has met none of the queries."""
    clock = time.process_time if job["cpu"] else time.perf_counter
    searches: dict[str, Callable[[], Any]] = {
        "one": lambda: [tool.one(query) for query in queries],
        "many": lambda: tool.many(queries),
    }
    times = defaultdict(list)
    for name in list(searches) * job["rounds"]:
        started = clock()
        tool.index(documents)
        tool.one(documents[0][:30])  # which may compile, or build a table
        indexed = clock()
        searches[name]()
        times[name].append((clock() - indexed) * 1e6 / len(queries))
        times["index"].append(indexed - started)
    return [min(times[name]) for name in ("index", "one", "many")]


def main(name: str, path: str) -> None:
    warnings.simplefilter("ignore")
    job = json.loads(Path(path).read_text())
    tool = Fastvec(job["threads"]) if name == "fastvec" else Bm25s(job["threads"], name)
    texts = job["texts"], job["queries"]
    tokens = [[re.findall(r"\w+", text.lower()) for text in each] for each in texts]
    common = dict(Counter(chain(*tokens[0])).most_common(N_STOPPED))
    stopped = [[[x for x in text if x not in common] for text in each] for each in tokens]
    inputs = {"raw text": texts, "same tokens": tokens, "same tokens, stopped": stopped}
    gc.freeze()  # or a collection would walk through all those lists
    for kind, (documents, queries) in inputs.items():
        times = measure(tool, documents, queries, job)
        print(json.dumps([[kind, tool.name], times, tool.rankings(queries)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
