"""A pickle is a native file behind one function, so no move of a module can break it."""

import copy
import io
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix, KeyedVectors
from fastvec._base.facade import inner
from fastvec.text.spool import Budget
from tests.measures import answers, has, unpickled

pytestmark = pytest.mark.filterwarnings("ignore:.*(discounts|the matrix has rank)")

RESTORE = {"fastvec._pickles.restore"}
RELEASED_PICKLE = Path(__file__).parents[1] / "released/e225651/word2vec.pickle"
each_protocol = pytest.mark.parametrize("protocol", [2, 5])
every_model = pytest.mark.having("fit")


class Labelled(fastvec.Word2Vec):
    """A user's own subclass."""


def by_commas(text):
    return text.split(",")


def again(thing, protocol=None):
    return pickle.loads(pickle.dumps(thing, protocol))


@pytest.fixture(scope="module")
def corpus(topic_lines):
    lines = [f"{line} New York" for line in topic_lines[:200]]
    phrases = fastvec.Phrases(scoring="npmi", threshold=0.9)
    return phrases.fit_transform(Corpus(lines, tokenizer="words", lowercase=True))


@every_model
@each_protocol
def test_a_models_pickle_names_only_restore(make, corpus, protocol):
    model = make().fit(corpus)
    expected = answers(model)  # which also makes whatever the model keeps for its queries
    twin, names = unpickled(pickle.dumps(model, protocol))
    assert names == RESTORE and type(twin) is type(model) and answers(twin) == expected
    for name in ("wv", "dv"):
        if has(twin, name):
            getattr(twin, name).vectors[0] = 7
            assert getattr(twin, name).vectors[0, 0] == 7 != getattr(model, name).vectors[0, 0]


# How to make each from a corpus and vectors, and what to ask of it.
OTHERS = {
    "KeyedVectors": (lambda _, wv: wv, lambda wv: [wv.vectors, wv.counts, wv.most_similar("w1")]),
    "Corpus": (lambda corpus, _: corpus, list),
    "Vocabulary": (lambda corpus, _: corpus.vocabulary, lambda v: [v.words, v.counts]),
    "CountMatrix": (
        lambda corpus, _: CountMatrix.cooccurrence(corpus, 2, positional=True).weighted("ppmi"),
        lambda m: [m.rows, m.columns, m.matrix.toarray(), m.most_similar("t1w1")],
    ),
    "WMDIndex": (
        lambda _, wv: fastvec.WMDIndex(wv, ["w1 w2", "w3", "w4 w1"]),
        lambda index: index.distances(["w1 w3"], method="relaxed"),
    ),
    "Alignment": (
        lambda _, wv: fastvec.align(wv, KeyedVectors(wv, wv.vectors[:, ::-1])),
        lambda a: [a.matrix, a.n_pairs, a.translate("w1"), a.wv.vectors],
    ),
    "MixtureLM": (
        lambda corpus, _: fastvec.MixtureLM(
            [fastvec.NGramLM(order=order).fit(corpus) for order in (1, 2)], [1, 3]
        ),
        answers,
    ),
    "Epoch": (lambda *_: fastvec.Epoch(1, 0.5, 1e6, 2.0, predictions=9), repr),
    "RayCluster": (lambda *_: fastvec.RayCluster("auto", 3, {"lowercase": True}), repr),
}


@each_protocol
@pytest.mark.parametrize("name", OTHERS)
def test_any_other_pickle_names_only_restore(name, protocol, corpus, wv):
    make, ask = OTHERS[name]
    expected = ask(thing := make(corpus, wv))
    twin, names = unpickled(pickle.dumps(thing, protocol))
    assert names == RESTORE and type(twin) is getattr(fastvec, name)
    np.testing.assert_equal(ask(twin), expected)


@every_model
def test_the_bytes_in_a_pickle_are_a_native_file(make, corpus, write):
    model = make().fit(corpus)
    values = [value for _, value, _ in pickletools.genops(pickle.dumps(model, 5))]
    (data,) = (value for value in values if isinstance(value, bytes | bytearray))
    assert answers(fastvec.load(write(data, "m.fv"), verify=True)) == answers(model)


@every_model
def test_changed_settings_and_a_users_attributes_survive(make, corpus):
    for model in (make(), make().fit(corpus)):
        model.workers, model.label = 3, {"mine": [1]}
        twin, names = unpickled(pickle.dumps(model))
        assert names == RESTORE and repr(twin) == repr(model)
        assert (twin.workers, twin.label) == (3, {"mine": [1]})


@every_model
def test_an_untrained_model_trains_after_a_pickle(make, corpus):
    assert answers(again(make()).fit(corpus)) == answers(make().fit(corpus))


def test_a_users_subclass_survives(corpus):
    model = Labelled(vector_size=4, epochs=1, workers=1)
    assert type(again(model)) is Labelled and again(model).vector_size == 4
    twin = again(model.fit(corpus))
    assert type(twin) is Labelled and answers(twin) == answers(model)


def test_a_users_tokenizer_survives(skipgram):
    corpus = Corpus(["a b,c", "c,a b"], tokenizer=by_commas)
    model = skipgram(min_count=1).fit(again(corpus))
    for wv in (model.wv, again(model).wv, again(model.wv)):
        assert wv.tokenize("c d,e") == ["c d", "e"]


def test_a_corpus_keeps_its_memory_and_temp_dir(tmp_path):
    twin = again(Corpus(["a b"], memory=1234, temp_dir=tmp_path))
    assert inner(twin).budget == Budget(1234, str(tmp_path))


@each_protocol
def test_mapped_vectors_are_writable_after_a_pickle(wv, protocol, tmp_path):
    wv.save(tmp_path / "v.fv")
    twin = again(fastvec.load(tmp_path / "v.fv"), protocol)
    twin.vectors[5], twin.counts[5] = wv["w9"], 0
    assert twin.most_similar("w9")[0][0] == "w5" and again(twin).counts[5] == 0


def test_keys_with_lone_surrogates_survive(skipgram, tmp_path):
    """The second would be written as the bytes of the third, if it were taken for escaped bytes."""
    keys = ["\ud83d", "\udcc3\udca9", "é", "caf\udce9", "\ud83d\ude00", "😀", 7]
    wv, corpus = KeyedVectors(keys, np.eye(7)), Corpus([keys] * 5)
    wv.save(tmp_path / "v.fv")
    for twin in (again(wv), fastvec.load(tmp_path / "v.fv", verify=True)):
        assert [twin[key].argmax() for key in keys] == list(range(7)) and list(twin) == keys
    assert list(again(skipgram().fit(corpus)).wv) == keys


@pytest.mark.parametrize("keys", [["\ud83d", "\udcc3\udca9", "é"], ["\ud83d\ude00", "😀"]])
def test_so_do_a_corpus_words(keys, tmp_path):
    corpus = Corpus([keys] * 5)
    corpus.save(tmp_path / "c.fv")
    assert list(again(corpus)) == list(Corpus(tmp_path / "c.fv")) == [keys] * 5


def test_a_shallow_copy_shares_arrays_until_they_are_replaced(wv, skipgram, corpus):
    twin, before = copy.copy(wv), wv.vectors.copy()
    assert twin.vectors is wv.vectors and twin.counts is wv.counts
    twin.vectors, twin.counts = -twin.vectors, None
    np.testing.assert_array_equal([wv.vectors, -twin.vectors], [before, before])
    assert wv.counts is not None
    model = skipgram().fit(corpus)
    assert copy.copy(model).wv.vectors is model.wv.vectors
    assert not np.shares_memory(copy.deepcopy(model).wv.vectors, model.wv.vectors)


@every_model
def test_the_same_object_gives_the_same_pickle(make, corpus):
    """joblib's caches are keyed by it."""
    model = make().fit(corpus)
    assert len({pickle.dumps(model) for _ in range(5)}) == 1


class Locked(fastvec.Word2Vec):
    """With the usual way to leave something out of a pickle."""

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock="new")

    def cut(self, text):
        return text.split(",")


class Slotted(fastvec.Word2Vec):
    __slots__ = ("note",)


@pytest.mark.parametrize("duplicate", [again, copy.copy, copy.deepcopy])
def test_a_subclass_keeps_its_own_state_and_a_tokenizer_that_is_its_method(duplicate):
    model = Locked(min_count=1, sample=0, workers=1)
    model.fit(Corpus(["a b,c", "c,a b"], tokenizer=model.cut))
    twin = duplicate(model)
    assert twin.lock == "new" and twin.wv.tokenize("c d,e") == ["c d", "e"]
    (slotted := Slotted()).note = 1
    assert duplicate(slotted).note == 1


def test_a_released_pickle_is_upgraded_after_a_subclass_has_restored_it():
    class AsLocked(pickle.Unpickler):
        def find_class(self, module, name):
            return Locked if name == "Word2Vec" else super().find_class(module, name)

    released = RELEASED_PICKLE.read_bytes()
    model = AsLocked(io.BytesIO(released)).load()
    assert model.lock == "new" and model.history == pickle.loads(released).history
    np.testing.assert_array_equal(model.wv.vectors, pickle.loads(released).wv.vectors)


@pytest.mark.parametrize("name", ["_history", "_index", "_stream", "_origin"])
def test_a_users_attribute_is_not_taken_for_a_released_pickles(name):
    setattr(model := fastvec.Word2Vec(), name, [1])
    assert getattr(again(model), name) == [1]
