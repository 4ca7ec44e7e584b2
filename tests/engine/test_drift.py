import copy

import numpy as np
import pytest

import fastvec


@pytest.fixture(scope="module")
def lines():
    """Words on a ring, each among its neighbours. Then other company for some, and a new word."""
    random = np.random.default_rng(0)
    old = (random.integers(0, 100, (1500, 1)) + random.integers(0, 8, (1500, 6))) % 100
    new = [[f"w{n}" for n in row] for row in random.integers(0, 60, (600, 6))]
    return [[f"w{n}" for n in row] for row in old], new + [["new", "w80", "w81", "w82"]] * 40


def share_kept(before, after):
    old, new = (wv.search(before, among=before.index_to_key) for wv in (before, after))
    return (
        np.mean([len(dict(a).keys() & dict(b).keys()) for a, b in zip(old, new, strict=True)]) / 10
    )


@pytest.mark.having("update")
def test_an_update_keeps_the_neighbours_that_it_is_asked_to(make, lines, tmp_path):
    old = make().fit(lines[0])
    if getattr(old, "loss", "negative") != "negative":
        with pytest.raises(fastvec.SettingError, match="loss='negative'"):
            old.update("never read.txt", keep_neighbours=0.9)
        return
    plain, held = (copy.copy(old).update(lines[1], keep_neighbours=x) for x in (0, 0.98))
    assert old.drift is None and plain.drift.step > held.drift.step
    assert share_kept(old.wv, plain.wv) < 0.98 <= share_kept(old.wv, held.wv) + 1e-9 < 0.995
    assert held.drift.neighbours_kept == pytest.approx(share_kept(old.wv, held.wv), abs=0.002)
    cosines = [
        fastvec.KeyedVectors([0, 1], [old.wv[w], held.wv[w]]).similarity(0, 1) for w in old.wv
    ]
    assert held.drift.cosine == pytest.approx(np.mean(cosines), abs=1e-4)
    assert 0 < held.drift.step < 1 and held.drift.n_added == 1
    np.testing.assert_array_equal(held.wv["new"], plain.wv["new"])

    held.save(tmp_path / "held.fv")
    loaded = fastvec.load(tmp_path / "held.fv")
    assert loaded.drift == held.drift
    loaded.alpha, loaded.min_alpha, loaded.epochs = 1e-8, None, 1  # the next one starts from there
    np.testing.assert_allclose(loaded.update(lines[1]).wv.vectors, held.wv.vectors, atol=1e-3)


@pytest.mark.parametrize("precision", ["float32", "int16"])
def test_items_are_held_back_by_default_and_new_ones_are_learned(lines, precision):
    old = fastvec.Item2Vec(vector_size=16, workers=1, precision=precision).fit(lines[0])
    model = copy.copy(old).update(lines[1])
    assert share_kept(old.wv, model.wv) >= 0.9 - 1e-9
    assert "new" in dict(model.recommend([["w80", "w81"]], 6)[0])
    for found in (model.recommend([["new"]], 4)[0], model.wv.most_similar("new", topn=4)):
        assert dict(found).keys() <= {f"w{n}" for n in range(75, 88)}


def test_a_new_word_starts_among_the_old_ones_of_its_own_documents(skipgram, lines):
    model = skipgram().fit(lines[0])
    start, model.alpha = model.wv[["w1", "w50", "w50"]].mean(axis=0), 1e-8
    model.update(
        ["w7", "w1 rare new", "w9", "new w50", "new w50 w99x"] * 2 + ["new"], keep_neighbours=0
    )
    np.testing.assert_allclose(model.wv["new"], start, atol=1e-5)


def test_the_ends_of_the_range(skipgram, lines):
    old = skipgram().fit(lines[0])
    plain, free, fixed = (copy.copy(old).update(lines[1], keep_neighbours=x) for x in (None, 0, 1))
    uses = free.wv.counts[:-1] - old.wv.counts
    steps = uses / (uses + 10**-0.5 * old.wv.counts)
    assert free.drift.step == pytest.approx(steps[uses > 0].mean())
    moved = old.wv.vectors + steps[:, None] * (plain.wv.vectors[:-1] - old.wv.vectors)
    rows = [old.wv.key_to_index[f"w{n}"] for n in range(60)]  # which never meet the new word
    np.testing.assert_allclose(free.wv.vectors[rows], moved[rows], atol=0.05)
    assert plain.drift is None and fixed.drift.step == 0
    np.testing.assert_array_equal(fixed.wv.vectors[:-1], old.wv.vectors)
    np.testing.assert_array_equal(fixed.context_vectors.vectors[:-1], old.context_vectors.vectors)
    with pytest.raises(fastvec.SettingError, match="keep_neighbours must be at most 1"):
        old.update("never read.txt", keep_neighbours=85)
