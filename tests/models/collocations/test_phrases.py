import json
import math
import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from safetensors import safe_open

import fastvec
from fastvec import Corpus, Phrases
from fastvec.text import joining, links
from fastvec.text.phrase_table import MAX_CONNECTORS


@pytest.fixture(scope="module")
def lines(topic_lines):
    return [f"{line} New York Times {line}" for line in topic_lines[:50]] + topic_lines


def naive_pass(documents, scoring, min_count, threshold):
    words = Counter(word for document in documents for word in document)
    pairs = Counter(pair for document in documents for pair in pairwise(document))
    total, scores = words.total(), {}
    for (a, b), count in pairs.items():
        score = (count - min_count) * total / (words[a] * words[b])
        if scoring == "npmi":
            score = math.log(count * total / (words[a] * words[b])) / -math.log(count / total)
        if count >= min_count and score > threshold:
            scores[a, b] = score
    joined = []
    for document in documents:
        joined.append([])
        at = 0
        while at < len(document):
            length = 2 if tuple(document[at : at + 2]) in scores else 1
            joined[-1].append("_".join(document[at : at + length]))
            at += length
    return joined, {"_".join(pair): score for pair, score in scores.items()}


@pytest.mark.parametrize(("scoring", "threshold"), [("word2phrase", 0.7), ("npmi", 0.03)])
@pytest.mark.parametrize(("passes", "memory"), [(1, "1GB"), (3, 0)])
def test_it_equals_a_naive_finder(scoring, threshold, passes, memory, monkeypatch):
    monkeypatch.setattr(joining, "_TOKENS_A_CALL", 100)
    random = np.random.default_rng(0)
    documents = [[f"w{n % 500}" for n in random.zipf(1.4, k)] for k in random.integers(0, 30, 400)]
    model = Phrases(scoring=scoring, threshold=threshold, min_count=3, passes=passes, workers=3)
    corpus, expected, scores = model.fit_transform(Corpus(documents, memory=memory)), documents, {}
    for _ in range(passes):
        expected, found = naive_pass(expected, scoring, 3, threshold)
        scores |= {phrase: max(score, scores.get(phrase, -1)) for phrase, score in found.items()}
    assert len(scores) > 10 and model.scores.keys() == scores.keys()
    if passes == 1:
        assert model.scores == pytest.approx(scores, rel=1e-6)
    assert list(model.scores.values()) == sorted(model.scores.values(), reverse=True)
    assert list(corpus) == list(model.transform(documents)) == expected
    assert [model.tokenize(document) for document in documents] == expected
    vocabulary = dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts, strict=True))
    assert vocabulary == Counter(word for document in expected for word in document)


def test_later_passes_make_longer_phrases_and_survive_saving(lines, tmp_path):
    model = Phrases(passes=2, delimiter=" ").fit(Corpus(lines, lowercase=True))
    model.save(tmp_path / "p.fv")
    for twin in (fastvec.load(tmp_path / "p.fv", verify=True), pickle.loads(pickle.dumps(model))):
        assert twin.scores == model.scores and repr(twin).endswith("3 phrases>")
        assert list(twin.transform(["a NEW york times", "", "new"])) == [
            ["a", "new york times"],
            [],
            ["new"],
        ]


def test_phrases_of_phrases_are_the_same_as_two_passes(lines):
    second = Phrases().fit(Phrases().fit_transform(lines))
    assert second.scores.keys() == {"New_York_Times"}
    assert second.tokenize("New York Times") == ["New_York_Times"]


def test_integers_are_joined_too():
    model = Phrases(scoring="npmi", min_count=2).fit([[1, 2, 3], [4, 1, 2]])
    assert list(model.transform([[5, 1, 2]])) == [[5, "1_2"]]


def test_a_corpus_with_no_phrases_is_unchanged():
    assert list(Phrases(min_count=1).fit_transform(["a", "b"])) == [["a"], ["b"]]
    with pytest.raises(fastvec.CorpusError, match="0 tokens"):
        Phrases().fit([""])
    with pytest.raises(fastvec.SettingError, match="threshold"):
        Phrases(scoring="npmi", threshold=100)


def test_the_commands(lines, cli, write, tmp_path):
    corpus, text, saved = write("\n".join(lines)), tmp_path / "out.txt.gz", tmp_path / "p.fv"
    listed = json.loads(cli("phrases", corpus, "-o", text, "--passes=2", "--json")[1])
    assert {each["key"] for each in listed} == {"New_York", "York_Times", "New_York_Times"}
    assert list(Corpus(text)) == list(Phrases(passes=2).fit_transform(lines))

    status, out, err = cli("phrases", corpus, "-o", saved, "--lowercase", "--topn=1", "--quiet")
    assert (status, len(out.splitlines()), err) == (0, 1, "")
    cli("phrases", write("in NEW york\n\nx", "new.txt"), "--apply", saved, "-o", tmp_path / "o.txt")
    assert (tmp_path / "o.txt").read_text() == "in new_york\n\nx\n"

    for flag, phrase in (("--phrases", "New York"), ("--phrase-passes=2", "New York Times")):
        assert cli("train", "cbow", corpus, "-o", saved, "--epochs=1", flag)[0] == 0
        assert phrase.replace(" ", "_") in fastvec.load_vectors(saved)
        assert cli("similar", saved, phrase)[0] == 0


def naive_pass_across(documents, connectors, min_count, threshold):
    def spans(document):
        places = [at for at, word in enumerate(document) if word not in connectors]
        return [(a, b + 1) for a, b in pairwise(places) if b - a <= MAX_CONNECTORS + 1]

    words = Counter(word for document in documents for word in document)
    runs = Counter(tuple(each[a:b]) for each in documents for a, b in spans(each))
    scores = {
        "_".join(run): score
        for run, count in runs.items()
        if (score := (count - min_count) * words.total() / words[run[0]] / words[run[-1]])
        > threshold
    }
    joined = []
    for document in documents:
        tokens, at = [], 0
        for a, b in spans(document):
            if a >= at and (phrase := "_".join(document[a:b])) in scores:
                tokens, at = [*tokens, *document[at:a], phrase], b
        joined.append(tokens + document[at:])
    return joined, scores


@pytest.mark.parametrize("memory", ["1GB", 0])
def test_connectors_equal_a_naive_finder(memory, monkeypatch):
    monkeypatch.setattr(links, "_TOKENS_A_RUN", 100)
    random, connectors = np.random.default_rng(0), {"w1", "w3"}
    documents = [[f"w{n % 20}" for n in random.zipf(1.4, k)] for k in random.integers(0, 30, 600)]
    documents += [["x", *["w1"] * length, "y"] for length in (3, 4, 5)] * 5
    expected, scores = naive_pass_across(documents, connectors, 2, 0.1)
    model = Phrases(threshold=0.1, min_count=2, connector_words=connectors)
    assert list(model.fit_transform(Corpus(documents, memory=memory))) == expected
    assert model.scores == pytest.approx(scores, rel=1e-6)
    assert {phrase.count("_") for phrase in scores} == {1, 2, 3, 4, 5}
    model = pickle.loads(pickle.dumps(model))
    assert list(model.transform(documents)) == list(map(model.tokenize, documents)) == expected
    assert list(model.transform([["w2", "w1"], []])) == [["w2", "w1"], []]


def test_connectors_are_saved_and_have_a_flag(topic_lines, cli, write, tmp_path):
    lines = [f"{line} the Bank of America of {line}" for line in topic_lines[:50]] + topic_lines
    phrases = Phrases(connector_words="english", passes=2)
    model = fastvec.Word2Vec(epochs=1).fit(phrases.fit_transform(Corpus(lines, lowercase=True)))
    assert phrases.to_frame().to_dict("list") == {
        "phrase": ["bank_of_america"],
        "score": [phrases.scores["bank_of_america"]],
    }
    model.save(path := tmp_path / "m.fv")
    assert fastvec.load(path).wv.tokenize("The Bank of America") == ["the", "bank_of_america"]
    with safe_open(path, "numpy") as file:
        assert file.metadata()["version"] == "2"
    for words in "english", write("of, the", "connectors.txt"):
        assert (
            cli("phrases", write("\n".join(lines)), "--connector-words", words, "-o", path)[0] == 0
        )
        assert list(fastvec.load(path).scores) == ["Bank_of_America"]
    with pytest.warns(fastvec.FastvecWarning, match="dropped all the connector_words"):
        phrases.fit(Corpus(lines, stopwords="english"))
    with pytest.raises(fastvec.SettingError, match="connector_words must be a collection"):
        Phrases(connector_words="of")


def test_a_file_without_connectors_does_not_name_them(lines, tmp_path):
    Phrases().fit(lines).save(tmp_path / "p.fv")
    assert b"connector" not in (tmp_path / "p.fv").read_bytes()


def test_editing_the_scores_leaves_the_model_alone():
    model = Phrases(min_count=2, scoring="npmi").fit(["new york is big", "in new york"])
    model.scores.clear()
    assert list(model.scores) == ["new_york"]
