"""`python -m benchmarks.classifier`: classifiers beside builds of fastText's Python module.

Those builds have one name, so each needs an environment of its own. Every run is a new process.
"""

import json
import lzma
import math
import re
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.tables import Row, print_medians

Tools = dict[str, tuple[str, str]]  # each one's Python, and the module that it imports

_OURS = {"fastvec": (sys.executable, "fastvec")}
_ADAPTER = {"adapter": (sys.executable, "fastvec.integrations.fasttext")}
_SETS = {
    "TREC": "classification/trec-{}.tsv.xz",
    "cooking": "classification/cooking-{}.tsv.xz",
    "SST-2": "documents/sst2.{}.txt",
    "R8": "documents/r8-{}.tsv.xz",
    "UDHR": "classification/udhr-{}.tsv.xz",
}
_TUNED = {"lr": 1.0, "epoch": 25}
_TRAINING: dict[str, tuple[str, dict[str, Any]]] = {
    "cooking: rate 1, 25 epochs, word pairs": ("cooking", _TUNED | {"wordNgrams": 2}),
    "UDHR: rate 1, 25 epochs, n-grams of 2 to 4 characters, 64 dimensions": (
        "UDHR",
        _TUNED | {"minn": 2, "maxn": 4, "dim": 64},
    ),
    **{name: (name, {}) for name in ("TREC", "cooking", "SST-2", "R8")},
}
_TEXTS = {
    "SciFact": ["retrieval/scifact-docs.tsv.xz"],
    "UDHR": [_SETS["UDHR"].format(part) for part in ("train", "test")],
    "cooking": [_SETS["cooking"].format(part) for part in ("train", "test")],
}
# The texts, whether they go in one call, and how many labels are asked for.
_PREDICTING = {
    "SciFact's abstracts, in one batch": ("SciFact", True, 1),
    "UDHR's paragraphs, in one batch": ("UDHR", True, 1),
    "SciFact's abstracts, one a call": ("SciFact", False, 1),
    "SciFact's abstracts, one a call, all labels": ("SciFact", False, -1),
    "cooking's titles, one a call": ("cooking", False, 1),
}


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


def _medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def _print_predicting(peers: Tools, data: Path, lid: str, rounds: int, folder: Path) -> None:
    tools, n_differing = _OURS | _ADAPTER | peers, 0
    rows: list[Row] = []
    for job, (name, is_batch, k) in _PREDICTING.items():
        texts = [row[-1] for file in _TEXTS[name] for row in _rows(data / file)]
        n_bytes = (path := folder / "texts.txt").write_bytes("\n".join([*texts, ""]).encode())
        runs = [
            [_run(tool, "predict", lid, str(path), is_batch, k) for tool in tools.values()]
            for _ in range(rounds)
        ]
        answers = zip(*(best for each in runs for _, best in each), strict=True)
        n_differing += sum(len(set(labels)) > 1 for labels in answers)
        speeds = _medians([[n_bytes / seconds / 1e6 for seconds, _ in each] for each in runs])
        fastest_peer = max(speeds[2:], default=math.nan)
        rows.append(((job,), [*speeds, *(ours / fastest_peer for ours in speeds[:2])]))
    columns = dict.fromkeys([*tools, "fastvec's ratio", "adapter's ratio"], ".1f")
    print_medians(["job, in MB a second"], columns, rows)
    print(f"\nThe tools differ on the best label of {n_differing:,} texts.")


def _print_training(peers: Tools, data: Path, threads: int, rounds: int, folder: Path) -> None:
    tools, lowest_ratios = _OURS | peers, []
    times: list[Row] = []
    scores: list[Row] = []
    for job, (name, settings) in _TRAINING.items():
        files = [_labelled_file(data, name, part, folder) for part in ("train", "test")]
        seeded = (settings | {"thread": threads, "seed": seed} for seed in range(1, rounds + 1))
        runs = [[_run(tool, "train", *files, each) for tool in tools.values()] for each in seeded]
        seconds = _medians([[seconds for seconds, _ in each] for each in runs])
        times.append(((job,), [*seconds, min(seconds[1:], default=math.nan) / seconds[0]]))
        best_run = min((seconds for each in runs for seconds, _ in each[1:]), default=math.nan)
        lowest_ratios.append(f"{best_run / seconds[0]:.1f}")
        scores += [((job,), [score for _, score in each]) for each in runs]
    print_medians(["job, in seconds"], dict.fromkeys(tools, ".2f") | {"ratio": ".1f"}, times)
    print(f"\nAgainst the peers' best single runs, the ratios are {', '.join(lowest_ratios)}.\n")
    print_medians(["job, by precision at 1"], dict.fromkeys(tools, ".3f"), scores)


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
    theirs = {name: (python, "fasttext") for name, _, python in (p.partition("=") for p in peers)}
    with TemporaryDirectory() as folder:
        if lid:
            _print_predicting(theirs, data, lid, rounds, Path(folder))
        else:
            _print_training(theirs, data, threads, rounds, Path(folder))


if __name__ == "__main__":
    main()
