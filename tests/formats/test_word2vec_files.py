import gzip
import pickle
import struct
import zipfile

import numpy as np
import pytest

import fastvec
from fastvec import FormatError, KeyedVectors, load_vectors
from fastvec.formats import word2vec, word2vec_writing


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def contents(wv):
    return dict(zip(wv, wv.vectors.tolist(), strict=True))


@pytest.fixture(params=[3, 1 << 20], ids="blocks of {}".format, autouse=True)
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(word2vec, "_BLOCK_BYTES", request.param)
    monkeypatch.setattr(word2vec_writing, "_BLOCK_NUMBERS", request.param)


@pytest.mark.parametrize(
    "content",
    [
        b"2 2\na 1 2\nb 3 4\n",
        b"2 2\na 1.0 2e0 \nb +3. .4E1 ",
        b"a 1 2\r\nb 3 4\r\n\r\n",
        b"2 2\ra 1 2\rb 3 4\r",
        b"\xef\xbb\xbf2 2\r\na\t1\t2\r\n\r\n b  3  4\r\n",
        b"\xef\xbb\xbfa 1 2\nb 3 4\n",
        b"2 2\na " + floats(1, 2) + b"b " + floats(3, 4),
        b"2 2\na " + floats(1, 2) + b"\nb " + floats(3, 4) + b"\n",
    ],
)
def test_every_dialect_gives_the_same_vectors(content, write, tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("v", content)
    for path in (write(content, "v"), write(gzip.compress(content), "v.gz"), tmp_path / "v.zip"):
        assert contents(load_vectors(path)) == {"a": [1, 2], "b": [3, 4]}
        assert contents(load_vectors(path, limit=1)) == {"a": [1, 2]}


@pytest.mark.parametrize(
    "row", [b"\n \n \n\n  ", b"1 \n\x3f2 \n\x3f", b"\xcd\xcc\x8c?\xcd\xcc\x0c@"]
)
def test_binary_rows_may_hold_any_bytes(row, write):
    wv = load_vectors(write(b"2 2\nab " + row + b"cd " + floats(3, 4)))
    assert (list(wv), wv["ab"].tobytes()) == (["ab", "cd"], row)


def test_keys_that_look_like_white_space_or_hold_it(write):
    wv = load_vectors(write(b"4 2\na 1 2\n\xc2\x85 3 4\n\xc2\xa0 5 6\n. . . 7 8\n"))
    assert contents(wv) == {"a": [1, 2], "\x85": [3, 4], "\xa0": [5, 6], ". . .": [7, 8]}


@pytest.mark.parametrize("suffix", ["vec", "bin", "fv"])
def test_keys_that_are_not_utf8_keep_their_bytes(suffix, write, tmp_path):
    original = b"2 1\nx\xe4\xb8 1\ncaf\xe9 2\n"
    load_vectors(write(original)).save(tmp_path / f"middle.{suffix}")
    load_vectors(tmp_path / f"middle.{suffix}").save(tmp_path / "back.vec")
    assert (tmp_path / "back.vec").read_bytes() == original
    assert "café" in load_vectors(tmp_path / "back.vec", encoding="cp1252")


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.txt.gz", "v.bin.zst"])
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_every_float_survives_a_round_trip(name, tmp_path):
    bits = np.random.default_rng(0).integers(0, 2**32, (300, 100), np.uint32)
    values = np.nan_to_num(bits.view(np.float32))
    values[0, :8] = [0, -0.0, 1, 0.1, 1e-45, 3.4028235e38, 9999999, 1e-5]
    values[1] = 10.0 ** np.linspace(-8, 8, 100)
    values[2, :2] = np.inf, -np.inf
    KeyedVectors(map(str, range(300)), values).save(tmp_path / name)
    assert load_vectors(tmp_path / name).vectors.tobytes() == values.tobytes()


@pytest.mark.parametrize("style", ["%.6f", "%r", "%.18e", "%.40f", "%G"])
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_numbers_are_parsed_as_python_does(style, write):
    random = np.random.default_rng(0)
    values = random.normal(size=(50, 40)) * 10.0 ** random.integers(-30, 30, (50, 40))
    rows = [[style % value for value in row] for row in values.tolist()]
    wv = load_vectors(write("".join(f"k{at} {' '.join(row)}\n" for at, row in enumerate(rows))))
    np.testing.assert_array_equal(wv.vectors, np.array(rows, float).astype(np.float32))


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.bin.gz"])
def test_gensim_reads_ours_and_we_read_gensims(wv, name, tmp_path):
    path, binary = str(tmp_path / name), "bin" in name
    wv.save(path)
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        path, binary=binary
    )
    assert contents(wv) == dict(zip(theirs.index_to_key, theirs.vectors.tolist(), strict=True))
    theirs.save_word2vec_format(path, binary=binary)
    assert contents(load_vectors(path)) == contents(wv)


@pytest.mark.parametrize(
    "name",
    [
        "word2vec/euclidean_vectors.bin",
        "word2vec/lee_c_tool.bin",
        "word2vec/lee_c_tool.txt",
        "glove/test_glove.txt",
        "fasttext/lee_fasttext.vec",
    ],
)
def test_files_that_the_peers_wrote(data, name):
    path = data / "formats" / name
    theirs = pytest.importorskip("gensim.models").KeyedVectors.load_word2vec_format(
        path, binary=name.endswith("bin"), no_header="glove" in name
    )
    assert contents(load_vectors(path)) == dict(
        zip(theirs.index_to_key, theirs.vectors.tolist(), strict=True)
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"3 2\na 1 2\nb 3 4\n", "promises 3 vectors, but there are 2"),
        (b"1 2\na 1 2\nb 3 4\n", "promises 1 vectors, but there are 2"),
        (b"3 2\na 1 2\nb 3 4\nc 5", "record 3: expected 2 numbers"),
        (b"3 2\na " + floats(1, 2) + b"b " + floats(3, 4) + b"c \0\0\0", "record 3: the file ends"),
    ],
)
def test_a_file_cut_short_is_an_error_unless_asked_for(content, message, write):
    with pytest.raises(FormatError, match=f"{message}.*partial=True"):
        load_vectors(write(content))
    with pytest.warns(fastvec.FastvecWarning, match=message):
        assert contents(load_vectors(write(content), partial=True)) == {"a": [1, 2], "b": [3, 4]}


def test_vectors_that_are_not_numbers_are_pointed_out(write):
    with pytest.warns(fastvec.FastvecWarning, match="2 vector.*'a'"):
        wv = load_vectors(write(b"a nan 1\nb 1 2\nc 2 1\nd 1e99 0\n"))
    assert [key for key, _ in wv.most_similar("b")] == ["c"]
    with pytest.raises(fastvec.SettingError, match="'a'"):
        wv.most_similar("a")


def test_an_odd_first_key_does_not_make_text_binary(write):
    wv = load_vectors(write(b"2 3\nnew york 1 2 3\ncaf\xe9 4 5 6\n"), encoding="cp1252")
    assert contents(wv) == {"new york": [1, 2, 3], "café": [4, 5, 6]}


def test_gloves_uncounted_last_row_is_kept(write):
    assert list(load_vectors(write(b"1 2\na 1 2\n<unk> 3 4\n"))) == ["a", "<unk>"]


def test_a_repeated_key_keeps_its_first_vector(write):
    with pytest.warns(fastvec.FastvecWarning, match="'a'") as caught:
        assert contents(load_vectors(write(b"3 2\na 1 2\nb 3 4\na 5 6\n"))) == {
            "a": [1, 2],
            "b": [3, 4],
        }
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\n\n", "no vectors"),
        (b"999999999999 300\n", "999,999,999,999"),
        (b"2000000000 1000000\n", "but there are 0"),
        (b"a 1 2\nb 3 4 5\n", "record 2: expected 2 numbers after the key, but found 3"),
        (
            b"2 2\na .1 .2 .3\nb .3 .4 .5\n",
            "record 1: expected 2 numbers after the key, but found 3",
        ),
        (b"2 2\na .1\t.2\t.3\nb .3\t.4\t.5\n", "a vector has 2 numbers, but every row has more"),
        (b"a\tNA\t2\nb\t3\t4\n", "record 1: b'NA' is not a number"),
        (b"2 2\na\t1\t2\t3\nb\t3\t4\n", "record 1: expected 2 numbers after the key, but found 3"),
        (b"2 2\na\t.1 .2\nb\t0 .4 .5\n", "record 2: expected 2 numbers after the key, but found 3"),
        (b"a 1 2\nb 3\nc 4 5\n", "record 2: expected 2"),
        (b"2 2\na 1,5 2,5\nb 3 4\n", "'2,5' is not a number"),
        (b"a 1 2\nb 3 4c 5 6\n", "record 2: a word stands among the numbers"),
        (b"2 2\na 1\ncaf\xe9 3 4\n", "record 1: expected 2"),
        (b"once upon a time\n", "not a vector file"),
        (pickle.dumps({"a": 1}), "pickle"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "cut short"),
        (b"mmap lm http://kheafield.com/code", "KenLM"),
        (gzip.compress(b"a 1 2\n", mtime=0), r"add \.gz"),
        ("a 1 2\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_what_is_wrong_is_named(content, message, write):
    with pytest.raises(FormatError, match=message):
        load_vectors(write(content, "v"))


@pytest.mark.parametrize("keys", [["a", "red wine"], ["a", ""], ["a", "b\n"], ["12", 12]])
def test_a_key_that_cannot_be_written_is_named_first(keys, tmp_path):
    with pytest.raises(FormatError) as error:
        KeyedVectors(keys, np.eye(2)).save(tmp_path / "v.bin")
    assert repr(str(keys[1])) in str(error.value)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
@pytest.mark.parametrize("suffix", ["vec", "bin", "fv"])
def test_damaged_files_load_or_fail_cleanly(suffix, tmp_path, write):
    KeyedVectors(["a", "bé", 3], np.arange(6).reshape(3, 2) / 7).save(tmp_path / f"v.{suffix}")
    whole, random, n_refused = (tmp_path / f"v.{suffix}").read_bytes(), np.random.default_rng(0), 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.choice(list(b'09e-. \n\0\xff"'))
        try:
            wv = load_vectors(write(bytes(damaged), "damaged"))
            assert wv.vectors.shape == (len(wv.index_to_key), wv.vector_size)
        except FormatError:
            n_refused += 1
    assert n_refused > 10
