"""The manual's examples run, on small stand-ins for the files that they name."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.pages import GUIDES, PAGES, examples

NOT_RUN = "explore", "demo"  # the one waits for Ctrl-C, and the other has a test of its own


def printed_by_commands(code, cli):
    printed = ""
    for line in code.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [None]
        if program == "fastvec" and arguments[0] == "run":  # which takes over its process
            printed += subprocess.check_output(
                [sys.executable, "-m", program, *arguments], text=True
            )
        elif program == "fastvec" and arguments[0] not in NOT_RUN:
            status, out, err = cli(*arguments)
            assert status == 0, err
            printed += out
    return printed


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
@pytest.mark.parametrize(
    "page", list(filter(examples, PAGES)), ids=lambda page: f"{page.parent.name}/{page.name}"
)
def test_examples_run(page, names, cli, capsys):
    variables = {} if page in GUIDES else names  # a guide stands on its own
    for example in examples(page):
        if example["file"]:
            Path(example["file"]).write_text(example["code"])
            continue
        if example["language"] == "python":
            exec(example["code"], variables)
            printed = capsys.readouterr().out
        else:
            printed = printed_by_commands(example["code"], cli)
        assert printed or example["output"] is None, example["code"]
