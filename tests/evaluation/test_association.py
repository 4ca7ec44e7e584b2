import json
import statistics
from itertools import combinations

import numpy as np
import pytest

import fastvec
from fastvec.evaluation import semantic_axis, weat

X, Y, A, B = ([f"w{row}" for row in range(start, start + 6)] for start in (0, 6, 12, 18))


def leaning(random, n=6):
    """X and A lie to one side, and Y and B to the other. Each list has n words."""
    vectors = random.normal(size=(4 * n, 12))
    vectors[:, 0] += np.repeat([0.5, -0.5, 2, -2], n)
    return fastvec.KeyedVectors([f"w{row}" for row in range(4 * n)], vectors)


def test_weat_follows_its_definition(wv):
    def s(word):
        return wv.similarity(word, A).mean(dtype=float) - wv.similarity(word, B).mean(dtype=float)

    scores, result = {word: s(word) for word in X + Y}, weat(wv, X, Y, A, B)
    ways = [2 * sum(some) - sum(scores.values()) for some in combinations(scores.values(), 6)]
    assert result.statistic == pytest.approx(ways[0], abs=1e-5)
    assert result.effect_size == pytest.approx(
        ways[0] / 6 / statistics.stdev(scores.values()), abs=1e-5
    )
    assert result.p_value == np.mean(np.array(ways) >= ways[0])
    assert result.associations == pytest.approx(scores, abs=1e-6)
    assert weat(wv, X, Y, A, B, permutations=900).p_value == pytest.approx(result.p_value, abs=0.05)
    assert weat(wv, Y, X, A, B).effect_size == pytest.approx(-result.effect_size)
    assert result.to_frame().low.tolist() == [result.interval[0]]


def test_intervals_cover_what_endless_lists_would_give():
    random = np.random.default_rng(0)
    many = leaning(random, 1500)
    x, y, a, b = np.reshape(many.index_to_key, (4, -1)).tolist()
    scores = (units := many.vectors / np.linalg.norm(many.vectors, axis=1)[:, None])[:3000] @ (
        axis := units[3000:4500].mean(axis=0) - units[4500:].mean(axis=0)
    )
    size, place = (
        (scores[:1500].mean() - scores[1500:].mean()) / scores.std(),
        scores[0] / np.linalg.norm(axis),
    )
    covered = []
    for _ in range(200):
        lists = [random.choice(each, 8, replace=False).tolist() for each in (x, y, a, b)]
        few = many.subset(["w0", *np.ravel(lists).tolist()])
        low, high = weat(few, *lists, permutations=1).interval
        least, most = semantic_axis(few, *lists[2:], ["w0"]).intervals["w0"]
        covered.append((low < size < high, least < place < most, high - low < 3.5))
    assert (np.mean(covered, axis=0) > 0.88).all()


def test_an_axis_scores_by_the_cosine_with_its_direction(wv):
    units = dict(zip(wv, wv.vectors / np.linalg.norm(wv.vectors, axis=1)[:, None], strict=True))
    axis = np.mean([units[w] for w in A], axis=0) - np.mean([units[w] for w in B[:3]], axis=0)
    frame = semantic_axis(wv, A, B[:3]).to_frame()
    assert len(frame) == len(wv) and frame.score.is_monotonic_decreasing
    assert frame.score.tolist() == pytest.approx(
        [wv.similarity(w, axis) for w in frame.word], abs=1e-5
    )
    assert ((frame.low < frame.score) & (frame.score < frame.high)).all()
    assert np.isnan(semantic_axis(wv, "w1", "w2", "w3").intervals["w3"]).all()


def test_runs_need_no_alignment_and_their_spread_widens_the_interval(wv):
    turned = fastvec.KeyedVectors(wv, wv.vectors[:, ::-1])
    assert weat([wv, turned], X, Y, A, B).interval == pytest.approx(weat(wv, X, Y, A, B).interval)
    runs = [leaning(np.random.default_rng(seed)) for seed in range(5)]
    each = [semantic_axis(run, "w12", "w18", "w0").scores["w0"] for run in runs]
    radius = 2.776445 * statistics.stdev(each)  # Student's t with four degrees of freedom
    expected = np.clip([np.mean(each) - radius, np.mean(each) + radius], -1, 1)
    assert semantic_axis(runs, "w12", "w18", "w0").intervals["w0"] == pytest.approx(tuple(expected))


def test_lists_as_people_give_them(wv, write):
    expected = weat(wv, X, Y, A, B).effect_size
    with pytest.warns(fastvec.FastvecWarning, match="passed over 1 word"):
        result = weat(wv, ", ".join(X), write("\r\n".join(Y)), [*A, "absent", A[0]], np.array(B))
    assert (result.effect_size, result.unknown) == (expected, ["absent"])
    with pytest.raises(fastvec.SettingError, match=r"no word of y.*with a Path"):
        weat(wv, X, "insects.txt", A, B)
    with pytest.raises(fastvec.SettingError, match="must not share words"):
        semantic_axis(wv, A, A[:1] + B)


def test_the_commands(wv, cli, write, tmp_path):
    wv.save(name := tmp_path / "v.fv")
    lists = "-x", ",".join(X), "-y", " ".join(Y), "-a", write("\n".join(A)), "-b", ",".join(B)
    report = json.loads(cli("weat", name, *lists, "--json", "-o", tmp_path / "w.csv")[1])
    assert report["effect_size"] == pytest.approx(weat(wv, X, Y, A, B).effect_size)
    assert (tmp_path / "w.csv").read_text().startswith("effect_size,low,high,p_value")
    poles = "--positive", "w1,w2", "--negative", "w3,w4"
    ranked = list(semantic_axis(wv, "w1 w2", "w3 w4").scores)
    out = cli("axis", name, *poles, "-n", 2, "-o", tmp_path / "a.csv")[1]
    assert [line.split()[0] for line in out.splitlines()] == ["word", *ranked[:2], *ranked[-2:]]
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 301
