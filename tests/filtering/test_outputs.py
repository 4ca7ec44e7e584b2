"""Where shards go, what a second run does, and what is never replaced."""

import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastvec
from fastvec.errors import ClusterError
from fastvec.filtering.cluster import check_visible
from tests.filtering.shards import (
    GOOD,
    LIMIT,
    ODD,
    files_in,
    ids_in,
    json_lines,
    save,
    unpacked,
)


@pytest.fixture
def crawl(tmp_path):
    for name in ("a/1.jsonl.zst", "b/1.jsonl.zst"):
        save(tmp_path / "crawl" / name, json_lines([GOOD, ODD, ODD]))
    return tmp_path / "crawl"


def shards_in(folder):
    return [name for name in files_in(folder) if not name.endswith(".done")]


def test_places_are_kept_under_the_common_folder(summary, crawl, tmp_path):
    both = ["a/1.jsonl.zst", "b/1.jsonl.zst"]
    for number, (sources, names) in enumerate(
        [
            ([crawl / "a", crawl / "b", crawl / both[0]], both),
            ([crawl / each for each in both], both),
            ([crawl / "[a]" / "*.zst"], both[:1]),
            ([crawl / both[0]], ["1.jsonl.zst"]),
        ]
    ):
        assert summary(*sources, output=tmp_path / str(number))["shards"] == len(names)
        assert shards_in(tmp_path / str(number)) == names


def test_a_second_run_does_only_what_is_left(summary, crawl, out, lm, tmp_path):
    first, kept = summary(crawl, *LIMIT), (out / "a/1.jsonl.zst").stat()
    (out / "b/1.jsonl.zst").unlink()
    moved = shutil.copy(lm, tmp_path / "moved.fv")
    assert summary(crawl, *LIMIT, models=("--lm", moved)) == first | {"done_before": 1}
    assert os.path.samestat(kept, (out / "a/1.jsonl.zst").stat())
    assert ids_in(out / "b/1.jsonl.zst") == [0]


def test_a_failure_keeps_the_shards_that_were_done(summary, refusal, crawl, out):
    save(crawl / "c.jsonl", "{")
    refusal(crawl)
    assert shards_in(out) == ["a/1.jsonl.zst", "b/1.jsonl.zst"]
    save(crawl / "c.jsonl", json_lines([GOOD]))
    assert summary(crawl)["done_before"] == 2


def test_other_settings_are_not_passed_off_as_done(summary, refusal, crawl, out, lm, tmp_path):
    models = "--lm", shutil.copy(lm, tmp_path / "m.fv")
    summary(crawl, *LIMIT, models=models)
    assert "other settings (thresholds)" in refusal(crawl, models=models)
    assert "other settings (column)" in refusal(crawl, *LIMIT, "--column", "id", models=models)
    fastvec.NGramLM(smoothing="add-k", k=0.01).fit([ODD] * 9).save(models[1])
    assert "other settings (models)" in refusal(crawl, *LIMIT, models=models)
    assert ids_in(out / "a/1.jsonl.zst") == [0]
    assert summary(crawl, *LIMIT, "--overwrite", models=models)["done_before"] == 0
    assert ids_in(out / "a/1.jsonl.zst") == [1, 2]
    assert summary(crawl, *LIMIT, "--overwrite", models=models)["done_before"] == 2


def test_a_changed_input_or_output(summary, refusal, crawl, out):
    summary(crawl)
    os.utime(crawl / "a/1.jsonl.zst", (1, 1))
    assert "from another input" in refusal(crawl)
    assert summary(crawl, "--overwrite")["done_before"] == 1
    save(out / "b/1.jsonl.zst", "edited")
    assert "changed since" in refusal(crawl)
    assert unpacked(out / "b/1.jsonl.zst") == b"edited"


def test_shards_left_by_other_settings_are_pointed_out(summary, cli, crawl, out, lm):
    summary(crawl)
    shutil.rmtree(crawl / "b")
    status, _, err = cli("filter", crawl, "-o", out, "--lm", lm, *LIMIT, "--overwrite")
    assert status == 0 and f"other settings, as {out / 'b/1.jsonl.zst'}" in err


def test_a_file_of_the_users_is_not_replaced(refusal, crawl, out):
    save(out / "b/1.jsonl.zst", "mine")
    assert "no receipt" in refusal(crawl)
    assert files_in(out) == ["b/1.jsonl.zst"]
    save(crawl / "b/1.jsonl.zst", "{")
    refusal(crawl, "--overwrite")
    assert "no receipt" in refusal(crawl)
    assert unpacked(out / "b/1.jsonl.zst") == b"mine"


def test_an_input_is_never_replaced(refusal, crawl, lm, tmp_path):
    (tmp_path / "link").symlink_to(crawl)
    shard = crawl / "a/1.jsonl.zst"
    for source, output in (crawl, crawl), (crawl, tmp_path / "link"), (shard, shard), (shard, lm):
        assert "also an input" in refusal(source, "--overwrite", output=output)
    assert "both an input and" in refusal(crawl, "--overwrite", output=crawl / "a")


def test_the_output_may_lie_inside_the_input(summary, crawl):
    first = summary(crawl, output=crawl / "kept")
    assert summary(crawl, output=crawl / "kept") == first | {"done_before": 2}


def test_notes_beside_the_shards_are_passed_over(cli, crawl, out, lm):
    save(crawl / "README.md", GOOD)
    save(crawl / "_SUCCESS", "")
    status, _, err = cli("filter", crawl, "-o", out, "--lm", lm)
    assert status == 0 and "passed over 1 file(s)" in err and len(shards_in(out)) == 2


def test_only_the_summary(summary, crawl):
    pq.write_table(pa.table({"text": [GOOD, ODD]}), crawl / "c.parquet")
    assert summary(crawl, *LIMIT, output=os.devnull)["kept"] == 3


def test_outputs_that_cannot_be(refusal, crawl, tmp_path):
    assert "there are 2 shards" in refusal(crawl, output=tmp_path / "all.jsonl")
    assert "standard input has no name" in refusal("-")
    save(crawl / "a/1.txt.zst", GOOD)
    assert "2 shards would be written to" in refusal(crawl, "--to-jsonl")
    assert "cannot write" in refusal(crawl, output=crawl / "a/1.txt.zst" / "under")


def test_an_output_folder_that_only_a_clusters_machine_has(out):
    with pytest.raises(ClusterError, match="all the machines share"):
        check_visible(str(out / "a/1.jsonl"))
