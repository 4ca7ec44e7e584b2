import json
import shutil
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import items, limits
from benchmarks.__main__ import Run, main, summarize


def test_the_ratio_is_of_medians():
    times = {"fastvec": [1, 2, 9], "peer": [10, 30, 500]}
    runs = [Run("job", 2, tool, 1, each, 0, 0, None) for tool in times for each in times[tool]]
    assert [row["ratio"] for row in summarize(runs)] == [1, 15]


def test_each_recommender_finds_a_planted_aisle(write):
    """A customer buys one aisle's four items, the last of them later."""
    rows = (
        f"c{n}\t{n % 30}-{(n // 30 + k) % 4}\t{k // 3}\t{k // 3}"
        for n in range(600)
        for k in range(4)
    )
    result = CliRunner().invoke(items.main, ["scores", str(write("\n".join(rows))), "--rounds=1"])
    hit_rates = {
        row[1].strip(): row[2] for row in (x.split("|") for x in result.stdout.splitlines()[3:])
    }
    assert float(hit_rates.pop("the most popular items")) < 0.2
    assert len(hit_rates) >= 3 and min(map(float, hit_rates.values())) > 0.9


@pytest.mark.slow
def test_the_harness_runs_each_tool_and_scores_its_vectors(topic_lines, write, tmp_path):
    pytest.importorskip("gensim")
    corpus = write("\n".join(topic_lines * 10), "corpus.txt")
    pairs = write("".join(f"t{k}w0 t{k}w1 9\nt{k}w0 t{k + 1}w1 1\n" for k in range(7)), "pairs.txt")
    options = ["--job=cbow-100", "--rounds=1", f"--sets={pairs}", f"--json={tmp_path / 'r.json'}"]
    result = CliRunner().invoke(main, [str(corpus), *options], catch_exceptions=False)
    assert "| cbow-100 | 2 | gensim |" in result.stdout
    runs = json.loads((tmp_path / "r.json").read_text())["runs"]
    assert [run["tool"] for run in runs] == ["fastvec", "gensim"]
    for run in runs:
        assert run["words_per_second"] * run["seconds"] == pytest.approx(5 * 300_000)
        assert run["quality"] > 0.5

    chart, picture = pytest.importorskip("benchmarks.chart"), tmp_path / "chart.svg"
    CliRunner().invoke(chart.main, [str(tmp_path / "r.json"), "--job=cbow-100", f"-o{picture}"])
    assert "gensim" in picture.read_text()
    (point,) = chart.read_points([tmp_path / "r.json"], "cbow-100")["fastvec"]
    assert point == (5, runs[0]["seconds"], runs[0]["quality"])


@pytest.mark.slow
def test_single_calls_agree_with_gensims():
    """The script refuses to time a call whose answers differ."""
    pytest.importorskip("gensim")
    from benchmarks import calls

    arguments = ["look_ups", "subwords", "predictions", "--rounds=1", "--seconds=1e-9"]
    result = CliRunner().invoke(calls.main, arguments, catch_exceptions=False)
    assert result.exit_code == 0 and "| `predict_output_word`, 20,000 words |" in result.stdout


@pytest.mark.slow
def test_calls_on_one_text_agree_with_gensims(write):
    pytest.importorskip("gensim")
    from benchmarks import text_calls

    path = str(write("".join(f"w{k} {'new york' * (k < 20)}\n" for k in range(1000))))
    arguments = [path, path, "phrases", "--rounds=1", "--seconds=1e-9"]
    result = CliRunner().invoke(text_calls.main, arguments, catch_exceptions=False)
    assert result.exit_code == 0 and "| `frozen_phrases[tokens]` |" in result.stdout


@pytest.mark.skipif(not shutil.which("cc"), reason="the limits are measured by a C program")
def test_a_kernels_work_is_counted_from_its_settings(topics, monkeypatch):
    """Whatever the clock says, a word of CBOW has one prediction, and two rows and 5/8 to read."""
    monkeypatch.setattr(limits, "_FMA_ROUNDS", 1000)
    speed, gflops, _, _, millions, *_ = np.array(
        [*limits.measure("cbow-100", topics, 1, sample=0)]
    ).T
    assert np.median(gflops * 1e9 / speed) == pytest.approx(6 * 100 * 6, rel=0.01)
    assert np.median(millions * 1e6 / speed) == pytest.approx(2 + 5 / 8, rel=0.01)


@pytest.mark.slow
def test_serving_builds_an_index_and_compares_it_with_exact_search(topic_lines, write, tmp_path):
    pytest.importorskip("usearch")
    from benchmarks import serving

    corpus, path = str(write("\n".join(topic_lines))), str(tmp_path / "index.fv")
    run = partial(CliRunner().invoke, serving.main, catch_exceptions=False)
    assert "of 200 keys" in run(["build", corpus, path, "--vectors=200"]).stdout
    measured = run(["measure", path, "--queries=20", "--rounds=1"])
    assert "| `VectorIndex` | half | 1.000 |" in measured.stdout
