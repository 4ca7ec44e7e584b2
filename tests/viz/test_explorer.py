"""The real command, in headless Chromium."""

import http.client
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from fastvec import KeyedVectors
from fastvec.viz._answers import Answers
from tests.viz.browsing import serving, watched

pytestmark = pytest.mark.slow

SCRIPT, IMAGE = "<script>alert(1)</script>", "<img src=x onerror=alert(1)>"
VECTORS = {
    "man": [1, 0, 0, 0], "woman": [0, 1, 0, 0], "king": [1, 0, 1, 0], "queen": [0, 1, 1, 0],
    "Οδός": [0, 0, 0, 1], "δρόμος": [0, 0, 0.1, 1], SCRIPT: [-1, 0, 0, 0], IMAGE: [-1, -0.1, 0, 0],
    "cut\udce4": [0, -1, 0, 0], 12: [0, -1, -0.1, 0], "a&b#c": [0, 0, -1, 0],
}  # fmt: skip


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "v.fv"
    KeyedVectors(VECTORS, np.array(list(VECTORS.values()))).save(path)
    with serving(path) as found:
        yield found


@pytest.fixture
def page(browser, address):
    with watched(browser, address) as page:
        expect(page.locator("#map a")).to_have_count(len(VECTORS))
        yield page


def nearest(page):
    return expect(page.locator("#neighbours a").first)


def test_search_as_you_type_in_greek_without_accents(page):
    page.locator("#query").press_sequentially("οδο")
    expect(page.locator("#suggestions a")).to_have_text(["Οδός"])
    nearest(page).to_have_text("δρόμος")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#query")).to_have_value("Οδός")
    expect(page.locator("#suggestions a")).to_have_count(0)


def test_a_whole_word_comes_before_longer_ones():
    wv = KeyedVectors([*(f"pro{n}" for n in range(20)), "pro", "red wine"], np.eye(22))
    for typed, first in [("pro", "pro"), ("red w", "red wine")]:
        assert Answers(wv).complete(typed)["words"][0]["text"] == first


def test_the_map_is_clickable_and_back_goes_back(page):
    for clicked, neighbour in [("cut\\udce4", "12"), ("a&b#c", "12"), ("man", "king")]:
        page.locator("#map").get_by_text(clicked, exact=True).click()
        expect(page.locator("#map .chosen")).to_have_text(clicked)
        nearest(page).to_have_text(neighbour)
    page.go_back()
    expect(page.locator("#heading")).to_have_text("Neighbours of a&b#c")


def test_analogies_and_unknown_words(page):
    for name, word in zip("abc", ["man", "King", "woman"], strict=True):
        page.fill(f"[name={name}]", word)
    page.keyboard.press("Enter")
    expect(page.locator("#answers a").first).to_have_text("queen")
    page.fill("#query", "kign")
    expect(page.locator("#message")).to_contain_text("did you mean 'king'")


def test_markup_in_keys_and_queries_stays_text(page):
    page.fill("#query", "<scr")
    expect(page.locator("#heading")).to_have_text(f"Neighbours of {SCRIPT}")
    nearest(page).to_have_text(IMAGE)
    page.fill("#query", "<b>x</b>")
    expect(page.locator("#message")).to_contain_text("<b>x</b>")
    expect(page.locator("body script, body img, body b")).to_have_count(0)


@pytest.mark.parametrize(("host", "status"), [("localhost", 200), ("elsewhere.invalid", 400)])
def test_only_requests_addressed_to_this_computer_are_answered(address, host, status):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", "/api/overview", headers={"Host": host})
    assert connection.getresponse().status == status
    connection.close()


def test_a_port_in_use(address, cli, wv, tmp_path):
    wv.save(tmp_path / "v.fv")
    status, _, errors = cli("explore", tmp_path / "v.fv", "--port", urlsplit(address).port)
    assert status == 1 and "cannot listen on port" in errors
