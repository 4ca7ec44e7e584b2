"""`python -m benchmarks.calls`: the one-item calls on vectors and word models, beside gensim's.

To add rows, write a function that yields `Case`s, and list it in `GROUPS`.
"""

import math
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress
from tempfile import TemporaryDirectory
from timeit import Timer
from typing import Any

import click
import gensim.models
import numpy as np

import fastvec
from benchmarks.tables import Row, print_medians
from fastvec.integrations.gensim import from_gensim
from fastvec.integrations.gensim import models as adapter

Call = Callable[[], Any]
SIZE = 100
TEXT = [f"w{row}" for row in range(3, 200, 10)]
TEN = TEXT[:10]
VECTOR = np.random.default_rng(1).standard_normal(SIZE, np.float32)


def is_same(found: Any, expected: Any) -> bool:
    """Keys must be equal, and numbers close."""
    if isinstance(expected, list | tuple):
        return len(found) == len(expected) and all(map(is_same, found, expected))
    if isinstance(expected, str | int | None):
        return bool(found == expected)
    return np.shape(found) == np.shape(expected) and np.allclose(found, expected, 1e-4, 1e-5)


@dataclass
class Case:
    name: str
    native: Call | None
    adapter: Call | None
    peer: Call
    agrees: Callable[[Any, Any], bool] = is_same  # of fastvec's answer, and the peer's
    n_items: int = 1  # that a call handles; the times are for one


def measure(case: Case, rounds: int, seconds: float, clock: Callable[[], float]) -> Row:
    """The medians in microseconds, and the peer's over the slower of fastvec's two."""
    calls, expected = [case.native, case.adapter, case.peer], case.peer()
    if not all(case.agrees(call(), expected) for call in calls[:2] if call):
        raise click.ClickException(f"the answers of {case.name} differ")
    turns: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, times in zip(calls, turns, strict=True):
            times.append(_seconds_a_call(Timer(call, timer=clock), seconds) if call else math.nan)
    medians = [1e6 * statistics.median(times) / case.n_items for times in turns]
    return (case.name,), [*medians, medians[2] / np.nanmax(medians[:2])]


def _seconds_a_call(timer: Timer, seconds: float) -> float:
    """The shorter runs warm the caches, and outlast the spinning of the last tool's threads."""
    number = 1
    while (taken := timer.timeit(number)) < seconds:
        number *= 2
    return taken / number


def timing_options(command: Callable[..., None]) -> Callable[..., None]:
    """The keywords of `print_table`."""
    least = "The least that a timed run takes."
    busy = "For a busy machine; it adds up all the threads."
    command = click.option("--cpu-time", is_flag=True, help=busy)(command)
    command = click.option("--seconds", default=0.2, help=least)(command)
    return click.option("--rounds", default=5)(command)


def print_table(cases: Iterable[Case], *, rounds: int, seconds: float, cpu_time: bool) -> None:
    clock = time.process_time if cpu_time else time.perf_counter
    formats = dict.fromkeys(["fastvec, µs", "adapter, µs", "peer, µs"], ",.2f") | {"ratio": ".2f"}
    print_medians(["call"], formats, (measure(case, rounds, seconds, clock) for case in cases))


@cache
def random_vectors(n_keys: int) -> tuple[Any, Any, Any]:
    """Native, the adapter's and gensim's, on the same matrix. The keys are w0, w1 and so on."""
    keys = [f"w{row}" for row in range(n_keys)]
    native = fastvec.KeyedVectors(
        keys, np.random.default_rng(0).standard_normal((n_keys, SIZE), np.float32)
    )
    ours, theirs = adapter.KeyedVectors(SIZE), gensim.models.KeyedVectors(SIZE)
    for each in (ours, theirs):
        each.index_to_key, each.key_to_index = keys, native.key_to_index
        each.vectors = native.vectors
    theirs.fill_norms()
    return native, ours, theirs


def alike(tools: Sequence[Any], name: str, call: str, native: str | None = "") -> Case:
    """`call` is an expression of `wv`. `native` is fastvec's own spelling if that differs, or None
    if it has none. They are compiled, so that no second function's time is added to them."""

    def compiled(code: str, wv: Any) -> Any:
        return eval(f"lambda: {code}", globals() | {"wv": wv})

    own = None if native is None else compiled(native or call, tools[0])
    return Case(name, own, compiled(call, tools[1]), compiled(call, tools[2]))


def caught(wv: Any, key: str) -> None:
    with suppress(KeyError):
        wv[key]


def look_ups() -> Iterator[Case]:
    tools = random_vectors(100_000)
    rows: list[Any] = [
        ("`wv[word]`", "wv['w7']"),
        ("`wv[words]`, 20", "wv[TEXT]"),
        ("`wv[word]`, with its `KeyError` caught", "caught(wv, 'absent')"),
        ("`word in wv`", "'w7' in wv"),
        ("`word in wv`, absent", "'absent' in wv"),
        ("`get_index`", "wv.get_index('w7')", None),
        ("`get_vector`", "wv.get_vector('w7')", None),
        ("`get_vector(norm=True)`", "wv.get_vector('w7', norm=True)", None),
        ("`similarity`", "wv.similarity('w7', 'w8')"),
        ("`distance`", "wv.distance('w7', 'w8')", None),
        ("`distances` to 10 words", "wv.distances('w7', TEN)", None),
        ("`n_similarity`, 10 and 20 words", "wv.n_similarity(TEN, TEXT)", None),
        ("`most_similar_to_given`, 10 words", "wv.most_similar_to_given('w7', TEN)", None),
        ("`doesnt_match`, 4 words", "wv.doesnt_match(TEXT[:4])"),
        ("`cosine_similarities`, 10 rows", "wv.cosine_similarities(VECTOR, wv.vectors[:10])", None),
        ("`rank_by_centrality`, 10 words", "wv.rank_by_centrality(TEN)", None),
        (
            "the mean of 20 words",
            "wv.get_mean_vector(TEXT, pre_normalize=False)",
            "wv.mean_vectors([TEXT])[0]",
        ),
        (
            "the mean of 20 unit vectors",
            "wv.get_mean_vector(TEXT)",
            "wv.mean_vectors([TEXT], norm=True)[0]",
        ),
    ]
    yield from (alike(tools, *row) for row in rows)


def searches() -> Iterator[Case]:
    for n_keys in (100, 1000, 10_000, 100_000, 1_000_000):
        name = f"`most_similar`, {n_keys:,} words"
        yield alike(random_vectors(n_keys), name, "wv.most_similar('w7')")
    tools = random_vectors(100_000)
    rows: list[Any] = [
        ("an analogy", "wv.most_similar(['w7', 'w8'], ['w9'])"),
        ("`most_similar_cosmul`", "wv.most_similar_cosmul(['w7', 'w8'], ['w9'])"),
        ("`similar_by_vector`", "wv.similar_by_vector(VECTOR)", "wv.most_similar(VECTOR)"),
        ("`most_similar(topn=None)`", "wv.most_similar('w7', topn=None)"),
        ("`distances` to all", "wv.distances('w7')", None),
        ("`closer_than`", "wv.closer_than('w7', 'w8')", None),
        ("`relative_cosine_similarity`", "wv.relative_cosine_similarity('w7', 'w8')", None),
        ("`rank`", "wv.rank('w7', 'w8')", None),
    ]
    yield from (alike(tools, *row) for row in rows)


def among() -> Iterator[Case]:
    """gensim has no such search, so the peer is fastvec's own search of all the rows."""
    wv = random_vectors(1_000_000)[0]
    mask = np.random.default_rng(2).random(len(wv)) < 0.5
    keys = list(compress(wv, mask))
    orders, chosen = [keys, keys[::-1]], set(keys)

    def other_keys() -> list[str]:
        orders.reverse()
        return orders[0]

    def agrees(found: Any, of_all: Any) -> bool:
        expected = [pair for pair in of_all[0] if pair[0] in chosen]
        return is_same(found[0][: len(expected)], expected)

    for name, call in [
        ("a mask", lambda: wv.search(["w7"], among=mask)),
        ("the keys of the last call", lambda: wv.search(["w7"], among=keys)),
        ("other keys each time", lambda: wv.search(["w7"], among=other_keys())),
    ]:
        yield Case(f"`among` half: {name}", call, None, lambda: wv.search(["w7"]), agrees)


def documents() -> Iterator[Case]:
    """Documents that are known by their numbers."""
    native = fastvec.LSI(n_topics=SIZE).fit(_random_lines()).dv
    ours, theirs = adapter.KeyedVectors(SIZE), gensim.models.KeyedVectors(SIZE)
    for each in (ours, theirs):
        each.index_to_key, each.vectors = list(native), native.vectors
    yield alike((native, ours, theirs), "`dv[number]`", "wv[7]")


def subwords() -> Iterator[Case]:
    model = fastvec.FastText(vector_size=SIZE, bucket=100_000, epochs=1).fit(_random_lines())
    with TemporaryDirectory() as folder:
        model.save(name := f"{folder}/model.bin")
        peers = (each.fasttext.load_facebook_vectors(name) for each in (adapter, gensim.models))
        tools = model.wv, next(peers), next(peers)
    yield alike(tools, "fastText: `wv[word]`", "wv['w7']")
    yield alike(tools, "fastText: `wv[word]`, unseen", "wv['unheard']")
    yield alike(tools, "fastText: `word in wv`, unseen", "'unheard' in wv")


def predictions() -> Iterator[Case]:
    theirs = gensim.models.Word2Vec(_random_lines(20_000, 5000), min_count=1, epochs=1, alpha=0.5)
    ours: Any = adapter.Word2Vec(min_count=1)
    ours.build_vocab_from_freq(dict.fromkeys(theirs.wv.index_to_key, 1))
    ours.wv.index_to_key, ours.wv.key_to_index = theirs.wv.index_to_key, theirs.wv.key_to_index
    ours.wv.vectors, ours.syn1neg = theirs.wv.vectors, theirs.syn1neg
    calls = "wv.predict_output_word(TEN)", "wv.predict(TEN)"
    yield alike((from_gensim(theirs), ours, theirs), "`predict_output_word`, 20,000 words", *calls)


def inference() -> Iterator[Case]:
    """Each tool trains its own model, so only the answers' shapes can agree."""
    lines = _random_lines()
    settings: dict[str, Any] = {"vector_size": SIZE, "epochs": 10, "workers": 1}
    tagged = [gensim.models.doc2vec.TaggedDocument(line, [k]) for k, line in enumerate(lines)]
    native = fastvec.Doc2Vec(architecture="dm", sample=1e-3, **settings).fit(lines)
    tools = native, *(each.Doc2Vec(tagged, **settings) for each in (adapter, gensim.models))
    calls = "wv.infer_vector(TEXT)", "wv.transform([TEXT])[0]"
    case = alike(tools, "`infer_vector`, 20 words", *calls)
    yield replace(case, agrees=lambda found, expected: found.shape == expected.shape)


def _random_lines(n_words: int = 500, n_lines: int = 1000) -> list[list[str]]:
    rows = np.random.default_rng(3).integers(0, n_words, (n_lines, 20)).tolist()
    return [[f"w{row}" for row in line] for line in rows]


GROUPS = {
    each.__name__: each
    for each in (look_ups, documents, subwords, searches, among, predictions, inference)
}


@click.command(context_settings={"show_default": True})
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@timing_options
def main(groups: tuple[str, ...], **timing: Any) -> None:
    """Time single calls natively, through the gensim adapter, and in the peer."""
    print_table((case for name in groups or GROUPS for case in GROUPS[name]()), **timing)


if __name__ == "__main__":
    main()
