"""`python -m benchmarks.scaling`: more threads, more machines, more text and fewer bits."""

import json
import logging
import math
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import click
import numpy as np

import fastvec
from benchmarks.jobs import JOBS
from benchmarks.models import model_for
from benchmarks.process import quality
from benchmarks.tables import Row, print_medians
from fastvec._base.facade import inner

_corpus_argument = click.argument("corpus", type=click.Path(exists=True, dir_okay=False))
_sets_option = click.option("--sets", multiple=True, help="Evaluation files or folders.")
_job_option = click.option(
    "--job", "jobs", type=click.Choice(JOBS), multiple=True, default=["skipgram-100"]
)
_rounds_option = click.option("--rounds", default=3)

_COLUMNS = {"million words a second": ".1f", "quality": ".3f"}


def train(
    job: str, source: Any, sets: Sequence[str], run: dict[str, Any], **settings: Any
) -> tuple[float, float]:
    """The speed of training alone, and the score."""
    model = model_for(job, **settings).fit(source, **run)
    with tempfile.TemporaryDirectory() as folder:
        fastvec.KeyedVectors(model.wv, model.wv.vectors).save(path := Path(folder, "vectors.fv"))
        score = quality(path, list(sets))
    return _speed(model), score or math.nan


def _speed(model: Any) -> float:
    """The median epoch's, in millions of words a second."""
    return float(statistics.median(each.words_per_second for each in model.history)) / 1e6


def _apart(job: str, text: fastvec.Corpus, n_threads: int) -> float:
    """The total speed of models that train at once and share nothing: all the CPUs can give."""
    models = [model_for(job, workers=1, epochs=2) for _ in range(n_threads)]
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(lambda model: model.fit(text), models))
    return sum(map(_speed, models))


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Measure how training scales."""


@main.command()
@_corpus_argument
@_job_option
@_sets_option
@click.option("--threads", multiple=True, default=[1, 2])
@click.option("--deterministic", is_flag=True, help="Also run with deterministic=True.")
@click.option("--epochs", type=click.IntRange(1), help="In place of the jobs' own.")
@_rounds_option
def threads(
    corpus: str,
    jobs: list[str],
    sets: list[str],
    threads: list[int],
    deterministic: bool,
    epochs: int | None,
    rounds: int,
) -> None:
    """Training alone, on each number of threads, and with the most also as models apart."""
    text, rows = fastvec.Corpus(corpus), list[Row]()
    for job, seed, workers in product(jobs, range(1, rounds + 1), threads):
        shared = {"workers": workers, "seed": seed} | ({"epochs": epochs} if epochs else {})
        modes: dict[str, Any] = {"default": shared}
        if deterministic and workers > 1 and JOBS[job].model != "glove":
            modes["deterministic"] = shared | {"deterministic": True}
        for mode, settings in modes.items():
            rows.append(((job, str(workers), mode), train(job, text, sets, {}, **settings)))
            click.echo(rows[-1], err=True)
        if workers == max(threads) > 1:
            speed = _apart(job, text, workers)
            rows.append(((job, str(workers), "separate models"), (speed, math.nan)))
            click.echo(rows[-1], err=True)
    print_medians(["job", "threads", "mode"], _COLUMNS, rows)


@main.command()
@_corpus_argument
@_job_option
@_sets_option
@click.option("--epochs", type=click.IntRange(1), help="In place of the jobs' own.")
@click.option("--alpha", type=float, help="Likewise.")
@click.option("--vector-size", type=int, help="Likewise.")
@_rounds_option
def precision(corpus: str, jobs: list[str], sets: list[str], rounds: int, **given: Any) -> None:
    """Training alone on two threads, with each kind of weight in turn."""
    text, rows = fastvec.Corpus(corpus), list[Row]()
    changes = {name: value for name, value in given.items() if value}
    for job, seed, kind in product(jobs, range(1, rounds + 1), ["float32", "int16"]):
        result = train(job, text, sets, {}, workers=2, seed=seed, precision=kind, **changes)
        rows.append(((job, kind), result))
        click.echo(rows[-1], err=True)
    print_medians(["job", "precision"], _COLUMNS, rows)


class _Traffic(logging.Handler):
    rounds = bytes_a_round = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.DEBUG and isinstance(record.args, tuple):
            self.rounds, self.bytes_a_round = map(float, map(str, record.args))


@main.command()
@_corpus_argument
@_job_option
@_sets_option
@click.option("--nodes", multiple=True, default=[1, 2, 4, 8], help="1 is one thread, without Ray.")
@click.option("--address", help="[default: a local instance]")
@_rounds_option
def cluster(
    corpus: str,
    jobs: list[str],
    sets: list[str],
    nodes: list[int],
    address: str | None,
    rounds: int,
) -> None:
    """Ray actors of one thread each. The speed is the median epoch's, so it leaves out start-up."""
    logger, rows = logging.getLogger("fastvec.engine.cluster"), list[Row]()
    logger.setLevel(logging.DEBUG)
    for job, seed, n_nodes in product(jobs, range(1, rounds + 1), nodes):
        logger.handlers = [traffic := _Traffic()]
        run = {"cluster": fastvec.RayCluster(address, n_nodes)} if n_nodes > 1 else {}
        result = train(job, corpus, sets, run, workers=1, seed=seed)
        rows.append(((job, str(n_nodes)), (*result, traffic.rounds, traffic.bytes_a_round / 1e6)))
        click.echo(rows[-1], err=True)
    merges = {"merges an epoch": ".0f", "MB that a node sends to a merge": ".1f"}
    print_medians(["job", "nodes"], _COLUMNS | merges, rows)


def write_grown(corpus: str, times: int, path: Path) -> None:
    """Copies of a corpus. Each after the first respells a random fifth of the words that occur
    under 100 times, so ten copies have about three times the vocabulary, as by Heaps' law."""
    text, random = fastvec.Corpus(corpus), np.random.default_rng(0)
    words, stream = np.array(text.vocabulary.words, object), inner(text)
    with path.open("w", encoding="utf-8") as file:
        for copy in range(times):
            spelt = words.copy()
            is_drawn = random.random(len(words)) < 0.2 * bool(copy)
            spelt[is_drawn & (text.vocabulary.counts < 100)] += f"_{copy}"
            tokens = spelt[stream.ids].tolist()
            file.writelines(
                " ".join(tokens[a:b]) + "\n" for a, b in pairwise(stream.offsets.tolist())
            )


def watch(command: list[Any]) -> tuple[float, float, Any]:
    """Seconds, the peak of anonymous memory in MB, and the JSON that was printed. Linux only.

    Pages of mapped temporary files are left out, since the system takes those back when it must.
    """
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        while child.poll() is None:
            if found := re.search(
                r"RssAnon:\s*(\d+)", Path(f"/proc/{child.pid}/status").read_text()
            ):
                peak = max(peak, int(found[1]))
            time.sleep(0.02)
        return time.perf_counter() - started, peak * 1024 / 1e6, json.loads(child.communicate()[0])


@main.command()
@_corpus_argument
@click.option("--times", multiple=True, default=[1, 10])
@click.option("--memory", default="128MB")
def budgets(corpus: str, times: list[int], memory: str) -> None:
    """Whole processes, for one epoch, on a corpus that is grown so many times."""
    models = {
        "skipgram": "--epochs=1",
        "doc2vec": "--epochs=1",
        "glove": "--epochs=1",
        "ngram": "--order=3",
    }
    rows: list[Row] = []
    with tempfile.TemporaryDirectory() as folder:
        text, output = Path(folder, "text"), Path(folder, "model.fv")
        for n_copies in times:
            write_grown(corpus, n_copies, text)
            for model, setting in models.items():
                flags = [setting, f"--memory={memory}", "--json", "--quiet"]
                flags += ["--sample=1e-4"] * (model in ("skipgram", "doc2vec"))
                seconds, peak, report = watch(
                    [sys.executable, "-m", "fastvec", "train", model, text, "-o", output, *flags]
                )
                saved = output.stat().st_size / 1e6
                rows.append(((model, n_copies), (report["words"], seconds, peak, saved)))
                click.echo(rows[-1], err=True)
    columns = {"words": ",.0f", "seconds": ".1f", "peak MB": ",.0f", "saved model's MB": ",.0f"}
    rows.sort(key=lambda row: list(models).index(str(row[0][0])))
    print_medians(["model", "copies"], columns, rows)


if __name__ == "__main__":
    main()
