import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec import _core
from fastvec._base.facade import inner

FASTVEC = [sys.executable, "-m", "fastvec"]


@pytest.fixture(autouse=True)
def workspace(topic_lines, wv, write, tmp_path, monkeypatch):
    write("\n".join(topic_lines), "corpus.txt")
    wv.save(tmp_path / "v.fv")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["skipgram", "cbow"])
@pytest.mark.parametrize("output", ["m.fv", "m.bin", "m.vec.gz"])
def test_train_does_what_the_library_does(cli, name, output):
    status, out, err = cli(
        "train", name, "corpus.txt", "-o", output, "--workers=1", "--vector-size=8"
    )
    assert (status, out) == (0, "") and "epoch 10/10" in err
    expected = fastvec.Word2Vec(architecture=name, workers=1, vector_size=8).fit("corpus.txt")
    np.testing.assert_array_equal(fastvec.load_vectors(output).vectors, expected.wv.vectors)


def test_text_settings_reach_the_corpus_and_later_queries(cli, write):
    write("T0W0\r\n# a comment\r\nt0w1, t0w2", "stop.txt")
    options = ["--lowercase", "--tokenizer=words", "--stopwords=stop.txt", "--quiet", "--json"]
    status, out, err = cli("train", "cbow", "corpus.txt", "corp*.txt", "-o", "m.fv", *options)
    assert (status, err, json.loads(out)["words"]) == (0, "", 93)
    assert cli("similar", "m.fv", "T1W1") == cli("similar", "m.fv", "t1w1")
    assert (
        json.loads(cli("info", "m.fv", "--json", "--verify")[1])["settings"]["architecture"]
        == "cbow"
    )
    assert "final loss" in cli("info", "m.fv")[1]


@pytest.mark.parametrize("name", ["fasttext", "glove", "doc2vec"])
def test_the_other_models_train_convert_and_answer(cli, name):
    small = ["--vector-size=8", "--epochs=2", *(["--bucket=500"] * (name == "fasttext"))]
    assert cli("train", name, "corpus.txt", "-o", "m.fv", *small)[0] == 0
    assert cli("convert", "m.fv", "m.bin")[0] == cli("convert", "m.fv", "copy.fv")[0] == 0
    assert cli("similar", "m.bin", "t1w1") == cli("similar", "m.fv", "t1w1")
    assert json.loads(cli("info", "copy.fv", "--json")[1])["kind"] == name
    assert cli("similar", "m.bin", "t1w1x")[0] == (name != "fasttext")


@pytest.mark.parametrize("name", ["svd --vector-size=8", "lsi --n-topics=8 --no-normalize", "lda"])
def test_count_based_models_train_and_answer(cli, name):
    model, *flags = name.split()
    assert cli("train", model, "corpus.txt", "-o", "m.fv", "--stopwords=english", *flags)[0] == 0
    assert cli("similar", "m.fv", "t1w1")[1].startswith("t1w")
    assert cli("search", "m.fv", "t1w1")[0] == (model == "svd")
    assert cli("topics", "m.fv")[1].count("\n") == {"svd": 0, "lsi": 8, "lda": 20}[model]
    assert f"kind {model}" in " ".join(cli("info", "m.fv")[1].split())


def test_language_models_train_score_and_generate(cli, write):
    write("t1w1 t1w2\n\nt2w1 zzz\n", "test.txt")
    assert cli("train", "ngram", "corpus.txt", "-o", "m.arpa.gz", "--prune=0,0,1")[0] == 0
    small = ["--vector-size=8", "--hidden-size=8", "--epochs=1", "--validation=test.txt"]
    assert "held out" in cli("train", "nnlm", "corpus.txt", "-o", "n.fv", *small)[2]
    assert cli("convert", "m.arpa.gz", "m.fv")[0] == cli("info", "m.arpa.gz")[0] == 0
    model = fastvec.load("m.fv")

    summary = json.loads(cli("score", "m.arpa.gz", "test.txt", "--json")[1])
    assert summary["perplexity"] == pytest.approx(model.perplexity("test.txt"))
    assert (summary["sentences"], summary["predictions"], summary["unknown"]) == (2, 6, 1)
    rows = cli("score", "m.fv", "test.txt", "--per=document")[1].splitlines()
    assert len(rows) == 3 and rows[0].startswith(f"{model.score('t1w1 t1w2'):.4f}\t")
    assert cli("score", "m.fv", "--text=zzz", "--per=word")[1].split()[1::3] == ["<unk>", "</s>"]
    mixed = cli("score", "m.fv", "test.txt", "--mix=n.fv", "--validation=test.txt", "--json")[1]
    assert json.loads(mixed)["perplexity"] <= summary["perplexity"] * (1 + 1e-4)

    assert cli("generate", "m.fv", "t1w1", "--seed=3")[1].strip() == model.generate("t1w1", seed=3)
    assert cli("generate", "n.fv", "--next=4")[1].count("\n") == 4
    assert "no word vectors" in cli("similar", "m.fv", "t1w1")[2]


def test_search_finds_documents_by_their_tags(cli, topic_lines, write):
    write("".join(f"topic {line[1]}\r\n" for line in topic_lines), "tags.txt")
    cli(
        "train",
        "doc2vec",
        "corpus.txt",
        "-o",
        "m.fv",
        "--tags=tags.txt",
        "--train-words",
        "--sample=0",
    )
    assert cli("search", "m.fv", "t3w1 t3w2", "t3w5")[1].startswith("topic 3")
    assert "no documents" in cli("search", "v.fv", "w1")[2]
    assert cli("similar", "m.fv", "topic 3", "--documents")[1].count("topic") == 7
    cli("convert", "m.fv", "tags.fv", "--documents")
    assert len(fastvec.load("tags.fv")) == json.loads(cli("info", "m.fv", "--json")[1])["documents"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.tsv", '"a"\t"b, c"\r\nd\t\r\n\r\n', ["a", "b, c", "d"]),
        ("t.csv", "\ufeffa, b\nd,b", ["a", "b", "d"]),
        ("t.csv", "a\tb\nd\n", ["a", "b", "d"]),
        ("t.csv", '"a";"b, c"\nd\0;\n;\n', ["a", "b, c", "d"]),
        ("t.csv", "sep=|\na|b\nd", ["a", "b", "d"]),
        ("t.txt", "a;b\nc;d\n", "put tabs"),
        ("t.txt", "\na\n", "t.txt, line 1"),
        ("t.txt", "tag\na\nb\n", "no header"),
    ],
)
def test_tag_files_as_people_save_them(cli, write, name, text, expected):
    options = ["-o", "m.fv", "--min-count=1", "--sample=0", "--tags", write(text, name)]
    status, _, err = cli("train", "doc2vec", write("x y\ny z\n"), *options)
    assert expected in err if status else list(fastvec.load("m.fv").dv) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"a"\r\n"b",\r\n""""\r\n","\r\n', 'a b " ,'),
        ("a; b\0\n,\n#\n# a comment\n#tag\n1,000\n&amp;\n'll", "a b , # #tag 1,000 &amp; 'll"),
        (" | A stop list\ni    | subject, in upper case\n|will\nme\n", "i me"),
        ("""['i', "you're",\n 'me']\n""", "i you're me"),
        ('[\n"caf\\u00e9"\n]', "café"),
    ],
)
def test_stop_word_files_as_people_save_them(cli, write, text, expected):
    stop = write(text, "stop.txt")
    assert cli("corpus", "corpus.txt", "-o", "c.fv", "-q", "--stopwords", stop) == (0, "", "")
    assert inner(fastvec.Corpus("c.fv")).text_settings.stopwords == set(expected.split())


def test_an_update_can_change_the_precision(cli):
    cli("train", "cbow", "corpus.txt", "-o", "old.fv", "--epochs=1", "--precision=int16")
    assert cli("update", "old.fv", "corpus.txt", "-o", "new.fv", "--precision=float32")[0] == 0
    assert fastvec.load("new.fv").precision == "float32"


def test_words_to_freeze_from_a_spreadsheet(cli, write):
    cli("train", "cbow", "corpus.txt", "-o", "old.fv", "--epochs=1")
    update = "update", "old.fv", "corpus.txt", "-o", "new.fv", "--freeze-words"
    assert cli(*update, write('"t0w0",\r\nt0w1,\r\n', "words.csv"))[0] == 0
    old, new = fastvec.load_vectors("old.fv"), fastvec.load_vectors("new.fv")
    assert {word for word in old if (old[word] == new[word]).all()} == {"t0w0", "t0w1"}
    assert "lists no words" in cli(*update, write(""))[2]


def test_an_empty_corpus_is_not_saved(cli, write):
    status, _, err = cli("corpus", write("\n"), "-o", "c.fv")
    assert status == 1 and "0 tokens" in err and not Path("c.fv").exists()


def test_a_column_is_not_asked_of_a_typed_text(cli, write):
    cli("train", "ngram", "corpus.txt", "-o", "m.fv")
    mixing = "--mix=m.fv", "--validation", write("text\nt1w1\n", "t.csv"), "--column=text"
    assert cli("score", "m.fv", "--text=t1w1", *mixing)[0] == 0


def test_convert_keeps_n_grams_or_says_that_it_cannot(cli):
    cli("train", "fasttext", "corpus.txt", "-o", "m.bin", "--bucket=500", "--epochs=1")
    assert cli("convert", "m.bin", "same.bin", "--encoding=UTF8") == (0, "", "")
    assert Path("same.bin").read_bytes() == Path("m.bin").read_bytes()
    assert "without the n-grams" in cli("convert", "m.bin", "less.bin", "--encoding=cp852")[2]
    assert json.loads(cli("info", "m.bin", "--json")[1])["ngrams"]["bucket"] == 500


@pytest.mark.slow
def test_train_from_a_pipe(topic_lines):
    command = [*FASTVEC, "train", "cbow", "-", "-o", "m.fv"]
    subprocess.run(command, input="\n".join(topic_lines), text=True, check=True)
    assert fastvec.load("m.fv").wv.counts.sum() == 30_000


@pytest.mark.slow
def test_ctrl_c(tmp_path):
    command = [*FASTVEC, "train", "skipgram", "corpus.txt", "-o", "m.fv", "--epochs=1000000000"]
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=listen) as child:
        next(line for line in child.stderr if line.startswith("epoch"))
        child.send_signal(signal.SIGINT)
        rest = child.stderr.read()
    assert child.returncode == 130 and "Traceback" not in rest
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.txt", "v.fv"]


def test_similar_and_analogy(cli, wv):
    def answers(*arguments):
        return [(each["key"], each["score"]) for each in json.loads(cli(*arguments, "--json")[1])]

    assert answers("similar", "v.fv", "w1", "-n", 3) == wv.most_similar("w1", topn=3)
    expected = wv.most_similar(["w2", "w3"], ["w1"])
    assert answers("similar", "v.fv", "w2", "w3", "--negative=w1") == expected
    assert answers("analogy", "v.fv", "w1", "w2", "w3") == expected
    assert answers("analogy", "v.fv", "w1", "w2", "w3", "--method=mul") == wv.most_similar_cosmul(
        ["w2", "w3"], ["w1"]
    )


def test_odd_keys_can_be_typed_and_are_printed_safely(cli):
    fastvec.KeyedVectors([7, "\x1b[2J", "caf\udce9"], [[1, 0], [1, 0], [0, 1]]).save("odd.fv")
    assert cli("similar", "odd.fv", "7")[1].split() == [
        r"\x1b[2J",
        "1.0000",
        r"caf\udce9",
        "0.0000",
    ]


def test_evaluate_tells_the_kinds_apart(cli, wv, write):
    write(f": one\nw1 w2 w3 {wv.most_similar(['w2', 'w3'], ['w1'])[0][0]}\n", "sets/a.txt")
    write("w1 w1 9\nw1 w2 1\n", "sets/b.txt")
    questions, pairs = json.loads(cli("evaluate", "v.fv", "sets", "--json")[1])
    assert (questions["accuracy"], pairs["spearman"]) == (1, pytest.approx(1))
    assert cli("evaluate", "v.fv", "sets", "--sections")[1].splitlines()[2].split()[:3] == [
        "one",
        "accuracy",
        "1.0000",
    ]


def test_sets_and_vectors_each_have_an_encoding(cli, write):
    write("café 1 0\nb 1 1\nc 0 1\n", "v.vec")
    write("café\tb\t9\ncafé\tc\t1\n".encode("utf-16"), "s.txt")
    assert (
        json.loads(cli("evaluate", "v.vec", "s.txt", "--encoding=utf-16", "--json")[1])[0]["used"]
        == 2
    )


def test_untrained_vectors_are_not_saved(cli, write):
    old = write("old", "old.vec")
    status, _, err = cli("train", "cbow", write("one\nword\n"), "-o", old, "--min-count=1")
    assert (status, old.read_text()) == (1, "old") and "nothing was trained" in err


def test_convert(cli, wv):
    for source, target in [("v.fv", "a.vec.gz"), ("a.vec.gz", "b.bin"), ("b.bin", "c.fv")]:
        assert cli("convert", source, target) == (0, "", "")
    np.testing.assert_array_equal(fastvec.load("c.fv").vectors, wv.vectors)
    cli("convert", "v.fv", "glove.txt", "--no-header")
    assert Path("glove.txt").read_text().startswith("w0 ")


def test_info_reports_the_instruction_set(cli, monkeypatch):
    monkeypatch.delenv("FASTVEC_ISA", raising=False)
    assert json.loads(cli("info", "--json")[1])["instruction_set"] == _core.ISAS[0]
    monkeypatch.setenv("FASTVEC_ISA", "portable")
    assert json.loads(cli("info", "--json")[1])["instruction_set"] == "portable"


def test_bench_counts_every_token(cli):
    report = json.loads(cli("bench", "corpus.txt", "--epochs=2", "--repeats=1", "--json")[1])
    assert [job["words_per_second"] * job["seconds"] for job in report["jobs"]] == pytest.approx(
        [60_000] * 4
    )
    assert "words/s" in cli("bench", "corpus.txt", "--job=cbow")[1]


def test_bench_takes_several_numbers_of_threads(cli):
    run = "bench", "corpus.txt", "--job=cbow", "--repeats=1"
    report = json.loads(cli(*run, "--threads=1, 4,2,4", "--json")[1])
    assert [job["threads"] for job in report["jobs"]] == [1, 4, 2]
    heading, first, _ = cli(*run, "--threads=2,3")[1].splitlines()[-3:]
    assert heading.endswith("speed-up") and first.split()[-2:] == ["2", "1.00"]
    for bad in "0", "1,,2", "two":
        assert "--threads" in cli(*run, f"--threads={bad}")[2]


@pytest.mark.slow
def test_demo(cli):
    status, out, _ = cli("demo")
    assert status == 0 and "words/sec" in out
    assert any(line.startswith("three") and "two" in line for line in out.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train skipgram gone.txt -o m.fv", "gone.txt"),
        ("train skipgram corpus.txt -o gone/m.fv", "gone/m.fv"),
        ("train skipgram corpus.txt -o m.csv", ".fv"),
        ("train skipgram corpus.txt -o corpus.txt", "also an input"),
        ("train skipgram corpus.txt -o m.fv --window 0", "window"),
        ("train skipgram corpus.txt -o m.fv --negative x", "--negative"),
        ("train skipgram corpus.txt -o m.fv --alpha 100 -q", "alpha=100"),
        ("train skipgram corpus.txt", "--output"),
        ("train skipgram corpus.txt -o m.arpa", ".vec"),
        ("train ngram corpus.txt -o m.vec", ".arpa"),
        ("train ngram corpus.txt -o m.fv --prune 0,2,1", "prune"),
        ("score v.fv corpus.txt", "no language model"),
        ("score v.fv", "--text"),
        ("convert v.fv v.arpa", ".vec"),
        ("phrases corpus.txt --apply v.fv --more-stopwords english", "drop those options"),
        ("train glow corpus.txt", "glow"),
        ("similar v.fv w1x", "did you mean 'w1'"),
        ("similar corpus.txt w1", "not a vector file"),
        ("similar . w1", "cannot read"),
        ("evaluate v.fv corpus.txt", "no line"),
        ("convert v.fv v.fv", "also an input"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(cli, arguments, message, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = cli(*arguments.split())
    assert status != 0 and out == "" and err.count("\n") == 1 and message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_importing_loads_nothing_heavy():
    code = "import sys, fastvec.cli; print(*{'scipy', 'smart_open', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_importing_and_help_load_no_numpy():
    program = (
        "import sys, fastvec.cli\n"
        "try: fastvec.cli.main(['--help'])\n"
        "finally: assert 'numpy' not in sys.modules"
    )
    assert b"word2vec" in subprocess.check_output([sys.executable, "-c", program])


def test_a_repeated_list_of_words_is_joined(cli):
    start = "axis", "v.fv", "--positive", "w1", "--json"
    joined = cli(*start, "--negative", "w2,w3")
    assert joined[0] == 0 and joined == cli(*start, "--negative", "w2", "--negative", "w3")
    assert joined != cli(*start, "--negative", "w3")
