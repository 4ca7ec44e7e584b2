"""Makes the page of every command's `--help`."""

from collections.abc import Iterator

import click
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

from fastvec.cli import commands

WIDTH = 88


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, **command.context_settings)
    context.terminal_width = WIDTH
    yield f"{'###' if parent and parent.parent else '##'} {context.command_path}"
    yield f"```text\n{command.get_help(context)}\n```"
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from sections(command.get_command(context, each), each, context)


def on_files(files: Files, config: MkDocsConfig) -> None:
    start = ["# Every command", "This is what each command prints when it is given `--help`."]
    content = "\n\n".join([*start, *sections(commands, "fastvec", None)])
    files.append(File.generated(config, "commands.md", content=content))
