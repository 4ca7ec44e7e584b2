"""A call on one text takes a shorter way than a batch, and must give the same answer."""

import copy
import math
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastvec
from fastvec import LDA, LSI, Corpus, NGramLM, Phrases

pytestmark = pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")

WORDS = ["a", "b", "B", "c,", "ΟΔΟΣ", "İ", "é", "7", "a_word_of_many_bytes", "x\x1fy", "x\xa0y"]
ODDITIES = ["<s>", "</s>", "<unk>", "<UNK>", "new", "\ufeffa", "\ud83d"]
GAPS = [" "] * 8 + ["  ", "\t", "\n", "\r\n", "\0", "\f"]
CUTTINGS = [
    {},
    {"lowercase": True},
    {"tokenizer": "words"},
    {"tokenizer": "words", "lowercase": True, "stopwords": ["b"]},
    {"tokenizer": str.split, "lowercase": True},
    {"stopwords": ["b"]},
]


def random_texts(words, n_texts, seed):
    draw = random.Random(seed)
    lengths = (draw.choice([0, 1, 2, 5, 9, 20, 300]) for _ in range(n_texts))
    return ["".join(draw.choice(words) + draw.choice(GAPS) for _ in range(n))[:-1] for n in lengths]


TRAINING = [*random_texts(WORDS, 60, 0), [7, "two words", "a"]]
TEXTS = [*random_texts(WORDS + ODDITIES[:5], 40, 1), *random_texts(WORDS + ODDITIES, 20, 2)]
TOKENS = [["a", "B"], [7, "7"], ["two words", "a"], ["", "b"], ["\ufeffa"], ["a", "</s>", "b"], []]
TOKENS += [text.split(" ") for text in TEXTS[:20]] + [["ΟΔΟΣ", "İ", "é"], [""]]


@pytest.mark.parametrize("unit", ["word", "character"])
@pytest.mark.parametrize("cutting", CUTTINGS)
def test_a_sentence_scores_as_it_does_in_a_batch_and_in_a_corpus(cutting, unit):
    model, texts = NGramLM(order=4, unit=unit).fit(Corpus(TRAINING, **cutting)), TEXTS + TOKENS
    corpus = Corpus(texts, **cutting)
    totals = model.score_batch(corpus).tolist()
    assert list(map(model.score, texts)) == totals == model.score_batch(texts).tolist()
    by_word = [each.tolist() for each in model.score_batch(corpus, per_word=True)]
    assert [[score for _, score in model.word_scores(text)] for text in texts] == by_word
    for text, expected in zip(texts, model.perplexity(corpus, per_document=True), strict=True):
        if math.isnan(expected):
            with pytest.raises(fastvec.CorpusError, match="no words"):
                model.perplexity([text])
        else:
            assert model.perplexity([text]) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("n_plain", [0, 1023, 1024, 2500])
def test_a_batch_keeps_its_order_past_a_text_that_is_not_plain(n_plain):
    model = NGramLM(workers=2).fit(TRAINING)
    texts = [*random_texts(WORDS, n_plain, 3), [7, "a"], "a b"]
    assert model.score_batch(iter(texts)).tolist() == list(map(model.score, texts))


@pytest.mark.parametrize(
    "text", ["a " * 16_384, "a " * 16_385, "a <s> " * 999, "\n" * 999], ids=len
)
def test_the_longest_and_the_densest_texts(text):
    model = NGramLM().fit(TRAINING)
    assert model.score(text) == model.score_batch(Corpus([text]))[0]


def test_a_model_that_has_scored_can_be_copied_and_trained_again():
    before = (model := NGramLM().fit(TRAINING)).score("a b")
    twins = copy.copy(model), copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    assert model.fit(["b a"]).score("a b") == NGramLM().fit(["b a"]).score("a b") != before
    assert [twin.score("a b") for twin in twins] == [before] * 3


def test_threads_share_a_mapped_model_from_its_first_score(tmp_path):
    (model := NGramLM().fit(TRAINING)).save(tmp_path / "model.fv")
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(fastvec.load(tmp_path / "model.fv", mmap=True).score, TEXTS * 10))
    assert found == model.score_batch(Corpus(TEXTS * 10)).tolist()


def test_a_list_of_one_path_may_name_a_saved_corpus(tmp_path):
    Corpus(TRAINING).save(tmp_path / "corpus.fv")
    model = NGramLM().fit(TRAINING)
    assert model.perplexity([tmp_path / "corpus.fv"]) == model.perplexity(TRAINING)


def test_the_perplexity_of_one_files_name_has_a_warning(write):
    model = NGramLM().fit(TRAINING)
    with pytest.warns(fastvec.FastvecWarning, match="is a file's name"):
        model.perplexity([str(write("a b"))])


@pytest.mark.parametrize("cutting", CUTTINGS)
@pytest.mark.parametrize(
    "model",
    [LDA(n_topics=3, epochs=5), LSI(n_topics=3), LSI(n_topics=3, weighting="ppmi")],
    ids=["lda", "tfidf", "ppmi"],
)
def test_a_document_is_folded_in_as_it_is_in_a_batch(model, cutting):
    model.fit(Phrases(threshold=0).fit_transform(Corpus(TRAINING, **cutting)))
    alone = [model.transform([text]) for text in TEXTS + TOKENS]
    np.testing.assert_array_equal(np.concatenate(alone), model.transform(TEXTS + TOKENS))
    np.testing.assert_array_equal(model.transform(TEXTS[0]), alone[0])


def test_an_empty_text_never_reaches_a_tokenizer():
    model = LSI(n_topics=3).fit(Corpus(TRAINING, tokenizer=lambda text: ["é", *text.split()]))
    assert not model.transform([""]).any()


@pytest.mark.parametrize("cutting", CUTTINGS)
def test_a_text_has_the_phrases_that_it_has_in_a_corpus(cutting):
    phrases = Phrases(threshold=0, passes=2).fit(Corpus(TRAINING, **cutting))
    assert list(map(phrases.tokenize, TEXTS + TOKENS)) == list(phrases.transform(TEXTS + TOKENS))
