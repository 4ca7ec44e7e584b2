import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix, GloVe, KeyedVectors
from tests.measures import answers, topic_purity


@pytest.fixture(scope="module")
def halves(topic_lines):
    """Topics 0 to 3, and then all eight. GloVe needs a few lines that mix them."""
    words = " ".join(topic_lines[:500]).split()
    mixed = [" ".join(line) for line in np.random.default_rng(0).choice(words, (500, 10))]
    return [line for line in topic_lines if line[1] < "4"], topic_lines + mixed


@pytest.mark.having("update", "wv")
def test_update_adds_words_after_the_old_ones_and_learns_them(make, halves, tmp_path):
    make().fit(halves[0]).save(tmp_path / "m.fv")
    model = fastvec.load(tmp_path / "m.fv")
    old = model.wv.index_to_key
    assert model.update(halves[1]) is model
    assert model.wv.index_to_key[:48] == old and len(model.wv) == 96
    assert model.wv.counts.sum() == 10 * sum(map(len, halves))
    assert topic_purity(model.wv) > 0.95
    model.save(tmp_path / "m.fv")
    assert answers(fastvec.load(tmp_path / "m.fv", verify=True)) == answers(model)


@pytest.mark.having("update", "wv", "alpha", "history")
@pytest.mark.filterwarnings("ignore:.*no known word")
def test_update_goes_on_from_what_was_learned(make, halves):
    model = make().fit(halves[0])
    before, first_loss = model.wv, model.history[0].loss
    kept = before.vectors.copy()
    model.alpha, model.epochs = 1e-6, 1
    lines = [*halves[0], *["zzz"] * 9]
    # Without their old tags the documents would be new ones, and start from nothing.
    same_tags = {"tags": range(len(lines))} if make.has("tags") else {}
    documents = model.dv.vectors.copy() if same_tags else None
    model.update(lines, add_words=False, **same_tags)
    assert model.wv.index_to_key == before.index_to_key
    np.testing.assert_allclose(model.wv.vectors, kept, atol=0.02)
    np.testing.assert_array_equal(before.vectors, kept)
    assert len(model.history) == 1
    assert model.history[0].loss < first_loss
    if same_tags:
        np.testing.assert_allclose(model.dv.vectors[:-9], documents, atol=1e-3)


def test_words_that_the_new_text_lacks_stay_as_they_are(skipgram, topics):
    model = skipgram().fit(topics)
    before = model.wv["t1w1"].copy(), model.context_vectors["t1w1"].copy()
    model.update([line for line in topics if line[0] < "t1"])
    np.testing.assert_array_equal([model.wv["t1w1"], model.context_vectors["t1w1"]], before)


def test_update_cuts_text_as_the_first_was_and_keeps_to_the_limits(skipgram, topic_lines):
    model = skipgram(max_vocab=97).fit(Corpus(topic_lines, lowercase=True))
    model.update(["T0W0 Often Often Less"] * 5 + ["rare t0w0"])
    assert model.wv.index_to_key[96:] == ["often"]
    with pytest.warns(fastvec.FastvecWarning, match="not cut as"):
        model.update(Corpus(topic_lines))


@pytest.mark.having("vectors", "freeze")
@pytest.mark.parametrize("workers", [1, 3])
def test_starting_vectors_and_frozen_words(make, workers, topics, tmp_path):
    words = topics.vocabulary.words[:40]
    given = KeyedVectors([*words, "absent"], np.random.default_rng(0).normal(0, 0.2, (41, 20)))
    given.save(tmp_path / "given.vec")
    model = make(workers=workers)
    model.fit(topics, vectors=tmp_path / "given.vec", freeze=words[:10])
    assert (model.wv[words] == given[words]).all(axis=1).tolist() == [True] * 10 + [False] * 30
    assert "absent" not in model.wv.key_to_index
    np.testing.assert_array_equal(
        model.fit(topics, vectors=given, freeze=True).wv[words], given[words]
    )
    model.alpha = 1e-8
    np.testing.assert_allclose(model.fit(topics, vectors=given).wv[words], given[words], atol=1e-3)


@pytest.mark.having("update", "freeze")
def test_freezing_a_whole_model_trains_only_new_words(make, halves):
    model = make().fit(halves[0])
    before = model.wv.vectors.copy()
    np.testing.assert_array_equal(model.update(halves[1], freeze=True).wv.vectors[:48], before)


def test_words_to_freeze_are_put_in_lower_case_with_the_text(skipgram, topic_lines):
    corpus, words = Corpus(topic_lines[:500], lowercase=True), ["t0w0", "t0w1"]
    model = skipgram().fit(corpus)
    given = model.wv
    model.update(corpus, freeze=["T0W0"])
    assert (model.wv[words] == given[words]).all(axis=1).tolist() == [True, False]
    model.fit(corpus, vectors=given, freeze=["T0W1"])
    assert (model.wv[words] == given[words]).all(axis=1).tolist() == [False, True]


def test_mistakes(cases, skipgram, topics, wv):
    make, never_read = skipgram, (1 / 0 for _ in "a")
    with pytest.raises(fastvec.NotFittedError):
        make().update(never_read)
    with pytest.raises(fastvec.SettingError, match="vector_size must be 12"):
        make().fit(never_read, vectors=wv)
    with pytest.raises(fastvec.SettingError, match="freeze needs vectors"):
        make().fit(never_read, freeze=True)
    with pytest.raises(fastvec.SettingError, match="list of words"):
        make(vector_size=12).fit(never_read, vectors=wv, freeze="w1")
    with pytest.raises(fastvec.SettingError, match="train_words"):
        cases["dbow"](vector_size=12).fit(never_read, vectors=wv)
    with pytest.raises(fastvec.SettingError, match="none of the corpus's words"):
        make(vector_size=12).fit(topics, vectors=wv)
    with pytest.raises(fastvec.SettingError, match="update takes text"):
        GloVe(epochs=1).fit(topics).update(CountMatrix.cooccurrence(topics))
    model = make().fit(topics)
    with pytest.raises(fastvec.CorpusError, match="nothing to learn"):
        model.update(["zzz"])
    model.loss = "both"
    with pytest.raises(fastvec.SettingError, match="cannot change loss"):
        model.update(never_read)


def test_from_the_command_line(cli, halves, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("\n".join(halves[0]), "old.txt"), write("\n".join(halves[1]).upper(), "new.txt")
    write("\ufefft0w0\r\nt0w1\r\n", "frozen.txt")
    assert cli("train", "cbow", "old.txt", "-o", "old.fv", "--lowercase", "--workers=1")[0] == 0
    frozen = "--freeze-words=frozen.txt"
    assert cli("update", "old.fv", "new.txt", "-o", "new.fv", "--epochs=2", frozen)[0] == 0
    expected = fastvec.load("old.fv")
    expected.epochs = 2
    expected.update("new.txt", freeze=["t0w0", "t0w1"])
    assert answers(fastvec.load("new.fv")) == answers(expected)
    assert cli("train", "glove", "old.txt", "-o", "g.fv", "--vectors=new.fv", "--freeze")[0] == 0
    np.testing.assert_array_equal(fastvec.load("g.fv").wv["t1w1"], expected.wv["t1w1"])


@pytest.mark.parametrize("name", ["skipgram", "fasttext", "dm", "glove"])
def test_update_starts_from_edited_vectors(cases, name, topics):
    model = cases[name]().fit(topics)
    model.wv.vectors = edited = model.wv.vectors[::-1] / 3
    model.alpha, model.epochs = 1e-8, 1
    model.update(topics, freeze=model.wv.index_to_key[:5])
    np.testing.assert_array_equal(model.wv.vectors[:5], edited[:5])
    np.testing.assert_allclose(model.wv.vectors, edited, atol=1e-3)
    model.wv.vectors[7, 0] = np.nan
    with pytest.raises(fastvec.SettingError, match=f"'{model.wv.index_to_key[7]}' holds NaN"):
        model.update(topics)
