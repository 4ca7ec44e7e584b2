"""`python -m benchmarks.ngrams`: building and querying an n-gram model, beside KenLM."""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.process import run_timed
from benchmarks.tables import Row, print_medians, timed

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure n-gram models."""


@main.command()
@click.argument("corpus", type=_FILE)
@click.argument("lmplz", type=_FILE)
@click.option("--order", default=5)
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def build(corpus: Path, lmplz: Path, order: int, threads: int, rounds: int) -> None:
    """From text to an ARPA file, whole process. LMPLZ is KenLM's program, which gets 2 GB."""
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "model.arpa")
        ours = [sys.executable, "-m", "fastvec", "train", "ngram", corpus, "-o", output]
        theirs = [lmplz, "-S", "2G", "-T", folder, "--text", corpus, "--arpa", output]
        commands = {"fastvec": [*ours, f"--workers={threads}"], "lmplz": theirs}
        for tool, command in list(commands.items()) * rounds:
            cost = run_timed([*map(str, command), f"--order={order}"])
            with output.open("rb") as file:
                n_ngrams = sum(
                    int(line.split(b"=")[1]) for line in file.readlines(999)[1 : order + 1]
                )
            output.unlink()
            rows.append(((tool,), (*cost, n_ngrams)))
    print_medians(["tool"], {"seconds": ".1f", "peak MB": ",.0f", "n-grams": ",.0f"}, rows)


@main.command()
@click.argument("arpa", type=_FILE)
@click.argument("texts", type=_FILE, nargs=-1, required=True)
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def score(arpa: Path, texts: list[Path], threads: int, rounds: int) -> None:
    """Score a list of each file's lines, with the model already loaded. Needs the kenlm module."""
    import kenlm

    import fastvec

    ours, theirs = fastvec.load(arpa), kenlm.Model(str(arpa))
    ours.workers = threads
    scorers = {"fastvec": ours.score_batch, "kenlm": lambda lines: list(map(theirs.score, lines))}
    rows: list[Row] = []
    for path in texts:
        lines = path.read_text("utf-8").splitlines()
        n_words = sum(len(line.split()) for line in lines)
        for tool, scorer in list(scorers.items()) * rounds:
            scores, seconds = timed(scorer, lines)
            rows.append(((path.name, tool), (n_words / seconds, sum(scores) / len(lines))))
    print_medians(["text", "tool"], {"words a second": ",.0f", "mean score": ".4f"}, rows)


if __name__ == "__main__":
    main()
