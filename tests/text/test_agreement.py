"""A model's text settings reach every later text, or the mismatch is an error."""

import copy
import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, FastText, FastvecWarning, NGramLM, Phrases, SettingError, WMDIndex
from fastvec._base.facade import inner
from fastvec.engine.cluster import Team
from fastvec.engine.node import Node

LINES = ["The Cat sat in New York City today", "a Dog ran, and the Cat sat", "Dog in York"] * 20
LOWER = [line.lower() for line in LINES]
TURKISH = ["İyi iyi bir gün", "bir İyi gün daha"] * 10
USES = {
    "update": lambda model, text: model.update(text),
    "transform": lambda model, text: model.transform(text),
    "perplexity": lambda model, text: model.perplexity(text),
    "score_batch": lambda model, text: model.score_batch(text),
    "add_documents": lambda model, text: model.add_documents(text),
    "wv": lambda model, text: model.wv.mean_vectors(text),
}

pytestmark = pytest.mark.filterwarnings("ignore:.*(rank|discount)")


def refused(match=""):
    return pytest.raises(SettingError, match=f"not cut as the model's.*{match}")


def joining(source, **settings):
    return Phrases(min_count=1, threshold=0.1, **settings).fit(source)


@pytest.mark.having()
def test_every_use_refuses_a_corpus_that_was_not_put_in_lower_case(make):
    model = make().fit(Corpus(LINES, lowercase=True))
    uses = [use for name, use in USES.items() if make.has(name)]
    assert uses or isinstance(model, fastvec.BM25)  # whose queries are texts, and no corpus
    for use in uses:
        with refused("makes 'cat' of its word 'Cat'.*lowercase=True"):
            use(model, Corpus(LINES))


def test_so_do_validation_mixtures_indexes_and_saved_corpora(tmp_path):
    own, other = Corpus(LINES, lowercase=True), Corpus(LINES)
    other.save(tmp_path / "other.fv")
    models = [NGramLM(order=order).fit(own) for order in (1, 2)]
    wv = fastvec.Word2Vec(epochs=1, sample=0).fit(own).wv
    for use in (
        lambda: fastvec.NeuralLM().fit(own, validation=other),
        lambda: fastvec.MixtureLM(models).fit(other),
        lambda: WMDIndex(wv, other),
        lambda: models[0].perplexity(tmp_path / "other.fv"),
    ):
        with refused("lowercase=True"):
            use()


@pytest.mark.parametrize(
    ("own", "given", "named"),
    [
        ({"tokenizer": "words"}, {}, "'ran,'.*tokenizer='words'"),
        ({"stopwords": ["in"]}, {}, r"drops its word 'in'.*stopwords=\['in'\]"),
        ({"stopwords": "english"}, {}, "the model's stopwords"),
        ({}, {"lowercase": True}, "'The'.*lowercase=False"),
        ({}, {"tokenizer": "words"}, "'ran,'.*tokenizer='whitespace'"),
        ({}, {"stopwords": ["in"]}, r"'in'.*stopwords=\[\]"),
    ],
)
def test_each_setting_counts_in_both_directions(own, given, named):
    model = NGramLM().fit(Corpus(LINES, **own))
    for use in (model.perplexity, model.score_batch):
        with refused(named):
            use(Corpus(LINES, **given))


def test_a_model_of_characters_misses_its_capitals():
    with refused("lowercase=False"):
        NGramLM(unit="character").fit(LINES).perplexity(Corpus(LINES, lowercase=True))


def test_settings_that_make_no_difference_are_accepted():
    lowering, plain = NGramLM().fit(Corpus(LINES, lowercase=True)), NGramLM().fit(LOWER)
    expected = lowering.perplexity(LINES)
    assert lowering.perplexity(Corpus(LOWER)) == expected
    assert lowering.perplexity(list(Corpus(LINES))) == expected
    assert plain.perplexity(Corpus(LINES, lowercase=True)) == expected


def test_vectors_take_text_that_was_cleaned_further():
    wv = fastvec.KeyedVectors(["the", "The", "cat", ","], np.eye(4))
    cleaned = Corpus(["The Cat,"], tokenizer="words", lowercase=True, stopwords="english")
    assert wv.mean_vectors(cleaned).tolist() == [[0, 0, 1, 0]]


def test_an_index_folds_the_queries_of_a_corpus_but_cannot_split_them():
    wv = fastvec.Word2Vec(sample=0).fit(Corpus(LINES, tokenizer="words", lowercase=True)).wv
    index = WMDIndex(wv, LINES[:3])
    assert index.classify(Corpus(["DOG IN YORK"]), "abc", k=1) == ["c"]
    with refused("tokenizer='words'"):
        index.distances(Corpus(["dog, york"]))


def test_a_tokenizer_of_ones_own_warns_of_a_corpus_without_it():
    def split(text):
        return text.replace(",", " ").split()

    model = NGramLM().fit(Corpus(LINES, tokenizer=split))
    assert model.perplexity(Corpus(map(split, LINES))) == model.perplexity(LINES)
    with pytest.warns(FastvecWarning, match="'ran,'.*tokenizer="):
        model.perplexity(Corpus(LINES))


def test_a_corpus_gets_the_passes_that_it_lacks():
    once = joining(LINES).transform(LINES)
    model = NGramLM().fit(twice := joining(once).transform(once))
    assert twice.n_tokens < once.n_tokens
    assert model.perplexity(once) == model.perplexity(Corpus(LINES)) == model.perplexity(twice)


def test_other_phrases_are_refused(skipgram):
    joined, other = joining(LINES).transform(LINES), joining(LINES[1::3]).transform(LINES)
    with refused("other phrases"):
        skipgram().fit(joined).update(other)
    with refused("phrases that the model lacks"):
        NGramLM().fit(LINES).perplexity(joined)
    from_tokens = NGramLM().fit(list(joined))
    assert from_tokens.perplexity(joined) == from_tokens.perplexity(list(joined))


@pytest.mark.parametrize("reopen", [copy.copy, lambda wv: pickle.loads(pickle.dumps(wv))])
def test_a_subword_query_is_normalised_as_the_text_was(reopen):
    text = Corpus([*LINES, *["café cat"] * 5], tokenizer="words", lowercase=True)
    wv = reopen(FastText(vector_size=8, bucket=500, epochs=1, sample=0).fit(text).wv)
    np.testing.assert_array_equal(wv["CAT", "CATS", "CAFE\u0301"], wv["cat", "cats", "café"])
    assert wv.similarity("CAT", "cat") == pytest.approx(1)
    assert wv.most_similar("CAT", "DOG") == wv.most_similar("cat", "dog")
    assert wv.most_similar_cosmul("CAT") == wv.most_similar_cosmul("cat")
    found = wv.search(["CAT"], exclude=[["DOG"]], among=["CAT", "DOG", "YORK"])
    assert [key for key, _ in found[0]] == ["york"]
    assert wv.subset(["CAT"]).counts == wv.subset(["cat"]).counts


def test_other_vectors_are_asked_by_their_exact_keys(skipgram):
    wv = skipgram().fit(Corpus(LINES, lowercase=True)).wv
    assert "CAT" not in wv
    with pytest.raises(KeyError, match="did you mean 'cat'"):
        wv.most_similar("CAT")


def test_a_typed_phrase_means_its_key_in_subword_vectors(cli, tmp_path):
    joined = joining(Corpus(LINES, lowercase=True)).transform(LINES)
    FastText(vector_size=8, bucket=500, sample=0).fit(joined).save(path := tmp_path / "m.fv")
    assert "the_cat" in joined.vocabulary.words
    assert cli("similar", path, "The Cat")[:2] == cli("similar", path, "the_cat")[:2]


def test_a_dotted_capital_i_becomes_the_plain_i():
    lines = ["İyi iyi I\u0307yi", ["İYİ"]]
    assert Corpus(lines, tokenizer="words", lowercase=True).vocabulary.words == ["iyi"]
    assert Corpus(lines, tokenizer="words").vocabulary.words == ["İyi", "iyi", "İYİ"]


def test_each_file_keeps_its_rule(tmp_path):
    def fit(rule):
        return NGramLM().fit(Corpus(TURKISH, tokenizer=rule, lowercase=True))

    def first_word(path):
        return fastvec.load(path).word_scores("İyi")[0][0]

    fit("words").save(tmp_path / "new.fv")
    fit("words-v1").save(old := tmp_path / "old.fv")
    assert old.read_bytes().count(b"rule") == 1
    old.write_bytes(old.read_bytes().replace(b"rule", b"none"))  # as files that name no rule
    fastvec.load(old).save(tmp_path / "again.fv")
    assert first_word(tmp_path / "new.fv") == "iyi"
    assert first_word(old) == first_word(tmp_path / "again.fv") == "i\u0307yi"
    with pytest.warns(FastvecWarning, match="tokenizer='words-v1'"):
        fastvec.load(old).perplexity(Corpus(TURKISH, tokenizer="words", lowercase=True))
    with pytest.raises(SettingError, match=r"spell.*words-v1"):
        fastvec.MixtureLM([fit("words"), fastvec.load(old)])


def test_the_rules_mix_where_they_agree():
    texts = [Corpus(LINES, tokenizer=rule, lowercase=True) for rule in ("words", "words-v1")]
    old = NGramLM().fit(texts[1])
    mixture = fastvec.MixtureLM([NGramLM().fit(texts[0]), old])
    assert mixture.perplexity(LINES) == pytest.approx(old.perplexity(texts[0]))


def test_english_among_stop_words_warns_once(skipgram):
    with pytest.warns(FastvecWarning, match="only that word.*ENGLISH_STOPWORDS"):
        text = Corpus([*LINES, "english br"], stopwords=["english", "br"])
    model = pickle.loads(pickle.dumps(skipgram().fit(text))).update(LINES)
    assert model.wv.tokenize("the english br") == ["the"]
    assert list(Corpus(["the english cat"], stopwords=["the", "english"])) == [["cat"]]


@pytest.mark.parametrize("tokenizer", ["whitespace", "words"])
@pytest.mark.parametrize(
    "segmented",
    [
        "我们 今天 去 图书馆 看 书 ， 然后 回 家 吃 晚饭 。",
        "私 は 昨日 コンピューター を 買い まし た 。",
        "วันนี้ ฉัน ไป โรงเรียน กับ เพื่อน",
    ],
)
def test_text_without_spaces_warns(skipgram, segmented, tokenizer):
    unspaced = Corpus([segmented.replace(" ", "")] * 9, tokenizer=tokenizer)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        skipgram().fit(unspaced)
    assert "segment it first" in str(caught[0].message)
    skipgram().fit(Corpus([segmented] * 9, tokenizer=tokenizer))
    NGramLM(unit="character").fit(unspaced)


@pytest.mark.having()
def test_half_of_an_emoji_is_trained_and_saved(make, write, tmp_path):
    rows = [json.dumps({"text": f"cut \ud83d {line}"}) for line in LINES]
    model = make().fit(Corpus(write("\n".join(rows), "texts.jsonl"), column="text"))
    model.save(tmp_path / "model.fv")
    loaded = fastvec.load(tmp_path / "model.fv", verify=True)
    if make.has("wv"):
        assert "\ud83d" in loaded.wv.key_to_index
        np.testing.assert_array_equal(loaded.wv["\ud83d"], model.wv["\ud83d"])
    elif make.has("score"):
        assert loaded.word_scores("\ud83d")[0] == ("\ud83d", model.word_scores("\ud83d")[0][1])
    elif make.has("labels"):
        assert loaded.transform("\ud83d").tolist() != loaded.transform("").tolist()
    elif make.has("search"):
        assert loaded.search("\ud83d") == model.search("\ud83d") != []
    else:
        assert loaded.tokenize("cut \ud83d") == ["cut_\ud83d"]


@pytest.mark.having()
def test_every_model_notices_a_corpus_that_has_lost_its_words(make):
    model, joined = make().fit(LINES), joining(LINES).transform(LINES)
    for name in () if make.has("tokenize") else USES.keys() - {"wv"}:
        if make.has(name):
            warned = pytest.warns(FastvecWarning, match="not cut as the model's")
            with refused("lowercase=False") if make.has("score") else warned:
                USES[name](model, Corpus(LINES, lowercase=True))
            with refused("phrases that the model lacks"):
                USES[name](model, joined)


def test_the_built_in_stop_words_can_be_added_to():
    text = Corpus(["the english br"], stopwords=[*fastvec.ENGLISH_STOPWORDS, "br"])
    assert list(text) == [["english"]]


def test_a_pickle_of_the_first_release_keeps_its_rule():
    with open(Path(__file__).parents[1] / "released/e225651/loaded-word2vec.pickle", "rb") as file:
        assert pickle.load(file).wv.tokenize("İyi") == ["i\u0307yi"]


def test_a_checkpoint_keeps_its_rule(cli, write, tmp_path):
    text, path = write("\n".join(TURKISH)), tmp_path / "run.fv"
    settings = {"epochs": 2, "workers": 1, "sample": 0}
    first = Corpus(text, tokenizer="words-v1", lowercase=True)
    fastvec.Word2Vec(**settings).fit(first, checkpoint=path, callbacks=lambda *_: True)
    with pytest.raises(SettingError, match="words-v1"):
        again = Corpus(text, tokenizer="words", lowercase=True)
        fastvec.Word2Vec(**settings).fit(again, checkpoint=path, resume=True)
    flags = [f"--{name}={value}" for name, value in settings.items()]
    flags += ["--tokenizer=words", "--lowercase", "--resume", "--checkpoint", path]
    assert cli("train", "skipgram", text, "-o", tmp_path / "m.fv", *flags)[0] == 0
    assert "i\u0307yi" in fastvec.load(tmp_path / "m.fv").wv


@pytest.mark.parametrize("own", [{"stopwords": "english"}, {"tokenizer": "words"}])
def test_words_that_the_model_drops_are_dropped(own, skipgram):
    lines = ["the cat sat . in town", "a dog ran . to the cat", "dog . town"] * 20
    text, plain = Corpus(lines, **own), Corpus(lines)
    lsi, lda = fastvec.LSI().fit(text), fastvec.LDA().fit(text)
    wv = skipgram().fit(text).wv
    for use in (
        wv.mean_vectors,
        lsi.transform,
        lda.perplexity,
        WMDIndex(wv, lines[:3]).distances,
        lambda documents: WMDIndex(wv, documents).distances(lines[:2]),
    ):
        np.testing.assert_allclose(use(plain), use(lines), atol=1e-6)
    for add_words in (False, True):
        expected = skipgram(workers=1).fit(text).update(lines, add_words=add_words).wv
        with pytest.warns(FastvecWarning, match="not cut as"):
            found = skipgram(workers=1).fit(text).update(plain, add_words=add_words).wv
        np.testing.assert_array_equal(found.vectors, expected.vectors)


def test_a_corpus_of_the_first_rule_is_respelt():
    model = NGramLM().fit(Corpus(TURKISH, tokenizer="words", lowercase=True))
    old = Corpus(TURKISH, tokenizer="words-v1", lowercase=True)
    assert model.perplexity(old) == model.perplexity(TURKISH)


def test_a_corpus_is_respelt_for_a_model_of_the_first_rule(skipgram):
    lines = ["İyi bir gün", "bir İyi gün daha"] * 10
    old, new = (Corpus(lines, tokenizer=rule, lowercase=True) for rule in ("words-v1", "words"))
    model = NGramLM().fit(old)
    assert model.perplexity(new) == model.perplexity(lines)
    assert "iyi" not in skipgram().fit(old).update(new).wv


def test_a_model_of_the_first_rule_is_updated_with_a_warning(skipgram):
    model = skipgram().fit(Corpus(TURKISH, tokenizer="words-v1", lowercase=True))
    with pytest.warns(FastvecWarning, match="words-v1"):
        model.update(Corpus(TURKISH, tokenizer="words", lowercase=True))


def test_the_models_words_are_searched_once_for_each_setting(monkeypatch):
    model = fastvec.LSI().fit(["King king rules", "a king sat", "a dog"] * 9)
    text = Corpus(["a king"], lowercase=True)
    with pytest.warns(FastvecWarning, match="'King'.*lowercase=False"):
        np.testing.assert_array_equal(model.transform(text), model.transform(["a king"]))
    with monkeypatch.context() as patch:
        patch.delattr("fastvec.vectors.keys.KeyIndex.key")
        model.transform(Corpus(["a dog"], lowercase=True))
    with pytest.warns(FastvecWarning, match="'dog'.*stopwords"):
        model.transform(Corpus(["a king"], stopwords=["dog"]))


def test_english_among_languages_is_a_word():
    text = Corpus(["the english cat"], stopwords=["english", "french", "german"])
    assert list(text) == [["the", "cat"]]


@pytest.mark.having()
def test_long_tokens_from_a_tokenizer_of_ones_own_do_not_warn(make):
    lines = [" ".join("中华人民共和国" + word for word in line.split()) for line in LINES]
    make().fit(Corpus(lines, tokenizer=str.split))


def test_phrases_drop_their_stop_words_from_a_corpus(skipgram):
    phrases = joining(Corpus(LINES, stopwords=["in"]))
    joined = phrases.transform(Corpus(LINES))
    assert list(joined) == list(phrases.transform(LINES))
    assert skipgram().fit(joined).wv.tokenize(LINES[0]) == phrases.tokenize(LINES[0])


def test_a_cluster_deals_out_a_corpus_without_the_models_stop_words(monkeypatch):
    def start_here(team):
        return [Node(k, 1).read(team._shard(k), team.text_settings) for k in range(2)]

    monkeypatch.setattr(Team, "start", start_here)
    own = Corpus(LINES, stopwords=["in"])
    team = Team(None, fastvec.RayCluster(nodes=2), 1).read(Corpus(LINES), inner(own).text_settings)
    assert sorted(team.vocabulary.words) == sorted(own.vocabulary.words)
    assert team.vocabulary.counts.sum() == own.n_tokens


def test_commands_drop_stop_words_from_a_saved_corpus_but_do_not_score_it(
    cli, write, skipgram, tmp_path
):
    text, lines = Corpus(LINES, stopwords=["in"]), write("\n".join(LINES))
    Corpus(LINES).save(saved := tmp_path / "saved.fv")
    for name, model in {"p": joining(text), "v": skipgram(), "lm": NGramLM()}.items():
        model.fit(text).save(tmp_path / f"{name}.fv")
    found = cli("search", tmp_path / "v.fv", "Dog", "--corpus", saved)[:2]
    assert found == (0, cli("search", tmp_path / "v.fv", "Dog", "--corpus", lines)[1])
    for source, name in ((saved, "a.txt"), (lines, "b.txt")):
        assert cli("phrases", source, "--apply", tmp_path / "p.fv", "-o", tmp_path / name)[0] == 0
    assert (tmp_path / "a.txt").read_text() == (tmp_path / "b.txt").read_text()
    code, _, message = cli("score", tmp_path / "lm.fv", saved)
    assert code != 0 and "drops its word 'in'" in message


@pytest.mark.parametrize(
    ("own", "given"), [([], []), (["bir"], []), ([], ["bir"])], ids=["same", "fewer", "more"]
)
@pytest.mark.parametrize("has_phrases", [False, True])
def test_a_corpus_is_respelt_for_vectors_of_the_first_rule(own, given, has_phrases, skipgram):
    lines = ["İyi gün bir", "daha İyi gün", "İzmir daha", "daha bir İzmir", "İyi", "gün"] * 10
    old = Corpus(lines, tokenizer="words-v1", lowercase=True, stopwords=own)
    if has_phrases:
        old = Phrases(threshold=0.4, scoring="npmi", min_count=15).fit_transform(old)
        assert "i\u0307yi_gün" in old.vocabulary.words
    wv = skipgram().fit(old).wv
    new = Corpus(lines, tokenizer="words", lowercase=True, stopwords=given)
    raw = [line.replace("bir", "") for line in lines] if given else lines
    for use in (
        wv.mean_vectors,
        WMDIndex(wv, lines[:3]).distances,
        lambda documents: WMDIndex(wv, documents).distances(lines[:3]),
    ):
        np.testing.assert_allclose(use(new), use(raw), atol=1e-6)


def test_a_corpus_is_respelt_for_phrases_of_the_first_rule():
    lines = ["İyi gün", "bir daha"] * 10
    phrases = joining(Corpus(lines, tokenizer="words-v1", lowercase=True))
    joined = phrases.transform(Corpus(lines, tokenizer="words", lowercase=True))
    assert next(iter(joined)) == ["i\u0307yi_gün"]


def test_a_word_that_is_known_by_both_spellings_warns(skipgram):
    old, new = (Corpus(TURKISH, tokenizer=rule, lowercase=True) for rule in ("words-v1", "words"))
    wv = skipgram().fit(old).wv
    uses = wv.mean_vectors, WMDIndex(wv, old).distances, lambda text: WMDIndex(wv, text)
    for use in (*uses, joining(old).transform):
        with pytest.warns(FastvecWarning, match="tokenizer='words-v1'"):
            use(new)


@pytest.mark.parametrize("command", [["corpus"], ["train", "ngram"], ["phrases"]])
@pytest.mark.parametrize("listed", ["english", "English\nbr"])
def test_english_in_a_file_of_stop_words_names_the_flag(command, listed, cli, write, tmp_path):
    text, stopwords = write("\n".join(LINES)), write(listed, "stop.txt")
    flags = "--lowercase", "--stopwords", stopwords, "-o", tmp_path / "out.fv"
    code, _, message = cli(*command, text, *flags)
    assert code == 0 and message.count("only that word") == 1
    assert "--stopwords english" in message and "stopwords=" not in message
