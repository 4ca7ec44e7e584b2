"""Sharing shards out over a Ray cluster, whose machines all see the same files."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from fastvec.engine.ray_connection import connected_ray, results_of
from fastvec.errors import ClusterError, SettingError
from fastvec.filtering.job import Finished, Job
from fastvec.filtering.recipe import ModelFile
from fastvec.filtering.shards import Shard, is_stream
from fastvec.filtering.worker import filter_whole
from fastvec.formats.streams import is_url


def filter_on_ray(job: Job, shards: list[Shard], address: str) -> Finished:
    """A task for each shard, the largest first. Ray runs one again if its machine fails."""
    for shard in shards:
        if is_stream(shard.target) or (shard.size is None and not is_url(shard.source)):
            raise SettingError("--ray needs files that every machine can open, not pipes")
    models = tuple(map(_with_absolute_paths, job.recipe.models))
    job = replace(job, recipe=replace(job.recipe, models=models))
    with connected_ray(address) as ray:
        if not ray.cluster_resources().get("CPU"):
            raise ClusterError("the Ray cluster has no machine with a CPU to filter on")
        task = ray.remote(num_cpus=1)(filter_whole)
        waiting = {
            task.remote(job, Shard(_absolute(each.source), _absolute(each.target))): each
            for each in sorted(shards, key=lambda each: -(each.size or 0))
        }
        while waiting:
            ready, _ = ray.wait(list(waiting))
            tally, shard = results_of(ray, ready)[0], waiting.pop(ready[0])
            check_visible(shard.target)
            yield shard, tally


def check_visible(target: str) -> None:
    for folder in reversed(PurePath(target).parents):
        with suppress(OSError):
            os.listdir(folder)  # or NFS remembers that a name was missing
    if not os.path.exists(target):
        advice = "put the output on a file system that all the machines share"
        raise ClusterError(f"{target} was written where this machine cannot see it; {advice}")


def _with_absolute_paths(file: ModelFile) -> ModelFile:
    tokenizer = file.tokenizer and _absolute(file.tokenizer)
    return replace(file, path=_absolute(file.path), tokenizer=tokenizer)


def _absolute(name: str) -> str:
    return name if is_url(name) else os.path.abspath(os.path.expanduser(name))
