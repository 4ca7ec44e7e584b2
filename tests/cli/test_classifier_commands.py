import gzip
import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec.text import lines


@pytest.fixture(scope="module")
def labelled(topic_lines):
    return [f"__label__t{line[1]} {line}" for line in topic_lines[:400]]


@pytest.fixture(scope="module")
def folder(labelled, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classifier")
    settings = {"vector_size": 8, "epochs": 20, "alpha": 0.5, "min_n": 4, "max_n": 5, "bucket": 500}
    model = fastvec.Classifier(workers=1, **settings).fit(labelled)
    for name in ("c.fv", "c.bin", "c.ftz"):
        model.save(folder / name)
    (folder / "test.txt").write_text("\n".join(labelled[:39]) + "\n__label__new t1w1\n")
    return folder


@pytest.fixture(autouse=True)
def workspace(folder, tmp_path, monkeypatch):
    for file in folder.iterdir():
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.chdir(tmp_path)


def best_labels(out):
    return [line.partition("\t")[0] for line in out.splitlines()]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_line_gets_the_librarys_answer_in_order(end, cli, write, topic_lines, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", 7)  # which cuts lines and characters
    texts = ["t2w1", "", "t3w1\ft3w2 é", *topic_lines[:500]]
    write(gzip.compress(("\ufeff" + end.join(texts)).encode()), "in.txt.gz")
    status, out, _ = cli("classify", "c.ftz", "in.txt.gz", "-n", 2, "--json", "--workers", 2)
    records, expected = (
        list(map(json.loads, out.splitlines())),
        fastvec.load("c.ftz").predict(texts, 2),
    )
    assert status == 0 and [each["labels"] for each in records] == [
        [a, b] for (a, _), (b, _) in expected
    ]
    found = np.array([each["probabilities"] for each in records], np.float32)
    assert found.tolist() == [[a, b] for (_, a), (_, b) in expected]


def test_texts_tables_and_standard_input(cli, write, monkeypatch):
    ((_, probability),) = fastvec.load("c.fv").predict("t1w1 t1w2")
    assert cli("classify", "c.fv", "--text", "t1w1 t1w2")[1] == f"t1\t{probability:.4f}\n"
    write('{"body": "t4w1\\nt4w2"}\n{"body": null}\n{"body": "t5w1"}\n', "in.jsonl")
    _, out, _ = cli("classify", "c.fv", "in.jsonl", "--column=body", "--threshold=0.6")
    assert best_labels(out)[::2] == ["t4", "t5"] and len(out.splitlines()) == 3
    assert cli("classify", "c.fv", "--text=t1w1 t2w1", "--threshold=0.999")[1] == "\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("t6w1\nt7w1".encode("utf-16"))))
    assert best_labels(cli("classify", "c.bin", "--encoding=utf-16")[1]) == ["t6", "t7"]


def test_the_words_that_decided(cli):
    text = "t1w1 t1w2 t2w1"
    weights = fastvec.load("c.fv").explain(text)
    record = json.loads(cli("classify", "c.fv", "--text", text, "--explain", "--json")[1])
    assert [(each["word"], each["weight"]) for each in record["words"]] == weights
    shown = cli("classify", "c.fv", "--text", text, "--explain")[1].split("\t")[2]
    assert shown.split() == [cell for word, each in weights for cell in (word, f"{each:+.2f}")]


def test_a_line_is_answered_before_the_next_is_written():
    command = [sys.executable, "-m", "fastvec", "classify", "c.fv", "-", "--workers=2"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as child, ThreadPoolExecutor(1) as pool:
        try:
            for topic in (3, 5):
                print(f"t{topic}w1", file=child.stdin, flush=True)
                assert pool.submit(child.stdout.readline).result(120).startswith(f"t{topic}\t")
        finally:
            child.stdin.close()
    assert child.returncode == 0


def test_evaluate_scores_the_labels(cli, write, labelled):
    (record,) = json.loads(cli("evaluate", "c.ftz", "test.txt", "--json", "--plot=p.svg")[1])
    assert (record["kind"], record["precision"], record["used"]) == ("labelling", 39 / 40, 40)
    assert {"true": "new", "predicted": "t1", "count": 1} in record["confusions"]
    assert "precision 0.975" in Path("p.svg").read_text()
    rows = [
        line.split()
        for line in cli("evaluate", "c.bin", "test.txt", "--by-label", "-n2")[1].splitlines()
    ]
    assert (
        rows[1][:3] == ["test.txt", "0.4875", "0.9750"]
        and ["new", "nan", "0.0000", "0.0000", "1"] in rows
    )
    write(
        "label,text\n" + "\n".join(f"{line[9:11]},{line[12:]}" for line in labelled[:30]), "t.csv"
    )
    for layout in ([], ["--labels=label", "--column=text"]):
        (record,) = json.loads(cli("evaluate", "c.fv", "t.csv", "--json", *layout)[1])
        assert (record["recall"], record["used"]) == (1, 30)


def test_evaluate_still_scores_a_classifiers_word_vectors(cli, write):
    write("t1w1 t1w2 9\nt1w1 t2w2 1\nt3w1 t3w2 8\nt3w1 t4w1 2\n", "pairs.txt")
    expected = fastvec.evaluation.similarity(fastvec.load_vectors("c.bin"), "pairs.txt").spearman
    pairs, labels = json.loads(cli("evaluate", "c.ftz", "pairs.txt", "test.txt", "--json")[1])
    assert (pairs["spearman"], labels["kind"]) == (expected, "labelling")
    assert "baselines" in cli("evaluate", "c.fv", "test.txt", "--kind=classification", "--json")[1]


def test_evaluate_takes_the_labels_of_a_plain_fasttext_file_only_when_asked(cli):
    _, out, err = cli("evaluate", "c.bin", "test.txt", "--json")
    assert json.loads(out)[0]["kind"] == "classification" and "--kind labelling" in err
    (record,) = json.loads(cli("evaluate", "c.bin", "test.txt", "--kind=labelling", "--json")[1])
    assert record["kind"] == "labelling"


def test_quantize_does_what_the_library_does(cli, labelled, write):
    write("\n".join(labelled), "train.txt")
    flags = ["--cutoff=300", "--part-size=4", "--no-normalize", "--outputs", "--retrain=train.txt"]
    assert cli("quantize", "c.fv", "-o", "q.ftz", *flags, "--epochs=2", "--workers=1")[0] == 0
    model = fastvec.load("c.fv")
    model.epochs = 2
    how = {"part_size": 4, "normalize": False, "outputs": True, "retrain": labelled}
    model.quantize(300, **how).save("expected.ftz")
    assert Path("q.ftz").read_bytes() == Path("expected.ftz").read_bytes()


def test_quantize_prints_a_summary_only_when_asked(cli):
    assert cli("quantize", "c.fv", "-o", "q.ftz", "--cutoff=300")[:2] == (0, "")
    summary = json.loads(cli("quantize", "c.fv", "-o", "q.ftz", "--cutoff=300", "--json")[1])
    expected = {"output": "q.ftz", "kind": "classifier", "bytes": Path("q.ftz").stat().st_size}
    assert summary.items() >= expected.items()


@pytest.mark.parametrize("output", ["out.fv", "out.bin", "out.vec"])
def test_a_plain_fasttext_classifier_converts_to_its_word_vectors(cli, output):
    assert cli("convert", "c.bin", output)[0] == 0
    found, expected = fastvec.load_vectors(output), fastvec.load_vectors("c.bin")
    assert found.index_to_key == expected.index_to_key and ("t1w1x" in found) == (
        output == "out.fv"
    )
    np.testing.assert_array_equal(found.vectors, expected.vectors)
    assert json.loads(cli("info", output, "--json")[1])["kind"] == "vectors"


@pytest.mark.parametrize("names", ["c.fv o.bin", "c.fv o.ftz", "c.ftz o.fv", "c.bin o.ftz"])
def test_other_classifiers_convert_whole(cli, names):
    assert cli("convert", *names.split())[0] == 0
    assert fastvec.load(names.split()[1]).predict("t2w1 t2w2")[0][0] == "t2"


def test_info_says_all_that_it_says_of_the_word_vectors(cli):
    cli("convert", "c.bin", "words.fv")
    old, new = (json.loads(cli("info", name, "--json")[1]) for name in ("words.fv", "c.bin"))
    assert {key: new[key] for key in old} == old | {"kind": "classifier"}
    assert f"8: {' '.join(new['labels'])}" in cli("info", "c.bin")[1]


@pytest.mark.parametrize("name", ["c.fv", "c.bin", "c.ftz"])
def test_queries_take_a_classifiers_word_vectors(cli, name):
    assert cli("similar", name, "t1w1", "-n1")[1].startswith("t1w")
    assert len(cli("similar", name, "</s>", "--limit=3")[1].splitlines()) == 2
    assert cli("analogy", name, "t1w1", "t1w2", "t2w1", "-n1")[1].startswith("t2w")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("classify v.fv --text a", "holds no classifier"),
        ("classify c.fv test.txt --text a", "takes the place of FILES"),
        ("classify c.fv -n 0", "topn must be at least 1"),
        ("classify c.fv test.txt missing.txt", "no file found"),
        ("classify c.fv latin.txt", "--encoding"),
        ("quantize c.ftz -o q.ftz", "quantised already"),
        ("quantize c.fv -o q.vec", "end the name in"),
        ("quantize c.fv -o q.ftz --epochs 3", "--epochs is for --retrain"),
        ("quantize c.fv -o q.ftz --label-separator ,", "--label-separator is for --retrain"),
        ("evaluate v.fv test.txt --threshold 0.5", "--threshold is for a classifier"),
        ("evaluate c.fv test.txt --plot p.gif", ".png or .svg"),
        ("convert v.fv o.ftz", "v.fv has none"),
        ("convert c.fv o.ftz --limit 5", "only word vectors"),
        ("update c.bin test.txt -o o.fv", "no model that can be updated"),
        ("score c.ftz --text a", "no language model"),
        ("search c.fv a", "no documents"),
        ("plot loss c.bin -o p.png", "trained in epochs"),
    ],
)
def test_a_mistake_is_one_line(cli, write, wv, command, cause):
    write(b"caf\xe9 t1w1\n", "latin.txt")
    wv.save("v.fv")
    status, out, err = cli(*command.split())
    assert status and not out and cause in err and err.count("\n") == 1
