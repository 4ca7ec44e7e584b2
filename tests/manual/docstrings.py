"""`python -m tests.manual.docstrings [PREFIX or PATH...]` lists what the docstrings of public names
lack, and their examples that fail. A prefix is such as `fastvec.LDA` or `evaluation`, and a path is
a file or folder of source. CONTRIBUTING.md has the conventions."""

import doctest
import inspect
import re
import sys
import tempfile
import warnings
from pathlib import Path

import fastvec
from fastvec.integrations.fasttext.FastText import _FastText
from fastvec.text.settings import CUTTING
from tests.manual.pages import ROOT
from tests.manual.public import Public, borrowed_members, public_names
from tests.manual.stand_ins import among_copies, write_stand_ins

SECTIONS = "Args", "Attributes", "Returns", "Yields", "Raises", "Example"
# What the adapter's functions return. Its methods are public, though its name is not.
FASTTEXT_MODEL = Public("fastvec.integrations.fasttext.FastText._FastText", _FastText)


def entries(docstring, section):
    """The names that a section describes."""
    found = re.search(rf"\n\n{section}:\n((?: .*\n?|\n)*)", docstring)
    return re.findall(r"^    \**(\w+):\s+\S", found[1], re.MULTILINE) if found else []


def attributes_described(cls):
    docstrings = (inspect.cleandoc(base.__doc__ or "") for base in cls.__mro__)
    return {name for each in docstrings for name in entries(each, "Attributes")}


def passed_on(public):
    """The arguments that a scikit-learn estimator has from its model and from `Corpus`."""
    model = getattr(public.value, "_model", None)
    return {*inspect.signature(model).parameters, *CUTTING} if model else set()


def lacks(public):
    """Each fault of a name's docstring, in a few words."""
    docstring = public.docstring
    if public.is_data:
        if public.owner and public.last_name not in attributes_described(public.owner):
            yield "is not under its class's Attributes:"
    elif not docstring:
        yield "has no docstring"
    elif not public.is_borrowed and not public.last_name.startswith("__"):
        yield from section_faults(public, docstring)


def section_faults(public, docstring):
    headings = re.findall(r"^(\w+):$", docstring, re.MULTILINE)
    if headings != [each for each in SECTIONS if each in headings]:
        yield f"may have only these sections, in this order: {', '.join(SECTIONS)}"
    if public.signature is not None:
        arguments, named = public.signature.parameters, entries(docstring, "Args")
        if missing := [each for each in arguments if each not in {*named, *passed_on(public)}]:
            yield f"lacks under Args: {', '.join(missing)}"
        takes_any = any(each.kind is each.VAR_KEYWORD for each in arguments.values())
        if not takes_any and (unknown := [each for each in named if each not in arguments]):
            yield f"has under Args what it does not take: {', '.join(unknown)}"
    if missing := [f for f in public.fields if f not in attributes_described(public.value)]:
        yield f"lacks under Attributes: {', '.join(missing)}"
    if ">>>" in docstring.partition("\n\nExample:\n")[0]:
        yield "has >>> outside Example:"
    elif public.is_constructed and ">>>" not in docstring:
        yield "has no Example: with >>>"


def example_failure(public, stand_ins):
    """doctest's report, which is empty if the example gives what it shows."""
    if ">>>" not in public.docstring:
        return ""
    names, report = {"fastvec": fastvec}, []
    test = doctest.DocTestParser().get_doctest(public.docstring, names, public.name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE | doctest.FAIL_FAST
    with (
        tempfile.TemporaryDirectory() as folder,
        among_copies(stand_ins, Path(folder)),
        warnings.catch_warnings(action="ignore", category=fastvec.FastvecWarning),
    ):
        doctest.DocTestRunner(verbose=False, optionflags=flags).run(test, out=report.append)
    return "".join(report)


def place(public):
    """The file and line of its definition, or else of its class's."""
    value = getattr(public.value, "fget", None) or getattr(public.value, "func", public.value)
    if not (inspect.isclass(value) or inspect.isroutine(value) or inspect.ismodule(value)):
        value = public.owner or fastvec
    file = Path(inspect.getsourcefile(value := inspect.unwrap(value))).resolve()
    try:
        return file, inspect.getsourcelines(value)[1]
    except OSError:  # a class that a call made, such as a named tuple
        return file, 1


def is_in(public, scope):
    if "/" in scope:
        return place(public)[0].is_relative_to(Path(scope).resolve())
    return f"{public.name}.".startswith((f"{scope}.", f"fastvec.{scope}."))


def chosen(scopes):
    """The public names in any of the scopes. What several classes inherit is there once."""
    found = {}
    for public in [*public_names(), *borrowed_members(FASTTEXT_MODEL)]:
        if any(is_in(public, scope) for scope in scopes):
            found.setdefault(public.name if public.is_data else public.value, public)
    return list(found.values())


def main(scopes):
    if not (names := chosen(scopes)):
        return f"no public name is in {' or '.join(scopes)}"
    n_faults = 0
    with tempfile.TemporaryDirectory() as stand_ins:
        write_stand_ins(Path(stand_ins))
        for public in names:
            faults = list(lacks(public))
            if failure := example_failure(public, stand_ins):
                faults.append(f"has an example that fails\n{failure[failure.index('Failed') :]}")
            for fault in faults:
                file, line = place(public)
                shown = file.relative_to(ROOT.resolve())
                sys.stdout.write(f"{shown}:{line}: {public.name} {fault}\n")
            n_faults += len(faults)
    sys.stdout.write(f"{n_faults} faults in {len(names)} names\n")
    return int(n_faults > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["fastvec"]))
