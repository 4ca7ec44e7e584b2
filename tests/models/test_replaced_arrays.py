"""What becomes of an array that a user puts in place of a model's own."""

import numpy as np
import pytest

import fastvec
from tests.formats.fuzzing import LINES, small
from tests.measures import weights_of

REPLACEMENTS = {
    "short": lambda array: array[:-1],
    "wide": lambda array: np.concatenate([array, array], axis=-1),
    "reversed": lambda array: array[::-1],
    "negated": lambda array: -array,
    "zeros": lambda array: array * 0,
    "NaN": lambda array: np.full(array.shape, np.nan),
    "huge": lambda array: np.full(array.shape, 2**62),
    "None": lambda array: None,
}
REFUSED_AT_ONCE = {"vectors": {"short", "wide", "None"}, "counts": {"short", "wide", "NaN"}}
REFUSED_BY_TRAINING = {"vectors": {"NaN", "huge"}, "counts": {"negated", "zeros", "huge", "None"}}
# Each model's settings, and for each of its methods the arrays that it reads.
BOTH = {"vectors", "counts"}
MODELS = {
    "FastText": ({"bucket": 9, "loss": "both"}, {"predict": {"vectors"}, "update": BOTH}),
    "Doc2Vec": ({"architecture": "dm", "loss": "both"}, {"transform": BOTH, "update": BOTH}),
    "GloVe": ({}, {"update": BOTH}),
    "LSI": ({}, {"transform": {"vectors"}}),
    "LDA": ({}, {"transform": set()}),  # its word vectors are only a view of its topics
}


def outcome(model, method):
    result = getattr(model, method)("a b" if method == "predict" else LINES)
    return weights_of(model) if method == "update" else np.array(result).tobytes()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ["vectors", "counts"])
@pytest.mark.parametrize("replacement", REPLACEMENTS)
@pytest.mark.parametrize("kind", MODELS)
def test_a_replaced_array_is_used_or_refused(kind, name, replacement, tmp_path):
    settings, methods = MODELS[kind]
    model, untouched = (small(getattr(fastvec, kind), **settings) for _ in "12")
    new = REPLACEMENTS[replacement](getattr(model.wv, name))
    for method in methods.keys() - {"update"}:  # so that whatever it keeps is made from the old one
        outcome(model, method)

    is_accepted = replacement not in REFUSED_AT_ONCE[name]
    if is_accepted:
        setattr(model.wv, name, new)
    else:
        with pytest.raises(fastvec.SettingError):
            setattr(model.wv, name, new)
    model.save(tmp_path / "m.fv")
    loaded = fastvec.load(tmp_path / "m.fv")
    assert loaded.wv.index_to_key == model.wv.index_to_key
    for each in (model, loaded):
        expected = new if is_accepted else getattr(untouched.wv, name)
        np.testing.assert_array_equal(getattr(each.wv, name), expected)

    for method, arrays in methods.items():
        is_read, trains = is_accepted and name in arrays, method == "update" or kind == "Doc2Vec"
        is_unusable = trains and replacement in REFUSED_BY_TRAINING[name]
        refuses_nan = replacement == "NaN" and (method == "predict" or kind == "LSI")
        if is_read and (is_unusable or refuses_nan):
            with pytest.raises((fastvec.SettingError, fastvec.DivergenceError)):
                outcome(model, method)
        else:
            found = outcome(model, method)
            assert found == outcome(loaded, method)
            assert (found != outcome(untouched, method)) == is_read
    model.save(tmp_path / "m.fv")
    assert fastvec.load(tmp_path / "m.fv").wv.index_to_key == model.wv.index_to_key
