import json

import pytest
from click.testing import CliRunner

from benchmarks.__main__ import Run, main, summarize


def test_the_ratio_is_of_medians():
    times = {"fastvec": [1, 2, 9], "peer": [10, 30, 500]}
    runs = [Run("job", 2, tool, 1, each, 0, 0, None) for tool in times for each in times[tool]]
    assert [row["ratio"] for row in summarize(runs)] == [1, 15]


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
