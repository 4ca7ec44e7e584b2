"""What gensim saves opens with gensim's answers, and nothing that a file names is run."""

import gzip
import io
import os
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import gensim
import joblib
import numpy as np
import pytest
from gensim.models.doc2vec import TaggedDocument
from gensim.models.poincare import PoincareModel
from gensim.test.utils import datapath

import fastvec
from fastvec.integrations.gensim import models as adapter
from tests.measures import peak_bytes, slow_but, topic_purity

SMALL = {"vector_size": 16, "sample": 0, "workers": 1, "min_count": 1, "epochs": 3}
TEXT = [["new", "york", "is", "café"], ["bank", "of", "america", "in", "new", "york"]] * 6


@pytest.fixture(scope="module")
def sentences(topic_lines):
    return [line.split() for line in topic_lines[:800]]


@pytest.fixture
def name(tmp_path):
    return str(tmp_path / "saved.model")


def vectors_of(keys, dtype=np.float32):
    wv = gensim.models.KeyedVectors(3, dtype=dtype)
    wv.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 3)))
    return wv


def assert_same(found, expected):
    assert list(found.index_to_key) == list(expected.index_to_key)
    np.testing.assert_allclose(found.vectors, expected.vectors, atol=1e-6)


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2"])
@pytest.mark.parametrize("layout", [{}, {"sep_limit": 1}, {"pickle_protocol": 2}])
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_a_model_opens_everywhere(kind, layout, suffix, name):
    more = {"bucket": 99, "min_n": 1} if kind == "FastText" else {}
    live = getattr(gensim.models, kind)(TEXT, window=3, sg=1, **SMALL, **more)
    live.save(name := name + suffix, **layout)
    native, adapted = fastvec.load(name), getattr(adapter, kind).load(name)
    assert (type(native), type(adapted)) == (getattr(fastvec, kind), getattr(adapter, kind))
    assert (native.architecture, native.window, adapted.corpus_count) == ("skipgram", 3, 12)
    assert native.wv.counts.tolist() == live.wv.expandos["count"].tolist()
    np.testing.assert_array_equal(native.context_vectors.vectors, live.syn1neg)
    np.testing.assert_array_equal(adapted.syn1neg, live.syn1neg)
    for wv in (native.wv, adapted.wv, fastvec.load_vectors(name)):
        for word in ["york", "cafés", "</s>"] if more else ["york"]:
            np.testing.assert_allclose(wv[word], live.wv[word], atol=1e-6)
        assert_same(wv, live.wv)


@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}])
@pytest.mark.parametrize("kind", slow_but(["Word2Vec", "FastText"], "Word2Vec"))
def test_training_goes_on_from_what_was_learned(kind, loss, sentences, name):
    more = {"bucket": 999} if kind == "FastText" else {}
    live = getattr(gensim.models, kind)(sentences, sg=1, **SMALL, **loss, **more)
    live.save(name, sep_limit=1)
    native, adapted = fastvec.load(name), getattr(adapter, kind).load(name)
    assert all(word.startswith("t1") for word, _ in native.predict("t1w1 t1w2", 5))
    native.update([*sentences[:20], ["newcomer", "t1w1"]])
    adapted.build_vocab([["newcomer"]], update=True)
    adapted.train(sentences[:20], epochs=1)
    assert "newcomer" in native.wv.index_to_key
    assert topic_purity(native.wv) > 0.95
    assert all(word.startswith("t1") for word, _ in adapted.predict_output_word(["t1w1"], 5))
    assert not np.array_equal(adapted.wv["t1w1"], live.wv["t1w1"])
    assert_same(fastvec.load_vectors(name), live.wv)


DOC2VEC = [
    {"dm": 0},
    {},
    {"dm_mean": 0},
    {"dm_concat": 1, "window": 2},
    {"dm": 0, "hs": 1, "negative": 0},
]


@pytest.mark.parametrize("settings", slow_but(DOC2VEC, DOC2VEC[0]), ids=str)
def test_inferred_documents_are_near_their_trained_vectors(settings, sentences, name):
    texts = sentences[:200]
    tagged = [TaggedDocument(text, [row or "first"]) for row, text in enumerate(texts)]
    live = gensim.models.Doc2Vec(tagged, **SMALL | {"epochs": 40} | settings)
    live.save(name)
    native, adapted = fastvec.load(name), adapter.Doc2Vec.load(name)
    for dv in (native.dv, adapted.dv):
        assert_same(dv, live.dv)

    def closeness(infer):
        rows = range(1, 30)
        return np.mean([live.dv.cosine_similarities(infer(texts[n]), live.dv[[n]]) for n in rows])

    for infer in (adapted.infer_vector, lambda text: native.transform([text])[0]):
        assert closeness(infer) > closeness(live.infer_vector) - 0.15
    adapted.train(tagged[:9], epochs=1)
    assert not np.array_equal(adapted.dv["first"], live.dv["first"])


def test_side_by_side_the_documents_weights_move_to_the_centre(name):
    tagged = [TaggedDocument(text, [0]) for text in TEXT]
    live = gensim.models.Doc2Vec(tagged, dm_concat=1, window=1, **SMALL)
    live.save(name)
    document, before, after = np.split(live.syn1neg, 3, axis=1)
    expected = np.hstack([before, document, after])
    np.testing.assert_array_equal(adapter.Doc2Vec.load(name).syn1neg, expected)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec"])
def test_a_model_with_no_words_keeps_its_settings(kind, name):
    more = {"bucket": 9} if kind == "FastText" else {}
    getattr(gensim.models, kind)(window=7, **SMALL, **more).save(name)
    with pytest.raises(fastvec.NotAModelError, match="before build_vocab"):
        fastvec.load(name)
    model = getattr(adapter, kind).load(name)
    model.build_vocab([TaggedDocument(TEXT[0], [0])] if kind == "Doc2Vec" else TEXT[:1])
    assert (model.window, model.wv.vectors.shape) == (7, (4, 16))


def test_settings_that_gensim_takes_loosely(name):
    live = gensim.models.Word2Vec(TEXT, **SMALL | {"seed": None, "sample": 3, "min_count": 1.5})
    live.alpha, live.window = -0.001, np.int64(2)  # as a loop that lowers the rate leaves it
    live.save(name)
    model = fastvec.load(name)
    assert (model.seed, model.min_count, model.window, model.alpha) == (1, 2, 2, 0.025)
    assert model.sample == 7 / 60  # gensim thins out what comes over 2.6 times 3 times


def test_a_model_that_cannot_train_on_still_gives_its_vectors(name, cli):
    (live := gensim.models.Word2Vec(TEXT, **SMALL)).save(name, ignore=["syn1neg"])
    with pytest.raises(fastvec.NotAModelError, match=r"output weights are missing.*load_vectors"):
        fastvec.load(name)
    assert_same(fastvec.load_vectors(name), live.wv)
    assert_same(adapter.Word2Vec.load(name).wv, live.wv)
    assert "york" in cli("info", name)[1]


def test_the_adapter_keeps_what_a_program_added(name):
    live = gensim.models.Word2Vec(TEXT, comment="mine", **SMALL)
    live.raw_vocab = {"rare": 1}
    live.source, live.train = {"year": [2020]}, "hides a method"
    live.wv.set_vecattr("york", "place", "city")
    live.wv.vectors_lockf = np.arange(8, dtype=np.float32) % 2
    live.save(name)

    class Mine(adapter.Word2Vec):
        def __init__(self, required): ...

    model = Mine.load(name)
    assert type(model) is Mine
    assert (model.comment, model.source, callable(model.train)) == ("mine", live.source, True)
    assert model.raw_vocab == {"rare": 1}
    assert model.wv.get_vecattr("york", "place") == "city"
    assert model.wv.vectors_lockf.tolist() == [0, 1] * 4
    assert model.lifecycle_events[-1]["event"] == "saving"
    model.save(name)
    assert_same(adapter.Word2Vec.load(name).wv, live.wv)


def test_each_class_takes_what_gensims_does(name):
    (live := gensim.models.FastText(TEXT, bucket=9, **SMALL)).save(name)
    for kind in (adapter.KeyedVectors, adapter.Word2Vec):
        assert type(kind.load(name)) is adapter.FastText
    for kind in (adapter.Doc2Vec, adapter.Phrases):
        with pytest.raises(fastvec.FormatError, match=f"FastText, so {kind.__name__} cannot"):
            kind.load(name)
    live.wv.save(handle := io.BytesIO())
    wv = adapter.KeyedVectors.load(io.BytesIO(handle.getvalue()))
    np.testing.assert_allclose(wv["yorks"], live.wv["yorks"], atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_vectors_of_any_type_and_key(dtype, name):
    live = vectors_of(["a b", 7, np.int64(9), np.str_("é"), "", 2**70], dtype)
    live.save(name)
    for wv in (fastvec.load(name), fastvec.load_vectors(name), adapter.KeyedVectors.load(name)):
        assert_same(wv, live)
        np.testing.assert_allclose(wv[9], live[9], atol=1e-6)
    assert wv.vectors.dtype == dtype
    assert fastvec.load_vectors(name, limit=2).index_to_key == ["a b", 7]


def test_rows_with_no_key_of_their_own_are_left_out(name):
    live = gensim.models.KeyedVectors(2, count=4)
    for row, key in enumerate("aba"):
        live.index_to_key[row], live.vectors[row] = key, row
        live.key_to_index.setdefault(key, row)
    live.expandos["count"] = np.array([5, 4])
    live.save(name)
    with pytest.warns(fastvec.FastvecWarning, match="repeats 1 key"):
        wv = fastvec.load(name)
    assert (wv.index_to_key, wv.vectors[:, 0].tolist()) == (["a", "b"], [0, 1])
    assert wv.counts.tolist() == [5, 4]


def test_keys_of_other_types(name):
    vectors_of([b"caf\xc3\xa9", b"\xff"]).save(name)
    with pytest.warns(fastvec.FastvecWarning, match="bytes"):
        assert fastvec.load(name).index_to_key == ["café", "\udcff"]
    for key in ((1, 2), 0.5):
        vectors_of(["a", key]).save(name)
        with pytest.raises(fastvec.FormatError, match=f"not strings or int.*{type(key).__name__}"):
            fastvec.load(name)


def test_hyperbolic_vectors_come_with_a_warning(name):
    (live := PoincareModel([("a", "b")], size=2).kv).save(name)
    with pytest.warns(fastvec.FastvecWarning, match="hyperbolic"):
        assert_same(fastvec.load(name), live)


def test_large_arrays_are_mapped_and_edits_stay_in_memory(name):
    live = gensim.models.FastText(TEXT, bucket=200_000, **SMALL)
    live.save(name, sep_limit=1)
    fastvec.load(name)  # imports
    assert peak_bytes(lambda: fastvec.load(name).wv.most_similar("yorks")) < 2e6
    assert peak_bytes(lambda: fastvec.load(name, mmap=False)) > 12e6
    live = vectors_of(["a"])
    live.vectors = np.ones((1, 2_000_000), np.float32)
    live.save(name, sep_limit=1)
    assert peak_bytes(lambda: adapter.KeyedVectors.load(name, mmap="r").vectors.fill(0)) < 2e6
    assert fastvec.load(name).vectors.all()


def halved(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count / 2


@pytest.mark.parametrize("scoring", ["default", "npmi"])
@pytest.mark.parametrize("is_frozen", [False, True])
def test_phrases_join_as_they_did(is_frozen, scoring, name):
    live = gensim.models.Phrases(TEXT, 1, 0.5, scoring=scoring, connector_words=frozenset(["of"]))
    (live := live.freeze() if is_frozen else live).save(name)
    for _ in range(2):  # gensim's file, and then the adapter's own
        phrases = adapter.Phrases.load(name)
        assert type(phrases).__name__ == type(live).__name__
        assert phrases.find_phrases(TEXT) == pytest.approx(live.find_phrases(TEXT))
        assert phrases[TEXT[1]][0] == "bank_of_america"
        phrases.save(name)
    live.save(name)
    with pytest.raises(fastvec.FormatError, match=r"integrations\.gensim"):
        fastvec.load(name)


def test_a_scorer_of_the_users_own_must_be_given_again(name):
    (live := gensim.models.Phrases(TEXT, 1, 4, scoring=halved)).save(name)
    with pytest.warns(fastvec.FastvecWarning, match="halved"):
        phrases = adapter.Phrases.load(name)
    with pytest.raises(fastvec.UnsupportedError, match="scoring"):
        phrases[TEXT[0]]
    phrases.scoring = halved
    live.freeze().save(name)
    for each in (phrases, adapter.Phrases.load(name)):
        assert each[TEXT[0]] == live[TEXT[0]] == ["new_york", "is", "café"]


class Marker:
    """Python's unpickler would make this folder."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


@pytest.mark.parametrize("place", ["whole", "attribute", "key"])
def test_anything_else_is_refused_by_name(place, name, tmp_path):
    marker, wv = Marker(tmp_path / "marker"), vectors_of(["a"])
    wv.extra, wv.index_to_key = (marker, ["a"]) if place == "attribute" else (None, [marker])
    Path(name).write_bytes(pickle.dumps(marker if place == "whole" else wv))
    for load in (fastvec.load, fastvec.load_vectors, adapter.KeyedVectors.load):
        with pytest.raises(fastvec.FormatError, match=r"\.mkdir'.*if you trust the file"):
            load(name)
    assert not marker.path.exists()


def test_a_module_that_a_file_names_is_not_imported(name, tmp_path, monkeypatch):
    (tmp_path / "bystander.py").write_text(f"open({str(tmp_path / 'marker')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    Path(name).write_bytes(b"\x80\x02cbystander\nThing\n)\x81.")
    with pytest.raises(fastvec.FormatError, match=r"bystander\.Thing"):
        fastvec.load(name)
    assert not (tmp_path / "marker").exists()


def test_a_users_callbacks_and_hash_are_left_out(name, tmp_path):
    live = gensim.models.Word2Vec(TEXT, **SMALL)
    live.hashfxn, live.callbacks = halved, [Marker(tmp_path / "marker"), live]
    live.add_lifecycle_event("moved", to=tmp_path)
    live.save(name)
    for load in (fastvec.load, adapter.Word2Vec.load):
        with pytest.warns(fastvec.FastvecWarning, match="mkdir.*halved.*left out"):
            assert_same(load(name).wv, live.wv)
    assert not (tmp_path / "marker").exists()
    live.other = io.StringIO()  # which the callbacks reach too, but only through the model
    live.save(name)
    with pytest.raises(fastvec.FormatError, match="StringIO"):
        fastvec.load(name)


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_file_of_an_array_must_be_there_whole_and_of_numbers(suffix, name, tmp_path):
    vectors_of(["a", "b"]).save(name := name + suffix, sep_limit=1)
    beside = Path(f"{name}.vectors.{'npz' if suffix else 'npy'}")
    beside.write_bytes(beside.read_bytes()[:-5])
    with pytest.raises(fastvec.FastvecError, match=beside.name):
        fastvec.load(name)
    objects = np.array([Marker(tmp_path / "marker")])
    np.savez(beside, val=objects) if suffix else np.save(beside, objects)
    with pytest.raises(fastvec.FormatError, match="type object"):
        fastvec.load(name)
    assert not (tmp_path / "marker").exists()
    beside.unlink()
    with pytest.raises(fastvec.MissingFileError, match=f"needs .*{beside.name}"):
        fastvec.load(name)


def test_the_pickle_does_not_choose_which_files_are_read(name, tmp_path):
    Path(f"{name}.").mkdir()
    (tmp_path / "elsewhere.npy").write_text("reading this would be an error")
    vars(live := vectors_of(["a"])).update({"__numpys": ["/../elsewhere"]})
    Path(name).write_bytes(pickle.dumps(live))
    assert_same(loaded := adapter.KeyedVectors.load(name), live)
    assert "/../elsewhere" not in vars(loaded)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_a_model_that_once_had_files_of_arrays_is_pickled_whole(kind, name, tmp_path):
    settings = SMALL | ({"bucket": 9} if kind == "FastText" else {})
    (live := getattr(gensim.models, kind)(TEXT, **settings)).save(name, sep_limit=1)
    live.train(TEXT, total_examples=len(TEXT), epochs=1)
    for path in tmp_path / "elsewhere", Path(name):  # the second has the old arrays beside it
        with path.open("wb") as file:
            live.save(file)
        assert_same(fastvec.load(path).wv, live.wv)


def test_a_file_of_joblibs_is_not_called_damaged(name):
    joblib.dump(vectors_of(["a", "b"]), name)
    with pytest.raises(fastvec.FormatError, match=r"joblib\.dump"):
        fastvec.load(name)


def test_a_pickle_that_is_cut_short_or_too_old(name):
    vectors_of(["a"]).save(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-9])
    with pytest.raises(fastvec.FormatError, match="ends too soon"):
        fastvec.load(name)
    vectors_of(["a"]).save(name, pickle_protocol=1)
    with pytest.raises(fastvec.FormatError, match="protocol 0 or 1"):
        fastvec.load(name)


@pytest.mark.slow
def test_the_commands_need_no_gensim(name, tmp_path):
    (live := gensim.models.Word2Vec(TEXT, **SMALL)).save(name, sep_limit=1)
    program = "import sys; sys.modules['gensim'] = None; from fastvec.cli import main; main()"
    subprocess.run([sys.executable, "-c", program, "convert", name, f"{name}.fv"], check=True)
    assert_same(fastvec.load(f"{name}.fv").wv, live.wv)


def installed_pickles():
    for path in sorted(Path(datapath("")).rglob("*")):
        opener = gzip.open if path.suffix == ".gz" else open
        if path.is_file():
            with opener(path, "rb") as file:
                if file.read(1) == b"\x80":
                    yield path, b"\x80" + file.read()


class StandIn:
    def __init__(self, *arguments): ...

    def __new__(cls, *arguments):
        return object.__new__(cls)

    def __setstate__(self, state):
        vars(self).update(state if isinstance(state, dict) else {})


class Trusting(pickle.Unpickler):
    """gensim 4 cannot open most of its old files, so Python's unpickler is the reference."""

    def find_class(self, module, name):
        if module.startswith(("gensim", "numpy.random")):
            return StandIn
        return super().find_class(module.replace("UserString", "collections"), name)


def check_old_vectors(path, data):
    old = Trusting(io.BytesIO(data), encoding="latin1").load()
    words, wv = vars(getattr(old, "wv", old)), fastvec.load_vectors(path)
    vectors = words.get("vectors", words.get("syn0"))
    assert wv.index_to_key == words["index2word"]
    assert wv.counts.tolist() == [words["vocab"][word].count for word in wv]
    np.testing.assert_array_equal(
        wv.vectors, np.load(f"{path}.syn0.npy") if vectors is None else vectors
    )
    if documents := getattr(old, "docvecs", None):
        dv, theirs = adapter.Doc2Vec.load(path).dv, vars(documents)
        np.testing.assert_array_equal(
            dv.vectors, theirs.get("vectors_docs", theirs.get("doctag_syn0"))
        )
        assert set(theirs["doctags"]) <= set(dv.index_to_key)
    try:
        live = gensim.utils.SaveLoad.load(str(path))
    except (AttributeError, ImportError, TypeError):
        return
    assert_same(wv, getattr(live, "wv", live))
    if hasattr(live, "syn1neg"):
        np.testing.assert_array_equal(fastvec.load(path).context_vectors.vectors, live.syn1neg)


@pytest.mark.slow
def test_every_pickle_that_comes_with_gensim_opens_or_is_refused_by_name():
    opened, text = 0, ["human", "interface", "graph", "minors", "survey", "response", "time"]
    with warnings.catch_warnings(action="ignore"):
        for path, data in installed_pickles():
            first = data[3:60].split(b"\n")[:2]
            if first[0].endswith(b".phrases"):
                live = gensim.models.Phrases.load(str(path))
                found = adapter.Phrases.load(path).find_phrases([text])
                assert found == pytest.approx(live.find_phrases([text]))
            elif first[-1].endswith((b"2Vec", b"FastText", b"KeyedVectors")):
                check_old_vectors(path, data)
            else:
                with pytest.raises(fastvec.FormatError, match="is a pickle of '"):
                    fastvec.load(path)
                continue
            opened += 1
    assert opened > 70


@pytest.mark.parametrize("file", ["ft_kv_3.6.0.model.gz", "compatible-hash-true.model"])
def test_buckets_that_old_versions_packed_give_the_saved_vectors(file):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = adapter.KeyedVectors.load(datapath(file))
    assert any("before 3.7" in str(each.message) for each in caught) == ("3.6" in file)
    saved = (wv := getattr(model, "wv", model)).vectors.copy()
    wv.adjust_vectors()
    np.testing.assert_allclose(wv.vectors, saved, atol=1e-6)
