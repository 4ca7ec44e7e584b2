"""`fastvec bench`."""

import dataclasses
import time
from typing import Any

import click

from fastvec._base.machine import thread_count
from fastvec._base.settings import MAX_WORKERS
from fastvec.cli.support import options
from fastvec.cli.support.flags import count_option, setting_names, setting_options, take_settings
from fastvec.cli.support.printing import print_json, print_table, silence_progress
from fastvec.cli.support.reading import corpus_options, read_corpus
from fastvec.cli.support.screens import heading, subcommand
from fastvec.evaluation._bench import JOBS, Speed, hardware, measure, synthetic_text
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.sources import named_files

_SETTINGS = setting_names(Word2Vec, without=["architecture", "loss", "workers"])


def _counts(context: click.Context, option: click.Parameter, given: str | None) -> list[int]:
    a_count = click.IntRange(1, MAX_WORKERS)
    parts = [] if given is None else given.split(",")
    return list(dict.fromkeys(a_count(each, option, context) for each in parts))


@subcommand("bench", "fastvec bench --job skipgram --threads 1,2,4,8")
@click.argument("corpus", nargs=-1)
@click.option(
    "--job",
    "jobs",
    multiple=True,
    type=click.Choice(JOBS),
    help="The kind of training to time; hs stands for hierarchical softmax. Can be repeated.  "
    "[default: all]",
)
@click.option(
    "--threads",
    metavar="1,2,4,...",
    callback=_counts,
    help="Run each job on each of these numbers of threads, in place of --workers, to see how "
    "the speed scales.",
)
@count_option("--repeats", least=1, default=3, help="How many times to run each job.")
@heading("Settings of the model")
@setting_options(Word2Vec, _SETTINGS, epochs=1, sample=1e-4)
@corpus_options
@options.workers_option
@options.json_option
def command(
    corpus: list[str], jobs: list[str], repeats: int, threads: list[int], as_json: bool, **rest: Any
) -> None:
    """It trains word2vec on CORPUS, and saves nothing. CORPUS is a file, folder, glob or URL, or -
    for standard input. Each line is one document. Without a CORPUS, five million made-up words are
    used.

    For each job it prints the words a second, with those of the slowest and the fastest run, and
    the loss. A speed is the number of words in the corpus, before any is dropped, times the epochs,
    divided by the wall time of training.
    """
    silence_progress()
    model, machine = Word2Vec(**take_settings(Word2Vec, rest)), hardware()
    source = named_files(corpus) if corpus else list(synthetic_text())
    started = time.perf_counter()
    text = read_corpus(source, model.workers, **rest)
    read_seconds = time.perf_counter() - started

    speeds, counts = [], threads or [thread_count(model.workers)]
    for job in jobs or JOBS:
        click.echo(f"measuring {job}", err=True)
        speeds += measure(model, job, text, repeats, counts)

    if as_json:
        settings = dataclasses.asdict(model) | {"workers": max(counts)}
        del settings["architecture"], settings["loss"]
        read = {"tokens": text.n_tokens, "read_seconds": read_seconds}
        records = [dataclasses.asdict(speed) for speed in speeds]
        print_json({"hardware": machine, "corpus": read, "settings": settings, "jobs": records})
        return
    shown = ", ".join(map(str, counts))
    click.echo(f"{machine['processor']}, {machine['instruction_set']}, {shown} thread(s)")
    click.echo(f"read {text.n_tokens:,} tokens in {read_seconds:.2f} s\n")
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
