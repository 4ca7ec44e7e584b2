"""Tables and the projector's folder, as other programs read them."""

import csv
import os
import re

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import fastvec
from fastvec import FastvecWarning, FileError, FormatError, KeyedVectors, SettingError
from fastvec.formats import table_writing
from fastvec.formats.table_writing import check_table_output, write_table

AWKWARD = ["nan", "null", "007", "", " ", 'a"b', "a,b", "a;b", "a\tb", "a\nb", "a\rb", "é中", "'s"]
FORMULAS = ["=1+1", "+a", "-lrb-", "@SUM(A1)", "\t=1", "\r=1", " =1", "\uff1d1", "'=1+1", "''-"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def vectors_for(keys, counts=None):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(len(keys), 3)) * 10.0 ** random.integers(-9, 9, (len(keys), 3))
    return KeyedVectors(keys, numbers, counts)


def read(name):
    if name.endswith(".parquet"):
        return pd.read_parquet(name)
    mark = "\t" if ".tsv" in name else ","
    return pd.read_csv(name, sep=mark, dtype={"key": str}, keep_default_na=False)


def text_of(name):
    with open(name, encoding="utf-8", newline="") as file:
        return file.read()


@pytest.mark.parametrize("name", ["v.csv", "V.CSV", "v.tsv", "v.csv.gz", "v.parquet"])
def test_a_table_holds_every_key_and_digit(name, monkeypatch):
    monkeypatch.setattr(table_writing, "_CELLS_A_BLOCK", 16)
    monkeypatch.setattr(table_writing, "_CELLS_A_ROW_GROUP", 16)
    (wv := vectors_for(AWKWARD)).export(name)
    frame = read(name).set_index("key")
    assert list(frame) == ["dim0", "dim1", "dim2"] and list(frame.index) == AWKWARD
    np.testing.assert_array_equal(KeyedVectors(frame.index, frame).vectors, wv.vectors)
    with pytest.raises(FormatError, match="is a table, as export writes"):
        fastvec.load_vectors(name)


@pytest.mark.parametrize("name", ["v.csv", "v.tsv"])
def test_a_formula_stays_text(name):
    vectors_for(FORMULAS).export(name, columns={"=head": FORMULAS})
    frame = read(name)
    assert list(frame["key"]) == list(frame["'=head"]) == ["'" + key for key in FORMULAS]


def test_parquet_keeps_formulas_and_types():
    vectors_for(FORMULAS).export("v.parquet")
    table = pq.read_table("v.parquet")
    assert table["key"].to_pylist() == FORMULAS and table["dim0"].type == "float"


@pytest.mark.parametrize(
    ("keys", "expected"), [([3, -1], [3, -1]), ([3, "a"], ["3", "a"]), ([2**70], [str(2**70)])]
)
def test_a_parquet_column_has_one_type(keys, expected):
    vectors_for(keys).export("v.parquet")
    assert pq.read_table("v.parquet")["key"].to_pylist() == expected


def test_a_csv_tells_texts_from_numbers_and_excel_of_its_encoding():
    KeyedVectors(["007", -7], [[0.5, -1], [np.nan, 2]]).export("v.csv")
    assert text_of("v.csv") == 'key,dim0,dim1\n"007",0.5,-1\n-7,,2\n'
    KeyedVectors(["é"], [[1]]).export("v.csv")
    assert text_of("v.csv") == '\ufeffkey,dim0\n"é",1\n'


def test_keys_that_are_spelt_alike_are_refused():
    with pytest.raises(FormatError, match="7 and '7'"):
        vectors_for(["7", 7]).export("v.csv")
    assert not os.listdir()


@pytest.mark.parametrize("name", ["v.csv", "v.parquet"])
def test_bytes_that_were_not_utf8_are_escaped(name):
    with pytest.warns(FastvecWarning, match="2 text.* not valid UTF-8"):
        vectors_for(["a\udce4", "\ud83d"]).export(name)
    assert list(read(name)["key"]) == [r"a\xe4", r"\ud83d"]


@pytest.mark.parametrize("dtype", ["float16", "int8"])
def test_narrow_vectors_are_exported_as_they_are_read(wv, dtype):
    wv.save("v.fv", dtype=dtype)
    fastvec.load_vectors("v.fv").export("v.parquet")
    np.testing.assert_array_equal(read("v.parquet").iloc[:, 1:], fastvec.load("v.fv").vectors)


@pytest.mark.parametrize("name", ["v.csv", "v.parquet"])
def test_no_vectors_leave_the_headings(name):
    vectors_for([]).export(name)
    assert read(name).shape == (0, 4)


def test_further_columns_go_by_position_or_by_key():
    columns = {
        "listed": ["x", "y"],
        "mapped": {"b": "z"},
        "series": pd.Series(["x", None], index=[5, 3]),
        "indexed": pd.Series({"b": "y", "a": "x"}),
    }
    vectors_for(["a", "b"]).export("v.csv", columns=columns)
    expected = [["a", "x", "", "x", "x"], ["b", "y", "z", "", "y"]]
    assert read("v.csv").iloc[:, :5].to_numpy().tolist() == expected
    with pytest.warns(FastvecWarning, match="none of the keys"):
        vectors_for([1]).export("v.csv", columns={"title": {"1": "x"}})


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["x", "y"], "each heading a list"),
        ({"title": "xy"}, "each heading a list"),
        ({"title": ["x"]}, "1 cells for 2 keys"),
        ({"key": ["x", "y"]}, "taken"),
        ({"title": pd.Series(["x", "y"], index=[1, 0])}, "by position"),
    ],
)
def test_columns_that_do_not_fit_are_refused(columns, message):
    with pytest.raises(SettingError, match=message):
        vectors_for([0, 1]).export("v.csv", columns=columns)


def test_any_kind_of_cell():
    columns = {
        "n": [1, None],
        "x": np.array([0.1, np.nan]),
        "is": np.array([True, False]),
        "near": [("=a", "b"), []],
        "word": np.array(["-a", "b"]),
    }
    write_table("t.csv", columns)
    assert text_of("t.csv") == 'n,x,is,near,word\n1,0.1,True,"\'=a b","\'-a"\n,,False,"","b"\n'
    write_table("t.parquet", columns)
    first = {"n": 1, "x": 0.1, "is": True, "near": ["=a", "b"], "word": "-a"}
    assert pq.read_table("t.parquet").to_pylist()[0] == first
    write_table("t.tsv", {"only": [None, "a"]})
    assert list(csv.reader(text_of("t.tsv").splitlines())) == [["only"], [""], ["a"]]


@pytest.mark.parametrize("name", ["v.xlsx", "v", "v.csv.zip", "v.parquet.gz", "missing/v.csv"])
def test_a_name_that_cannot_be_written_is_refused(name):
    with pytest.raises((FormatError, FileError), match="cannot write"):
        check_table_output(name)


@pytest.mark.parametrize("name", ["v.csv", "v.tsv", "v.parquet"])
def test_save_under_a_tables_name_still_loads(wv, name):
    with pytest.warns(FastvecWarning, match=r"wv\.export"):
        wv.save(name)
    np.testing.assert_array_equal(fastvec.load_vectors(name).counts, wv.counts)


def projected(folder):
    """By the projector's rules: blank lines are skipped; one column has no header."""
    config = dict(re.findall(r'(\w+): "(.*)"', text_of(f"{folder}/projector_config.pbtxt")))
    lines = text_of(f"{folder}/{config['metadata_path']}").split("\n")
    rows = [line.split("\t") for line in lines if line.replace("\ufeff", "").strip()]
    headings = rows.pop(0) if len(rows[0]) > 1 else None
    vectors = np.loadtxt(f"{folder}/{config['tensor_path']}", np.float32, delimiter="\t")
    return headings, rows, vectors


@pytest.mark.parametrize("has_counts", [False, True])
def test_the_projector_gets_a_label_for_each_point(has_counts):
    keys = ["a\tb", "c\r\nd", "", " ", "\xa0", "\ufeff", '"é', "-lrb-", 7]
    labels = [r"a\tb", r"c\r\nd", "''", "' '", r"'\xa0'", r"'\ufeff'", '"é', "-lrb-", "7"]
    (wv := vectors_for(keys, [5] * 9 if has_counts else None)).export("shown", projector=True)
    headings, rows, vectors = projected("shown")
    assert headings == (["key", "count"] if has_counts else None)
    assert rows == [[label, *["5"] * has_counts] for label in labels]
    np.testing.assert_array_equal(vectors, wv.vectors)


def test_the_projector_takes_clusters_and_replaces_its_files(wv):
    vectors_for(["a"]).export("shown/", projector=True)
    wv.export("shown", projector=True, columns={"cluster": (clusters := wv.cluster(3))})
    headings, rows, _ = projected("shown")
    assert headings == ["key", "cluster", "count"] and len(os.listdir("shown")) == 3
    assert {key: int(cluster) for key, cluster, _ in rows} == clusters


def test_what_the_projector_cannot_take_is_refused(wv, write):
    with pytest.raises(SettingError, match="'b' holds NaN"):
        KeyedVectors(["a", "b"], [[1, 2], [np.nan, 1]]).export("shown", projector=True)
    with pytest.raises(SettingError, match="no vectors"):
        vectors_for([]).export("shown", projector=True)
    with pytest.raises(FileError, match="cannot write"):
        wv.export("missing/shown", projector=True)
    assert not os.listdir()
    with pytest.raises(FileError, match="needs a folder"):
        wv.export(write("x"), projector=True)


def test_convert_exports(cli, topic_lines):
    (model := fastvec.LSI(n_topics=4).fit(topic_lines[:50])).save("m.fv")
    assert cli("convert", "m.fv", "v.csv", "--limit", 5)[0] == 0
    assert list(read("v.csv")["key"]) == model.wv.index_to_key[:5]
    assert cli("convert", "m.fv", "d.parquet", "--documents")[0] == 0
    np.testing.assert_array_equal(read("d.parquet").set_index("key"), model.dv.vectors)
    assert cli("convert", "m.fv", "shown", "--projector")[0] == 0
    np.testing.assert_array_equal(projected("shown")[2], model.wv.vectors)
    assert ".csv, .tsv or .parquet" in cli("convert", "m.fv", "v.xlsx")[2]
    status, _, err = cli("convert", "m.fv", "w.csv", "--dtype", "int8")
    assert status and "--dtype is for" in err and not os.path.exists("w.csv")
