"""The command line of each tool. To add a peer, write a function and list it in `find_tools`."""

import importlib.metadata
import importlib.util
import json
import shlex
import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.jobs import Trial

Command = list[str]
Tool = Callable[[Trial], Command | None]  # None for a job that the tool cannot do

OURS = "fastvec"


def _settings(trial: Trial) -> dict[str, Any]:
    return trial.job.settings | {"workers": trial.threads, "seed": trial.seed}


def _flags(trial: Trial, names: Mapping[str, str], **extra: object) -> Command:
    """`names` maps each of a program's flags to the setting that it stands for."""
    flags = {flag: _settings(trial)[name] for flag, name in names.items()} | extra
    return [part for flag, value in flags.items() for part in (f"-{flag}", str(value))]


def fastvec(trial: Trial) -> Command:
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in _settings(trial).items()
    ]
    train = [sys.executable, "-m", "fastvec", "train", trial.job.model]
    return [*train, str(trial.corpus), "-o", str(trial.output), *flags]


def fastvec_on(isa: str, trial: Trial) -> Command:
    return ["env", f"FASTVEC_ISA={isa}", *fastvec(trial)]


def gensim(trial: Trial) -> Command | None:
    settings = _settings(trial)
    if trial.job.model == "doc2vec":
        settings["dm"] = int(settings.pop("architecture") == "dm")
        settings["dbow_words"] = int(settings.pop("train_words", False))
    elif trial.job.model in ("skipgram", "cbow"):
        settings["sg"] = int(trial.job.model == "skipgram")
    else:
        return None
    settings["hs"] = int(settings.pop("loss", "negative") != "negative")
    script = Path(__file__).with_name("gensim_train.py")
    return [sys.executable, str(script), str(trial.corpus), str(trial.output), json.dumps(settings)]


def _word2vec_flags(trial: Trial, **extra: object) -> Command:
    names = {name: name for name in ("window", "negative", "sample", "alpha")}
    names |= {
        "size": "vector_size",
        "min-count": "min_count",
        "iter": "epochs",
        "threads": "workers",
    }
    return _flags(trial, names, train=trial.corpus, output=trial.output, binary=1, debug=0, **extra)


def word2vec_c(binary: str, trial: Trial) -> Command | None:
    if trial.job.model not in ("skipgram", "cbow") or not trial.job.settings:
        return None
    cbow, hs = trial.job.model == "cbow", trial.job.settings["loss"] != "negative"
    return [binary, *_word2vec_flags(trial, cbow=int(cbow), hs=int(hs))]


def pword2vec(binary: str, trial: Trial) -> Command | None:
    if trial.job.model != "skipgram" or trial.job.settings.get("loss") != "negative":
        return None
    whole_window = {"batch-size": 2 * trial.job.settings["window"] + 1}  # as its authors advise
    return [binary, *_word2vec_flags(trial, **whole_window)]


def fasttext(binary: str, trial: Trial) -> Command | None:
    if trial.job.model != "fasttext":
        return None
    names = {
        "dim": "vector_size", "ws": "window", "neg": "negative", "t": "sample", "lr": "alpha",
        "minCount": "min_count", "minn": "min_n", "maxn": "max_n", "bucket": "bucket",
        "epoch": "epochs", "thread": "workers", "seed": "seed",
    }  # fmt: skip
    stem = trial.output.with_suffix("")
    return [binary, "skipgram", *_flags(trial, names, input=trial.corpus, output=stem, verbose=0)]


def glove(binary: str, trial: Trial) -> Command | None:
    """Stanford's four programs in a row. The other three are beside `binary`."""
    if trial.job.model != "glove":
        return None

    def step(program: str, names: Mapping[str, str], **extra: object) -> str:
        return shlex.join([str(Path(binary).with_name(program)), *_flags(trial, names, **extra)])

    corpus, vocabulary = shlex.quote(str(trial.corpus.resolve())), {"vocab-file": "vocab"}
    files = {"input-file": "shuffled", "save-file": trial.output.resolve().with_suffix("")}
    names = {
        "vector-size": "vector_size",
        "x-max": "x_max",
        "eta": "alpha",
        "iter": "epochs",
        "threads": "workers",
        "seed": "seed",
    }
    steps = [
        'scratch=$(mktemp -d); trap \'rm -r "$scratch"\' EXIT; cd "$scratch"',
        f"{step('vocab_count', {'min-count': 'min_count'})} < {corpus} > vocab",
        f"{step('cooccur', {'window-size': 'window'}, **vocabulary)} < {corpus} > counts",
        f"{step('shuffle', {'seed': 'seed'})} < counts > shuffled",
        step("glove", names, **vocabulary, **files),
    ]
    return ["sh", "-ec", "\n".join(steps)]


BINARIES: dict[str, Callable[[str, Trial], Command | None]] = {
    "word2vec.c": word2vec_c,
    "pWord2Vec": pword2vec,
    "fastText": fasttext,
    "GloVe": glove,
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
