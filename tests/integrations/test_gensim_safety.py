"""The adapter loses no work, and gives no wrong answer in silence."""

import io
import os
import pickle
import random
import subprocess
import sys
import tempfile

import gensim as theirs
import numpy as np
import pytest

import fastvec
from fastvec.integrations.gensim import from_gensim, models

KeyedVectors = models.KeyedVectors
TEXT = [[f"w{(line * step) % 7}" for step in range(1, 9)] for line in range(1, 40)]
TINY = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "epochs": 1}
DOCUMENTS = [models.doc2vec.TaggedDocument(words, [words[0]]) for words in TEXT]

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows locks a file that is open")


def vectors_of(rows, dtype=np.float32):
    kv = KeyedVectors(len(rows[0]), dtype=dtype)
    kv.add_vectors(list("abcdef")[: len(rows)], rows)
    return kv


def fasttext():
    return models.FastText(TEXT, bucket=50, **TINY)


SAVES = {
    "model": lambda: models.Word2Vec(TEXT, **TINY).save,
    "vectors": lambda: vectors_of([[1, 2]]).save,
    "phrases": lambda: models.Phrases(TEXT).freeze().save,
    "word2vec": lambda: vectors_of([[1, 2]]).save_word2vec_format,
    "fvocab": lambda: lambda name: fasttext().wv.save_word2vec_format(f"{name}.vec", name),
    "tags": lambda: lambda name: models.Doc2Vec(DOCUMENTS, **TINY).save_word2vec_format(name, True),
    "facebook": lambda: lambda name: models.fasttext.save_facebook_model(fasttext(), name),
}


@posix
@pytest.mark.parametrize("kind", SAVES)
@pytest.mark.parametrize("before", [b"", b"old" * 9999], ids=["empty", "longer"])
def test_an_open_handle_reads_what_was_saved(kind, before, tmp_path):
    (save := SAVES[kind]())(plain := str(tmp_path / "plain"))
    with tempfile.NamedTemporaryFile(dir=tmp_path, buffering=0) as file:
        file.write(before)
        save(file.name)
        file.seek(0)
        with open(file.name, "rb") as again:
            assert (data := file.read()) == again.read()
    assert len(data) == os.path.getsize(plain) and not list(tmp_path.glob(".*"))


@posix
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_loaded_model_is_saved_over_its_open_file(suffix):
    with tempfile.NamedTemporaryFile(suffix=suffix) as file:
        vectors_of([[1, 2]]).save(file.name)
        first = KeyedVectors.load(file.name)
        vectors_of([[3, 4]]).save(file.name)
        assert os.path.samestat(os.fstat(file.fileno()), os.stat(file.name))
        assert [first["a"][0], KeyedVectors.load(file.name)["a"][0]] == [1, 3]


@posix
def test_a_mapped_file_is_never_written_into():
    with tempfile.NamedTemporaryFile() as file:
        vectors_of(np.ones((1, 1 << 23))).save(file.name)  # a small one might simply be read
        mapped = KeyedVectors.load(file.name, mmap="r")
        with pytest.warns(fastvec.FastvecWarning, match="open it again"):
            vectors_of(np.zeros((1, 1 << 23))).save(file.name)
        assert mapped["a"][-1] == 1 and KeyedVectors.load(file.name)["a"][-1] == 0


@posix
def test_a_refused_save_leaves_an_open_file_whole():
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(b"old")
        (kv := vectors_of([[1, 2]])).add_vector("b\nc", [3, 4])
        with pytest.raises(fastvec.FormatError):
            kv.save_word2vec_format(file.name, binary=True)
        assert os.pread(file.fileno(), 9, 0) == b"old"


def test_a_loaded_model_outlives_its_files_bytes(tmp_path):
    vectors_of([[1, 2]]).save(name := str(tmp_path / "saved"))
    program = """
import sys
from fastvec.integrations.gensim.models import KeyedVectors
kv = KeyedVectors.load(sys.argv[1])
with open(sys.argv[1], "wb") as file:
    kv.save(file)
"""
    subprocess.run([sys.executable, "-c", program, name], check=True)  # a map would crash it
    assert KeyedVectors.load(name)["a"].tolist() == [1, 2]


def test_a_facebook_model_is_saved_to_a_handle(tmp_path):
    models.fasttext.save_facebook_model(model := fasttext(), file := io.BytesIO())
    (path := tmp_path / "m.bin").write_bytes(file.getvalue())
    loaded = models.fasttext.load_facebook_vectors(path)
    np.testing.assert_allclose(loaded.vectors, model.wv.vectors)


@pytest.mark.parametrize("assigned_after", [False, True])
def test_new_words_are_not_locked(assigned_after):
    model, more = models.Word2Vec(TEXT, **TINY), [["w1", "new", "w2", "newer"]] * 9
    model.wv.vectors_lockf = np.zeros(7, np.float32)
    model.build_vocab(more, update=True)
    assert model.wv.vectors_lockf.tolist() == [0] * 7 + [1] * 2
    if assigned_after:
        model.wv.vectors_lockf = np.zeros(7, np.float32)
    before = model.wv.vectors.copy()
    model.train(more, epochs=1)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [False] * 7 + [True] * 2


def test_one_lock_factor_is_every_words_and_a_few_are_the_first_words(tmp_path):
    (name := tmp_path / "v.txt").write_text("1 1\nb 5\n")
    for given, expected in ([0], [0, 1, 0, 0]), ([0, 0], [0, 1, 1, 1]):
        kv = vectors_of([[1], [2], [3], [4]])
        kv.vectors_lockf = np.array(given, np.float32)
        kv.intersect_word2vec_format(name, lockf=1)
        assert kv.vectors_lockf.tolist() == expected


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("name", ["v.txt", "v.txt.gz"])
def test_float64_keeps_its_digits_in_text(header, name, tmp_path):
    kv, name = vectors_of(np.random.default_rng(0).random((3, 2)), np.float64), str(tmp_path / name)
    kv.save_word2vec_format(name, write_header=header)
    for reader in (KeyedVectors, theirs.models.KeyedVectors):
        loaded = reader.load_word2vec_format(name, datatype=np.float64, no_header=not header)
        assert loaded.vectors.tolist() == kv.vectors.tolist()


def test_float64_from_awkward_files(tmp_path):
    name, load = tmp_path / "v", KeyedVectors.load_word2vec_format
    name.write_bytes(b"\xef\xbb\xbf4 1\r\n4 0.1\r\n\r\n4 9\r\na b 0.2\r\n\xc2\x85 0.3\r\n")
    with pytest.warns(fastvec.FastvecWarning, match="repeats"):
        assert load(name, datatype=np.float64).vectors.tolist() == [[0.1], [0.2], [0.3]]
    assert load(name, datatype=np.float64, limit=1).vectors.tolist() == [[0.1]]
    vectors_of([[0.5, 2]]).save_word2vec_format(name, binary=True)
    assert load(name, datatype=np.float64).vectors.tolist() == [[0.5, 2]]


@pytest.mark.parametrize("dtype", [np.float64, np.float16])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_saved_vectors_keep_their_type(dtype, mmap, tmp_path):
    (kv := vectors_of([[0.1, 1 / 3, 7]], dtype)).save(name := tmp_path / "saved")
    loaded = KeyedVectors.load(name, mmap)
    assert loaded.vectors.dtype == dtype and loaded.vectors.tolist() == kv.vectors.tolist()
    assert fastvec.load_vectors(name).vectors.tolist() == kv.vectors.astype("f").tolist()


@pytest.mark.parametrize("delimiter", ["_", "__", ""])
@pytest.mark.parametrize("connectors", [(), ("of", "of_a")])
@pytest.mark.parametrize("scoring", [{"threshold": 0.2}, {"scoring": "npmi", "threshold": 0.05}])
def test_freezing_changes_no_phrase(delimiter, connectors, scoring, tmp_path):
    words = ["a", "b", "c", "a_b", "b_c", "a_b_c", "_a", "c_", "_", "of", "of_a", "a_of", "ab"]
    draw = random.Random(0).choices
    texts = [draw(words, range(1, 14), k=6) for _ in range(150)]
    settings = {"min_count": 1, "delimiter": delimiter, "connector_words": connectors} | scoring
    phrases = models.Phrases(texts, **settings)
    phrases.freeze().save(name := tmp_path / "saved")
    expected = [list(theirs.models.Phrases(texts, **settings)[texts]), phrases.find_phrases(texts)]
    assert expected[1]
    for each in (phrases, models.Phrases.load(name), pickle.loads(pickle.dumps(phrases.freeze()))):
        assert [list(each[texts]), each.find_phrases(texts)] == expected


def test_frozen_phrases_can_be_edited():
    frozen = models.Phrases([["new_york", "times"]] * 9, min_count=1, threshold=0.1).freeze()
    assert frozen[["new_york", "times"]] == ["new_york_times"]
    assert frozen[["new", "york_times"]] == ["new", "york_times"]
    frozen.phrasegrams["new_york_times"] = float("inf")
    assert frozen[["new", "york_times"]] == ["new_york_times"]
    del frozen.phrasegrams["new_york_times"]
    assert frozen[["new_york", "times"]] == ["new_york", "times"]


def test_a_model_is_saved_wherever_a_loop_left_its_rates(tmp_path):
    model = models.Doc2Vec(DOCUMENTS, **TINY)
    model.alpha = model.min_alpha = -0.001
    model.save(name := tmp_path / "saved")
    loaded = models.Doc2Vec.load(name)
    assert loaded.alpha == -0.001 and loaded.dv.vectors.tolist() == model.dv.vectors.tolist()
    loaded.train(DOCUMENTS, epochs=1, start_alpha=0.01, end_alpha=0.001)
    assert loaded.dv.vectors.tolist() != model.dv.vectors.tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.train(TEXT, epochs=0),
        lambda model: model.train(TEXT, epochs=2, end_alpha=1),
        lambda model: model.build_vocab(TEXT, update=True, sample=-7),
    ],
)
def test_a_refused_call_changes_no_setting(call):
    with pytest.raises(fastvec.SettingError):
        call(model := models.Word2Vec(TEXT, **TINY))
    assert (model.epochs, model.min_alpha, model.sample) == (1, 1e-4, 0)


def test_the_min_count_of_an_update_is_its_own():
    for library in (models, theirs.models):
        model = library.Word2Vec(TEXT, **TINY)
        model.build_vocab([["often"] * 3, ["once"]], update=True, min_count=3)
        assert (model.min_count, len(model.wv)) == (1, 8)


def test_a_callback_sets_the_rate():
    class Halt(models.callbacks.CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append(model.wv.vectors.copy())
            model.alpha = model.min_alpha = 1e-12

    seen = []
    models.Word2Vec(TEXT, **TINY | {"epochs": 2}, callbacks=[Halt()])
    np.testing.assert_allclose(*seen, atol=1e-7)


def test_a_second_vocabulary_starts_afresh_and_says_so():
    model = models.Doc2Vec(DOCUMENTS, **TINY)
    count = model.dv.get_vecattr("w1", "doc_count")
    model.wv.set_vecattr(0, "kind", "noun")
    with pytest.warns(fastvec.FastvecWarning, match="update=True"):
        model.build_vocab(DOCUMENTS)
    assert model.dv.get_vecattr("w1", "doc_count") == count and "kind" not in model.wv.expandos


@pytest.mark.parametrize("way", ["train", "update", "save", "facebook"])
def test_edits_of_fasttexts_parts_and_vectors_both_hold(way, tmp_path):
    model, name = fasttext(), tmp_path / "m"
    model.wv.vectors_vocab[0], model.wv.vectors[1] = 4, 0.5
    if way == "train":
        model.train(TEXT, epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    elif way == "update":
        model.build_vocab(TEXT, update=True)
    elif way == "save":
        model.save(name)
        (model := models.FastText.load(name)).build_vocab(TEXT, update=True)
    else:
        models.fasttext.save_facebook_model(model, name)
        model = models.fasttext.load_facebook_model(name)
    edited = [model.wv.vectors_vocab[0], model.wv.vectors[1]]
    np.testing.assert_allclose(edited, [[4] * 4, [0.5] * 4], atol=1e-4)


@pytest.mark.parametrize("name", ["vectors_ngrams", "vectors_vocab"])
def test_a_prediction_follows_edited_parts_and_composes_only_its_words(name, monkeypatch):
    model, words = models.FastText(TEXT, bucket=50, **TINY), ["w2", "unknown", "w3", "w2"]
    before, parts = model.predict_output_word(words), getattr(model.wv, name)
    with monkeypatch.context() as patch:
        patch.delattr("fastvec.vectors.storage.subwords.slices")  # which composing them all needs
        assert model.predict_output_word(words) == before
        parts *= -9
        after = model.predict_output_word(words)
    model.wv.adjust_vectors()
    assert before != after == model.predict_output_word(words)


@pytest.mark.parametrize("topn", [1, 5, 999])
def test_a_prediction_is_the_native_models(topn):
    model, words = models.Word2Vec(TEXT, **TINY), ["w2", "unknown", "w3", "w2"]
    model.syn1neg[:] = np.random.default_rng(0).normal(scale=9, size=model.syn1neg.shape)
    found, expected = (
        model.predict_output_word(words, topn),
        from_gensim(model).predict(words, topn),
    )
    assert list(dict(found)) == list(dict(expected))
    assert dict(found) == pytest.approx(dict(expected), rel=1e-4)
    model.syn1neg[1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.predict_output_word(words)


def test_inference_follows_the_settings():
    model = models.Doc2Vec(DOCUMENTS, **TINY)
    before = model.infer_vector(TEXT[0])
    model.negative = 1
    expected = pickle.loads(pickle.dumps(model)).infer_vector(TEXT[0]).tolist()
    assert model.infer_vector(TEXT[0]).tolist() == expected != before.tolist()


@pytest.mark.parametrize(
    "ask",
    [
        lambda model, words: model.wv.n_similarity(words, ["w1"]),
        lambda model, words: model.wv.get_mean_vector(words).tolist(),
        lambda model, words: model.wv.doesnt_match(words),
        lambda model, words: model.wv.most_similar_to_given("w1", words),
        lambda model, words: model.wv.distances("w1", words).tolist(),
        lambda model, words: model.predict_output_word(words),
        lambda _, words: models.Phrases([["w2", "w3"]] * 9, 1, 0.1).find_phrases([words]),
    ],
)
def test_a_string_is_cut_into_words(ask):
    model = models.Word2Vec(TEXT, **TINY)
    assert ask(model, "w2 w3 w4") == ask(model, ["w2", "w3", "w4"])


def test_a_native_model_trains_on_as_its_text_was_cut(tmp_path):
    fastvec.Word2Vec(**TINY).fit(fastvec.Corpus(TEXT, lowercase=True)).save(tmp_path / "m.fv")
    model = models.Word2Vec.load(tmp_path / "m.fv")
    model.build_vocab([["W1", "New"]], update=True)
    assert model.wv.index_to_key[7:] == ["new"]
    assert model.train([["W1", "NEW"]], epochs=1) == (2, 2)


def test_a_word2vec_file_has_each_vector_and_no_other(tmp_path):
    kv = KeyedVectors(1, count=2)
    kv.add_vector("a", [1])
    kv.save_word2vec_format(name := tmp_path / "v.txt")
    assert KeyedVectors.load_word2vec_format(name).index_to_key == ["a"]
    with pytest.raises(fastvec.FormatError, match="another prefix"):
        models.Doc2Vec(DOCUMENTS, **TINY).save_word2vec_format(name, True, prefix="")


def test_keys_that_fvocab_lacks_are_named(tmp_path):
    (tmp_path / "v").write_text("2 1\na 1\nb 2\n")
    (tmp_path / "counts").write_text("a 5\n")
    with pytest.warns(fastvec.FastvecWarning, match="such as 'b'"):
        KeyedVectors.load_word2vec_format(tmp_path / "v", tmp_path / "counts")
