"""`fastvec run`."""

import os
import subprocess
import sys

import click

from fastvec._base import gensim_report
from fastvec.cli.support.screens import subcommand


@subcommand(
    "run",
    "fastvec run train.py --epochs 5",
    no_args_is_help=True,
    context_settings={"allow_interspersed_args": False},
)
@click.option(
    "-m", "is_module", is_flag=True, help="SCRIPT is the name of a module, as for python -m."
)
@click.argument("script")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(is_module: bool, script: str, arguments: tuple[str, ...]) -> None:
    """SCRIPT runs as `python SCRIPT ARGUMENTS` would run it, but with fastvec's models in place of
    gensim's slow ones.

    At the end, standard error says what was sped up, and what was left to gensim.
    """
    # Python itself takes over this process, and finds `sitecustomize` in that folder.
    folders = filter(None, [gensim_report.CHILDREN, os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join(folders)
    os.environ["FASTVEC_RUN"] = gensim_report.start()
    os.environ[gensim_report.PICKLES] = "1"
    python = [sys.executable, "-m" if is_module else "--", script, *arguments]
    if os.name == "nt":  # where exec returns to the shell at once
        sys.exit(subprocess.call(python))
    os.execv(sys.executable, python)
