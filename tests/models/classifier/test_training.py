import gzip
import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec import Classifier, Corpus, CorpusError, KeyedVectors, SettingError, _core
from fastvec._base.facade import inner
from tests.measures import peak_bytes, weights_of

SMALL = {"vector_size": 10, "workers": 1}


def precision(model, texts, labels):
    answers = ([own] if isinstance(own, str | int) else own for own in labels)
    return np.mean(
        [best in own for ((best, _),), own in zip(model.predict(texts), answers, strict=True)]
    )


def same(model, other):
    """Up to the rounding of sums, which follow the order of the words."""
    texts = ["t1w1 t2w2", "t3w3 zzz"]
    return model.labels == other.labels and np.allclose(
        model.probabilities(texts), other.probabilities(texts), atol=1e-5
    )


@pytest.mark.parametrize("loss", _core.CLASSIFIER_LOSSES)
@pytest.mark.parametrize("workers", [1, 32])
def test_it_learns_a_file_that_is_sorted_by_label(loss, workers, marked, labelled, write):
    model = Classifier(loss=loss, workers=workers, epochs=2).fit(
        write("\n".join(sorted(marked[500:])))
    )
    assert precision(model, labelled[0][:500], labelled[1][:500]) > 0.99
    assert model.history[1].loss < model.history[0].loss and model.history[0].predictions == 2500


@pytest.mark.parametrize("loss", ["softmax", "one-vs-all"])
def test_it_learns_more_labels_than_take_part_in_a_step(loss):
    labels = np.random.default_rng(0).integers(0, 300, 6000)
    texts = [f"a{label % 20} b{label // 20}" for label in labels]
    model = Classifier(loss=loss, alpha=0.3, workers=3).fit(texts, labels)
    assert precision(model, texts, labels.tolist()) > 0.99


def test_one_vs_all_gives_a_text_each_of_its_labels():
    texts, labels = ["a", "b", "a b", "c"] * 50, [["x"], "y", ("x", "y", "x"), "z"] * 50
    model = Classifier(loss="one-vs-all", epochs=20).fit(texts, labels)
    assert [sorted(dict(each)) for each in model.predict(texts[:4], None, 0.9)] == [
        ["x"],
        ["y"],
        ["x", "y"],
        ["z"],
    ]


def test_character_ngrams_label_words_that_were_never_seen():
    texts = [f"{stem}{end}" for stem in ("walk", "jump", "read", "sing") for end in ("ing", "ed")]
    model = Classifier(min_n=2, max_n=4, epochs=100).fit(texts, ["now", "then"] * 4)
    assert precision(model, ["cooking", "cooked"], ["now", "then"]) == 1


def test_every_way_to_give_labels_trains_the_same_model(labelled, write, tmp_path):
    texts, labels = (each[:300] for each in labelled)
    pairs, frame = list(zip(texts, labels, strict=True)), pd.DataFrame({"t": texts, "l": labels})
    frame.to_parquet(tmp_path / "a.parquet")
    lines = [f"__label__{label} {text}" for text, label in pairs]
    records = "\n".join(json.dumps({"l": [label], "t": text}) for text, label in pairs)
    ways = [
        (lines, None, {}),
        (
            write(
                gzip.compress(("\ufeff" + "\r\n".join(lines) + "\r\n\r\n").encode()[:-2]), "a.gz"
            ),
            None,
            {},
        ),
        ([f"{text}\t__label__{label} __label__{label}" for text, label in pairs], None, {}),
        (write("\n".join(lines).encode("utf-16"), "wide.txt"), None, {"encoding": "utf-16"}),
        (Corpus(lines), None, {}),
        (Corpus(texts), iter(labels), {}),
        (frame["t"], frame["l"].astype("category"), {}),
        ((text.split() for text in texts), np.array(labels)[:, np.newaxis], {}),
        (texts, [f" __label__{label}" for label in labels], {}),
        (write("\n".join(texts), "texts.txt"), labels, {}),
        (frame, "l", {"column": "t"}),
        (tmp_path / "a.parquet", "l", {"column": "t"}),
        (write(records, "a.jsonl"), "l", {"column": "t"}),
        (write(frame.to_csv(sep=";").encode("utf-8-sig"), "a.csv"), "l", {"column": "t"}),
        (write(frame.to_csv(sep="\t", header=False, index=False), "a.tsv"), 1, {"column": 0}),
    ]
    expected = Classifier(**SMALL, word_ngrams=2).fit(texts, labels)
    for source, given, arguments in ways:
        assert same(Classifier(**SMALL, word_ngrams=2).fit(source, given, **arguments), expected), (
            source
        )


@pytest.mark.parametrize(
    "labels", [[7, 3, 7], [True, False, True], ["a b", "é", "a b"], np.array([7.0, 3, 7])], ids=str
)
def test_labels_keep_their_type_and_spelling(labels, tmp_path):
    Classifier(**SMALL).fit(["a", "b", "a"], labels).save(tmp_path / "m.fv")
    kept = fastvec.load(tmp_path / "m.fv").labels
    assert kept == list(labels[:2]) and type(kept[0]) is (
        type(labels[0]) if isinstance(labels, list) else int
    )


@pytest.mark.parametrize("labels", [[7, 3, 7], [7, 3, None], [True, False, True]], ids=str)
def test_a_data_frames_labels_keep_their_type(labels):
    frame = pd.DataFrame({"t": ["a", "b", None], "l": labels})
    assert repr(Classifier(**SMALL).fit(frame, "l", column="t").labels) == repr(labels[:2])


@pytest.mark.parametrize(
    "tokenizer", ["words", lambda text: text.replace("-", " ").split()], ids=["words", "own"]
)
def test_cutting_the_text_spares_its_labels(tokenizer, write):
    path = write(
        "\ufeff__label__Food-Safety Raw-egg\nRaw-Egg __label__Food-Safety\n__label__C++ Int-main\n"
    )
    model = Classifier(**SMALL).fit(path, tokenizer=tokenizer, lowercase=True)
    assert model.labels == ["Food-Safety", "C++"]
    assert sorted(model.word_vectors) == ["</s>", "egg", "int", "main", "raw"]


def test_a_corpus_that_has_cut_its_labels_warns(marked):
    with pytest.warns(match="also cut the labels"):
        Classifier(**SMALL).fit(Corpus(marked, tokenizer="words"))
    with pytest.raises(SettingError, match="cut already"):
        Classifier().fit(Corpus(marked), lowercase=True)


def test_another_prefix_and_several_labels_in_a_cell():
    model = Classifier(**SMALL, label_prefix="#").fit(["#x a", "b #y #x"])
    assert model.labels == ["x", "y"] and model.predict("a #y") == model.predict("a")
    assert Classifier(**SMALL).fit(["a", "b"], ["x; y z", "y z;"], label_separator=";").labels == [
        "y z",
        "x",
    ]
    with pytest.warns(match="30 labels for 30 texts.*label_separator"):
        Classifier(**SMALL).fit(["a"] * 30, [f"x{k} y" for k in range(30)])


def test_labels_that_only_look_like_a_mistake_are_kept():
    assert Classifier(**SMALL).fit(["a", "b"], [[0, 1], [1]]).labels == [1, 0]
    assert Classifier(**SMALL).fit(["a", "b"], ["1.0", "1.5"]).labels == ["1.0", "1.5"]


def test_texts_without_labels_are_counted_and_teach_nothing():
    with pytest.warns(match=r"2 text\(s\) have no label.* text 2,"):
        model = Classifier(**SMALL).fit(["a", "b", "c", "d", None], ["x", np.nan, "y", "", None])
    assert model.history[0].predictions == 2


def test_rare_words_and_labels_are_left_out():
    texts, labels = ["a a b", "a b c", "a d", "b", "d"], ["x", "x", "y", "y", "z"]
    model = Classifier(**SMALL, min_count=2, max_vocab=2, min_label_count=2).fit(texts, labels)
    assert (model.word_vectors.index_to_key, model.labels) == (["</s>", "a", "b"], ["x", "y"])
    assert model.word_vectors.counts.tolist() == [5, 4, 3]


@pytest.mark.parametrize(
    ("source", "labels", "arguments", "message"),
    [
        (["a", "b"], None, {}, "no text has a label.*labels="),
        (["__label__ x a", "__label__y b"], None, {}, "by itself"),
        (["__label__x", "__label__y"], None, {}, "0 tokens"),
        ([], [], {}, "no texts"),
        (["a", "b"], ["x", "x"], {}, "two or more labels"),
        (["a", "b"], ["x"], {}, "2 texts, but labels for 1"),
        (["a", "b"], [1, "1"], {}, "both 1 and '1'"),
        (["a", "b"], [0.5, 1], {}, "whole number, not 0.5"),
        (["a", "b"], ["1", "1.0"], {}, "both '1' and '1.0'"),
        (["a", "b"], np.eye(2), {}, "matrix"),
        (["a", "b", "c"], [[1, 0, 0], None, [0, 1, 1]], {}, "rows of 0 and 1"),
        (["a", "b"], ["1 0", "0 1"], {"label_separator": " "}, "rows of 0 and 1"),
        (["a", "b"], {"x", "y"}, {}, "labels must be"),
        (["a", "b"], "label", {}, "column="),
        (["a", "b"], "label", {"column": "text"}, "not a table"),
        (["a", "b"], ["x", "y"], {"label_separator": ""}, "label_separator"),
        (pd.DataFrame({"t": ["a"]}), "l", {"column": "t"}, r"no column 'l'; it has \['t'\]"),
        (pd.DataFrame({"t": ["a", "b"], "l": [0.5, 1]}), "l", {"column": "t"}, "not 0.5"),
        (["a", "b"], ["x", "y"], {"validation": (["a"], ["z"])}, "validation texts have none"),
        (["a", "b"], ["x", "y"], {"validation": [["a"], ["x"]]}, "in validation.*tuple.*no text"),
        (["a", "b"], ["x", "y"], {"validation": 0.1}, "in validation.*not 0.1"),
    ],
)
def test_data_that_cannot_teach_is_refused(source, labels, arguments, message):
    with pytest.raises((CorpusError, SettingError), match=message):
        Classifier().fit(source, labels, **arguments)


def test_ngrams_need_buckets():
    with pytest.raises(SettingError, match="bucket=0"):
        Classifier(word_ngrams=2, bucket=0).fit("never read.txt")


def test_validation_keeps_the_best_epoch(labelled):
    """A third of the labels are wrong, and each text has a word by which to learn its own."""
    texts, labels = [f"{text} id{k}" for k, text in enumerate(labelled[0][:900])], labelled[1][:900]
    noisy = [labels[k - 1] if k % 3 == 0 else label for k, label in enumerate(labels)]
    held_out, seen = [each[900:] for each in labelled], []
    model = Classifier(**SMALL, epochs=30, alpha=0.5).fit(
        texts,
        noisy,
        validation=tuple(held_out),
        callbacks=lambda now, _: seen.append(weights_of(now)),
    )
    errors = [epoch.validation_loss for epoch in model.history]
    assert len(errors) == 30 and min(errors) < errors[-1] - 0.02
    assert 1 - precision(model, *held_out) == pytest.approx(min(errors))
    assert weights_of(model) == seen[29 - np.argmin(errors[::-1])]


def test_validation_is_read_as_the_source_is(labelled, cli, write, tmp_path):
    frame = pd.DataFrame({"text": labelled[0], "topic": labelled[1]}).map(str.upper)
    train, held_out = write(frame[:500].to_csv(), "a.csv"), write(frame[500:].to_csv(), "b.csv")
    flags = "--column=text", "--labels=topic", "--lowercase", "--validation", held_out
    assert cli("train", "classifier", train, *flags, "-o", tmp_path / "m.fv")[0] == 0
    model = fastvec.load(tmp_path / "m.fv")
    assert model.history[-1].validation_loss < 0.02 and model.predict("t3w1")[0][0] == "T3"


def test_starting_vectors_bring_words_that_the_texts_lack():
    vectors = KeyedVectors(
        ["good", "bad", "great", "awful", "__label__x"],
        [[1, 0], [0, 1], [0.9, 0], [0, 0.9], [1, 1]],
    )
    model = Classifier(vector_size=2, epochs=20).fit(
        ["good", "bad"], ["pos", "neg"], vectors=vectors
    )
    assert precision(model, ["great", "awful"], ["pos", "neg"]) == 1
    with pytest.raises(SettingError, match="none of the words"):
        Classifier(vector_size=2).fit(["a", "b"], ["pos", "neg"], vectors=vectors)


def test_buckets_that_no_text_touches_cost_nothing(marked, tmp_path):
    model = Classifier(word_ngrams=2, max_n=3, bucket=2**31 - 1, epochs=1)
    assert peak_bytes(lambda: model.fit(marked[:300])) < 4e6
    model.save(tmp_path / "m.fv")
    assert (tmp_path / "m.fv").stat().st_size < 1e6
    assert inner(model).inputs.any(axis=1).mean() > 0.9


def test_quantizing_makes_a_small_twin(labelled, tmp_path):
    model = Classifier(vector_size=50, word_ngrams=2, workers=1).fit(*labelled)
    before, small = weights_of(model), model.quantize()
    error = np.linalg.norm(inner(small).inputs[:] - inner(model).inputs) / np.linalg.norm(
        inner(model).inputs
    )
    assert error < 0.12 and precision(small, *labelled) > 0.99 and weights_of(model) == before
    model.workers = 3
    model.save(tmp_path / "m.ftz")
    assert fastvec.load(tmp_path / "m.ftz").predict(labelled[0][:9]) == small.predict(
        labelled[0][:9]
    )
    assert (tmp_path / "m.ftz").stat().st_size < inner(model).inputs.nbytes / 4
    with pytest.raises(SettingError, match="quantised already"):
        small.quantize()


def test_a_cutoff_keeps_the_longest_rows_and_retraining_mends_it(labelled):
    model = Classifier(**SMALL, word_ngrams=2, epochs=2).fit(*labelled)
    cut, mended = model.quantize(50), model.quantize(50, retrain=labelled)
    lengths = np.sort(np.linalg.norm(inner(model).inputs, axis=1))
    assert len(inner(cut).inputs) == 50 and "</s>" in cut.word_vectors
    assert np.sort(np.linalg.norm(inner(cut).inputs[:], axis=1))[1:] == pytest.approx(lengths[-49:])
    assert mended.word_vectors.index_to_key == cut.word_vectors.index_to_key
    columns = [model.labels.index(label) for label in labelled[1]]
    right = [each.probabilities(labelled[0])[range(3000), columns].mean() for each in (cut, mended)]
    assert right[1] > right[0]


def real(path: Path):
    rows = [row.split("\t") for row in lzma.decompress(path.read_bytes()).decode().split("\n")[:-1]]
    return [row[-1] for row in rows], [row[0].split() for row in rows]


@pytest.mark.parametrize("workers", [1, 32])
def test_cooking_scores_as_in_fasttexts_tutorial(data, workers):
    train, test = (
        real(data / f"classification/cooking-{part}.tsv.xz") for part in ("train", "test")
    )
    model = Classifier(alpha=1, epochs=25, word_ngrams=2, workers=workers)
    assert precision(model.fit(*train, tokenizer="words", lowercase=True), *test) > 0.59
