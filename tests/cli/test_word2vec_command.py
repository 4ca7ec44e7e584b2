import numpy as np
import pytest

import fastvec
from tests.measures import topic_purity


@pytest.fixture
def run(cli, topic_lines, write, tmp_path, monkeypatch):
    write("\n".join(topic_lines).encode() + b" caf\xe9" * 5 + b" rare\n", "text")
    monkeypatch.chdir(tmp_path)
    return lambda flags: cli(
        "word2vec", "-train", "text", "-size", 20, "-sample", 0, *flags.split()
    )


@pytest.mark.parametrize("flags", ["", "-binary 1 -cbow 0 -threads 1", "-hs 1 -negative 0 -iter 3"])
def test_vectors(run, flags, tmp_path):
    assert run(f"-output out.any -debug 0 {flags}") == (0, "", "")
    assert (
        b"\n</s> " in (data := (tmp_path / "out.any").read_bytes())[:12]
    ) and b"caf\xe9 " in data
    assert (len(data) < 98 * 90) == ("-binary" in flags)
    wv = fastvec.load_vectors("out.any")
    assert len(wv) == 98 and topic_purity(wv.subset(wv.index_to_key[1:97])) > 0.95


def test_a_vocabulary_is_saved_and_read(run, write, tmp_path):
    assert run("-save-vocab words")[0] == 0
    lines = (tmp_path / "words").read_bytes().splitlines()
    assert (lines[0], lines[-1], len(lines)) == (b"</s> 3000", b"caf\xe9 5", 98)
    write("\ufeff</s> 9\r\nt0w0 7\r\nt0w1\t8\r\nt0w2 4\r\nabsent 6\r\n\r\n", "words")
    assert run("-read-vocab words -output out")[0] == 0
    assert fastvec.load_vectors("out").index_to_key == ["</s>", "t0w1", "t0w0", "absent"]
    write("t0w0 many", "words")
    assert "line 1, is not a word and its count" in run("-read-vocab words -output out")[2]


def test_classes(run):
    assert run("-output classes -classes 10")[0] == 0
    words, classes = np.loadtxt("classes", str, encoding="latin-1").T
    assert len(words) == 98 and len(set(classes[np.char.startswith(words, "t3")])) <= 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "-output"),
        ("-output out -negative 0", "needs -hs 1"),
        ("-output out.zip -read-vocab missing", ".zip is only read"),  # before any input is read
        ("-save-vocab out.zip -read-vocab missing", ".zip is only read"),
        ("-output text", "also an input"),
        ("-output words -read-vocab words", "also an input"),
        ("-output out -save-vocab ./out", "different files"),
    ],
)
def test_mistakes(run, write, flags, cause):
    write("t0w0 9\n", "words")
    status, _, err = run(flags)
    assert status > 0 and cause in err
