"""Every help screen is laid out as it should be, and its examples work as they are printed."""

import re
import shlex
import shutil

import click
import pytest

from fastvec.cli import commands
from fastvec.cli.train import descriptions
from tests.manual.conftest import names, stand_ins  # noqa: F401

# These wait for Ctrl-C, take over the process, or train for long. They are only parsed.
NOT_RUN = {"explore", "run", "bench", "demo", "stability"}


def walk(path, command):
    yield " ".join(path), command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from walk([*path, name], command.get_command(None, name))


COMMANDS = dict(walk(["fastvec"], commands))


@pytest.fixture
def screen(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def help_of(name):
        status, out, _ = cli(*name.split()[1:], "--help")
        assert status == 0
        return out

    return help_of


def examples_on(text):
    last = text.rpartition("\n\n")[2]
    title, *lines = last.replace("\\\n", "").splitlines()
    assert title in ("Example:", "Examples:")
    return list(map(shlex.split, lines))


def headings_on(text):
    return re.findall(r"^(\S.*):$", text, re.MULTILINE)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_screen_fits_explains_every_flag_and_ends_with_examples_that_parse(name, screen):
    text, command = screen(name), COMMANDS[name]
    assert max(map(len, text.splitlines())) <= 80
    assert len(command.help.split("\n\n")) > 1, "it has only a summary"
    options = [each for each in command.params if isinstance(each, click.Option)]
    for option in options:
        assert option.help and re.search(rf"^  {option.opts[0]}\b", text, re.MULTILINE), option.name
    if not isinstance(command, click.Group):
        assert (len(headings_on(text)) > 2) == (len(options) > 5)

    examples = examples_on(text)
    assert examples
    for words in examples:
        assert words[: len(name.split())] == name.split()
        depth = next(n for n in (3, 2) if " ".join(words[:n]) in COMMANDS)
        COMMANDS[" ".join(words[:depth])].make_context(name, words[depth:])


def test_common_flags_come_first_and_the_rest_are_under_their_headings(screen):
    sections = {each.partition(":")[0]: each for each in screen("fastvec train cbow").split("\n\n")}
    flags = {title: re.findall(r"^  (-[-\w]+)", text, re.M) for title, text in sections.items()}
    assert headings_on(screen("fastvec train cbow"))[0] == "Options"
    assert flags["Options"] == ["-o", "--vector-size", "--window", "--epochs", "--min-count"]
    assert flags["Checkpoints"] == ["--checkpoint", "--checkpoint-every", "--resume"]
    assert flags["General options"] == ["--workers", "-q", "--json", "-h"]


def test_commands_and_models_are_listed_by_job(screen):
    assert "\nSearching and recommending:\n  search " in screen("fastvec")
    assert "\nLanguage models:\n  ngram " in screen("fastvec train")


def test_a_model_needs_no_description_to_have_a_command(screen, monkeypatch):
    monkeypatch.delitem(descriptions._DESCRIPTIONS, "glove")
    assert "\nOther models:\n  glove " in screen("fastvec train")
    assert examples_on(screen("fastvec train glove"))[0][:3] == ["fastvec", "train", "glove"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::fastvec.FastvecWarning")
def test_examples_run(names, write, screen, cli):  # noqa: F811
    """In the order of the help, so the models that `train` saves are there for the rest."""
    for copy in ("english.fv", "german.fv", "run1.fv", "run2.fv", "run3.fv"):
        shutil.copy("general.vec", copy)
    write("\n".join(names["texts"][:100]), "early.txt")
    write("\n".join(names["texts"][100:]), "late.txt")
    write("q1\tthe market fell\nq2\ta late goal", "queries.tsv")
    write("q1\t3\t1\nq2\t7\t1", "judgements.tsv")
    for name, command in COMMANDS.items():
        if isinstance(command, click.Group) or name.split()[1] in NOT_RUN:
            continue
        for words in examples_on(screen(name)):
            status, _, err = cli(*words[1:])
            assert status == 0, f"{shlex.join(words)}\n{err}"
