import csv
import html
import random
from html.entities import html5

import pytest

import fastvec
from fastvec import Corpus
from fastvec.text import blocks
from fastvec.text.settings import TextSettings
from fastvec.text.shards import deal_files
from tests.text.cleaning_reference import without_html, without_urls

BOTH = ["html", "urls"]
PARTS = """< > </ /> <a <b> </b> <br <BR/> <p> <script> </script> <style </STYLE > <!-- --> <! <?x
<![CDATA[ <unk> = " ' =" =' href nowrap x 3 & &amp &amp; &lt; &# &#x &#10; &#146; &eacute; &nGt; ; /
http:// HTTPS:// ftp:// www. . , : ) - é 好 ’ « don't"""


def messy_texts(count, spaces=" \t"):
    chance, parts = random.Random(0), [*PARTS.split(), *spaces * 6]
    return ["".join(chance.choices(parts, k=chance.randrange(25))) for _ in range(count)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("great.<br /><br />The end", "great. The end"),
        ("<a href=\"x.html\" title='1 > 0'>a link</a>s", "a link s"),
        ("<P ALIGN=center>one<hr noshade>two</P >", "one two"),
        ("<b>un</b>told H<sub>2</sub>O", "untold H2O"),
        ("a<!-- <p> hidden -->b<!DOCTYPE html><?xml version='1'?>c", "a b c"),
        ("a<script src=x>if (a<b) f('</p>')</SCRIPT>b<style>p {}</style>c", "a b c"),
        ("add a <script> tag <!-- here", "add a tag <!-- here"),
        ("caf&eacute;&nbsp;&amp; it&#39;s &#x41;&#146; &lt;b&gt;", "café & it's A’ <b>"),
        ("one&#10;line&NewLine;only", "one line only"),
        ("see http://a.com/x?y=1&amp;z=2, or (WWW.b.org).", "see , or ( )."),
        ("见https://de.wikipedia.org/wiki/Köln很好", "见 很好"),
    ],
)
def test_what_is_taken_out(text, words):
    assert list(Corpus([text], clean=BOTH)) == [words.split()]


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "I <3 it >_<",
        "if a<b and c>d",
        "if a<b and c=d then e>f",
        "<ann@example.com> <unk> AT&T this&not &nothing;",
        "awww.so cute, 10:30 http",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert list(Corpus([text], clean=BOTH)) == [text.split()]


def test_it_equals_the_reference():
    by_html, by_urls, both = (TextSettings.of(clean=each) for each in (*BOTH, BOTH[::-1]))
    for text in messy_texts(2500, " \t\n\r\0"):
        assert by_html.cleaned(text) == without_html(text), text
        assert by_urls.cleaned(text) == without_urls(text), text
        assert both.cleaned(text) == without_urls(without_html(text)), text


def test_every_entity_is_known():
    text = " ".join(f"&{name}" for name in html5 if name.endswith(";"))
    assert TextSettings.of(clean="html").cleaned(text).split() == html.unescape(text).split()
    assert TextSettings.of(clean="html").cleaned("&nGt;" * 999) == html5["nGt;"] * 999


@pytest.mark.parametrize("unit", ["<!--", "<script>", '<a ="<a "="', "<a ", "&", "www.", "<!a"])
def test_what_is_never_closed_is_not_searched_again_and_again(unit):
    """In quadratic time these would not end."""
    (tokens,) = Corpus([unit * 300_000 + " end"], clean=BOTH)
    assert tokens[-1] == "end"


@pytest.mark.parametrize(
    "cutting",
    [{}, {"tokenizer": "text"}, {"tokenizer": str.split}, {"token_pattern": r"\w+ \w+|\w"}],
)
@pytest.mark.parametrize(("block", "workers"), [(7, 1), (64, 3), (1 << 20, 2)])
def test_all_sources_blocks_and_threads_agree(cutting, block, workers, write, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    texts = [*messy_texts(150), "<b>", "", "<b>"]
    expected = list(Corpus([without_urls(without_html(text)) for text in texts], **cutting))
    cutting = cutting | {"clean": BOTH}
    with open(table := write("", "t.csv"), "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    files = [
        write(end.join(texts).encode(), f"{n}.txt") for n, end in enumerate(["\n", "\r\n", "\r"])
    ]
    for source in (texts, *files, table):
        layout = {"column": "text", "delimiter": ","} if source is table else {}
        assert list(Corpus(source, workers=workers, **layout, **cutting)) == expected
    assert list(map(TextSettings.of(**cutting).tokenize, texts)) == expected


def test_markup_spans_the_lines_of_a_text_but_never_documents(write):
    text = "a<p\nid=1>b<!--\r\nc-->d"
    assert list(Corpus([text], clean="html")) == [["a", "b", "d"]]
    assert TextSettings.of(clean="html").tokenize(text) == ["a", "b", "d"]
    assert list(Corpus(write(text.encode()), clean="html")) == list(
        map(str.split, text.splitlines())
    )
    assert list(Corpus(write(b"a\r<b>\nc"), clean="html")) == [["a"], [], ["c"]]


def test_shards_keep_a_long_line_whole(write, monkeypatch):
    monkeypatch.setattr("fastvec.text.shards._LONGEST_LINE", 50)
    path = write('<a href="x" id="y">word</a> ' * 500)
    assert deal_files(path, 2, True) and deal_files(path, 2, True, keeps_lines=True) is None


def test_bad_input_is_named(write, monkeypatch):
    with pytest.raises(fastvec.SettingError, match="clean must be one of 'html', 'urls'"):
        Corpus(["a"], clean=["html", "emails"])
    with pytest.raises(fastvec.CorpusError, match="line 2"):
        Corpus(write(b"<p>a</p>\n<p>caf\xe9</p>\n"), clean="html")
    monkeypatch.setattr(blocks, "MAX_LINE_BYTES", 10)
    with pytest.raises(fastvec.CorpusError, match="too long for clean="):
        Corpus(write("a b " * 10), clean="html")
