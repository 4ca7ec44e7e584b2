"""Kernels that this machine's own build does not hold, checked against the same reference."""

import platform
import shutil
import struct
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from fastvec._core import CLASSIFIER_LOSSES
from tests.native import classifier_cases, glove_cases, transport_cases
from tests.native.kernel_cases import SIZES, check_against_reference, each_precision, make_job

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
NATIVE = HERE.parent.parent / "fastvec" / "_native"
OTHER, OTHER_ISA = ("aarch64", "neon") if platform.machine() == "x86_64" else ("x86_64", "avx2")


@dataclass
class Build:
    compiler: str
    flags: tuple[str, ...]
    emulator: tuple[str, ...] = ()
    isa: str = "portable"
    source: Path | None = None  # in place of that instruction set's own
    header: str = "stdio.h"  # one that must be installed


BUILDS = {
    OTHER: Build(
        f"{OTHER}-linux-gnu-gcc", ("-O3", "-static"), (f"qemu-{OTHER}", "-cpu", "max"), OTHER_ISA
    ),
    "emulated avx512": Build(
        "gcc",
        ("-O0", "-w", "-Wno-psabi"),
        source=HERE / "emulated_avx512.c",
        header="simde/x86/avx512.h",
    ),
    "plain C": Build("cc", ("-O1", "-DFV_PLAIN_C")),
}


@pytest.fixture(scope="module", params=BUILDS)
def command(request, tmp_path_factory):
    build = BUILDS[request.param]
    for program in (build.compiler, *build.emulator[:1]):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    include = f"#include <{build.header}>".encode()
    if subprocess.run([build.compiler, "-E", "-"], input=include, capture_output=True).returncode:
        pytest.skip(f"{build.header} is not installed")

    binary = tmp_path_factory.mktemp("build") / "run_job"
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{NATIVE}", *build.flags]
    # Only the kernels under test are compiled, and they answer to every name.
    for name in (path.stem.removesuffix("_int16") for path in NATIVE.glob("isa/*_int16.c")):
        flags += [f"-Dfv_kernels_{name}=fv_kernels_tested", f"-Dfv_int16_{name}=fv_int16_tested"]
    wide, narrow = (NATIVE / "isa" / f"{build.isa}{suffix}.c" for suffix in ("", "_int16"))
    narrow = ["-DFV_INT16=fv_int16_tested", build.source] if build.source else [narrow]
    subprocess.run([build.compiler, *flags, "-c", *narrow, "-o", f"{binary}.o"], check=True)
    sources = [HERE / "run_job.c", NATIVE / "dispatch.c", *NATIVE.glob("train/*.c")]
    sources += [build.source or wide, f"{binary}.o"]
    subprocess.run([build.compiler, *flags, *sources, "-lm", "-o", binary], check=True)
    assert build.isa in subprocess.check_output([*build.emulator, binary], text=True).split()
    return [*build.emulator, binary, build.isa]


def train_in_subprocess(command, job):
    names = [
        "window",
        "reach",
        "negative",
        "vector_size",
        "chunk_size",
        "epochs",
        "seed",
        "tile_inputs",
    ]
    sizes = [
        job["combination"] == "average",
        *(job[name] for name in names),
        *job["inputs"][0].shape,
        job["noise_uses"],
        job["fraction_bits"],
        job["spares_negatives"],
    ]
    tree, nothing = job["tree"], (np.zeros(0), np.zeros(0))
    matrices = [job[name] or (np.zeros(0), 0) for name in ("inputs", "outputs", "nodes")]
    arrays = [
        np.array(sizes, np.uint64),
        np.array([job["alpha"], job["min_alpha"]]),
    ]
    arrays += [job["ids"], job["offsets"], job["keep"], job["noise"].entries]
    arrays += (tree.starts, tree.links) if tree else nothing
    arrays += [array for rows, n_copied in matrices for array in (rows, np.uint32(n_copied))]
    return exchange(command, arrays, [rows for rows, _ in matrices])


def train_glove_in_subprocess(command, job):
    sizes = [job["vector_size"], job["words"][0].shape[1], job["chunk_segments"], job["seed"]]
    sizes.append(job["fraction_bits"])
    segment_rows = (
        np.searchsorted(job["row_starts"], range(0, len(job["columns"]), 16), "right") - 1
    )
    arrays = [np.array(sizes), np.float32(job["alpha"]), job["row_starts"], np.uint32(segment_rows)]
    weights = [*job["words"], *job["contexts"]]
    return exchange(
        [*command, "glove"], [*arrays, job["columns"], job["targets"], *weights], weights
    )


def train_classifier_in_subprocess(command, case):
    job, words = case.job, case.words
    sizes = [len(words) - 1, job["vector_size"], job["inputs"].shape[1], len(job["outputs"])]
    sizes += [CLASSIFIER_LOSSES[job["loss"]], job["screen_life"], job["epochs"], job["seed"]]
    sizes.append(job["longest_rest"])
    rates = [job["alpha"], job["least_probability"], job["least_gradient"]]
    arrays = [np.array(sizes), np.array(rates), case.ids, case.offsets]
    arrays += [*case.dictionary.look_up(words)[2:4], job["label_starts"], job["labels"]]
    weights = [job["inputs"], job["outputs"]]
    return exchange([*command, "classifier"], [*arrays, *weights], weights)


def bound_in_subprocess(command, problem, n_rounds):
    given = transport_cases.arguments(*problem)
    arrays = [given["costs"], given["query_masses"], given["words"][1:], given["masses"][1:]]
    return exchange([*command, "transport"], [np.int32(n_rounds), *arrays], [])[0]


def exchange(command, arrays, weights):
    request = b"".join(struct.pack("Q", array.nbytes) + array.tobytes() for array in arrays)
    reply = subprocess.check_output(command, input=request)
    offset = 24
    for rows in weights:
        rows[:] = np.frombuffer(reply, rows.dtype, rows.size, offset).reshape(rows.shape)
        offset += rows.nbytes
    return struct.unpack_from("dqq", reply)


@pytest.mark.parametrize("width", SIZES)
@each_precision
def test_glove_matches_the_reference(command, width, bits):
    glove_cases.check_against_reference(
        *glove_cases.make_job(width, bits=bits), partial(train_glove_in_subprocess, command)
    )


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("width", SIZES)
@each_precision
def test_kernel_matches_the_reference(command, architecture, loss, width, bits):
    job = make_job(width, architecture, loss, n_copied=2, bits=bits)
    check_against_reference(job, partial(train_in_subprocess, command))


@pytest.mark.parametrize("loss", ["softmax", "one-vs-all"])
@pytest.mark.parametrize("n_labels", [3, 70])
def test_a_classifier_matches_the_reference(command, loss, n_labels):
    case = classifier_cases.Case(loss, 21, n_labels, word_ngrams=1)
    case.check_against_reference(partial(train_classifier_in_subprocess, command))


@pytest.mark.parametrize("shape", transport_cases.SHAPES)
def test_transport_bounds_match_the_reference(command, shape):
    transport_cases.check_against_reference(shape, partial(bound_in_subprocess, command))


@pytest.mark.parametrize("kind", transport_cases.COSTS)
def test_transport_bounds_never_exceed_the_least_cost(command, kind):
    transport_cases.check_against_least_cost(kind, partial(bound_in_subprocess, command))
