"""What becomes of Parquet."""

import datetime
import decimal
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastvec
from fastvec.filtering import rows
from tests.filtering.shards import (
    GOOD,
    LIMIT,
    ODD,
    files_in,
    save,
    unpacked,
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.parquet"


@pytest.mark.parametrize("codec", ["zstd", "none", "lz4"])
def test_types_values_and_metadata_are_kept(codec, summary, out, path, lm, small_batches):
    n = 60
    table = pa.table(
        {
            "id": pa.array(range(2**64 - n, 2**64), pa.uint64()),
            "meta": [{"body": each, "n": [1, None]} for each in [GOOD, ODD] * (n // 2)],
            "when": pa.array(range(n), pa.timestamp("ns", "Asia/Tokyo")),
            "price": [decimal.Decimal("1.10")] * n,
            "site": pa.array(["a", "b", None] * (n // 3)).dictionary_encode(),
            "map": pa.array([{"k": 1.5}] * n, pa.map_(pa.string(), pa.float32())),
        }
    )
    table = table.cast(table.schema.set(0, pa.field("id", pa.uint64(), False, {"of": "a field"})))
    pq.write_table(table.replace_schema_metadata({"by": "me"}), path, 25, compression=codec)
    assert summary(path, "--column", "meta.body", *LIMIT)["kept"] == n // 2
    before, after = pq.read_table(path), pq.read_table(out / path.name)
    assert after.schema.remove(6).equals(before.schema, check_metadata=True)
    for name in before.column_names:
        assert after[name].cast(before[name].type).to_pylist() == before[name].to_pylist()[::2]
    score = fastvec.load(lm).perplexity([GOOD])
    assert after["perplexity"].to_pylist() == pytest.approx([score] * (n // 2))
    old, new = (pq.read_metadata(each).row_group(0).column(0) for each in (path, out / path.name))
    assert new.compression == old.compression


@pytest.mark.parametrize("kind", ["large_string", "binary", "string_view", "dictionary"])
def test_kinds_of_text(kind, summary, out, path):
    texts = [GOOD, ODD, GOOD]
    cells = pa.array(texts).dictionary_encode() if kind == "dictionary" else pa.array(texts, kind)
    try:
        pq.write_table(pa.table({"text": cells, "id": range(3)}), path)
    except pa.ArrowNotImplementedError:
        pytest.skip(f"this pyarrow cannot write {kind}")
    summary(path, *LIMIT)
    after = pq.read_table(out / path.name)
    assert after["id"].to_pylist() == [0, 2]
    assert after["text"].type == pq.read_table(path)["text"].type


def test_a_data_frame_keeps_its_index(summary, out, path):
    pd.DataFrame({"text": [ODD, "", GOOD]}, index=["x", "y", "z"]).to_parquet(path)
    summary(path)
    after = pd.read_parquet(out / path.name)
    assert list(after.index) == ["x", "y", "z"]
    assert pq.read_table(out / path.name)["perplexity"].is_null().to_pylist() == [
        False,
        True,
        False,
    ]


def test_what_spark_wrote(summary, out, path):
    key, listed = "org.apache.spark.sql.parquet.row.metadata", {"fields": [{"name": "text"}]}
    times = [datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31, 1, 2, 3, 4)]
    table = pa.table({"text": [GOOD] * 2, "when": times}, metadata={key: json.dumps(listed)})
    pq.write_table(table, path, flavor="spark")
    summary(path)
    file = pq.ParquetFile(out / path.name, coerce_int96_timestamp_unit="us")
    assert file.read()["when"].to_pylist() == times
    assert file.schema.column(1).physical_type == "INT96"
    added = json.loads(file.metadata.metadata[key.encode()])["fields"][1]
    assert (added["name"], added["type"]) == ("perplexity", "double")


def test_int96_times_keep_their_nanoseconds(summary, out, path):
    table = pa.table({"text": [GOOD], "when": pa.array([10**18 + 1], pa.timestamp("ns"))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True)
    summary(path)
    assert pq.read_table(out / path.name)["when"] == table["when"]


@pytest.mark.parametrize("texts", [[], [ODD]])
def test_nothing_kept_is_still_a_table(texts, summary, out, path):
    pq.write_table(pa.table({"text": pa.array(texts, pa.string())}), path)
    summary(path, *LIMIT)
    assert pq.read_table(out / path.name).to_pydict() == {"text": [], "perplexity": []}


def test_rows_are_written_in_groups_as_they_come(summary, out, path, small_batches, monkeypatch):
    monkeypatch.setattr(rows, "_GROUP_BYTES", 4000)
    pq.write_table(pa.table({"text": [GOOD] * 300, "id": range(300)}), path)
    summary(path)
    assert 2 < pq.read_metadata(out / path.name).num_row_groups < 10
    assert pq.read_table(out / path.name)["id"].to_pylist() == list(range(300))


def test_a_compressed_file(summary, out, path, tmp_path):
    pq.write_table(pa.table({"text": [GOOD, ODD]}), path)
    summary(save(tmp_path / "a.parquet.gz", path.read_bytes()), *LIMIT)
    after = pq.read_table(pa.BufferReader(unpacked(out / "a.parquet.gz")))
    assert after["text"].to_pylist() == [GOOD]


@pytest.mark.parametrize(("cell", "fault"), [(None, "has null"), (b"caf\xe9", "is not UTF-8")])
def test_bad_rows(cell, fault, summary, refusal, out, path, small_batches):
    cells = pa.array([GOOD.encode()] * 70 + [cell, GOOD.encode()]).view(pa.string())
    pq.write_table(pa.table({"text": cells, "id": range(72)}), path, 30)
    assert f"{path}, row 71, {fault}" in refusal(path)
    assert files_in(out) == []
    assert summary(path, "--skip-bad")["bad"] == 1
    assert pq.read_table(out / path.name)["id"].to_pylist() == [*range(70), 71]


def test_refusals(refusal, out, path, tmp_path):
    pq.write_table(pa.table({"text": [GOOD], "id": [1], "perplexity": [2.0]}), path)
    assert "already has the field 'perplexity'" in refusal(path)
    assert "has int64 in 'id'" in refusal(path, "--column", "id")
    assert "no column 'body'" in refusal(path, "--column", "body")
    assert "cannot be written as" in refusal(path, output=tmp_path / "a.jsonl")
    for length in (-9, 0):
        path.write_bytes(path.read_bytes()[:length])
        assert "damaged Parquet" in refusal(path)
    assert files_in(out) == []


def test_a_damaged_schema_for_spark(refusal, tmp_path):
    metadata = {"org.apache.spark.sql.parquet.row.metadata": '{"type": "str'}
    pq.write_table(pa.table({"text": [GOOD]}, metadata=metadata), path := tmp_path / "a.parquet")
    assert f"{path} is a damaged Parquet file" in refusal(path)
