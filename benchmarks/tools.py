"""The command line of each tool. To add a peer, write a function and list it in `find_tools`."""

import importlib.metadata
import importlib.util
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from benchmarks.jobs import Trial

Command = list[str]
Tool = Callable[[Trial], Command | None]  # None for a job that the tool cannot do

OURS = "fastvec"


def fastvec(trial: Trial) -> Command:
    settings = asdict(trial.job) | {"workers": trial.threads, "seed": trial.seed}
    del settings["architecture"]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    train = [sys.executable, "-m", "fastvec", "train", trial.job.architecture]
    return [*train, str(trial.corpus), "-o", str(trial.output), *flags]


def fastvec_on(isa: str, trial: Trial) -> Command:
    return ["env", f"FASTVEC_ISA={isa}", *fastvec(trial)]


def gensim(trial: Trial) -> Command:
    settings = asdict(trial.job) | {"workers": trial.threads, "seed": trial.seed}
    settings["sg"] = int(settings.pop("architecture") == "skipgram")
    settings["hs"] = int(settings.pop("loss") != "negative")
    script = Path(__file__).with_name("gensim_word2vec.py")
    return [sys.executable, str(script), str(trial.corpus), str(trial.output), json.dumps(settings)]


def _c_flags(trial: Trial, **extra: object) -> Command:
    job = trial.job
    flags = {
        "train": trial.corpus, "output": trial.output, "binary": 1, "debug": 0,
        "size": job.vector_size, "window": job.window, "negative": job.negative,
        "sample": job.sample, "min-count": job.min_count, "alpha": job.alpha, "iter": job.epochs,
        "threads": trial.threads, **extra,
    }  # fmt: skip
    return [part for name, value in flags.items() for part in (f"-{name}", str(value))]


def word2vec_c(binary: str, trial: Trial) -> Command:
    cbow, hs = trial.job.architecture == "cbow", trial.job.loss != "negative"
    return [binary, *_c_flags(trial, cbow=int(cbow), hs=int(hs))]


def pword2vec(binary: str, trial: Trial) -> Command | None:
    if (trial.job.architecture, trial.job.loss) != ("skipgram", "negative"):
        return None
    whole_window = {"batch-size": 2 * trial.job.window + 1}  # as its authors advise
    return [binary, *_c_flags(trial, **whole_window)]


BINARIES: dict[str, Callable[[str, Trial], Command | None]] = {
    "word2vec.c": word2vec_c,
    "pWord2Vec": pword2vec,
}


def find_tools(binaries: Mapping[str, str], isas: list[str], skip: list[str]) -> dict[str, Tool]:
    """fastvec, the peers that are installed, and those whose binaries are named."""
    tools: dict[str, Tool] = {OURS: fastvec}
    tools |= {f"{OURS} {isa}": partial(fastvec_on, isa) for isa in isas}
    if importlib.util.find_spec("gensim") and "gensim" not in skip:
        tools["gensim"] = gensim
    return tools | {name: partial(BINARIES[name], path) for name, path in binaries.items()}


def versions(tools: Mapping[str, Tool]) -> dict[str, str]:
    packages = ["numpy", "scipy", *(name for name in (OURS, "gensim") if name in tools)]
    return {name: importlib.metadata.version(name) for name in packages}
