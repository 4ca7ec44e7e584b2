"""The `fastvec` command. Each subcommand parses, calls the library and prints."""

import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

import click

from fastvec._version import __version__
from fastvec.errors import FastvecError

# Each is a module here, which is imported only when it runs.
_COMMANDS = {
    "train": "Train a model on text.",
    "update": "Train a model on more text.",
    "corpus": "Read text once, for many runs.",
    "similar": "List a word's nearest neighbours.",
    "analogy": "A is to B as C is to what?",
    "search": "List the documents that are most like a text.",
    "recommend": "Suggest the items that come next.",
    "index": "Index vectors for fast, approximate search.",
    "classify": "Label texts with a classifier.",
    "quantize": "Make a classifier far smaller.",
    "topics": "List an LDA model's topics.",
    "score": "Score text with a language model.",
    "filter": "Score records, and keep those that pass.",
    "generate": "Continue a sentence.",
    "evaluate": "Score vectors, a search or a classifier on evaluation sets.",
    "compare": "Train several models, and compare them.",
    "align": "Map one space of vectors onto another.",
    "average": "Average several runs' vectors, or centre them.",
    "change": "Find the words whose use has changed.",
    "stability": "Measure how far neighbours hold from run to run.",
    "weat": "Test two sets of words for a bias.",
    "axis": "Place words between two poles.",
    "phrases": "Find words that belong together.",
    "plot": "Draw words, documents or a loss curve.",
    "explore": "Explore words, documents and topics on a local page.",
    "convert": "Write a file in another format.",
    "info": "Describe a file, or this installation.",
    "bench": "Measure words a second on this machine.",
    "demo": "Train on Python's own docstrings.",
    "run": "Run a gensim program faster, unchanged.",
    "word2vec": "Train with the flags of the original word2vec.c.",
}
_CONTEXT = {"help_option_names": ["-h", "--help"], "show_default": True}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_Commands, context_settings=_CONTEXT)
@click.version_option(__version__, prog_name="fastvec")
@click.pass_context
def commands(context: click.Context) -> None:
    """Train word vectors, and query, score and convert them."""
    from fastvec.cli.printing import report_to_stderr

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
