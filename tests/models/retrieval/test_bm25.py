import math
import pickle

import numpy as np
import pytest

import fastvec
from benchmarks.retrieval import scifact
from fastvec import BM25, Corpus, CountMatrix
from fastvec._base.facade import inner

TEXTS = ["The cat sat.", "", "A dog, a DOG!", "The dog and the cat"]


def keys(found):
    return [key for key, _ in found]


def test_plain_sentences_get_lucene_s_scores():
    rarity, mean_length = math.log(1 + 2.5 / 2.5), 3
    expected = [
        (2, rarity * 2 / (2 + 1.5 * (0.25 + 0.75 * 4 / mean_length))),
        (3, rarity * 1 / (1 + 1.5 * (0.25 + 0.75 * 5 / mean_length))),
    ]
    model = BM25().fit(TEXTS)
    for query in ("Dog?", "zzz\tdog\n", ["DOG"], iter(["dog"])):
        assert model.search(query) == [(key, pytest.approx(score)) for key, score in expected]
    assert model.search("dog dog")[0][1] == pytest.approx(2 * expected[0][1])
    assert model.search("dog", 0) == []


def test_a_corpus_keeps_its_own_rules(tmp_path):
    (corpus := Corpus(TEXTS)).save(tmp_path / "c.fv")
    for source in (corpus, tmp_path / "c.fv", CountMatrix.term_document(corpus)):
        assert keys(BM25().fit(source).search("dog")) == [3]
    with pytest.raises(fastvec.SettingError, match="term_document"):
        BM25().fit(CountMatrix.cooccurrence(corpus))


def test_queries_are_cleaned_stemmed_and_joined_as_the_documents_were():
    corpus = Corpus(["dogs", "href title"], tokenizer="words", clean=["html"], stem="english")
    assert keys(BM25().fit(corpus).search('<a href="x" title="y">dog</a>')) == [0]
    lines = ["new york", "a b", "c d", "e f"] * 9 + ["york new"]
    joined = fastvec.Phrases(scoring="npmi", threshold=0.5).fit_transform(Corpus(lines))
    assert keys(BM25().fit(joined).search("new york", 99)) == list(range(0, 36, 4))


@pytest.mark.parametrize("tokenizer", ["words", "text", "whitespace"])
@pytest.mark.parametrize("more", [{}, {"stopwords": "english"}, {"stem": "english"}])
def test_the_short_ways_to_a_query_s_words_agree_with_tokenize(tokenizer, more):
    parts = [*"aB,'-_ \t\n\xa0\xad\u0301Σİ猫\ufeff", " <s> ", " don't ", " running ", " ", " "]
    texts = ["".join(row) for row in np.random.default_rng(0).choice(parts, (300, 8))]
    texts += [f"a{chr(code)}B" for code in range(128)]
    learned = inner(BM25().fit(Corpus(texts, tokenizer=tokenizer, lowercase=True, **more)))
    for query in [*texts, *(text.split() for text in texts)]:
        rows = learned.words.find_all(learned.cutting.tokenize(query))
        assert learned.query_words.rows(query) == rows[rows >= 0].tolist()


def test_tags_name_the_documents_and_join_those_that_share_one(tmp_path):
    BM25().fit(TEXTS, ["a", 7, "7", "d"]).save(tmp_path / "m.fv")
    model = fastvec.load(tmp_path / "m.fv")
    assert keys(model.search("dog")) == keys(pickle.loads(pickle.dumps(model)).search("dog"))
    assert keys(model.search("dog")) == ["7", "d"]
    shared = BM25().fit(TEXTS, ["x", "x", ["y", "x"], "z"])
    joined = BM25().fit([f"{TEXTS[0]} {TEXTS[2]}", TEXTS[2], TEXTS[3]], ["x", "y", "z"])
    assert shared.search("the dog") == joined.search("the dog")
    with pytest.raises(fastvec.SettingError, match="tags for 2 documents, but the corpus has 4"):
        BM25().fit(TEXTS, ["a", "b"])


def test_threads_answer_a_large_batch_in_order(topic_lines):
    model, queries = BM25(workers=3).fit(topic_lines), topic_lines[:2000]
    assert model.search_many(queries, 3) == [model.search(each, 3) for each in queries]


@pytest.mark.parametrize(
    ("flags", "found"),
    [
        ([], [0, 1, 2]),
        (["--keep-case"], [0, 1]),
        (["--no-lowercase"], [0, 1]),
        (["--tokenizer", "whitespace"], [0, 2]),
        (["--token-pattern", r"\w+,?"], [0, 2]),
    ],
)
def test_the_command_reads_words_in_lower_case(flags, found, cli, write, tmp_path):
    assert cli("train", "bm25", write("dog\ndog,\nDOG"), "-o", tmp_path / "m.fv", *flags)[0] == 0
    assert keys(fastvec.load(tmp_path / "m.fv").search("dog")) == found


def test_the_command_takes_a_saved_corpus(cli, tmp_path):
    Corpus(TEXTS).save(tmp_path / "c.fv")
    assert cli("train", "bm25", tmp_path / "c.fv", "-o", tmp_path / "m.fv")[0] == 0
    assert keys(fastvec.load(tmp_path / "m.fv").search("dog")) == [3]


def test_scifact(data):
    """bm25s scores 0.662 at its defaults."""
    collection = scifact(data)
    assert collection.score(BM25().fit(collection.texts)).ndcg == pytest.approx(0.662, abs=0.01)
