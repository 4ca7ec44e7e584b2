"""A finished run is always kept, and no file of the user's is lost to an output."""

import errno
import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import fastvec

SMALL = "--min-count", "1", "--workers", "1"


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.fixture
def text(write, topic_lines):
    return write("\n".join(topic_lines[:200]))


def rescued_by(message):
    return re.search(r"safe in (\S+\.fv)", message)[1]


@pytest.mark.parametrize("key", ["new york", "\ud83d"])
@pytest.mark.parametrize(
    ("model", "output"),
    [
        *((model, "m.vec") for model in ("skipgram", "doc2vec", "glove", "svd", "lsi", "lda")),
        ("fasttext", "m.bin"),
        ("ngram", "m.arpa"),
    ],
)
def test_a_key_that_the_output_cannot_hold_is_refused_before_training(
    cli, write, tmp_path, model, output, key
):
    corpus = write(5 * (json.dumps({"text": ["in", key, "now"]}) + "\n"), "c.jsonl")
    status, _, err = cli("train", model, corpus, "--column", "text", "-o", tmp_path / output)
    assert status == 1 and "the key" in err
    assert "epoch" not in err and os.listdir(tmp_path) == ["c.jsonl"]


def test_such_a_key_does_no_harm_if_it_is_too_rare_to_be_kept(cli, write, tmp_path):
    rows = [["a", "b"]] * 5 + [["new york"]]
    corpus = write("\n".join(json.dumps({"t": row}) for row in rows), "c.jsonl")
    arguments = "--column", "t", "--sample", "0", "-o", tmp_path / "m.vec"
    assert cli("train", "cbow", corpus, *arguments)[0] == 0
    assert list(fastvec.load_vectors(tmp_path / "m.vec")) == ["a", "b"]


@pytest.mark.parametrize("model", ["lsi", "lda"])
def test_or_is_in_too_few_documents(cli, write, tmp_path, model):
    rows = [["a", "b"], ["b", "c"], ["a", "c"]] * 5 + [["a", *["new york"] * 20]] * 2
    corpus = write("\n".join(json.dumps({"t": row}) for row in rows), "c.jsonl")
    train = "train", model, corpus, "--column", "t", "--n-topics", 2, "-o", tmp_path / "m.vec"
    status, _, err = cli(*train, "--min-documents", 2)
    assert status == 1 and "'new york'" in err
    assert "epoch" not in err and os.listdir(tmp_path) == ["c.jsonl"]
    assert cli(*train, "--min-documents", 3, "--max-vocab", 2)[0] == 0
    assert list(fastvec.load_vectors(tmp_path / "m.vec")) == ["a", "b"]


def test_an_update_checks_the_old_keys_too(cli, skipgram, text, tmp_path):
    skipgram(min_count=1).fit([["t0w0", "new york"]] * 9).save(tmp_path / "m.fv")
    status, _, err = cli("update", tmp_path / "m.fv", text, "-o", tmp_path / "m.vec")
    assert status == 1 and "'new york'" in err and "epoch" not in err


@pytest.mark.parametrize("command", ["phrases", "corpus"])
def test_stop_words_are_an_input(cli, text, write, command):
    stopwords = write("t0w0\n", "s.txt" if command == "phrases" else "s.fv")
    status, _, err = cli(command, text, "--stopwords", stopwords, "-o", stopwords)
    assert status == 1 and "also an input" in err and stopwords.read_text() == "t0w0\n"


def test_so_is_a_vocabulary_and_a_file_under_another_name(cli, text, write, tmp_path):
    words = write("t0w0 9\nt0w1 1\n", "words")
    status, _, err = cli("word2vec", "-train", text, "-read-vocab", words, "-save-vocab", words)
    assert status == 1 and "also an input" in err
    os.link(text, tmp_path / "link.txt")
    assert "also an input" in cli("train", "cbow", text, "-o", tmp_path / "link.txt")[2]


def test_a_file_that_is_mounted_by_itself_is_written_in_place(cli, text, write, monkeypatch):
    output = write("old " * 10**5, "m.fv")
    monkeypatch.setattr(os, "replace", failing(errno.EBUSY))
    status, _, err = cli("train", "cbow", text, *SMALL, "-o", output)
    assert status == 0 and "in place" in err
    assert len(fastvec.load(output, verify=True).wv) == 96


def test_a_share_without_modes_takes_a_file(wv, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "chmod", failing(errno.EPERM))
    wv.save(tmp_path / "v.vec")
    assert list(fastvec.load_vectors(tmp_path / "v.vec")) == list(wv)


@pytest.mark.parametrize("command", ["train", "word2vec"])
def test_a_model_is_rescued_from_a_full_disk(cli, text, tmp_path, monkeypatch, command):
    def replace(draft, target, real=os.replace):
        (failing(errno.ENOSPC) if "full" in os.path.relpath(target) else real)(draft, target)

    (tmp_path / "full").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "replace", replace)
    train = ["cbow", text, "-o"] if command == "train" else ["-train", text, "-output"]
    status, _, err = cli(command, *train, "full/m.vec")
    assert status == 1 and "No space" in err and not os.listdir("full")
    assert len(fastvec.load_vectors(rescued_by(err))) == 96


def fastvec_command(*arguments, **streams):
    command = [sys.executable, "-m", "fastvec", *map(str, arguments)]
    return subprocess.run(command, check=False, timeout=120, **streams).returncode


@pytest.mark.parametrize("screen", ["closed pipe", "/dev/full", "none"])
def test_progress_that_cannot_be_shown_does_not_end_a_run(text, tmp_path, screen):
    if screen == "/dev/full" and not os.path.exists(screen):
        pytest.skip("needs /dev/full")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe, open(screen if "/" in screen else os.devnull, "wb") as file:
        streams = {"stderr": pipe if "pipe" in screen else file}
        if screen == "none":
            streams["preexec_fn"] = lambda: os.close(2)
        assert fastvec_command("train", "cbow", text, "-o", tmp_path / "m.fv", **streams) == 0
    assert len(fastvec.load(tmp_path / "m.fv").history) > 1


@pytest.mark.parametrize("is_terminal", [True, False])
def test_nor_does_a_bar(skipgram, topics, monkeypatch, is_terminal):
    class Broken:
        write = flush = failing(errno.ENOSPC)

    if is_terminal:
        Broken.isatty = lambda _: True
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", Broken())
        model = skipgram().fit(topics)
    assert len(model.history) == 3


def test_standard_output_is_appended_to(text, write):
    log = write("an earlier job\n", "job.log")
    with log.open("ab") as stream:
        flags = "-train", text, "-output", "/dev/stdout", "-size", 4, "-threads", 1
        assert fastvec_command("word2vec", *flags, stdout=stream) == 0
    lines = log.read_text().splitlines()
    assert lines[:2] == ["an earlier job", "97 4"] and len(lines) == 99


def test_a_name_that_promises_another_format_gets_a_warning(wv, tmp_path):
    with pytest.warns(fastvec.FastvecWarning, match=r"no \.csv; end the name in \.fv, .*\.vec"):
        wv.save(tmp_path / "v.csv")
    np.testing.assert_array_equal(fastvec.load(tmp_path / "v.csv").vectors, wv.vectors)


def test_an_update_checks_just_the_words_that_it_will_add(cli, skipgram, write, tmp_path):
    rows = [["a", "b"]] * 5 + [["a", "new york"]] * 3
    corpus = write("\n".join(json.dumps({"t": row}) for row in rows), "c.jsonl")
    update = "update", tmp_path / "m.fv", corpus, "--column", "t", "-o", tmp_path / "m.vec"
    skipgram(min_count=5).fit(rows).save(tmp_path / "m.fv")
    status, _, err = cli(*update)
    assert status == 1 and "'new york'" in err and "epoch" not in err
    skipgram(min_count=1, max_vocab=2).fit(rows).save(tmp_path / "m.fv")
    assert cli(*update)[0] == 0


def test_a_bin_file_warns_that_it_loses_lower_casing(tmp_path):
    corpus = fastvec.Corpus(["A b"] * 9, lowercase=True)
    model = fastvec.FastText(bucket=10, vector_size=4, sample=0).fit(corpus)
    with pytest.warns(fastvec.FastvecWarning, match="lower case"):
        model.save(tmp_path / "m.bin")
