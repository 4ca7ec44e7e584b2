import json
from itertools import combinations

import numpy as np
import pytest

import fastvec
from fastvec.evaluation import stability

SMALL = {"model": fastvec.Word2Vec(vector_size=16, epochs=2, deterministic=True), "runs": 3}


def test_overlaps_are_those_of_each_pair_of_runs(wv):
    noise = np.random.default_rng(0).normal(size=(4, *wv.vectors.shape))
    runs = [fastvec.KeyedVectors(wv, wv.vectors + 0.3 * each) for each in noise]
    result = stability(runs, topn=5, restrict_vocab=100)
    for word in ("w0", "w57"):
        near = [dict(run.most_similar(word, topn=5, restrict_vocab=100)).keys() for run in runs]
        expected = np.mean([len(a & b) / 5 for a, b in combinations(near, 2)])
        assert result.overlaps[word] == pytest.approx(expected)
        assert set(result.sure_neighbours[word]) == set.intersection(*map(set, near))
    assert result.interval[0] < result.overlap < result.interval[1] < result.overlap + 0.05
    assert result.cosine == pytest.approx(1 / 1.09, abs=0.02)
    assert list(result.to_frame().word) == wv.index_to_key[:100]


def test_a_turned_copy_is_wholly_stable(wv):
    result = stability([wv, fastvec.KeyedVectors(wv, wv.vectors[:, ::-1])])
    assert (result.overlap, result.cosine) == pytest.approx((1, 1))
    assert np.isnan(result.interval).all()


def test_runs_differ_by_seed_and_by_documents_and_repeat(topics):
    seeds, drawn, again = (
        stability(topics, bootstrap=each, topn=11, workers=32, **SMALL)
        for each in (False, True, True)
    )
    assert seeds.overlap > 0.95  # the other eleven words of its topic
    assert not np.allclose(seeds.runs[0].vectors, seeds.runs[1].vectors)
    assert len({run.counts[0] for run in seeds.runs}) == 1
    assert len({tuple(run.counts) for run in drawn.runs}) == 3
    assert np.array_equal(drawn.wv.vectors, again.wv.vectors)
    assert "not trained" in repr(SMALL["model"])


def test_mistakes_are_named(wv):
    with pytest.raises(fastvec.SettingError, match="two or more"):
        stability(wv)
    with pytest.raises(fastvec.CorpusError, match="there is one"):
        stability(["a b c " * 50], bootstrap=True)


def test_the_command_saves_the_table_and_the_average(cli, write, topic_lines, tmp_path):
    outputs = "-o", tmp_path / "words.csv", "--average", tmp_path / "mean.fv"
    options = "--runs", 3, "-n", 11, "--model", "cbow", "--setting", "vector_size=16", "--json"
    status, out, err = cli("stability", write("\n".join(topic_lines)), *outputs, *options)
    assert status == 0 and json.loads(out)["overlap"] > 0.95, err
    assert (tmp_path / "words.csv").read_text().startswith("word,count,overlap,cosine,")
    assert fastvec.load_vectors(tmp_path / "mean.fv").vectors.shape == (96, 16)
