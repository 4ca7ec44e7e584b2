"""Saved corpora, memory budgets and limits, and full disks."""

import errno
import mmap
import os
import re
import subprocess
import sys
import tempfile
import tracemalloc

import numpy as np
import pytest
from kernel_cases import make_job
from reference import ORDER, hash64
from test_model_contract import MODELS, answers, every_model, models_with

import fastvec
from fastvec import Corpus, CountMatrix, NGramLM, _core, _counting, _text
from fastvec._base import memory
from fastvec.engine import matrix
from fastvec.models.glove import trainer as glove
from fastvec.models.language import counts
from fastvec.text import spool
from fastvec.text.settings import TextSettings
from fastvec.text.spool import NO_BUDGET, Budget
from fastvec.text.stream import StreamWriter


@every_model
@pytest.mark.filterwarnings("ignore:.*(discounts|the matrix has rank)")
def test_a_saved_corpus_trains_as_its_text_does(make, topic_lines, tmp_path):
    corpus = Corpus([*topic_lines[:300], [7, "red wine", 7] * 5], lowercase=True)
    corpus.save(tmp_path / "c.fv")
    assert answers(make().fit(tmp_path / "c.fv")) == answers(make().fit(corpus))


def test_the_corpus_command(cli, write, tmp_path):
    saved = tmp_path / "c.fv"
    assert cli("corpus", write("A b\n\nB"), "-o", saved, "--lowercase")[0] == 0
    assert list(Corpus(saved)) == list(fastvec.load(saved, verify=True)) == [["a", "b"], [], ["b"]]
    assert re.search(r"tokens +3", cli("info", saved)[1])
    assert (
        cli("train", "cbow", saved, "-o", tmp_path / "m.fv", "--min-count=1", "--sample=0")[0] == 0
    )
    assert fastvec.load_vectors(tmp_path / "m.fv").tokenize("A") == ["a"]
    for arguments, cause in [
        ((saved, "--tokenizer=words"), "cut another way"),
        ((saved, saved), "only source"),
        ((tmp_path / "m.fv",), "not a corpus"),
    ]:
        assert cause in cli("train", "cbow", *arguments, "-o", tmp_path / "x.fv")[2]


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_past_the_budget_ngram_counts_are_the_same_and_take_no_memory(monkeypatch):
    lines = np.random.default_rng(0).zipf(1.3, (20_000, 100)) % 30_000
    monkeypatch.setattr(counts, "_IDS_A_CALL", 1 << 16)
    monkeypatch.setattr(fastvec.models.language.lexicon, "_TOKENS_A_CALL", 1 << 16)
    models = [NGramLM(order=4, prune=[0, 0, 0, 1], workers=1) for _ in "12"]
    corpora = Corpus(lines), Corpus(lines, memory="1MB")
    free, bounded = (peak_bytes(lambda: m.fit(c)) for m, c in zip(models, corpora, strict=True))  # noqa: B023
    assert bounded < free / 3
    for levels in zip(*(model._learned.trie.levels for model in models), strict=True):
        assert all(map(np.array_equal, *levels))


def test_a_frequent_words_ngrams_take_no_memory_past_the_budget(monkeypatch):
    random = np.random.default_rng(0)
    lines = np.where(random.random((10_000, 100)) < 0.8, 0, random.integers(1, 20, (10_000, 100)))
    for name in ("_IDS_A_CALL", "_PLACES_A_RUN"):
        monkeypatch.setattr(counts, name, 1 << 12)
    monkeypatch.setattr(spool, "_ZEROS_A_WRITE", 1 << 12)
    text, n_places = lines.astype(np.uint32).ravel() + 3, np.count_nonzero(lines == 0)
    text[99::100] = counts.END
    orders = counts.count_ngrams(text, 23, 3, Budget(0, None), 1)
    next(orders)
    assert peak_bytes(lambda: list(orders)) < n_places


def test_numbered_documents_take_no_python_object_each(tmp_path):
    n_documents, path, run = 300_000, tmp_path / "model.fv", tmp_path / "run.fv"
    corpus = Corpus(["a b"] * n_documents)
    model = fastvec.Doc2Vec(vector_size=16, epochs=1, workers=1, sample=0)
    for work in (
        lambda: model.fit(corpus).save(path),
        lambda: model.update(["a b"]).save(path),
        lambda: fastvec.load(path).update(["a b"], checkpoint=run).save(path),
    ):
        assert peak_bytes(work) / n_documents < 4 * 16 + 45  # a list of ints alone takes 40
    assert fastvec.load(path).dv.index_to_key == list(range(n_documents + 2))


def test_glove_takes_the_memory_that_it_asks_for(monkeypatch, tmp_path):
    monkeypatch.setattr(matrix, "_BLOCK_FLOATS", 1 << 14)
    monkeypatch.setattr(spool, "_ZEROS_A_WRITE", 1 << 12)
    corpus = Corpus(np.arange(10_000).reshape(-1, 10), memory="1MB")
    model = fastvec.GloVe(vector_size=200, min_count=1, window=1, epochs=1, workers=1)
    needs, a_matrix = sum(glove._memory_needs(200, 10_000).values()), 4 * 200 * 10_000
    for work in [
        lambda: model.fit(corpus).save(tmp_path / "model.fv"),
        lambda: model.update(corpus),
        lambda: model.fit(corpus, checkpoint=tmp_path / "run.fv"),
    ]:
        assert 0 < (peak_bytes(work) - needs) / a_matrix < 0.6
    saved = fastvec.load(tmp_path / "run.fv", verify=True)
    for name in ("wv", "word_vectors", "context_vectors"):
        np.testing.assert_array_equal(getattr(model, name).vectors, getattr(saved, name).vectors)


@pytest.fixture
def long_ids():
    """2^32 + 1024 zeros, which take no memory until they are written."""
    try:
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | 0x4000  # MAP_NORESERVE
        return np.frombuffer(mmap.mmap(-1, 4 * (2**32 + 1024), flags), np.uint32)
    except (OSError, AttributeError):
        pytest.skip("this system will not map 16 GB")


def turn_of_chunk(seed, index, count):
    """The inverse of `reference.shuffled`, in the first epoch."""
    key, half = hash64(hash64(seed, 0), ORDER), ((count - 1).bit_length() + 1) // 2
    while True:
        for turn in reversed(range(4)):
            low, mixed = divmod(index, 2**half)
            index = (mixed ^ hash64(key, 4 * low + turn) % 2**half) << half | low
        if index < count:
            return index


def test_documents_past_two_to_the_32(long_ids):
    """Position 2^32 + k must not be taken for k, where there is only word 0."""
    long_ids[2**32 :] = np.tile([5, 9], 512)
    offsets = np.array([0, 2**32, 2**32 + 1024])
    assert _counting.copy_known(long_ids, offsets[1:], 6)[:-1].tolist() == [5] * 512
    assert _counting.count_documents(long_ids, offsets[1:], 24)[1].tolist() == [5, 9]

    job = make_job(16, "dbow with words", "negative", lengths=(9, 9), chunk_size=1024)
    job |= {"ids": long_ids, "offsets": offsets, "keep": np.array([0, 2**31], np.uint32)}
    before, native = job["inputs"][0].copy(), _core.Job(**job, isa=_core.ISAS[0])
    assert native.n_chunks == 2**22 + 1
    turn = turn_of_chunk(job["seed"], 2**22, native.n_chunks)
    native.new_worker().train(0, turn, turn + 1)
    assert (job["inputs"][0] != before).any(axis=1).nonzero()[0].tolist() == [5, 9]


def test_a_stream_counts_and_cuts_past_two_to_the_32():
    with StreamWriter(TextSettings(), NO_BUDGET) as writer:
        writer.n_tokens = 2**32
        writer.append(np.zeros(3, np.uint32), np.array([1, 3]))
        assert writer._spool.arrays()[1].tolist() == [0, 2**32 + 1, 2**32 + 3]
    totals = np.array([2**32 - 1], np.int64)
    _text.count_ids(np.zeros(2, np.uint32), totals, np.zeros(1, np.uint32), 1)
    assert totals.tolist() == [2**32 + 1]


@models_with("wv")
@pytest.mark.filterwarnings("ignore:.*the matrix has rank", "ignore:.*no known word")
def test_a_job_that_cannot_fit_is_refused_with_settings_that_do(make, topics, monkeypatch):
    name = "n_topics" if hasattr(make(), "n_topics") else "vector_size"
    limit = {fastvec.FastText: 900_000, fastvec.Doc2Vec: 250_000}.get(make.func, 99_000)
    monkeypatch.setattr(memory, "memory_limit", lambda: limit)
    with pytest.raises(MemoryError, match=r"needs at least .* for .* would fit") as refusal:
        make(**{name: 200}).fit(topics[:200])
    advised = dict(re.findall(r"(\w+)=(\d+)", str(refusal.value)))
    for name, value in advised.items():
        sizes = {each: 200 for each in ("n_topics", "vector_size") if hasattr(make(), each)}
        assert make(**sizes | {name: int(value)}).fit(topics[:200]).wv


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


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("stage", [lambda corpus: None, CountMatrix.cooccurrence, NGramLM().fit])
def test_a_full_disk_is_a_clear_error(topic_lines, stage, monkeypatch):
    corpus = Corpus(topic_lines, memory=0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: open("/dev/full", "r+b"))  # noqa: SIM115
    with pytest.raises(fastvec.FileError, match=r"temp_dir.*No space left") as error:
        stage(corpus)
        Corpus(topic_lines, memory=0)
    assert error.value.errno == errno.ENOSPC


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ZeroDivisionError])
def test_temporary_files_never_have_names(topic_lines, tmp_path, failure):
    def lines():
        yield from topic_lines * 20
        assert os.listdir(tmp_path) == []
        raise failure

    with pytest.raises(failure):
        MODELS["glove"]().fit(Corpus(lines(), memory=0, temp_dir=tmp_path))
    assert os.listdir(tmp_path) == []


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


def test_update_is_not_advised_to_change_what_it_cannot(topics, monkeypatch):
    model, more = MODELS["fasttext"]().fit(topics), [[f"new{n}"] * 5 for n in range(3000)]
    monkeypatch.setattr(memory, "memory_limit", lambda: 500_000)
    with pytest.raises(MemoryError, match=r"MB; max_vocab=367 would fit$"):
        model.update(more)
    monkeypatch.setattr(memory, "memory_limit", lambda: 100_000)
    with pytest.raises(MemoryError, match=r"can have 0.1 MB$"):
        model.update(topics)


def test_too_many_threads_are_a_clear_error(topics, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(fastvec.OutOfMemoryError, match="lower workers"):
        MODELS["skipgram"](workers=200).fit(topics)
