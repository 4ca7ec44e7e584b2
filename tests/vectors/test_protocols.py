"""A storage or an index that fastvec has never seen serves `KeyedVectors`."""

from dataclasses import replace

import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec._base.facade import inner, wrap
from fastvec.vectors.index import Index
from fastvec.vectors.storage import Storage


class Bytes(Storage):
    """A byte for each number. It refuses to be read whole, and gives "-key" the opposite row."""

    def __init__(self, wv):
        self.codes, self.rows = np.round(wv.vectors * 16).astype(np.int8), wv.key_to_index
        self.vector_size = wv.vector_size

    def __len__(self):
        return len(self.codes)

    def __getitem__(self, rows):
        return self.codes[rows] / np.float32(16)

    def whole(self):
        raise AssertionError("a query asked for all the rows at once")

    def tensors(self):
        return {"vectors": self[:]}

    def can_compose(self, key):
        return key[0] == "-" and key[1:] in self.rows

    def compose(self, key):
        return -self[self.rows[key[1:]]]


class EvenRows(Index):
    """Approximate: it never finds an odd row."""

    def search(self, among, queries, topn, excluded):
        rows, vectors = np.array(among.rows), among[:]
        scores = queries @ vectors.T / np.linalg.norm(vectors, axis=1)
        for each, barred in zip(scores, excluded, strict=True):
            each[(rows % 2 == 1) | np.isin(rows, list(barred))] = -np.inf
        best = np.argsort(-scores, axis=1)[:, :topn]
        scores = np.take_along_axis(scores, best, axis=1)
        return np.where(np.isinf(scores), -1, rows[best]), scores


def standing_on(wv, **parts):
    return wrap(KeyedVectors, replace(inner(wv), **parts))


@pytest.mark.parametrize(
    "query",
    [
        lambda wv: (len(wv), wv.vector_size, wv["w3"].tolist(), wv[["w4", "w1"]].tolist()),
        lambda wv: (wv.similarity("w1", "w2"), wv.doesnt_match("w1 w2 w3")),
        lambda wv: wv.most_similar(["w1", "w2"], ["w3"], restrict_vocab=99),
        lambda wv: wv.most_similar("w1", topn=None).tolist(),
        lambda wv: wv.most_similar_cosmul(["w1", "w2"], ["w3"]),
        lambda wv: wv.search(["w1", "w2"], 2, among=["w1", "w5", "w70", "w9"]),
        lambda wv: wv.mean_vectors(["w1 w2", "w3"], weighting="frequency").tolist(),
        lambda wv: wv.wmdistance("w1 w2", "w3 w4", method="relaxed"),
        lambda wv: wv.subset(["w9", "w2"]).vectors.tolist(),
    ],
)
def test_another_storage_answers_as_its_rows_would(query, wv):
    plain = KeyedVectors(wv.index_to_key, np.round(wv.vectors * 16) / 16, wv.counts)
    assert query(standing_on(wv, storage=Bytes(wv))) == query(plain)


def test_another_storage_composes_keys_and_is_saved(wv, tmp_path):
    coded = standing_on(wv, storage=Bytes(wv))
    assert "-w1" in coded and "-zzz" not in coded
    assert coded.similarity("-w1", "w1") == pytest.approx(-1)
    coded.save(tmp_path / "v.fv")
    np.testing.assert_array_equal(fastvec.load(tmp_path / "v.fv").vectors, coded[wv.index_to_key])


@pytest.mark.parametrize("restrict_vocab", [None, 9])
def test_another_index_finds_the_neighbours(wv, restrict_vocab):
    approximate, even = standing_on(wv, index=EvenRows()), wv.index_to_key[::2]
    options = {"topn": 6, "restrict_vocab": restrict_vocab}
    for found, (expected,) in [
        (approximate.most_similar("w2", **options), wv.search(["w2"], among=even, **options)),
        (
            approximate.search(["w1"], exclude=[["w4"]], among=list(wv)[3:20], **options)[0],
            wv.search(["w1"], among=even[3:10], **options),
        ),
    ]:
        assert found and found == [(key, pytest.approx(x, abs=1e-6)) for key, x in expected]
