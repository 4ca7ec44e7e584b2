"""Pictures of vectors, and a page to explore them in.

Each plot returns a Matplotlib figure. It is also saved if there is a `path`, which ends in .png,
.svg or .pdf, and it is drawn on `ax` if that is given.
"""

from fastvec.viz._change import plot_change
from fastvec.viz._confusion import plot_confusion
from fastvec.viz._explorer import explore
from fastvec.viz._plots import plot_flow, plot_loss, plot_lsi, plot_pairs
from fastvec.viz._topics import plot_topics
from fastvec.viz._words import plot_words

__all__ = [
    "explore",
    "plot_change",
    "plot_confusion",
    "plot_flow",
    "plot_loss",
    "plot_lsi",
    "plot_pairs",
    "plot_topics",
    "plot_words",
]  # fmt: skip
