"""Classifiers, several models at once, and what a threshold may name."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastvec
from fastvec.filtering import scorers
from fastvec.filtering.ccnet import as_ccnet_reads
from tests.filtering.shards import (
    GERMAN,
    GOOD,
    LIMIT,
    ODD,
    ids_in,
    json_lines,
    records_in,
    save,
)
from tests.formats.probing_files import probing_file
from tests.text.subword_files import sentencepiece_model

FRENCH = "le chat dort sur un lit"
TEXTS = [GOOD, GERMAN, ODD, FRENCH]


@pytest.fixture(scope="module")
def lid(tmp_path_factory):
    model = fastvec.Classifier(vector_size=8, epochs=30, alpha=0.5, workers=1)
    model.fit([GOOD, GERMAN, FRENCH] * 30, ["en", "de", "fr"] * 30)
    model.save(path := tmp_path_factory.mktemp("models") / "lid.fv")
    return path


@pytest.fixture
def shard(tmp_path):
    return save(tmp_path / "crawl/a.jsonl.zst", json_lines(TEXTS))


def test_by_language_and_perplexity(summary, shard, out, lid, lm):
    counts = summary(shard.parent, *LIMIT, "--classifier", f"language={lid}", "--min", "en=0.65")
    assert list(counts["dropped"].items()) == [("en < 0.65", 2), ("perplexity > 3", 1)]
    (record,) = records_in(out / shard.name)
    english = pytest.approx(fastvec.load(lid).predict(GOOD)[0][1], abs=2e-5)
    assert list(record.items()) == [
        ("id", 0),
        ("text", GOOD),
        ("language", "en"),
        ("language_score", english),
        ("language_en", english),
        ("perplexity", pytest.approx(fastvec.load(lm).perplexity([GOOD]))),
    ]


@pytest.mark.parametrize(
    ("rules", "ids"),
    [
        ("", [0, 1, 2, 3]),
        ("--min de,fr=0.5", [1, 3]),
        ("--max de,fr=0.5", [0, 2]),
        ("--min __label__de=0.5", [1]),
        ("--max label_de=0.5 --max fr=0.5", [0, 2]),
        ("--min label_score=0.5", [0, 1, 2, 3]),
        ("--max label_score=0.5", []),
    ],
)
def test_thresholds(rules, ids, summary, shard, out, lid, monkeypatch):
    monkeypatch.setattr(scorers, "_CELLS_A_CALL", 6)
    summary(shard, "--classifier", lid, *rules.split())
    found = [(each["id"], each["label"]) for each in records_in(out / shard.name)]
    assert found == [(each, ["en", "de", "en", "fr"][each]) for each in ids]


def test_the_score_that_is_written_is_the_one_that_is_compared(summary, shard, out, lid, tmp_path):
    summary(shard, "--classifier", lid)
    rule = f"label_score={records_in(out / shard.name)[1]['label_score']}"
    summary(shard, "--classifier", lid, "--min", rule, "--max", rule, output=tmp_path / "a.jsonl")
    assert 1 in ids_in(tmp_path / "a.jsonl")


def test_integer_labels_and_odd_texts(summary, out, write, tmp_path, cli):
    model = fastvec.Classifier(vector_size=8, epochs=30, alpha=0.5, workers=1)
    model.fit([GOOD, GERMAN] * 30, [1, 0] * 30).save(path := tmp_path / "quality.fv")
    shard = write(json_lines([str(path), "", f"{GOOD}\n\ud83d", GERMAN]), "a.jsonl")
    summary(shard, "--classifier", path, "--max", "1=1")
    assert [each["label"] for each in records_in(out / "a.jsonl")][2:] == ["1", "0"]
    assert (
        "warning"
        not in cli("filter", write(str(path)), "-o", "-", "--classifier", path, "--to-jsonl")[2]
    )


@pytest.mark.parametrize(("rule", "labels"), [("en=0.5", ["de", "fr"]), ("en,de,fr=0.1", [])])
def test_labels_in_parquet(rule, labels, summary, out, lid, tmp_path):
    pq.write_table(pa.table({"text": TEXTS}), path := tmp_path / "a.parquet")
    summary(path, "--classifier", lid, "--max", rule)
    table = pq.read_table(out / path.name)
    assert table["label"].to_pylist() == labels
    assert (table["label"].type, table["label_en"].type) == (pa.string(), pa.float64())


def test_a_kenlm_model_with_its_tokenizer(summary, cli, write, out, lm, tmp_path):
    cut = fastvec.SubwordTokenizer(pieces := write(sentencepiece_model(TEXTS * 9), "sp.model"))
    model = fastvec.NGramLM(smoothing="add-k").fit([cut(GOOD)])
    model.save(arpa := tmp_path / "lm.arpa")
    binary = write(probing_file(arpa.read_text("utf-8")), "lm.arpa.bin")
    path = write(json_lines([GOOD, "The CÁT sat\n on the mat"]), "a.jsonl")
    summary(path, "--lm", f"wiki={binary}", "--tokenizer", f"wiki={pieces}", "--ccnet")
    scores = [model.perplexity([cut(GOOD)]), fastvec.load(lm).perplexity([GOOD])]
    found = [[each["wiki"], each["perplexity"]] for each in records_in(out / "a.jsonl")]
    assert found == [pytest.approx(scores, rel=1e-5)] * 2
    assert records_in(out / "a.jsonl")[1]["text"].startswith("The CÁT")
    assert "give it its --tokenizer" in cli("filter", path, "-o", "-", "--lm", binary)[2]


def test_ccnets_form_of_a_text():
    assert as_ccnet_reads(" «Él»—1９٣…\tA\nb（。） ") == '"el" - 000...ab(.)'


def test_several_of_each_kind(summary, refusal, shard, out, lid, lm):
    models = "--classifier", f"a={lid}", "--classifier", f"b={lid}", "--lm", f"c={lm}"
    assert "write a_de or b_de" in refusal(shard, *models, "--min", "de=0.5")
    assert "of several models" in refusal(shard, *models, "--min", "a_de,b_de=0.5")
    summary(shard, *models, "--min", "b_de=0.5")
    (record,) = records_in(out / shard.name)
    assert list(record)[2:] == ["a", "a_score", "b", "b_score", "b_de", "perplexity", "c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--classifier {lid} --min eng=0.5", "did you mean 'en'"),
        ("--classifier {lid} --min english=0.5", "'en'"),
        ("--lm {lm} --max perplexty=5", "did you mean 'perplexity'"),
        ("--classifier {lid} --min en=65", "from 0 to 1"),
        ("--classifier {lid} --min en", "such as en=0.65"),
        ("--classifier {lid} --min en>=0.5", "such as en=0.65"),
        ("--classifier {lid} --min en=nan", "such as en=0.65"),
        ("--lm {lm} --lm {lm}", "two models would write 'perplexity'"),
        ("--classifier {lid} --lm label_score={lm}", "two models would write"),
        ("--classifier {lm}", "give it with --lm"),
        ("--lm {lid}", "give it with --classifier"),
        ("--lm missing.fv", "missing.fv"),
        ("--lm -", "can be read only once"),
        ("--lm {lm} --tokenizer -", "can be read only once"),
        ("--lm {lm} --tokenizer other=a.model", "no --lm other"),
        ("", "give a model"),
    ],
)
def test_mistakes_are_found_before_any_work(arguments, message, refusal, shard, out, lid, lm):
    assert message in refusal(shard, models=[a.format(lid=lid, lm=lm) for a in arguments.split()])
    assert not out.exists()
