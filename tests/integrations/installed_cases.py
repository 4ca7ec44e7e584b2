"""Cases for a process of their own, which `test_gensim_install.py` starts, since `install` lasts.

gensim is imported first here, as it may be in a notebook.
"""

import copy
import os
import pickle
import pickletools
import subprocess
import sys
import warnings
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import gensim
import numpy as np
import pytest
from gensim import corpora, similarities
from gensim.models import Doc2Vec, FastText, KeyedVectors, LdaModel, Phrases, Word2Vec
from gensim.models.doc2vec import TaggedDocument

import fastvec
from fastvec.integrations import gensim as adapter

TheirWord2Vec, TheirVectors, TheirLda = Word2Vec, KeyedVectors, LdaModel
SMALL = {"vector_size": 20, "sample": 0, "workers": 1}
EARLIER = Word2Vec([["a", "b"]], min_count=1, **SMALL)
EARLIER_PHRASES = Phrases([["new", "york"]] * 9, threshold=0.01)
FIRST_FOLDER = sys.path[0]

adapter.install()


@pytest.fixture(scope="module")
def sentences(topic_lines):
    return [line.split() for line in topic_lines]


@pytest.fixture(scope="module")
def documents(sentences):
    return [TaggedDocument(words, [number]) for number, words in enumerate(sentences)]


@pytest.fixture
def pickles(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    adapter.install(pickles=True)


@contextmanager
def one_warning(match):
    with pytest.warns(fastvec.FastvecWarning, match=match) as caught:
        yield
    assert sum(each.category is fastvec.FastvecWarning for each in caught) == 1
    assert caught.pop(fastvec.FastvecWarning).filename == __file__


def is_ours(thing):
    return any(each.__module__.startswith("fastvec") for each in type(thing).__mro__)


def purity(wv):
    return np.mean([wv.most_similar(key, topn=1)[0][0][:2] == key[:2] for key in wv.index_to_key])


def test_every_path_gives_ours():
    from gensim.models.keyedvectors import Word2VecKeyedVectors
    from gensim.models.phrases import Phraser

    ours = adapter.models
    assert Word2Vec is gensim.models.word2vec.Word2Vec is gensim.models.doc2vec.Word2Vec
    assert Word2Vec is gensim.models.Word2Vec is ours.Word2Vec is not TheirWord2Vec
    assert Word2VecKeyedVectors is KeyedVectors is ours.KeyedVectors
    assert Phraser is ours.phrases.FrozenPhrases
    assert gensim.models.ldamulticore.LdaMulticore is ours.LdaMulticore
    assert gensim.models.fasttext.load_facebook_model is ours.fasttext.load_facebook_model
    assert gensim.utils.simple_preprocess is adapter.utils.simple_preprocess
    assert sys.path[0] == FIRST_FOLDER


def test_a_patch_is_undone():
    with mock.patch("gensim.models.word2vec.Word2Vec", "patched"):
        assert gensim.models.word2vec.Word2Vec == "patched"
    gensim.models.word2vec.Word2Vec = gensim.models.word2vec.Word2Vec
    assert vars(gensim.models.word2vec)["Word2Vec"] is TheirWord2Vec


def test_gensims_objects_are_instances():
    assert isinstance(EARLIER, Word2Vec) and isinstance(EARLIER.wv, KeyedVectors)
    assert not isinstance(EARLIER, Doc2Vec | FastText | KeyedVectors)
    assert issubclass(LdaModel, TheirLda)


def test_an_ensemble_takes_our_class():
    bags, words = [[(0, 9), (1, 9)], [(2, 9), (3, 9)]] * 9, dict(enumerate("abcd"))
    ensemble = gensim.models.EnsembleLda(LdaModel, corpus=bags, id2word=words, num_topics=2)
    assert ensemble.get_topic_model_class() is adapter.models.LdaModel and len(ensemble.ttda) == 6


def test_the_rest_of_gensim_works_with_ours(sentences, tmp_path):
    from gensim.models.poincare import PoincareModel

    wv, words = Word2Vec(sentences, **SMALL).wv, corpora.Dictionary(sentences)
    texts = [["t1w1", "t1w2"], ["t2w1", "t2w2"]]
    assert is_ours(wv) and similarities.WmdSimilarity(texts, wv)[["t2w3"]].argmax() == 1
    terms = similarities.WordEmbeddingSimilarityIndex(wv)
    terms.save(name := str(tmp_path / "terms"))
    matrix = similarities.SparseTermSimilarityMatrix(type(terms).load(name), words)
    soft = similarities.SoftCosineSimilarity(list(map(words.doc2bow, texts)), matrix)
    assert soft[words.doc2bow(["t2w3"])].argmax() == 1
    same = gensim.models.TranslationMatrix(wv, wv, [(key, key) for key in wv.index_to_key])
    assert same.translate(["t1w1"], topn=1)["t1w1"] == ["t1w1"]
    topics = [["t1w1", "t1w2", "t1w3"], ["t1w1", "t2w2", "t3w3"]]
    scores = gensim.models.CoherenceModel(
        topics=topics, dictionary=words, keyed_vectors=wv, coherence="c_w2v"
    ).get_coherence_per_topic()
    assert scores[0] > scores[1]
    assert not is_ours(PoincareModel([("a", "b"), ("b", "c")], negative=1).kv)


def test_a_setting_falls_back(sentences):
    with one_warning("support sorted_vocab=0, so gensim's own Word2Vec"):
        model = Word2Vec(sentences, sorted_vocab=0, **SMALL)
    expected = TheirWord2Vec(sentences, sorted_vocab=0, **SMALL)
    assert type(model) is TheirWord2Vec and vars(model).keys() == vars(expected).keys()
    np.testing.assert_array_equal(model.wv.vectors, expected.wv.vectors)


@pytest.mark.parametrize("kind", ["FastText", "Doc2Vec"])
def test_the_other_models_fall_back(kind, sentences, documents):
    corpus, more = (sentences, {"bucket": 99}) if kind == "FastText" else (documents, {})
    with one_warning(f"gensim's own {kind}"):
        model = getattr(gensim.models, kind)(corpus, sorted_vocab=0, **SMALL, **more)
    assert not is_ours(model) and not is_ours(model.wv) and purity(model.wv) > 0.5


def test_a_limit_on_a_folder_falls_back(write):
    folder = write("a b\nc", "texts/1.txt").parent
    write("d\ne", "texts/2.txt")
    lines = gensim.models.word2vec.PathLineSentences(str(folder), limit=1)
    with one_warning("PathLineSentences"):
        assert sorted(Word2Vec(lines, min_count=1, **SMALL).wv.index_to_key) == ["a", "b", "d"]


@pytest.mark.parametrize("token", [str.encode, tuple, lambda word: int(word[1]) + 0.5])
def test_other_tokens_fall_back(sentences, token):
    with one_warning("tokens of type"):
        model = Word2Vec([list(map(token, each)) for each in sentences], epochs=1, **SMALL)
    assert token("t1w1") in model.wv.key_to_index


def test_other_tags_fall_back(sentences):
    with one_warning("tags of type float"):
        model = Doc2Vec([TaggedDocument(each, [0.5]) for each in sentences], epochs=1, **SMALL)
    assert model.dv.index_to_key == [0.5]


def test_a_loop_can_lower_the_rate_past_zero(sentences):
    model = Word2Vec(alpha=0.025, min_alpha=0.025, **SMALL)
    model.build_vocab(sentences)
    with one_warning("a learning rate that is negative"):
        for _ in range(4):
            model.train(sentences, total_examples=len(sentences), epochs=1)
            model.alpha = model.min_alpha = model.alpha - 0.0126
    assert model.train_count == 4
    with one_warning("rising"):
        assert Word2Vec(alpha=1e-5).alpha == 1e-5


def test_a_function_falls_back(sentences, tmp_path):
    model, name = FastText(sentences, bucket=99, epochs=1, **SMALL), str(tmp_path / "model.bin")
    with one_warning("lr_update_rate=50, so gensim's own save_facebook_model"):
        gensim.models.fasttext.save_facebook_model(path=name, model=model, lr_update_rate=50)
    np.testing.assert_allclose(fastvec.load_vectors(name)["t1w1"], model.wv["t1w1"], atol=1e-5)


def test_a_mistake_is_still_an_error(sentences):
    with pytest.raises(fastvec.SettingError):
        Word2Vec(sentences, hs=0, negative=0)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, None])
def test_gensims_objects_pickle(duplicate):
    again = duplicate(EARLIER) if duplicate else pickle.loads(pickle.dumps(EARLIER))
    assert (type(again), type(again.wv)) == (TheirWord2Vec, TheirVectors)
    np.testing.assert_array_equal(again.wv.vectors, EARLIER.wv.vectors)
    assert b"fastvec" not in pickle.dumps(EARLIER.wv)
    assert pickle.loads(pickle.dumps(EARLIER_PHRASES))[["new", "york"]] == ["new_york"]


def test_ours_pickle_as_ours(sentences):
    model, phrases = FastText(sentences, bucket=99, **SMALL), Phrases(sentences)
    for each in (model, model.wv, KeyedVectors(2), phrases, phrases.freeze()):
        assert type(pickle.loads(pickle.dumps(each))) is type(each)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec", "KeyedVectors", "Phrases"])
def test_the_first_releases_files_open_as_ours(kind):
    folder, ours = Path(__file__).parents[1] / "released" / "e225651", getattr(gensim.models, kind)
    assert type(ours.load(folder / f"{kind}.gensim")) is ours
    assert type(pickle.loads((folder / f"gensim-{kind}.pickle").read_bytes())) is ours


class Mixin:
    def describe(self):
        return self.label


class Labelled(Word2Vec, Mixin):
    def __init__(self, label, *arguments, **named):
        self.label, self.n_calls = label, 0
        super().__init__(*arguments, **named)

    def init_sims(self):
        self.n_calls += 1
        super().init_sims()


def test_a_subclass_falls_back_as_itself(sentences):
    assert is_ours(Labelled("fast", sentences, **SMALL))
    with one_warning("sorted_vocab"):
        model = Labelled("slow", sentences, sorted_vocab=0, **SMALL)
    for each in (pickle.loads(pickle.dumps(model)), model):
        assert isinstance(each, Labelled) and isinstance(each, TheirWord2Vec) and not is_ours(each)
        with pytest.warns(DeprecationWarning):
            each.init_sims()
        Word2Vec.train(each, sentences, total_examples=len(sentences), epochs=1)
        assert (each.describe(), each.n_calls, each.train_count) == ("slow", 1, 2)


@pytest.mark.parametrize("step", ["_do_train_job", "train"])
def test_a_subclass_keeps_its_steps(sentences, step):
    calls = Counter()

    def counted(self, *arguments, **named):
        calls[step] += 1
        return getattr(super(kind, self), step)(*arguments, **named)

    kind = type("Counting", (Word2Vec,), {step: counted})
    with one_warning(f"a subclass that overrides {step}"):
        assert purity(kind(sentences, **SMALL).wv) > 0.9 and calls[step]


def test_a_method_that_reads_leaves_the_model_ours(sentences, tmp_path):
    model = Word2Vec(sentences, hs=1, negative=0, **SMALL | {"window": 1})
    with one_warning("gensim's own Word2Vec.save"):
        model.save(name := str(tmp_path / "model"), ignore=["comment"])
    (score,) = TheirWord2Vec.load(name).score([["t1w1", "t1w2"]], 1)
    native = adapter.from_gensim(model)
    chances = [dict(native.predict([a], 99))[b] for a, b in [("t1w1", "t1w2"), ("t1w2", "t1w1")]]
    assert is_ours(model) and score == pytest.approx(np.log(chances).sum(), abs=0.2)
    assert len(model.cum_table if model.negative else Word2Vec(sentences).cum_table) == len(
        model.wv
    )


@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}])
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
def test_training_goes_on_in_gensim(sentences, kind, loss):
    size = {"bucket": 999} if kind == "FastText" else {}
    model = getattr(gensim.models, kind)(sentences, **SMALL, **loss, **size)
    wv, before = model.wv, model.wv.vectors.copy()
    setattr(wv, "vectors_vocab_lockf" if size else "vectors_lockf", np.full(1, 0.5, np.float32))
    with one_warning("lockf"):
        model.train(sentences, total_examples=len(sentences), epochs=1, start_alpha=0.002)
    assert not is_ours(model) and model.wv is wv and not is_ours(wv)
    assert 0 < np.linalg.norm(wv.vectors - before) < 0.05 * np.linalg.norm(before)


def test_text_that_is_spent_is_not_handed_on(sentences):
    model = Word2Vec(sentences, **SMALL)
    model.wv.vectors_lockf = np.full(1, 0.5, np.float32)
    with pytest.raises(fastvec.UnsupportedError):
        model.train(iter(sentences), total_examples=len(sentences), epochs=1)


def test_a_vocabulary_is_built_in_steps(documents):
    model = Doc2Vec(**SMALL)
    with one_warning("scan_vocab"):
        model.scan_vocab(documents), model.prepare_vocab(), model.prepare_weights()
    model.train(documents, total_examples=len(documents), epochs=5)
    assert purity(model.wv) > 0.9 and len(model.dv) == len(documents)


def test_vectors_borrow_a_method(tmp_path):
    wv, file = KeyedVectors(2), tmp_path / "vectors.txt"
    wv["a"] = [1, 0]
    wv.save_word2vec_format(str(file), write_header=False)
    with one_warning("append=True"):
        wv.save_word2vec_format(str(file), write_header=False, prefix="x", append=True)
    assert file.read_text().split()[::3] == ["a", "xa"] and is_ours(wv)


def test_pickles_are_not_run_unless_asked(tmp_path, request):
    model = TheirWord2Vec([["a", "b"]], min_count=1, **SMALL)
    model.wv = Wrapped(model.wv)
    model.save(name := str(tmp_path / "model"))
    with pytest.raises(fastvec.FormatError, match=r"install\(pickles=True\)"):
        Word2Vec.load(name)
    request.getfixturevalue("pickles")
    with one_warning("gensim's own Word2Vec.load"):
        assert type(Word2Vec.load(name).wv) is TheirVectors


def test_only_the_replaced_classes_unpickle_and_they_warn_first(pickles, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (file := tmp_path / "model").write_bytes(pickle.dumps(MakesFolder()))
    for load in (fastvec.load, fastvec.load_vectors, KeyedVectors.load_word2vec_format):
        with pytest.raises(fastvec.FormatError):
            load(file)
    with warnings.catch_warnings(action="error"), pytest.raises(fastvec.FastvecWarning):
        Word2Vec.load(file)
    assert not (tmp_path / "made").exists()


class Wrapped:
    """What only running a pickle can restore."""

    def __init__(self, wv):
        self.wv = wv

    def __reduce__(self):
        return copy.copy, (self.wv,)


def generous(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return 99


@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_with_pickles_a_scorer_is_kept(pickles, tmp_path):
    Phrases([["a", "b"]], scoring=generous).save(name := str(tmp_path / "phrases"))
    assert Phrases.load(name).find_phrases([["a", "b"]]) == {"a_b": 99}


def test_with_pickles_phrases_keep_a_programs_attribute(pickles, tmp_path):
    (phrases := Phrases([["a", "b"]])).source = "news"
    phrases.save(name := str(tmp_path / "phrases"))
    assert Phrases.load(name).source == "news"


def test_with_pickles_every_word_keeps_its_path(pickles, documents, tmp_path):
    model = Doc2Vec(documents, dm_concat=1, hs=1, negative=0, window=1, epochs=1, **SMALL)
    model.save(name := str(tmp_path / "model"))
    codes = gensim.utils.unpickle(name).wv.expandos["code"]
    assert [len(each) > 0 for each in codes] == [True] * len(model.wv) + [False]
    assert Doc2Vec.load(name).infer_vector(documents[0].words).any()


def test_save_keeps_fastvecs_format(sentences, tmp_path):
    Word2Vec(sentences, **SMALL).save(name := str(tmp_path / "model"))
    assert type(fastvec.load(name)) is fastvec.Word2Vec


@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_with_pickles_gensim_alone_opens_what_is_saved(pickles, sentences, documents, tmp_path):
    models = {
        "Word2Vec": Word2Vec(sentences, hs=1, **SMALL),
        "FastText": FastText(sentences, bucket=999, **SMALL),
        "Doc2Vec": Doc2Vec(documents, dm_concat=1, hs=1, window=2, epochs=20, **SMALL),
        "Phrases": Phrases([["new", "york"]] * 9, threshold=0.01),
    }
    for kind, model in models.items():
        model.save(tmp_path / kind)
        names = [str(each) for _, each, _ in pickletools.genops((tmp_path / kind).read_bytes())]
        assert is_ours(model) and not any(each.startswith("fastvec") for each in names)
    program = f"""
import gensim.models, numpy as np, pickle
words, subwords, texts, phrases = (getattr(gensim.models, x).load(x) for x in {list(models)})
subwords.train([["t1w1"]], total_examples=1, epochs=1)
found = [texts.dv.most_similar([texts.infer_vector(x)], topn=1)[0][0] for x in {sentences[:20]}]
with open("out", "wb") as out:
    pickle.dump([words.wv["t1w1"], subwords.wv["t1w1x"], phrases[["new", "york"]], found], out)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    word, unseen, joined, found = pickle.loads((tmp_path / "out").read_bytes())
    np.testing.assert_array_equal(word, models["Word2Vec"].wv["t1w1"])
    np.testing.assert_allclose(unseen, models["FastText"].wv["t1w1x"], atol=1e-5)
    assert joined == ["new_york"] and "\0" not in models["Doc2Vec"].wv
    assert np.mean([sentences[a][0][:2] == sentences[b][0][:2] for a, b in enumerate(found)]) > 0.7
    assert purity(Word2Vec.load(str(tmp_path / "Word2Vec")).wv) > 0.9
