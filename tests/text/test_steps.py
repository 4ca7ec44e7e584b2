"""Patterns, stems, frequent words and stop lists; and that models keep these and cleaning."""

import json
import pickle
import re
import sys

import numpy as np
import pytest
from safetensors import safe_open
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

import fastvec
from fastvec import Corpus, SettingError
from fastvec._base.facade import inner
from fastvec.integrations.sklearn import LSITransformer, TextClassifier, WordVectorTransformer
from fastvec.text import rewriting, stems
from fastvec.text.patterns import Pattern

TEXTS = [
    "The films agreed<br />with ponies, don't they? http://a.com/x",
    "This film: 3.14 cats &amp; dogs agreed",
    "A film of running dogs",
    "Cats run to the pony's film",
] * 5
STEPS = {
    "tokenizer": "text",
    "clean": ["html", "urls"],
    "lowercase": True,
    "stopwords": "english",
    "stem": "english",
    "max_df": 0.9,
}
FLAGS = ["--tokenizer=text", "--clean=html,urls", "--lowercase", "--stopwords=english"]
FLAGS += ["--stem=english", "--max-df=0.9"]
TOKENS = [
    ["agre", "poni"],
    ["3.14", "cat", "dog", "agre"],
    ["run", "dog"],
    ["cat", "run", "poni"],
]


def version_of(path):
    with safe_open(path, "numpy") as file:
        return file.metadata()["version"]


@pytest.mark.parametrize(
    ("pattern", "is_by_pieces"),
    [
        (r"(?u)\b\w\w+\b", True),
        (r"[a-z]+(?:'[a-z]+)?", True),
        (r"[^\W\d_]{3,}|\d*", True),
        (r"(\w+)s\b", True),
        (r"\w+ \w+", False),
        (r"[^,]+", False),
        (r"^\w+", False),
        (r"[\t-z]+", False),
        (r"\w+(?!\W*f)", False),
        (r"a.", False),
    ],
)
def test_a_pattern_finds_what_scikit_learn_does(pattern, is_by_pieces):
    analyse = CountVectorizer(token_pattern=pattern).build_analyzer()
    corpus = Corpus(TEXTS, token_pattern=pattern, lowercase=True)
    assert list(corpus) == [list(filter(None, analyse(text))) for text in TEXTS]
    assert Pattern(pattern).takes_pieces == is_by_pieces
    assert (
        inner(pickle.loads(pickle.dumps(corpus))).text_settings.tokenize(TEXTS[1]) == [*corpus][1]
    )


def test_a_compiled_pattern_keeps_its_flags():
    assert list(Corpus(["Ab 1"], token_pattern=re.compile("[a-z]+", re.I))) == [["Ab"]]


@pytest.mark.parametrize("max_df", [0.25, 0.5, 0.6, 1.0, 5, 10])
def test_max_df_drops_what_scikit_learn_does(max_df, monkeypatch):
    monkeypatch.setattr(rewriting, "_TOKENS_A_COPY", 16)
    texts = [*TEXTS[:-1], "a a a a a a a a a a a a"]
    kept = CountVectorizer(analyzer=str.split, max_df=max_df).fit(texts).vocabulary_
    corpus = Corpus(texts, max_df=max_df)
    assert list(corpus) == [[word for word in text.split() if word in kept] for text in texts]
    assert corpus.frequent_words == set(" ".join(texts).split()) - kept.keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"token_pattern": "("}, "token_pattern '\\(' is wrong"),
        ({"token_pattern": "(a)(b)"}, "one group at most"),
        ({"token_pattern": "\b[a-z]+"}, "raw string"),
        ({"token_pattern": 3}, "must be a regular expression"),
        ({"token_pattern": "a", "tokenizer": "text"}, "only one of them"),
        ({"stem": True}, "must name a language"),
        ({"stem": "klingon"}, "one of arabic, .*not 'klingon'"),
        ({"stopwords": "klingon"}, "one of arabic, .*not 'klingon'"),
        ({"max_df": 0}, "at least 1"),
        ({"max_df": 1.5}, "a share up to 1.0"),
        ({"max_df": "half"}, "finite number"),
    ],
)
def test_bad_settings_are_refused_before_reading(arguments, message):
    with pytest.raises(SettingError, match=message):
        Corpus("missing.txt", **arguments)


def test_max_df_that_leaves_nothing_is_an_error():
    with pytest.raises(fastvec.CorpusError, match="leaves no word of these 1 document"):
        Corpus(["one long line"], max_df=0.5)


def test_stop_lists_are_joined_and_extended(cli, write, tmp_path):
    text, words = "the der le br not Haus", fastvec.stopwords("english", "german")
    assert list(Corpus([text], stopwords="french")) == [["the", "der", "br", "not", "Haus"]]
    assert list(Corpus([text], stopwords=(words | {"br"}) - {"not"})) == [["le", "not", "Haus"]]
    lists = [f"--more-stopwords={name}" for name in ("german", write("br", "more.txt"))]
    lists += ["--stopwords=overridden.txt", "--stopwords=english"]
    assert cli("corpus", write(text), "-o", tmp_path / "c.fv", *lists)[0] == 0
    assert list(Corpus(tmp_path / "c.fv")) == [["le", "Haus"]]


def test_tokens_are_stemmed_once():
    corpus = Corpus(
        [["agreed", "wills", "will", 7, "\ud800s"]], stem="english", stopwords="english"
    )
    tokens, settings = ["agre", "will", 7, "\ud800s"], inner(corpus).text_settings
    assert settings.tokenize(["agre"]) == ["agr"]
    assert list(corpus) == list(Corpus(list(corpus), **settings.arguments())) == [tokens]
    assert settings.tokenize(settings.tokenize("agreed wills")) == tokens[:2]


def test_a_stemmed_model_opens_without_the_library(tmp_path, monkeypatch):
    fastvec.Word2Vec(epochs=1).fit(Corpus(TEXTS, **STEPS)).save(tmp_path / "m.fv")
    monkeypatch.setitem(sys.modules, "Stemmer", None)
    monkeypatch.setattr(stems, "_STEMMERS", stems._Stemmers())
    wv = fastvec.load_vectors(tmp_path / "m.fv")
    assert "cat" in wv
    with pytest.raises(fastvec.MissingExtraError, match=r"fastvec\[stem\]"):
        wv.tokenize("cats")


@pytest.mark.having("fit")
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_every_model_saves_the_steps(make, topic_lines, tmp_path):
    corpus = Corpus([f"film {line}" for line in topic_lines[:200]] + TEXTS, **STEPS)
    model = make().fit(corpus)
    model.save(tmp_path / "m.fv")
    assert version_of(tmp_path / "m.fv") == "2"
    for opened in fastvec.load(tmp_path / "m.fv", verify=True), pickle.loads(pickle.dumps(model)):
        assert list(map(inner(opened).text_settings.tokenize, TEXTS[:4])) == TOKENS


@pytest.mark.parametrize(
    ("arguments", "version"),
    [
        ({"tokenizer": "words", "stopwords": "german", "clean": [], "max_df": 1.0}, "1"),
        ({"tokenizer": "text"}, "2"),
        ({"token_pattern": r"\w+"}, "2"),
        ({"clean": "urls"}, "2"),
        ({"stem": "porter"}, "2"),
        ({"max_df": 6}, "2"),
    ],
)
def test_only_files_that_need_it_have_the_later_version(arguments, version, tmp_path):
    (corpus := Corpus(TEXTS, **arguments)).save(path := tmp_path / "c.fv")
    assert version_of(path) == version
    assert list(Corpus(path, **arguments)) == list(corpus)
    with pytest.raises(SettingError, match="cannot be cut another way"):
        Corpus(path, **arguments | {"max_df": 3})


def test_later_texts_are_treated_as_the_first_were():
    corpus = Corpus(TEXTS, **STEPS)
    model = fastvec.Word2Vec(epochs=1, min_count=1, sample=0).fit(corpus)
    expected = [model.wv[tokens].mean(axis=0) for tokens in TOKENS * 5]
    for texts in TEXTS, corpus, list(corpus), list(map(model.wv.tokenize, TEXTS)):
        np.testing.assert_allclose(model.wv.mean_vectors(texts, norm=False), expected, atol=1e-6)
    index = fastvec.WMDIndex(model.wv, corpus)
    assert index.search(TEXTS[0], topn=1)[0][1] == pytest.approx(0, abs=1e-6)
    model.update(["<p>Films about zebras and cats</p>"])
    assert set(model.wv.index_to_key) == {*corpus.vocabulary, "zebra"}


def test_a_corpus_that_was_treated_otherwise_is_noticed():
    model = fastvec.Word2Vec(epochs=1, sample=0).fit(Corpus(TEXTS, **STEPS))
    with pytest.raises(SettingError, match=r"makes '\w+' of its word.*stem='english'"):
        model.update(Corpus(TEXTS, **STEPS | {"stem": None}))
    with pytest.warns(fastvec.FastvecWarning, match=r"cleans away.*clean=\['html', 'urls'\]"):
        model.wv.mean_vectors(Corpus(TEXTS, **STEPS | {"clean": None}))
    with pytest.warns(fastvec.FastvecWarning, match="not cut as the model's was"):
        model.update(Corpus(TEXTS, **STEPS | {"max_df": None}))
    assert "film" not in model.wv


@pytest.mark.filterwarnings("ignore:the counts of order")
def test_language_models_score_raw_text_as_its_tokens():
    steps = {"clean": "html", "max_df": 0.4}
    model = fastvec.NGramLM(order=2).fit(Corpus([*TEXTS, *"abcdefg"], **steps))
    plain = fastvec.NGramLM(order=2).fit(list(Corpus([*TEXTS, *"abcdefg"], **steps)))
    assert model.score("running<br />dogs") == plain.score("running dogs")


@pytest.mark.parametrize(
    "cutting", [{}, {"tokenizer": "whitespace", "token_pattern": r"\w[^ ,:]*"}]
)
def test_a_classifier_spares_its_labels(cutting, write):
    labels = ["Films", "http://a.org/cats&amp;<b>"]
    lines = [f"__label__Films __label__{labels[n % 2]} {text}" for n, text in enumerate(TEXTS)]
    model = fastvec.Classifier(epochs=2).fit(write("\n".join(lines)), **STEPS | cutting)
    assert model.labels == labels
    assert {"cat", "run"} <= set(words := model.word_vectors.index_to_key) and "film" not in words
    raw, clean = "Running<br />CATS, film <a href='x' title='dogs agreed'>", "run cat"
    np.testing.assert_array_equal(model.transform(raw), model.transform(clean))
    np.testing.assert_array_equal(*model.transform([raw, clean]))


def test_scikit_learn_has_the_steps(wv):
    transformer = clone(LSITransformer(n_topics=2, min_count=1, **STEPS)).fit(TEXTS)
    classifier = clone(TextClassifier(**STEPS)).fit(TEXTS, [0, 1] * 10)
    given = clone(WordVectorTransformer(vectors=wv, **STEPS)).fit(TEXTS)
    for vectors in transformer.wv_, classifier.model_.word_vectors, given.wv_:
        assert vectors.tokenize(TEXTS[1]) == TOKENS[1]


def test_the_flags(cli, write, tmp_path):
    path, out = write("\n".join(TEXTS)), tmp_path / "m.fv"
    assert cli("train", "cbow", path, "-o", out, "--epochs=1", *FLAGS)[0] == 0
    assert list(map(fastvec.load(out).wv.tokenize, TEXTS[:4])) == TOKENS
    text = json.loads(cli("info", out, "--json")[1])["text"]
    assert (text["stem"], text["max_df"], text["frequent_words"]) == ("english", 0.9, ["film"])
    assert cli("corpus", path, "-o", out, r"--token-pattern=\d+|film", "--max-df=5")[0] == 0
    assert Corpus(out).vocabulary.words == ["3", "14"]
    assert "not a share" in cli("corpus", path, "-o", out, "--max-df=50%")[2]


def test_a_vocabulary_answers_for_a_word():
    vocabulary = Corpus([["b", "a", "a", 1]]).vocabulary
    assert (vocabulary["a"], vocabulary[1], list(vocabulary)) == (2, 1, ["a", "b", 1])
    assert "a" in vocabulary and "c" not in vocabulary and ["a"] not in vocabulary
    with pytest.raises(KeyError, match="'c' is not in the vocabulary"):
        vocabulary["c"]
    assert vocabulary.to_frame().to_dict("list") == {"word": ["a", "b", 1], "count": [2, 1, 1]}
    assert vars(pickle.loads(pickle.dumps(vocabulary))).keys() == {"words", "counts"}
