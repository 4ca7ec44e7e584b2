"""`fastvec bench`."""

import dataclasses
import time
from typing import Any

import click

from fastvec._base.machine import thread_count
from fastvec._base.settings import MAX_WORKERS
from fastvec.cli import options
from fastvec.cli.printing import print_json, print_table, silence_progress
from fastvec.evaluation._bench import JOBS, Speed, hardware, measure, synthetic_text
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.sources import named_files

_THREADS_HELP = "Run each job on each of these numbers of threads, in place of --workers."


def _counts(context: click.Context, option: click.Parameter, given: str | None) -> list[int]:
    a_count = click.IntRange(1, MAX_WORKERS)
    parts = [] if given is None else given.split(",")
    return list(dict.fromkeys(a_count(each, option, context) for each in parts))


@click.command("bench")
@click.argument("corpus", nargs=-1)
@options.all_by_default("--job", "jobs", type=click.Choice(JOBS))
@click.option("--repeats", type=click.IntRange(1), default=3, help="Runs of each job.")
@click.option("--threads", metavar="1,2,4,...", callback=_counts, help=_THREADS_HELP)
@options.model_options(Word2Vec, without=["architecture", "loss"], epochs=1, sample=1e-4)
@options.corpus_options
@options.json_option
def command(
    corpus: list[str], jobs: list[str], repeats: int, threads: list[int], as_json: bool, **rest: Any
) -> None:
    """Measure words a second on this machine.

    That is the corpus's tokens, before any is dropped, times epochs, over the wall time of
    training. Without a CORPUS, five million made-up words are used.
    """
    silence_progress()
    model, machine = Word2Vec(**options.take_settings(Word2Vec, rest)), hardware()
    source = named_files(corpus) if corpus else list(synthetic_text())
    started = time.perf_counter()
    text = options.read_corpus(source, model.workers, **rest)
    reading = time.perf_counter() - started

    speeds, counts = [], threads or [thread_count(model.workers)]
    for job in jobs or JOBS:
        click.echo(f"measuring {job}", err=True)
        speeds += measure(model, job, text, repeats, counts)

    if as_json:
        settings = dataclasses.asdict(model) | {"workers": max(counts)}
        del settings["architecture"], settings["loss"]
        read = {"tokens": text.n_tokens, "read_seconds": reading}
        records = [dataclasses.asdict(speed) for speed in speeds]
        print_json({"hardware": machine, "corpus": read, "settings": settings, "jobs": records})
        return
    shown = ", ".join(map(str, counts))
    click.echo(f"{machine['processor']}, {machine['instruction_set']}, {shown} thread(s)")
    click.echo(f"read {text.n_tokens:,} tokens in {reading:.2f} s\n")
    print_table(_table(speeds, with_threads=bool(threads)))


def _table(speeds: list[Speed], with_threads: bool) -> list[list[str]]:
    rows = [["job", "words/s", "slowest", "fastest", "loss", "threads", "speed-up"]]
    firsts: dict[str, Speed] = {}
    for speed in speeds:
        rates = speed.words_per_second, speed.slowest, speed.fastest
        gain = speed.words_per_second / firsts.setdefault(speed.job, speed).words_per_second
        cells = f"{speed.loss:.3f}", str(speed.threads), f"{gain:.2f}"
        rows.append([speed.job, *(f"{rate:,.0f}" for rate in rates), *cells])
    return rows if with_threads else [row[:-2] for row in rows]
