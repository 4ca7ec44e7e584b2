"""`python -m benchmarks.gensim_topics`: the adapter's topic models beside gensim's own."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import click
import gensim
import numpy as np
from scipy.sparse.linalg import svds
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import fastvec
from benchmarks.tables import Row, print_medians
from fastvec.formats.streams import open_input
from fastvec.integrations.gensim import models as ours

Bag = list[tuple[int, int]]


@dataclass
class Documents:
    labels: list[str]
    texts: list[list[str]]
    bags: list[Bag]


def read(train: str, test: str, is_filtered: bool) -> tuple[Any, Documents, Documents]:
    dropped = gensim.parsing.preprocessing.STOPWORDS if is_filtered else ()
    parts = []
    for path in train, test:
        with open_input(path) as stream:
            rows = [line.split("\t") for line in stream.read().decode().splitlines()]
        texts = [[word for word in row[-1].split() if word not in dropped] for row in rows]
        parts.append(Documents([row[0] for row in rows], texts, []))
    dictionary = gensim.corpora.Dictionary(parts[0].texts)
    if is_filtered:
        dictionary.filter_extremes()
    for part in parts:
        part.bags = [dictionary.doc2bow(text) for text in part.texts]
    return dictionary, parts[0], parts[1]


def costs(train: Callable[[], Any]) -> tuple[Any, float, float]:
    """The model, its seconds, and its CPU seconds with those of its processes."""
    started, used = time.perf_counter(), sum(os.times()[:4])
    model = train()
    return model, time.perf_counter() - started, sum(os.times()[:4]) - used


def mixtures(model: Any, bags: list[Bag]) -> Any:
    gamma, _ = model.inference(bags)
    return gamma / gamma.sum(axis=1, keepdims=True)


def quality(model: Any, train: Documents, test: Documents) -> tuple[float, float, float]:
    """NPMI; perplexity of every other held-out word, given the rest; a classifier's accuracy."""
    topics = [[word for word, _ in model.show_topic(each)] for each in range(model.num_topics)]
    npmi = fastvec.evaluation.coherence(topics, train.texts).npmi
    tokens = [[word for word, count in bag for _ in range(count)] for bag in test.bags]
    given = mixtures(model, [[(word, 1) for word in each[::2]] for each in tokens])
    table = model.get_topics()
    chances = [mix @ table[:, each[1::2]] for mix, each in zip(given, tokens, strict=True)]
    classifier = LogisticRegression(C=10, max_iter=1000)
    classifier.fit(mixtures(model, train.bags), train.labels)
    accuracy = classifier.score(mixtures(model, test.bags), test.labels)
    return npmi, float(np.exp(-np.log(np.concatenate(chances)).mean())), accuracy


def lda_rows(
    dictionary: Any, train: Documents, test: Documents, seed: int, threads: int, **settings: int
) -> Iterator[Row]:
    """gensim is spared its default estimates of perplexity, which only go to its log."""
    for tool, models in ("gensim", gensim.models), ("fastvec", ours):
        for name, more in ("LdaModel", {}), ("LdaMulticore", {"workers": threads}):
            kind = partial(getattr(models, name), eval_every=None, random_state=seed, **more)
            with threadpool_limits(1):  # its products are too small to share out
                model, *cost = costs(partial(kind, train.bags, id2word=dictionary, **settings))
                yield (name, tool), (*cost, *quality(model, train, test))


def lsi_rows(dictionary: Any, bags: list[Bag], rank: int, rounds: int) -> Iterator[Row]:
    lazy = gensim.models.TfidfModel(bags)[bags]
    for source, corpus in ("a list", list(lazy)), ("tfidf[bags]", lazy):
        matrix = gensim.matutils.corpus2csc(corpus)
        exact = np.sort(svds(matrix, rank, return_singular_vectors=False))[::-1]
        for seed in range(1, rounds + 1):
            for tool, kind, blas in (
                ("gensim", gensim.models.LsiModel, None),
                ("gensim, one BLAS thread", gensim.models.LsiModel, 1),
                ("fastvec", ours.LsiModel, None),
            ):
                with threadpool_limits(blas):
                    model, *cost = costs(partial(kind, corpus, rank, dictionary, random_seed=seed))
                errors = abs(1 - model.projection.s / exact)
                yield (rank, source, tool), (*cost, errors.max(), errors.mean())


@click.command(context_settings={"show_default": True})
@click.argument("train", type=click.Path(exists=True, dir_okay=False))
@click.argument("test", type=click.Path(exists=True, dir_okay=False))
@click.option("--only", type=click.Choice(["lda", "lsi"]))
@click.option("--filtered/--whole", default=True, help="Drop stop words, and rare and common ones.")
@click.option("--topics", default=20, help="Of LDA.")
@click.option("--passes", default=10)
@click.option("--rank", "ranks", multiple=True, default=[20, 200], help="Of LSI.")
@click.option("--threads", default=2, help="The workers of LdaMulticore.")
@click.option("--rounds", default=3, help="Each has its own seed.")
def main(
    train: str,
    test: str,
    only: str | None,
    filtered: bool,
    topics: int,
    passes: int,
    ranks: list[int],
    threads: int,
    rounds: int,
) -> None:
    """Train from bags of words in memory. A line of either file is a label, a tab and a text."""
    dictionary, known, unseen = read(train, test, filtered)
    times = {"seconds": ".2f", "CPU seconds": ".2f"}
    if only != "lsi":
        of_seed = partial(lda_rows, dictionary, known, unseen, num_topics=topics, passes=passes)
        rows = (row for seed in range(1, rounds + 1) for row in of_seed(seed, threads))
        scores = {"NPMI": ".3f", "perplexity": ".0f", "accuracy": ".3f"}
        print_medians(["class", "tool"], times | scores, rows)
    if only != "lda":
        rows = (row for rank in ranks for row in lsi_rows(dictionary, known.bags, rank, rounds))
        errors = {"largest error": ".1e", "mean error": ".1e"}
        print_medians(["topics", "tf-idf as", "tool"], times | errors, rows)


if __name__ == "__main__":
    main()
