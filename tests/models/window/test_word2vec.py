import math

import numpy as np
import pytest
from scipy.special import softmax

import fastvec
from fastvec import Corpus, Word2Vec
from tests.measures import topic_purity

SMALL = {"vector_size": 20, "sample": 0, "epochs": 3}


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical", "both"])
@pytest.mark.parametrize("workers", [1, 4])
def test_it_finds_planted_topics(topics, architecture, loss, workers):
    model = Word2Vec(architecture=architecture, loss=loss, workers=workers, **SMALL).fit(topics)
    assert topic_purity(model.wv) == 1
    assert [epoch.epoch for epoch in model.history] == [1, 2, 3]
    assert model.history[-1].loss < model.history[0].loss
    assert model.history[0].words_per_second * model.history[0].seconds == pytest.approx(30_000)
    assert model.wv.vectors.flags.c_contiguous and model.wv.vectors.shape == (96, 20)

    predictions = model.predict("t3w1 t3w2 unknown", topn=1000)
    assert {word[:2] for word, _ in predictions[:8]} == {"t3"}
    assert sum(probability for _, probability in predictions) == pytest.approx(1)


def test_predict_is_the_full_softmax(topics):
    model = Word2Vec(**SMALL).fit(topics)
    expected = softmax(model.context_vectors.vectors @ model.wv[["t1w1", "t2w2"]].mean(axis=0))
    for word, probability in model.predict(["t1w1", "t2w2"]):
        assert probability == pytest.approx(expected[model.wv.key_to_index[word]], rel=1e-4)
    with pytest.warns(fastvec.FastvecWarning, match="no word"):
        assert model.predict("zzz") == []


def test_the_loss_is_a_mean_for_each_prediction():
    """At a rate near zero every score stays zero, so each decision costs log 2."""
    lines = [[f"w{word}" for word in range(16)]] * 20
    model = Word2Vec(loss="hierarchical", alpha=1e-12, **SMALL).fit(lines)
    assert [epoch.loss for epoch in model.history] == pytest.approx([4 * math.log(2)] * 3, rel=1e-4)


def test_starting_weights_do_not_depend_on_the_threads(topics):
    one, four = (Word2Vec(workers=n, alpha=1e-20, epochs=1).fit(topics) for n in (1, 4))
    np.testing.assert_array_equal(one.wv.vectors, four.wv.vectors)


def test_one_long_line_is_all_trained(topic_lines):
    assert topic_purity(Word2Vec(workers=2, **SMALL).fit([" ".join(topic_lines)]).wv) == 1


def test_a_tiny_skewed_vocabulary_trains_at_a_high_rate():
    """Walks on three star graphs: every other token is a hub."""
    random = np.random.default_rng(0)
    walks = [
        [node for leaf in random.integers(1, 12, 20) for node in (f"s{star}n0", f"s{star}n{leaf}")]
        for star in random.integers(0, 3, 600)
    ]
    model = Word2Vec(window=10, alpha=0.1, workers=1, **SMALL).fit(walks)
    assert topic_purity(model.wv) == 1


def test_a_large_vocabulary_trains_at_a_high_rate():
    lines = np.random.default_rng(0).zipf(1.1, (4000, 30)) % 5000
    model = Word2Vec(alpha=0.25, sample=0, epochs=1, workers=1)
    assert model.fit(lines.tolist()).history[0].loss < 6 * np.log(2)  # which guessing would lose


@pytest.mark.parametrize(
    "setting",
    [
        {"workers": -1},
        {"ns_exponent": -0.5},
        {"window": 10**9},
        {"negative": 40},
        {"vector_size": np.int64(700)},
        {"negative": 0, "loss": "hierarchical"},
    ],
)
def test_unusual_settings_work(topics, setting):
    assert topic_purity(Word2Vec(**SMALL | setting).fit(topics).wv) > 0.95


@pytest.mark.parametrize(
    "setting",
    [
        {"negative": 0},
        {"window": 0},
        {"vector_size": 0},
        {"vector_size": 10**12},
        {"epochs": 0},
        {"epochs": 2.5},
        {"alpha": 0},
        {"alpha": math.nan},
        {"min_alpha": 1},
        {"sample": 5},
        {"architecture": "sg"},
        {"loss": None},
        {"workers": 0},
        {"seed": -1},
        {"max_vocab": 0},
        {"min_count": "5"},
        {"window": True},
    ],
)
def test_bad_settings_are_named_at_once(setting):
    [(name, value)] = setting.items()
    with pytest.raises(fastvec.SettingError, match=name):
        Word2Vec(**setting)
    model = Word2Vec()
    setattr(model, name, value)
    with pytest.raises(fastvec.SettingError, match=name):
        model.fit("never read.txt")


def test_an_instruction_set_that_the_machine_lacks(monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", "mmx")
    with pytest.raises(fastvec.SettingError, match="portable"):
        Word2Vec().fit("never read.txt")


def test_nothing_to_learn_from(write):
    with pytest.raises(fastvec.CorpusError, match=r"0 tokens.* 0 times.*min_count is 5"):
        Word2Vec().fit(write(""))
    with pytest.raises(fastvec.CorpusError, match=r"3 tokens.* 2 times.*min_count is 5"):
        Word2Vec().fit(["a a b"])
    with pytest.raises(fastvec.CorpusError, match="two or more words"):
        Word2Vec(loss="hierarchical", min_count=2).fit(["a a b"])
    with pytest.warns(fastvec.FastvecWarning, match="nothing was trained"):
        Word2Vec(min_count=1).fit(["one", "word", "a", "line"])


def test_the_progress_bar_shows_only_on_a_terminal(topics, capsys, monkeypatch):
    Word2Vec(**SMALL).fit(topics)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    Word2Vec(**SMALL).fit(topics)
    shown = capsys.readouterr().err
    assert "words/s" in shown and "left" in shown


def test_a_callable_tokenizer_is_passed_to_load_again(topic_lines, tmp_path):
    Word2Vec(**SMALL).fit(Corpus(topic_lines, tokenizer=str.split)).save(tmp_path / "m.fv")
    with pytest.raises(fastvec.SettingError, match="tokenizer="):
        fastvec.load(tmp_path / "m.fv").predict("t1w1")
    expected = fastvec.load(tmp_path / "m.fv").predict(["t1w1"])
    assert fastvec.load(tmp_path / "m.fv", tokenizer=str.split).predict("t1w1") == expected


def test_repr_shows_what_differs_from_the_defaults():
    assert repr(Word2Vec(window=3)) == "<Word2Vec(window=3), not trained>"
