"""`fastvec bench`."""

import dataclasses
import time
from typing import Any

import click

from fastvec._base.machine import thread_count
from fastvec.cli import options
from fastvec.cli.printing import print_json, print_table, silence_progress
from fastvec.evaluation._bench import JOBS, hardware, measure, synthetic_text
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.sources import named_files


@click.command("bench")
@click.argument("corpus", nargs=-1)
@options.all_by_default("--job", "jobs", type=click.Choice(JOBS))
@click.option("--repeats", type=click.IntRange(1), default=3, help="Runs of each job.")
@options.model_options(Word2Vec, without=["architecture", "loss"], epochs=1, sample=1e-4)
@options.corpus_options
@options.json_option
def command(corpus: list[str], jobs: list[str], repeats: int, as_json: bool, **rest: Any) -> None:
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

    speeds = []
    for job in jobs or JOBS:
        click.echo(f"measuring {job}", err=True)
        speeds.append(measure(model, job, text, repeats))

    threads = thread_count(model.workers)
    if as_json:
        settings = dataclasses.asdict(model) | {"workers": threads}
        del settings["architecture"], settings["loss"]
        read = {"tokens": text.n_tokens, "read_seconds": reading}
        records = [dataclasses.asdict(speed) for speed in speeds]
        print_json({"hardware": machine, "corpus": read, "settings": settings, "jobs": records})
        return
    click.echo(f"{machine['processor']}, {machine['instruction_set']}, {threads} thread(s)")
    click.echo(f"read {text.n_tokens:,} tokens in {reading:.2f} s\n")
    rows = [["job", "words/s", "slowest", "fastest", "loss"]]
    for speed in speeds:
        rates = speed.words_per_second, speed.slowest, speed.fastest
        rows.append([speed.job, *(f"{rate:,.0f}" for rate in rates), f"{speed.loss:.3f}"])
    print_table(rows)
