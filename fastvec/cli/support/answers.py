"""The options of analogies and labels, which `evaluate` shares with `analogy` and `classify`.

They are apart from the other options so that only those commands import `fastvec.evaluation`.
"""

from functools import partial

import click

from fastvec.cli.support.flags import argument_of
from fastvec.evaluation._analogies import METHODS, analogies
from fastvec.evaluation._labelling import labelling

labels_topn_option = partial(argument_of, labelling, "topn")
threshold_option = argument_of(
    labelling, "threshold", "Leave out labels whose probability is below this.", type=float
)
method_option = argument_of(
    analogies,
    "method",
    "Answer an analogy by adding cosines (3CosAdd) or by multiplying them (3CosMul).",
    type=click.Choice(METHODS),
)
