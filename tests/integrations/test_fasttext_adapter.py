import re
import subprocess
import tempfile
from itertools import count

import numpy as np
import pytest

import fastvec
from fastvec.integrations import fasttext
from fastvec.integrations.fasttext.FastText import _FastText
from tests.models.window.test_fasttext import fnv, needs_the_program

SMALL = {"dim": 8, "minn": 2, "maxn": 4, "bucket": 700, "thread": 1, "verbose": 0}
TEXTS = ["t1w1 t2w2 t2w3", "καλημέρα t4w1s", ""]


@pytest.fixture(scope="module")
def train(topic_lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "train.txt"
    path.write_text("".join(f"__label__{line[:2]} {line}\n" for line in topic_lines[:400]))
    return path


@pytest.fixture
def model(train):
    return fasttext.train_supervised(str(train), 0.5, epoch=10, word_ngrams=2, **SMALL)


@pytest.fixture
def words(train):
    return fasttext.train_unsupervised(input=train, model="cbow", t=1, epoch=10, **SMALL)


@pytest.fixture
def held_out(write, topic_lines):
    """With wrong, unknown, repeated and missing labels, and an end in the middle of a line."""
    mixed = [
        f"__label__{a[:2]} {a[:9]} {b[:9]}"
        for a, b in zip(topic_lines[:60], topic_lines[60:120], strict=True)
    ]
    odd = [
        "__label__t1 __label__t1 __label__x t1w1",
        "__label__x t2w1",
        "t3w1",
        "__label__t4 t4w1 </s> __label__t5 t6w1",
    ]
    return write("\n".join([*mixed, *odd, ""]), "held-out.txt")


def program(*arguments, lines=()):
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.check_output(["fasttext", *map(str, arguments)], input=text, encoding="utf-8")


def numbers(printed, width):
    return np.array([line.split()[-width:] for line in printed.splitlines()], float)


def test_predict_has_fasttexts_types(model):
    labels, probabilities = model.predict("t1w1 t1w2")
    assert labels == ("__label__t1",) and (probabilities.dtype, probabilities.shape) == (
        float,
        (1,),
    )
    labels, probabilities = model.predict("t1w1", k=-1)
    assert type(labels) is tuple and sorted(labels) == sorted(model.labels)
    assert sum(each.item() for each in probabilities) == pytest.approx(1, abs=1e-3)
    lists, arrays = model.predict(["t2w1", "t1w1"], k=np.int64(8))
    assert lists[1] == list(labels) and lists[0][0] == "__label__t2"
    assert arrays[1].dtype == np.float32 and arrays[1].tolist() == probabilities.tolist()
    labels, probabilities = model.predict("t1w1", threshold=2)
    assert (labels, probabilities.shape, model.predict([])) == ((), (0,), ([], []))
    labels, probabilities = model.predict("t1w1", 2)
    assert model.f.predict("t1w1\n", 2, 0, "strict") == list(
        zip(probabilities, labels, strict=True)
    )


@needs_the_program
@pytest.mark.parametrize("cutoff", [None, 400])
def test_the_program_agrees_on_a_saved_classifier(model, train, held_out, tmp_path, cutoff):
    if cutoff:
        model.quantize(train, cutoff=cutoff, retrain=True, qnorm=True, epoch=3)
    model.save_model(path := tmp_path / "any.name")
    for each in (model, _FastText(str(path))):
        assert each.is_quantized() == bool(cutoff)
        printed = [
            line.split() for line in program("predict-prob", path, "-", 2, lines=TEXTS).splitlines()
        ]
        labels, probabilities = each.predict(TEXTS, 2)
        assert labels == [line[::2] for line in printed]
        np.testing.assert_allclose(
            probabilities, np.array(printed)[:, 1::2].astype(float), atol=1e-4
        )
        expected = numbers(program("print-sentence-vectors", path, lines=TEXTS), 8)
        np.testing.assert_allclose(list(map(each.get_sentence_vector, TEXTS)), expected, atol=1e-3)
        expected = numbers(program("print-word-vectors", path, lines=["t1w1", "t1w1é"]), 8)
        np.testing.assert_allclose([each["t1w1"], each["t1w1é"]], expected, atol=1e-3)
        expected = numbers(program("test", path, held_out, 2, 0.1), 1)[:, 0]
        np.testing.assert_allclose(each.test(held_out, 2, 0.1), expected, atol=1e-3)
    # Some releases of the program give no recall for a label.
    listed = re.findall(
        r"Precision : (\S+) .* (__label__\S+)", program("test-label", path, held_out)
    )
    found = {label: each["precision"] for label, each in model.test_label(held_out).items()}
    assert found == pytest.approx({label: float(each) for each, label in listed}, abs=1e-5)


@needs_the_program
def test_the_program_agrees_on_saved_word_vectors(words, tmp_path):
    words.save_model(path := tmp_path / "model")
    for each in (words, fasttext.load_model(path)):
        expected = numbers(program("print-sentence-vectors", path, lines=TEXTS), 8)
        np.testing.assert_allclose(list(map(each.get_sentence_vector, TEXTS)), expected, atol=1e-4)
        ngrams = [line.split()[0] for line in program("print-ngrams", path, "t1w1é").splitlines()]
        assert each.get_subwords("t1w1é")[0] == ngrams


@needs_the_program
def test_a_text_with_no_line_feed_has_no_end(train, tmp_path):
    model = fasttext.train_supervised(train, **SMALL)
    model.save_model(path := tmp_path / "model.bin")
    label, expected = subprocess.check_output(
        ["fasttext", "predict-prob", path, "-"], input="t1w1", text=True
    ).split()
    assert model.f.predict("t1w1", 1, 0, "strict") == [
        (pytest.approx(float(expected), abs=1e-5), label)
    ]
    assert model.predict("t1w1")[1][0] != pytest.approx(float(expected), abs=1e-3)


@pytest.mark.parametrize("kind", ["model", "words"])
def test_rows_are_numbered_as_in_fasttext(request, kind):
    model = request.getfixturevalue(kind)
    matrix, (names, counts) = model.get_input_matrix(), model.get_words(include_freq=True)
    assert (names[0], counts[0], len(names), matrix.shape) == ("</s>", 400, 97, (797, 8))
    assert "t1w1" in model and "t1w1é" not in model and model.get_word_id("t1w1é") == -1
    for word in ("t1w1", "t1w1é"):
        subwords, rows = model.get_subwords(word)
        own = [names.index(word)] if word in names else []
        hashed = [97 + fnv(each) % 700 for each in subwords[len(own) :]]
        assert rows.tolist() == own + hashed
        assert list(map(model.get_subword_id, subwords[len(own) :])) == hashed
        np.testing.assert_array_equal(list(map(model.get_input_vector, rows)), matrix[rows])
        np.testing.assert_allclose(model[word], matrix[rows].mean(axis=0), atol=1e-6)
    assert model.get_subword_id("a") == 97 + fnv("a") % 700
    assert model.get_output_matrix().shape == (len(model.labels), model.get_dimension())


def test_neighbours_and_analogies(words):
    def unit(word):
        return words[word] / np.linalg.norm(words[word])

    for found, query, given in [
        (words.get_nearest_neighbors("t1w1", k=3), unit("t1w1"), ["t1w1"]),
        (
            words.get_analogies("t1w1", "t1w2", "t2w1", 3),
            unit("t1w1") - unit("t1w2") + unit("t2w1"),
            ["t1w1", "t1w2", "t2w1"],
        ),
    ]:
        scores = [
            (unit(word) @ query / np.linalg.norm(query), word)
            for word in words.words
            if word not in given
        ]
        assert found == [
            (pytest.approx(score, abs=1e-5), word) for score, word in sorted(scores)[:-4:-1]
        ]


@pytest.mark.parametrize("kind", ["model", "words"])
def test_a_model_can_be_reduced(request, kind, tmp_path):
    model = request.getfixturevalue(kind)
    before = model["t1w1"] @ model["t2w1"]
    assert fasttext.util.reduce_model(model, 8)["t1w1"] @ model["t2w1"] == pytest.approx(
        before, abs=1e-4
    )
    fasttext.util.reduce_model(model, 3).save_model(tmp_path / "small.bin")
    loaded = fasttext.load_model(tmp_path / "small.bin")
    assert loaded.dim == model.dim == model.f.getArgs().dim == 3
    np.testing.assert_allclose(loaded["t1w1"], model["t1w1"], atol=1e-6)


def test_the_meter(model, write):
    path = write(
        "__label__t1 t1w1 t1w2 t1w3\n__label__t2 t1w1 t1w2 t3w1\n"
        "__label__t1 t1w1 t1w2 t3w1\n__label__t1 t4w1\n"
    )
    assert model.test_label(path)["__label__t1"] == dict.fromkeys(
        ["precision", "recall", "f1score"], 2 / 3
    )
    meter = model.get_meter(path, k=1)
    scores, truths = meter.score_vs_true("__label__t1")
    assert (
        scores[0] == -1 and scores[1] == scores[2] < scores[3] and truths.tolist() == [1, 0, 1, 1]
    )
    curve = meter.precision_recall_curve("__label__t1")
    np.testing.assert_allclose(curve, [[1, 2 / 3, 1], [1 / 3, 2 / 3, 0]])
    assert meter.precision_at_recall(0.5, "__label__t1") == 2 / 3
    assert meter.recall_at_precision(0.9, "__label__t1") == 1 / 3
    assert meter.precision_at_recall(0.6) == 0 and meter.recall_at_precision(0.5) == 0.5


def test_another_prefix_and_bytes_that_are_not_utf8(write):
    path = write(b"#a\xff caf\xe9 x\n#b y z\n" * 20)
    trained = fasttext.train_supervised(path, label_prefix="#", epoch=30, lr=0.5, thread=1)
    with tempfile.NamedTemporaryFile() as file:
        trained.save_model(file.name)
        assert file.read(4) == (793712314).to_bytes(4, "little")
        loaded = fasttext.load_model(file.name)
    for model in (trained, loaded):
        assert model.predict("y")[0] == ("#b",) and model.test(path) == (40, 1, 1)
        assert model.predict("x", on_unicode_error="replace")[0] == ("#a\ufffd",)
        assert "caf" in model.get_words(on_unicode_error="ignore") and model.get_label_id("#b") == 1
        assert model.get_line(["#b y __ </s> z"]) == ([["y", "__", "</s>"]], [["#b"]])
        with pytest.raises(UnicodeDecodeError):
            model.get_labels()


def test_a_native_classifier_cuts_text_its_own_way(train, tmp_path):
    fastvec.Classifier(epochs=20, workers=1).fit(train, lowercase=True).save(tmp_path / "m.fv")
    model = fasttext.load_model(tmp_path / "m.fv")
    assert model.predict("T3W1")[1] == model.predict("t3w1")[1] != model.predict("other")[1]


def test_arguments_reach_the_model(train, write):
    vectors = write("2 3\nt1w1 1 2 3\nextra 4 5 6\n", "start.vec")
    model = fasttext.train_supervised(
        train, dim=3, pretrainedVectors=vectors, loss="ova", minCount=45
    )
    assert model["extra"].tolist() == [4, 5, 6] and 2 < len(model.words) < 97
    args = model.f.getArgs()
    assert (args.loss.name, args.model, model.bucket) == (
        "ova",
        fasttext.FastText.model_name.supervised,
        0,
    )
    assert fasttext.tokenize("a\0b\u00a0c\n\td") == ["a", "b\u00a0c", fasttext.EOS, "d"]


def test_autotune_finds_that_the_order_of_words_matters(write, monkeypatch):
    monkeypatch.setattr("fastvec.integrations.fasttext._tuning.monotonic", count().__next__)
    path, fixed = write("__label__up a b\n__label__down b a\n" * 50), SMALL | {"epoch": 3}
    assert fasttext.train_supervised(path, **fixed).test(path)[1] == 0.5
    tuning = {"autotuneValidationFile": path, "autotuneDuration": 120}
    tuned = fasttext.train_supervised(path, **tuning, **fixed)
    assert tuned.test(path)[1] == 1 and tuned.wordNgrams > 1
    assert (tuned.epoch, tuned.get_dimension(), tuned.maxn) == (3, 8, 4)


def test_autotune_keeps_what_other_arguments_fix(write, monkeypatch):
    monkeypatch.setattr("fastvec.integrations.fasttext._tuning.monotonic", count().__next__)
    path = write("__label__up a b\n__label__down b a\n" * 5)
    tuning = {"autotuneValidationFile": path, "autotuneDuration": 30, "epoch": 1, "thread": 1}
    vectors = write("1 100\na" + " 0.1" * 100 + "\n", "start.vec")
    tuned = fasttext.train_supervised(path, pretrainedVectors=vectors, bucket=0, **tuning)
    assert (tuned.get_dimension(), tuned.wordNgrams, tuned.maxn) == (100, 1, 0)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        ("model.predict('a\\nb')", ValueError, "one line"),
        ("model.predict(['a', None])", TypeError, "must be a string"),
        ("model.predict('a', k=0)", ValueError, "k must be at least 1"),
        ("model.test('missing.txt')", ValueError, "missing.txt"),
        ("model.save_model('missing/model.bin')", ValueError, "missing/model.bin"),
        ("model.quantize(retrain=True)", ValueError, "needs input"),
        ("model.quantize() or model.get_input_matrix()", ValueError, "quantised"),
        ("model.set_matrices(np.ones((3, 2)), np.ones((8, 2)))", ValueError, "797 and 8 rows"),
        ("model.f.getWordVector", fastvec.UnsupportedError, "getWordVector"),
        ("fasttext.load_model('missing.bin')", ValueError, "missing.bin"),
        ("fasttext.load_model(train)", ValueError, "train.txt is not"),
        ("fasttext.train_supervised(train, epochs=3)", TypeError, "'epochs'"),
        ("fasttext.train_supervised(train, dim='3')", TypeError, "dim must be"),
        ("fasttext.train_supervised(train, min_count=1, minCount=1)", TypeError, "multiple"),
        ("fasttext.train_supervised(train, loss='hinge')", ValueError, "'hinge'"),
        ("fasttext.train_supervised(train, lr=1e6)", RuntimeError, "alpha"),
        ("fasttext.train_unsupervised(train, **SMALL).predict('a')", ValueError, "supervised"),
        ("fasttext.train_unsupervised(train, loss='softmax')", fastvec.UnsupportedError, "softmax"),
        ("tune(autotuneModelSize='2M')", fastvec.UnsupportedError, "quantize"),
        ("tune(autotuneMetric='auc')", ValueError, "autotuneMetric"),
        ("tune(autotuneMetric='f1:__label__x')", ValueError, "not one of the labels"),
    ],
)
def test_errors_have_fasttexts_types(model, train, call, kind, cause):
    def tune(**given):
        return fasttext.train_supervised(train, autotuneValidationFile=train, **given)

    with pytest.raises(kind, match=cause):
        eval(call, globals(), locals())
