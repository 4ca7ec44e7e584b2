import random

import pytest

from fastvec import Corpus
from fastvec.text.settings import TextSettings

CASES = {
    "Don't, don’t: 'tis the dogs' o'clock ‘quote’": "don't don't tis the dogs o'clock quote",
    "3.14, 1,000.50 at 10:30.": "3.14 1,000.50 at 10:30",
    "In 1999, 5. v2.0 $7 1990's": "in 1999 5 v2.0 7 1990's",
    "end.Next a,b x:y wait...what it's.a": "end next a b x y wait what it's a",
    "The U.S.A., e.g. here": "the u.s.a e.g here",
    "well-known—so e\xadmail new_york and/or": "well known so email new_york and or",
    "_The caveman's valentine_, (_Babe_'s) _a_b_ ____ _": "the caveman's valentine babe's a_b",
    "__init__ __label__spam a__b": "__init__ __label__spam a__b",
    "我爱Python，カメラ・です。2024年": "我 爱 python カ メ ラ で す 2024 年",
    "ｶﾞか\u3099 Ａ１ 한국어 좋다": "ガ が a1 한국어 좋다",
    "Cafe\u0301 CAFÉ हिन्दी می\u200cخواهم \u0301a !\u0301": "café café हिन्दी می\u200cخواهم a",
    "ΟΔΟΣ.ΚΑΙ İyi": "οδος και iyi",
    "wow😍😍 👍🏽 👩\u200d👩\u200d👧": "wow 😍 😍 👍🏽 👩\u200d👩\u200d👧",
    "🇫🇷🇩🇪 ❤\ufe0f ❤ © →": "🇫🇷 🇩🇪 ❤ ❤",
    "😍's 好's a\xa0b \ufeffc \ud800": "😍 s 好 s a b c",
    "<s> <unk> </s> <unk>s": "<s> <unk> </s> unk s",
}


@pytest.mark.parametrize(("text", "tokens"), CASES.items(), ids=range(len(CASES)))
def test_the_rule(text, tokens):
    assert list(Corpus([text], tokenizer="text", lowercase=True)) == [tokens.split()]
    assert TextSettings.of("text", True).tokenize(text) == tokens.split()


@pytest.mark.parametrize("lowercase", [False, True])
def test_many_pieces_are_cut_as_each_is_and_tokens_are_final(lowercase):
    chance, letters = random.Random(0), "aBΣé1٣_'’.,:-  \u0301\u200d\xad\ufe0f好かｶﾞ😍🏽🇫\xa0\x1c"
    texts = ["".join(chance.choices(letters, k=12)) for _ in range(2000)]
    settings = TextSettings.of("text", lowercase)
    expected = [
        [t for piece in text.split(" ") for t in settings.split_piece(piece)] for text in texts
    ]
    corpus = Corpus(texts, tokenizer="text", lowercase=lowercase)
    assert list(corpus) == list(map(settings.tokenize, texts)) == expected
    assert all(settings.keep_token(word) == [word] for word in corpus.vocabulary)


def test_stop_words_match_either_apostrophe_and_go_whole():
    def kept(stopwords):
        text = "I don’t know, peut-être peut"
        return next(iter(Corpus([text], tokenizer="text", lowercase=True, stopwords=stopwords)))

    assert kept("english") == ["know", "peut", "être", "peut"]
    assert kept(["Don’t", "peut-être"]) == ["i", "know", "peut"]
