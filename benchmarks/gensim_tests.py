"""Run the installed gensim's own tests on the adapter's classes, and list those that fail.

    python -m benchmarks.gensim_tests [pytest's arguments, such as -k phrases]

It needs gensim, pytest and testfixtures. With `--own`, gensim's classes stay in place.
"""

import os
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import gensim
import pytest

from fastvec.integrations.gensim import install

MODULES = "word2vec", "doc2vec", "fasttext", "keyedvectors", "phrases"
OUTCOMES = "passed", "skipped", "failed"


class Tally:
    """A pytest plug-in that keeps each test's outcome."""

    def __init__(self) -> None:
        self.outcomes: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self.functions: dict[str, object] = {}

    def by_function(self) -> dict[object, str]:
        """A test that is inherited or has parameters is run several times. Its worst run counts."""
        runs = sorted(self.outcomes.items(), key=lambda run: OUTCOMES.index(run[1]))
        return {self.functions[name]: outcome for name, outcome in runs}

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        """test_fasttext imports word2vec's tests, which would then count twice."""
        items[:] = [
            each for each in items if (each.cls or each.function).__module__ == each.module.__name__
        ]
        self.functions = {each.nodeid: each.function for each in items}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.outcomes[report.nodeid] = "failed"
            crash = getattr(report.longrepr, "reprcrash", None)
            self.reasons[report.nodeid] = crash.message.splitlines()[0] if crash else ""
        elif report.skipped or report.when == "call":
            self.outcomes.setdefault(report.nodeid, report.outcome)


def main(arguments: list[str]) -> None:
    if "--own" in arguments:
        arguments.remove("--own")
    else:
        install(pickles=True)
    folder, tally = Path(gensim.__file__).with_name("test"), Tally()
    files = [str(folder / f"test_{name}.py") for name in MODULES]
    options = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
    options += ["-c", os.devnull]  # and not fastvec's settings, which make warnings errors
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # some tests leave files
        pytest.main([*files, f"--rootdir={folder}", *options, *arguments], [tally])
    for name, reason in tally.reasons.items():
        print(f"{name}\n    {reason:.200}")
    for unit, outcomes in (("runs", tally.outcomes), ("tests", tally.by_function())):
        counts = Counter(outcomes.values())
        print(f"of {counts.total()} {unit}:", ", ".join(f"{counts[o]} {o}" for o in OUTCOMES))


if __name__ == "__main__":
    main(sys.argv[1:])
