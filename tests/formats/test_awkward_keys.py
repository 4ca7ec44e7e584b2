"""Whatever fastvec or gensim writes, fastvec reads back or refuses."""

import struct
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np
import pytest

from fastvec import FastvecWarning, FormatError, KeyedVectors, load_vectors
from fastvec.integrations.gensim import models

PIECES = [
    *("tea", "Route", "c", "new york", "é", "漢", "🙂", "<unk>", "</s>", "#", '"', ",", "\\"),
    *("9", "4", "1.5", "-", "1e3", "nan", "inf", "", " ", " ", " ", "  ", "\t", "\n", "\r"),
    *("\f", "\0", "\x1f", "\x85", "\xa0", "\ufeff", "\u2028"),
]


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def contents(wv):
    return dict(zip(wv, wv.vectors.tolist(), strict=True))


def drawn(seed, plain, widths):
    random = Random(seed)
    awkward = ["".join(random.choices(PIECES, k=random.randint(1, 3))) for _ in range(2)]
    keys = list(dict.fromkeys([*awkward[: random.randint(1, 2)], *plain]))
    random.shuffle(keys)
    vectors = np.random.default_rng(seed).normal(size=(len(keys), random.choice(widths)))
    return keys, np.float32(vectors.round() if random.random() < 0.2 else vectors)


def outcome(path, keys, vectors):
    with suppress(FormatError):
        assert list(contents(load_vectors(path)).items()) == list(
            zip(keys, vectors.tolist(), strict=True)
        )
        return "read"
    return "refused"


@pytest.mark.parametrize(("name", "header"), [("v.bin", True), ("v.vec", True), ("v.txt", False)])
def test_what_fastvec_writes_it_reads_back(name, header, tmp_path):
    outcomes = Counter()
    for seed in range(300):
        keys, vectors = drawn(seed, ["1", "jam"][: seed % 3], [1, 2, 20])
        with suppress(FormatError):
            KeyedVectors(keys, vectors).save(tmp_path / name, header=header)
            outcomes[outcome(tmp_path / name, keys, vectors)] += 1
    assert outcomes["read"] > 50 and not outcomes["refused"]


@pytest.mark.filterwarnings("ignore:some keys hold spaces")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("header", [True, False])
def test_so_does_the_adapter(dtype, header, tmp_path):
    n_spaced, names = 0, (tmp_path / "v", tmp_path / "counts")
    for seed in range(600):
        random = Random(seed)
        words = ["Web", "a", "9", "2.0", "2.0b", "-1", "nan", "", "\ufeff"]
        keys = [" ".join(random.choices(words, k=random.randint(1, 3))) for _ in range(3)]
        keys = list(dict.fromkeys(keys[: random.randint(1, 3)]))
        vectors = np.random.default_rng(seed).normal(size=(len(keys), random.choice([1, 2, 20])))
        ours = models.KeyedVectors(vectors.shape[1], dtype=dtype)
        ours.add_vectors(keys, vectors.round() if seed % 3 == 0 else vectors)
        ours.expandos["count"] = np.arange(len(keys), 0, -1) + 6
        try:
            ours.save_word2vec_format(*names, write_header=header)
        except FormatError:
            continue
        counts = None if keys[0].startswith("\ufeff") else names[1]
        back = models.KeyedVectors.load_word2vec_format(names[0], counts, datatype=dtype)
        assert (back.index_to_key, back.vectors.tolist()) == (keys, ours.vectors.tolist())
        assert not counts or back.expandos["count"].tolist() == ours.expandos["count"].tolist()
        n_spaced += any(" " in key for key in keys)
    assert n_spaced > 200


@pytest.mark.parametrize(
    ("key", "text"), [("(1, 2)", "(1, 2) 1 2\na 3 4\n"), ("Web 2.0", "Web 2.0\t1 2\na\t3 4\n")]
)
def test_tabs_are_written_only_where_a_key_holds_a_number(key, text, tmp_path):
    (ours := models.KeyedVectors(2)).add_vectors([key, "a"], [[1, 2], [3, 4]])
    with pytest.warns(FastvecWarning, match="hold spaces"):
        ours.save_word2vec_format(tmp_path / "v", write_header=False)
    assert (tmp_path / "v").read_text() == text


@pytest.mark.filterwarnings("ignore:.*took those as part of the keys")
@pytest.mark.parametrize(("binary", "header"), [(True, True), (False, True), (False, False)])
def test_what_gensim_writes_is_read_back_or_refused(binary, header, tmp_path):
    gensim, outcomes, path = pytest.importorskip("gensim.models"), Counter(), tmp_path / "v"
    for seed in range(500):
        keys, vectors = drawn(seed, ["a", "jam", "Oak", "12"], [8, 20, 100] + [1, 2] * (not binary))
        if not binary and any(key.lstrip(" \t")[:1] in ("\n", "\r") for key in keys):
            continue  # the very bytes of a file with a blank line
        if not header and keys[0].startswith("\ufeff"):
            continue  # and of one with a byte order mark
        theirs = gensim.KeyedVectors(vectors.shape[1])
        theirs.add_vectors(keys, vectors)
        theirs.expandos["count"] = np.arange(len(keys), 0, -1)
        theirs.save_word2vec_format(str(path), binary=binary, write_header=header)
        # White space round a key is taken for layout, unless the key needs it.
        bare = [key.lstrip("\r\n") if binary else key.strip(" \t") for key in keys]
        pairs = zip(keys, bare, strict=True)
        expected = [word if word and bare.count(word) == 1 else key for key, word in pairs]
        outcomes[outcome(path, expected, vectors)] += 1
    assert outcomes["read"] > outcomes["refused"] > 0


@pytest.mark.parametrize("key", ["vitamin c", "big cat", "new york city", " ", " the", "a "])
@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_binary_key_with_a_space_is_refused_by_name(key, end, write):
    rows = [b"tea " + floats(1, 2), key.encode() + b" " + floats(3, 4), b"jam " + floats(5, 6)]
    for options in ({}, {"partial": True}, {"limit": 2}):
        with pytest.raises(FormatError, match=f"record 2: the key {key!r} holds a space"):
            load_vectors(write(b"3 2\n" + end.join(rows) + end), **options)


@pytest.mark.parametrize("width", [1, 2, 20])
def test_sound_binary_rows_are_not_taken_for_slips(width, write):
    vectors = np.random.default_rng(0).normal(size=(20_000, width)).astype(np.float32)
    rows = [b"W%d %b" % (number, row.tobytes()) for number, row in enumerate(vectors)]
    found = load_vectors(write(b"%d %d\n" % vectors.shape + b"".join(rows)))
    np.testing.assert_array_equal(found.vectors, vectors)


@pytest.mark.parametrize("width", [2, 8, 300])
def test_nor_are_the_tiny_shares_of_a_topic_model(width, write):
    vectors = np.random.default_rng(0).dirichlet([0.01] * width, 5000).astype(np.float32)
    rows = [b"w%d %b" % (number, row.tobytes()) for number, row in enumerate(vectors)]
    found = load_vectors(write(b"%d %d\n" % vectors.shape + b"".join(rows)))
    np.testing.assert_array_equal(found.vectors, vectors)


def test_a_slip_shows_against_the_files_other_numbers(write):
    """Out of step, this row is two numbers of about 5e5 and 5e-10, and the next key is `@?jam`."""
    rows = [b"w%d %b" % (number, floats(0.5, -1 / (number + 1))) for number in range(40)]
    rows += [b"vitamin c \1I@?\0010@?", b"jam " + floats(1, 2)]
    with pytest.raises(FormatError, match="record 41: the key 'vitamin c'"):
        load_vectors(write(b"42 2\n" + b"".join(rows)))


@pytest.mark.parametrize("key", [" ", "", "Pier 4 Cafe", "Route 9", "1 2", " tea", "tea "])
@pytest.mark.parametrize("first", [True, False])
def test_under_a_header_the_key_is_what_is_left(key, first, write):
    rows = ["tea 1.0 2.0\n", f"{key} 3.0 4.0\n"][:: -1 if first else 1]
    assert contents(load_vectors(write("2 2\n" + "".join(rows)))) == {"tea": [1, 2], key: [3, 4]}


@pytest.mark.parametrize("row", ["b 3 4 5", "b 0 0.5 0", "b -3 0.5 0.25", "b nan 0.5 0.25"])
def test_a_number_that_may_be_a_stray_is_pointed_out(row, write):
    key = row.rsplit(" ", 2)[0]
    with pytest.warns(FastvecWarning, match=f"1 row.* have more.*'{key}' of record 2"):
        assert list(load_vectors(write(f"2 2\na 1 2\n{row}\n"))) == ["a", key]


@pytest.mark.parametrize("end", ["", "\n"])
@pytest.mark.parametrize("text", ["Route 9\t1\t2", "Route 9\t1.0\t2.0\nPier 4\t3.0\t4.0"])
def test_a_tab_ends_a_key_though_all_end_in_numbers(text, end, write):
    with pytest.warns(FastvecWarning, match="every row has more"):
        assert contents(load_vectors(write(text + end)))["Route 9"] == [1, 2]
    assert contents(load_vectors(write("Route 9\t1 2" + end))) == {"Route 9": [1, 2]}


def test_whole_numbers_on_both_sides_of_the_tab_are_pointed_out(write):
    with pytest.warns(FastvecWarning, match="'a 1' as the start of its vector"):
        wv = load_vectors(write("a 1\t2\t3\nb 4\t5\t6\n"))
    assert contents(wv) == {"a": [1, 2, 3], "b": [4, 5, 6]}


@pytest.mark.parametrize(("key", "gap"), [("Web 2.0", " "), ("a", "\t")])
def test_a_first_row_may_be_longer_than_the_files_head(key, gap, write):
    wv = load_vectors(write(key + "\t" + gap.join(["0.25"] * 20_000) + "\n"))
    assert contents(wv) == {key: [0.25] * 20_000}


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_tab_ends_a_key(gap, write):
    wv = load_vectors(write(f"Route 9\t1{gap}2\nPier 4 Cafe\t3{gap}4\n"))
    assert contents(wv) == {"Route 9": [1, 2], "Pier 4 Cafe": [3, 4]}


@pytest.mark.parametrize(
    "text",
    [
        "a   1.5 2\nbee 3.5 4\nc   5.5 6\n",
        "  a 1.5 2\nbee 3.5 4\n  c 5.5 6\n",
        "a  1.5 2\nbee  3.5 4\nc  5.5 6\n",
        "a  1.5  2\nbee 3.5 4\nc 5.5 6\n",
        "a 1.5\t2\nbee 3.5\t4\nc 5.5\t6\n",
    ],
)
def test_blanks_that_lay_out_columns_are_no_part_of_a_key(text, write):
    assert contents(load_vectors(write(text))) == {"a": [1.5, 2], "bee": [3.5, 4], "c": [5.5, 6]}


@pytest.mark.parametrize("header", ["", "4 2\n"])
@pytest.mark.parametrize("layout", ["{:10} ", "{:>10} ", "{} \t", "{}  ", " {} "])
@pytest.mark.parametrize("n_plain", [0, 3])
def test_padding_and_stray_blanks_are_dropped(header, layout, n_plain, write):
    keys = ["the", "internationally", "été", "a"]
    starts = [f"{key} " if at < n_plain else layout.format(key) for at, key in enumerate(keys)]
    assert list(load_vectors(write(header + "".join(f"{s}0.1 0.2\n" for s in starts)))) == keys


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize(
    "row",
    [
        *("b 0.3 0.4 0.5", "b 1e-05 0.4 0.5", "b 0.3 0.4 c 0.1 0.3", "b 0.3 0.4c 0.1 0.3"),
        *("b 0 0.4c 0.1 0.3", "b 3 4 c 1 3", "b 3 4 5 6"),
    ],
)
def test_a_damaged_row_under_a_header_is_refused(row, partial, write):
    with pytest.raises(FormatError, match=r"record 2: .*is a line end lost"):
        load_vectors(write(f"{2 + partial} 2\na 0.1 0.2\n{row}\n"), partial=partial)


def test_a_tab_lets_a_key_hold_a_fraction(write):
    assert list(load_vectors(write("2 2\na\t1 2\nWeb 2.0\t3 4\n"))) == ["a", "Web 2.0"]


@pytest.mark.parametrize("at", range(3))
def test_a_stray_newline_is_no_part_of_a_binary_key(at, write):
    rows = [key + floats(1, 2) for key in (b"a ", b"b ", b"c ")]
    rows.insert(at, b"\n")
    assert list(load_vectors(write(b"3 2\n" + b"".join(rows)))) == ["a", "b", "c"]


@pytest.mark.parametrize("firsts", [["0.5"], ["-1", "4"], ["0.5", "0"], ["1e-05", "0.5"]])
def test_a_space_may_end_the_key_and_tabs_part_the_numbers(firsts, write):
    rows = dict(zip("ab", firsts, strict=False))
    wv = load_vectors(write("".join(f"{key} {first}\t2\t3\n" for key, first in rows.items())))
    assert contents(wv) == {key: [np.float32(first), 2, 3] for key, first in rows.items()}


@pytest.mark.parametrize(
    "text", ["2 2\ntopic 1 .5 1\ntopic 2 .25 1\n", "topic 1\t.5\t1\ntopic 2\t.25\t1\n"]
)
def test_a_width_that_may_be_too_narrow_is_pointed_out(text, write):
    with pytest.warns(FastvecWarning, match="every row has more"):
        wv = load_vectors(write(text))
    assert contents(wv) == {"topic 1": [0.5, 1], "topic 2": [0.25, 1]}


def test_a_first_row_that_looks_like_a_header_is_not_written(tmp_path):
    with pytest.raises(FormatError, match="keep the header"):
        KeyedVectors(["1", "a"], [[1], [5]]).save(tmp_path / "v.txt", header=False)
