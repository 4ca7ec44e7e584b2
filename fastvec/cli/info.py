"""`fastvec info`."""

from dataclasses import asdict
from typing import Any

import click

from fastvec._base.facade import inner
from fastvec._core import ISAS
from fastvec._version import __version__
from fastvec.cli.support import options
from fastvec.cli.support.flags import argument_of
from fastvec.cli.support.opening import holds_index, load_whole
from fastvec.cli.support.printing import print_json, print_table
from fastvec.cli.support.screens import subcommand
from fastvec.engine.learned import Learned
from fastvec.evaluation._bench import hardware
from fastvec.formats.streams import path_name
from fastvec.models.classifier.learned import LearnedClassifier
from fastvec.models.classifier.spelling import decoded
from fastvec.models.loading import load
from fastvec.vectors.loading import load_vectors
from fastvec.vectors.storage.subwords import NgramHashing

_FIRST_WORDS = 8


@subcommand("info", "fastvec info model.fv --verify", "fastvec info")
@click.argument("file", required=False)
@argument_of(load_vectors, "verify", "Check a .fv file's checksums, to find any damage.")
@options.partial_option
@options.encoding_option
@options.json_option
def command(file: str | None, as_json: bool, **loading: Any) -> None:
    """FILE is a model, a file of vectors or a saved corpus. The command prints its kind, its size
    and the settings that it was made with.

    Without a FILE, it prints fastvec's version, this machine's processor and the instruction set
    that training uses.
    """
    facts = _describe(file, **loading)
    if as_json:
        print_json(facts)
        return
    history = facts.pop("history", None)
    facts |= facts.pop("text", {}) | facts.pop("ngrams", {}) | facts.pop("settings", {})
    facts |= facts.pop("pooling", {})
    if labels := facts.get("labels"):
        facts["labels"] = f"{len(labels):,}: {_brief(labels)}"
    if history:
        facts["final_loss"] = history[-1]["loss"]
    print_table([(name.replace("_", " "), _brief(value)) for name, value in facts.items()], left=2)


def _describe(file: str | None, **loading: Any) -> dict[str, Any]:
    if file is None:
        return {"version": __version__, **hardware(), "usable_instruction_sets": list(ISAS)}
    name = path_name(file)
    found = (
        load(name, verify=loading["verify"]) if holds_index(name) else load_whole(name, **loading)
    )
    inside: Any = inner(found)
    settings = {"settings": inside.settings} if isinstance(inside, Learned) else {}
    facts = {"kind": inside.kind, **inside.facts(), **settings}
    if isinstance(inside, LearnedClassifier):  # it has all that is said of fastText's word vectors
        found, entries = inside.arguments(), inside.entries
        first = entries.spellings(slice(0, min(entries.n_words, _FIRST_WORDS)))
        facts["first_keys"] = list(map(decoded, first))
        facts["ngrams"] = asdict(NgramHashing(found.minn, found.maxn, found.bucket))
    return facts


def _brief(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value[:8])) + " ..." * (len(value) > 8) or "none"
    return "default" if value is None else str(value)
