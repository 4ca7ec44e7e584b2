"""Sharing the work among this machine's CPUs.

Reading JSON and cutting text hold the GIL, so the workers are processes. A small shard goes to one
of them whole. A large one is read and written here, and its batches go to all.
"""

import math
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from multiprocessing import get_context, parent_process
from multiprocessing.connection import wait
from typing import Any

from fastvec._base.threads import ThreadPool
from fastvec.errors import OutOfMemoryError
from fastvec.filtering.job import Finished, Job, Sift
from fastvec.filtering.passage import Sieve, Sifted
from fastvec.filtering.recipe import Recipe
from fastvec.filtering.shards import Shard, is_stream
from fastvec.filtering.worker import filter_whole, is_stopped, sift_with
from fastvec.formats.arpa import is_arpa
from fastvec.formats.drafts import locked_folder
from fastvec.formats.streams import is_url, open_input

_MOST_ON_WINDOWS = 61


def filter_in_processes(
    job: Job, shards: list[Shard], models: list[Any], n_processes: int
) -> Finished:
    """Yield each shard as it is finished."""
    n_processes = min(n_processes, _MOST_ON_WINDOWS) if sys.platform == "win32" else n_processes
    with _mappable(job.recipe, models) as recipe, _pool(n_processes) as pool:
        job = replace(job, recipe=recipe)

        def sift(sieve: Sieve, batch: Any) -> Sifted:
            return pool.submit(sift_with, recipe, sieve, batch).result()

        if len(shards) == 1 or is_stream(shards[0].target):
            yield from ((each, job.filter(each, sift, n_processes)) for each in shards)
            return
        sizes = _sizes(shards)
        # Two or more to each process even out well enough.
        most = sum(sizes.values()) / (2 * n_processes)
        large = {each: size for each, size in sizes.items() if size > most}
        yield from _by_batches(job, large, sift, n_processes)
        small = sorted(set(sizes) - set(large), key=lambda each: (-sizes[each], each.source))
        futures = {pool.submit(filter_whole, job, each): each for each in small}
        # Another process could not open a pipe that this one was given.
        yield from (
            (each, job.filter(each, sift, n_processes)) for each in shards if each not in sizes
        )
        yield from ((futures[each], each.result()) for each in as_completed(futures))


def _sizes(shards: list[Shard]) -> dict[Shard, int]:
    """Of all but pipes. A URL is taken to be as large as the average file."""
    sizes = {each: size for each in shards if (size := each.size) is not None}
    usual = sum(sizes.values()) // max(len(sizes), 1) + 1
    return sizes | {each: usual for each in shards if is_url(each.source)}


def _by_batches(job: Job, sizes: dict[Shard, int], sift: Sift, n_processes: int) -> Finished:
    """All at once, since one thread cannot unpack a shard as fast as many processes score it."""
    total = sum(sizes.values())
    with ThreadPool(len(sizes), "fastvec") as threads:
        futures = {
            threads.submit(job.filter, each, sift, 1 + math.ceil(n_processes * size / total)): each
            for each, size in sizes.items()
        }
        yield from ((futures[each], each.result()) for each in as_completed(futures))


@contextmanager
def _mappable(recipe: Recipe, models: list[Any]) -> Iterator[Recipe]:
    """With native copies of the models that each process would otherwise read and hold whole."""
    with locked_folder(tempfile.gettempdir(), "models") as folder:
        files = list(recipe.models)
        for place, (file, model) in enumerate(zip(files, models, strict=True)):
            with open_input(file.path) as stream:
                if is_arpa(stream.peek()):
                    model.save(path := os.path.join(folder, f"{place}.fv"))
                    files[place] = replace(file, path=path, tokenizer=None)
        yield replace(recipe, models=tuple(files))


class _DeafPool(ProcessPoolExecutor):
    """A process starts in `submit` and inherits its mask, so Ctrl-C cannot break its imports."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with ExitStack() as stack:
            if sys.platform != "win32":
                before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            return super().submit(fn, *args, **kwargs)


@contextmanager
def _pool(n_processes: int) -> Iterator[Executor]:
    """On leaving, the processes give up their shards within a batch."""
    context = get_context("spawn")  # a fork would copy the locks of this process's threads
    held, lifeline = context.Pipe()
    pool = _DeafPool(n_processes, context, _start_process, (lifeline,))
    try:
        yield pool
    except BrokenProcessPool:
        advice = "if memory ran out, lower --workers. A second run goes on from here"
        raise OutOfMemoryError(f"a worker process was killed; {advice}") from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _start_process(lifeline: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and lets go

    def watch() -> None:
        wait([lifeline])
        is_stopped.set()
        if parent := parent_process():
            parent.join()
            os._exit(1)  # it was killed, so no one else will end this process

    threading.Thread(target=watch, daemon=True).start()
