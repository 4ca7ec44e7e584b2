import json
import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import fastvec
from fastvec.evaluation import retrieval, sentence_similarity
from fastvec.formats.judgements import read_judgements, read_queries

QUERIES = {"1": "first, of all", "2": "second", "3": "not judged"}
ROWS = [(1, "a", 1), (1, "b", 2), (1, "c", 0), (1, "z", 1), (2, "d", 1)]
ANSWERS = {
    "first, of all": ["c", "b", "x", "a"],
    "second": [("a", 9.0), ("b", 8), ("x", 7), ("d", 1)],
}
NDCG = (2 / math.log2(3)) / (2 + 1 / math.log2(3) + 1 / 2)


def search(texts, topn):
    return [ANSWERS[text][:topn] for text in texts]


def lines(layout, header=""):
    return header + "".join(layout.format(*row) + "\n" for row in ROWS)


def check(result):
    assert (result.used, result.ndcg) == (2, pytest.approx(NDCG / 2))
    assert result.map == pytest.approx(((1 / 2 + 2 / 4) / 3 + 1 / 4) / 2)
    assert (result.recall, result.mrr) == pytest.approx((1 / 6, 1 / 4))


@pytest.mark.parametrize(
    "text",
    [
        lines("{} 0 {} {}"),
        lines("{}\tQ0\t{}\t{}\r"),
        lines("{}\t{}\t{}"),
        lines("{}.0,{},{}.0E+00"),
        lines("{}\t{}\t{}", "query-id\tcorpus-id\tscore\n"),
        lines("{2},0;{1};x;{0}", "My judgements\nRelevance;doc_id;note;query_id\n"),
        lines('{{"qid": {}, "docno": "{}", "label": {}}}'),
    ],
)
def test_judgements_in_files(text, write):
    check(retrieval(search, QUERIES, write(text), 3))


@pytest.mark.parametrize(
    "judgements",
    [
        ROWS,
        {1: {"a": 1, "b": 2, "c": 0, "z": 1}, "2": ["d"]},
        pd.DataFrame(ROWS).astype({0: float}),
        pd.DataFrame(ROWS, columns=["qid", "doc_id", "rel"])[["rel", "doc_id", "qid"]],
    ],
)
def test_judgements_in_memory(judgements):
    check(retrieval(search, QUERIES, judgements, 3))


def test_columns_settle_a_layout(write):
    path = write(lines("{2} x {1} y {0}"))
    with pytest.raises(fastvec.FormatError, match="columns="):
        retrieval(search, QUERIES, path)
    check(retrieval(search, QUERIES, path, 3, columns=[4, 2, 0]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.txt", "1\tfirst, of all\n2\tsecond\n"),
        ("q.csv", 'Query,ID\r\n"first, of all",1\r\nsecond,2'),
        ("q.csv", '1,"first, of all"\n\n2,second'),
        ("q.jsonl", '{"_id": 1, "text": "first, of all", "x": {}}\n{"_id": "2", "text": "second"}'),
    ],
)
def test_queries_in_files(name, text, write):
    assert read_queries(write(text, name), "utf-8") == {"1": "first, of all", "2": "second"}


def test_queries_in_memory():
    frame = pd.DataFrame({"text": QUERIES.values(), "id": [1, 2, 3]})
    for queries in (frame, frame.set_index("id")["text"], ["", *QUERIES.values()]):
        check(retrieval(search, queries, ROWS, 3))


@pytest.mark.parametrize(
    ("queries", "judgements", "message"),
    [
        ("", "1 a 1", "has no query"),
        ("1\ta", "", "has no judgement"),
        ("a\nb", "1 a 1", "no ids"),
        ("1\ta\n1\tb", "1 a 1", "2 queries with the id '1'"),
        ("1\ta", "1 a 1\n1 a 2", "as both 1 and 2"),
        ("1\ta", "1 0 a\n1 0 b\n1 0 c", "no usual layout"),
        ("1\ta", "q1 a 1", "none of the judged queries"),
    ],
)
def test_what_is_unclear_is_refused(queries, judgements, message, write):
    with pytest.raises(fastvec.FastvecError, match=message):
        retrieval(search, write(queries, "q.txt"), write(judgements))


def test_documents_need_the_judgements_ids():
    model, queries = fastvec.BM25().fit(["x", "y"]), {1: "x", 2: "y"}
    assert retrieval(model, queries, {1: "a", 2: "b"}, ids=["a", "b"]).ndcg == 1
    with pytest.raises(fastvec.SettingError, match=r"none of the judged .* is among .* ids="):
        retrieval(model, queries, {1: "a"})
    with pytest.warns(match="numbered from 0"):
        assert retrieval(model, queries, {1: 1, 2: 2}).ndcg == 0
    with pytest.raises(fastvec.SettingError, match="2 documents but 1 ids"):
        retrieval(model, queries, {1: "a"}, ids=["a"])
    with pytest.warns(match="1 judged queries have no text"):
        assert retrieval(model, queries, {1: 0, 9: 1}).coverage == 0.5


def test_intervals_are_student_s():
    ranks = np.random.default_rng(0).integers(1, 6, 40)
    judged = {query: int(rank) for query, rank in enumerate(ranks)}
    result = retrieval(lambda texts, _: [range(1, 6)] * len(texts), ["x"] * 40, judged)
    assert result.mrr_interval == pytest.approx(
        stats.ttest_1samp(1 / ranks, 0).confidence_interval()
    )
    assert result.to_frame()["mrr"][1:].tolist() == (1 / ranks).tolist()


@pytest.fixture
def pairs():
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in row) for row in random.integers(0, 30, (60, 6))]
    return list(
        zip(texts[:30], texts[30:], (random.integers(0, 50, 30) / 10).tolist(), strict=True)
    )


def spearman(encode, pairs):
    first, second, ratings = zip(*pairs, strict=True)
    a, b = encode(list(first)), encode(list(second))
    cosines = (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    return pytest.approx(stats.spearmanr(cosines, ratings).statistic)


def test_sentences_are_scored_by_any_encoder(wv, pairs):
    expected = spearman(wv.mean_vectors, pairs)
    for model in (wv, wv.mean_vectors, SimpleNamespace(encode=wv.mean_vectors)):
        assert sentence_similarity(model, pairs).spearman == expected
    frame = pd.DataFrame(pairs, columns=["a", "b", "score"]).assign(note="x")
    assert sentence_similarity(wv, frame, columns=["a", "b", "score"]).spearman == expected
    with pytest.warns(match="no known word"):
        result = sentence_similarity(wv, [*pairs, ("zzz", "w1", 5)])
    assert (result.spearman, result.unknown) == (expected, 1)
    with pytest.raises(fastvec.SettingError, match="two sentences and a rating"):
        sentence_similarity(wv, frame)


@pytest.mark.parametrize(
    "layout", ["{0}\t{1}\t{2}", "news\t2012\t00{3}\t{2}\t{0}\t{1}", '"{0}",{1},{2}']
)
def test_the_command_knows_sentences_by_their_content(layout, wv, pairs, cli, write, tmp_path):
    path = write("\n".join(layout.format(*pair, at) for at, pair in enumerate(pairs)))
    lsi = fastvec.LSI(n_topics=5).fit([text for pair in pairs for text in pair[:2]])
    for model, encode in ((wv, wv.mean_vectors), (lsi, lsi.transform)):
        model.save(tmp_path / "m.fv")
        (record,) = json.loads(cli("evaluate", tmp_path / "m.fv", path, "--json")[1])
        assert (record["kind"], record["spearman"]) == ("sentences", spearman(encode, pairs))


def test_a_note_of_several_lines_is_no_judgement(write):
    path = write('query_id,note,doc_id,grade\nq1,"see\nq2,also,d9,1\nthere",d1,2\nq2,ok,d2,1\n')
    assert read_judgements(path, "utf-8").grades == {"q1": {"d1": 2}, "q2": {"d2": 1}}


def test_ids_alone_are_no_queries(write):
    with pytest.raises(fastvec.FormatError, match="but not their texts"):
        read_queries(write("id\nq1\nq2\n", "queries.csv"), "utf-8")


@pytest.mark.parametrize("text", ["", "a,b,score\n", "a,b,score\nthe dog,a cat,\n"])
def test_pairs_without_ratings_say_so(text, wv, write):
    with pytest.raises(fastvec.FormatError, match="has no rating"):
        sentence_similarity(wv, write(text, "pairs.csv"))
