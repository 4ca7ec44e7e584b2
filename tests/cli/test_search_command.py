import json

import pytest

import fastvec

TEXTS = ["w1, w2 w1", "", "W3 w4\nw5", "w2 w3"]
TABLE = "--corpus", "docs.csv", "--column", "text", "--ids", "id"

pytestmark = pytest.mark.filterwarnings("ignore:.*no known word")


@pytest.fixture
def models(wv, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("id,text\n" + "".join(f'd{n},"{text}"\n' for n, text in enumerate(TEXTS)), "docs.csv")
    made = {"bm25": fastvec.BM25().fit(TEXTS), "lsi": fastvec.LSI(n_topics=2).fit(TEXTS), "wv": wv}
    for name, model in made.items():
        model.save(f"{name}.fv")
    return made


def found(cli, *arguments):
    status, out, err = cli("search", *arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def test_a_table_gives_ids_and_the_starts_of_texts(models, cli):
    assert [each["key"] for each in found(cli, "bm25.fv", "w3")] == [3, 2]
    rows = [line.split(None, 2) for line in cli("search", "bm25.fv", "w3", *TABLE)[1].splitlines()]
    assert [(key, text) for key, _, text in rows] == [("d3", "w2 w3"), ("d2", "W3 w4 w5")]
    fastvec.BM25().fit(TEXTS, list("abcd")).save("tagged.fv")
    best = found(cli, "tagged.fv", "w3", *TABLE[:4])[0]
    assert (best["key"], best["text"]) == ("d", "w2 w3")


def test_each_way_answers_as_the_library_does(models, cli):
    mean = fastvec.MeanVectorIndex(models["wv"], TEXTS)
    ways = {
        "lsi.fv --by own": models["lsi"],
        "lsi.fv": fastvec.WMDIndex(models["lsi"].wv, TEXTS),
        "wv.fv --by mean": mean,
        "bm25.fv --fuse lsi.fv --fuse wv.fv --weight 3 --weight 2 --weight 1": fastvec.Fusion(
            [models["bm25"], models["lsi"], mean], [3, 2, 1]
        ),
    }
    for flags, searcher in ways.items():
        records = found(cli, *flags.split(), "w3", *TABLE[:4])
        assert [(each["key"], each["score"]) for each in records] == searcher.search("w3")


@pytest.mark.parametrize(("text", "ids"), [("w1, w9\nw4\n", [0, 1]), ("a\tw1\nb\tw4", ["a", "b"])])
def test_many_queries(text, ids, models, cli, write):
    answers = found(cli, "bm25.fv", "--queries", write(text))
    assert [(x["query"], x["results"][0]["key"]) for x in answers] == [(ids[0], 0), (ids[1], 2)]
    assert cli("search", "bm25.fv", "--queries", write(text))[1].split()[:2] == [str(ids[0]), "0"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("bm25.fv", "either a TEXT"),
        ("wv.fv w1 --by mean", "needs --corpus"),
        ("bm25.fv w1 --fuse lsi.fv --weight 1", "once for each of the 2"),
        ("bm25.fv w1 --corpus docs.csv", "has 4 documents, but --corpus has 6"),
        ("bm25.fv w1 --weighting frequency", "--by mean"),
    ],
)
def test_mistakes(flags, message, models, cli):
    status, _, err = cli("search", *flags.split())
    assert status and message in err


def test_evaluate_scores_a_search(models, cli, write):
    arguments = "evaluate", "bm25.fv", write("q 0 d2 1\n"), "--queries", write("q\tw3\n", "q.tsv")
    (record,) = json.loads(cli(*arguments, *TABLE, "--json")[1])
    assert (record["kind"], record["mrr"], record["topn"]) == ("retrieval", 0.5, 10)
    assert "recall@1  0.0000" in cli(*arguments, *TABLE, "-n", 1)[1]
    assert "--ids" in cli(*arguments)[2]
