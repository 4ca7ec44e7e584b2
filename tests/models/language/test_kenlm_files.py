import copy
import gzip
import json
import pickle
import struct
from itertools import product

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, NGramLM
from fastvec.formats import mapping
from fastvec.formats.kenlm import parse_kenlm
from tests.formats.probing_files import probing_file
from tests.measures import peak_bytes
from tests.text.subword_files import sentencepiece_model

pytestmark = pytest.mark.filterwarnings("ignore:.*(discounts|cannot hold how text is cut)")

FLAGS = [{"bos": bos, "eos": eos} for bos, eos in product([True, False], repeat=2)]
WORDS = ["a", "b", "c", "é", "eightish", "much_longer_than_16_bytes"]


def lines_of(words, count, seed):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(words, random.integers(1, 9))) for _ in range(count)]


LINES = lines_of(WORDS, 150, 0)
TEXTS = [*lines_of([*WORDS, "zzz"], 60, 1), "", " a\tb\0c ", "a <UNK> </s> b", " ".join(LINES)]


@pytest.fixture
def convert(tmp_path, write):
    def binary_of(model, **layout):
        model.save(tmp_path / "m.arpa")
        return write(probing_file((tmp_path / "m.arpa").read_text("utf-8"), **layout), "m.bin")

    return binary_of


@pytest.fixture(scope="module")
def trie():
    return NGramLM(order=4).fit(LINES)


def assert_scores_alike(model, expected, texts=TEXTS):
    for flags in FLAGS:
        totals = expected.score_batch(texts, **flags)
        singly = [model.score(text, **flags) for text in texts]
        cut = Corpus(texts)
        for found in (model.score_batch(texts, **flags), model.score_batch(cut, **flags), singly):
            np.testing.assert_allclose(found, totals, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"order": 2}, {"order": 6}, {"order": 4, "prune": [0, 2]}])
@pytest.mark.parametrize("layout", [{}, {"has_rest": True}, {"spread": 1.01, "is_spelt": False}])
def test_it_scores_as_the_model_that_it_was_made_from(settings, layout, convert):
    model = fastvec.load(convert(expected := NGramLM(**settings).fit(LINES), **layout))
    assert (model.order, model.n_ngrams) == (expected.order, expected.n_ngrams)
    assert_scores_alike(model, expected)


@pytest.mark.parametrize("places", [(1, 2), (2, 1), (4, 8), (8, 3)])
def test_the_markers_may_have_any_numbers(places, trie, convert, write, tmp_path):
    convert(trie)
    lines = (tmp_path / "m.arpa").read_text("utf-8").splitlines()
    first = lines.index("\\1-grams:") + 1
    start, unknown, end, *others = lines[first : first + 9]
    unigrams = [unknown, *others]
    for place, line in sorted(zip(places, [start, end], strict=True)):
        unigrams.insert(place, line)
    lines[first : first + 9] = unigrams
    model = fastvec.load(write(probing_file("\n".join(lines))))
    assert_scores_alike(model, trie)
    assert dict(model.next_words("a", 99)) == pytest.approx(dict(trie.next_words("a", 99)))


def test_it_does_what_other_language_models_do(trie, convert):
    model = fastvec.load(convert(trie))
    assert repr(model) == "<NGramLM(order=4), 9 words>"
    for context in ("", "a", "zzz a b c é"):
        expected = dict(trie.next_words(context, 99))
        assert dict(model.next_words(context, 99)) == pytest.approx(expected, rel=1e-5)
    assert model.generate(seed=3) == trie.generate(seed=3)
    assert dict(model.word_scores(["é", 7])) == pytest.approx(dict(trie.word_scores(["é", 7])))
    mixed = fastvec.MixtureLM([model, trie]).perplexity(TEXTS, unknown=False)
    assert mixed == pytest.approx(trie.perplexity(TEXTS, unknown=False), rel=1e-5)
    model.workers = 3
    np.testing.assert_array_equal(
        model.score_batch(TEXTS * 40), np.tile(model.score_batch(TEXTS), 40)
    )


def test_a_model_of_characters_is_known_by_its_units(convert):
    expected = NGramLM(unit="character").fit(LINES)
    assert fastvec.load(convert(expected)).score("a cab") == pytest.approx(expected.score("a cab"))


def test_it_is_saved_copied_and_pickled_whole(trie, convert, write, tmp_path):
    model = fastvec.load(path := convert(trie))
    packed = write(gzip.compress(path.read_bytes()), "m.bin.gz")
    path.unlink()
    model.save(tmp_path / "m.fv")
    twins = [fastvec.load(tmp_path / "m.fv", verify=True), fastvec.load(packed)]
    for twin in (*twins, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert twin.word_scores(TEXTS[0]) == model.word_scores(TEXTS[0])


def test_opening_and_scoring_copy_nothing(trie, convert, monkeypatch):
    monkeypatch.setattr(mapping, "_SMALL_BYTES", 0)
    fastvec.load(path := convert(trie, spread=500))  # for the imports
    size = path.stat().st_size
    assert peak_bytes(lambda: fastvec.load(path).score("a b")) < size / 10
    assert peak_bytes(lambda: fastvec.load(path, mmap=False)) > size


def test_ccnets_perplexity(topic_lines, convert, write, cli, tmp_path):
    tokenizer = fastvec.SubwordTokenizer(path := write(sentencepiece_model(topic_lines[:300])))
    pieces = NGramLM(order=5).fit(map(tokenizer, topic_lines[:100]))
    texts = [*topic_lines[100:110], "t1w1 世界\nt2w2"]
    expected = [10 ** (-pieces.score(cut) / (len(cut) + 1)) for cut in map(tokenizer, texts)]
    fastvec.load(binary := convert(pieces), tokenizer=tokenizer).save(tmp_path / "both.fv")
    found = fastvec.load(tmp_path / "both.fv").perplexity(texts, per_document=True)
    np.testing.assert_allclose(found, expected, rtol=1e-5)
    _, out, _ = cli("score", binary, "--text", texts[-1], "--tokenizer", path, "--json")
    assert json.loads(out)["perplexity"] == pytest.approx(expected[-1], rel=1e-5)


def test_what_the_format_cannot_do(trie, convert, tmp_path, cli):
    model = fastvec.load(path := convert(trie, is_spelt=False))
    for call in (
        model.next_words,
        lambda: [model.generate(seed=seed) for seed in range(9)],  # an empty one needs none
        lambda: model.word_scores("a"),
    ):
        with pytest.raises(fastvec.FormatError, match="without its words' spellings"):
            call()
    with pytest.raises(fastvec.FormatError, match="only hashes"):
        model.save(tmp_path / "again.arpa")
    with pytest.raises(fastvec.FormatError, match="no word vectors"):
        fastvec.load_vectors(path)
    assert "probing" in cli("info", path)[1]


@pytest.mark.parametrize(
    ("place", "content", "message"),
    [
        (34, b"incomplete\n", "never finished"),
        (49, b"4", "format version 4, and fastvec reads version 5"),
        (60, struct.pack(">f", 1), "little-endian"),
        (88, b"\1", "order of 1"),
        (92, struct.pack("<f", np.nan), "nan slots"),
        (92, struct.pack("<f", 1.4), "what follows its tables"),
        (96, b"\2", "holds a trie, .* ARPA .*build_binary probing"),
        (96, b"\5", "holds a quantised trie with compressed pointers"),
        (96, b"\6", "no type 6"),
        (100, b"\0", "what follows its tables"),
        (116, b"\xff" * 8, "needs at least"),
        (148, b"\xff", "table of words"),
    ],
)
def test_a_wrong_header_is_refused(place, content, message, trie, convert, write):
    data = bytearray(convert(trie).read_bytes())
    data[place : place + len(content)] = content
    with pytest.raises(fastvec.FormatError, match=message):
        fastvec.load(write(bytes(data)))


def test_a_file_cut_anywhere_is_refused(convert, write):
    data = convert(NGramLM(order=2).fit(["a b"])).read_bytes()
    for length in range(len(data)):
        with pytest.raises(fastvec.FormatError):
            fastvec.load(write(data[:length])).next_words()


def fill(table):
    table[~table[:, :8].any(axis=1), 0] = 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda file: fill(file.words),
        lambda file: fill(file.levels[1]),
        lambda file: fill(file.levels[-1]),
        lambda file: file.words[:, 11].fill(1),
        lambda file: file.words.fill(0),
        lambda file: file.levels[0].fill(255),
    ],
    ids=["full words", "full bigrams", "full top", "no such word", "no markers", "NaN"],
)
@pytest.mark.parametrize("method", ["score", "score_batch"])
def test_damaged_tables_are_refused_when_they_are_met(damage, method, convert, write):
    data = convert(NGramLM(order=3).fit(LINES[:5])).read_bytes()
    damage(parse_kenlm(image := np.frombuffer(bytearray(data), np.uint8), "m.bin"))
    with pytest.raises(fastvec.FormatError, match=r"file\.txt is cut short or damaged"):
        getattr(fastvec.load(write(image.tobytes())), method)(" ".join([*LINES, "zzz"]))


def test_the_writer_of_these_tests_agrees_with_kenlms(data):
    folder = data / "formats" / "arpa"
    written = probing_file((folder / "test.arpa").read_text())
    assert written == (folder / "test.probing.bin").read_bytes()


@pytest.mark.parametrize("name", ["test", "test_nounk"])
def test_kenlms_own_files(name, data):
    kenlm, folder = pytest.importorskip("kenlm"), data / "formats" / "arpa"
    lines = (folder / "test.arpa").read_text().replace("<s>", "").replace("</s>", "").splitlines()
    texts = lines_of([line.split("\t")[1] for line in lines if "\t" in line], 3000, 0)
    theirs = kenlm.Model(str(folder / f"{name}.probing.bin"))
    for suffix, flags in product(["probing.bin", "arpa"], FLAGS):
        found = fastvec.load(folder / f"{name}.{suffix}").score_batch(texts, **flags)
        np.testing.assert_allclose(found, [theirs.score(text, **flags) for text in texts], 1e-5)
    with pytest.raises(fastvec.FormatError, match="holds a trie"):
        fastvec.load(folder / "test.trie.bin")
