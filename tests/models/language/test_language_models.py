"""What every language model does, mixtures included."""

import math
import pickle
from collections import Counter

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, MixtureLM, NeuralLM, NGramLM

pytestmark = pytest.mark.filterwarnings("ignore:.*discounts")

TEXTS = ["t1w1 t1w2 t1w3", "", "t2w1 zzz", "t3w3"]


@pytest.fixture(scope="module")
def models(topics):
    ngram = NGramLM(order=2).fit(topics)
    neural = NeuralLM(vector_size=8, hidden_size=8, epochs=2, max_vocab=80).fit(topics)
    mixture = MixtureLM([ngram, neural], [1, 3])
    nested = MixtureLM([mixture, NGramLM(order=1).fit(["t1w1 novel"])])
    return {"ngram": ngram, "neural": neural, "mixture": mixture, "nested": nested}


@pytest.fixture(params=["ngram", "neural", "mixture", "nested"])
def model(request, models):
    return models[request.param]


@pytest.mark.parametrize("context", ["", "t1w1", "zzz t2w2 t2w3 t2w4 t2w5 t2w6"])
def test_next_words_sum_to_one_and_agree_with_the_scores(model, context):
    words = model.next_words(context, 999)
    assert sum(p for _, p in words) == pytest.approx(1, abs=1e-5)
    assert words == sorted(words, key=lambda each: -each[1]) and "<s>" not in dict(words)
    for word, probability in words:
        scored = model.word_scores(f"{context} {word}")[len(context.split())]
        assert scored == (word, pytest.approx(math.log10(probability), abs=1e-4))


def test_a_batch_scores_as_its_texts_do(model):
    each = [model.word_scores(text) for text in TEXTS]
    totals = [model.score(text.split()) for text in TEXTS]
    for texts in (TEXTS, (text.split() for text in TEXTS), Corpus(TEXTS)):
        np.testing.assert_allclose(model.score_batch(texts), totals, rtol=1e-5)
    for scores, pairs in zip(model.score_batch(TEXTS, per_word=True), each, strict=True):
        np.testing.assert_allclose(scores, [score for _, score in pairs], rtol=1e-5)
    assert model.score_batch([]).shape == (0,) and model.score_batch([], per_word=True) == []
    with pytest.warns(fastvec.FastvecWarning, match="score_batch"):
        model.score(TEXTS)


@pytest.mark.parametrize(("bos", "eos"), [(True, False), (False, True), (False, False)])
def test_every_way_to_score_a_fragment_agrees(model, bos, eos):
    flags = {"bos": bos, "eos": eos}
    each = [[score for _, score in model.word_scores(text, **flags)] for text in TEXTS]
    assert list(map(len, each)) == [len(text.split()) + eos for text in TEXTS]
    assert (each[0][0] == model.word_scores(TEXTS[0])[0][1]) == bos
    totals = list(map(sum, each))
    np.testing.assert_allclose([model.score(text, **flags) for text in TEXTS], totals, rtol=1e-5)
    for texts in (TEXTS, Corpus(TEXTS)):
        np.testing.assert_allclose(model.score_batch(texts, **flags), totals, rtol=1e-5)
        expected = 10 ** -np.mean(each[0] + each[2] + each[3])
        assert model.perplexity(texts, **flags) == pytest.approx(expected, rel=1e-5)
    assert model.perplexity(TEXTS[3:], **flags) == pytest.approx(10 ** -np.mean(each[3]), rel=1e-5)
    arrays = model.score_batch(TEXTS, per_word=True, **flags)
    assert list(map(len, arrays)) == list(map(len, each))


def test_the_limits_of_fragments(model):
    assert model.score("t1w1 </s>", eos=False) == model.score("t1w1")
    assert math.isnan(model.perplexity(["zzz"], unknown=False, eos=False))
    for name in ("bos", "eos"):
        with pytest.raises(fastvec.SettingError, match=name):
            model.score("t1w1", **{name: "no"})


def test_a_network_takes_the_words_before_a_fragment_as_unknown(models):
    expected = models["neural"].word_scores("zzz zzz zzz zzz t1w1")[4][1]
    assert models["neural"].score("t1w1", bos=False, eos=False) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("unknown", [True, False])
def test_perplexity(model, unknown, write):
    kept = [
        [score for word, score in model.word_scores(text) if text and (unknown or word != "<unk>")]
        for text in TEXTS
    ]
    path = write("\r\n".join(TEXTS))
    expected = 10 ** -np.mean(np.concatenate(kept))
    assert model.perplexity(path, unknown=unknown) == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(
        model.perplexity(path, unknown=unknown, per_document=True),
        [10 ** -np.mean(each) if each else np.nan for each in kept],
        rtol=1e-5,
    )
    with pytest.raises(fastvec.CorpusError, match="no words"):
        model.perplexity([""])


def test_generation_is_seeded_and_follows_the_model(model):
    assert model.generate(seed=1) == model.generate(seed=1) != model.generate(seed=2)
    expected = {word: p for word, p in model.next_words("t1w1", 999) if word != "<unk>"}
    drawn = Counter(model.generate("t1w1", max_words=1, seed=n) or "</s>" for n in range(1000))
    assert set(drawn) <= set(expected)
    for word, probability in expected.items():
        assert drawn[word] / 1000 == pytest.approx(probability / sum(expected.values()), abs=0.04)
    likeliest = model.generate("t1w1", max_words=1, temperature=0) or "</s>"
    assert expected[likeliest] == max(expected.values())


def test_it_comes_back_from_a_file_and_a_pickle(model, tmp_path):
    model.save(tmp_path / "m.fv")
    for twin in (fastvec.load(tmp_path / "m.fv", verify=True), pickle.loads(pickle.dumps(model))):
        assert (repr(twin), twin.word_scores(TEXTS[0])) == (
            repr(model),
            model.word_scores(TEXTS[0]),
        )


def test_a_mixture_averages_probabilities(models):
    word = models["neural"].wv.index_to_key[3]
    ngram, neural, mixed = (10 ** models[n].word_scores(word)[0][1] for n in list(models)[:3])
    assert mixed == pytest.approx(0.25 * ngram + 0.75 * neural, rel=1e-5)


def test_tuning_finds_the_best_weights():
    models = [NGramLM(order=1, smoothing="mle").fit(lines) for lines in (["a"], ["b"])]
    mixture = MixtureLM(models).fit(["a", "a", "a", "b", "impossible"])
    assert mixture.weights == pytest.approx([0.75, 0.25], abs=1e-5)
    before = mixture.score("a")
    models[0].fit(["c"])
    assert mixture.score("a") == before


def test_what_cannot_be_mixed(models):
    ngram, lower = models["ngram"], NGramLM().fit(Corpus(["a"], lowercase=True))
    for arguments in ([[ngram]], [ngram], [[ngram, "x"]], [[ngram, lower]], [[ngram] * 2, [1]]):
        with pytest.raises(fastvec.SettingError):
            MixtureLM(*arguments)
    with pytest.raises(fastvec.NotFittedError):
        MixtureLM([ngram, NGramLM()])
