from contextlib import suppress

import numpy as np
import pytest

import fastvec
from tests.formats.fuzzing import LINES, small

REPLACEMENTS = [
    lambda array: array[:-1],
    lambda array: np.concatenate([array, array], axis=-1),
    lambda array: array[::-1],
    lambda array: -array,
    lambda array: array * 0,
    lambda array: np.full(array.shape, np.nan),
    lambda array: np.full(array.shape, 2**62),
    lambda array: None,
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["vectors", "counts"])
@pytest.mark.parametrize("replace", REPLACEMENTS)
@pytest.mark.parametrize("kind", ["FastText", "Doc2Vec", "GloVe", "LSI", "LDA"])
def test_a_replaced_array_is_used_or_refused(kind, name, replace, tmp_path):
    own = {
        "FastText": {"bucket": 9, "loss": "both"},
        "Doc2Vec": {"architecture": "dm", "loss": "both"},
    }
    model = small(getattr(fastvec, kind), **own.get(kind, {}))
    with suppress(fastvec.FastvecError):
        setattr(model.wv, name, replace(getattr(model.wv, name)))
    for method in ("transform", "update", "predict"):
        with suppress(fastvec.FastvecError):
            getattr(model, method, len)(LINES)
    model.save(tmp_path / "m.fv")
    assert fastvec.load(tmp_path / "m.fv").wv.index_to_key == model.wv.index_to_key
