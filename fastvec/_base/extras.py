"""Libraries that only some features need, and that pip installs as extras."""

import importlib
from typing import Any

from fastvec.errors import MissingExtraError

_EXTRAS = {
    "Stemmer": "stem",
    "huggingface_hub": "hub",
    "matplotlib": "plot",
    "ot": "wmd",
    "pandas": "frames",
    "pooch": "data",
    "pyarrow": "data",
    "ray": "ray",
    "sentencepiece": "subwords",
    "sklearn": "sklearn",
    "starlette": "explore",
    "stop_words": "stopwords",
    "tokenizers": "subwords",
    "umap": "umap",
    "usearch": "index",
    "uvicorn": "explore",
}


def require(module: str) -> Any:
    """Import a module, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra = _EXTRAS[module.partition(".")[0]]
        raise MissingExtraError(
            f"this needs the {extra} extra: pip install 'fastvec[{extra}]' ({error})"
        ) from error
