"""`python -m benchmarks.classifier`: classifiers beside builds of fastText's Python module.

Those builds have one name, so each needs an environment of its own. Every run is a new process.
"""

import json
import lzma
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.tables import Row, print_medians

Tools = dict[str, tuple[str, str]]  # each one's Python, and the module that it imports

_SETS = {
    "TREC": "classification/trec-{}.tsv.xz",
    "cooking": "classification/cooking-{}.tsv.xz",
    "SST-2": "documents/sst2.{}.txt",
    "R8": "documents/r8-{}.tsv.xz",
    "UDHR": "classification/udhr-{}.tsv.xz",
}
_TRAINING: list[tuple[str, dict[str, Any]]] = [
    ("cooking", {"lr": 1.0, "epoch": 25, "wordNgrams": 2}),
    ("UDHR", {"lr": 1.0, "epoch": 25, "minn": 2, "maxn": 4, "dim": 64}),
    *((name, {}) for name in ("TREC", "cooking", "SST-2", "R8")),
]
_TEXTS = {
    "SciFact": ["retrieval/scifact-docs.tsv.xz"],
    "UDHR": [_SETS["UDHR"].format(part) for part in ("train", "test")],
    "cooking": [_SETS["cooking"].format(part) for part in ("train", "test")],
}
# The texts, whether they go in one call, and how many labels are asked for.
_PREDICTING = [
    ("SciFact", True, 1),
    ("UDHR", True, 1),
    ("SciFact", False, 1),
    ("SciFact", False, -1),
    ("cooking", False, 1),
]


def _rows(path: Path) -> list[list[str]]:
    is_packed = path.suffix == ".xz"
    text = (lzma.decompress(path.read_bytes()) if is_packed else path.read_bytes()).decode()
    lines = text.rstrip("\n").split("\n")
    return [line.split("\t") if is_packed else line.split(" ", 1) for line in lines]


def _labelled_file(data: Path, name: str, part: str, folder: Path) -> str:
    """TREC has its six coarse labels, and cooking is prepared as in fastText's tutorial."""
    with open(path := folder / f"{name}.{part}", "w", encoding="utf-8") as file:
        for labels, *_, text in _rows(data / _SETS[name].format(part)):
            labels = labels.partition(":")[0] if name == "TREC" else labels
            text = re.sub(r"[.!?,'/()]", r" \g<0> ", text).lower() if name == "cooking" else text
            print(*(f"__label__{label}" for label in labels.split()), text, file=file)
    return str(path)


def _run(tool: tuple[str, str], *arguments: Any) -> Any:
    job = Path(__file__).with_name("classifier_job.py")
    command = [tool[0], "-P", str(job), json.dumps([tool[1], *arguments])]
    return json.loads(subprocess.check_output(command))


def _predicting(tools: Tools, data: Path, lid: str, rounds: int, folder: Path) -> Iterator[Row]:
    for name, is_batch, k in _PREDICTING:
        texts = [row[-1] for file in _TEXTS[name] for row in _rows(data / file)]
        n_bytes = (path := folder / "texts.txt").write_bytes("\n".join([*texts, ""]).encode())
        job = f"{name}, {'one batch' if is_batch else 'a text a call'}{', all labels' * (k < 0)}"
        for _ in range(rounds):
            runs = {t: _run(tools[t], "predict", lid, str(path), is_batch, k) for t in tools}
            theirs = list(runs.values())[-1][1]
            for tool, (seconds, best) in runs.items():
                same = sum(a == b for a, b in zip(best, theirs, strict=True)) / len(texts)
                yield (job, tool), (n_bytes / seconds / 1e6, 1e6 * seconds / len(texts), same)


def _training(tools: Tools, data: Path, threads: int, rounds: int, folder: Path) -> Iterator[Row]:
    for (name, settings), seed, tool in product(_TRAINING, range(1, rounds + 1), tools):
        files = (_labelled_file(data, name, part, folder) for part in ("train", "test"))
        job = name + "".join(f", {key} {value}" for key, value in settings.items())
        yield (
            (job, tool),
            _run(tools[tool], "train", *files, settings | {"thread": threads, "seed": seed}),
        )


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--peer", "peers", multiple=True, metavar="NAME=PYTHON", help="One that has fasttext."
)
@click.option("--lid", metavar="FILE", help="Time prediction with lid.176.ftz, and not training.")
@click.option("--threads", default=2, help="For training. Prediction has one.")
@click.option("--rounds", default=3)
def main(data: Path, peers: list[str], lid: str | None, threads: int, rounds: int) -> None:
    """Time each tool in turn on the public sets in the folder DATA."""
    tools = {"fastvec": (sys.executable, "fastvec")}
    if lid:
        tools["adapter"] = sys.executable, "fastvec.integrations.fasttext"
    tools |= {name: (python, "fasttext") for name, _, python in (p.partition("=") for p in peers)}
    with TemporaryDirectory() as folder:
        if lid:
            columns = {"MB/s": ".1f", "µs a text": ".1f", "same best label": ".2%"}
            rows = _predicting(tools, data, lid, rounds, Path(folder))
        else:
            columns = {"seconds": ".2f", "precision at 1": ".3f"}
            rows = _training(tools, data, threads, rounds, Path(folder))
        print_medians(["job", "tool"], columns, rows)


if __name__ == "__main__":
    main()
