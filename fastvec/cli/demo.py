"""`fastvec demo`."""

import re

import click

from fastvec._base.machine import instruction_set, thread_count
from fastvec.cli.support.printing import print_table, silence_progress
from fastvec.cli.support.screens import subcommand
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.corpus import Corpus
from fastvec.text.docstrings import docstring_paragraphs

_WORDS = ("integer", "directory", "error", "eigenvalues", "socket", "faster", "largest", "three")
_PLAIN_WORD = re.compile(r"\b[A-Za-z]{2,}\b")  # leaves out numbers and most identifiers


@subcommand("demo", "fastvec demo")
def command() -> None:
    """It trains word vectors on the docstrings of the packages that are installed here, so it needs
    no files and no network. It prints the speed of training and the neighbours of a few words, and
    saves nothing.
    """
    silence_progress()
    corpus = Corpus(docstring_paragraphs(), tokenizer=_PLAIN_WORD.findall, lowercase=True)
    click.echo(f"Read {corpus.n_tokens:,} words from the docstrings of Python, NumPy and SciPy.")
    model = Word2Vec(window=3, min_count=25, sample=3e-4, alpha=0.05, epochs=15).fit(corpus)
    seconds = sum(epoch.seconds for epoch in model.history)
    speed = f"{corpus.n_tokens * model.epochs / seconds:,.0f} words/sec"
    speed += f" ({instruction_set()}, {thread_count(None)} threads)"
    click.echo(f"Trained skip-gram for {model.epochs} epochs in {seconds:.1f} s: {speed}.\n")
    words = [word for word in _WORDS if word in model.wv]
    neighbours = [", ".join(str(key) for key, _ in each) for each in model.wv.search(words, 6)]
    print_table(list(zip(words, neighbours, strict=True)), left=2)
