"""A static sentence model in fastvec and in model2vec: `python -m benchmarks.static MODEL TEXTS`.

MODEL is a model's folder, or a tokenizer.json, whose tokens then get random vectors. TEXTS has a
text on each line. Times are of the processor, for all threads together. The first pass meets each
word for the first time.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

import fastvec
from benchmarks.tables import Row, print_medians
from fastvec.formats.streams import read_lines

_PASSES = 7
_RANDOM_SIZE = 256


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


def _save_random_model(definition: str, folder: str) -> str:
    tokenizer = import_module("tokenizers").Tokenizer.from_file(definition)
    shape = tokenizer.get_vocab_size(), _RANDOM_SIZE
    vectors = np.random.default_rng(0).standard_normal(shape, np.float32)
    import_module("model2vec").StaticModel(vectors, tokenizer, normalize=True).save_pretrained(
        folder
    )
    return folder


def compare(model: str, texts: list[str]) -> None:
    tools: dict[str, Callable[[], Any]] = {
        "fastvec": lambda: fastvec.load_vectors(model).mean_vectors,
        "model2vec": lambda: import_module("model2vec").StaticModel.from_pretrained(model).encode,
    }
    ways: dict[str, list[Any]] = {"one text a call": texts, "all in one call": [texts]}
    rows: list[Row] = [
        ((way, name), _microseconds(opened(), calls, len(texts)))
        for way, calls in ways.items()
        for name, opened in tools.items()
    ]
    columns = {"first pass, µs a text": ".1f", "best pass, µs a text": ".1f"}
    print_medians(["calls", "tool"], columns, rows)
    ours, theirs = (opened()(texts) for opened in tools.values())
    print(f"\nThe largest difference is {np.abs(ours - theirs).max():.1e}.")


def main(model: str, path: str) -> None:
    texts = list(filter(None, read_lines(path, "utf-8")))
    with tempfile.TemporaryDirectory() as folder:
        compare(_save_random_model(model, folder) if model.endswith(".json") else model, texts)


if __name__ == "__main__":
    main(*sys.argv[1:])
