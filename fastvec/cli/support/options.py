"""The small options that many commands share: of vectors, of output, and the general ones."""

from functools import partial

import click

from fastvec.cli.support.flags import argument_of, together
from fastvec.cli.support.printing import silence_progress
from fastvec.cli.support.screens import GENERAL, heading
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import load_vectors

_KEY_ENCODING = "The encoding of the words in a word2vec or GloVe file."

loading_heading = heading("Loading the vectors")
limit_option = argument_of(
    load_vectors, "limit", "Load only this many vectors, from the start of the file.", type=int
)
partial_option = argument_of(
    load_vectors, "partial", "If the file was cut short, load the vectors that are complete."
)
encoding_option = argument_of(load_vectors, "encoding", _KEY_ENCODING)
vectors_encoding_option = click.option("--vectors-encoding", default="utf-8", help=_KEY_ENCODING)
vector_options = together(loading_heading, limit_option, partial_option, encoding_option)
documents_option = click.option(
    "--documents",
    is_flag=True,
    help="Use the model's document vectors in place of its word vectors.",
)

output_option = partial(click.option, "-o", "--output", metavar="FILE")
topn_option = argument_of(KeyedVectors.most_similar, "topn", "How many answers to list.", "-n")

workers_option = together(
    heading(GENERAL),
    click.option("--workers", type=int, help="How many threads to use.  [default: all CPUs]"),
)
quiet_option = together(
    heading(GENERAL),
    click.option(
        "-q",
        "--quiet",
        is_flag=True,
        expose_value=False,
        callback=lambda _, __, quiet: silence_progress() if quiet else None,
        help="Show no progress. Warnings are still shown.",
    ),
)
json_option = together(
    heading(GENERAL),
    click.option("--json", "as_json", is_flag=True, help="Print the results as JSON."),
)
reporting_options = together(quiet_option, json_option)
