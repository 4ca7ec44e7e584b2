"""What becomes of plain text and JSON Lines."""

import io
import json
import sys
import tracemalloc
import zipfile

import pytest

import fastvec
from fastvec.filtering import lines
from tests.filtering.shards import (
    GOOD,
    LIMIT,
    ODD,
    files_in,
    ids_in,
    json_lines,
    records_in,
    save,
)


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_a_folder_is_mirrored(packing, summary, out, tmp_path, small_batches):
    shards = {"a/1.jsonl": [GOOD, ODD] * 20, "b/c/1.json": [ODD], "empty.ndjson": []}
    for name, texts in shards.items():
        save(tmp_path / "in" / (name + packing), json_lines(texts))
    assert summary(tmp_path / "in", *LIMIT) == {
        "shards": 3,
        "done_before": 0,
        "records": 41,
        "kept": 20,
        "dropped": {"perplexity > 3": 21},
        "bad": 0,
    }
    written = [out / (name + packing) for name in shards]
    assert list(map(ids_in, written)) == [list(range(0, 40, 2)), [], []]
    assert all(bool(each.stat().st_size) == bool(packing) for each in written[1:])


def test_a_record_is_copied_byte_for_byte(summary, out, write, lm):
    body = (
        b' { "z":1.10, "big":%b, "e":1E400,"z" :-0.0, "s":"\\u00e9\\/\xc3\xa9\xe2\x80\xa8 }",'
        b'"half":"\\ud83d", "text":"%b", "inner":{"perplexity":[]} '
    ) % (b"7" * 5000, GOOD.encode())
    summary(write(body + b"} \r\n", "a.jsonl"))
    score = round(fastvec.load(lm).perplexity([GOOD]), 6)
    assert (out / "a.jsonl").read_bytes() == body + b',"perplexity":%r} \r\n' % score


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n", "\n \n"])
@pytest.mark.parametrize("batch", [7, 1 << 20])
def test_marks_and_line_ends(end, batch, summary, out, write, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", batch)
    twice = ("\ufeff" + json_lines([GOOD, ODD, GOOD])) * 2  # as `cat` joins files
    counts = summary(write(twice.strip("\n").replace("\n", end), "a.jsonl"), *LIMIT)
    assert (counts["records"], counts["kept"]) == (6, 4)
    assert ids_in(out / "a.jsonl") == [0, 2, 0, 2]
    assert (out / "a.jsonl").read_text("utf-8").count("\ufeff") == 0


def test_perplexity_is_over_all_the_lines_of_a_text(summary, out, write, lm):
    summary(write(json_lines([f"{GOOD}\r\n\n \ncat\n", "", "\n", str(lm), "a \ud83d"]), "a.jsonl"))
    model, scores = fastvec.load(lm), [each["perplexity"] for each in records_in(out / "a.jsonl")]
    assert scores[0] == pytest.approx(10 ** -((model.score(GOOD) + model.score("cat")) / (7 + 2)))
    assert scores[1:3] == [None, None]
    assert scores[3:] == pytest.approx([model.perplexity([each]) for each in ("?", "? ?")])


def test_a_text_with_no_score_fails_either_threshold(summary, write, tmp_path):
    path = write(json_lines(["", GOOD]), "a.jsonl")
    assert summary(path, "--min", "perplexity=0", output=tmp_path / "1")["kept"] == 1
    assert summary(path, "--max", "perplexity=1e30", output=tmp_path / "2")["kept"] == 1


def test_an_infinite_perplexity_is_null(summary, out, write, tmp_path):
    fastvec.NGramLM(smoothing="mle").fit([GOOD]).save(model := tmp_path / "exact.fv")
    assert fastvec.load(model).perplexity([ODD]) == float("inf")
    summary(write(json_lines([ODD]), "a.jsonl"), models=("--lm", model))
    assert (out / "a.jsonl").read_text().endswith(',"perplexity":null}\n')


def test_a_nested_column(summary, out, write):
    rows = [{"id": n, "text": GOOD, "meta": {"body": each}} for n, each in enumerate([ODD, GOOD])]
    summary(write("\n".join(map(json.dumps, rows)), "a.jsonl"), "--column", "meta.body", *LIMIT)
    assert ids_in(out / "a.jsonl") == [1]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        (b'{"text": "cut', "is not JSON"),
        (b'{"text": "a"} {"text": "b"}', "is not JSON"),
        (b"[" * 5000, "is not JSON"),
        (b'"text"', "is not a JSON object"),
        (b'{"text": "caf\xe9"}', "is not UTF-8"),
        (b'{"body": "a"}', "has no 'text', only ['body']"),
        (b'{"text": null}', "has null in 'text'"),
        (b'{"text": 12}', "has a number in 'text'"),
        (b'{"text": ["a"]}', "has a list in 'text'"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_records(line, fault, summary, refusal, out, write, small_batches):
    good = json_lines([GOOD] * 20).encode()
    path = write(good + b"\n" + line + b"\n" + good + line, "a.jsonl")
    assert f"{path}, line 22, {fault}" in refusal(path)
    assert files_in(out) == []
    counts = summary(path, "--skip-bad")
    assert (counts["records"], counts["kept"], counts["bad"]) == (42, 40, 2)
    assert ids_in(out / "a.jsonl") == [*range(20)] * 2
    assert "line 22" in refusal(path)  # it is not done for a run that is to stop at them
    assert summary(path, "--skip-bad") == counts | {"done_before": 1}


def test_a_wrong_column_is_not_skipped_in_silence(refusal, write):
    path = write(json_lines([GOOD]), "a.jsonl")
    assert "every record is bad" in refusal(path, "--skip-bad", "--column", "body")


def test_a_field_is_never_replaced(summary, refusal, out, write, lm):
    path = write(json_lines([GOOD]) + '{"text": "a", "perplexity": 7}', "a.jsonl")
    assert "already has the field 'perplexity'" in refusal(path, "--skip-bad", *LIMIT)
    summary(path, models=("--lm", f"wiki={lm}"))
    assert list(last := records_in(out / "a.jsonl")[1]) == ["text", "perplexity", "wiki"]
    assert last["perplexity"] == 7
    plain = write(GOOD, "b.txt"), "--to-jsonl"
    assert "already has the field 'text'" in refusal(*plain, models=("--lm", f"text={lm}"))


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz", ".zst"])
def test_a_shard_that_is_cut_short_is_not_written(packing, refusal, out, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", 1 << 14)
    path = save(tmp_path / f"a.jsonl{packing}", json_lines([GOOD] * 3000))
    path.write_bytes(path.read_bytes()[:-5])
    assert f"cannot read {path}" in refusal(path, "--skip-bad")
    assert files_in(out) == []


def test_plain_text(summary, refusal, out, write, tmp_path):
    path = write(f'\ufeff{GOOD} \r\n\n"é"\u2028{ODD}\n{GOOD}', "a.txt")
    assert summary(path, *LIMIT)["records"] == 4
    assert (out / "a.txt").read_bytes() == f"{GOOD} \r\n{GOOD}\n".encode()
    assert "no room for scores" in refusal(path, output=tmp_path / "copy")
    summary(path, "--to-jsonl")
    found = records_in(out / "a.jsonl")
    assert [each["text"] for each in found] == [f"{GOOD} ", "", f'"é"\u2028{ODD}', GOOD]
    assert found[0]["perplexity"] < 3 < found[2]["perplexity"]
    summary(path, output=tmp_path / "named.jsonl.gz")
    assert records_in(tmp_path / "named.jsonl.gz") == found


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(encoding, summary, refusal, out, write):
    path = write('{"text": "café"}\r\n'.encode(encoding), "a.jsonl")
    assert "--encoding" in refusal(path)
    summary(path, "--encoding", encoding)
    assert (out / "a.jsonl").read_text("utf-8").startswith('{"text": "café",')


def test_a_zip_comes_out_as_gzip(summary, out, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.jsonl.zip", "w") as archive:
        archive.writestr("a.jsonl", json_lines([ODD, GOOD]))
    summary(tmp_path / "a.jsonl.zip", *LIMIT)
    assert ids_in(out / "a.jsonl.gz") == [1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[\n{"text": "a"}\n]', "one JSON value"),
        ("a.csv", "text\na\n", "CSV or TSV"),
        ("a.txt", "a " * 500, "no end of a line"),
    ],
)
def test_other_files(name, content, message, refusal, write, monkeypatch):
    monkeypatch.setattr(lines, "_LONGEST_LINE", 900)
    assert message in refusal(write(content, name), "--skip-bad", *LIMIT)


@pytest.mark.parametrize("content", [json_lines([ODD, GOOD]), f"{ODD}\n{GOOD}\n"])
def test_a_pipe(content, cli, lm, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    status, printed, err = cli("filter", "-", "-o", "-", "--lm", lm, *LIMIT, "--workers", 1)
    assert status == 0 and printed.count("\n") == 1
    assert printed.startswith(content.splitlines()[1].rstrip("}"))
    assert ["dropped:", "perplexity", ">", "3", "1", "50.0%"] in map(str.split, err.splitlines())


def test_memory_does_not_grow_with_a_shard(summary, write, monkeypatch):
    monkeypatch.setattr(lines, "BATCH_BYTES", 1 << 15)
    summary(write(json_lines([GOOD]), "first.jsonl"))  # which imports all that is needed
    path = write(json_lines([f"{GOOD} " * 20] * 15_000), "a.jsonl")
    tracemalloc.start()
    try:
        assert summary(path, "--workers", 1)["kept"] == 15_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()
