import numpy as np
import pytest

import fastvec
from fastvec import (
    Corpus,
    Doc2Vec,
)
from tests.measures import peak_bytes

SMALL = {"vector_size": 20, "sample": 0, "window": 2, "workers": 1, "epochs": 20}


@pytest.fixture(
    scope="module",
    params=[
        (kind, loss)
        for kind in ("dbow", "dm", "dm-concat")
        for loss in ("negative", "hierarchical")
    ],
    ids=str,
)
def model(request, topic_lines):
    architecture, loss = request.param
    corpus = Corpus([f"{line} {line}" for line in topic_lines[:400]], lowercase=True)
    return Doc2Vec(architecture=architecture, loss=loss, **SMALL | {"window": 1}).fit(corpus)


def test_search_finds_each_document_from_its_own_text(model):
    random = np.random.default_rng(0)
    texts = [random.choice(random.integers(0, 300, 25), 100).tolist() for _ in range(100)]
    model = Doc2Vec(architecture=model.architecture, loss=model.loss, **SMALL).fit(texts)
    assert [model.search(text, 1)[0][0] for text in texts] == list(range(100))


def test_a_texts_vector_depends_only_on_its_words(model, topic_lines):
    texts = [*topic_lines[:30], " ".join(topic_lines)]
    together = model.transform(texts, epochs=2)
    model.workers = 3
    np.testing.assert_array_equal(model.transform(texts[::-1], epochs=2)[::-1], together)
    for same in (texts[3], f"{texts[3].upper()}\nunknown", [texts[3].split()]):
        np.testing.assert_array_equal(model.transform(same, epochs=2), together[3:4])
    assert not np.array_equal(model.transform(texts[3]), together[3:4])


def test_a_text_with_no_known_word_gets_zeros(model, write):
    with pytest.warns(fastvec.FastvecWarning, match="3 text"):
        vectors = model.transform(["zzz", "t1w1", None, str(write("t1w1"))])
    assert vectors.any(axis=1).tolist() == [False, True, False, False]
    with pytest.warns(fastvec.FastvecWarning, match="no known word"):
        assert model.search("zzz") == []
    assert model.transform([]).shape == (0, 20)


def test_subsampling_never_empties_a_text(topics):
    model = Doc2Vec(**SMALL | {"sample": 1e-7, "epochs": 2}).fit(topics)
    vectors = model.transform(["t1w1", "t2w2 t2w3"])
    assert vectors.any(axis=1).all()
    np.testing.assert_array_equal(model.transform("t2w2 t2w3"), vectors[1:])


def test_there_is_one_vector_for_each_tag(tmp_path):
    tags = ["12", "21", [12, "12"], np.int64(0)]
    Doc2Vec(min_count=1, **SMALL).fit(["a b", "b c", "c a", "a"], tags).save(tmp_path / "m.fv")
    assert list(fastvec.load(tmp_path / "m.fv").dv) == ["12", "21", 12, 0]


def test_a_shared_tag_learns_from_all_its_documents(topic_lines):
    tags = [(number, line[:2]) for number, line in enumerate(topic_lines)]
    model = Doc2Vec(**SMALL | {"epochs": 5}).fit(topic_lines, tags)
    for topic in ("t0", "t5"):
        assert {word[:2] for word, _ in model.wv.most_similar(model.dv[topic])} == {topic}


@pytest.mark.parametrize("architecture", ["dbow", "dm", "dm-concat"])
def test_every_document_is_trained_whatever_its_length(architecture, topic_lines):
    lines = [" ".join(topic_lines), "t1w1", "", "rare"]
    with pytest.warns(fastvec.FastvecWarning, match="2 tag.*such as 2"):
        early, late = (
            Doc2Vec(architecture=architecture, **SMALL | {"epochs": epochs}).fit(lines).dv.vectors
            for epochs in (2, 3)
        )
    assert (early != late).any(axis=1).tolist() == [True, True, False, False]
    assert not late[2:].any()


@pytest.mark.parametrize(
    "tags", ["ab", {"a", "b"}, ["a"], ["a", "b", "c"], ["a", 1.5], ["a", []], ["a", None]]
)
def test_tags_that_do_not_fit(tags):
    with pytest.raises(fastvec.SettingError, match="tags"):
        Doc2Vec(min_count=1).fit(["a b", "b c"], tags)


def test_only_plain_dbow_needs_no_window(topics):
    assert len(Doc2Vec(window=0, epochs=1).fit(topics).dv) == 3000
    for settings in ({"train_words": True}, {"architecture": "dm"}):
        with pytest.raises(fastvec.SettingError, match="window"):
            Doc2Vec(window=0, **settings)
    with pytest.raises(fastvec.SettingError, match="window"):
        Doc2Vec(architecture="dm-concat", window=10**6)


def test_numbered_documents_take_no_python_object_each(tmp_path):
    n_documents, path, run = 300_000, tmp_path / "model.fv", tmp_path / "run.fv"
    corpus = Corpus(["a b"] * n_documents)
    model = fastvec.Doc2Vec(vector_size=16, epochs=1, workers=1, sample=0)
    for work in (
        lambda: model.fit(corpus).save(path),
        lambda: model.update(["a b"]).save(path),
        lambda: fastvec.load(path).update(["a b"], checkpoint=run).save(path),
    ):
        assert peak_bytes(work) / n_documents < 4 * 16 + 45  # a list of ints alone takes 40
    assert fastvec.load(path).dv.index_to_key == list(range(n_documents + 2))


def test_doc2vec_keeps_its_tags_and_adds_others(cases, topic_lines):
    model = cases["dbow"]().fit(topic_lines[:200])
    before = model.dv.vectors.copy()
    model.update(topic_lines[200:210])
    assert model.dv.index_to_key == list(range(210))
    model.update(topic_lines[:2], tags=["new", [0, "new"]])
    assert model.dv.index_to_key[210:] == ["new"]
    assert (model.dv.vectors[:200] != before).any(axis=1).nonzero()[0].tolist() == [0]


def test_doc2vec_infers_with_replaced_word_vectors(cases, topics, tmp_path):
    model, text = cases["dm"]().fit(topics), "t0w0 t0w1 t0w2"
    before = model.transform(text)
    model.wv.vectors = model.wv.vectors[::-1]
    model.save(tmp_path / "m.fv")
    expected = fastvec.load(tmp_path / "m.fv").transform(text)
    np.testing.assert_array_equal(model.transform(text), expected)
    assert not np.array_equal(expected, before)
