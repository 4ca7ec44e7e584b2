"""A static sentence model in fastvec and in model2vec: `python -m benchmarks.static MODEL TEXTS`.

MODEL is a folder, and TEXTS a file with a text on each line. Times are of the processor, for all
threads together. The first pass meets each word for the first time.
"""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import fastvec
from fastvec.formats.streams import read_lines

_PASSES = 7


def _microseconds(encode: Callable[[Any], Any], calls: list[Any], n_texts: int) -> list[float]:
    """For a text, in the first pass and in the best."""
    encode("ready")
    times = []
    for _ in range(_PASSES):
        start = time.process_time()
        for each in calls:
            encode(each)
        times.append((time.process_time() - start) / n_texts * 1e6)
    return [times[0], min(times)]


def main(model: str, path: str) -> None:
    texts = list(filter(None, read_lines(path, "utf-8")))
    tools: dict[str, Callable[[], Any]] = {
        "fastvec": lambda: fastvec.load_vectors(model).mean_vectors,
        "model2vec": lambda: import_module("model2vec").StaticModel.from_pretrained(model).encode,
    }
    print("| microseconds a text | one at a time, first | best | all at once, first | best |")
    print("|---|--:|--:|--:|--:|")
    for name, opened in tools.items():
        times = [
            t for calls in (texts, [texts]) for t in _microseconds(opened(), calls, len(texts))
        ]
        print(f"| {name} |", " | ".join(f"{each:.1f}" for each in times), "|")
    ours, theirs = (opened()(texts) for opened in tools.values())
    print(f"\nThe largest difference is {np.abs(ours - theirs).max():.1e}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
