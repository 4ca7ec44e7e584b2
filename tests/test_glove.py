from functools import partial

import numpy as np
import pytest
from glove_cases import check_against_reference, make_job
from kernel_cases import SIZES, numerical_gradient

import fastvec
from fastvec import Corpus, CountMatrix, GloVe, _core
from fastvec.models.glove.task import GloveTask

each_isa = pytest.mark.parametrize("isa", _core.ISAS)
SMALL = {"vector_size": 20, "workers": 1}


def train_natively(job, isa):
    native = _core.GloveJob(**job, isa=isa)
    return native.new_worker().train(0, 0, native.n_chunks)


@each_isa
@pytest.mark.parametrize("width", SIZES)
def test_kernel_matches_the_reference(isa, width):
    check_against_reference(*make_job(width), partial(train_natively, isa=isa))


@each_isa
def test_a_small_step_follows_the_numerical_gradient(isa):
    job, counts = make_job(3, density=0.1, rate=1e-3)
    for _, scalars in (job["words"], job["contexts"]):
        scalars[:, 1:3] = 1e12, 1  # so that the biases stand still
    before = {name: job[name][0][:, :3].astype(float) for name in ("words", "contexts")}
    biases = job["words"][1][:, :1] + job["contexts"][1][:, 0]

    def loss(name, values):
        words, contexts = (before | {name: values}).values()
        errors = words @ contexts.T + biases - np.log(np.where(counts, counts, 1))
        return (np.minimum(1, (counts / 10) ** 0.75) * errors**2).sum() / 2

    train_natively(job, isa)
    for name, values in before.items():
        gradient = numerical_gradient(partial(loss, name), values)
        assert np.abs(gradient).max() > 1
        np.testing.assert_allclose((values - job[name][0][:, :3]) / 1e-3, gradient, atol=0.05)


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
