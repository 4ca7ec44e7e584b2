"""`python -m benchmarks.perplexity`: the language models on the Penn Treebank."""

import math
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.process import run_timed
from benchmarks.tables import print_medians


@click.command(context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--threads", default=2)
def main(data: Path, threads: int) -> None:
    """Train, mix and score the models. DATA is the folder of public sets, which has lm/."""
    train, valid, test = (
        data / "lm" / f"ptb.{part}" for part in ("train.txt.xz", "valid.txt", "test.txt")
    )
    jobs = {
        "`NGramLM(order=5)`": ["ngram", "--order=5"],
        "`NeuralLM(min_count=1)`": ["nnlm", "--min-count=1", f"--validation={valid}"],
    }
    with tempfile.TemporaryDirectory() as folder:
        files = {name: f"{folder}/{job[0]}.fv" for name, job in jobs.items()}
        program = [sys.executable, "-m", "fastvec", "train"]
        costs = {
            name: run_timed([*program, *job, str(train), "-o", files[name], f"--workers={threads}"])
            for name, job in jobs.items()
        }
        import fastvec  # only now, or it would count towards the children's peak memory

        models = {name: fastvec.load(file) for name, file in files.items()}
        models["their mixture"] = fastvec.MixtureLM(models.values()).fit(valid)
        rows = [
            ((name,), (model.perplexity(test), *costs.get(name, (math.nan, math.nan))))
            for name, model in models.items()
        ]
    columns = {"perplexity": ".1f", "seconds to train": ",.0f", "peak MB": ",.0f"}
    print_medians(["model"], columns, rows)


if __name__ == "__main__":
    main()
