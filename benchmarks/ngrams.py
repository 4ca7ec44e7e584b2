"""`python -m benchmarks.ngrams`: building an n-gram model, beside KenLM."""

import sys
import tempfile
from pathlib import Path

import click

from benchmarks.process import run_timed
from benchmarks.tables import Row, print_medians

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=_FILE)
@click.argument("lmplz", type=_FILE)
@click.option("--order", default=5)
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def main(corpus: Path, lmplz: Path, order: int, threads: int, rounds: int) -> None:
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


if __name__ == "__main__":
    main()
