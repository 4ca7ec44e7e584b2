"""What every way to search documents does."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec import BM25, LSI, Fusion, MeanVectorIndex

MAKERS = {
    "bm25": lambda texts, wv: BM25().fit(texts),
    "lsi": lambda texts, wv: LSI(n_topics=8).fit(texts),
    "lda": lambda texts, wv: fastvec.LDA(n_topics=16, epochs=30, workers=1).fit(texts),
    "doc2vec": lambda texts, wv: fastvec.Doc2Vec(
        vector_size=16, epochs=40, sample=0, workers=1
    ).fit(texts),
    "mean": lambda texts, wv: MeanVectorIndex(wv, texts),
    "wmd": lambda texts, wv: fastvec.WMDIndex(wv, texts),
    "fusion": lambda texts, wv: Fusion([BM25().fit(texts), fastvec.WMDIndex(wv, texts)], depth=9),
}
QUERIES = ["t1w1 t1w2 t1w3", ["t2w1", "t2w5", "t2w0"], "zzz", None, "t3w0 t3w7 zzz t3w1"]


@pytest.fixture(scope="module")
def texts(topic_lines):
    return ["", *topic_lines[:300]]


@pytest.fixture(scope="module")
def words(texts):
    return LSI(n_topics=20).fit(texts).wv


@pytest.mark.filterwarnings("ignore:.*no (known )?word")
@pytest.mark.parametrize("name", MAKERS)
def test_a_batch_is_answered_as_each_of_its_queries_is(name, texts, words):
    searcher = pickle.loads(pickle.dumps(MAKERS[name](texts, words)))
    with pytest.warns(match="no (known )?word"):
        answers = searcher.search_many(QUERIES, 4)
    assert [len(each) for each in answers] == [4, 4, 0, 0, 4]
    for topic, at in (("t1", 0), ("t2", 1), ("t3", 4)):
        alone = searcher.search(QUERIES[at], 4)
        assert [x for _, x in answers[at]] == pytest.approx([x for _, x in alone], abs=1e-5)
        assert all(texts[key].startswith(topic) for key, _ in answers[at])
    frame = searcher.search_many({"q7": QUERIES[0]}, 2).to_frame()
    assert frame["query"].tolist() == ["q7", "q7"]
    assert frame.columns[-1] == ("distance" if name == "wmd" else "score")
    assert searcher.search_many([]) == []
    assert all(0 not in dict(each) for each in searcher.search_many(QUERIES[:2], 999))
    with pytest.raises(fastvec.SettingError, match="topn"):
        searcher.search_many(QUERIES, -1)
    with pytest.raises(fastvec.CorpusError, match="expected a text or a list of tokens, not None"):
        searcher.search(None)


def test_mean_vectors_rank_by_their_cosines_from_any_source(texts, words, write):
    words = fastvec.KeyedVectors(words, np.random.default_rng(0).normal(size=(len(words), 9)))
    means = words.mean_vectors([*texts[1:], "t1w1 t2w2"], weighting="frequency", norm=True)
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    cosines = means[:-1] @ means[-1]
    for source in (texts[1:], write("\n".join(texts[1:])), fastvec.Corpus(texts[1:])):
        index = MeanVectorIndex(words, source, weighting="frequency", norm=True)
        found, scores = zip(*index.search("t1w1 t2w2", 5), strict=True)
        assert list(found) == np.argsort(-cosines)[:5].tolist()
        np.testing.assert_allclose(scores, cosines[list(found)], atol=1e-5)
    with pytest.warns(match="no known"), pytest.raises(fastvec.CorpusError, match="none of the 1"):
        MeanVectorIndex(words, ["zzz"])


class Fixed:
    def __init__(self, *keys):
        self.keys = keys

    def search_many(self, queries, topn):
        return [[(key, 0.0) for key in self.keys[:topn]] for _ in queries]


def test_fusion_adds_weighted_reciprocal_ranks():
    searchers = [Fixed("a", "b", "c"), Fixed("c", "d", "a")]
    found = Fusion(searchers, [1, 3], k=1).search("x")
    assert found == [("c", 1 / 4 + 3 / 2), ("a", 1 / 2 + 3 / 4), ("d", 3 / 3), ("b", 1 / 3)]
    assert Fusion(searchers, k=0, depth=1).search("x", 2) == [("a", 1), ("c", 1)]


def test_numbered_documents_take_the_tags_of_the_others(texts):
    tags, lsi = list(range(len(texts), 0, -1)), LSI(n_topics=8).fit(texts)
    plain = Fusion([lsi, BM25().fit(texts)]).search("t1w1")
    tagged = Fusion([lsi, BM25().fit(texts, tags)])
    assert tagged.search("t1w1") == [(tags[key], score) for key, score in plain]
    assert set(dict(Fusion([lsi, tagged]).search("t1w1", 999))) <= set(tags[1:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda one, wv: ([],), "searchers must be"),
        (lambda one, wv: ([one, wv],), "MeanVectorIndex"),
        (lambda one, wv: ([one, one], [1]), "a number for each"),
        (lambda one, wv: ([one], [-1]), "above 0"),
        (lambda one, wv: ([one, BM25().fit(["a"])],), "they have 1 and 2"),
        (
            lambda one, wv: ([one, *(BM25().fit(["a", "b"], x) for x in ([5, 6], [6, 5]))],),
            "differ",
        ),
    ],
)
def test_what_cannot_be_fused(arguments, message, wv):
    with pytest.raises(fastvec.SettingError, match=message):
        Fusion(*arguments(BM25().fit(["a", "b"]), wv))


def test_a_series_of_queries_keeps_its_index(texts):
    answers = BM25().fit(texts).search_many(pd.Series(texts[1:3], ["b", "a"]), 1)
    assert answers.to_frame()["query"].tolist() == ["b", "a"]
