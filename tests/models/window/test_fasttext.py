import gzip
import shutil
import subprocess

import numpy as np
import pytest

import fastvec
from fastvec import FastText, load, load_vectors
from fastvec.vectors.storage.subwords import NgramHashing

SMALL = {"vector_size": 10, "sample": 0, "bucket": 3000, "workers": 1, "epochs": 2}
ODD_WORDS = ["t1w1", "t1w1s", "καλημέρα", "é", "漢字", "</s>"]

needs_the_program = pytest.mark.skipif(
    not shutil.which("fasttext"), reason="fasttext is not installed"
)


@pytest.fixture(scope="module")
def model(topic_lines):
    return FastText(**SMALL).fit([f"{line} </s> καλημέρα" for line in topic_lines])


def program_vectors(path, words):
    printed = subprocess.check_output(
        ["fasttext", "print-word-vectors", path], input="\n".join(words).encode()
    )
    return np.array([line.split()[1:] for line in printed.splitlines()], float)


def fnv(text):
    value = 2166136261
    for byte in np.frombuffer(text.encode(), np.int8).tolist():
        value = (value ^ byte) * 16777619 % 2**32
    return value


@pytest.mark.parametrize(("min_n", "max_n"), [(3, 6), (1, 2), (5, 5)])
@pytest.mark.parametrize("word", ["a", "where", "οδός", "漢字🙂"])
def test_ngrams_are_cut_by_characters_and_hashed_with_signed_bytes(word, min_n, max_n):
    marked = f"<{word}>"
    ngrams = [
        marked[at : at + n]
        for at in range(len(marked))
        for n in range(min_n, min(max_n, len(marked) - at) + 1)
    ]
    expected = [7 + fnv(ngram) % 1000 for ngram in ngrams if ngram not in "<>"]
    assert NgramHashing(min_n, max_n, 1000).rows([word], [3], 7).rows.tolist() == [3, *expected]


@pytest.mark.parametrize("name", ["m.fv", "m.bin", "m.bin.gz"])
def test_unseen_words_work_everywhere_also_after_saving(model, name, tmp_path):
    model.save(tmp_path / name)
    for wv in (load_vectors(tmp_path / name), load(tmp_path / name).wv):
        assert "t3w1x" in wv and "t3w1x" not in wv.key_to_index
        np.testing.assert_array_equal(wv[ODD_WORDS], model.wv[ODD_WORDS])
        assert wv.most_similar("t3w1x")[0][0][:2] == wv.search(["t3w1x"])[0][0][0][:2] == "t3"
        assert wv.most_similar_cosmul(["t3w1x"])[0][0][:2] == "t3"
        assert wv.similarity("t3w1x", "t3w2") > wv.similarity("t3w1x", "t4w2")
        assert wv.doesnt_match("t3w1x t3w2y t3w3 t5w1z") == "t5w1z"


def test_an_unseen_word_with_no_ngrams_has_no_vector(model, topics):
    for wv, word in [
        (model.wv, ""),
        (model.wv, 5),
        (FastText(max_n=0, **SMALL).fit(topics).wv, "t1w1x"),
    ]:
        assert word not in wv
        with pytest.raises(KeyError):
            wv[word]


def test_edits_in_place_are_seen(model, tmp_path):
    model.save(tmp_path / "m.bin")
    wv = load_vectors(tmp_path / "m.bin")
    wv.vectors[wv.key_to_index["t1w1"]] = 1
    assert wv["t1w1"].tolist() == [1] * 10


@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
def test_a_model_comes_back_from_fasttexts_format(loss, topics, tmp_path):
    model = FastText(architecture="cbow", loss=loss, **SMALL).fit(topics)
    model.save(tmp_path / "m.bin")
    loaded = load(tmp_path / "m.bin")
    assert (loaded.architecture, loaded.loss, loaded.bucket) == ("cbow", loss, 3000)
    ours, expected = (dict(each.predict("t1w1 t1w2", 96)) for each in (loaded, model))
    assert ours == pytest.approx(expected, rel=1e-4)


@pytest.mark.slow
@needs_the_program
@pytest.mark.parametrize(
    "settings", [{}, {"loss": "hierarchical"}, {"min_n": 1, "max_n": 2}, {"max_n": 0}]
)
def test_the_program_loads_ours_and_gives_the_same_vectors(settings, topic_lines, tmp_path):
    model = FastText(**SMALL, **settings).fit([f"{line} </s> καλημέρα" for line in topic_lines])
    model.save(tmp_path / "m.bin")
    words = [word for word in ODD_WORDS if word in model.wv]
    np.testing.assert_allclose(
        program_vectors(tmp_path / "m.bin", words), model.wv[words], rtol=1e-4, atol=1e-6
    )


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext", "toy-model"])
def test_vectors_equal_those_that_the_program_wrote(data, name):
    folder = data / "formats" / "fasttext"
    ours, expected = load_vectors(folder / f"{name}.bin"), load_vectors(folder / f"{name}.vec")
    assert ours.index_to_key == expected.index_to_key
    np.testing.assert_allclose(ours.vectors, expected.vectors, atol=1e-4)


def test_unseen_words_equal_those_that_the_program_printed(data):
    folder = data / "formats" / "fasttext"
    expected = load_vectors(folder / "toy-model.oov-expected.txt")
    np.testing.assert_allclose(
        load(folder / "toy-model.bin").wv[list(expected)], expected.vectors, atol=1e-5
    )


@needs_the_program
@pytest.mark.parametrize(
    "name", ["lee_fasttext_new", "pang_lee_polarity_fasttext", "crime-and-punishment"]
)
def test_vectors_equal_the_programs_answers(data, name):
    path = data / "formats" / "fasttext" / f"{name}.bin"
    wv = load_vectors(path)
    words = [
        word
        for word in (*wv.index_to_key[:200], "преступления", "unseenword")
        if word in wv and word.isprintable()
    ]
    np.testing.assert_allclose(wv[words], program_vectors(path, words), rtol=1e-4, atol=1e-6)


def test_keys_in_another_encoding(data):
    path = data / "formats" / "fasttext" / "cp852_fasttext.bin"
    raw = "který".encode("cp852").decode(errors="surrogateescape")
    assert "který" in load_vectors(path, encoding="cp852").key_to_index
    np.testing.assert_array_equal(
        load_vectors(path, encoding="cp852")["který"], load_vectors(path)[raw]
    )


def test_a_classifier_gives_the_same_vectors_both_ways(data):
    path = data / "formats" / "fasttext" / "pang_lee_polarity_fasttext.bin"
    whole, vectors = load(path).word_vectors, load_vectors(path)
    assert whole.index_to_key == vectors.index_to_key
    np.testing.assert_allclose(whole.vectors, vectors.vectors, atol=1e-7)


def test_greek_inflections_are_neighbours(data):
    corpus = fastvec.Corpus(data / "corpus" / "greek.txt.xz", tokenizer="words", lowercase=True)
    wv = FastText(bucket=200_000, workers=1).fit(corpus).wv
    for word, form in [
        ("ψηφοφορία", "ψηφοφορίας"),
        ("κοινοβούλιο", "κοινοβουλίου"),
        ("ευρωπαϊκή", "ευρωπαϊκής"),
    ]:
        assert form in dict(wv.most_similar(word, topn=15))


def test_partial_takes_the_vectors_of_a_file_cut_after_them(cli, model, tmp_path, write):
    model.save(tmp_path / "m.bin")
    whole = (tmp_path / "m.bin").read_bytes()
    cut = write(whole[:-16], "cut.bin")
    expected = load_vectors(tmp_path / "m.bin")["unseen"]
    np.testing.assert_array_equal(load_vectors(cut, partial=True)["unseen"], expected)
    assert "--partial" in cli("info", cut)[2] and cli("info", cut, "--partial")[0] == 0
    with pytest.raises(fastvec.FormatError, match="not even partial"):
        load_vectors(write(whole[:5000]), partial=True)


def test_damaged_and_quantised_files(model, tmp_path, write):
    model.save(tmp_path / "m.bin")
    whole = (tmp_path / "m.bin").read_bytes()
    for size, part in [(70, "header"), (200, "dictionary"), (5000, "input"), (-16, "output")]:
        with pytest.raises(fastvec.FormatError, match=f"cut short.*{part}"):
            load_vectors(write(gzip.compress(whole[:size], 1), "cut.gz"))
    flag = 92 + sum(len(word.encode()) + 10 for word in model.wv)
    with pytest.raises(fastvec.FormatError, match="quantised"):
        load_vectors(write(whole[:flag] + b"\1" + whole[flag + 1 :]))


def test_ngram_lengths_must_be_in_order():
    with pytest.raises(fastvec.SettingError, match="min_n"):
        FastText(min_n=5, max_n=4)


def test_unseen_words_can_be_scored(topics, write):
    wv = FastText(bucket=2000, epochs=1).fit(topics).wv
    pairs = write("t1w1 t1w2 9\nt1w1 t2w2 1\nT1W1 t1w1x 8\n")
    plain, whole = (fastvec.evaluation.similarity(wv, pairs, subwords=each) for each in (0, 1))
    cosines = [wv.similarity("t1w1", other) for other in ("t1w2", "t2w2", "t1w1x")]
    assert (plain.used, whole.used) == (2, 3)
    assert whole.pearson == pytest.approx(np.corrcoef(cosines, [9, 1, 8])[0, 1], abs=1e-5)


def test_edits_are_not_lost_in_silence(topics, tmp_path):
    model = FastText(bucket=2000, epochs=1).fit(topics)
    with pytest.raises(fastvec.SettingError, match="another size"):
        model.wv.vectors = model.wv.vectors[:, :4]
    model.wv.vectors[:] *= 2
    model.save(tmp_path / "m.bin")
    exported = fastvec.load_vectors(tmp_path / "m.bin").vectors
    np.testing.assert_allclose(exported, model.wv.vectors, atol=1e-5)
    model.save(tmp_path / "m.fv")
    np.testing.assert_array_equal(fastvec.load(tmp_path / "m.fv").wv["t1w1"], model.wv["t1w1"])


def test_a_model_from_fasttext_can_be_updated(data):
    model = fastvec.load(data / "formats" / "fasttext" / "lee_fasttext_new.bin")
    before = model.wv["the"].copy()
    model.update(["the quokka said to the government"] * 200)
    assert model.wv.index_to_key[-1] == "quokka" and not np.array_equal(model.wv["the"], before)


def test_integer_keys_keep_their_vectors_in_a_bin(tmp_path):
    model = FastText(min_count=1, **SMALL).fit([[7, 12345, "tea", 678]] * 20)
    before = model.wv.vectors.copy()
    model.save(tmp_path / "m.bin")
    found = load_vectors(tmp_path / "m.bin")
    assert list(found) == list(map(str, model.wv))
    np.testing.assert_allclose(found.vectors, before, atol=1e-6)
    model.save(tmp_path / "again.bin")
    assert (tmp_path / "again.bin").read_bytes() == (tmp_path / "m.bin").read_bytes()


def test_an_updated_tree_is_written_as_fasttext_will_rebuild_it(topic_lines, tmp_path):
    """It takes the file's counts to be falling."""
    model = FastText(loss="hierarchical", **SMALL).fit(topic_lines[:200])
    model.update(["quokka t1w1 t1w2 quokka"] * 100).save(tmp_path / "m.bin")
    loaded = load(tmp_path / "m.bin")
    assert loaded.wv.index_to_key[0] == "quokka" and (np.diff(loaded.wv.counts) <= 0).all()
    np.testing.assert_allclose(loaded.wv[list(model.wv)], model.wv.vectors, atol=1e-6)
    ours, expected = (dict(each.predict("t1w1 t1w2", 97)) for each in (loaded, model))
    assert ours == pytest.approx(expected, rel=1e-4)


def test_a_loaded_files_token_count_is_kept(model, tmp_path, write):
    model.save(tmp_path / "m.bin")
    whole = bytearray((tmp_path / "m.bin").read_bytes())
    whole[76:84] = (10**10).to_bytes(8, "little")  # fastText counts the words it drops too
    load(write(bytes(whole))).save(tmp_path / "m.fv")
    load(tmp_path / "m.fv").save(tmp_path / "back.bin")
    assert (tmp_path / "back.bin").read_bytes()[:92] == whole[:92]
