"""Plain functions that tests share, most of which look at models and vectors."""

import io
import pickle
import tracemalloc

import numpy as np
import pytest

from fastvec._base.facade import inner


def slow_but(values, quick):
    """Parameters of which `make quick` takes only one."""
    return [
        each if each == quick else pytest.param(each, marks=pytest.mark.slow) for each in values
    ]


def has(model, name):
    """Ask the class. Lost weights raise `NotFittedError`, which `hasattr` would take for a no."""
    if name == "context_vectors" and getattr(model, "loss", None) == "hierarchical":
        return False
    return hasattr(type(model), name)


def words_of(model):
    words = list(model.wv) if has(model, "wv") else [word for word, _ in model.next_words("", 999)]
    return [word for word in words if word not in ("<s>", "</s>", "<unk>")]


def weights_of(model):
    """Every array that a native file would hold."""
    return {name: each.tobytes() for name, each in inner(model).contents().tensors.items()}


def answers(model):
    """All that can be seen of a model."""
    seen = {"repr": repr(model), "weights": weights_of(model)}
    if has(model, "history"):
        seen["losses"] = [epoch.loss for epoch in model.history]
    if has(model, "wv") or has(model, "next_words"):
        seen["words"] = words_of(model)
    if has(model, "wv"):
        seen |= {"counts": model.wv.counts.tolist(), "nearest": model.wv.most_similar("t1w1")}
    for name in ("wv", "dv", "word_vectors", "context_vectors"):
        if has(model, name):
            seen[name] = getattr(model, name).index_to_key, getattr(model, name).vectors.tobytes()
    for method in ("predict", "search", "score", "next_words", "tokenize"):
        if has(model, method):
            seen[method] = getattr(model, method)("t1w1 t1w2")
    return seen


def topic_purity(wv):
    """The share of the five nearest neighbours that are of a word's own topic."""
    neighbours = zip(wv, wv.search(wv.index_to_key, 5), strict=True)
    return np.mean([near[:2] == word[:2] for word, each in neighbours for near, _ in each])


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def unpickled(data):
    """The object, and the names in fastvec that its pickle holds."""
    names = set()

    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            if module.partition(".")[0] == "fastvec":
                names.add(f"{module}.{name}")
            return super().find_class(module, name)

    return Recorder(io.BytesIO(data)).load(), names
