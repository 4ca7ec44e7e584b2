import json

import numpy as np
import pytest

import fastvec


@pytest.fixture
def runs(wv):
    """Noisy copies, each turned its own way and with its keys in its own order."""
    random, copies = np.random.default_rng(0), []
    for _ in range(4):
        turn, order = np.linalg.qr(random.normal(size=(12, 12)))[0], random.permutation(300)
        vectors = (wv.vectors + random.normal(size=(300, 12))) @ turn
        copies.append(fastvec.KeyedVectors([f"w{row}" for row in order], vectors[order]))
    return copies


def units(space, keys):
    return space[keys] / np.linalg.norm(space[keys], axis=1, keepdims=True)


def test_all_agree_better_than_by_way_of_one_and_in_any_order(runs, wv):
    def fit(spaces):
        return np.square(sum(units(each, wv) for each in spaces)).sum()

    aligned = fastvec.align_all(runs)
    assert fit(aligned) > fit([fastvec.align(each, runs[0]).wv for each in runs]) * 1.001
    assert fit(aligned) == pytest.approx(fit(fastvec.align_all(runs[::-1])), rel=1e-5)
    assert np.array_equal(aligned[0].vectors, runs[0].vectors)
    assert aligned[2].similarity("w1", "w2") == pytest.approx(
        runs[2].similarity("w1", "w2"), abs=1e-5
    )
    two = fastvec.align_all(runs[:2])[1]
    assert two.vectors == pytest.approx(fastvec.align(runs[1], runs[0]).wv.vectors, abs=1e-4)


def test_the_average_is_nearer_to_the_truth_than_a_run(runs, wv):
    def cosine(space):
        return np.sum(units(fastvec.align(space, wv).wv, wv) * units(wv, wv), axis=1).mean()

    assert cosine(runs[0]) < 0.73 and cosine(fastvec.average(runs)) > 0.86


def test_a_word_of_some_spaces_keeps_its_vector_and_count(wv):
    mean = fastvec.average([wv.subset(wv.index_to_key[:200]), wv.subset(wv.index_to_key[100:])])
    assert mean.index_to_key == wv.index_to_key and np.array_equal(mean.counts, wv.counts)
    assert mean.vectors == pytest.approx(wv.vectors, abs=1e-4)


def test_spaces_that_cannot_be_aligned_are_refused(wv):
    for other, message in [
        (fastvec.KeyedVectors(wv, wv.vectors[:, :5]), "one vector size"),
        (fastvec.KeyedVectors(["x"], wv.vectors[:1]), "no word"),
        (fastvec.KeyedVectors(wv, wv.vectors * np.nan), "NaN"),
        ("run.fv", "must be KeyedVectors"),
    ]:
        with pytest.raises(fastvec.SettingError, match=message):
            fastvec.align_all([wv, other])


def test_centring_subtracts_the_mean_of_the_sound_rows():
    wv = fastvec.KeyedVectors(["a", "b", "c"], [[1, 2], [3, 6], [np.nan, 0]], [3, 2, 1])
    centred = wv.centred()
    assert centred.vectors[:2].tolist() == [[-1, -2], [1, 2]] and wv["a"].tolist() == [1, 2]
    assert centred.counts.tolist() == [3, 2, 1]


def test_the_commands(runs, cli, tmp_path):
    names = [tmp_path / f"{at}.fv" for at in range(4)]
    for run, name in zip(runs, names, strict=True):
        run.save(name)
    given = [*names[:2], "--also", names[2], "--also", names[3]]
    report = json.loads(cli("align", *given, "-o", tmp_path / "out", "--json")[1])
    assert [each["cosine"] for each in report] == pytest.approx([0.5] * 4, abs=0.05)
    saved = fastvec.load_vectors(tmp_path / "out" / "3.fv")
    assert saved.vectors == pytest.approx(fastvec.align_all(runs)[3].vectors)
    assert cli("average", *names, "--centre", "-o", tmp_path / "mean.fv")[0] == 0
    saved = fastvec.load_vectors(tmp_path / "mean.fv")
    assert saved.vectors == pytest.approx(fastvec.average(runs).centred().vectors)
    assert cli("align", *given, "-o", tmp_path)[0] == 1  # over its own inputs
    assert "needs a folder" in cli("align", *given)[2]
