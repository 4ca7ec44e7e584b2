import bz2
import gzip
import io
import lzma
import mmap
import re
import tarfile
import threading
import zipfile
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import smart_open

import fastvec
from fastvec import Corpus
from fastvec._base.facade import inner
from fastvec.text import blocks, reader

CLEAN = b"a b c\n\nb c\nc\n"
DOCUMENTS = [["a", "b", "c"], [], ["b", "c"], ["c"]]


@pytest.fixture(params=[1, 7, 1 << 20], ids="blocks of {}".format)
def any_block_size(request, monkeypatch):
    for module in (blocks, reader):
        monkeypatch.setattr(module, "BLOCK_BYTES", request.param)
    monkeypatch.setattr(blocks, "BLOCK_TOKENS", request.param)


def test_words_fall_by_count_and_ties_go_by_first_occurrence():
    corpus = Corpus(["z y x x", "w y"])
    assert corpus.vocabulary.words == ["y", "x", "z", "w"]
    assert corpus.vocabulary.counts.tolist() == [2, 2, 1, 1]
    assert (corpus.n_tokens, corpus.n_documents) == (6, 2)


@pytest.mark.parametrize("seed", range(4))
def test_the_scanner_agrees_with_python(seed, write, any_block_size, monkeypatch):
    monkeypatch.setattr(reader, "MAX_CACHED_PIECES", 50 * seed)
    random = np.random.default_rng(seed)
    parts = [*"ab\x01\x1fé漢\x85\xa0  \t\n\r\v\f\0", "\r\n", "abcdefg", "abcdefgh", "x" * 17]
    text = "".join(parts[at] for at in random.integers(0, len(parts), 2000)) + "end"
    expected = [re.findall("[^ \t\v\f\0]+", line) for line in re.split("\r\n|\r|\n", text)]
    corpus = Corpus(write(text), workers=seed + 1)
    assert list(corpus) == expected
    counted = Counter(word for line in expected for word in line).most_common()
    assert list(zip(corpus.vocabulary.words, corpus.vocabulary.counts, strict=True)) == counted


def test_many_long_words_that_share_their_ends_stay_apart():
    words = [f"same-start-{number}-same-end" for number in range(30_000)]
    assert Corpus([" ".join(words)] * 2).vocabulary.words == words


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(b"\n", b"\r\n"),
        CLEAN.replace(b"\n", b"\r"),
        CLEAN.replace(b" ", b"\t \0"),
        b"\xef\xbb\xbf" + CLEAN,
        b"\xef\xbb\xbf " + CLEAN,
        CLEAN[:-1],
    ],
)
@pytest.mark.parametrize(
    "tokenizer", ["whitespace", "words", lambda text: re.findall(r"[^\s\0]+", text)]
)
def test_line_ends_and_marks_change_nothing(content, tokenizer, write, any_block_size):
    assert list(Corpus(write(content), tokenizer=tokenizer)) == DOCUMENTS


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_compressed_files(module, write):
    name = {gzip: "a.gz", bz2: "a.bz2", lzma: "a.XZ"}[module]
    assert list(Corpus(write(module.compress(CLEAN), name))) == DOCUMENTS
    with pytest.raises(fastvec.FormatError, match="name does not say"):
        Corpus(write(module.compress(CLEAN), "unnamed"))
    with pytest.raises(fastvec.FileError, match=name):
        Corpus(write(module.compress(CLEAN * 99)[:-9], name))


def test_zstd(tmp_path):
    with smart_open.open(tmp_path / "a.zst", "wb") as file:
        file.write(CLEAN)
    assert list(Corpus(tmp_path / "a.zst")) == DOCUMENTS


def test_a_zip_must_hold_one_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("text8", CLEAN)
        archive.writestr("__MACOSX/._text8", b"\0\5")
    assert list(Corpus(tmp_path / "a.zip")) == DOCUMENTS
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("more", CLEAN)
    with pytest.raises(fastvec.FormatError, match="archive of 2 files"):
        Corpus(tmp_path / "a.zip")


def test_a_tar_archive_is_not_read_as_text(tmp_path, write):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(write(CLEAN), "text")
    with pytest.raises(fastvec.FormatError, match="tar archive"):
        Corpus(tmp_path / "a.tar.gz")


def test_folders_globs_and_lists_of_paths(tmp_path, write):
    files = [write("a b c\n\n", "1.txt"), write("b c", "2.txt"), write("c", "3/deep.txt")]
    write(b"\xff", ".DS_Store")
    for source in (tmp_path, str(tmp_path), f"{tmp_path}/**/*.txt", files, iter(files)):
        assert list(Corpus(source)) == DOCUMENTS


def test_a_name_that_looks_like_a_glob_is_first_a_name(write):
    assert list(Corpus(write(CLEAN, "notes [1].txt"))) == DOCUMENTS


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN)))
    assert list(Corpus("-")) == DOCUMENTS


def test_a_url(write, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = write(gzip.compress(CLEAN), "a.txt.gz").parent
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            assert list(Corpus(f"http://127.0.0.1:{server.server_port}/a.txt.gz")) == DOCUMENTS
            with pytest.raises(fastvec.FileError, match="404"):
                Corpus(f"http://127.0.0.1:{server.server_port}/gone.txt")
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "documents",
    [
        DOCUMENTS,
        ["a b\nc", "", "b\r\nc\n", "c"],
        [("a", "b", "c"), None, "b c", np.array(["c"])],
        ["a b c", float("nan"), b"b c", ["", "c"]],
    ],
)
def test_an_item_is_one_document(documents, any_block_size):
    assert list(Corpus(documents)) == list(Corpus(each for each in documents)) == DOCUMENTS


def test_a_generator_may_reuse_its_list():
    def documents(buffer):
        for document in DOCUMENTS:
            buffer[:] = document
            yield buffer

    assert list(Corpus(documents([]))) == DOCUMENTS


def test_given_tokens_are_normalised_but_never_split():
    settings = {"lowercase": True, "stopwords": ["The"]}
    expected = [["new york", "a-b"]]
    assert list(Corpus([["the", "New York", "a-b"]], tokenizer="words", **settings)) == expected
    assert (
        list(Corpus(["THE|New York|a-b"], tokenizer=lambda text: text.split("|"), **settings))
        == expected
    )


def test_integers_stay_integers():
    words = Corpus([np.array([7, 7, 0]), [0, 7, "7"]]).vocabulary.words
    assert words == [7, 0, "7"] and type(words[0]) is int


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Café, cafe\u0301!", ["café", "café"]),
        ("ΟΔΟΣ.Α οδος", ["οδος", "α", "οδος"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ("x\xa0y—z_1 ❤\ufe0f hy\xadphen", ["x", "y", "z_1", "hyphen"]),
        ("a.b.c.d.e.f.g.h", list("abcdefgh")),
    ],
)
def test_the_words_tokenizer(text, expected):
    corpus = Corpus([text], tokenizer="words", lowercase=True)
    assert list(corpus) == [expected]
    assert inner(corpus).text_settings.tokenize(text) == expected


def test_a_stop_word_that_the_tokenizer_would_cut():
    corpus = Corpus(
        ["Don't, don the T-shirt"], tokenizer="words", lowercase=True, stopwords=["don't"]
    )
    assert list(corpus) == [["don", "the", "t", "shirt"]]


def test_reserved_words_are_ordinary():
    assert Corpus(["<unk> </s> <s>"]).vocabulary.words == ["<unk>", "</s>", "<s>"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("tokenizer", ["whitespace", str.split])
def test_another_encoding_must_be_named(encoding, tokenizer, write, any_block_size):
    path = write("a\r\ncafé “b”\r\n".encode(encoding), "windows.txt")
    assert list(Corpus(path, encoding=encoding, tokenizer=tokenizer)) == [["a"], ["café", "“b”"]]
    with pytest.raises(fastvec.CorpusError, match=r"windows\.txt.*encoding="):
        Corpus(path, tokenizer=tokenizer)


@pytest.mark.parametrize("reading", [{}, {"tokenizer": str.split}, {"column": 0}])
def test_utf16_is_not_passed_over_as_bad_bytes(write, reading):
    with pytest.raises(fastvec.CorpusError, match="is UTF-16 text"):
        Corpus(write("some words".encode("utf-16")), errors="ignore", **reading)


def test_a_bad_byte_is_located_or_passed_over(write, any_block_size):
    files = [write("x\n" * 5, "good.txt"), write(b"a\n\nb c\xff \xff\n", "bad.txt")]
    with pytest.raises(fastvec.CorpusError, match=r"bad\.txt, line 3,"):
        Corpus(files)
    assert list(Corpus(files[1], errors="ignore")) == [["a"], [], ["b", "c"]]


def test_lines_and_tokens_of_any_length(write):
    corpus = Corpus(write("a bb " * 600_000 + "c" * 3_000_000))
    assert (corpus.n_documents, corpus.n_tokens) == (1, 1_200_001)
    assert len(corpus.vocabulary.words[2]) == 3_000_000


@pytest.mark.parametrize("memory", [0, 100, "2 kB"])
def test_ids_spill_past_the_budget(memory, topic_lines, topics, tmp_path):
    spilled = Corpus(topic_lines, memory=memory, temp_dir=tmp_path)
    assert isinstance(inner(spilled).ids.base.obj, mmap.mmap)
    assert list(spilled) == list(topics)
    assert list(tmp_path.iterdir()) == []
    assert Corpus([""], memory=0).n_tokens == 0


@pytest.mark.parametrize(
    ("indices", "chosen"),
    [(slice(2, None), [2, 3]), ([3, 0, -1], [3, 0, 3]), (np.arange(4) < 2, [0, 1]), ([], [])],
)
def test_a_sample_is_counted_afresh(indices, chosen):
    sample, expected = Corpus(DOCUMENTS)[indices], Corpus([DOCUMENTS[at] for at in chosen])
    assert list(sample) == list(expected)
    assert sample.vocabulary.words == expected.vocabulary.words


def test_file_names_given_as_texts_draw_a_warning(write):
    with pytest.warns(fastvec.FastvecWarning, match="file's name") as caught:
        Corpus([str(write("a", "a.txt")), str(write("b", "b.txt"))])
    assert caught[0].filename == __file__


def test_a_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="gone"):
        Corpus(tmp_path / "gone*.txt")


@pytest.mark.parametrize(
    "source", [3, None, {"name": "a b"}, b"a b", [1, 2], [[1.5]], [[["a"]]], [{"text": "a"}]]
)
def test_what_is_not_a_corpus(source):
    with pytest.raises(fastvec.CorpusError):
        Corpus(source)


@pytest.mark.parametrize(
    "setting",
    [
        {"tokenizer": "spaces"},
        {"lowercase": "no"},
        {"stopwords": "the"},
        {"encoding": "nope"},
        {"errors": "nope"},
        {"workers": 0},
        {"memory": "lots"},
        {"temp_dir": "no/such/folder"},
    ],
)
def test_bad_settings_are_named_before_any_reading(setting):
    unread = iter(["a b"])
    with pytest.raises(fastvec.FastvecError, match=next(iter(setting))):
        Corpus(unread, **setting)
    assert list(unread) == ["a b"]
