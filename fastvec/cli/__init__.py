"""The `fastvec` command. Each subcommand parses, calls the library and prints.

Every module or folder here is the subcommand of that name, but for `support`, which they share.
"""

import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from fastvec._version import __version__
from fastvec.cli.support.catalogue import COMMANDS, SUMMARIES
from fastvec.cli.support.screens import Group, Listing
from fastvec.errors import FastvecError

_CONTEXT = {"help_option_names": ["-h", "--help"], "show_default": True}


class _Commands(Group):
    """Each is a module here, which is imported only when it runs."""

    def listing(self) -> Listing:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in SUMMARIES else None


@click.group(
    cls=_Commands,
    context_settings=_CONTEXT,
    examples=["fastvec train skipgram corpus.txt -o model.fv", "fastvec similar model.fv king"],
)
@click.version_option(__version__, prog_name="fastvec")
@click.pass_context
def commands(context: click.Context) -> None:
    """Train word vectors and other models of text, and put them to work.

    `fastvec COMMAND --help` describes a command. `fastvec demo` is a quick first try.
    """
    from fastvec.cli.support.printing import report_to_stderr

    context.with_resource(report_to_stderr())


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake is one line on standard error."""
    if os.getpid() == 1:  # a container's first process hears only the signals that it handles
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(commands.main(arguments, "fastvec", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (FastvecError, OSError) as error:
        _fail(str(error), 1)
    except MemoryError as error:
        _fail(f"out of memory. {error}", 1)
    except click.Abort:
        _fail("interrupted", 130)


def _fail(message: str, status: int) -> NoReturn:
    click.echo(f"fastvec: {' '.join(message.splitlines()).strip()}", err=True)
    sys.exit(status)
