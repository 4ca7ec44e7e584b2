"""What every model does. A new model is a line in MODELS."""

import _thread
import copy
import dataclasses
import pickle
import threading
from contextlib import nullcontext
from functools import partial

import numpy as np
import pytest
from conftest import topic_purity

import fastvec
from fastvec import (
    LDA,
    LSI,
    Corpus,
    Doc2Vec,
    FastText,
    GloVe,
    MixtureLM,
    NeuralLM,
    NGramLM,
    SVDEmbedding,
    Word2Vec,
    _core,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*(discounts|the matrix has rank)")

SMALL = {"vector_size": 20, "epochs": 3, "workers": 1}
WINDOWED = SMALL | {"sample": 0}
MODELS = {
    "skipgram": partial(Word2Vec, **WINDOWED),
    "cbow, both losses": partial(Word2Vec, architecture="cbow", loss="both", **WINDOWED),
    "fasttext": partial(FastText, bucket=2000, **WINDOWED),
    "fasttext cbow, tree": partial(
        FastText, bucket=2000, architecture="cbow", loss="hierarchical", **WINDOWED
    ),
    "dbow": partial(Doc2Vec, **WINDOWED | {"epochs": 8}),
    "dbow with words": partial(Doc2Vec, train_words=True, loss="hierarchical", **WINDOWED),
    "dm": partial(Doc2Vec, architecture="dm", **WINDOWED),
    "dm-concat": partial(Doc2Vec, architecture="dm-concat", window=2, loss="both", **WINDOWED),
    "glove": partial(GloVe, **SMALL | {"epochs": 40}),
    "svd": partial(SVDEmbedding, vector_size=8, workers=1),
    "lsi": partial(LSI, n_topics=8, workers=1),
    "lda": partial(LDA, n_topics=16, epochs=40, workers=1),
    "ngram": partial(NGramLM, workers=1),
    "nnlm": partial(NeuralLM, hidden_size=16, alpha=0.02, holdout=0, **SMALL),
}


def models_with(attribute):
    names = [name for name, make in MODELS.items() if hasattr(make.func, attribute)]
    return pytest.mark.parametrize("make", [MODELS[name] for name in names], ids=names)


every_model = models_with("fit")


def words_of(model):
    words = (
        list(model.wv) if hasattr(model, "wv") else [word for word, _ in model.next_words("", 999)]
    )
    return [word for word in words if word not in ("<s>", "</s>", "<unk>")]


def answers(model):
    """All that can be seen of a model."""
    seen = [repr(model), words_of(model), [epoch.loss for epoch in getattr(model, "history", [])]]
    if hasattr(model, "wv"):
        seen += [
            model.wv.vectors.tobytes(),
            model.wv.counts.tolist(),
            model.wv.most_similar("t1w1"),
        ]
    if hasattr(model, "context_vectors"):
        seen.append(model.context_vectors.vectors.tobytes())
    if hasattr(model, "dv"):
        seen += [model.dv.index_to_key, model.dv.vectors.tobytes()]
    for method in ("predict", "search", "score", "next_words"):
        if hasattr(model, method):
            seen.append(getattr(model, method)("t1w1 t1w2"))
    return seen


def test_every_public_model_is_listed():
    public = {getattr(fastvec, name) for name in fastvec.__all__}
    tested_apart = {MixtureLM, fastvec.Phrases}  # neither learns words of its own
    assert {each for each in public if hasattr(each, "fit")} == tested_apart | {
        make.func for make in MODELS.values()
    }


@models_with("wv")
@pytest.mark.parametrize("workers", [1, 3])
def test_it_learns_planted_topics(make, topics, workers):
    # GloVe learns nothing from a count of zero, so a few lines mix the topics.
    mixed = np.random.default_rng(0).choice(topics.vocabulary.words, (500, 10))
    model = make(workers=workers)
    assert model.fit([*topics, *mixed]) is model
    assert topic_purity(fastvec.KeyedVectors(words_of(model), model.wv[words_of(model)])) > 0.95
    assert len(words_of(model)) == 96
    vectors, size = model.wv.vectors, getattr(model, "vector_size", None) or model.n_topics
    assert (vectors.shape[1], vectors.dtype, vectors.flags.c_contiguous) == (size, np.float32, True)
    if hasattr(model, "history"):
        assert [epoch.epoch for epoch in model.history] == list(range(1, model.epochs + 1))
        assert model.history[-1].loss < model.history[0].loss


@every_model
@pytest.mark.parametrize("isa", _core.ISAS)
def test_any_source_gives_the_same_bits_for_one_seed(make, isa, topic_lines, write, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    lines = topic_lines[:500]
    expected = answers(make().fit(lines))
    spilled = Corpus(lines, memory=0, workers=3)
    for source in ((line.split() for line in lines), write("\r\n".join(lines)), spilled):
        assert answers(make().fit(source)) == expected
    if hasattr(make(), "history"):
        assert not np.allclose(make(seed=2).fit(lines).wv.vectors, make().fit(lines).wv.vectors)


@every_model
def test_it_comes_back_whole_from_a_file_a_copy_and_a_pickle(make, topic_lines, tmp_path):
    model = make().fit(Corpus(topic_lines, tokenizer="words", lowercase=True, stopwords=["t0w0"]))
    model.save(tmp_path / "model.fv")
    loaded = fastvec.load(tmp_path / "model.fv", verify=True)
    assert answers(loaded) == answers(model)
    assert getattr(loaded, "history", None) == getattr(model, "history", None)
    for twin in (copy.deepcopy(loaded), pickle.loads(pickle.dumps(model))):
        assert answers(twin) == answers(model)
    if hasattr(model, "wv"):
        assert fastvec.load_vectors(tmp_path / "model.fv").tokenize("T0W0, T0W1") == ["t0w1"]
    if hasattr(model, "score"):
        assert loaded.score("T0W0, T0W1") == model.score("t0w1")


@every_model
def test_it_joins_its_corpus_phrases_in_later_texts(make, topic_lines, tmp_path):
    lines = [f"{line} New York" for line in topic_lines[:500]]
    phrases = fastvec.Phrases(scoring="npmi", threshold=0.9)
    make().fit(phrases.fit_transform(Corpus(lines, lowercase=True))).save(tmp_path / "m.fv")
    model = fastvec.load(tmp_path / "m.fv", verify=True)
    assert "new_york" in words_of(model) and "york" not in words_of(model)
    if hasattr(model, "wv"):
        assert model.wv.tokenize("t1w1 NEW york") == ["t1w1", "new_york"]
    if hasattr(model, "transform"):
        np.testing.assert_array_equal(*model.transform(["t1w1 new york", "t1w1 new_york"]))
    if hasattr(model, "score"):
        assert model.perplexity(Corpus(["t1w1 new york"])) == model.perplexity(["t1w1 new_york"])


@models_with("wv")
@pytest.mark.parametrize("name", ["v.bin", "v.vec.gz"])
def test_its_vectors_can_be_exported(make, topics, name, tmp_path):
    model = make().fit(topics[:300])
    with pytest.warns(match="only the word vectors") if hasattr(model, "dv") else nullcontext():
        model.save(tmp_path / name)
    np.testing.assert_array_equal(fastvec.load_vectors(tmp_path / name).vectors, model.wv.vectors)


@every_model
def test_the_settings_of_the_fit_are_the_ones_saved(make, topics, tmp_path):
    model = make(min_count=3).fit(topics[:300])
    model.min_count = 7
    model.save(tmp_path / "any.name")
    assert fastvec.load(tmp_path / "any.name").min_count == 3


@every_model
def test_settings_are_keywords_that_are_checked_before_any_reading(make):
    with pytest.raises(TypeError):
        make(100)
    for field in dataclasses.fields(make.func):
        with pytest.raises(fastvec.SettingError, match=field.name):
            make(**{field.name: "nonsense"})
        model = make()
        setattr(model, field.name, -2.5e9)
        with pytest.raises(fastvec.SettingError, match=field.name):
            model.fit("never read.txt")


@every_model
def test_min_count_and_max_vocab(make):
    lines = ["a a a b b c c d", "c b a"]
    assert sorted(words_of(make(min_count=2).fit(lines))) == ["a", "b", "c"]
    model = make(min_count=0, max_vocab=2).fit(lines)
    assert sorted(words_of(model)) == ["a", "b"]
    if hasattr(model, "wv"):
        assert model.wv.counts[-2:].tolist() == [4, 3]
    with pytest.raises(fastvec.CorpusError, match=r"11 tokens.* 4 times.*min_count is 5"):
        make(min_count=5).fit(lines)
    with pytest.raises(fastvec.CorpusError, match="0 tokens"):
        make().fit(["", ""])


@every_model
def test_integer_tokens_stay_integers(make):
    assert words_of(make(min_count=1).fit([[7, 7, 3]])) == [7, 3]


@every_model
def test_before_fit(make, tmp_path):
    assert getattr(make(), "history", []) == [] and "not trained" in repr(make())
    with pytest.raises(fastvec.NotFittedError):
        make().save(tmp_path / "m.fv")


@models_with("alpha")
@pytest.mark.parametrize("alpha", [100, 1e30])
def test_divergence_is_an_error_that_loses_nothing(make, topics, alpha):
    model = make().fit(topics)
    before, model.alpha = model.wv.vectors.copy(), alpha
    with pytest.raises(fastvec.DivergenceError, match="alpha="):
        model.fit(topics)
    np.testing.assert_array_equal(model.wv.vectors, before)


@models_with("history")
def test_callbacks_see_the_model_and_can_stop_it(make, topics):
    seen = []

    def watch(model, epoch):
        seen.append((epoch.epoch, len(model.history), model.wv.vectors))
        return epoch.epoch == 2

    model = make().fit(topics, callbacks=[watch, lambda *_: "ignored"])
    assert [each[:2] for each in seen] == [(1, 1), (2, 2)] and len(model.history) == 2
    assert not np.array_equal(seen[0][2], seen[1][2])
    np.testing.assert_array_equal(seen[1][2], model.wv.vectors)


@models_with("history")
def test_ctrl_c_ends_the_threads_and_keeps_the_model_as_it_was(make, topics):
    model = make(epochs=10**9, workers=2)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(topics)
    for thread in threading.enumerate():
        if thread.name.startswith("fastvec"):
            thread.join()
    assert not hasattr(model, "wv")
