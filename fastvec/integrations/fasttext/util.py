"""The helpers of `fasttext.util`."""

from typing import Any, NoReturn

import numpy as np

from fastvec._base.settings import Whole
from fastvec.errors import UnsupportedError
from fastvec.integrations.fasttext.FastText import _FastText

__all__ = ["download_model", "reduce_model"]

_SAMPLE_ROWS = 100_000


def reduce_model(ft_model: _FastText, target_dim: int) -> _FastText:
    """Shorten a model's vectors to `target_dim` numbers, in place, and return the model.

    The vectors are projected onto the principal components of the first 100,000 input rows.
    """
    target_dim = Whole(1, ft_model.get_dimension())("target_dim", target_dim)
    inputs = ft_model.get_input_matrix()
    _, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs[:_SAMPLE_ROWS], rowvar=False)))
    main = axes[:, ::-1][:, :target_dim].astype(np.float32)
    ft_model.set_matrices(inputs @ main, ft_model.get_output_matrix() @ main)
    return ft_model


def download_model(lang_id: str, *_: Any, **__: Any) -> NoReturn:
    """Raise an `UnsupportedError` that says which file to download by hand."""
    raise UnsupportedError(
        f"fastvec does not support download_model; fetch cc.{lang_id}.300.bin.gz from fastText's "
        "site, unpack it and give its name to load_model"
    )
