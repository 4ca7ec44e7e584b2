"""Builds the extension modules; everything else is in pyproject.toml."""

import os
import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

NATIVE = "fastvec/_native"
# Instruction sets are chosen by pragmas in isa/, so that one wheel runs on every processor.
FLAGS = (
    ["/std:c11"]
    if sys.platform == "win32"
    else ["-std=c11", "-O3", "-fno-math-errno", "-fno-wrapv", "-g0"]
)


def bridge(name: str, *patterns: str) -> Extension:
    """The module of that name, from its .pyx file and the C files that the patterns match."""
    sources = sorted(path for pattern in patterns for path in glob(f"{NATIVE}/{pattern}"))
    return Extension(
        f"fastvec.{name}",
        [f"fastvec/{name}.pyx", *sources],
        include_dirs=[NATIVE],
        depends=sorted(glob(f"{NATIVE}/**/*.[ch]", recursive=True)),
        define_macros=[("Py_LIMITED_API", "0x030B0000")],
        py_limited_api=True,
        extra_compile_args=FLAGS,
        libraries=[] if sys.platform == "win32" else ["m"],
    )


setup(
    ext_modules=cythonize(
        [
            bridge("_core", "dispatch.c", "isa/*.c", "train/*.c", "classify/*.c"),
            bridge("_text", "text/*.c"),
            bridge("_counting", "count/*.c"),
            bridge("_ngrams", "ngram/*.c"),
            bridge("_graphs", "graph/*.c"),
            bridge("_ranking", "search/*.c"),
            bridge("_unpickling"),
            bridge("_bags"),
        ],
        build_dir="build/cython",
    ),
    options={"build_ext": {"parallel": os.cpu_count()}, "bdist_wheel": {"py_limited_api": "cp311"}},
)
