import os
import sys

import numpy as np
import pytest

import fastvec
from fastvec.formats.native import read_native, write_native
from tests.formats.fuzzing import TARGETS, cases, small


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_damaged_files_are_read_or_refused(target, tmp_path):
    results = list(cases(target, tmp_path, range(300)))
    assert {seed: repr(error) for seed, _, error in results if error} == {}
    assert any(was_read for _, was_read, _ in results)


@pytest.mark.parametrize(
    "target", ["judgements", "words", "columns", "parquet", "packed", "static"]
)
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_the_samples_are_sound_before_they_are_damaged(target, tmp_path):
    make_samples, _, read = TARGETS[target]
    for sample in make_samples(tmp_path):
        (path := tmp_path / "sound").write_bytes(sample)
        read(path)


@pytest.mark.skipif(sys.platform != "linux" or "ASAN_OPTIONS" in os.environ, reason="has no cap")
def test_a_reader_that_takes_gigabytes_is_at_fault(tmp_path, monkeypatch):
    greedy = lambda _: [b""], lambda data, _: data, lambda _: np.empty(2**31, np.uint8)
    monkeypatch.setitem(TARGETS, "gensim", greedy)
    [(_, _, error)] = cases("gensim", tmp_path, [0])
    assert isinstance(error, MemoryError)


@pytest.mark.parametrize(
    "damage", [(rb"\"utf-8\"", b"123456789"), (rb"_loss\": null", rb"_loss\": [{}]")]
)
def test_a_description_of_the_wrong_types_is_refused(damage, tmp_path):
    small(fastvec.FastText, bucket=9).save(path := tmp_path / "m.fv")
    path.write_bytes(path.read_bytes().replace(*damage))
    with pytest.raises(fastvec.FormatError, match=r"encoding|history"):
        fastvec.load(path)


def test_an_n_gram_of_a_word_past_the_vocabulary_is_refused(tmp_path):
    fastvec.NGramLM(order=2, smoothing="add-k").fit(["a b"]).save(name := str(tmp_path / "m.fv"))
    (file := read_native(name, verify=False)).tensors["2-grams.words"][:] = 2**32 - 1
    write_native(name, file)
    with pytest.raises(fastvec.FormatError, match="damaged"):
        fastvec.load(name).next_words("a")


@pytest.mark.parametrize("weight", [0.7, 2**64, 10**400], ids=["more", "past int64", "past floats"])
def test_a_mixture_whose_weights_do_not_add_up_is_refused(weight, tmp_path):
    model = fastvec.NGramLM(order=2, smoothing="add-k").fit(["a b"])
    fastvec.MixtureLM([model, model]).save(name := str(tmp_path / "m.fv"))
    (file := read_native(name, verify=False)).description["weights"][0] = weight
    write_native(name, file)
    with pytest.raises(fastvec.FormatError, match="damaged"):
        fastvec.load(name)
