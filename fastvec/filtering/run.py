"""A whole run: the checks, skipping what is done, choosing who does the rest, and the summary."""

import os
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from fastvec._base.machine import thread_count
from fastvec._base.progress import step_bar
from fastvec.errors import CorpusError, warn
from fastvec.filtering.cluster import filter_on_ray
from fastvec.filtering.job import Finished, Job
from fastvec.filtering.judge import Judge
from fastvec.filtering.processes import filter_in_processes
from fastvec.filtering.receipts import Receipts
from fastvec.filtering.recipe import Recipe
from fastvec.filtering.scorers import load_model, warn_if_tokenizer_is_missing
from fastvec.filtering.shards import Shard, is_stream, plan_shards, refuse_replacing_inputs
from fastvec.filtering.tally import Tally

_BYTES_WORTH_PROCESSES = 1 << 22  # less is done before they would have started


def filter_shards(
    sources: Sequence[str],
    output: str,
    recipe: Recipe,
    *,
    to_jsonl: bool,
    overwrite: bool,
    workers: int | None,
    ray: str | None,
) -> dict[str, Any]:
    """Return a summary of all the shards, with those that an earlier run finished."""
    n_workers, shards = thread_count(workers), plan_shards(sources, output, to_jsonl)
    refuse_replacing_inputs(shards, [path for each in recipe.models for path in each.paths])
    models = list(map(load_model, recipe.models))
    for file, model in zip(recipe.models, models, strict=True):
        warn_if_tokenizer_is_missing(file, model)
    judge = Judge(recipe, models, n_workers)
    receipts = Receipts(recipe.describe() | {"to_jsonl": to_jsonl}, overwrite)
    tallies = {} if is_stream(output) else _done_before(shards, receipts, recipe.skips_bad)
    left = [each for each in shards if each not in tallies]
    job, sizes = Job(recipe, judge.fields, receipts, to_jsonl), [each.size for each in left]
    is_small = None not in sizes and sum(filter(None, sizes)) < _BYTES_WORTH_PROCESSES
    results: Finished
    if left and ray is not None:
        results = filter_on_ray(job, left, ray)
    elif n_workers == 1 or is_small:
        results = (
            (each, job.filter(each, lambda by, batch: by.sift(batch, judge))) for each in left
        )
    else:
        results = filter_in_processes(job, left, models, n_workers)
    with closing(results), step_bar("filtering", len(left)) as step:
        for shard, tally in results:
            tallies[shard] = tally
            step()
    _warn_of_strays(output, receipts)
    return _summary([tallies[each] for each in shards], len(shards) - len(left), judge.reasons)


def _done_before(shards: list[Shard], receipts: Receipts, skips_bad: bool) -> dict[Shard, Tally]:
    """A shard whose bad records were skipped is not done for a run that is to stop at them."""
    tallies = ((each, receipts.tally_if_done(each)) for each in shards)
    return {shard: tally for shard, tally in tallies if tally and (skips_bad or not tally.bad)}


def _warn_of_strays(output: str, receipts: Receipts) -> None:
    names = (os.path.join(folder, each) for folder, _, files in os.walk(output) for each in files)
    if strays := list(filter(receipts.made_otherwise, names)):
        warn(
            f"{output} also holds {len(strays):,} shard(s) made with other settings, as {strays[0]}"
        )


def _summary(tallies: list[Tally], n_done_before: int, reasons: list[str]) -> dict[str, Any]:
    total = Tally()
    for each in tallies:
        total += each
    if total.bad and total.bad == total.records:
        raise CorpusError(f"every record is bad, so none was kept: {total.first_fault}")
    if total.bad:
        warn(f"skipped {total.bad:,} bad record(s); the first: {total.first_fault}")
    return {
        "shards": len(tallies),
        "done_before": n_done_before,
        "records": total.records,
        "kept": total.kept,
        "dropped": {reason: total.dropped[reason] for reason in reasons},
        "bad": total.bad,
    }
