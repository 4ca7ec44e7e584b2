"""Pictures of vectors, and a page to explore them in.

Each plot returns a Matplotlib figure. It is also saved if there is a `path`, which ends in .png or
.svg, and it is drawn on `ax` if that is given.
"""

from fastvec.viz._change import plot_change
from fastvec.viz._confusion import plot_confusion
from fastvec.viz._explorer import explore
from fastvec.viz._plots import plot_flow, plot_loss, plot_lsi, plot_pairs, plot_words

__all__ = [
    "explore",
    "plot_change",
    "plot_confusion",
    "plot_flow",
    "plot_loss",
    "plot_lsi",
    "plot_pairs",
    "plot_words",
]  # fmt: skip
