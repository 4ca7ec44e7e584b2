"""The adapter takes what gensim takes, and its errors are also those that gensim raises."""

import inspect
import io
import math
import pickle
import warnings
from functools import partial

import gensim as theirs
import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec.integrations.gensim import from_gensim, models, utils
from fastvec.integrations.gensim.models.doc2vec import TaggedDocument
from fastvec.integrations.gensim.models.fasttext import FastTextKeyedVectors, save_facebook_model
from fastvec.integrations.gensim.models.phrases import FrozenPhrases, npmi_scorer
from fastvec.integrations.gensim.models.word2vec import LineSentence, PathLineSentences
from tests.integrations.test_gensim_adapter import agree, purity

KeyedVectors, Word2Vec, Phrases = models.KeyedVectors, models.Word2Vec, models.Phrases
TEXT = [[f"w{(line * step) % 7}" for step in range(1, 9)] for line in range(1, 40)]
TINY = {"vector_size": 4, "min_count": 1, "sample": 0, "workers": 1, "epochs": 1}
DOCUMENTS = [TaggedDocument(words, [number]) for number, words in enumerate(TEXT)]
MODELS = {
    "Word2Vec": (Word2Vec, TEXT, {}),
    "FastText": (models.FastText, TEXT, {"bucket": 50}),
    "Doc2Vec": (models.Doc2Vec, DOCUMENTS, {}),
}
each_model = pytest.mark.parametrize("name", MODELS)


def trained(name="Word2Vec", text=None, **settings):
    kind, usual, own = MODELS[name]
    return kind(usual if text is None else text, **TINY | own | settings)


def reloaded(saved, kind=None):
    saved.save(file := io.BytesIO())
    return (kind or type(saved)).load(io.BytesIO(file.getvalue()))


@pytest.fixture(scope="module")
def kv():
    return trained().wv


@each_model
def test_no_seed_gives_a_new_run_that_can_be_repeated(name):
    first, second = trained(name, seed=None), trained(name, seed=None)
    assert first.wv.vectors.tolist() != second.wv.vectors.tolist()
    again = trained(name, seed=reloaded(first).seed)
    assert again.wv.vectors.tolist() == first.wv.vectors.tolist()


@each_model
@pytest.mark.parametrize(
    ("loose", "plain"),
    [
        ({"sample": None}, {"sample": 0}),
        ({"sample": 4}, {"sample": 10 / 312}),
        ({"min_count": 35.5, "epochs": 2.0}, {"min_count": 36, "epochs": 2}),
        ({"max_final_vocab": 6.0, "workers": 1.0}, {"max_final_vocab": 6}),
        ({"max_vocab_size": math.inf, "seed": np.uint8(3)}, {"seed": 3}),
    ],
)
def test_loose_settings(name, loose, plain):
    expected = trained(name, **plain).wv.vectors.tolist()
    assert reloaded(trained(name, **loose)).wv.vectors.tolist() == expected


def test_a_sample_above_one_keeps_as_many_words_as_in_gensim():
    found, expected = (lib.Word2Vec(min_count=1, sample=4) for lib in (models, theirs.models))
    for model in (found, expected):
        model.scan_vocab(TEXT)
    assert found.prepare_vocab() == expected.prepare_vocab()


def test_limits_may_be_floats(kv, tmp_path):
    kv.save_word2vec_format(name := tmp_path / "v.txt")
    assert len(KeyedVectors.load_word2vec_format(name, limit=3.0)) == 3
    assert len(KeyedVectors.load_word2vec_format(name, limit=1e5)) == 7
    assert len(list(LineSentence(name, max_sentence_length=1e4, limit=2.0))) == 2
    for query in (kv.most_similar, kv.most_similar_cosmul):
        assert query("w1", topn=2.0, restrict_vocab=4.0) == query("w1", topn=2, restrict_vocab=4)
    assert len(trained("FastText", bucket=1e2).wv.vectors_ngrams) == 100


@pytest.mark.parametrize("name", ["Word2Vec", "FastText"])
def test_summed_windows_learn_the_topics(name, topic_lines):
    text, settings = [each.split() for each in topic_lines], {"vector_size": 20, "epochs": 5}
    model = trained(
        name, text, cbow_mean=0, **settings, **{"max_n": 0} if name == "FastText" else {}
    )
    assert purity(model.wv) > 0.95
    assert reloaded(model).cbow_mean == 0
    assert from_gensim(model).architecture == "cbow-sum"
    context = model.wv.index_to_key[:3]
    weights = np.exp(model.syn1neg @ model.wv[context].sum(axis=0))
    for found in (model.predict_output_word(context), from_gensim(model).predict(context)):
        assert found[0][1] == pytest.approx(weights.max() / weights.sum(), rel=1e-4)


def test_summed_documents_are_inferred_among_their_topic(topic_lines):
    texts = [each.split() for each in topic_lines]
    documents = [TaggedDocument(words, [words[0][:2]]) for words in texts]
    model = reloaded(trained("Doc2Vec", documents, dm_mean=0, vector_size=20, epochs=5, window=1))
    assert from_gensim(model).architecture == "dm-sum"
    found = [
        model.dv.most_similar([model.infer_vector(each, epochs=20)])[0][0] for each in texts[::40]
    ]
    assert np.mean([tag == each[0][:2] for tag, each in zip(found, texts[::40], strict=True)]) > 0.9


def test_sums_refuse_int16():
    with pytest.raises(fastvec.SettingError, match="int16"):
        fastvec.Word2Vec(architecture="cbow-sum", precision="int16")


@pytest.mark.parametrize(
    "call",
    [
        lambda kv, words: kv[words],
        lambda kv, words: kv.most_similar(words),
        lambda kv, words: kv.most_similar_cosmul(words, words[:1]),
        lambda kv, words: kv.get_mean_vector(words),
        lambda kv, words: kv.n_similarity(words, words[:1]),
        lambda kv, words: kv.distances("w1", words),
        lambda kv, words: kv.doesnt_match(words),
        lambda kv, words: kv.wmdistance(words, words[:1]),
        lambda kv, words: kv.vectors_for_all(words).vectors,
        lambda _, words: trained().predict_output_word(words),
        lambda _, words: trained("Doc2Vec").infer_vector(words),
        lambda _, words: trained("FastText").wv.get_sentence_vector(words),
        lambda _, words: trained(text=[words] * 9).wv.vectors,
        lambda _, words: trained("Doc2Vec", [TaggedDocument(words, words)]).dv.vectors,
        lambda _, words: Phrases([words] * 9, 1, 0.1)[words],
    ],
)
def test_tokens_in_a_series(kv, call):
    words = ["w1", "w2", "w3"]
    np.testing.assert_equal(call(kv, pd.Series(words, index=[7, 0, 7])), call(kv, words))


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA])
def test_missing_rows_and_cells_have_no_tokens(missing):
    expected = trained().wv.vectors.tolist()
    rows = pd.Series([missing, *TEXT[:5], missing, *TEXT[5:]], index=range(100, 141))
    padded = [[*words, missing] for words in TEXT]
    for text in (rows, iter(rows), padded, np.array(padded, object)):
        assert trained(text=text).wv.vectors.tolist() == expected
    documents = [missing, *(TaggedDocument(words, [n]) for n, words in enumerate(padded))]
    assert (
        trained("Doc2Vec", documents).dv.vectors.tolist() == trained("Doc2Vec").dv.vectors.tolist()
    )
    phrases = Phrases(rows, 1, 0.1)
    assert list(phrases[rows]) == [[], *phrases[TEXT[:5]], [], *phrases[TEXT[5:]]]
    assert phrases[missing] == []
    assert trained(text=np.array([[1, 2, 3], [2, 1, np.nan]])).wv.index_to_key == [1, 2, 3]


def test_padding_is_refused_where_a_second_reading_would_lose_text():
    for text in (iter([["a", None]]), [iter(TEXT[0]), ["a", None]]):
        with pytest.raises(fastvec.CorpusError, match="a token must be"):
            trained(text=text)


@each_model
def test_an_empty_vocabulary_fails_only_in_training(name):
    kind, text, own = MODELS[name]
    model = reloaded(kind(**TINY | own | {"min_count": 999, "hs": 1}))
    with pytest.warns(fastvec.FastvecWarning, match="min_count is 999"):
        model.build_vocab(text)
    assert (len(model.wv), model.corpus_count, model.hs) == (0, len(text), 1)
    with pytest.raises(RuntimeError, match="no vocabulary"):
        model.train(text, epochs=1)
    model.build_vocab(text, min_count=1)
    model.train(text, epochs=1)
    assert model.wv.vectors.tolist() == trained(name, hs=1).wv.vectors.tolist()
    with pytest.raises(RuntimeError, match="nothing to learn"):
        model.build_vocab(text, min_count=999)
    assert len(model.wv) == 7


def test_vectors_with_no_keys(tmp_path):
    KeyedVectors(3).save_word2vec_format(name := tmp_path / "v.txt")
    for empty in (reloaded(KeyedVectors(3)), KeyedVectors.load_word2vec_format(name)):
        assert empty.vectors.shape == (0, 3)
        assert empty.most_similar([np.ones(3)]) == []


def by_count(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count


def test_a_scorer_is_saved_by_name_and_never_imported(monkeypatch):
    phrases = Phrases(TEXT, threshold=5, scoring=by_count)
    assert reloaded(phrases).export_phrases() == phrases.export_phrases() != {}
    assert reloaded(phrases.freeze()).scoring is by_count
    phrases.save(file := io.BytesIO())
    monkeypatch.setitem(globals(), "by_count", lambda **anything: pytest.fail("it was called"))
    with pytest.warns(fastvec.FastvecWarning, match="by_count"):
        loaded = Phrases.load(io.BytesIO(file.getvalue()))
    with pytest.raises(fastvec.UnsupportedError, match="by_count"):
        loaded[TEXT[0]]


@each_model
def test_vectors_loaded_from_a_model_answer_for_it(name):
    loaded = reloaded(model := trained(name), KeyedVectors)
    for each in (loaded, loaded.wv, pickle.loads(pickle.dumps(loaded)).wv):
        assert each.most_similar("w1") == model.wv.most_similar("w1")
    assert loaded.syn1neg.tolist() == model.syn1neg.tolist()
    assert not hasattr(model.wv, "wv")


@pytest.mark.parametrize("kind", [FastTextKeyedVectors, Word2Vec, models.FastText, models.Doc2Vec])
def test_every_class_loads_word2vec_files(kind, kv, tmp_path):
    kv.save_word2vec_format(name := tmp_path / "v.bin", binary=True)
    assert kind.load_word2vec_format(name, binary=True).vectors.tolist() == kv.vectors.tolist()


@pytest.mark.parametrize(
    "query",
    [
        lambda kv: kv.most_similar("a"),
        lambda kv: kv.get_vector("a", norm=True),
        lambda kv: kv.get_normed_vectors(),
    ],
)
def test_a_query_leaves_the_norms(query):
    def program(gensim):
        (kv := gensim.models.KeyedVectors(2)).add_vectors(["a", "b"], [[3, 4], [0, 2]])
        before = kv.norms
        query(kv)
        return [before, kv.norms]

    agree(program)


def test_scores_stay_in_their_ranges():
    rows = np.random.default_rng(0).normal(size=(100, 7))
    (kv := KeyedVectors(7)).add_vectors(range(300), np.vstack([rows, 3 * rows, -rows]))
    for key in range(100):
        assert (kv.distance(key, key), kv.distance(key, key + 200)) == (0, 2)
        assert kv.similarity(kv[key + 100], key) == kv.n_similarity([key], [key]) == 1
        assert 0 <= kv.distances(key).min() < kv.distances(key).max() <= 2
        assert max(abs(score) for _, score in kv.most_similar(key, topn=300)) <= 1
        assert abs(kv.most_similar(key, topn=None)).max() <= 1
    assert npmi_scorer(5, 5, 50, 9, 1, 1000) == 1


@pytest.mark.parametrize("settings", [{"sg": 1}, {}, {"cbow_mean": 0}])
def test_scores_of_sentences_are_log_probabilities(settings):
    model = trained(hs=1, negative=0, epochs=9, **settings)
    native, scores = from_gensim(model), model.score([["w1", "?", "w2"], ["w1"], []])
    expected = dict(native.predict(["w1"]))["w2"] * dict(native.predict(["w2"]))["w1"]
    assert scores.tolist() == pytest.approx([math.log(expected), 0, 0], rel=1e-5)


@each_model
def test_reset_from_takes_the_words_and_not_the_weights(name):
    kind, text, own = MODELS[name]
    (model := kind(**TINY | own)).reset_from(other := trained(name))
    model.train(text, epochs=1)
    assert model.wv.vectors.tolist() == other.wv.vectors.tolist()


def test_codes_and_points_are_those_that_syn1_is_trained_on():
    model = trained(hs=1, negative=0, epochs=9)
    for word, chance in model.predict_output_word(["w1"]):
        code, point = (model.wv.get_vecattr(word, each) for each in ("code", "point"))
        margins = (1 - 2.0 * code) * (model.syn1[point] @ model.wv["w1"])
        assert (point[0], np.prod(1 / (1 + np.exp(-margins)))) == (0, pytest.approx(chance, 1e-4))


@each_model
def test_what_a_model_says_of_its_vocabulary(name):
    def program(gensim):
        _, text, own = MODELS[name]
        model = getattr(gensim.models, name)(text, hs=1, **TINY | own)
        return [model.estimate_memory(), model.syn1.shape, model.cum_table / 2**31]

    agree(program)


def loading(content, method="load_word2vec_format"):
    def call(lib, folder):
        (folder / "v.txt").write_bytes(content)
        return getattr(lib.KeyedVectors, method)(str(folder / "v.txt"))

    return call


@pytest.mark.parametrize(
    ("call", "ours", "gensims"),
    [
        (lambda lib, _: lib.Word2Vec(TEXT, min_count=999), fastvec.CorpusError, RuntimeError),
        (lambda lib, _: lib.Doc2Vec([]), fastvec.CorpusError, RuntimeError),
        (lambda lib, _: lib.Word2Vec().train(TEXT, epochs=1), fastvec.NotFittedError, RuntimeError),
        (
            lambda lib, _: lib.Word2Vec().build_vocab(TEXT, update=True),
            fastvec.NotFittedError,
            RuntimeError,
        ),
        (lambda lib, _: lib.Word2Vec().build_vocab(), fastvec.SettingError, TypeError),
        (lambda lib, _: lib.Word2Vec(5), fastvec.CorpusError, TypeError),
        (lambda lib, _: lib.Word2Vec([TEXT]), fastvec.CorpusError, TypeError),
        (lambda lib, _: lib.Doc2Vec(TEXT), fastvec.CorpusError, AttributeError),
        (
            lambda lib, at: lib.Word2Vec(corpus_file=str(at / "x")),
            fastvec.MissingFileError,
            TypeError,
        ),
        (lambda lib, _: lib.Word2Vec(size=5), fastvec.SettingError, TypeError),
        (lambda lib, _: lib.Phrases(scoring=lambda a: 1), fastvec.SettingError, ValueError),
        (loading(b"1 1\na 1\n", "load"), fastvec.FormatError, pickle.UnpicklingError),
        (loading(b"", "load"), fastvec.FormatError, EOFError),
        (
            lambda lib, _: lib.KeyedVectors(2).most_similar(np.ones(3)),
            fastvec.SettingError,
            ValueError,
        ),
        (loading(b"2 1\na 1\n"), fastvec.FormatError, EOFError),
        (loading(b"1 1\n\xe9 1\n"), fastvec.FormatError, UnicodeDecodeError),
    ],
)
def test_errors_are_of_both_libraries_types(call, ours, gensims, tmp_path):
    with pytest.raises(gensims):
        call(theirs.models, tmp_path)
    with pytest.raises(ours) as caught:
        call(models, tmp_path)
    sent = pickle.loads(pickle.dumps(caught.value))
    assert (isinstance(sent, gensims), isinstance(sent, ours), str(sent)) == (
        True,
        True,
        str(caught.value),
    )


@pytest.mark.parametrize("arguments", [(None,), (math.nan,), (["a"],), ("ab", False, None)])
def test_preprocessing_raises_no_raw_type_error(arguments):
    with pytest.raises(TypeError) as caught:
        utils.simple_preprocess(*arguments)
    assert isinstance(caught.value, fastvec.SettingError)


def test_phrases_refuse_to_save_what_their_file_cannot_hold():
    (phrases := Phrases(TEXT)).seen = {"a"}
    with pytest.raises(fastvec.UnsupportedError, match="JSON cannot hold"):
        reloaded(phrases)


def test_a_folder_lists_its_files(write):
    folder = str(write("a", "texts/2.txt").parent)
    one = str(write("b", "texts/1.txt"))
    for source in (folder, one):
        expected = theirs.models.word2vec.PathLineSentences(source).input_files
        assert PathLineSentences(source).input_files == expected


def test_a_models_generator_can_be_seeded():
    (model := trained("Doc2Vec")).random.seed(7)
    assert model.random.rand() == np.random.RandomState(7).rand()


def test_a_model_without_ngrams_is_saved_as_in_the_first_release(tmp_path):
    save_facebook_model(model := trained(), name := tmp_path / "model.bin")
    np.testing.assert_array_equal(fastvec.load_vectors(name).vectors, model.wv.vectors)


def test_totals_that_an_old_gensim_did_not_count_are_unknown(tmp_path):
    old = theirs.models.FastText(TEXT, bucket=9, **TINY)
    del old.corpus_total_words
    old.save(name := str(tmp_path / "old"))
    model = reloaded(models.FastText.load(name))
    assert (model.corpus_count, model.corpus_total_words) == (len(TEXT), None)
    save_facebook_model(model, tmp_path / "model.bin")


def test_a_programs_own_type_error_is_left_alone():
    with pytest.raises(TypeError) as caught:
        trained(trim_rule=lambda word, *_: word + 1)
    assert type(caught.value) is TypeError


def methods():
    phrases = partial(Phrases, TEXT, 1, 0.1)
    makers = [phrases, lambda: FrozenPhrases(phrases()), lambda: trained().wv]
    makers += [lambda: trained("FastText").wv, *(partial(trained, name, hs=1) for name in MODELS)]
    for make in makers:
        for name, _ in inspect.getmembers(type(own := make()), callable):
            if not name.startswith("_") or name in ("__getitem__", "__setitem__", "__contains__"):
                yield getattr(own, name)


@pytest.mark.slow
def test_no_raw_type_error_escapes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    raw = set()
    for method in methods():
        parameters = inspect.signature(method).parameters.values()
        n_needed = sum(
            each.default is each.empty and each.kind == each.POSITIONAL_OR_KEYWORD
            for each in parameters
        )
        for bad in (None, 1.5, object(), [[None]], {"a": []}):
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = method(*[bad] * max(n_needed, min(len(parameters), 1)))
                    list(result) if inspect.isgenerator(result) else None
            except Exception as error:
                if isinstance(error, TypeError) and not isinstance(error, fastvec.FastvecError):
                    raw.add(method.__qualname__)
    assert not raw
