"""Counts under `min_count` carry over to later updates."""

import copy
import pickle
from collections import Counter

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import fastvec

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")

USUAL = ["a", "b", "c", "d"] * 6
ALL = {"sample": 0}
MODELS = {"Word2Vec": ALL, "FastText": ALL | {"bucket": 50}, "Doc2Vec": ALL, "GloVe": {}}


def small(kind="Word2Vec", **settings):
    return getattr(fastvec, kind)(vector_size=4, epochs=1, workers=1, **MODELS[kind], **settings)


def night(*more):
    return [[*USUAL, *more]]


def added(model):
    return dict(zip(model.wv.index_to_key[4:], model.wv.counts[4:].tolist(), strict=True))


def through_a_file(model, path):
    model.save(path)
    return fastvec.load(path, verify=True)


KEEPING = {
    "memory": lambda model, _: model,
    "file": through_a_file,
    "pickle": lambda model, _: pickle.loads(pickle.dumps(model)),
    "copy": lambda model, _: copy.deepcopy(model),
}


@pytest.mark.parametrize("keeping", KEEPING)
@pytest.mark.parametrize("kind", MODELS)
def test_a_word_is_added_once_its_counts_reach_min_count(kind, keeping, tmp_path):
    model, seen = small(kind).fit(night(*["early"] * 4, 7, 7)), []
    for number, more in enumerate([["late"] * 4 + [7, 7], ["late"] * 4 + ["early", "7"], [7, 7]]):
        model = KEEPING[keeping](model, tmp_path / f"{number}.fv").update(night(*more))
        seen.append(added(model))
    assert seen == [{}, {"late": 8, "early": 5}, {"late": 8, "early": 5, 7: 6}]


def test_only_the_new_text_is_trained_on():
    """The earlier counts admit a word, but subsampling and noise follow this text."""
    carried = small().fit(night(*["new"] * 4))
    plain = small().fit(night())
    plain.min_count, plain.wv.vectors = 1, carried.wv.vectors.copy()
    plain.context_vectors.vectors[:] = carried.context_vectors.vectors
    for model in (carried, plain):
        model.update(night("new"))
    assert (added(carried), added(plain)) == ({"new": 5}, {"new": 1})
    np.testing.assert_array_equal(carried.wv.vectors, plain.wv.vectors)


def test_an_update_that_adds_no_words_or_fails_counts_none():
    model = small().fit(night("x", "x"))
    model.update(night("x", "x"), add_words=False)
    with pytest.raises(ZeroDivisionError):
        model.update(night("x", "x"), callbacks=lambda *_: 1 / 0)
    with pytest.raises(fastvec.CorpusError, match="corpus's 2 tokens"):
        model.update([["x", "x"]])
    assert added(model.update(night("x", "x"))) == {}
    assert added(model.update(night("x"))) == {"x": 5}


def test_a_word_waits_for_room_and_for_a_text_that_has_it():
    model = small(max_vocab=4).fit(night(*["x"] * 5))
    assert added(model.update(night("x"))) == {}
    model.max_vocab = None
    assert added(model.update(night())) == {}
    assert added(model.update(night("x"))) == {"x": 7}


def test_a_resumed_update_counts_its_text_once(tmp_path):
    model, options = small().fit(night("x")), {"checkpoint": tmp_path / "run.fv"}
    model.epochs = 2
    copy.deepcopy(model).update(night("x", "x"), callbacks=lambda *_: True, **options)
    model.update(night("x", "x"), resume=True, **options)
    assert added(model.update(night("x", "x"))) == {"x": 5}


def test_the_latest_100000_short_words_are_kept():
    model = small(min_count=3).fit([USUAL, [*range(100_001)] * 2])
    model.update(night("new", "s" * 256, "l" * 257))  # the first two push out the last two numbers
    model.update(night(*["new", "s" * 256, "l" * 257] * 2, 99_997, 99_998, 100_000))
    assert added(model) == {"new": 3, "s" * 256: 3, 99_997: 3}


@pytest.mark.parametrize("keeping", KEEPING)
def test_many_updates_keep_what_one_list_would(keeping, monkeypatch, tmp_path):
    monkeypatch.setattr("fastvec.engine.rare_words.MOST_WORDS", 12)
    monkeypatch.setattr("fastvec.engine.rare_words._MOST_LATEST", 8)
    model, random, rare, expected = small().fit(night()), np.random.default_rng(0), {}, {}
    for number in range(160):
        text = random.choice(40, random.integers(1, 25 if number % 9 == 0 else 6))
        counts = Counter(text.tolist())
        totals = {word: n + (rare | expected).get(word, 0) for word, n in counts.most_common()}
        expected |= {word: total for word, total in totals.items() if total >= 5}
        latest = sorted(totals, key=totals.get, reverse=True)
        waiting = [word for word in dict.fromkeys([*latest, *rare]) if word not in expected]
        rare = {word: (rare | totals)[word] for word in waiting[:12]}
        model = KEEPING[keeping](model, tmp_path / f"{number}.fv").update(night(*text.tolist()))
        assert added(model) == expected
    assert len(expected) > 3


def test_small_updates_neither_encode_nor_decode_the_counts(monkeypatch, tmp_path):
    model = through_a_file(small().fit(night("x", "x")), tmp_path / "m.fv").update(night("x"))
    monkeypatch.delattr("fastvec.engine.rare_words.json_tensor")
    monkeypatch.delattr("fastvec.engine.rare_words.RareWords.of")
    assert added(model.update(night("x", "y")).update(night("x"))) == {"x": 5}


@pytest.mark.parametrize(
    "text", [b"[[", b"3", b'[["x"],[]]', b'[["x"],["2"]]', b'[["x"],[-1]]', b"[[null],[1]]"]
)
def test_damaged_counts_are_reported(text, tmp_path):
    small().fit(night("x")).save(tmp_path / "m.fv")
    with safe_open(tmp_path / "m.fv", "numpy") as file:
        names, metadata = file.keys(), file.metadata()
        tensors = {name: file.get_tensor(name) for name in names}
    save_file(tensors | {"rare_words": np.frombuffer(text, np.uint8)}, tmp_path / "x.fv", metadata)
    with pytest.raises(fastvec.FormatError, match=r"x\.fv is damaged"):
        fastvec.load(tmp_path / "x.fv").update(night("x"))
