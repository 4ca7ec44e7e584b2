"""The manual's links lead somewhere, and it leaves out no public name."""

import re

import pytest

from tests.manual.pages import PAGES, ROOT


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]


def words_in_code(page):
    blocks_and_spans = re.findall(
        r"^```.*?^```|`[^`]+`", page.read_text(), re.MULTILINE | re.DOTALL
    )
    return set(re.findall(r"\w+", " ".join(blocks_and_spans)))


def test_every_public_name_is_in_the_manual():
    """As code, on a page that also has its class or module as code."""
    pages = list(map(words_in_code, PAGES))
    listed = (ROOT / "tests" / "public_interface.txt").read_text()
    paths = re.findall(r"^fastvec[\w.]*", listed, re.MULTILINE)
    names = [path.split(".")[-2:] for path in paths if re.search(r"\.[a-zA-Z]\w*$", path)]
    assert len(names) > 200
    missing = [".".join(name) for name in names if not any(map(set(name).issubset, pages))]
    assert not missing, " ".join(missing)
