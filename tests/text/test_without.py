"""Dropping words after phrases are joined, and asking for words that the text's rules changed."""

import pickle

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, FastvecWarning, Phrases, SettingError

LINES = [
    f"The <b>Bank</b> of America lends to the {thing} of {owner}, very kindly"
    for thing, owner in [("ponies", "a1"), ("farms", "b2"), ("ships", "c3"), ("mills", "d4")]
] * 2 + ["Kindly", "", "kindly"]
RULES = {"tokenizer": "text", "clean": "html", "lowercase": True, "stem": "english"}
FIRST = ["bank_of_america", "lend", "poni", "a1"]


@pytest.fixture(scope="module")
def joined():
    phrases = Phrases(connector_words="english", threshold=1).fit(
        Corpus(["bank of america"] * 9, **RULES)
    )
    return phrases.transform(LINES)


@pytest.fixture(scope="module")
def words(joined):
    return joined.without("english", max_df=0.8)


def test_a_phrase_keeps_the_words_that_are_dropped_elsewhere(joined, words):
    assert next(iter(words)) == FIRST and len(words) == len(LINES)
    assert "the" in joined.vocabulary and list(joined.without()) == list(joined)
    assert next(iter(words.without(["Ponies", "bank_of_america"]))) == ["lend", "a1"]


def test_a_phrase_of_stop_words_alone_goes_with_them():
    joined = Phrases(threshold=1, passes=2).fit_transform(["would have been", "the end"] * 9)
    assert list(joined[:2]) == [["would_have_been"], ["the_end"]]
    assert list(joined.without("english")[:2]) == [[], ["the_end"]]


def test_models_drop_the_same_from_later_texts(joined, words, tmp_path):
    words.save(tmp_path / "corpus.fv")
    model = fastvec.Word2Vec(vector_size=4, min_count=1, sample=0).fit(tmp_path / "corpus.fv")
    model.save(tmp_path / "model.fv")
    for each in model, fastvec.load(tmp_path / "model.fv"), pickle.loads(pickle.dumps(model)):
        assert each.wv.tokenize(LINES[0]) == FIRST
    means = [model.wv.mean_vectors(texts) for texts in (LINES[:8], joined[:8], words[:8])]
    np.testing.assert_allclose(means[:2], [means[2]] * 2, rtol=1e-5)
    assert "the" not in model.update(LINES).wv


def test_a_model_that_knows_the_dropped_words_objects(joined, words):
    with pytest.warns(FastvecWarning, match="without dropped the model's word"):
        fastvec.LSI(n_topics=2).fit(joined).transform(words[:8])
    with pytest.raises(SettingError, match="without dropped the model's word"):
        fastvec.NGramLM(smoothing="add-k").fit(joined).perplexity(words)


def test_later_phrases_span_the_gaps(words):
    phrases = Phrases(min_count=1, threshold=1)
    first = next(iter(phrases.fit_transform(words)))
    assert first == phrases.tokenize(LINES[0]) == ["bank_of_america_lend", "poni_a1"]


def test_a_corpus_of_a_corpus_says_that_it_loses_the_rules(joined):
    with pytest.warns(FastvecWarning, match=r"use corpus\.without"):
        Corpus(joined, stopwords="english")
    assert list(Corpus(Corpus(["the cat"]), stopwords="english")) == [["cat"]]


def test_events_are_refused():
    with pytest.raises(SettingError, match="filter the table"):
        Corpus.from_events({"a": [1, 1], "b": [2, 3]}, group="a", item="b").without([2])


def test_training_drops_stop_words_after_phrases_with_connectors(cli, write, tmp_path):
    text = write("".join(f"the bank of america\nthe w{n} of\n" for n in range(9)))
    flags = ["--stopwords=english", "--phrase-threshold=1", "--phrase-connector-words"]
    for connectors in "english", write("of, the", "connectors.txt"):
        command = "train", "bm25", text, *flags, connectors, "-o"
        assert cli(*command, tmp_path / "index.fv")[0] == 0
        index = fastvec.load(tmp_path / "index.fv")
        assert len(index.search("Bank of America", 99)) == 9
        with pytest.warns(FastvecWarning, match="no known word"):
            index.search("the bank")


@pytest.mark.parametrize(
    ("word", "hint"),
    [
        ("ponies", "make 'poni' of it"),
        ("Bank of America", "make 'bank_of_america' of it"),
        ("The", "leave it out"),
        ("kindly", "leave it out"),
        ("Lend", "did you mean 'lend'"),
        ("zebras", "no vector$"),
    ],
)
def test_an_unknown_word_says_what_became_of_it(word, hint, words):
    wv = fastvec.Word2Vec(vector_size=4, min_count=1, sample=0).fit(words).wv
    with pytest.raises(KeyError, match=hint):
        wv.most_similar(word)
    if "no vector" not in hint:
        with pytest.warns(FastvecWarning, match=hint):
            wv.subset(["poni", word])


def test_subwords_give_a_word_the_vector_of_its_stem(words):
    wv = fastvec.FastText(vector_size=4, min_count=1, sample=0, bucket=100).fit(words).wv
    np.testing.assert_array_equal(wv["Ponies"], wv["poni"])
    assert "poni" not in dict(wv.most_similar("ponies"))


def test_a_command_finds_a_phrase_as_it_is_typed(cli, tmp_path):
    corpus = Corpus(["sci-fi x", "电影 y", "z sci-fi", "w 电影"] * 9, tokenizer="text")
    joined = Phrases(threshold=3.5).fit_transform(corpus)
    fastvec.Word2Vec(vector_size=4, sample=0).fit(joined).save(tmp_path / "m.fv")
    for typed, key in ("sci-fi", "sci_fi"), ("电影", "电_影"):
        assert cli("similar", tmp_path / "m.fv", typed) == cli("similar", tmp_path / "m.fv", key)
        assert cli("similar", tmp_path / "m.fv", typed)[0] == 0
