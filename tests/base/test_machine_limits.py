"""Jobs that need more memory or threads than the machine has."""

import os
import re
import subprocess
import sys

import pytest

import fastvec
from fastvec._base import machine

# By command, the bytes that 200 numbers a word do not fit in.
LIMITS = {"fasttext": 900_000, "doc2vec": 250_000} | dict.fromkeys(
    ["skipgram", "cbow", "glove", "svd", "lsi", "lda", "nnlm", "node2vec"], 99_000
)


@pytest.mark.having("wv")
@pytest.mark.filterwarnings("ignore:.*the matrix has rank", "ignore:.*no known word")
def test_a_job_that_cannot_fit_is_refused_with_settings_that_do(make, topics, monkeypatch):
    name = "n_topics" if hasattr(make(), "n_topics") else "vector_size"
    if (limit := LIMITS.get(make.command)) is None:
        pytest.skip("no limit is listed for this model")
    monkeypatch.setattr(machine, "memory_limit", lambda: limit)
    with pytest.raises(MemoryError, match=r"needs at least .* for .* would fit") as refusal:
        make(**{name: 200}).fit(topics[:200])
    advised = dict(re.findall(r"(\w+)=(\d+)", str(refusal.value)))
    for name, value in advised.items():
        sizes = {each: 200 for each in ("n_topics", "vector_size") if hasattr(make(), each)}
        assert make(**sizes | {name: int(value)}).fit(topics[:200]).wv


@pytest.mark.slow
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer reserves terabytes")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train fasttext text.txt -o m.fv --bucket 2000000000", "bucket="),
        ("train lda text.txt -o m.fv --n-topics 65536", "n_topics="),
        ("train skipgram text.txt -o m.fv --vector-size 100000", "vector_size="),
        ("train skipgram text.txt -o m.fv --vector-size 100001", "at most 100,000"),
        ("train ngram text.txt -o m.fv --order 33", "at most 32"),
        ("train skipgram one-token.txt -o m.fv", "no white space"),
        ("info huge.vec", "999,999,999,999"),
    ],
)
def test_limits_are_refused_under_a_memory_cap(arguments, cause, write, tmp_path):
    write("\n".join(" ".join([f"w{word}"] * 5) for word in range(9000)), "text.txt")
    write("999999999999 300\n", "huge.vec")
    if "one-token" in arguments:
        write(b"a" * 70_000_000, "one-token.txt")
    command = f"ulimit -v 2000000; exec {sys.executable} -m fastvec {arguments}"
    done = subprocess.run(
        ["sh", "-c", command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 1 and cause in done.stderr.splitlines()[-1], done.stderr


@pytest.mark.slow
@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="the sanitizer reserves terabytes")
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what is in use")
def test_the_advice_fits_beside_what_the_process_holds(write, tmp_path):
    write("one two three four\n" * 50, "text.txt")
    script = """
import mmap, re, resource, fastvec
held, make = mmap.mmap(-1, 2**30), fastvec.FastText
in_use = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
resource.setrlimit(resource.RLIMIT_AS, (in_use + 400 * 2**20, -1))
try:
    make(workers=1, sample=0).fit("text.txt")
except fastvec.OutOfMemoryError as error:
    bucket = int(re.search(r"bucket=(\\d+)", str(error))[1])
print(len(make(workers=1, sample=0, bucket=bucket).fit("text.txt").wv))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"4"], done.stderr


def test_update_is_not_advised_to_change_what_it_cannot(cases, topics, monkeypatch):
    model, more = cases["fasttext"]().fit(topics), [[f"new{n}"] * 5 for n in range(3000)]
    monkeypatch.setattr(machine, "memory_limit", lambda: 500_000)
    with pytest.raises(MemoryError, match=r"MB; max_vocab=367 would fit$"):
        model.update(more)
    monkeypatch.setattr(machine, "memory_limit", lambda: 100_000)
    with pytest.raises(MemoryError, match=r"can have 0.1 MB$"):
        model.update(topics)


def test_too_many_threads_are_a_clear_error(skipgram, topics, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(fastvec.OutOfMemoryError, match="lower workers"):
        skipgram(workers=200).fit(topics)
