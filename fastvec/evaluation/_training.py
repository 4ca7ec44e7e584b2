"""The model that a study trains."""

import dataclasses
from typing import Any

from fastvec.errors import SettingError
from fastvec.models.base import Model
from fastvec.models.window.word2vec import Word2Vec


def checked_model(model: Any) -> Model[Any]:
    """By default, skip-gram that repeats itself for a seed."""
    if model is None:
        return Word2Vec(deterministic=True)
    if not isinstance(model, Model) or not hasattr(type(model), "wv"):
        raise SettingError(f"model must learn word vectors, such as Word2Vec(), not {model!r:.50}")
    return model


def untrained_like(model: Model[Any], seed: int, workers: int) -> Any:
    """The user's own model is never trained."""
    changes: dict[str, Any] = {"workers": workers} | (
        {"seed": seed} if "seed" in vars(model) else {}
    )
    return dataclasses.replace(model, **changes)
