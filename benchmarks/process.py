"""Measuring from outside. All the work is in child processes, because a child's peak memory
would otherwise start from this process's."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import click


def run_timed(command: list[str]) -> tuple[float, float]:
    """Return a command's wall seconds and its peak resident memory in MB."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=log, stderr=log) as child:
            _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if status != 0:
            log.seek(0)
            raise click.ClickException(f"{' '.join(command)} failed:\n{log.read()[-2000:]}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def ask_python(*arguments: str | Path) -> Any:
    """Run Python and parse what it prints as JSON."""
    return json.loads(subprocess.check_output([sys.executable, *arguments]))


def count_tokens(corpus: Path) -> int:
    code = "import fastvec, sys; print(fastvec.Corpus(sys.argv[1]).n_tokens)"
    return int(ask_python("-c", code, corpus))


def quality(vectors: Path, sets: list[str]) -> float | None:
    """The mean of the analogy accuracies and Spearman correlations."""
    if not sets:
        return None
    results = ask_python("-m", "fastvec", "evaluate", "--json", vectors, *sets)
    scores = [each.get("accuracy", each.get("spearman")) for each in results]
    return None if None in scores else statistics.fmean(scores)
