"""What `fastvec run` and `%load_ext fastvec` say was sped up, and what was left to gensim.

Each process adds lines to one file, which the environment names, so workers count too. This is
outside the adapter so that it can be imported without NumPy.
"""

import os
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

CHILDREN = str(Path(__file__).parents[1] / "integrations" / "gensim" / "_children")
PICKLES = "FASTVEC_GENSIM_PICKLES"  # how workers learn of `install(pickles=True)`

_FILE = "FASTVEC_GENSIM_REPORT"


def start() -> str:
    """Keep notes from now on, in the file whose name this returns."""
    descriptor, os.environ[_FILE] = tempfile.mkstemp(prefix="fastvec-report-")
    os.close(descriptor)
    return os.environ[_FILE]


def note(line: str) -> None:
    if name := os.environ.get(_FILE):
        _add(name, line)


@cache
def _add(name: str, line: str) -> None:
    # A worker may outlive the report, and must neither fail nor make the file again.
    with suppress(OSError), open(os.open(name, os.O_WRONLY | os.O_APPEND), "wb") as file:
        file.write(f"{line}\n".encode(errors="replace"))


def tell(name: str) -> bool:
    """Print the notes since the last call, and return whether there were any."""
    with suppress(OSError), open(name, "r+", encoding="utf-8") as file:
        lines = dict.fromkeys(file)
        file.truncate(0)
        _add.cache_clear()
        sys.stderr.writelines(f"fastvec: {line}" for line in lines)
        return bool(lines)
    return False


def finish(name: str) -> None:
    with suppress(AttributeError, OSError, ValueError):  # it may be gone, broken or closed
        sys.stdout.flush()  # so that the report is last in a log of both streams
    if not tell(name):
        sys.stderr.write("fastvec: nothing was sped up, as no model that fastvec has was trained\n")
    Path(name).unlink(missing_ok=True)
