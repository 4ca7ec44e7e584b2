"""Documents and topics: the answers, and then the page in headless Chromium."""

import csv

import pandas as pd
import pytest
from playwright.sync_api import expect

import fastvec
from fastvec.errors import SettingError
from fastvec.viz._document_answers import DocumentAnswers
from fastvec.viz._explorer import application
from fastvec.viz._texts import excerpt, marked, pattern_of, texts_by_key
from tests.viz.browsing import serving, watched

MARKUP = "<img/src=x/onerror=alert(1)>"
TEXTS = [f"goal {MARKUP}\nmatch, goal", "", *["Goal match cup"] * 9, *["oil price barrel"] * 4]


def text_of(answer):
    return "".join(answer["parts"])


@pytest.mark.having("search")
def test_every_model_that_searches_shows_its_own_results(make, topic_lines):
    model = make().fit(lines := topic_lines[:200])
    answers = DocumentAnswers(model, lines)
    found = answers.search("t3w1 t3w2")["documents"]
    assert [(each["row"], each["score"]) for each in found] == list(model.search("t3w1 t3w2", 20))
    assert [text_of(each) for each in found] == [lines[each["row"]] for each in found]
    opened = answers.document("7", lines[7][:4])
    assert text_of(opened) == lines[7] and len(opened["documents"]) == 10
    assert 7 not in [each["row"] for each in opened["documents"]]
    assert "known word" in answers.search("zzz")["note"]
    assert "/api/search" in [route.path for route in application(model).routes]


def test_a_signed_topic_has_documents_at_both_ends():
    class Signed(fastvec.LSI):
        def topics(self, topn):
            return [[("c", 1.0)], [("a", 0.7), ("b", -0.7)]]

    model = Signed(n_topics=2, weighting="count").fit(["a c", "b c", "a c c", "b c c", ""])
    topic = DocumentAnswers(model, None).topic("1")
    ends = [[each["row"] for each in topic[end]] for end in ("documents", "opposite")]
    assert sorted(ends) == [[0, 2], [1, 3]] and topic["name"] == "a, \N{MINUS SIGN}b"


def test_texts_go_by_position_or_by_tag(write):
    for corpus in ["a b", None], pd.Series(["a b", None], [1, 0]), write("a b\r\n\r\n"):
        assert texts_by_key(corpus, [0, 1])[0] == "a b"
    assert texts_by_key(fastvec.Corpus(["a b", "c"]), [0, 1])[1] == ["c"]
    assert texts_by_key(pd.Series({"y": "b", "x": "a"}), ["x", "y"])["x"] == "a"
    for corpus, keys, message in [
        (["a"], [0, 1], "2 documents, but the corpus has 1"),
        (["a", "b"], [1, 0], "dict of tags"),
        ({"z": "a"}, ["x"], "none of the documents' tags"),
        (pd.DataFrame({"text": ["a"]}), [0], "not DataFrame"),
    ]:
        with pytest.raises(SettingError, match=message):
            texts_by_key(corpus, keys)


def test_an_excerpt_has_the_opening_and_the_best_passage():
    words = pattern_of(["oil", "c++"])
    text = "Title " + "toil " * 50 + "oil " + "word " * 50 + "Oil and C++ " + "word " * 50
    parts = marked(excerpt(text, words), words)
    assert parts[0].startswith("Title") and parts[1::2] == ["Oil", "C++"]
    assert len("".join(parts)) < 270


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("the pony", ["Ponies"]),
        ("special effects", ["special effects"]),
        ("好看电影", ["电", "影"]),
    ],
)
def test_words_are_marked_as_the_model_reads_them(query, marks):
    texts = ["Ponies<br />don&#39;t need the special effects 我爱电影院", "other"]
    rules = {"clean": "html", "lowercase": True, "stopwords": "english", "stem": "english"}
    phrases = fastvec.Phrases(threshold=1).fit(
        fastvec.Corpus(["special effects"] * 9, tokenizer="text", **rules)
    )
    answers = DocumentAnswers(fastvec.BM25().fit(phrases.transform(texts)), texts)
    for shown in answers.search(query)["documents"][0], answers.document("0", query):
        assert " ".join(shown["parts"][1::2]) == " ".join(marks)
        assert text_of(shown).startswith("Ponies don't need")


def test_refusals_of_the_command(wv, cli, write, tmp_path):
    wv.save(vectors := tmp_path / "v.fv")
    fastvec.LSI(n_topics=2).fit(TEXTS).save(lsi := tmp_path / "lsi.fv")
    for arguments, message in [
        ((vectors, "--corpus", write("a")), "searches documents"),
        ((lsi, "--corpus", write("a")), "15 documents, but the corpus has 1"),
        ((lsi, "--corpus", write("a"), "--documents"), "without --corpus"),
        ((lsi, "--column=text"), "is for --corpus"),
    ]:
        status, _, errors = cli("explore", *arguments, "--no-browser")
        assert status and message in errors


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    with open(table := folder / "news.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(TEXTS)])
    model = fastvec.LDA(n_topics=2, min_count=1, workers=1)
    model.fit(fastvec.Corpus(table, column="text", lowercase=True)).save(folder / "lda.fv")
    with serving(folder / "lda.fv", "--corpus", table, "--column", "text") as found:
        yield found


@pytest.fixture
def page(browser, address):
    with watched(browser, address) as page:
        yield page


@pytest.mark.slow
def test_from_a_topic_to_its_documents_and_words_and_back(page):
    expect(page.locator("#facts")).to_contain_text("LDA: 15 documents")
    expect(page.locator("#topic-words a").first).to_have_text("goal")
    page.locator("#topics a").last.click()
    expect(page.locator("#topic-documents p").first).to_have_text("oil price barrel")
    expect(page.locator("#opposite")).to_be_hidden()
    page.locator("#topic-documents a").first.click()
    expect(page.locator("#text")).to_have_text("oil price barrel")
    page.locator("#document-topics a").first.click()
    page.locator("#topic-words").get_by_text("oil").click()
    expect(page.locator("#heading")).to_have_text("Neighbours of oil")
    expect(page.locator("#map .chosen")).to_be_visible()
    page.go_back()
    expect(page.locator("#topic-words")).to_be_visible()


@pytest.mark.slow
def test_search_as_you_type_and_markup_stays_text(page):
    page.locator("#views").get_by_text("Documents").click()
    expect(page.locator("#document-query")).to_be_focused()
    page.keyboard.type("goal <b>&")
    expect(page.locator("#found li")).to_have_count(14)
    page.locator("#found").get_by_text("Document 0", exact=True).click()
    expect(page.locator("#text")).to_have_text(TEXTS[0])
    expect(page.locator("#text mark")).to_have_text(["goal", "goal"])
    expect(page.locator("body img")).to_have_count(0)
    page.reload()
    expect(page.locator("#document-query")).to_have_value("goal <b>&")
    page.fill("#document-query", "zzz")
    expect(page.locator("#search-message")).to_contain_text("no known word")
    expect(page.locator("#reader")).to_be_hidden()


@pytest.mark.slow
def test_the_addresses_of_words_still_open_words(page, address):
    page.goto(address + "#text=oil")
    expect(page.locator("#heading")).to_have_text("Neighbours of oil")
    page.goto(address + "#document=99")
    expect(page.locator("#document-heading")).to_have_text("there is no document '99'")


@pytest.mark.slow
def test_tagged_documents(browser, write, tmp_path):
    model = fastvec.Doc2Vec(vector_size=4, min_count=1, sample=0, workers=1)
    model.fit(["a b a", "c d c"], tags=[MARKUP, "y"]).save(path := tmp_path / "d.fv")
    texts, tags = write("a b a\nc d c\n", "texts.txt"), write(f"{MARKUP}\ny\n", "tags.txt")
    with serving(path, "--corpus", texts, "--tags", tags) as found, watched(browser, found) as page:
        expect(page.locator("#views a")).to_have_text(["Documents", "Words"])
        page.fill("#document-query", "a")
        expect(page.locator("#found li", has_text=MARKUP).locator("p")).to_have_text("a b a")
