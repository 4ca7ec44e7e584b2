"""The `fastvec` command. Each subcommand parses, calls the library and prints."""

import sys
from typing import NoReturn

import click

from fastvec._version import __version__
from fastvec.cli import (
    align,
    analogy,
    bench,
    compare,
    convert,
    corpus,
    demo,
    evaluate,
    explore,
    generate,
    info,
    phrases,
    plot,
    score,
    search,
    similar,
    topics,
    train,
    update,
)
from fastvec.cli.printing import report_to_stderr
from fastvec.errors import FastvecError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="fastvec")
def commands() -> None:
    """Train word vectors, and query, score and convert them."""


for _module in (
    train,
    update,
    corpus,
    similar,
    analogy,
    search,
    topics,
    score,
    generate,
    evaluate,
    compare,
    align,
    phrases,
    plot,
    explore,
    convert,
    info,
    bench,
    demo,
):
    commands.add_command(_module.command)


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run a command. A user's mistake is one line on standard error."""
    try:
        with report_to_stderr():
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
