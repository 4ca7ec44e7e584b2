"""The manual's pages, and the examples on them.

An example is a `python` or `sh` block. A `text` block titled "Output" straight after it shows what
it prints. A block with any other title is a file of that name, which the reader saves.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
EXAMPLE = re.compile(
    r'^```(?:(?P<language>python|sh)|\w+ title="(?!Output")(?P<file>[^"]+)")\n(?P<code>.*?)^```\n'
    r'(?:\n```text title="Output"\n(?P<output>.*?)^```\n)?',
    re.MULTILINE | re.DOTALL,
)


def examples(page):
    return list(EXAMPLE.finditer(page.read_text()))
