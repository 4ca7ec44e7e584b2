"""`fastvec corpus`."""

from typing import Any

import click

from fastvec._base.facade import inner
from fastvec.cli.support import options
from fastvec.cli.support.keeping import input_files, rescuing
from fastvec.cli.support.printing import print_json
from fastvec.cli.support.reading import corpus_options, read_corpus
from fastvec.cli.support.screens import subcommand
from fastvec.errors import CorpusError
from fastvec.formats.output import check_output
from fastvec.text.sources import named_files
from fastvec.text.stream import Stream


@subcommand("corpus", "fastvec corpus 'news/*.txt.gz' -o text.fv --tokenizer words --lowercase")
@click.argument("corpus", nargs=-1, required=True)
@options.output_option(required=True, help="Save the corpus to this .fv file.")
@corpus_options
@options.workers_option
@options.reporting_options
def command(corpus: list[str], output: str, as_json: bool, **reading: Any) -> None:
    """CORPUS is a file, folder, glob or URL, or - for standard input. Each line is one document.
    The text is cut into words, and each word is saved as a number. Commands that take a CORPUS take
    the saved file in its place, and need not read the text again.

    Progress goes to standard error, and --json prints a summary of the corpus.
    """
    source = named_files(corpus)
    check_output(output, ["native"], input_files(corpus, reading))
    text = read_corpus(source, **reading)
    if not text.n_tokens:
        raise CorpusError(f"the corpus has 0 tokens, so {output} was not written")
    with rescuing(output, text.save):
        text.save(output)
    if as_json:
        print_json({"output": output, "kind": Stream.kind} | inner(text).facts())
