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
_WAYS: dict[str, dict[str, Any]] = {
    "plain": {},
    "`clean`": _CLEAN,
    '`clean`, `"text"` and `lowercase`': _TEXT,
    "those, `stopwords` and `stem`": _TEXT | {"stopwords": "english", "stem": "english"},
    "those three and `max_df=0.5`": _TEXT | {"max_df": 0.5},
    '`"words"` and `lowercase`': {"tokenizer": "words", "lowercase": True},
    "scikit-learn's `token_pattern`": {"token_pattern": r"(?u)\b\w\w+\b", "lowercase": True},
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


def _seconds(path: Path, threads: int, arguments: dict[str, Any]) -> tuple[float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    fastvec.Corpus(path, workers=threads, **arguments)
    return time.process_time() - cpu, time.perf_counter() - wall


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
        times = [[_seconds(path, threads, way) for way in _WAYS.values()] for _ in range(rounds)]
    best = [[min(each) for each in zip(*way, strict=True)] for way in zip(*times, strict=True)]
    print(f"{megabytes:.0f} MB on {threads} thread(s); the best of {rounds}\n")
    print("| reading | MB a CPU second | of plain, by CPU time | by the clock |\n|---|--:|--:|--:|")
    for name, (cpu, wall) in zip(_WAYS, best, strict=True):
        shares = f"{best[0][0] / cpu:.2f} | {best[0][1] / wall:.2f}"
        print(f"| {name} | {megabytes / cpu:.0f} | {shares} |")


if __name__ == "__main__":
    main()
