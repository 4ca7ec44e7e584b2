"""One measurement for `benchmarks.classifier`. Any Python runs this file, with or without fastvec.

The argument is JSON: the module to use, a job's name, and that job's arguments.
"""

import json
import sys
import time
from importlib import import_module
from typing import Any

_NATIVE = "fastvec"
_SETTINGS = {
    "lr": "alpha",
    "epoch": "epochs",
    "wordNgrams": "word_ngrams",
    "minn": "min_n",
    "maxn": "max_n",
    "dim": "vector_size",
    "thread": "workers",
    "seed": "seed",
}


def _lines(path: str) -> list[str]:
    with open(path, encoding="utf-8", newline="\n") as file:
        return file.read().split("\n")[:-1]


def _best(module: Any, answers: Any, is_batch: bool) -> list[str]:
    if module.__name__ == _NATIVE:
        return [f"__label__{each[0][0]}" for each in answers]
    return [each[0] for each in answers[0]] if is_batch else [each[0][0] for each in answers]


def predict(module: Any, path: str, texts: str, is_batch: bool, k: int) -> tuple[float, list[str]]:
    """One pass with a model that has just been loaded, so that no word is in a cache."""
    model = module.load(path) if module.__name__ == _NATIVE else module.load_model(path)
    model.workers = 1
    lines, started = _lines(texts), time.perf_counter()
    answers = model.predict(lines, k) if is_batch else [model.predict(line, k) for line in lines]
    return time.perf_counter() - started, _best(module, answers, is_batch)


def train(module: Any, source: str, test: str, settings: dict[str, Any]) -> tuple[float, float]:
    """From the file to a model in memory."""
    make = module.Classifier if module.__name__ == _NATIVE else None
    started = time.perf_counter()
    if make:
        model = make(**{_SETTINGS[name]: value for name, value in settings.items()}).fit(source)
    else:
        model = module.train_supervised(source, verbose=0, **settings)
    seconds, lines = time.perf_counter() - started, _lines(test)
    guesses = zip(_best(module, model.predict(lines), True), lines, strict=True)
    return seconds, sum(guess in line.split() for guess, line in guesses) / len(lines)


if __name__ == "__main__":
    module_name, job, *arguments = json.loads(sys.argv[1])
    print(json.dumps(globals()[job](import_module(module_name), *arguments)))
