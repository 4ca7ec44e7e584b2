"""Sharing shards out over a Ray cluster, whose machines all see the same files."""

import os
from dataclasses import replace

from fastvec.engine.cluster import connected_ray, results_of
from fastvec.errors import ClusterError, SettingError
from fastvec.filtering.job import Finished, Job
from fastvec.filtering.shards import Shard, is_stream
from fastvec.filtering.worker import filter_whole
from fastvec.formats.streams import is_url


def filter_on_ray(job: Job, shards: list[Shard], address: str) -> Finished:
    """A task for each shard, the largest first. Ray runs one again if its machine fails."""
    if any(
        is_stream(each.target) or not (each.size is not None or is_url(each.source))
        for each in shards
    ):
        raise SettingError("--ray needs files that every machine can open, not pipes")
    models = tuple(
        replace(
            each, path=_absolute(each.path), tokenizer=each.tokenizer and _absolute(each.tokenizer)
        )
        for each in job.recipe.models
    )
    job = replace(job, recipe=replace(job.recipe, models=models))
    with connected_ray(address) as ray:
        if not ray.cluster_resources().get("CPU"):
            raise ClusterError("the Ray cluster has no machine with a CPU to filter on")
        task, waiting = ray.remote(num_cpus=1)(filter_whole), {}
        for shard in sorted(shards, key=lambda each: -(each.size or 0)):
            waiting[task.remote(job, Shard(_absolute(shard.source), _absolute(shard.target)))] = (
                shard
            )
        while waiting:
            ready, _ = ray.wait(list(waiting))
            tally, shard = results_of(ray, ready)[0], waiting.pop(ready[0])
            os.listdir(
                os.path.dirname(shard.target) or "."
            )  # NFS remembers that a name was missing
            if not os.path.exists(shard.target):
                advice = "put the output on a file system that all the machines share"
                raise ClusterError(
                    f"{shard.target} was written where this machine cannot see it; {advice}"
                )
            yield shard, tally


def _absolute(name: str) -> str:
    return name if is_url(name) else os.path.abspath(os.path.expanduser(name))
