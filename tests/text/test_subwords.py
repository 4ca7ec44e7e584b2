import copy
import json
import pickle
import sys

import pytest

import fastvec
from fastvec import Corpus, NGramLM, SubwordTokenizer
from fastvec._base.facade import inner
from fastvec.formats.native import read_native, write_native
from fastvec.text import subwords
from tests.measures import answers, unpickled, weights_of
from tests.text.subword_files import PIECES, sentencepiece_model, tokenizer_json

pytestmark = pytest.mark.filterwarnings("ignore:.*(discounts|the matrix has rank)")

TEXTS = ["abca b\n a", "", "cĠa?", "c" * 12]
CUT = [["abc", "a b", "\n", " a"], [], ["c", "Ġa", "[UNK]"], ["c"] * 12]


@pytest.fixture
def tokenizer(write):
    return SubwordTokenizer(write(tokenizer_json(), "misnamed.model"))


@pytest.fixture(scope="module")
def trained(topic_lines):
    return sentencepiece_model(topic_lines[:300])


@pytest.mark.parametrize("workers", [1, 2])
def test_pieces_keep_their_white_space_and_get_no_extras(tokenizer, workers, monkeypatch):
    monkeypatch.setattr(subwords, "_CHARACTERS_A_BATCH", 14)
    assert list(map(tokenizer, TEXTS)) == CUT
    documents = [*TEXTS, ["cut", "already"], None, *TEXTS]
    corpus = Corpus(documents, tokenizer=tokenizer, workers=workers)
    assert list(corpus) == [*CUT, ["cut", "already"], [], *CUT]


@pytest.mark.parametrize("workers", [1, 2])
def test_sentencepiece_cuts_as_its_library_does(trained, topic_lines, write, workers):
    library = pytest.importorskip("sentencepiece").SentencePieceProcessor(model_proto=trained)
    lines = [*topic_lines[:50], "", "  t1w1\t世界 <s> ﬁn"]
    tokenizer = SubwordTokenizer(write(trained, "misnamed.json"))
    corpus = Corpus(write("\r\n".join(lines)), tokenizer=tokenizer, workers=workers)
    assert list(corpus) == list(map(library.encode_as_pieces, lines)) == list(map(tokenizer, lines))
    assert tokenizer("t1\ud83dw1") == library.encode_as_pieces("t1\ufffdw1")


def test_lower_case_is_for_the_text_and_stop_words_are_pieces(write):
    tokenizer = SubwordTokenizer(write(tokenizer_json([*PIECES, "?"])))
    corpus = Corpus(["ABC?", ["Ġa"]], tokenizer=tokenizer, lowercase=True, stopwords=["?"])
    assert list(corpus) == [["abc"], ["Ġa"]]
    assert dict(NGramLM().fit(corpus).word_scores("?ABC")).keys() == {"abc", "</s>"}


@pytest.mark.having("fit")
def test_every_model_saves_it_whole(make, trained, topic_lines, write, tmp_path):
    tokenizer = SubwordTokenizer(path := write(trained))
    path.unlink()
    model = make().fit(Corpus(topic_lines[:300], tokenizer=tokenizer))
    model.save(tmp_path / "m.fv")
    expected = inner(model).text_settings.phrases.join(tokenizer("t1w1 é"))
    for twin in (fastvec.load(tmp_path / "m.fv", verify=True), pickle.loads(pickle.dumps(model))):
        assert weights_of(twin) == weights_of(model)
        assert inner(twin).text_settings.tokenize("t1w1 é") == expected


def test_it_is_kept_by_corpora_copies_and_pickles(tokenizer, tmp_path):
    Corpus(TEXTS, tokenizer=tokenizer).save(path := tmp_path / "c.fv")
    model = NGramLM().fit(path)
    assert [word for word, _ in model.word_scores(TEXTS[0])] == [*CUT[0], "</s>"]
    assert list(Corpus(path, tokenizer=tokenizer)) == CUT
    assert answers(copy.deepcopy(model)) == answers(model)
    twin, names = unpickled(pickle.dumps(tokenizer))
    assert (twin(TEXTS[0]), repr(twin)) == (CUT[0], repr(tokenizer))
    assert names == {"fastvec._pickles.restore"}


def test_a_subclass_cuts_its_own_way(write):
    class Backwards(SubwordTokenizer):
        def __call__(self, text):
            return super().__call__(text[::-1])

    assert list(Corpus(["cba"], tokenizer=Backwards(write(tokenizer_json())))) == [["abc"]]


def test_other_cuts_are_noticed(tokenizer, write, tmp_path):
    other = SubwordTokenizer(write(tokenizer_json(PIECES[:-1])))
    model = NGramLM().fit(corpus := Corpus(TEXTS, tokenizer=tokenizer))
    assert model.perplexity(corpus) == model.perplexity(TEXTS)
    for cutting, remedy in [
        ({}, "the model's SubwordTokenizer"),
        ({"tokenizer": other}, "the model's SubwordTokenizer"),
        ({"tokenizer": tokenizer, "lowercase": True}, "lowercase=False"),
    ]:
        with pytest.raises(fastvec.SettingError, match=remedy):
            model.perplexity(Corpus(TEXTS, **cutting))
    with pytest.raises(fastvec.SettingError, match="must share"):
        fastvec.MixtureLM([model, NGramLM().fit(Corpus(TEXTS, tokenizer=other))])
    model.save(tmp_path / "m.fv")
    assert fastvec.load(tmp_path / "m.fv", tokenizer=tokenizer).score("ab") == model.score("ab")
    with pytest.warns(fastvec.FastvecWarning, match="holds another SubwordTokenizer"):
        fastvec.load(tmp_path / "m.fv", tokenizer=other)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"the\nof\n", "neither a tokenizer.json nor"),
        (b"version https://git-lfs.github.com", "LFS"),
        (b'{"model_max_length": 512}', "tokenizer in .*file.txt is damaged"),
        (b"\n\x0e\n\x05<un", "tokenizer in .*file.txt is damaged"),
    ],
)
def test_other_files_are_refused(content, message, tokenizer, trained, write):
    with pytest.raises(fastvec.FormatError, match=message):
        SubwordTokenizer(write(content))


def test_damage_to_a_saved_one_is_refused(tokenizer, tmp_path):
    NGramLM().fit(Corpus(TEXTS, tokenizer=tokenizer)).save(name := str(tmp_path / "m.fv"))
    (file := read_native(name, verify=False)).tensors["text.subwords"][-9] ^= 1
    write_native(name, file)
    with pytest.raises(fastvec.FormatError, match="checksum of its tokenizer"):
        fastvec.load(name)


def test_only_cutting_needs_the_library(tokenizer, tmp_path, monkeypatch):
    (model := NGramLM().fit(Corpus(TEXTS, tokenizer=tokenizer))).save(tmp_path / "m.fv")
    subwords._cutter_of.cache_clear()
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    loaded = fastvec.load(tmp_path / "m.fv")
    assert loaded.score(CUT[0]) == model.score(TEXTS[0])
    with pytest.raises(fastvec.MissingExtraError, match=r"fastvec\[subwords\]"):
        loaded.score(TEXTS[0])


@pytest.mark.filterwarnings("ignore:.*cannot hold how text is cut")
def test_the_flag(trained, topic_lines, cli, write, tmp_path):
    path, text = write(trained, "sp.model"), write("\n".join(topic_lines[:100]))
    expected = NGramLM().fit(Corpus(text, tokenizer=SubwordTokenizer(path))).perplexity(text)
    for output, flags in [("m.fv", []), ("m.arpa", ["--tokenizer", path])]:
        assert cli("train", "ngram", text, "-o", tmp_path / output, "--tokenizer", path)[0] == 0
        _, out, _ = cli("score", tmp_path / output, text, "--json", *flags)
        assert json.loads(out)["perplexity"] == pytest.approx(expected)
    status, _, err = cli("corpus", text, "-o", tmp_path / "c.fv", "--tokenizer", "wrods")
    assert status == 2 and "no file, nor one of whitespace, words" in err
