"""What Python imports as it starts for `fastvec run`. It leaves `install` to `gensim.py`, since
scripts set up NumPy's threads before they import it."""

import atexit
import os
import sys


def _report_at_exit(name: str) -> None:
    # Not at exit, when an import makes Python forget that Ctrl-C ended the script.
    from fastvec._base.gensim_report import finish

    process = os.getpid()
    atexit.register(lambda: finish(name) if os.getpid() == process else None)  # not in a fork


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
        _leave_python_path()
    _import_the_hidden_one()
    if report:
        _report_at_exit(report)
