"""`python -m benchmarks.cleaning`: what cleaning and the "text" tokenizer cost in reading."""

import html
import random
import re
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click

import fastvec

_CLEAN = {"clean": ["html", "urls"]}
_TEXT = _CLEAN | {"tokenizer": "text", "lowercase": True}
_SIFTING = {"stopwords": "english", "stem": "english"}
_PATTERN = r"(?u)\b\w\w+\b"
_WAYS: dict[str, dict[str, Any]] = {
    "the defaults": {},
    '`clean=["html", "urls"]`': _CLEAN,
    '`clean`, `tokenizer="text"`, `lowercase`': _TEXT,
    '`clean`, `tokenizer="text"`, `lowercase`, `stopwords`, `stem`': _TEXT | _SIFTING,
    '`clean`, `tokenizer="text"`, `lowercase`, `max_df=0.5`': _TEXT | {"max_df": 0.5},
    '`tokenizer="words"`, `lowercase`': {"tokenizer": "words", "lowercase": True},
    "scikit-learn's `token_pattern`, `lowercase`": {"token_pattern": _PATTERN, "lowercase": True},
}
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,;:!?)])|(?<=\() ")
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")


def as_web_pages(lines: Iterable[str]) -> Iterator[str]:
    """With capitals, marks that touch their words, entities, tags and links, as reviews have."""
    chance = random.Random(0)
    for line in lines:
        parts = []
        for sentence in _SENTENCE_END.split(_SPACE_BEFORE_MARK.sub("", line.strip())):
            text = html.escape(sentence[:1].upper() + sentence[1:], quote=chance.random() < 0.3)
            link = f"https://example.com/title/tt{chance.randrange(10**7)}/?ref_=rev"
            forms = {
                f"{text} ": 60,
                f"{text}<br /><br />": 20,
                text.replace("'", "\u2019") + " ": 12,
                f"<i>{text}</i> ": 4,
                f'<a href="{link}" rel="nofollow">{text}</a> ': 2,
                f"{text} See {link}. ": 2,
            }
            parts += chance.choices(list(forms), list(forms.values()))
        yield "".join(parts) + "\n"


def _cpu_seconds(path: Path, threads: int, arguments: dict[str, Any]) -> float:
    started = time.process_time()
    fastvec.Corpus(path, workers=threads, **arguments)
    return time.process_time() - started


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--as-is", is_flag=True, help="The text has its own HTML, so add none.")
@click.option("--threads", default=2)
@click.option("--rounds", default=5)
def main(corpus: Path, as_is: bool, threads: int, rounds: int) -> None:
    """Dress the lines of CORPUS as web pages, and read them in several ways, in turn."""
    with tempfile.TemporaryDirectory() as folder, corpus.open(encoding="utf-8") as lines:
        path = Path(folder) / "pages.txt"
        with path.open("w", encoding="utf-8") as pages:
            pages.writelines(lines if as_is else as_web_pages(lines))
        megabytes = path.stat().st_size / 1e6
        times = [
            [_cpu_seconds(path, threads, way) for way in _WAYS.values()] for _ in range(rounds)
        ]
    best = [min(way) for way in zip(*times, strict=True)]
    print(f"{megabytes:.0f} MB on {threads} thread(s); the best of {rounds}\n")
    print("| settings | relative speed |\n|---|--:|")
    for name, seconds in zip(_WAYS, best, strict=True):
        print(f"| {name} | {best[0] / seconds:.2f} |")


if __name__ == "__main__":
    main()
