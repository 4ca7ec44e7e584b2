"""`python -m benchmarks.lda`: LDA beside tomotopy's, with the same fixed priors."""

import json
import sys
import tempfile
from itertools import product
from pathlib import Path

import click

from benchmarks.process import run_timed
from benchmarks.tables import print_medians

# Each leaves `seconds`, of training from tokens in memory, and `reached`, the log-likelihood.
_PROGRAMS = {
    "fastvec": """
import scipy.special
from fastvec import LDA, Corpus
corpus, started = Corpus(corpus), time.perf_counter()
model = LDA(n_topics=topics, epochs=epochs, min_count=1, workers=threads, seed=seed,
            document_prior=0.1, word_prior=0.01).fit(corpus)
seconds, reached = time.perf_counter() - started, model.log_likelihood
""",
    "tomotopy": """
import tomotopy
model = tomotopy.LDAModel(k=topics, alpha=0.1, eta=0.01, seed=seed)
model.optim_interval = 0
for line in open(corpus, encoding="utf-8"):
    model.add_doc(line.split())
started = time.perf_counter()
model.train(epochs, workers=threads)
seconds, reached = time.perf_counter() - started, model.ll_per_word
""",
}
_BEFORE = """import json, sys, time
corpus, topics, epochs, threads, seed, output = json.loads(sys.argv[1])"""
_AFTER = "json.dump([seconds, reached], open(output, 'w'))"


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
@click.option("--topics", multiple=True, default=[20, 200])
@click.option("--epochs", default=100)
@click.option("--threads", default=2)
@click.option("--rounds", default=3)
def main(corpus: str, topics: list[int], epochs: int, threads: int, rounds: int) -> None:
    """Time both on CORPUS, a plain text file. The log-likelihood is in nats a token."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "result.json")
        for k, seed, tool in product(topics, range(1, rounds + 1), _PROGRAMS):
            arguments = json.dumps([corpus, k, epochs, threads, seed, str(output)])
            _, peak = run_timed(
                [sys.executable, "-c", _BEFORE + _PROGRAMS[tool] + _AFTER, arguments]
            )
            rows.append(((k, tool), (*json.loads(output.read_text()), peak)))
    columns = {"seconds": ".2f", "log-likelihood": ".3f", "peak MB": ".0f"}
    print_medians(["topics", "tool"], columns, rows)


if __name__ == "__main__":
    main()
