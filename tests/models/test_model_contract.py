"""What every model in the registry does. Each test says what a model must have for it to apply."""

import _thread
import copy
import dataclasses
import inspect
import pickle
import threading
from contextlib import nullcontext
from typing import Generic

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, _core
from fastvec._base.settings import OneOf
from fastvec.cli.support.flags import flag
from fastvec.models.base import Model
from fastvec.models.kind import all_kinds
from tests.measures import answers, has, slow_but, topic_purity, weights_of, words_of

pytestmark = pytest.mark.filterwarnings("ignore:.*(discounts|the matrix has rank)")

every_model = pytest.mark.having("fit")
every_class = pytest.mark.parametrize(
    "cls", [kind.model for kind in all_kinds()], ids=lambda cls: cls.__name__
)


def public_classes():
    return list(filter(inspect.isclass, (getattr(fastvec, name) for name in fastvec.__all__)))


def test_every_public_model_is_listed(cases):
    registered = {kind.model for kind in all_kinds()}
    assert {each for each in public_classes() if hasattr(each, "fit")} <= registered
    # One that is made of trained models is tested with those.
    made_of_others = {each for each in registered if hasattr(each, "models")}
    assert {case.kind.model for case in cases.values()} == registered - made_of_others
    commands = {command.name for kind in all_kinds() for command in kind.commands}
    assert {case.command for case in cases.values()} - {None} == commands


def depth(cls):
    parents = [each for each in cls.__bases__ if each not in (Generic, object)]
    return max((depth(each) + 1 for each in parents), default=0)


@every_class
def test_its_class_is_at_most_two_levels_below_a_root(cls):
    assert issubclass(cls, Model) and depth(cls) <= 2


def test_no_signature_hides_its_keywords():
    classes = {*public_classes(), *(kind.model for kind in all_kinds())}
    classes = {each for each in classes if not issubclass(each, BaseException)}
    methods = {getattr(cls, name, cls) for cls in classes for name in ("fit", "update")}
    assert [
        each.__qualname__
        for each in classes | methods
        for parameter in inspect.signature(each).parameters.values()
        if parameter.kind is parameter.VAR_KEYWORD
    ] == []


@pytest.mark.having("wv")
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
    if has(model, "history"):
        assert [epoch.epoch for epoch in model.history] == list(range(1, model.epochs + 1))
        assert model.history[-1].loss < model.history[0].loss


@every_model
@pytest.mark.parametrize("isa", slow_but(_core.ISAS, _core.ISAS[0]))
def test_any_source_gives_the_same_bits_for_one_seed(make, isa, topic_lines, write, monkeypatch):
    monkeypatch.setenv("FASTVEC_ISA", isa)
    lines = topic_lines[:500]
    expected = answers(make().fit(lines))
    spilled = Corpus(lines, memory=0, workers=3)
    for source in ((line.split() for line in lines), write("\r\n".join(lines)), spilled):
        assert answers(make().fit(source)) == expected
    if all(map(make.has, ["history", "seed", "wv"])):
        assert not np.allclose(make(seed=2).fit(lines).wv.vectors, make().fit(lines).wv.vectors)


@every_model
def test_it_comes_back_whole_from_a_file_a_copy_and_a_pickle(make, topic_lines, tmp_path):
    model = make().fit(Corpus(topic_lines, tokenizer="words", lowercase=True, stopwords=["t0w0"]))
    model.save(tmp_path / "model.fv")
    loaded = fastvec.load(tmp_path / "model.fv", verify=True)
    assert answers(loaded) == answers(model)
    if has(model, "history"):
        assert loaded.history == model.history
    for twin in (copy.deepcopy(loaded), pickle.loads(pickle.dumps(model))):
        assert answers(twin) == answers(model)
    if has(model, "wv"):
        assert fastvec.load_vectors(tmp_path / "model.fv").tokenize("T0W0, T0W1") == ["t0w1"]
    if has(model, "score"):
        assert loaded.score("T0W0, T0W1") == model.score("t0w1")


@pytest.mark.having("words", "min_count")
def test_it_joins_its_corpus_phrases_in_later_texts(make, topic_lines, tmp_path):
    lines = [f"{line} New York" for line in topic_lines[:500]]
    phrases = fastvec.Phrases(scoring="npmi", threshold=0.9)
    make().fit(phrases.fit_transform(Corpus(lines, lowercase=True))).save(tmp_path / "m.fv")
    model = fastvec.load(tmp_path / "m.fv", verify=True)
    assert "new_york" in words_of(model) and "york" not in words_of(model)
    if has(model, "wv"):
        assert model.wv.tokenize("t1w1 NEW york") == ["t1w1", "new_york"]
    if has(model, "transform"):
        np.testing.assert_array_equal(*model.transform(["t1w1 new york", "t1w1 new_york"]))
    if has(model, "score"):
        assert model.perplexity(Corpus(["t1w1 new york"])) == model.perplexity(["t1w1 new_york"])


@pytest.mark.having("wv")
@pytest.mark.parametrize("name", ["v.bin", "v.vec.gz"])
def test_its_vectors_can_be_exported(make, topics, name, tmp_path):
    model = make().fit(topics[:300])
    with pytest.warns(match="only the word vectors") if has(model, "dv") else nullcontext():
        model.save(tmp_path / name)
    np.testing.assert_array_equal(fastvec.load_vectors(tmp_path / name).vectors, model.wv.vectors)


@pytest.mark.having("min_count")
def test_the_settings_of_the_fit_are_the_ones_saved(make, topics, tmp_path):
    model = make(min_count=3).fit(topics[:300])
    model.min_count = 7
    model.save(tmp_path / "any.name")
    assert fastvec.load(tmp_path / "any.name").min_count == 3


@every_model
def test_settings_are_keywords_that_are_checked_before_any_reading(make):
    with pytest.raises(TypeError):
        make(100)
    for field in dataclasses.fields(make.kind.model):
        is_any_text = field.type is str and not isinstance(field.metadata["check"], OneOf)
        with pytest.raises(fastvec.SettingError, match=field.name):
            make(**{field.name: b"nonsense" if is_any_text else "nonsense"})
        model = make()
        setattr(model, field.name, -2.5e9)
        with pytest.raises(fastvec.SettingError, match=field.name):
            model.fit("never read.txt")


@pytest.mark.having("words", "min_count", "max_vocab")
def test_min_count_and_max_vocab(make):
    lines = ["a a a b b c c d", "c b a"]
    assert sorted(words_of(make(min_count=2).fit(lines))) == ["a", "b", "c"]
    model = make(min_count=0, max_vocab=2).fit(lines)
    assert sorted(words_of(model)) == ["a", "b"]
    if has(model, "wv"):
        assert model.wv.counts[-2:].tolist() == [4, 3]
    with pytest.raises(fastvec.CorpusError, match=r"11 tokens.* 4 times.*min_count is 5"):
        make(min_count=5).fit(lines)
    with pytest.raises(fastvec.CorpusError, match="0 tokens"):
        make().fit(["", ""])


@pytest.mark.having("words", "min_count")
def test_integer_tokens_stay_integers(make):
    assert words_of(make(min_count=1).fit([[7, 7, 3]])) == [7, 3]


@every_model
def test_before_fit(make, tmp_path):
    assert "not trained" in repr(make())
    if make.has("history"):
        assert make().history == []
    with pytest.raises(fastvec.NotFittedError):
        make().save(tmp_path / "m.fv")


@pytest.mark.having("alpha")
@pytest.mark.parametrize("alpha", [100, 1e30])
def test_divergence_is_an_error_that_loses_nothing(make, topics, alpha):
    model = make().fit(topics)
    before, model.alpha = answers(model), alpha
    with pytest.raises(fastvec.DivergenceError, match="alpha="):
        model.fit(topics)
    assert answers(model) == before


@pytest.mark.having("callbacks", "history")
def test_callbacks_see_the_model_and_can_stop_it(make, topics):
    seen = []

    def shown(model):
        return model.wv.vectors if has(model, "wv") else weights_of(model)

    def watch(model, epoch):
        seen.append((epoch.epoch, len(model.history), shown(model)))
        return epoch.epoch == 2

    model = make().fit(topics, callbacks=[watch, lambda *_: "ignored"])
    assert [each[:2] for each in seen] == [(1, 1), (2, 2)] and len(model.history) == 2
    assert not np.array_equal(seen[0][2], seen[1][2])
    np.testing.assert_equal(seen[1][2], shown(model))


@pytest.mark.having("epochs")
def test_ctrl_c_ends_the_threads_and_keeps_the_model_as_it_was(make, topics):
    model = make(epochs=10**9, workers=2)
    threading.Timer(0.1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(topics)
    for thread in threading.enumerate():
        if thread.name.startswith("fastvec"):
            thread.join()
    assert "not trained" in repr(model) and not hasattr(model, "wv")


@every_model
def test_a_saved_corpus_trains_as_its_text_does(make, topic_lines, tmp_path):
    corpus = Corpus([*topic_lines[:300], [7, "red wine", 7] * 5], lowercase=True)
    corpus.save(tmp_path / "c.fv")
    assert answers(make().fit(tmp_path / "c.fv")) == answers(make().fit(corpus))


@pytest.mark.having("command")
def test_its_command_trains_what_the_library_does(make, topic_lines, cli, write, tmp_path):
    corpus, output = write("\n".join(topic_lines[:500])), tmp_path / "m.fv"
    flags = [
        flag(name if value else f"no_{name}")
        if isinstance(value, bool)
        else f"{flag(name)}={value}"
        for name, value in make.settings.items()
    ]
    status, _, err = cli("train", make.command, corpus, "-o", output, *flags)
    assert status == 0, err
    assert answers(fastvec.load(output, verify=True)) == answers(make().fit(corpus))
