"""`python -m benchmarks.serving`: `VectorIndex` and int8 beside exact search in float32."""

import tempfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import numpy as np

import fastvec
from benchmarks.tables import Row, print_medians, timed

_SINGLES = 100  # of the exact queries, which take long


def _measure(ways: dict[str, Any], keys: list[Any], among: Any, rounds: int) -> Iterator[Row]:
    """The first way is the exact one."""
    truth = next(iter(ways.values())).search(keys, among=among)
    for _ in range(rounds):
        exact_seconds = None
        for name, way in ways.items():
            found, batch_seconds = timed(way.search, keys, among=among)
            hits = [len(dict(a).keys() & dict(b).keys()) for a, b in zip(found, truth, strict=True)]
            singles = keys if isinstance(way, fastvec.VectorIndex) else keys[:_SINGLES]
            seconds = fmean([timed(way.search, [key], among=among)[1] for key in singles])
            exact_seconds = exact_seconds or seconds
            recall, ratio = sum(hits) / sum(map(len, truth)), exact_seconds / seconds
            labels = name, "all" if among is None else "half"
            yield labels, (recall, 1e3 * seconds, ratio, 1e3 * batch_seconds / len(keys))


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure the ways to search many vectors."""


@main.command()
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@click.argument("output", type=click.Path(dir_okay=False))
@click.option("--vectors", default=1_000_000)
def build(corpus: str, output: str, vectors: int) -> None:
    """Cut CORPUS into passages of equal length, and save an index of their doc2vec vectors."""
    words = fastvec.Corpus(corpus)
    if not (length := words.n_tokens // vectors):
        raise click.UsageError(f"{corpus} has fewer than {vectors:,} tokens")
    tokens = chain.from_iterable(words)
    passages = (list(islice(tokens, length)) for _ in range(vectors))
    model, seconds = timed(fastvec.Doc2Vec().fit, passages)
    print(f"trained on passages of {length} tokens in {seconds:.1f} s")
    index, seconds = timed(fastvec.VectorIndex, model.dv)
    print(f"built {index} in {seconds:.1f} s")
    index.save(output)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--queries", default=1000)
@click.option("--rounds", default=3)
def measure(file: str, queries: int, rounds: int) -> None:
    """FILE is a .fv of float32 vectors, or an index of them, which spares the build."""
    index, seconds = timed(fastvec.load, file)
    if isinstance(index, fastvec.VectorIndex):
        print(f"opened in {seconds:.3f} s")
    else:
        index, seconds = timed(fastvec.VectorIndex, getattr(index, "wv", index))
        print(f"built in {seconds:.1f} s")
    print(f"{index}, expansion {index.expansion}")
    wv, random = index.wv, np.random.default_rng(2)
    keys = [wv.index_to_key[row] for row in random.choice(len(wv), queries)]
    with tempfile.TemporaryDirectory() as folder:
        for dtype in ("float32", "int8"):
            wv.save(path := Path(folder, f"{dtype}.fv"), dtype=dtype)
            print(f"{dtype}: {path.stat().st_size / 2**20:,.1f} MB with the keys")
        ways = {"exact": wv, "exact, in int8": fastvec.load(path), "`VectorIndex`": index}
        masks = None, random.random(len(wv)) < 0.5
        rows = [row for among in masks for row in _measure(ways, keys, among, rounds)]
    columns = {
        "recall at ten": ".3f",
        "ms a query": ".2f",
        "ratio": ".1f",
        "ms a query in a batch": ".2f",
    }
    print_medians(["search", "among"], columns, rows)


if __name__ == "__main__":
    main()
