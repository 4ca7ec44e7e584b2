"""`fastvec corpus`."""

from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli import options
from fastvec.cli.keeping import input_files, rescuing
from fastvec.cli.printing import print_json
from fastvec.errors import CorpusError
from fastvec.formats.output import check_output
from fastvec.text.sources import named_files
from fastvec.text.stream import Stream


@click.command("corpus")
@click.argument("corpus", nargs=-1, required=True)
@click.option("-o", "--output", required=True, metavar="FILE", help="The corpus, as ids (.fv).")
@options.corpus_options
@options.workers_option
@options.reporting_options
def command(corpus: list[str], output: str, as_json: bool, **reading: Any) -> None:
    """Read text once into a file that any command takes in its place, and maps at once."""
    source = named_files(corpus)
    check_output(output, ["native"], input_files(corpus, reading))
    text = options.read_corpus(source, **reading)
    if not text.n_tokens:
        raise CorpusError(f"the corpus has 0 tokens, so {output} was not written")
    with rescuing(output, text.save):
        text.save(output)
    if as_json:
        print_json({"output": output, "kind": Stream.kind} | inner(text).facts())
