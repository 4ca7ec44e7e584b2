"""What Python imports as it starts for `fastvec run`. It imports nothing that the script might
want to set up first, and leaves the rest to `gensim.py`."""

import atexit
import os
import sys


def _report(process: int, name: str) -> None:
    if os.getpid() == process:  # and not a fork of it
        from fastvec.integrations import _gensim_report

        _gensim_report.finish(name)


def _leave_python_path() -> None:
    """Other programs that the script starts may have a Python without fastvec."""
    if others := os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]:
        os.environ["PYTHONPATH"] = others


def _import_the_hidden_one() -> None:
    this, place = sys.modules.pop(__name__), sys.path.index(os.path.dirname(__file__))
    folder = sys.path.pop(place)
    try:
        __import__(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.path.insert(place, folder)
        sys.modules.setdefault(__name__, this)


if __name__ == "sitecustomize":
    # A script may pass its `sys.path` on to another Python, which then has no report to make.
    if report := os.environ.pop("FASTVEC_RUN", None):
        atexit.register(_report, os.getpid(), report)
        _leave_python_path()
    _import_the_hidden_one()
