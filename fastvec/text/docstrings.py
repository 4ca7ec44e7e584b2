"""A corpus that every installation has: the docstrings of Python, NumPy and SciPy."""

import importlib.util
import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_SKIPPED_FOLDERS = {"test", "tests", "idle_test", "site-packages", "dist-packages"}
# A pattern finds them far sooner than parsing each module would.
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_PROSE = re.compile(r"[A-Za-z]+,? [a-z]+,? [a-z]+")


def docstring_paragraphs() -> Iterator[str]:
    """Yield each distinct paragraph of prose, leaving out examples and tables of numbers."""
    seen = set()
    for path in _source_files():
        for docstring in _DOCSTRING.findall(path.read_text("utf-8", "replace")):
            for paragraph in re.split(r"\n\s*\n", docstring):
                if ">>>" not in paragraph and _PROSE.search(paragraph) and paragraph not in seen:
                    seen.add(paragraph)
                    yield paragraph


def _source_files() -> Iterator[Path]:
    roots = [Path(sysconfig.get_path("stdlib"))]
    for package in ("numpy", "scipy"):
        spec = importlib.util.find_spec(package)
        if spec and spec.origin:
            roots.append(Path(spec.origin).parent)
    for root in roots:
        for path in sorted(root.rglob("*.py")):
            if _SKIPPED_FOLDERS.isdisjoint(path.relative_to(root).parts):
                yield path
