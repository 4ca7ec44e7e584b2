"""Makes pages of README.md and CONTRIBUTING.md, and fits links written for GitHub to the site."""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = {ROOT / "README.md": "index.md", ROOT / "CONTRIBUTING.md": "contributing.md"}
# The site has no lists of files, so a link to this folder leads to its first page.
TARGETS = PAGES | {DOCS / "reference": "reference/text.md"}
LINK = re.compile(r"\[(?P<text>[^\[\]]*)\]\((?P<path>[\w./-]+)(?P<anchor>#[^)]*)?\)")


def on_files(files: Files, config: MkDocsConfig) -> None:
    for source, name in PAGES.items():
        files.append(File.generated(config, name, abs_src_path=str(source)))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    def fitted(link: re.Match[str]) -> str:
        target = (Path(page.file.abs_src_path).parent / link["path"]).resolve()
        if not target.exists():
            return link[0]  # for MkDocs to report
        if target not in TARGETS and not (target.is_relative_to(DOCS) and target.is_file()):
            return link["text"]  # source code and other folders are not on the site
        here = (DOCS / page.file.src_uri).parent
        path = os.path.relpath(DOCS / TARGETS.get(target, target), here)
        return f"[{link['text']}]({Path(path).as_posix()}{link['anchor'] or ''})"

    return LINK.sub(fitted, markdown) if page.file.abs_src_path else markdown
