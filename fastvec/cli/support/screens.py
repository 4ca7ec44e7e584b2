"""The layout of `--help`: a description, flags under headings, and last some examples."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import click

from fastvec.cli.support.catalogue import SUMMARIES

Function = TypeVar("Function", bound=Callable[..., Any])
Listing: TypeAlias = Mapping[str, Mapping[str, str]]  # by heading, each subcommand's summary

GENERAL = "General options"

_MOST_WITHOUT_HEADINGS = 6  # with --help itself
_WIDEST_NAME = 24
_NO_BREAK = "\N{NO-BREAK SPACE}"


def heading(title: str) -> Callable[[Function], Function]:
    """Among a command's decorators, it heads the options below it as far as the next heading."""

    def mark(function: Function) -> Function:
        for parameter in getattr(function, "__click_params__", ()):  # decorators apply from below
            vars(parameter).setdefault("heading", title)
        return function

    return mark


def subcommand(
    name: str, *examples: str, note: str = "", **details: Any
) -> Callable[[Any], "Command"]:
    """Make `fastvec NAME`. Its help has its summary, the function's docstring and the note."""

    def make(function: Callable[..., Any]) -> Command:
        help = f"{SUMMARIES[name]}\n\n{inspect.getdoc(function)}\n\n{note}".strip()
        return click.command(name, cls=Command, help=help, examples=examples, **details)(function)

    return make


class Command(click.Command):
    def __init__(self, *arguments: Any, examples: Sequence[str], **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.examples = examples

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for paragraph in inspect.cleandoc(self.help or "").split("\n\n"):
            formatter.write(f"\n{_filled(paragraph, formatter.width, '  ', '  ')}\n")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in options:
            usual = GENERAL if option is self.get_help_option(ctx) else "Options"
            title = getattr(option, "heading", usual)
            if len(options) <= _MOST_WITHOUT_HEADINGS:
                title = "Options"
            sections.setdefault(title, []).extend(filter(None, [option.get_help_record(ctx)]))
        _write_sections(formatter, sections)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            for example in self.examples:
                formatter.write(_for_a_shell(example, formatter.width) + "\n")


class Group(Command, click.Group):
    command_class = Command

    def listing(self) -> Listing:
        helps = {name: each.help or "" for name, each in self.commands.items()}
        return {"Commands": {name: help.partition("\n")[0] for name, help in helps.items()}}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for summaries in self.listing().values() for name in summaries]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_sections(formatter, {job: each.items() for job, each in self.listing().items()})
        super().format_options(ctx, formatter)


def _write_sections(
    formatter: click.HelpFormatter, sections: Mapping[str, Iterable[tuple[str, str]]]
) -> None:
    """Unlike click's own lists, these all line up, and never break a flag at its hyphen."""
    widths = (len(name) for rows in sections.values() for name, _ in rows)
    margin = " " * (max(width for width in widths if width <= _WIDEST_NAME) + 4)
    for title, rows in sections.items():
        with formatter.section(title):
            for name, text in rows:
                start = f"  {name}  ".ljust(len(margin))
                if len(start) > len(margin):
                    formatter.write(f"  {name}\n")
                    start = margin
                formatter.write(_filled(text, formatter.width, start, margin) + "\n")


def _filled(text: str, width: int, start: str, margin: str) -> str:
    lines = textwrap.fill(
        text.replace("[default: ", f"[default:{_NO_BREAK}"),
        width,
        initial_indent=start,
        subsequent_indent=margin,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return lines.replace(_NO_BREAK, " ")


def _for_a_shell(example: str, width: int) -> str:
    """Broken only before a flag, and with backslashes, so that it can be pasted."""
    start, *flags = re.split(" (?=--?[a-z])", example)
    lines = [f"  {start}"]
    for flag in flags:
        if len(f"{lines[-1]} {flag} \\") > width:
            lines.append(f"      {flag}")
        else:
            lines[-1] += f" {flag}"
    return " \\\n".join(lines)
