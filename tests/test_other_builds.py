"""Kernels that this machine's own build does not hold, checked against the same reference."""

import platform
import shutil
import struct
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from kernel_cases import SIZES, check_against_reference, make_job

NATIVE = Path(__file__).parent.parent / "fastvec" / "_native"
OTHER, OTHER_ISA = ("aarch64", "neon") if platform.machine() == "x86_64" else ("x86_64", "avx2")
BUILDS = {
    # compiler and flags, emulator, instruction set
    OTHER: (
        [f"{OTHER}-linux-gnu-gcc", "-O3", "-static"],
        [f"qemu-{OTHER}", "-cpu", "max"],
        OTHER_ISA,
    ),
    "plain C": (["cc", "-O1", "-DFV_PLAIN_C"], [], "portable"),
}


@pytest.fixture(scope="module", params=BUILDS)
def command(request, tmp_path_factory):
    compiler, emulator, isa = BUILDS[request.param]
    for program in compiler[:1] + emulator[:1]:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    binary = tmp_path_factory.mktemp("build") / "run_job"
    sources = [Path(__file__).parent / "native" / "run_job.c", NATIVE / "dispatch.c"]
    sources += [*NATIVE.glob("isa/*.c"), *NATIVE.glob("train/*.c")]
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{NATIVE}", "-o", binary]
    subprocess.run([*compiler, *flags, *sources], check=True)
    assert isa in subprocess.check_output([*emulator, binary], text=True).split()
    return [*emulator, binary, isa]


def train_in_subprocess(command, job):
    names = ["window", "reach", "negative", "width", "chunk_size", "epochs", "seed"]
    sizes = [job["architecture"] == "cbow", *(job[name] for name in names), *job["inputs"][0].shape]
    tree, nothing = job["tree"], (np.zeros(0), np.zeros(0))
    matrices = [job[name] or nothing for name in ("inputs", "outputs", "nodes")]
    arrays = [np.array(sizes, np.uint64), np.array([job["alpha"], job["min_alpha"]])]
    arrays += [job["ids"], job["offsets"], job["keep"], job["noise"].entries]
    arrays += (tree.word_links, tree.node_links) if tree else nothing
    arrays += [array for matrix in matrices for array in matrix]
    request = b"".join(struct.pack("Q", array.nbytes) + array.tobytes() for array in arrays)

    reply = subprocess.check_output(command, input=request)
    floats = np.frombuffer(reply, np.float32, offset=24)
    for rows, _ in matrices:
        rows[:], floats = floats[: rows.size].reshape(rows.shape), floats[rows.size :]
    return struct.unpack_from("dqq", reply)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("loss", ["negative", "hierarchical"])
@pytest.mark.parametrize("width", SIZES)
def test_kernel_matches_the_reference(command, architecture, loss, width):
    job = make_job(width, architecture, loss, n_hot=2)
    check_against_reference(job, partial(train_in_subprocess, command))
