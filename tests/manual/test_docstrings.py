"""Public names have whole docstrings, whose examples give what they show."""

import inspect
import subprocess
import sys
from dataclasses import fields

import pytest

import fastvec
from fastvec.models.kind import _with_settings, all_kinds
from tests.manual.docstrings import chosen, entries, example_failure, lacks
from tests.manual.public import Public

CHECKED = chosen(["fastvec"])


def test_docstrings_lack_nothing():
    faults = [f"{each.name} {fault}" for each in CHECKED for fault in lacks(each)]
    assert CHECKED and not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "public", [each for each in CHECKED if ">>>" in each.docstring], ids=lambda each: each.name
)
def test_an_example_gives_what_it_shows(public, stand_ins):
    assert not (failure := example_failure(public, stand_ins)), failure


def documented(docstring):
    class Thing:
        __doc__ = docstring

        def __init__(self, size): ...

    return Public("fastvec.Thing", Thing)


ARGS, EXAMPLE = "\n\nArgs:\n    size: How large.", "\n\nExample:\n    >>> 1 + 1\n    2"


@pytest.mark.parametrize(
    ("docstring", "fault"),
    [
        (None, "has no docstring"),
        (f"Of a size.{EXAMPLE}", "lacks under Args: size"),
        (f"It.{ARGS}\n    gone: Old.{EXAMPLE}", "has under Args what it does not take: gone"),
        (f"It.{ARGS}", "has no Example"),
        (f"It.\n\n>>> 1{ARGS}", "has >>> outside Example"),
        (f"It.{EXAMPLE}{ARGS}", "may have only these sections, in this order"),
    ],
)
def test_what_is_lacking_is_found(docstring, fault):
    (found,) = lacks(documented(docstring))
    assert found.startswith(fault)


def test_a_wrong_example_is_found(stand_ins):
    assert "Got:\n    2" in example_failure(documented(f"It.{EXAMPLE}0"), stand_ins)


def test_a_models_docstring_lists_each_setting_once():
    for model in (kind.model for kind in all_kinds()):
        listed = entries(inspect.getdoc(model), "Args")
        assert all(listed.count(each.name) == 1 for each in fields(model)), model
        assert "[default" not in model.__doc__


def test_a_setting_is_described_with_its_values_and_default():
    words = " ".join(fastvec.Word2Vec.__doc__.split())
    assert 'One of `"both"`, `"left"` or `"right"`. Default: `"both"`.' in words
    assert "From 0 to 1. Default: `0.001`." in words
    assert "Default: all CPUs. Example:" in words


def test_settings_follow_a_constructors_own_arguments():
    docstring = _with_settings(f"It.{ARGS}{EXAMPLE}", fastvec.MixtureLM)
    assert entries(docstring, "Args") == ["size", "workers"] and docstring.endswith(EXAMPLE)


def test_models_work_without_docstrings():
    program = "import fastvec; print(fastvec.BM25(k1=2).k1)"
    assert subprocess.check_output([sys.executable, "-OO", "-c", program], text=True) == "2.0\n"
