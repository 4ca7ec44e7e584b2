"""`python -m benchmarks.items`: Item2Vec beside other recommenders, and the drift of an update."""

import copy
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click
import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import fastvec
from benchmarks.tables import Row, print_medians, timed
from fastvec import Corpus, Item2Vec, evaluation

_COLUMNS: dict[str, Any] = {"group": 0, "item": 1, "order": 2}
_events = click.argument("events", type=click.Path(exists=True, dir_okay=False))

Scorer = Callable[[Any], Any]  # from users by items, as zeros and ones, to their scores


def _bought(histories: Any, items: list[Any]) -> Any:
    places = {item: place for place, item in enumerate(items)}
    rows = [sorted({places[item] for item in history}) for history in histories]
    starts, columns = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    return sparse.csr_matrix(
        (np.ones(len(columns), "f4"), columns, starts), (len(rows), len(items))
    )


def item_knn(bought: Any, neighbours: int) -> Scorer:
    """Each item of a history votes for its nearest, by the cosine of their buyers."""
    together = (bought.T @ bought).toarray()
    lengths = np.sqrt(together.diagonal())
    cosines = together / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 0)
    least = np.sort(cosines, axis=1)[:, [-min(neighbours, len(cosines))]]
    cosines[cosines < least] = 0
    return lambda users: users @ cosines


def ease(bought: Any, penalty: float) -> Scorer:
    """Steck 2019: ridge regression of each item on all the others."""
    together = (bought.T @ bought).toarray()
    inverse = np.linalg.inv(together + penalty * np.eye(len(together), dtype="f4"))
    weights = -inverse / inverse.diagonal()
    np.fill_diagonal(weights, 0)
    return lambda users: users @ weights


def als(bought: Any, penalty: float, seed: int, threads: int) -> Scorer:
    model = import_module("implicit.cpu.als").AlternatingLeastSquares
    with threadpool_limits(1, "blas"):  # as implicit asks
        fitted = model(64, penalty, alpha=3, random_state=seed, num_threads=threads)
        fitted.fit(bought, show_progress=False)
    items = fitted.item_factors
    return lambda users: fitted.recalculate_user(np.arange(users.shape[0]), users) @ items.T


def _peer(fit: Callable[[Any], Scorer], train: Corpus) -> Callable[..., Any]:
    items = train.vocabulary.words
    score = fit(_bought(train, items))

    def recommend(histories: Any, topn: int) -> list[list[Any]]:
        scores = score(users := _bought(histories, items))
        scores[users.nonzero()] = -np.inf
        return [[items[at] for at in row] for row in np.argsort(-scores)[:, :topn]]

    return recommend


@click.group(context_settings={"show_default": True})
def main() -> None:
    """EVENTS has no header, and the columns customer, item, time and invoice.

    The peers' default settings had the best hit rates on Online Retail with --skip 1.
    """
    warnings.filterwarnings("ignore", ".*histories have no known item")


@main.command()
@_events
@click.option("--skip", default=0, help="Drop so many last invoices first; 1 to choose settings.")
@click.option("--neighbours", default=[20], multiple=True, help="Of item-kNN; repeatable.")
@click.option("--ease-penalty", default=[100.0], multiple=True, help="Repeatable.")
@click.option("--als-penalty", default=[3.0], multiple=True, help="Repeatable.")
@click.option("--threads", default=2)
@click.option("--rounds", default=3, help="Seeds, of the models that have one.")
def scores(events: str, skip: int, threads: int, rounds: int, **peers: Any) -> None:
    """Hold out each returning customer's last invoice, and suggest ten new items."""
    split = evaluation.split_by_time(events, **_COLUMNS, basket=3, skip=skip)
    fits: list[tuple[str, Any]] = []
    for seed in range(1, rounds + 1):
        fits.append(("Item2Vec", Item2Vec(seed=seed, workers=threads).fit))
        for penalty in peers["als_penalty"] if find_spec("implicit") else ():
            fit = partial(als, penalty=penalty, seed=seed, threads=threads)
            fits.append((f"implicit's ALS, penalty {penalty:g}", partial(_peer, fit)))
    for penalty in peers["ease_penalty"]:
        fits.append((f"EASE, penalty {penalty:g}", partial(_peer, partial(ease, penalty=penalty))))
    for count in peers["neighbours"]:
        fits.append(
            (f"item-kNN, {count} neighbours", partial(_peer, partial(item_knn, neighbours=count)))
        )
    rows: list[Row] = []
    for name, train in fits:
        with threadpool_limits(threads):
            model, seconds = timed(train, split.train)
            result = evaluation.recommendation(model, split)
        rows.append(((name,), (result.hit_rate, result.ndcg, seconds)))
    rows.append(
        (("the most popular items",), (result.popular_hit_rate, result.popular_ndcg, np.nan))
    )
    print(f"{result.used:,} customers" + ("" if find_spec("implicit") else "; implicit is missing"))
    print_medians(["model"], {"hit rate": ".3f", "nDCG": ".3f", "seconds to fit": ".1f"}, rows)


def _kept(before: fastvec.KeyedVectors, after: fastvec.KeyedVectors) -> float:
    """For every old item. Unlike `Drift`, this lets new items push old neighbours out."""
    old, new = (each.search(before.index_to_key) for each in (before, after))
    pairs = zip(old, new, strict=True)
    return float(np.mean([len(dict(a).keys() & dict(b).keys()) / len(a) for a, b in pairs]))


def _updates(events: str, start: np.datetime64, spans: list[int], threads: int) -> Iterator[Row]:
    old = evaluation.split_by_time(events, **_COLUMNS, at=start).train
    n_seen = dict(zip(old.groups or [], map(len, old), strict=True))
    model = Item2Vec(workers=threads).fit(old)
    for days in spans:
        split = evaluation.split_by_time(events, **_COLUMNS, at=start + days)
        histories = zip(split.train.groups or [], split.train, strict=True)
        fresh = Corpus(items[n_seen.get(group, 0) :] for group, items in histories)
        for name, updated in {
            "no update": model,
            "update": copy.copy(model).update(fresh),
            "update, keep_neighbours=None": copy.copy(model).update(fresh, keep_neighbours=None),
            "a new fit": Item2Vec(workers=threads).fit(split.train),
        }.items():
            kept, n_added = _kept(model.wv, updated.wv), len(updated.wv) - len(model.wv)
            yield (days, name), (kept, n_added, evaluation.recommendation(updated, split).hit_rate)


@main.command()
@_events
@click.option("--start", default="2011-10-03", help="The first model has the events before it.")
@click.option("--days", default=[1, 7, 28], multiple=True, help="In the update; repeatable.")
@click.option("--threads", default=2)
def drift(events: str, start: str, days: list[int], threads: int) -> None:
    """Update a model with some days' events, and score it on all that come after them."""
    rows = _updates(events, np.datetime64(start), days, threads)
    columns = {"neighbours kept": ".3f", "new items": ".0f", "hit rate": ".3f"}
    print_medians(["days", "model"], columns, rows)


if __name__ == "__main__":
    main()
