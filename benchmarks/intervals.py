"""How often the 95% intervals of `weat`, `semantic_axis` and `stability` hold the true value.

python -m benchmarks.intervals [--trials N]

Lists of words are drawn from large made-up classes. The truth is what the whole classes give.
"""

import argparse
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from fastvec import KeyedVectors
from fastvec.evaluation import semantic_axis, stability, weat

SIZE, CLASS = 30, 2000  # of a vector; words in a class
Trial = tuple[float, tuple[float, float]]  # the truth, and an interval


def classes(lean: float, random: Generator) -> tuple[KeyedVectors, list[list[int]]]:
    """Those of x, y, a and b. The first two lean so far along the axis between the others."""
    vectors = random.normal(size=(4, CLASS, SIZE))
    vectors[..., 0] += np.array([lean, -lean, 2, -2])[:, np.newaxis]
    keys = np.arange(4 * CLASS)
    return KeyedVectors(keys.tolist(), vectors.reshape(-1, SIZE)), keys.reshape(4, -1).tolist()


def drawn(lists: list[list[int]], n_words: int, random: Generator) -> list[list[int]]:
    return [random.choice(each, n_words, replace=False).tolist() for each in lists]


def weat_trials(lean: float, n_words: int, random: Generator) -> Iterator[Trial]:
    wv, lists = classes(lean, random)
    units = wv.vectors / np.linalg.norm(wv.vectors, axis=1, keepdims=True)
    x, y, a, b = (units[each] for each in lists)
    scores = np.stack([x, y]) @ (a.mean(axis=0) - b.mean(axis=0))
    truth = (scores[0].mean() - scores[1].mean()) / scores.std()
    while True:
        yield truth, weat(wv, *drawn(lists, n_words, random), permutations=1).interval


def axis_trials(lean: float, n_words: int, random: Generator) -> Iterator[Trial]:
    wv, (words, _, *poles) = classes(lean, random)
    truths = semantic_axis(wv, poles[0], poles[1], words).scores
    while True:
        word, (high, low) = int(random.choice(words)), drawn(poles, n_words, random)
        yield truths[word], semantic_axis(wv, high, low, [word]).intervals[word]


def stability_trials(n_runs: int, random: Generator) -> Iterator[Trial]:
    """A run is the same vectors with noise of its own."""
    usual = random.normal(size=(100, 8))

    def runs(n: int) -> list[KeyedVectors]:
        return [KeyedVectors(range(100), random.normal(usual, 0.4)) for _ in range(n)]

    truth = np.mean([stability(runs(2)).overlap for _ in range(1000)])
    while True:
        yield float(truth), stability(runs(n_runs)).interval


def print_row(title: str, cases: list[Iterator[Trial]], n_trials: int) -> None:
    held = (
        np.mean([low <= truth <= high for truth, (low, high) in islice(trials, n_trials)])
        for trials in cases
    )
    print(f"| {title} |", *(f"{share:.0%} |" for share in held), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    n_trials, random = parser.parse_args().trials, np.random.default_rng(0)
    print("| words in a list | 4 | 8 | 25 |\n|---|--:|--:|--:|")
    for name, trials in (("WEAT", weat_trials), ("axis", axis_trials)):
        for title, lean in (("no lean", 0), ("a strong lean", 1)):
            print_row(f"{name}, {title}", [trials(lean, n, random) for n in (4, 8, 25)], n_trials)
    print("\n| runs | 3 | 5 | 10 |\n|---|--:|--:|--:|")
    print_row("stability", [stability_trials(n, random) for n in (3, 5, 10)], n_trials)


if __name__ == "__main__":
    main()
