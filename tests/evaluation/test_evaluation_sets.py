"""Multiple choice, probes, intervals, downloads, and telling the kinds of set apart."""

import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.stats import binomtest, spearmanr

import fastvec
from fastvec import KeyedVectors, datasets, evaluation
from fastvec.evaluation._results import share_interval, spearman_interval
from fastvec.formats.evaluation_sets import read_set

MEANINGS = {
    "top": [1, 0, 0], "upper": [1, 0.3, 0], "end": [1, -0.3, 0], "inner": [0, 1, 0],
    "edge": [0.5, 1, 0], "mouth": [0, 0, 1], "division": [-1, 0, 0], "lips": [0, 0.1, 1],
    "jaw": [0, 0, 1],
}  # fmt: skip
SYNONYMS = [
    ("top", "upper end", "inner edge", "mouth", "division"),
    ("mouth", "lips", "top", "end", "edge"),
    ("top", "division", "upper", "mouth", "inner"),
    ("top", "end", "zzz", "mouth", "inner"),
    ("lips", "mouth", "jaw", "top", "end"),  # a tie
]


@pytest.fixture
def meanings():
    return KeyedVectors(MEANINGS, list(MEANINGS.values()))


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(wv, *arguments):
        wv.save(tmp_path / "v.fv")
        status, output, errors = cli("evaluate", tmp_path / "v.fv", *arguments, "--json")
        assert status == 0, errors
        return json.loads(output)[0]

    return run


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "{0} | {1} | {2} | {3} | {4}"),
        ("# comment\n\n", "{0}\t{4}\t{3}\t{1}\t{2}\tC\r"),
        ("stem,choice1,choice2,choice3,choice4,answer\n", "{0},{2},{1},{3},{4},2"),
        ("A title;;\n", "7;{0};{2};{3};{4};{1};{1};"),
        ("", '"{0}", "{1}", "{2}", "{3}", "{4}", 0'),
        ("", "{0}\tb)\t{2}\t{1}\t{3}\t{4}"),
        ("", "Q1\t{0}\t{2}\t{1}\t{3}\t{4}\t2.0\tnoun"),
    ],
)
def test_synonyms(meanings, top, row, write, evaluate):
    path = write(top + "\n".join(row.format(each[0].upper(), *each[1:]) for each in SYNONYMS))
    result = evaluation.multiple_choice(meanings, path)
    assert (result.correct, result.used, result.unknown, result.coverage) == (2, 4, 1, 0.8)
    assert evaluate(meanings, path)["accuracy"] == 0.5


@pytest.mark.parametrize(
    "question",
    [
        "man:woman\tking:apple\tqueen:king\tking:queen\t{}\n",
        "man : woman, king : apple, queen : king, king : queen, {}\n",
        "man:woman king:apple queen:king king:queen {}\n",
        "SOME SOURCE\nman woman n:n\nking apple n:n\nqueen king n:n\nking queen n:n\n{}\n\n",
    ],
)
def test_pair_analogies(question, write, evaluate):
    words = ["man", "woman", "king", "queen", "apple"]
    wv = KeyedVectors(words, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, -1]])
    path = write("".join(question.format(answer) for answer in "cbc"))
    assert evaluation.multiple_choice(wv, path).accuracy == evaluate(wv, path)["accuracy"] == 2 / 3


def test_intervals():
    for part, whole in [(0, 5), (3, 10), (80, 80), (450, 1000)]:
        expected = binomtest(part, whole).proportion_ci(method="wilson")
        assert share_interval(part, whole) == pytest.approx(tuple(expected), abs=1e-6)
    random, truth = np.random.default_rng(0), 6 / np.pi * np.arcsin(0.7 / 2)
    samples = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], (400, 50))
    intervals = [spearman_interval(spearmanr(sample)[0], 50) for sample in samples]
    assert 0.92 < np.mean([low < truth < high for low, high in intervals]) < 0.98


@pytest.fixture
def by_topic():
    """Words t0w0 to t2w39, whose vectors tell their topic."""
    keys = [f"t{topic}w{word}" for topic in range(3) for word in range(40)]
    return KeyedVectors(keys, np.repeat(np.eye(3), 40, axis=0))


def made_up_texts(words):
    random = np.random.default_rng(0)
    for topic in list(range(3)) * 20:
        yield topic, [f"t{topic}w{word}" for word in random.choice(words, random.integers(4, 12))]


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "c{label}\t{text}"),
        ("", "__label__{label} {text}"),
        ("", "c{label}\t{number:03}\t{text}\r"),
        ("# a comment\n", "c{label}|{text}"),
        ("split\ttext\tlabel\n", "train\t{text}\t{label}"),
        ("text,label\n", '"{text}",{label}'),
        ("id;label;text\n;;\n", "{number};{label};{text}"),
    ],
)
def test_only_vectors_carry_over_to_unseen_words(by_topic, top, row, write, evaluate):
    def file(name, words):
        texts = enumerate(made_up_texts(words))
        rows = [row.format(number=n, label=t, text=" ".join(text)) for n, (t, text) in texts]
        return write(top + "\n".join(rows), name)

    train, test = file("train", range(20)), file("test", range(20, 41))
    result = evaluation.classification(by_topic, train, test)
    tokens = [word for _, text in made_up_texts(range(20, 41)) for word in text]
    assert (result.accuracy, result.used) == (1, 60)
    assert result.coverage == pytest.approx(np.mean([word in by_topic for word in tokens]))
    assert [each.accuracy for each in result.baselines.values()] == [1 / 3, 1 / 3]
    assert evaluate(by_topic, test, "--train", train)["used"] == 60
    held_out = evaluate(by_topic, train)
    assert held_out["used"] == 15 and held_out["baselines"]["naive bayes"]["accuracy"] == 1


def test_tags_are_predicted_from_neighbours_within_a_sentence(by_topic, write, evaluate):
    def file(name, words):
        random, lines = np.random.default_rng(0), []
        for topics in random.integers(0, 3, (100, 4)):
            lines += ["# text", "1-2\tboth" + "\t_" * 8]
            for at, (topic, before) in enumerate(zip(topics, ["START", *topics], strict=False)):
                word = f"T{topic}w{random.choice(words)}"
                lines.append(f"{at + 1}\t{word}\t_\tAFTER{before}" + "\t_" * 6)
            lines.append("")
        return write("\r\n".join(lines), name)

    train, test = file("train", range(20)), file("test", range(20, 40))
    result = evaluation.tagging(by_topic, train, test)
    assert (result.accuracy, result.used, result.coverage, result.malformed) == (1, 400, 1, 0)
    assert result.baselines["one-hot"].accuracy < 0.6
    assert evaluate(by_topic, train)["used"] == 100
    with pytest.raises(fastvec.FormatError, match="CoNLL-U"):
        evaluation.tagging(by_topic, write("a b"))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("a b c d\ne f g h", "Questions"),
        (": s\n1,man,king,woman,queen\n2,big,bigger,low,lower", "Questions"),
        ("cat dog noun 1\nsun moon noun 2\nup down adverb 1", "ScoredPairs"),
        ("old\tnew\tA\t1.58\t2.72\t2.81\t2\t7.25\t1\t0.41\n" * 3, "ScoredPairs"),
        (
            "pos\tgood fun film\nneg\tdull long film\npos\ta fine cast\nneg\tno plot here",
            "LabelledTexts",
        ),
        ("dog\tcat\tpuppy\tb\nsea\tocean\that\ta", "Choices"),
        ("dog\tcat\tpuppy\ttree\tPuppy\nsea\tocean\that\tcar\tOcean", "Choices"),
        ("ice cream,hot dog,3\ncat,new york city,1.5", "ScoredPairs"),
    ],
)
def test_kinds_that_look_alike(content, kind, write):
    assert type(read_set(str(write(content)), "utf-8")).__name__ == kind


def test_the_kinds_of_the_public_sets(data):
    kinds = {
        "analogy": "Questions",
        "similarity": "ScoredPairs",
        "documents": "LabelledTexts",
        "tagging": "TaggedSentences",
    }
    for folder, kind in kinds.items():
        for path in set((data / folder).iterdir()) - {data / "tagging" / "LICENSE.txt"}:
            table = read_set(str(path), "utf-8")
            assert (type(table).__name__, table.malformed) == (kind, 0), path


@pytest.fixture
def served(tmp_path, write, monkeypatch):
    """The file that a server on the loopback has in place of the set "men"."""
    path = write("w1 w2 1\nw3 w4 2\nw5 w6 3\n", "served/owner/repository/commit/men.txt")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        entry = "owner/repository/commit/men.txt", hashlib.sha256(path.read_bytes()).hexdigest()
        monkeypatch.setitem(datasets._FILES, "men", entry)
        monkeypatch.setattr(datasets, "_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FASTVEC_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def test_a_set_is_downloaded_once(served, wv, evaluate, tmp_path):
    assert evaluate(wv, "men")["used"] == 3
    content = served.read_bytes()
    served.unlink()
    assert datasets.fetch("men").read_bytes() == content
    with pytest.raises(fastvec.FileError, match=r"download men.*404"):
        datasets.fetch("men", tmp_path / "elsewhere")


def test_a_changed_file_is_not_kept(served, tmp_path):
    served.write_text("other")
    with pytest.raises(fastvec.FileError, match="SHA256"):
        datasets.fetch("men")
    assert list((tmp_path / "cache").iterdir()) == []
    with pytest.raises(fastvec.SettingError, match="wordsim353"):
        datasets.fetch("nothing")


def test_compare_reads_once_and_gives_each_model_its_part_of_the_grid(topic_lines, write, cli):
    pairs = write("\n".join(f"t1w{n} t{1 + n % 2}w11 {1 - n % 2}" for n in range(10)), "pairs.txt")
    grid = {"vector_size": 8, "epochs": [1, 2], "bucket": [100], "sample": 0}
    trials = evaluation.compare(iter(topic_lines), pairs, grid=grid, workers=1)
    assert [(each.model, each.settings.get("epochs")) for each in trials] == [
        ("svd", None),
        *((model, n) for model in ("skipgram", "cbow", "glove", "fasttext") for n in (1, 2)),
    ]
    alone = fastvec.Word2Vec(workers=1, **trials[2].settings).fit(topic_lines)
    assert trials[2].mean == evaluation.similarity(alone.wv, pairs).spearman > 0.8

    arguments = "compare", write("\n".join(topic_lines)), "--set", pairs, "--model=cbow"
    _, table, errors = cli(*arguments, "--grid", "alpha=.05,100", "--grid", "loss=both")
    assert table.split()[:9] == [
        "model",
        "alpha",
        "loss",
        "seconds",
        "mean",
        "pairs",
        "cbow",
        "0.05",
        "both",
    ]
    assert "left out" in errors
    for axis, message in [("x_max=5", "none of these models"), ("window=0", "at least 1")]:
        assert message in cli("compare", "missing.txt", "--model=cbow", "--grid", axis)[2]
