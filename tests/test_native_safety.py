from contextlib import suppress

import numpy as np
import pytest
from fuzzing import LINES, TARGETS, cases, small

import fastvec


@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_are_read_or_refused(target, tmp_path):
    results = list(cases(target, tmp_path, range(300)))
    assert {seed: repr(error) for seed, _, error in results if error} == {}
    assert any(was_read for _, was_read, _ in results)


@pytest.mark.parametrize(
    "damage", [(rb"\"utf-8\"", b"123456789"), (rb"_loss\": null", rb"_loss\": [{}]")]
)
def test_a_description_of_the_wrong_types_is_refused(damage, tmp_path):
    small(fastvec.FastText, bucket=9).save(path := tmp_path / "m.fv")
    path.write_bytes(path.read_bytes().replace(*damage))
    with pytest.raises(fastvec.FormatError, match=r"encoding|history"):
        fastvec.load(path)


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
