"""Answers give data frames, and are still the lists and dicts that they were."""

import copy
import dataclasses
import json
import marshal
import pickle
import pprint
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec.integrations.gensim.models import Word2Vec as GensimWord2Vec
from tests.measures import unpickled

NEIGHBOURS = ["rank", "key", "score"]


def rows(result):
    return list(result.to_frame().itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def models(topic_lines):
    lines = topic_lines[:300]
    small = {"vector_size": 8, "epochs": 2, "workers": 1}
    trained = {
        "word2vec": fastvec.Word2Vec(**small).fit(lines),
        "doc2vec": fastvec.Doc2Vec(**small).fit(lines),
        "items": fastvec.Item2Vec(**small).fit(lines),
        "classifier": fastvec.Classifier(**small).fit(lines, [line[:2] for line in lines]),
        "lda": fastvec.LDA(n_topics=8, epochs=5).fit(lines),
        "lsi": fastvec.LSI(n_topics=8).fit(lines),
        "ngram": fastvec.NGramLM(order=2, smoothing="add-k").fit(lines),
        "counts": fastvec.CountMatrix.cooccurrence(lines),
    }
    wv = trained["word2vec"].wv
    return type("Models", (), trained | {"wv": wv, "wmd": fastvec.WMDIndex(wv, lines[:20])})


SINGLE = {
    "most_similar": (lambda m: m.wv.most_similar("t1w1"), NEIGHBOURS),
    "cosmul": (lambda m: m.wv.most_similar_cosmul("t1w1"), NEIGHBOURS),
    "one of a batch": (lambda m: m.wv.search(["t1w1"])[0], NEIGHBOURS),
    "counts": (lambda m: m.counts.most_similar("t1w1"), NEIGHBOURS),
    "doc2vec": (lambda m: m.doc2vec.search("t1w1"), NEIGHBOURS),
    "lsi": (lambda m: m.lsi.search("t1w1"), NEIGHBOURS),
    "wmd": (lambda m: m.wmd.search("t1w1"), ["rank", "key", "distance"]),
    "centre words": (lambda m: m.word2vec.predict("t1w1"), ["rank", "word", "probability"]),
    "next words": (lambda m: m.ngram.next_words("t1w1"), ["rank", "word", "probability"]),
    "labels": (lambda m: m.classifier.predict("t1w1", 3), ["rank", "label", "probability"]),
    "explain": (lambda m: m.classifier.explain("t1w1 t2w2"), ["rank", "word", "weight"]),
}
BATCHES = {
    "search": (lambda m: m.wv.search(m.wv.vectors[:3]), ["query", *NEIGHBOURS]),
    "recommend": (
        lambda m: m.items.recommend([["t1w1"], ["t2w2"]]),
        ["history", "rank", "item", "score"],
    ),
    "predict": (
        lambda m: m.classifier.predict(["t1w1", "t2w2"], 2),
        ["text", "rank", "label", "probability"],
    ),
    "lda": (lambda m: m.lda.topics(3), ["topic", "rank", "word", "weight"]),
    "lsi topics": (lambda m: m.lsi.topics(3), ["topic", "rank", "word", "weight"]),
}


@pytest.mark.parametrize("name", SINGLE)
def test_an_answer_has_a_row_for_each_pair(models, name):
    ask, headings = SINGLE[name]
    answer = ask(models)
    assert answer and list(answer.to_frame()) == headings
    assert rows(answer) == [(rank, *pair) for rank, pair in enumerate(answer, 1)]


@pytest.mark.parametrize("name", BATCHES)
def test_a_batch_numbers_its_queries(models, name):
    ask, headings = BATCHES[name]
    batch = ask(models)
    assert len(batch) > 1 and list(batch.to_frame()) == headings
    ranked = [(n, *row) for n, each in enumerate(batch) for row in enumerate(each, 1)]
    assert rows(batch) == [(n, rank, *pair) for n, rank, pair in ranked]


@pytest.mark.parametrize("name", SINGLE | BATCHES)
def test_an_answer_is_still_a_list(models, name):
    answer = (SINGLE | BATCHES)[name][0](models)
    plain = [list(each) if isinstance(each, list) else each for each in answer]
    assert isinstance(answer, list) and answer == plain and answer[:1] + answer[1:] == plain
    for show in (repr, json.dumps, pprint.pformat):
        assert show(answer) == show(plain)
    assert copy.copy(answer) == copy.deepcopy(answer) == plain
    for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
        saved = pickle.dumps(answer, protocol)
        assert pickle.loads(saved) == plain and b"fastvec" not in saved


def test_a_deep_copy_suits_libraries_that_refuse_subclasses(wv):
    for answer in (wv.most_similar("w1"), wv.search(["w1"]), wv.cluster(2)):
        assert marshal.loads(marshal.dumps(copy.deepcopy(answer))) == answer


def test_answers_survive_asdict(wv):
    held = dataclasses.make_dataclass("Held", ["near", "classes"])(wv.search(["w1"]), wv.cluster(2))
    assert dataclasses.asdict(held) == vars(held)


def test_queries_that_are_keys_name_their_rows_even_after_sorting(wv):
    batch = wv.search(["w7", "w3"], topn=1)
    batch.reverse()
    assert rows(batch) == [("w3", 1, *batch[0][0]), ("w7", 1, *batch[1][0])]
    assert list(wv.search(["w7", wv["w3"]], topn=1).to_frame()["query"]) == [0, 1]


@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_an_empty_answer_has_its_headings(models):
    for answer in (
        models.wv.most_similar("t1w1", topn=0),
        models.wv.search([]),
        models.lsi.search("zzz"),
        models.lsi.topics(0),
        models.wmd.search("zzz"),
        models.word2vec.predict("zzz"),
        models.items.recommend([["t1w1"]], among=["zzz"]),
        models.classifier.predict([]),
    ):
        assert answer.to_frame().empty and "rank" in answer.to_frame()
    assert fastvec.Word2Vec().history.to_frame().shape == (0, 6)


def test_a_flow_has_a_row_for_each_move(wv):
    flow = wv.word_flow("w1 w2", "w3")
    assert rows(flow) == flow and list(flow.to_frame()) == ["source", "target", "mass", "distance"]


def test_the_gensim_adapter_gives_plain_lists(topic_lines):
    lines = [line.split() for line in topic_lines[:100]]
    model = GensimWord2Vec(lines, vector_size=8, epochs=1, min_count=1, hs=1, negative=0)
    assert type(model.wv.most_similar("t1w1")) is type(model.predict_output_word(["t1w1"])) is list


@pytest.mark.parametrize(
    "keys", [["nan", "null", "007", ""], [3, 1, 2, 2**70], [7, "7", 8, "a"], ["a\udce4", *"bcd"]]
)
def test_vectors_go_to_a_frame_and_back(keys):
    wv = KeyedVectors(keys, np.arange(1, 9).reshape(4, 2))
    frame = wv.to_frame()
    assert frame.index.name == "key" and list(frame) == [0, 1] and frame[0].dtype == np.float32
    twin = KeyedVectors(frame.index, frame)
    assert twin.index_to_key == keys and np.array_equal(twin.vectors, wv.vectors)
    assert list(wv.most_similar(keys[-1]).to_frame()["key"]) == keys[2::-1]
    frame.iloc[0, 0] = 99
    assert wv.vectors[0, 0] == 1


@pytest.mark.parametrize("name", ["word2vec", "classifier", "lda"])
def test_a_history_has_a_row_for_each_epoch(models, name, tmp_path):
    model = getattr(models, name)
    model.save(tmp_path / "m.fv")
    for each in (model, fastvec.load(tmp_path / "m.fv"), pickle.loads(pickle.dumps(model))):
        frame = each.history.to_frame()
        assert list(frame["epoch"]) == list(range(1, model.epochs + 1))
        assert list(frame["loss"]) == [epoch.loss for epoch in model.history]
        assert frame["validation_loss"].dtype == float and each.history is each.history
    assert unpickled(pickle.dumps(model.history))[0] == model.history
    assert model.history[0].to_frame()["seconds"].item() == model.history[0].seconds


@pytest.mark.parametrize("file", ["word2vec.pickle", "word2vec.fv"])
def test_so_has_that_of_a_released_file(file):
    path = Path(__file__).parents[1] / "released/e225651" / file
    model = fastvec.load(path) if file.endswith(".fv") else pickle.loads(path.read_bytes())
    assert len(model.history.to_frame()) == len(model.history) > 0


def test_drift_is_one_row():
    assert rows(fastvec.Drift(0.9, 0.8, 0.5, 3)) == [(0.9, 0.8, 0.5, 3)]


def test_clusters_have_centroids_and_are_still_a_dict(wv):
    clusters = wv.cluster(5)
    labels, points = np.array(list(clusters.values())), wv.vectors.copy()
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    means = np.array([points[labels == n].mean(axis=0) for n in range(5)])
    means /= np.linalg.norm(means, axis=1, keepdims=True)
    np.testing.assert_allclose(clusters.centroids, means, atol=1e-6)
    del clusters["w0"]
    frame, plain = clusters.to_frame(), dict(clusters)
    assert dict(zip(frame["key"], frame["cluster"], strict=True)) == plain == clusters
    np.testing.assert_allclose(frame["cosine"], (points * means[labels]).sum(1)[1:], atol=1e-6)
    assert repr(clusters) == repr(plain) and json.dumps(clusters) == json.dumps(plain)
    assert pickle.loads(saved := pickle.dumps(clusters)) == plain and b"fastvec" not in saved


def test_a_class_that_no_key_has_gets_no_centroid():
    clusters = KeyedVectors(list("abcd"), [[1, 0], [2, 0], [0, 1], [0, 3]]).cluster(4)
    assert clusters.centroids.tolist() == [[1, 0], [0, 1]]


def test_lsi_topics_are_the_largest_entries_of_the_singular_vectors():
    lines = ["a a a b", "a b b c", "c c d", "d d e e e e", "a e"]
    model = fastvec.LSI(n_topics=3, weighting="count", normalize=False).fit(lines)
    left = np.linalg.svd([[line.count(word) for line in lines] for word in "abcde"])[0]
    for topic, column in zip(model.topics(4), left.T, strict=False):
        best = np.argsort(-np.abs(column))[:4]
        words, weights = zip(*topic, strict=True)
        assert words == tuple("abcde"[row] for row in best)
        np.testing.assert_allclose(weights, column[best] * np.sign(column[best[0]]), atol=1e-5)
    assert [len(each) for each in model.topics(100)] == [5] * 3
    assert min(weight for _, weight in model.topics()[1]) < 0


@pytest.mark.parametrize("name", ["lda", "lsi"])
def test_documents_by_topics(models, name):
    model = getattr(models, name)
    frame = model.to_frame(topn=2)
    np.testing.assert_array_equal(frame, model.dv.vectors)
    assert frame.columns[0] == " ".join(["0", *(word for word, _ in model.topics(2)[0])])
    texts = pd.Series(["t1w1 t1w2", "t2w2"], index=["x", "y"])
    assert list(model.to_frame(texts).index) == ["x", "y"]
    np.testing.assert_array_equal(model.to_frame(texts), model.transform(list(texts)))


def test_the_topics_command_lists_and_writes_those_of_lsi(cli, tmp_path):
    model = fastvec.LSI(n_topics=2, weighting="count").fit(["a b", "a b", "a c"])
    model.save(tmp_path / "m.fv")
    status, out, _ = cli("topics", tmp_path / "m.fv", "-n", 2, "-o", tmp_path / "t.csv")
    assert (status, out) == (0, "0  a b\n1  c  vs  b\n")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), model.topics(2).to_frame())


def test_nothing_but_a_frame_needs_pandas(tmp_path):
    program = """if True:
        import sys, fastvec
        wv = fastvec.KeyedVectors(["a", "b"], [[1, 2], [3, 4]])
        near, _ = wv.most_similar("a"), wv.cluster(1)
        fastvec.evaluation.Result, wv.export("v.csv"), wv.export("shown", projector=True)
        assert "pandas" not in sys.modules

        class Without:
            def find_spec(name, *_):
                if name == "pandas":
                    raise ModuleNotFoundError(name)

        sys.meta_path.insert(0, Without)
        wv.export("v.parquet")
        near.to_frame()
    """
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert b"MissingExtraError: this needs the frames extra" in done.stderr
    assert (tmp_path / "v.parquet").exists()
