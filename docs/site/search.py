"""Ranks the search's results: a guide comes first, and measurements last."""

from mkdocs.structure.pages import Page

BOOSTS = {"guides/": 2, "benchmarks": 0.3, "architecture": 0.3}


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    for start, boost in BOOSTS.items():
        if page.file.src_uri.startswith(start):
            page.meta["search"] = {"boost": boost}
    return markdown
