"""`python -m benchmarks`: whole-process training, each tool in turn."""

import json
import math
import statistics
import tempfile
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import click

from benchmarks.jobs import JOBS, Trial
from benchmarks.process import ask_python, count_tokens, quality, run_timed
from benchmarks.tools import BINARIES, OURS, find_tools, versions


@dataclass(frozen=True)
class Run:
    job: str
    threads: int
    tool: str
    seed: int
    seconds: float
    words_per_second: float
    peak_mb: float
    quality: float | None


def summarize(runs: list[Run]) -> list[dict[str, Any]]:
    """Medians for each job, thread count and tool, and the tool's time over fastvec's."""
    groups: dict[tuple[str, int, str], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.job, run.threads, run.tool), []).append(run)

    def median(group: list[Run], name: str) -> Any:
        values = [getattr(run, name) for run in group]
        return None if None in values else statistics.median(values)

    return [
        {"job": job, "threads": threads, "tool": tool, "runs": len(group)}
        | {
            name: median(group, name)
            for name in ("seconds", "words_per_second", "peak_mb", "quality")
        }
        | {"ratio": median(group, "seconds") / median(groups[job, threads, OURS], "seconds")}
        for (job, threads, tool), group in groups.items()
    ]


def markdown(rows: list[dict[str, Any]]) -> str:
    header = "job | threads | tool | runs | seconds | words/s | peak MB | quality | time ratio"
    lines = [f"| {header} |", "|---|--:|---|" + "--:|" * 6]
    for row in rows:
        speed = "-" if math.isnan(row["words_per_second"]) else f"{row['words_per_second']:,.0f}"
        score = "-" if row["quality"] is None else f"{row['quality']:.3f}"
        lines.append(
            "| {job} | {threads} | {tool} | {runs} | {seconds:.1f} | {speed} "
            "| {peak_mb:.0f} | {score} | {ratio:.1f} |".format(**row, speed=speed, score=score)
        )
    return "\n".join(lines)


def _parse_binaries(_: click.Context, __: click.Parameter, values: list[str]) -> dict[str, str]:
    binaries = dict(value.partition("=")[::2] for value in values)
    for name, path in binaries.items():
        if name not in BINARIES or not Path(path).is_file():
            raise click.BadParameter(f"give {' or '.join(BINARIES)}, then = and a binary's path")
    return {name: str(Path(path).resolve()) for name, path in binaries.items()}


@click.command(context_settings={"show_default": True})
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--job", "jobs", type=click.Choice(JOBS), multiple=True, help="[default: all]")
@click.option("--threads", type=click.IntRange(1), multiple=True, default=[2])
@click.option("--sets", multiple=True, help="Evaluation files or folders, for the quality score.")
@click.option("--peer", "binaries", multiple=True, callback=_parse_binaries, metavar="NAME=BINARY")
@click.option("--isa", "isas", multiple=True, help="Also run fastvec on this instruction set.")
@click.option("--skip", multiple=True, metavar="NAME", help="Leave out an installed peer.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="Each has its own seed.")
@click.option("--peer-rounds", type=click.IntRange(0), help="Peers run in only so many rounds.")
@click.option("--epochs", type=click.IntRange(1), help="In place of the jobs' own.")
@click.option(
    "--keep",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder for the vectors.",
)
@click.option("--json", "report", type=click.File("w", lazy=False), help="Write every run here.")
def main(
    corpus: Path,
    jobs: list[str],
    threads: list[int],
    sets: list[str],
    binaries: dict[str, str],
    isas: list[str],
    skip: list[str],
    rounds: int,
    peer_rounds: int | None,
    epochs: int | None,
    keep: Path | None,
    report: Any,
) -> None:
    """Time fastvec and its peers on CORPUS, a plain text file. Most options can be repeated."""
    tools, n_tokens, runs = find_tools(binaries, isas, skip), count_tokens(corpus), []
    machine = ask_python("-m", "fastvec", "info", "--json") | {"packages": versions(tools)}
    changes = {"epochs": epochs} if epochs else {}
    chosen = {
        name: replace(JOBS[name], settings=JOBS[name].settings | changes) for name in jobs or JOBS
    }
    with tempfile.TemporaryDirectory() as scratch:
        for name, n_threads, seed, tool in product(chosen, threads, range(1, rounds + 1), tools):
            stem = keep / f"{name}-{n_threads}-{tool}-{seed}" if keep else Path(scratch, "vectors")
            output = Path(f"{stem}{chosen[name].suffix}")
            command = tools[tool](Trial(chosen[name], corpus, output, n_threads, seed))
            sits_out = peer_rounds is not None and seed > peer_rounds and not tool.startswith(OURS)
            if command and not sits_out:
                seconds, peak_mb = run_timed(command)
                speed = n_tokens * chosen[name].settings.get("epochs", math.nan) / seconds
                runs.append(
                    Run(name, n_threads, tool, seed, seconds, speed, peak_mb, quality(output, sets))
                )
                click.echo(runs[-1], err=True)

    summary = summarize(runs)
    print("{processor}, {cpus} CPUs, {instruction_set}, {system}".format_map(machine))
    print(f"{corpus.name}: {n_tokens:,} tokens\n\n{markdown(summary)}")
    if report:
        record = {
            "machine": machine,
            "corpus": {"name": corpus.name, "tokens": n_tokens},
            "jobs": {name: asdict(job) for name, job in chosen.items()},
            "summary": summary,
            "runs": [asdict(run) for run in runs],
        }
        json.dump(record, report, indent=1)


if __name__ == "__main__":
    main()
