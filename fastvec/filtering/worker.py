"""What another process does, on this machine or on a cluster's. It loads the models once."""

import threading
from concurrent.futures import CancelledError
from functools import lru_cache, partial
from typing import Any

from fastvec.filtering.job import Job
from fastvec.filtering.judge import Judge
from fastvec.filtering.passage import Sieve, Sifted
from fastvec.filtering.recipe import Recipe
from fastvec.filtering.shards import Shard
from fastvec.filtering.tally import Tally

is_stopped = threading.Event()


@lru_cache(maxsize=1)
def _judge(recipe: Recipe) -> Judge:
    return Judge.loaded(recipe, n_threads=1)


def sift_with(recipe: Recipe, sieve: Sieve, batch: Any) -> Sifted:
    if is_stopped.is_set():
        raise CancelledError
    return sieve.sift(batch, _judge(recipe))


def filter_whole(job: Job, shard: Shard) -> Tally:
    return job.filter(shard, partial(sift_with, job.recipe))
