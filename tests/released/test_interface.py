"""Today's interface contains each release's, and has nothing that was not meant to be public.

After a deliberate addition, write today's list again: python -m tests.released.test_interface
"""

import ast
import re
from pathlib import Path

import pytest

from tests.released.interface import interface

TODAY = Path(__file__).parent.parent / "public_interface.txt"
RELEASES = sorted(Path(__file__).parent.glob("*/interface.txt"))
REQUIRED = "required"


def by_name(lines):
    """A command's name is all before its first argument or flag."""
    pattern = re.compile(r"(fastvec(?:\.[\w.]+|(?: [a-z]\w*)+))(.*)")
    return dict(pattern.fullmatch(line).groups() for line in lines)


def parameters(signature):
    """Those that can be passed by position, in order; and the default of each."""
    found = ast.parse(f"def f{signature.replace('<factory>', 'made')}: ...").body[0].args
    names = [each.arg for each in found.args + found.kwonlyargs]
    defaults = [None] * (len(found.args) - len(found.defaults)) + found.defaults + found.kw_defaults
    texts = [ast.unparse(each) if each else REQUIRED for each in defaults]
    return names[: len(found.args)], dict(zip(names, texts, strict=True))


def takes_the_calls_of(new, old):
    (new_order, new_defaults), (old_order, old_defaults) = parameters(new), parameters(old)
    added = [new_defaults[name] for name in new_defaults.keys() - old_defaults.keys()]
    return (
        new_order[: len(old_order)] == old_order
        and old_defaults.keys() <= new_defaults.keys()
        and all(each in (REQUIRED, new_defaults[name]) for name, each in old_defaults.items())
        and REQUIRED not in added
    )


def spellings(usage):
    """Each way to type a flag, with each of its choices, and its default."""
    found = [re.fullmatch(r"([^{=]+)(?:\{(.*)\})?(.*)", each).groups("") for each in usage.split()]
    return {
        (name, choice, default)
        for names, choices, default in found
        for name in names.split("/")
        for choice in choices.split(",")
    }


def contains(new, old):
    if new is None or not old:
        return new is not None
    if old.startswith("("):
        return new.startswith("(") and takes_the_calls_of(new, old)
    if old.startswith(":"):  # an exception's bases
        return set(re.findall(r"\w+", old)) <= set(re.findall(r"\w+", new))
    arguments = [re.findall(r"ARGUMENT\S*", each) for each in (new, old)]
    return arguments[0] == arguments[1] and spellings(old) <= spellings(new)


def spelt_out(released):
    """`**options` stood for the keywords of Word2Vec's method of the same name."""
    for name, rest in released.items():
        if "**options" in rest:
            keywords = released[f"fastvec.Word2Vec.{name.rpartition('.')[2]}"].partition("*, ")[2]
            rest = rest.replace("**options)", keywords if "*, " in rest else f"*, {keywords}")
        yield name, rest


@pytest.mark.parametrize("path", RELEASES, ids=lambda path: path.parent.name)
def test_a_program_written_for_a_release_can_make_all_its_calls(path):
    today, released = by_name(interface()), by_name(path.read_text().splitlines())
    broken = {
        name: (rest, today.get(name))
        for name, rest in spelt_out(released)
        if not contains(dict(spelt_out(today)).get(name), rest)
    }
    assert len(released) > 250 and broken == {}


@pytest.mark.parametrize(
    ("old", "new", "is_kept"),
    [
        ("(a, b=1, *, c=2)", "(a, b=1, d=0, *, c=2, e=3)", True),
        ("(a, *, b=1)", "(a=0, b=1)", True),
        ("(a, b=1)", "(a, b=2)", False),
        ("(a, b=1)", "(a, *, b=1)", False),
        ("(a, b=1)", "(a, c=0, b=1)", False),
        ("(a)", "(a, *, b)", False),
        ("(a, *, b=1)", "(a)", False),
        ("(a)", "", False),
        ("", None, False),
        (": A, B", ": B, C, A", True),
        (": A, B", ": A", False),
        (" ARGUMENT -n --by{a,b}=a", " ARGUMENT --new -n/--topn --by{a,b,c}=a", True),
        (" --by{a,b}=a", " --by{a}=a", False),
        (" --size=5", " --size=6", False),
        (" -n/--topn", " --topn", False),
        (" ARGUMENT", " ARGUMENT ARGUMENT", False),
    ],
)
def test_what_counts_as_a_break(old, new, is_kept):
    assert contains(new, old) == is_kept


def test_nothing_is_public_by_accident():
    assert list(interface()) == TODAY.read_text().splitlines()


if __name__ == "__main__":
    TODAY.write_text("".join(f"{line}\n" for line in interface()))
