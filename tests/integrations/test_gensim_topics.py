"""The adapter's LDA and LSI, beside gensim's own."""

import copy
import pickle
import subprocess
import sys
import warnings

import gensim
import numpy as np
import pytest
from gensim.matutils import Sparse2Corpus, corpus2csc, corpus2dense
from scipy.sparse import csc_matrix

import fastvec
from fastvec.integrations.gensim.models import LdaModel, LdaMulticore, LsiModel, _bags

theirs = gensim.models
N_TOPICS, N_WORDS = 4, 60  # the last twenty ids never occur
NAMES = {n: f"w{n}" for n in range(N_WORDS)}
LDA = {"num_topics": N_TOPICS, "id2word": NAMES, "random_state": 1}


def bag_of(ids):
    return [
        (int(word), int(n)) for word, n in zip(*np.unique(ids, return_counts=True), strict=True)
    ]


@pytest.fixture(scope="module")
def bags():
    """Document n has the ten words of topic n % 4, and the last is empty."""
    random = np.random.default_rng(0)
    return [*(bag_of(n % 4 * 10 + random.integers(0, 10, 60)) for n in range(120)), []]


def assert_planted(model):
    found = [{word for word, _ in model.get_topic_terms(each)} for each in range(N_TOPICS)]
    assert sorted(found, key=min) == [set(range(n, n + 10)) for n in range(0, 40, 10)]


@pytest.mark.parametrize("kind", [LdaModel, LdaMulticore])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_lda_finds_planted_topics_and_fills_gensims_state(kind, dtype, bags):
    model = kind(bags, **LDA, dtype=dtype, per_word_topics=True)
    assert_planted(model)
    np.testing.assert_array_equal(model.state.sstats.sum(0), corpus2dense(bags, N_WORDS).sum(1))
    assert model.state.sstats.dtype == model.expElogbeta.dtype == dtype
    assert model.state.numdocs == model.num_updates == len(bags)
    [(topic, share)], by_word, _ = model[bags[0]]
    assert share > 0.95 and {topics[0] for _, topics in by_word} == {topic}
    assert isinstance(model, getattr(theirs, kind.__name__)) and isinstance(model, LdaModel)


def test_every_kind_of_corpus_gives_the_same_topics(bags, tmp_path):
    gensim.corpora.MmCorpus.serialize(path := str(tmp_path / "bags.mm"), bags)
    expected = LdaModel(bags, **LDA).get_topics()
    for corpus in (
        gensim.corpora.MmCorpus(path),
        iter(bags),
        Sparse2Corpus(corpus2csc(bags)),
        [dict(bag).items() for bag in bags],
        [np.array(bag[::-1]) for bag in bags],
    ):
        np.testing.assert_array_equal(LdaModel(corpus, **LDA).get_topics(), expected)
    assert (LdaModel(bags, **LDA | {"random_state": 2}).get_topics() != expected).any()


def test_alpha_reaches_the_sampler_and_can_be_learned(bags):
    totals = LdaModel(bags, **LDA, alpha=[1e5, 1e-5, 1e-5, 1e-5]).state.sstats.sum(1)
    assert totals[0] > 0.99 * totals.sum()
    model = LdaModel(bags, **LDA, alpha="auto", eta="auto", passes=5)
    assert_planted(model)
    assert model.alpha.max() < 0.05  # since each document has one topic
    assert model.eta[:40].min() > model.eta[40:].max()
    assert (model.state.eta == 0.25).all()
    assert (theirs.LdaModel(bags[:8], **LDA, eta="auto").state.eta == 0.25).all()


def test_callbacks_see_each_pass_and_change_nothing(bags):
    metrics = [
        theirs.callbacks.ConvergenceMetric(title="moved"),
        theirs.callbacks.PerplexityMetric(bags[:20], title="perplexity"),
    ]
    model = LdaModel(bags, **LDA, passes=3, callbacks=metrics)
    assert len(model.metrics["moved"]) == 3
    expected = 2 ** -model.log_perplexity(bags[:20])
    np.testing.assert_allclose(model.metrics["perplexity"], [expected] * 3, rtol=0.02)
    np.testing.assert_array_equal(model.get_topics(), LdaModel(bags, **LDA, passes=3).get_topics())


@pytest.mark.parametrize("passes", [1, 10])
def test_a_tiny_corpus_is_fitted_as_well_as_by_gensim(passes, bags):
    tiny = [[(word, 1) for word, _ in bag[:3]] for bag in bags[:12]]
    ours, own = (
        np.mean(
            [kind(tiny, 4, passes=passes, random_state=n).log_perplexity(tiny) for n in range(5)]
        )
        for kind in (LdaModel, theirs.LdaModel)
    )
    assert ours > own - 0.05


@pytest.mark.parametrize(
    ("settings", "weight", "reason"),
    [
        ({}, 0.3, "whole counts"),
        ({"eta": np.linspace(0.1, 1, N_WORDS)}, 1, "one eta"),
        ({"eta": np.eye(N_TOPICS, N_WORDS) + 0.1}, 1, "one eta"),
        ({"alpha": 1e-8}, 1, "alpha and eta from"),
        ({}, 2**24, "too large"),
    ],
)
def test_what_the_sampler_cannot_do_gensim_does(settings, weight, reason, bags):
    corpus = [[(word, n * weight) for word, n in bag] for bag in bags[:8]]
    with pytest.warns(fastvec.FastvecWarning, match=reason) as caught:
        model = LdaModel(corpus, **LDA, **settings)
    assert len(caught) == 1
    expected = theirs.LdaModel(corpus, **LDA, **settings)
    np.testing.assert_array_equal(model.get_topics(), expected.get_topics())


def test_gensim_trains_a_subclass_with_its_own_step_and_topics_that_were_set(bags):
    class Counting(LdaModel):
        def do_estep(self, chunk, state=None):
            self.n_seen = len(chunk)
            return super().do_estep(chunk, state)

    with pytest.warns(fastvec.FastvecWarning, match="own do_estep"):
        assert Counting(bags[:8], **LDA).n_seen == 8
    seeded = LdaModel(**LDA)
    seeded.state.sstats[0, :10] = 100
    with pytest.warns(fastvec.FastvecWarning, match="already"):
        seeded.update(bags[:8])


@pytest.mark.parametrize("kind", [LdaModel, pytest.param(LdaMulticore, marks=pytest.mark.slow)])
def test_an_update_goes_on_from_the_sampled_topics(kind, bags):
    model = kind(**LDA)
    model.update(bags)
    with pytest.warns(fastvec.FastvecWarning, match="already"):
        model.update([[*bag, (50, 1)] for bag in bags[:40]])
    assert_planted(model)
    assert model.state.numdocs == len(bags) + 40


def test_gensim_trains_even_where_warnings_are_errors(bags, caplog):
    model = LdaModel(bags, **LDA)
    with warnings.catch_warnings(action="error"):
        model.update(bags[:4])
    assert model.state.numdocs == len(bags) + 4 and "gensim's own code" in caplog.text


@pytest.mark.parametrize("kind", [LdaModel, LsiModel])
@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([["some", "words"]], "doc2bow"),
        ([[1, 2]], "doc2bow"),
        ([[(1, 2, 3)]], "doc2bow"),
        ([None], "doc2bow"),
        ([["12", "34"]], "doc2bow"),
        ([[(1, 2, 3), (4,)]], "doc2bow"),
        ([[(1.5, 2)]], "id 1.5"),
        ([[(10**400, 2)]], "doc2bow"),
        ([[(N_WORDS, 1)]], "id 60"),
        ([[(-1, 1)]], "id -1"),
        ([[(1, np.nan)]], "NaN"),
    ],
)
def test_a_bad_corpus_is_named(kind, corpus, message):
    with pytest.raises(fastvec.CorpusError, match=message):
        kind(corpus, 2, NAMES)


def test_no_documents_leave_a_model_untrained():
    assert LdaModel([], **LDA).num_updates == 0
    assert LsiModel([], 2, NAMES).projection.u is None
    assert LsiModel([[], []], 2, NAMES).docs_processed == 2


def zipf_matrix(n_terms, n_documents):
    random = np.random.default_rng(0)
    ids = (n_terms ** random.random((n_documents, 30))).astype(int)
    return corpus2csc([bag_of(each) for each in ids], n_terms)


def lsi(corpus, n_terms, kind=LsiModel, **settings):
    return kind(corpus, 10, gensim.utils.FakeDict(n_terms), random_seed=1, **settings)


@pytest.mark.parametrize("shape", [(40, 90), (90, 40), (400, 600), (600, 400)])
@pytest.mark.parametrize("scale", [1, 1e-40])
def test_lsi_is_the_svd(shape, scale):
    matrix = zipf_matrix(*shape)
    left, values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    model = lsi(matrix * scale, shape[0], power_iters=4)
    u = model.projection.u
    np.testing.assert_allclose(model.projection.s, values[:10] * scale, rtol=1e-5)
    np.testing.assert_allclose(u.T @ u, np.eye(10), atol=1e-5)
    np.testing.assert_allclose(abs(u.T @ left[:, :10]).diagonal(), 1, atol=1e-3)
    assert model.docs_processed == shape[1]
    again = lsi(iter(Sparse2Corpus(matrix * scale)), shape[0], power_iters=4)
    np.testing.assert_array_equal(again.projection.u, u)


def test_one_huge_weight_does_not_hide_the_other_topics():
    matrix = zipf_matrix(400, 600)
    matrix.data[0] = 1e4
    values = np.linalg.svd(matrix.toarray(), compute_uv=False)
    np.testing.assert_allclose(lsi(matrix, 400).projection.s, values[:10], rtol=1e-4)
    matrix.data[0] = 1e6  # beside which the rest is as good as nothing
    assert len(lsi(matrix, 400).projection.s) == len(lsi(matrix, 400, theirs.LsiModel).projection.s)


@pytest.mark.parametrize("shape", [(400, 700), (700, 400)])
def test_topics_stay_orthonormal_beside_a_huge_one(shape):
    random, values = np.random.default_rng(0), np.r_[1000, np.arange(1, 300) ** -0.5]
    left, right = (np.linalg.qr(random.normal(size=(n, 300)))[0] for n in shape)
    matrix = csc_matrix(left * values @ right.T)
    u = LsiModel(matrix, 20, gensim.utils.FakeDict(shape[0]), random_seed=1).projection.u
    np.testing.assert_allclose(u.T @ u, np.eye(u.shape[1]), atol=1e-3)


@pytest.mark.parametrize("n_copies", [2, 150])
def test_lsi_stops_at_the_rank_of_the_matrix(n_copies):
    corpus = [[(word, 1) for word in range(n, 450, 3)] for n in range(3)] * n_copies
    expected = [np.sqrt(150 * n_copies)] * 3
    np.testing.assert_allclose(lsi(corpus, 450).projection.s, expected, rtol=2e-5)


@pytest.mark.parametrize("settings", [{}, {"decay": 0.5}, {"decay": 0.5, "onepass": False}])
def test_lsi_merges_as_gensim_does(settings):
    corpus, values = list(Sparse2Corpus(zipf_matrix(10, 60))), []
    for kind in LsiModel, theirs.LsiModel:
        model = lsi(corpus[:30], 10, kind, chunksize=12, **settings)
        model.add_documents(corpus[30:])
        values.append(model.projection.s)
    np.testing.assert_allclose(*values)


def test_a_corpus_past_the_memory_is_taken_in_parts(monkeypatch):
    corpus = [[(n % 7, 1), (7 + n % 3, 2)] for n in range(4100)]
    expected = lsi(corpus, 10).projection.s
    monkeypatch.setattr(_bags, "memory_limit", lambda: 1000)
    assert [each.shape[0] for each, _ in _bags.blocks(corpus, 10, 2)] == [2000, 2000, 100]
    np.testing.assert_allclose(lsi(corpus, 10).projection.s, expected)
    with pytest.warns(fastvec.FastvecWarning, match="too large"):
        assert LdaModel(corpus, 2, iterations=1, eval_every=None).state.numdocs == 4100


@pytest.mark.parametrize(
    "settings", [{}, {"normalize": False}, {"smartirs": "lfc"}, {"pivot": 2}, {"wlocal": np.sqrt}]
)
def test_tfidf_has_gensims_weights(settings, bags):
    """Word 41 is in every document, and the weighting has seen neither 45 nor 999."""
    known = [[*bag, (41, 1)] for bag in bags]
    corpus = theirs.TfidfModel(known, **settings)[[*known, [(3, 2), (45, 1), (999, 1)]]]
    (found,) = _bags.batches(corpus, N_WORDS)
    np.testing.assert_allclose(found.toarray(), corpus2csc(corpus, N_WORDS).T.toarray())


def test_gensims_tools_take_the_models(bags):
    dictionary = gensim.corpora.Dictionary.from_corpus(bags, NAMES)
    for kind, settings in (LdaModel, LDA), (LsiModel, {"num_topics": 4, "id2word": NAMES}):
        model = kind(bags, **settings)
        index = gensim.similarities.MatrixSimilarity(model[bags[:8]], num_features=N_TOPICS)
        assert set(np.argsort(-index[model[bags[9]]])[:2]) == {1, 5}
        scorer = theirs.CoherenceModel(
            model, corpus=bags, dictionary=dictionary, coherence="u_mass", topn=5
        )
        assert scorer.get_coherence() > -0.1
    distances, _ = LdaModel(bags, **LDA).diff(theirs.LdaModel(bags[:8], **LDA))
    assert distances.shape == (N_TOPICS, N_TOPICS)


@pytest.mark.parametrize("kind", [LdaModel, LdaMulticore, LsiModel])
def test_a_model_is_saved_and_copied(kind, bags, tmp_path):
    model = kind(bags, N_TOPICS, NAMES)
    model.save(path := str(tmp_path / "model"))
    for other in kind.load(path), copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert type(other) is kind
        np.testing.assert_array_equal(other.get_topics(), model.get_topics())
    assert not any(b"fastvec.integrations" in each.read_bytes() for each in tmp_path.iterdir())
    assert type(getattr(theirs, kind.__name__).load(path)) is getattr(theirs, kind.__name__)


@pytest.mark.slow
def test_under_install_the_files_are_still_gensims(tmp_path):
    program = """from fastvec.integrations.gensim import install; install()
from gensim.models import LdaModel, LdaMulticore, LsiModel
for kind in LdaModel, LdaMulticore, LsiModel:
    kind([[(0, 1), (1, 2)]], 1).save(kind.__name__)
    print(type(kind.load(kind.__name__)).__module__.partition(".")[0])"""
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert result.stdout.split() == [b"fastvec"] * 3, result.stderr
    for kind in theirs.LdaModel, theirs.LdaMulticore, theirs.LsiModel:
        assert type(model := kind.load(str(tmp_path / kind.__name__))) is kind
        assert model.show_topic(0)[0][0] == "1"


@pytest.mark.slow
def test_without_gensim_the_error_says_what_to_install():
    program = """import sys; sys.modules["gensim"] = None
from fastvec.integrations.gensim import models
assert not hasattr(models, "LsiModel")
models.LdaModel"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (
        "has no gensim.models.LdaModel" in result.stderr and "pip install gensim" in result.stderr
    )
