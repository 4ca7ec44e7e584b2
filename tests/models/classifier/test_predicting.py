from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit, softmax

import fastvec
from fastvec import Classifier, Corpus, CorpusError, SettingError, _core
from fastvec._base.facade import inner
from fastvec.models.classifier import learned as learned_module
from fastvec.models.classifier.batches import by_batches
from tests.native.classifier_cases import features

NGRAMS = {"word_ngrams": 3, "min_n": 1, "max_n": 3, "bucket": 30_000}
each_loss = pytest.mark.parametrize("loss", _core.CLASSIFIER_LOSSES)


@pytest.fixture(scope="module")
def model(labelled):
    return Classifier(vector_size=20, workers=1, **NGRAMS).fit(*labelled)


def random_texts(n):
    """Any bytes, with words of every length about that of the cache's keys."""
    random = np.random.default_rng(0)
    parts = [
        b" ",
        b"\t",
        b"\0",
        b"\n",
        b"\x01",
        b"\x80",
        b"\xff",
        b"t1w1",
        b"t",
        "é中".encode(),
        b"w" * 11,
    ]
    return [
        b"".join(parts[k] for k in random.integers(0, 11, size % 400))
        for size in range(0, 7 * n, 7)
    ]


def hidden_by_definition(model, text):
    own = inner(model)
    known = {word: row for row, word in enumerate(own.entries.spellings(own.entries.words))}
    slots = {bucket: len(known) + slot for slot, bucket in enumerate(own.listed.tolist())}
    rows, buckets = features(text.replace(b"\0", b" ").split(), known, **own.settings)
    n_rows = len(rows) + len(buckets)
    rows += [slots[bucket] for bucket in buckets if bucket in slots]
    return own.inputs[np.array(rows)].sum(axis=0, dtype=float) / (
        len(rows) if own.is_quantized else n_rows
    )


@pytest.mark.parametrize("isa", _core.ISAS)
@pytest.mark.parametrize("size", [3, 16, 21, 140])
def test_a_texts_vector_is_the_mean_of_its_rows(isa, size, labelled, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    plain = Classifier(vector_size=size, epochs=1, **NGRAMS).fit(*(each[:300] for each in labelled))
    texts = random_texts(30)
    for model in (plain, plain.quantize(250, part_size=size % 3 + 1)):
        expected = np.array([hidden_by_definition(model, text) for text in texts])
        np.testing.assert_allclose(model.transform(texts), expected, atol=1e-6)
        assert model.transform(texts[0]).tolist() == model.transform(texts[:1]).tolist()
        scores = expected @ inner(model).outputs.T
        np.testing.assert_allclose(model.probabilities(texts), softmax(scores, axis=1), atol=1e-6)


def test_no_bit_depends_on_the_cache_the_batch_or_the_threads(
    model, labelled, monkeypatch, tmp_path
):
    texts = labelled[0] + random_texts(200)
    expected = [model.predict(text, 3) for text in texts]
    model.save(tmp_path / "m.fv")
    monkeypatch.setattr(learned_module, "CACHE_BYTES", 0)
    forgetful = fastvec.load(tmp_path / "m.fv")
    forgetful.workers = 32
    assert forgetful.predict(iter(texts[::-1]), 3)[::-1] == expected
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: forgetful.predict(text, 3), texts)) == expected


@each_loss
def test_predict_ranks_the_probabilities(loss, labelled):
    model = Classifier(vector_size=10, loss=loss, workers=1).fit(*labelled)
    texts, is_exclusive = ["t1w1 t2w2 t3w3 t3w4", "t5w1 zzz"], loss in ("softmax", "hierarchical")
    shares = model.probabilities(texts)
    assert shares.shape == (2, 8) and shares.dtype == np.float32
    assert not is_exclusive or shares.sum(axis=1) == pytest.approx(1, abs=1e-6)
    for text, row in zip(texts, shares, strict=True):
        ranked = [
            (model.labels[k], pytest.approx(row[k], abs=1e-4 if is_exclusive else 0.008))
            for k in np.argsort(-row)
        ]
        assert model.predict(text) == ranked[:1] and model.predict(text, topn=3) == ranked[:3]
        assert model.predict(text, None, 0.2) == ranked[: (row >= 0.2).sum()]
        np.testing.assert_array_equal(model.probabilities(text), row)
    assert model.predict(texts[0], -1) == model.predict(texts[0], 10**30 % 2**63) != []


def test_every_way_to_give_texts(model):
    texts = ["t1w1 t1w2", "", "t2w2"]
    expected = [model.predict(text) for text in texts]
    ways = (
        pd.Series(["t1w1 t1w2", np.nan, "t2w2"]),
        np.array(texts),
        Corpus(texts),
        [["t1w1", "t1w2"], None, b"t2w2"],
    )
    assert all(model.predict(way) == expected for way in ways)
    assert (
        model.predict("t1w1\r\nt1w2\n")
        == model.predict("t1w1 __label__t2 t1w2 </s> t3w3")
        == expected[0]
    )
    assert model.predict([]) == [] and model.probabilities([]).shape == (0, 8)
    assert model.predict("t1w1 \ud83d")[0][0] == "t1"
    assert model.predict("t1w1 \udcff") == model.predict(b"t1w1 \xff")


@pytest.mark.parametrize(
    "texts", [None, 7, {"a": "b"}, pd.DataFrame({"text": ["a"]}), [7], [{"text": "a"}]], ids=repr
)
def test_what_is_no_text_is_refused(model, texts):
    with pytest.raises(CorpusError):
        model.predict(texts)


@pytest.mark.parametrize(
    "wrong",
    [{"topn": 0}, {"topn": 1.5}, {"topn": -2}, {"threshold": 65}, {"threshold": np.nan}],
    ids=str,
)
def test_bad_arguments_are_named(model, wrong):
    with pytest.raises(SettingError, match=next(iter(wrong))):
        model.predict("a", **wrong)


def test_later_texts_are_cut_as_the_first_were(labelled):
    model = Classifier(vector_size=5, word_ngrams=2).fit(
        *labelled, tokenizer="words", lowercase=True, stopwords=["t0w0"]
    )
    assert (
        model.predict(["T1W1,t0w0 __label__A-b (t2w2)", ["T1W1", "t2w2"]], 2)
        == [model.predict("t1w1 t2w2", 2)] * 2
    )


def log_odds(model, text, label):
    return logit(float(model.probabilities(text)[model.labels.index(label)]))


@each_loss
def test_explain_names_the_words_for_and_against(loss, labelled):
    model = Classifier(vector_size=10, loss=loss, word_ngrams=2, workers=1).fit(*labelled)
    weights = model.explain("t1w1 zzz t2w5 t1w1 t1w3", topn=None)
    assert weights[0][0] == "t1w1" and dict(weights).keys() == {"t1w1", "t1w3", "t2w5"}
    assert dict(weights)["t2w5"] < 0 < dict(weights)["t1w3"]
    assert model.explain("t1w1 zzz t2w5 t1w1 t1w3", topn=1) == weights[:1]
    assert dict(model.explain("t1w1 t2w5", "t2"))["t2w5"] > 0 and model.explain("") == []
    with pytest.raises(SettingError, match="did you mean 't1'"):
        model.explain("t1w1", "T1")


@each_loss
@pytest.mark.parametrize("is_quantized", [False, True])
def test_a_weight_is_the_slope_of_the_log_odds_as_the_word_grows(loss, is_quantized, labelled):
    model = Classifier(vector_size=6, loss=loss, epochs=1, min_n=5, max_n=5, workers=1).fit(
        *labelled
    )
    model = model.quantize() if is_quantized else model
    own, text = inner(model), "t1w1 t2w2 zzzzz t3w3 t1w1"
    _, _, starts, rows, counts = own.dictionary.look_up([*text.encode().split(), b"</s>"])
    part = 2 * own.summed_rows(starts, rows)[0] / (len(rows) if is_quantized else counts.sum())
    hidden, outputs, label = (
        model.transform(text)[0].astype(float),
        own.outputs,
        model.labels.index("t1"),
    )

    def odds(hidden):
        if loss != "hierarchical":
            return logit((softmax if loss == "softmax" else expit)(outputs @ hidden)[label])
        shares = np.ones(15)
        for row, children in reversed(list(enumerate(own.predictor.children))):
            shares[children] = shares[8 + row] * expit(np.array([-1, 1]) * (outputs[row] @ hidden))
        return logit(shares[label])

    assert odds(hidden) == pytest.approx(log_odds(model, text, "t1"), abs=1e-4)
    slope = (odds(hidden + 1e-4 * part) - odds(hidden - 1e-4 * part)) / 2e-4
    assert dict(model.explain(text, "t1"))["t1w1"] == pytest.approx(slope, rel=1e-4)


def test_runs_of_words_are_shared_among_them():
    texts = ["not good .", "not bad .", "very good .", "very bad ."] * 50
    model = Classifier(word_ngrams=2, epochs=30).fit(texts, ["no", "yes", "yes", "no"] * 50)
    weights = dict(model.explain("not bad ."))
    assert min(weights["not"], weights["bad"]) > 0.3 * log_odds(model, "not bad .", "yes") > 0.5


def test_long_texts_are_dealt_out_one_by_one_whatever_came_before():
    """In one batch they would take one thread, all be in memory, and keep Ctrl-C waiting."""
    long = "a " * 500_000
    texts = [long] * 3 + ["a"] * 5000 + [long] * 50
    batches = list(by_batches(list, texts, 2, 8))
    assert [text for batch in batches for text in batch] == texts
    assert max(batch.count(long) for batch in batches) == 1 and len(batches) < 60


def test_minus_one_is_all_the_words_as_it_is_all_the_labels(model):
    text = " ".join(f"t1w{k}" for k in range(12))
    assert len(model.explain(text, topn=-1)) == len(model.explain(text, topn=None)) == 12
    with pytest.raises(SettingError, match="topn must be a whole number"):
        model.predict(text, np.array([1, 2]))
