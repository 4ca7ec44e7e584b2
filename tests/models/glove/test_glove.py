import pickle

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CountMatrix, GloVe
from fastvec.engine import matrix
from fastvec.models.glove import trainer as glove
from fastvec.models.glove.task import GloveTask
from fastvec.text import spool
from tests.measures import answers, peak_bytes

SMALL = {"vector_size": 20, "workers": 1}


@pytest.mark.parametrize("memory", [0, "1GB"])
def test_counts_can_be_made_once_and_are_left_as_they_were(topic_lines, memory):
    counts = CountMatrix.cooccurrence(
        Corpus(topic_lines, memory=memory), 3, weighting="distance", min_count=5
    )
    before = counts.matrix.toarray()
    expected = GloVe(window=3, **SMALL).fit(topic_lines).wv.vectors
    np.testing.assert_array_equal(GloVe(**SMALL).fit(counts).wv.vectors, expected)
    np.testing.assert_array_equal(counts.matrix.toarray(), before)


def test_counts_overrule_the_models_settings_aloud(topics):
    with pytest.warns(fastvec.FastvecWarning, match="window=3, not 2"):
        model = GloVe(window=2, **SMALL).fit(CountMatrix.cooccurrence(topics, 3))
    assert "window=3" in repr(model)


@pytest.mark.parametrize(("changes", "window"), [({}, 3), ({"window": 4}, 4)])
def test_update_counts_as_the_matrix_was_counted(changes, window, topics, tmp_path):
    model = GloVe(**SMALL).fit(CountMatrix.cooccurrence(topics, 3))
    model.save(tmp_path / "m.fv")
    loaded = fastvec.load(tmp_path / "m.fv")
    for each in (model, loaded):
        vars(each).update(changes)
        assert f"window={window}" in repr(each.update(topics))
    np.testing.assert_array_equal(model.wv.vectors, loaded.wv.vectors)


@pytest.mark.parametrize("own", [10, 2], ids=["the default", "overruled"])
@pytest.mark.filterwarnings("ignore:.*window=3, not 2")
def test_later_updates_and_pickles_count_so_too_until_the_setting_is_changed(own, topic_lines):
    lines = topic_lines[:300]
    counts = CountMatrix.cooccurrence(lines, 3, weighting="distance", min_count=5)
    model = GloVe(window=own, epochs=2, **SMALL).fit(counts)
    expected = GloVe(window=3, epochs=2, **SMALL).fit(lines)
    for step in ["update", "update", "pickle", 4, "update", "pickle", own, "update"]:
        if step == "pickle":
            model = pickle.loads(pickle.dumps(model))
        elif step != "update":
            model.window = expected.window = step
        assert answers(model.update(lines)) == answers(expected.update(lines)), step


def test_a_failed_update_leaves_the_settings_alone(topics, tmp_path):
    model = GloVe(**SMALL).fit(CountMatrix.cooccurrence(topics, 3))
    with pytest.raises(fastvec.FileError):
        model.update(tmp_path / "missing.txt")
    assert model.window == 10


def test_a_checkpoint_with_a_sum_for_each_number_resumes(topics, tmp_path, monkeypatch):
    def spread_out(task, state=GloveTask.optimizer_state):
        return {name: each.repeat([20, 1], axis=1) for name, each in state(task).items()}

    monkeypatch.setattr(GloveTask, "optimizer_state", spread_out)
    run = {"checkpoint": tmp_path / "run.fv"}
    GloVe(**SMALL).fit(topics, callbacks=[lambda *_: True], **run)
    resumed = GloVe(**SMALL).fit(topics, resume=True, **run)
    np.testing.assert_array_equal(resumed.wv.vectors, GloVe(**SMALL).fit(topics).wv.vectors)


def test_word_context_or_summed_vectors(topics):
    summed, word, context = (
        GloVe(combine=each, **SMALL).fit(topics) for each in ("sum", "word", "context")
    )
    np.testing.assert_array_equal(word.wv.vectors, summed.word_vectors.vectors)
    np.testing.assert_array_equal(context.wv.vectors, summed.context_vectors.vectors)
    np.testing.assert_array_equal(summed.wv.vectors, word.wv.vectors + context.wv.vectors)


def test_nothing_to_learn_from():
    with pytest.raises(fastvec.CorpusError, match="two words"):
        GloVe(min_count=1).fit(["one", "word"])


def test_glove_takes_the_memory_that_it_asks_for(monkeypatch, tmp_path):
    monkeypatch.setattr(matrix, "_BLOCK_FLOATS", 1 << 14)
    monkeypatch.setattr(spool, "_ZEROS_A_WRITE", 1 << 12)
    corpus = Corpus(np.arange(10_000).reshape(-1, 10), memory="1MB")
    model = fastvec.GloVe(vector_size=200, min_count=1, window=1, epochs=1, workers=1)
    needs, a_matrix = sum(glove._memory_needs(200, 10_000).values()), 4 * 200 * 10_000
    for work in [
        lambda: model.fit(corpus).save(tmp_path / "model.fv"),
        lambda: model.update(corpus),
        lambda: model.fit(corpus, checkpoint=tmp_path / "run.fv"),
    ]:
        assert 0 < (peak_bytes(work) - needs) / a_matrix < 0.6
    saved = fastvec.load(tmp_path / "run.fv", verify=True)
    for name in ("wv", "word_vectors", "context_vectors"):
        np.testing.assert_array_equal(getattr(model, name).vectors, getattr(saved, name).vectors)


def test_a_window_of_all():
    assert len(GloVe(window="all", min_count=1, epochs=1).fit([list(range(40))]).wv) == 40
