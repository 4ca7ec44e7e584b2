"""Each program here takes a library, and runs on gensim and on the adapter."""

import copy
import io
import pickle
import subprocess
import sys
import warnings
from operator import attrgetter

import gensim as theirs
import numpy as np
import pytest

import fastvec
from fastvec.integrations import gensim as ours
from tests.measures import slow_but, unpickled

both = pytest.mark.parametrize("gensim", slow_but([ours, theirs], ours), ids=["adapter", "gensim"])
SMALL = {"vector_size": 20, "sample": 0, "workers": 1}


def assert_alike(found, expected):
    if isinstance(expected, dict):
        assert_alike(sorted(found.items()), sorted(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    elif isinstance(expected, np.ndarray | np.floating | float):
        np.testing.assert_allclose(found, expected, atol=1e-5, rtol=1e-6)
    else:
        assert found == expected


def agree(program):
    found = program(ours)
    with warnings.catch_warnings(action="ignore"):
        assert_alike(found, program(theirs))


@pytest.fixture(scope="module")
def sentences(topic_lines):
    return [line.split() for line in topic_lines]


def purity(wv):
    words = wv.index_to_key
    return np.mean(
        [near[:2] == word[:2] for word in words for near, _ in wv.most_similar(word, topn=5)]
    )


def made(gensim, wv):
    result = gensim.models.KeyedVectors(wv.vector_size)
    result.add_vectors(wv.index_to_key, wv.vectors)
    return result


QUERIES = [
    lambda kv: kv.most_similar("w1"),
    lambda kv: kv.most_similar(["w1", ("w2", 0.3), kv["w9"]], ["w3"], topn=4),
    lambda kv: kv.most_similar(negative=["w1"], restrict_vocab=50),
    lambda kv: kv.most_similar([5], clip_start=3, clip_end=40),
    lambda kv: [kv.most_similar(kv["w1"], topn=None), kv.most_similar("w1", topn=0)],
    lambda kv: kv.most_similar_cosmul(["w1", "w2"], ["w3"]),
    lambda kv: [kv.similar_by_word("w1", 3), kv.similar_by_key("w2"), kv.similar_by_vector(kv[7])],
    lambda kv: [kv.similarity("w1", "w2"), kv.distance("w1", 3)],
    lambda kv: kv.n_similarity(["w1", "zzz", "w2"], ["w3"]),
    lambda kv: [kv.distances("w1"), kv.distances(kv["w1"], ["w4", "w2"])],
    lambda kv: kv.cosine_similarities(kv["w1"], kv[["w2", "w3"]]),
    lambda kv: [kv.closer_than("w1", "w2"), kv.rank("w1", "w2")],
    lambda kv: kv.most_similar_to_given("w1", ["w2", "w3", "w4"]),
    lambda kv: kv.relative_cosine_similarity("w1", "w2"),
    lambda kv: kv.rank_by_centrality(["w1", "w2", "zzz", "w3"], use_norm=False),
    lambda kv: kv.doesnt_match(["w1", "w2", "w3", "w4"]),
    lambda kv: [kv.wmdistance(["w1", "w2", "zzz"], ["w3", "w2"], norm) for norm in (True, False)],
    lambda kv: kv.get_mean_vector(["w1", "zzz", "w2"], [1, 5, -2], post_normalize=False),
    lambda kv: [kv.get_vector("w1", norm=True), kv.get_normed_vectors(), kv.fill_norms(), kv.norms],
    lambda kv: [
        kv.get_index("w4"),
        kv.get_index("zzz", -1),
        299 in kv,
        300 in kv,
        len(kv),
        str(kv),
    ],
    lambda kv: [(some := kv.vectors_for_all(["w2", "zzz", "w1", "w2"])).index_to_key, some.vectors],
    lambda kv: [kv.unit_normalize_all(), kv.vectors],
    lambda kv: [kv.add_vectors(["w1", "new"], np.ones((2, 12))), kv.vectors, kv.index_to_key],
    lambda kv: [kv.__setitem__("w1", np.ones(12)), kv.add_vector("x", np.ones(12)), kv.vectors],
    lambda kv: [
        kv.set_vecattr("w3", "count", 9),
        kv.sort_by_descending_frequency(),
        kv[0],
        kv.index_to_key[0],
    ],
]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_queries_agree(query, wv):
    agree(lambda gensim: query(made(gensim, wv)))


def test_attributes_can_be_assigned(wv):
    def program(gensim):
        kv = gensim.models.KeyedVectors(12)
        kv.vectors, kv.index_to_key = wv.vectors[:9] * 2.0, list("abcdefghi")
        kv.key_to_index = {key: row for row, key in enumerate(kv.index_to_key)}
        spare = gensim.models.KeyedVectors(12, count=2)
        rows = [spare.add_vector(key, kv[key]) for key in "cab"]
        return kv.most_similar("a"), rows, spare.index_to_key, spare.most_similar("a")

    agree(program)


@pytest.mark.parametrize(
    "options", [{}, {"dummy4unknown": True, "restrict_vocab": 40}, {"case_insensitive": False}]
)
def test_evaluations_agree(wv, write, options):
    words = np.random.default_rng(0).integers(0, 50, (200, 3))
    rows = [[f"w{each}" for each in row] for row in words if len(set(row)) == 3]
    lines = [f"{a} {b} {c} {wv.most_similar([b, c], a, 2)[len(a + b) % 2][0]}" for a, b, c in rows]
    questions = write(
        "\n".join([": one", *lines[:99], ": two", *lines[99:], "W1 W2 W3 W4"]), "q.txt"
    )
    pairs = write(
        "".join(f"{a}\t{b.upper() if c < 'w2' else b}\t{c[1:]}\n" for a, b, c in rows), "p.txt"
    )

    def program(gensim):
        kv = made(gensim, wv)
        pearson, spearman, unknown = kv.evaluate_word_pairs(str(pairs), **options)
        return (
            kv.evaluate_word_analogies(str(questions), **options),
            pearson[0],
            spearman[0],
            unknown,
        )

    agree(program)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("writer", [ours, theirs])
def test_word2vec_files_pass_between_the_two(wv, tmp_path, binary, writer):
    name, counts = str(tmp_path / "vectors.any.gz"), str(tmp_path / "counts")
    kv = made(writer, wv)
    for row, key in enumerate(kv.index_to_key):
        kv.set_vecattr(key, "count", row)
    kv.save_word2vec_format(name, counts, binary)

    def program(gensim):
        load = gensim.models.KeyedVectors.load_word2vec_format
        kv, first = (
            load(name, counts, binary),
            load(name, binary=binary, limit=5, datatype=np.float64),
        )
        return kv.index_to_key, kv.vectors, kv.expandos, first.vectors.dtype, first.expandos

    agree(program)


@both
@pytest.mark.parametrize(
    "settings", [{}, {"sg": 1}, {"hs": 1, "negative": 0}, {"shrink_windows": False}]
)
def test_a_word2vec_program(gensim, settings, sentences, tmp_path):
    model = gensim.models.Word2Vec(**SMALL, **settings)
    model.build_vocab(old := [each for each in sentences if each[0] < "t4"])
    assert (model.corpus_count, model.corpus_total_words) == (len(old), 10 * len(old))
    assert model.wv.get_vecattr("t0w0", "count") == sum(each.count("t0w0") for each in old)
    assert model.wv.vectors.shape == (48, 20) and purity(wv := model.wv) < 0.6
    assert model.train(old, total_examples=model.corpus_count, epochs=3) == (30 * len(old),) * 2
    assert purity(wv) > 0.95
    model.save(name := str(tmp_path / "w2v.model"))
    model = gensim.models.Word2Vec.load(name)
    assert (model.corpus_count, model.train_count, model.sg) == (len(old), 1, settings.get("sg", 0))
    model.build_vocab(sentences, update=True)
    model.train(sentences, total_examples=model.corpus_count, epochs=model.epochs)
    assert model.wv.index_to_key[:48] == wv.index_to_key and purity(model.wv) > 0.95
    if model.negative:
        assert model.syn1neg.shape == (96, 20)
        assert model.predict_output_word(["t5w1", "t5w2"])[0][0].startswith("t5")


@pytest.mark.parametrize(
    "settings",
    [
        {"min_count": 320},
        {"max_final_vocab": 30},
        {"trim_rule": lambda word, *_: int(word[-1]) % 3, "min_count": 320},
    ],
)
def test_vocabularies_agree(sentences, settings):
    def program(gensim):
        model = gensim.models.Word2Vec(sentences, epochs=1, **settings)
        return {word: model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key}

    agree(program)


def test_readers_of_files_agree(write):
    name = str(write("a b c d e\n\nÉtude b\n"))

    def program(gensim):
        lines = gensim.models.word2vec.LineSentence(name, max_sentence_length=3)
        model = gensim.models.Word2Vec(lines, min_count=1, sample=0)
        direct = gensim.models.Word2Vec(corpus_file=name, min_count=1, sample=0)
        tagged = list(gensim.models.doc2vec.TaggedLineDocument(name))
        texts = ["Hé, _x a_b 4x4 It's ΟΔΟΣ " + "x" * 16, b"caf\xc3\xa9 \xff ok"]
        words = [gensim.utils.simple_preprocess(each, deacc) for each in texts for deacc in (0, 1)]
        return list(lines), model.corpus_count, direct.corpus_total_words, tagged, words

    agree(program)


def test_callbacks_and_the_loss_agree(sentences):
    losses = []

    def program(gensim):
        class Recorder(gensim.models.callbacks.CallbackAny2Vec):
            def on_epoch_begin(self, model):
                seen.append(len(model.wv))

            def on_epoch_end(self, model):
                losses.append(model.get_latest_training_loss())

            def on_train_end(self, model):
                seen.append(model.train_count)

        seen = []
        gensim.models.Word2Vec(
            sentences, sg=1, epochs=2, compute_loss=True, callbacks=[Recorder()], **SMALL
        )
        return seen

    agree(program)
    np.testing.assert_allclose(losses[:2], losses[2:], rtol=0.1)


@both
def test_locked_vectors_do_not_train(gensim, sentences, tmp_path):
    model = gensim.models.Word2Vec(**SMALL)
    model.build_vocab(sentences)
    model.wv.vectors_lockf = np.ones(96, np.float32)
    model.wv.vectors_lockf[:3], model.wv.vectors[:3] = 0, 0.25
    model.train(sentences, total_examples=len(sentences), epochs=1)
    assert (model.wv.vectors == 0.25).all(axis=1).nonzero()[0].tolist() == [0, 1, 2]


def test_intersecting_with_a_file(sentences, write):
    model = ours.models.Word2Vec(sentences, vector_size=2)
    model.wv.intersect_word2vec_format(write("2 2\nt0w0 1 2\nzzz 3 4\n"))
    model.train(sentences, epochs=1)
    assert model.wv["t0w0"].tolist() == [1, 2] and "zzz" not in model.wv


@both
@pytest.mark.parametrize(
    "settings", [{}, {"dm": 0}, {"dm": 0, "dbow_words": 1}, {"dm_concat": 1, "window": 1}]
)
def test_a_doc2vec_program(gensim, settings, sentences, tmp_path):
    tagged = gensim.models.doc2vec.TaggedDocument
    documents = [tagged(words, [words[0][:2], 2 * n]) for n, words in enumerate(sentences[:400])]
    if "dm_concat" in settings:
        documents = [tagged(words, tags[1:]) for words, tags in documents]
    model = gensim.models.Doc2Vec(epochs=30, **SMALL, **settings)
    model.build_vocab(documents)
    model.train(documents, total_examples=model.corpus_count, epochs=model.epochs)
    model.save(name := str(tmp_path / "d2v.bin"))
    model = gensim.models.Doc2Vec.load(name)
    assert model.dv.index_to_key[:799] == list(range(799)) and model.dm == settings.get("dm", 1)
    vector = model.infer_vector(sentences[500] * 2, epochs=40)
    nearest = model.dv.most_similar([vector], topn=5, restrict_vocab=799)
    topics = [sentences[tag // 2][0][:2] for tag, _ in nearest]
    assert vector.shape == (20,) and (
        topics.count(sentences[500][0][:2]) >= 3 or "dm_concat" in settings
    )


@both
def test_a_fasttext_program(gensim, sentences, tmp_path):
    model = gensim.models.FastText(sentences, bucket=999, **SMALL)
    assert "t3w99" in model.wv and "t3w99" not in model.wv.key_to_index
    assert model.wv.most_similar("t3w99")[0][0].startswith("t3")
    model.wv.save(name := str(tmp_path / "vectors.kv"))
    assert_alike(gensim.models.KeyedVectors.load(name, mmap="r")["t3w99"], model.wv["t3w99"])
    gensim.models.fasttext.save_facebook_model(model, name := str(tmp_path / "m.bin"))

    def program(gensim):
        wv = gensim.models.fasttext.load_facebook_model(name).wv
        return wv["t1w1"], wv["unseen"], wv.most_similar("t1w"), wv.vectors_ngrams, wv.vectors_vocab

    agree(program)


@pytest.mark.parametrize(
    "settings",
    [
        {"threshold": 0.1},
        {"scoring": "npmi", "threshold": 0.3, "connector_words": {"t0w0", "t0w1", "of"}},
    ],
)
def test_phrases_agree(sentences, settings, tmp_path):
    texts = [[*each, "bank", "of", "t0w0", "england"] for each in sentences]

    def program(gensim):
        phrases = gensim.models.Phrases(texts[:999], **settings)
        phrases.add_vocab(texts[999:])
        phrases.freeze().save(name := str(tmp_path / "phrases.pkl"))
        frozen = gensim.models.phrases.Phraser.load(name)
        longer = gensim.models.Phrases(frozen[texts], **settings)
        joined = list(longer[phrases[texts[:99]]]), frozen[texts[0]], phrases[[]]
        return phrases.vocab, frozen.phrasegrams, joined, phrases.find_phrases(texts[:9])

    agree(program)


@pytest.mark.parametrize("name", ["m", "m.model", "m.bin", "m.txt", "m.vec.gz", None])
def test_saving_under_any_name(sentences, tmp_path, name):
    model = ours.models.Word2Vec(sentences, hs=1, comment="mine", **SMALL)
    model.wv.set_vecattr("t0w0", "kind", "noun")
    model.save(file := tmp_path / name if name else io.BytesIO())
    loaded = ours.models.Word2Vec.load(file if name else io.BytesIO(file.getvalue()))
    for twin in (loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert_alike(
            [twin.wv.vectors, twin.syn1, twin.comment], [model.wv.vectors, model.syn1, "mine"]
        )
        assert twin.wv.get_vecattr("t0w0", "kind") == "noun"


@pytest.mark.parametrize(
    ("program", "name"),
    [
        (lambda: ours.models.Word2Vec(sorted_vocab=0), "sorted_vocab"),
        (lambda: ours.models.Doc2Vec(dm_concat=1, dm_tag_count=2), "dm_tag_count"),
        (lambda: ours.models.Word2Vec().score([]), "hs=1"),
        (lambda: ours.models.Word2Vec().make_cum_table, "Word2Vec.make_cum_table"),
        (lambda: ours.models.Word2Vec().build_vocab([["a"]], dry_run=True), "dry_run"),
        (lambda: ours.models.Doc2Vec().build_vocab_from_freq({"a": 9}), "from_freq"),
        (lambda: ours.models.Doc2Vec([ours.models.doc2vec.TaggedDocument(["a"], [])]), "no tags"),
        (lambda: ours.models.HdpModel, "gensim.models.HdpModel"),
        (lambda: ours.downloader, "gensim.downloader"),
    ],
)
def test_what_is_not_supported_is_named(program, name):
    with pytest.raises(fastvec.UnsupportedError, match=name):
        program()


@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
def test_no_plain_file_is_written_under_an_archives_name(method, tmp_path):
    vectors = ours.models.KeyedVectors(2)
    vectors.add_vectors(["a"], [[1, 2]])
    with pytest.raises(fastvec.FormatError, match=r"\.zip is only read; use \.gz"):
        getattr(vectors, method)(str(tmp_path / "vectors.ZIP"))
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}])
def test_a_live_model_converts_and_trains_on(sentences, kind, loss):
    size = {"bucket": 999} if kind == "FastText" else {}
    live = getattr(theirs.models, kind)(sentences, **SMALL, **loss, **size)
    model = ours.from_gensim(live)
    assert type(model) is getattr(fastvec, kind)
    assert_alike([model.wv.vectors, model.wv.counts], [live.wv.vectors, live.wv.expandos["count"]])
    if not loss:
        assert_alike(model.predict(["t1w1"], 3), live.predict_output_word(["t1w1"], 3))
    assert sum(share for word, share in model.predict(["t1w1", "t1w2"], 96) if word[1] == "1") > 0.8
    assert purity(back := ours.to_gensim(model.update(sentences).wv)) > 0.95
    assert (
        type(back) is theirs.models.KeyedVectors
        and back.get_vecattr(0, "count") == model.wv.counts[0]
    )


@pytest.mark.slow
def test_a_live_doc2vec_converts(sentences):
    documents = [theirs.models.doc2vec.TaggedDocument(each, [each[0][:2]]) for each in sentences]
    assert (
        ours.from_gensim(theirs.models.Doc2Vec(documents, dm=0, **SMALL)).search("t3w1 t3w2")[0][0]
        == "t3"
    )


@pytest.mark.slow
def test_install_reaches_worker_processes():
    program = """
import fastvec.integrations.gensim as adapter, joblib, multiprocessing
adapter.install()
ask = "__import__('gensim.models.word2vec').models.Word2Vec.__module__"
print(*joblib.Parallel(2)([joblib.delayed(eval)(ask)]))
with multiprocessing.get_context("spawn").Pool(1) as pool:
    print(pool.apply(eval, [ask]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == [ours.models.Word2Vec.__module__] * 2, done.stderr


def reloaded(thing, folder):
    thing.save(name := str(folder / "saved"))
    return type(thing).load(name)


def test_assigned_keys_are_saved(sentences, tmp_path):
    def program(gensim):
        new = gensim.models.KeyedVectors(3)
        new.index_to_key, new.vectors = list("abc"), np.eye(3)
        cut = gensim.models.Word2Vec(sentences, epochs=1, **SMALL).wv
        cut.index_to_key, cut.vectors = list("xyz"), np.eye(3, 20)
        saved = [reloaded(each, tmp_path) for each in (new, cut)]
        cut.key_to_index = {"x": 0, "y": 1, "z": 2}
        cut.save_word2vec_format(name := str(tmp_path / "cut.txt"))
        saved.append(gensim.models.KeyedVectors.load_word2vec_format(name))
        return [(each.index_to_key, each.vectors.copy()) for each in saved]

    agree(program)


def test_attributes_keep_their_values_and_their_keys(tmp_path):
    kv = ours.models.KeyedVectors(2, count=1)
    kv.add_vectors(["a", "b"], np.eye(2), {"kind": ["x", "y"]})
    kv.set_vecattr("a", "weight", 1)
    kv.set_vecattr("b", "weight", 1.5)
    kv.set_vecattr("b", "kind", "longer")
    kv = reloaded(kv, tmp_path)
    assert kv.index_to_key == ["a", "b"] and kv["b"].tolist() == [0, 1]
    assert (kv.get_vecattr("b", "weight"), kv.get_vecattr("b", "kind")) == (1.5, "longer")


def test_an_update_counts_known_words_that_are_rare_in_it(sentences):
    def program(gensim):
        model = gensim.models.Word2Vec(sentences, epochs=1, window=5.0, **SMALL)
        model.build_vocab([["t0w0", "rare"], ["new"] * 5], update=True)
        return {word: model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key}

    agree(program)


@pytest.mark.parametrize("reader", ["LineSentence", "Text8Corpus"])
@pytest.mark.parametrize("space", [" ", "\xa0"])
def test_files_are_cut_into_the_same_sentences(write, reader, space):
    name = str(write(f"a b c d{space}e\n\nf g\nh\n"))

    def program(gensim):
        lines = getattr(gensim.models.word2vec, reader)(name, 3)
        model = gensim.models.Word2Vec(corpus_file=name, min_count=1, sample=0)
        counts = model.corpus_count, model.corpus_total_words
        return list(lines), gensim.models.Phrases(lines).vocab, counts

    agree(program)


def test_what_a_saved_doc2vec_knows(sentences, tmp_path):
    def program(gensim):
        documents = [gensim.models.doc2vec.TaggedDocument(s, [s[0][:2]]) for s in sentences]
        model = gensim.models.Doc2Vec(documents, dm_concat=1, epochs=1, max_vocab_size=999, **SMALL)
        model.dv.set_vecattr("t1", "year", 1999)
        model.save(name := str(tmp_path / "saved"))
        model = gensim.models.Word2Vec.load(name)
        facts = [model.dv.get_vecattr("t1", each) for each in ("doc_count", "word_count", "year")]
        return type(model).__name__, model.layer1_size, model.max_vocab_size, facts

    agree(program)


def test_the_parts_of_fasttext_can_be_assigned(sentences, tmp_path):
    def program(gensim):
        model = gensim.models.FastText(sentences, bucket=9, epochs=1, **SMALL)
        wv, name = model.wv, str(tmp_path / "m.bin")
        wv.vectors_ngrams, wv.vectors_vocab = np.eye(9, 20, dtype="f"), np.ones((96, 20), "f")
        wv.adjust_vectors()
        gensim.models.fasttext.save_facebook_model(model, name)
        alpha = gensim.models.fasttext.load_facebook_model(name).alpha
        return wv["t0w0"], wv["unseen"], wv.vectors_ngrams_lockf, wv.vectors_vocab_lockf, alpha

    agree(program)


def test_phrases_with_numpy_settings_are_saved(sentences, tmp_path):
    phrases = ours.models.Phrases(sentences, min_count=np.int64(2), threshold=np.float32(0.5))
    assert (loaded := reloaded(phrases, tmp_path)).min_count == 2 and loaded.threshold == 0.5


@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_hold_only_gensims_own_names_and_restore(sentences, protocol):
    models, some = ours.models, sentences[:300]
    trained = [
        models.Word2Vec(some, **SMALL),
        models.FastText(some, bucket=50, **SMALL),
        models.Doc2Vec([models.doc2vec.TaggedDocument(each, ["tag"]) for each in some], **SMALL),
    ]
    phrases = models.Phrases(some, min_count=1, threshold=1)
    for thing in [*trained, *(each.wv for each in trained), phrases, phrases.freeze()]:
        twin, names = unpickled(pickle.dumps(thing, protocol))
        for name in names - {"fastvec._pickles.restore"}:
            path = name.removeprefix("fastvec.integrations.gensim.")
            assert "._" not in name and callable(attrgetter(path)(theirs))
        words = ["t1w1", "t1w2"]
        assert type(twin) is type(thing)
        assert_alike(getattr(twin, "wv", twin)[words], getattr(thing, "wv", thing)[words])
