"""What was read from a file stays as it was when `cp` writes another over it."""

import shutil

import numpy as np
import pytest

import fastvec

SIZES = {"small": (50, {}), "large": (300_000, {"mmap": False})}


@pytest.mark.parametrize(("bucket", "options"), SIZES.values(), ids=SIZES)
@pytest.mark.parametrize("suffix", ["fv", "bin"])
def test_a_model_outlives_its_file(bucket, options, suffix, tmp_path):
    old, new = tmp_path / f"old.{suffix}", tmp_path / f"new.{suffix}"
    settings = {"vector_size": 8, "bucket": bucket, "min_count": 1, "sample": 0, "workers": 1}
    for seed, path in ((1, new), (2, old)):
        (model := fastvec.FastText(seed=seed, **settings).fit(["tea jam"])).save(path)
    opened = fastvec.load(old, **options).wv, fastvec.load_vectors(old, **options)
    shutil.copyfile(new, old)
    for wv in opened:
        np.testing.assert_array_equal(wv[["tea", "teas"]], model.wv[["tea", "teas"]])


@pytest.mark.parametrize("options", [{}, {"mmap": False}])
def test_a_corpus_outlives_its_file(options, tmp_path, monkeypatch):
    if options:
        monkeypatch.setattr("fastvec.formats.mapping._SMALL_BYTES", 0)
    fastvec.Corpus(["a b a"]).save(tmp_path / "old.fv")
    fastvec.Corpus(["a a b"]).save(tmp_path / "new.fv")
    corpus = fastvec.load(tmp_path / "old.fv", **options)
    shutil.copyfile(tmp_path / "new.fv", tmp_path / "old.fv")
    assert list(corpus) == [["a", "b", "a"]]
