import csv
import gzip
import http.server
import io
import json
import re
import threading
import zipfile
from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastvec
from fastvec import Corpus

TEXTS = ['"So", she said; café', "", "two\nlines", '5" nail', "12", ""]
TOKENS = [text.split() for text in TEXTS]


def delimited(delimiter, line_end="\r\n", **options):
    table = io.StringIO(newline="")
    rows = [["id", "Text", "x"], *([n, text, "y"] for n, text in enumerate(TEXTS))]
    csv.writer(table, delimiter=delimiter, lineterminator=line_end, **options).writerows(rows)
    return table.getvalue()


JSON_LINES = "\n".join(json.dumps({"id": 1} | ({"text": each} if each else {})) for each in TEXTS)


@pytest.mark.parametrize(
    ("name", "content", "encoding"),
    [
        ("t.csv", delimited(","), "utf-8"),
        ("t.csv", "\ufeff" + delimited(";") + "\r\n\r\n", "utf-8"),
        ("t.csv", "sep=|\n" + delimited("|", "\n", quoting=csv.QUOTE_ALL), "cp1252"),
        ("t.txt", delimited("\t"), "utf-16"),
        ("t.tsv.gz", delimited("\t", "\n"), "utf-8"),
        ("t.csv", "Reviews, 2024\n\n" + delimited(";"), "utf-8"),
        ("t.csv", "Reviews,,\n# by a, b\n,,\n" + delimited(","), "utf-8"),
        ("t.jsonl", JSON_LINES, "utf-8"),
        ("t.json", "\ufeff" + JSON_LINES.replace("\n", "\r\n") + "\r\n\r\n", "utf-8"),
    ],
)
def test_rows_are_documents(write, name, content, encoding):
    data = content.encode(encoding)
    path = write(gzip.compress(data) if name.endswith(".gz") else data, name)
    assert list(Corpus(path, column="text", encoding=encoding)) == TOKENS


def test_parquet_and_data_frames(tmp_path):
    table = pd.DataFrame({"text": [each or None for each in TEXTS], "tokens": TOKENS})
    table.to_parquet(path := tmp_path / "t.parquet")
    for source in (table, path):
        assert (
            list(Corpus(source, column="text")) == list(Corpus(source, column="tokens")) == TOKENS
        )
        with pytest.raises(fastvec.CorpusError, match="column="):
            Corpus(source)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(fastvec.CorpusError, match="damaged"):
        Corpus(path, column="text")


def test_tabs_without_a_header_or_quoting(write):
    path = write('a\t"open only\nb\t"So" he said\nc\n\nd\t' + "x " * 99_999, "t.tsv")
    expected = [['"open', "only"], ['"So"', "he", "said"], [], [], ["x"] * 99_999]
    with pytest.warns(fastvec.FastvecWarning, match="line 3, has 1 cell"):
        assert list(Corpus(path, column=1)) == list(Corpus(path, column=-1)) == expected


@pytest.mark.parametrize(
    ("name", "content", "column", "texts"),
    [
        ("t.tsv", "a, b\nc, d\n", 0, ["a, b", "c, d"]),
        ("t.tsv", "\n1\ta\n", 1, ["", "a"]),
        ("t.tsv", '1\t"a\n2\tb\n3\tc"\n', 1, ['"a', "b", 'c"']),
        ("t.tsv", '1\t"a\nb"\t0\n', 1, ["a b"]),
        ("t.csv", "1,a\tb\n2,c\n", 1, ["a b", "c"]),
        ("t.csv", "a, b;1\nc;2\n", 0, ["a, b", "c"]),
        ("t.csv", '"a\nb";1\nc;2\n', 0, ["a b", "c"]),
        pytest.param("t.csv", '1,"' + "a\n" * 200 + '"\n', -1, ["a " * 200], id="long first row"),
        ("t.csv", "price, net;text\n1,5;a\n", "text", ["a"]),
        ("t.csv", "1,2020,1,a; b\n" * 4 + "2,2020,1,c\n", -1, ["a; b"] * 4 + ["c"]),
        ("t.csv", "1,the film,Comedy|Drama\n" * 2, 1, ["the film"] * 2),
        ("t.csv", "1,5;a\n2,5;b\n", 1, ["a", "b"]),
        ("t.csv", "1|a, b\n2|c, d\n", 1, ["a, b", "c, d"]),
        ("t.txt", "text\na, b\n", "text", ["a, b"]),
    ],
)
def test_marks_in_a_text_do_not_cut_it(write, name, content, column, texts):
    assert list(Corpus(write(content, name), column=column)) == [text.split() for text in texts]


@pytest.mark.parametrize(
    "content", ['text\n"so good\nc d\na 5"\ng\n', 'id\ttext\n1\t"so good\n2\n3\ta 5"\n4\tg\n']
)
@pytest.mark.filterwarnings("ignore:.*has 1 cell")
def test_the_other_quotes_of_a_file_tell_whether_one_joins_rows(write, content):
    with pytest.raises(fastvec.CorpusError, match=r"line 2, opens a quote.*so good"):
        Corpus(write(content, "t.tsv"), column="text")
    unquoted = list(Corpus(write(content.replace("g\n", 'say "g"\n'), "t.tsv"), column="text"))
    assert (len(unquoted), unquoted[0], unquoted[2]) == (4, ['"so', "good"], ["a", '5"'])
    quoted = list(Corpus(write(re.sub(r"^\w+", r'"\g<0>"', content), "t.tsv"), column="text"))
    assert (len(quoted), quoted[0][0], quoted[0][-1]) == (2, "so", "5")


def test_several_texts_of_several_lines_in_one_column(write):
    path = write('text\n"a\nb"\n"c\nd"\n', "t.tsv")
    with pytest.warns(fastvec.FastvecWarning, match="line 2, opens a quote") as warnings:
        assert list(Corpus(path, column="text")) == [["a", "b"], ["c", "d"]]
    assert len(warnings) == 1
    assert list(Corpus(write('text\n"a\n""b"\n', "t.tsv"), column="text")) == [["a", '"b']]


def test_a_number_in_a_data_frame_is_a_text():
    table = pd.DataFrame({"text": ["a", 12, float("nan")]})
    assert list(Corpus(table, column="text")) == [["a"], ["12"], []]


def test_a_folder_that_spark_wrote(tmp_path):
    pd.DataFrame({"text": TEXTS}).to_parquet(tmp_path / "part-0.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert list(Corpus(tmp_path, column="text")) == TOKENS


def test_a_workbook_is_named(write):
    with pytest.raises(fastvec.FormatError, match="save the sheet as CSV"):
        Corpus(write(b"PK\3\4", "t.xlsx"), column="text")


@pytest.mark.parametrize(
    ("content", "column", "cause"),
    [
        ("id,body\n1,a\n", "text", r"no column 'text'; it has \['id', 'body'\]"),
        ("id,text\n1,a\n2,b, c\n", "text", "line 3, has 3 cells"),
        ('id,text\n1,"a\n2,b\n', "text", "line 2, has a stray quote"),
        ("", "text", "is empty"),
        ("kind,body\ntext,a\n", "text", "no column"),
        ("text,text\n", "text", "several"),
        ("a,b\n", 2, "2 column"),
        ('{"body": "a"}\n', "text", "it has .'body'"),
        ('{"text": "a"}\n{"text": \n', "text", "line 2, is not JSON"),
        ('[{"text": "a"}]', "text", "JSON Lines"),
        ("text\ncaf\udce9\n", "text", "encoding="),
    ],
)
def test_mistakes_name_their_cause(write, content, column, cause):
    with pytest.raises(fastvec.CorpusError, match=cause):
        Corpus(write(content.encode(errors="surrogateescape"), "t.csv"), column=column)


def test_a_table_that_is_read_as_text_gets_a_warning(write):
    with pytest.warns(fastvec.FastvecWarning, match="column="):
        Corpus(write("id,text\n", "t.csv"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t.csv.gz", "t.zip", "t.zip?dl=1"])
def test_a_url_from_the_command_line(cli, topic_lines, write, tmp_path, name):
    table = "".join(f"{n},{line}\n" for n, line in enumerate(topic_lines))
    write(gzip.compress(table.encode()), "t.csv.gz")
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", table)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}/{name}"
        status = cli("train", "lsi", url, "--column=1", "--n-topics=8", "-o", tmp_path / "m.fv")[0]
        server.shutdown()
    model = fastvec.load(tmp_path / "m.fv")
    assert (status, len(model.wv), len(model.dv)) == (0, 96, 3000)


def test_a_column_may_be_nested(write, tmp_path):
    rows = [{"meta": {"page": {"body": "a b"}}}, {"meta": None}, {"meta": {"page": {"body": "c"}}}]
    lines = write("\n".join(map(json.dumps, rows)), "t.jsonl")
    (table := pd.DataFrame(rows)).to_parquet(path := tmp_path / "t.parquet")
    for source in (lines, path, table):
        assert list(Corpus(source, column="meta.page.body")) == [["a", "b"], [], ["c"]]
        with pytest.raises(fastvec.CorpusError, match="column"):
            Corpus(source, column="meta.page.title")
    for source in (lines, path):
        with pytest.raises(fastvec.CorpusError, match=r"it has \['meta.page'"):
            Corpus(source, column="meta.body")
        with pytest.raises(fastvec.CorpusError, match="record"):
            Corpus(source, column="meta.page")


def test_a_key_with_a_dot_wins_over_a_nested_one(write, tmp_path):
    row = {"a": {"b": "nested", "c.d": "inner"}, "a.b": "literal"}
    (table := pd.DataFrame([row])).to_parquet(path := tmp_path / "t.parquet")
    for source in (write(json.dumps(row), "t.jsonl"), path, table):
        assert list(Corpus(source, column="a.b")) == [["literal"]]
        assert list(Corpus(source, column="a.c.d")) == [["inner"]]


def test_a_parquet_time_past_pythons_range_is_refused(tmp_path):
    times = pa.array([2**62], pa.timestamp("us"))
    pq.write_table(pa.table({"text": times}), path := tmp_path / "t.parquet")
    with pytest.raises(fastvec.CorpusError, match=r"t\.parquet has a time outside the years"):
        Corpus(path, column="text")
