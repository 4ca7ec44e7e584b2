"""Processes and clusters give what one process gives, and a run may be stopped at any time."""

import http.server
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastvec
from tests.filtering.shards import (
    GOOD,
    LIMIT,
    ODD,
    files_in,
    json_lines,
    save,
    unpacked,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def crawl(tmp_path):
    """Two shards that are shared by batches, and some that go to a process whole."""
    texts = [GOOD, ODD, GOOD]
    save(tmp_path / "crawl/large.jsonl", json_lines(texts * 50) + "{\n")
    pq.write_table(pa.table({"text": texts * 300, "id": range(900)}), tmp_path / "crawl/a.parquet")
    for number, name in enumerate(["a.jsonl.zst", "b/a.jsonl.gz", "a.txt"]):
        save(tmp_path / "crawl" / name, GOOD if "txt" in name else json_lines(texts[number:]))
    return tmp_path / "crawl"


def contents(folder):
    return {
        name: pq.read_table(folder / name).to_pydict()
        if "parquet" in name
        else unpacked(folder / name)
        for name in files_in(folder)
        if not name.endswith(".done")
    }


def test_processes(summary, refusal, crawl, out, tmp_path, lm, small_batches, processes):
    fastvec.load(lm).save(arpa := tmp_path / "lm.arpa")
    arguments, models = (crawl, *LIMIT, "--skip-bad", "--workers"), ("--lm", arpa)
    alone = summary(*arguments, 1, models=models, output=tmp_path / "alone")
    assert (alone["kept"], alone["bad"]) == (704, 1)
    assert summary(*arguments, 2, models=models) == alone
    assert contents(out) == contents(tmp_path / "alone")
    assert "large.jsonl, line 151," in refusal(crawl, "--workers", 2, output=tmp_path / "strict")


def test_urls_are_always_done_again(summary, crawl, out, tmp_path):
    files = partial(http.server.SimpleHTTPRequestHandler, directory=crawl)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        names = "a.jsonl.zst", "a.parquet"
        urls = [f"http://127.0.0.1:{server.server_port}/{name}?key=1" for name in names]
        first = summary(*urls, *LIMIT, "--workers", 2)
        assert summary(*urls, *LIMIT, "--workers", 1) == first
        server.shutdown()
    summary(*(crawl / name for name in names), *LIMIT, output=tmp_path / "local")
    assert contents(out) == contents(tmp_path / "local")


def test_ray(summary, refusal, crawl, out, tmp_path, monkeypatch):
    ray = pytest.importorskip("ray")
    alone = summary(crawl, *LIMIT, "--skip-bad", output=tmp_path / "alone")
    with ray.init("local", num_cpus=2, include_dashboard=False, object_store_memory=100 * 2**20):
        monkeypatch.chdir(tmp_path)  # which the cluster's processes do not follow
        assert summary("crawl", *LIMIT, "--skip-bad", "--ray", "local", output="out") == alone
        assert "large.jsonl, line 151," in refusal(crawl, "--ray", "local", output="strict")
    assert contents(out) == contents(tmp_path / "alone")
    assert summary(crawl, *LIMIT, "--skip-bad")["done_before"] == 5
    assert "not pipes" in refusal("-", "--ray", "local", output="-")


@pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes and signals")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_run_that_is_stopped_in_a_shard(stop, summary, out, lm, tmp_path):
    os.mkfifo(shard := tmp_path / "a.jsonl")
    command = "-m", "fastvec", "filter", shard, "-o", out, "--lm", lm, "--workers", "2"
    with (
        subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE) as process,
        open(shard, "w") as pipe,
    ):
        while not any(each.stat().st_size for each in out.glob(".fastvec-*/draft")):
            pipe.write(json_lines([f"{GOOD} " * 40] * 1000))
            time.sleep(0.01)
        pipe.flush()
        process.send_signal(getattr(signal, stop))
        err = process.stderr.read()  # which ends only when the workers have ended too
    assert not (out / "a.jsonl").exists()
    if stop == "SIGINT":
        assert (process.returncode, err.strip(), files_in(out)) == (
            130,
            b"fastvec: interrupted",
            [],
        )
    shard.unlink()
    assert summary(save(shard, json_lines([GOOD])))["kept"] == 1
    assert files_in(out) == [".a.jsonl.done", "a.jsonl"]
