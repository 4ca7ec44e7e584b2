"""`python -m benchmarks.reading`: reading a corpus and opening vectors, beside gensim."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
import gensim.models
import numpy as np

import fastvec
from benchmarks.process import ask_python
from benchmarks.tables import timed

_OPEN_AND_LOOK_UP = """
import sys, time
from fastvec import load_vectors  # names load on first use, which must not be timed
started = time.perf_counter()
load_vectors(sys.argv[1])["word765432"].sum()
print(time.perf_counter() - started)
"""


def compare(title: str, rounds: int, *calls: Callable[[], object]) -> None:
    """Run ours and then the other in turn, and print a row of their median times."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(rounds):
        for call, seconds in zip(calls, times, strict=True):
            seconds.append(timed(call)[1])
    ours, other = map(statistics.median, times)
    print(f"| {title} | {ours:.2f} | {other:.2f} | {other / ours:.1f} |", flush=True)


def compare_corpora(corpus: Path, threads: int, rounds: int) -> None:
    read = partial(fastvec.Corpus, workers=threads)

    def build_vocab(**source: Any) -> None:
        gensim.models.Word2Vec(workers=threads).build_vocab(**source)

    compare(
        "read and count a file",
        rounds,
        lambda: read(corpus),
        lambda: build_vocab(corpus_file=str(corpus)),
    )
    lines = corpus.read_text("utf-8").splitlines()
    compare(
        "read and count a generator of lines",
        rounds,
        lambda: read(iter(lines)),
        lambda: build_vocab(corpus_iterable=map(str.split, lines)),
    )
    lists = [line.split() for line in lines]
    compare(
        "read and count lists of tokens",
        rounds,
        lambda: read(lists),
        lambda: build_vocab(corpus_iterable=lists),
    )


def compare_vectors(wv: fastvec.KeyedVectors, folder: Path, rounds: int) -> None:
    load = gensim.models.KeyedVectors.load_word2vec_format
    for kind, suffix in (("text", "vec"), ("binary", "bin")):
        path = folder / f"vectors.{suffix}"
        wv.save(path)
        compare(
            f"load {len(wv):,} vectors in word2vec's {kind} format",
            rounds,
            partial(fastvec.load_vectors, path),
            partial(load, path, binary=kind == "binary"),
        )


def compare_gensim_files(folder: Path, rounds: int) -> None:
    path, n_words = str(folder / "saved.kv"), 2_000_000
    wv = gensim.models.KeyedVectors(100)
    wv.add_vectors([f"word{row}" for row in range(n_words)], np.ones((n_words, 100), np.float32))
    wv.expandos["count"] = np.arange(n_words, 0, -1)
    wv.save(path)
    del wv
    compare(
        "open gensim's `.kv` file of two million words",
        rounds,
        lambda: len(fastvec.load_vectors(path)),
        lambda: len(gensim.models.KeyedVectors.load(path, mmap="r")),
    )


def time_native_open(folder: Path, rounds: int) -> None:
    path, n_words = folder / "million.fv", 1_000_000
    vectors = np.random.default_rng(0).random((n_words, 100), np.float32)
    fastvec.KeyedVectors([f"word{row}" for row in range(n_words)], vectors).save(path)
    seconds = statistics.median(ask_python("-c", _OPEN_AND_LOOK_UP, path) for _ in range(rounds))
    print(f"| open a `.fv` of a million words and look one up | {seconds:.3f} | | |")


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def main(corpus: Path, threads: int, rounds: int) -> None:
    """Time the reading of CORPUS, a plain text file, and of vectors trained on it."""
    print("| job | fastvec, seconds | gensim, seconds | ratio |\n|---|--:|--:|--:|")
    compare_corpora(corpus, threads, rounds)
    wv = fastvec.Word2Vec(epochs=1, sample=1e-4, workers=threads).fit(corpus).wv
    with tempfile.TemporaryDirectory() as folder:
        compare_vectors(wv, Path(folder), rounds)
        compare_gensim_files(Path(folder), rounds)
        time_native_open(Path(folder), rounds)


if __name__ == "__main__":
    main()
