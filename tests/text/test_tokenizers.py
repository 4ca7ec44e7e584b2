import pytest

import fastvec
from fastvec import Corpus
from fastvec._base.facade import inner
from fastvec.text.rules import TOKENIZERS
from fastvec.text.tokenizers import Tokenizer

TEXTS = ["Well-Known, the cafe\u0301", "", "a-b well the-end"]


class Hyphens(Tokenizer):
    name = "hyphens"

    def split(self, text, lowercase):
        return self.fold(text, lowercase).split("-")


class Commas(Tokenizer):
    name, takes_pieces = "commas", False

    def split(self, text, lowercase):
        return text.split(", ")


@pytest.mark.parametrize(
    ("tokenizer", "expected"),
    [
        (Hyphens(), [["well", "known,", "cafe\u0301"], [], ["a", "b", "well", "end"]]),
        (Commas(), [["well-known", "the cafe\u0301"], [], ["a-b well the-end"]]),
    ],
    ids=["of pieces", "of documents"],
)
def test_another_tokenizer_cuts_a_corpus_and_later_texts(tokenizer, expected, skipgram, write):
    for source in (TEXTS, write("\n".join(TEXTS))):
        corpus = Corpus(source, tokenizer=tokenizer, lowercase=True, stopwords=["The"])
        assert list(corpus) == expected
    assert list(map(skipgram(min_count=1).fit(corpus).wv.tokenize, TEXTS)) == expected


@pytest.mark.parametrize("name", [*TOKENIZERS, Hyphens.name])
def test_a_listed_tokenizer_survives_saving(name, skipgram, tmp_path, monkeypatch):
    monkeypatch.setitem(TOKENIZERS, Hyphens.name, Hyphens())
    rule, corpus = TOKENIZERS[name], Corpus(TEXTS, tokenizer=name, lowercase=True)
    corpus.save(tmp_path / "c.fv")
    skipgram(min_count=1).fit(tmp_path / "c.fv").save(tmp_path / "m.fv")
    loaded = fastvec.load_vectors(tmp_path / "m.fv")
    assert inner(loaded).text_settings.tokenizer is rule
    assert list(map(loaded.tokenize, TEXTS)) == list(Corpus(tmp_path / "c.fv")) == list(corpus)
