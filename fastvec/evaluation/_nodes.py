"""Node classification, as Perozzi et al. 2014 score it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastvec._base.extras import require
from fastvec._base.facade import inner
from fastvec._base.settings import SEED, Real, Whole, is_several
from fastvec._base.threads import blas_threads
from fastvec._base.types import Array, Floats, Mask, PathName, Token
from fastvec.errors import SettingError
from fastvec.evaluation._results import Result, coverage_of, normal_interval
from fastvec.formats.delimited import Columns
from fastvec.formats.edge_layout import EdgeOptions
from fastvec.formats.edges import read_blocks
from fastvec.formats.streams import path_name
from fastvec.vectors.encoding import finite_vectors
from fastvec.vectors.keyed_vectors import KeyedVectors, checked_vectors
from fastvec.vectors.keys import plain_key
from fastvec.vectors.matching import rows_of_nodes


@dataclass(frozen=True, kw_only=True)
class NodeResult(Result):
    """How well vectors predict the labels of nodes.

    The scores are means over the random splits. `interval` is as wide as that of a single split.

    Attributes:
        micro_f1: The share of the test nodes' labels that were found. Where each node has one
            label, this is the accuracy.
        macro_f1: The mean of each label's F1, in which rare labels count as much as common ones.
        baselines: Under "commonest labels", the result of always guessing the most frequent labels.
    """

    measure = "micro_f1"

    micro_f1: float
    macro_f1: float
    baselines: dict[str, "NodeResult"] = field(default_factory=dict, repr=False)


def node_classification(
    wv: KeyedVectors,
    labels: PathName | Mapping[Any, Any],
    *,
    train_share: float = 0.5,
    n_splits: int = 5,
    seed: int = 1,
    encoding: str = "utf-8",
    delimiter: str | None = None,
    columns: Columns = None,
) -> NodeResult:
    """Score node vectors by how well a classifier predicts the nodes' labels from them.

    A logistic regression for each label is trained on some of the nodes, and tested on the rest.
    A test node that truly has k labels is given the k likeliest. This needs the `sklearn` extra.

    Args:
        wv: The nodes' vectors, from any program.
        labels: A file with a node and a label on each line, where a node may come several times.
            It may also be a dictionary or pandas Series from each node to its label or labels.
        train_share: The share of the labelled nodes to train on.
        n_splits: How many random splits to average over.
        seed: The seed for the splits.
        encoding: The encoding of the file.
        delimiter: The character between the file's cells. By default it is found from the file.
        columns: The file's columns of nodes and of labels, by name or by number from 0.

    Returns:
        A `NodeResult`. Labelled nodes that have no vector are left out, and counted in `unknown`.

    Raises:
        FormatError: If the file is not a table of nodes and labels.
        SettingError: If there are fewer than two labels, or too few of the nodes have vectors.

    Example:
        >>> wv = fastvec.Node2Vec(vector_size=16).fit("edges.tsv").wv
        >>> result = fastvec.evaluation.node_classification(wv, "labels.tsv")
        >>> result.coverage
        1.0
    """
    wv, share = checked_vectors("wv", wv), Real(0, 1)("train_share", train_share)
    n_splits, random = Whole(1)("n_splits", n_splits), np.random.default_rng(SEED("seed", seed))
    options = EdgeOptions(False, delimiter, columns, encoding=encoding, has_labels=True)
    nodes, names = _labelled_nodes(labels, options)
    rows = rows_of_nodes(wv, nodes)
    is_known = rows >= 0
    if not is_known.any():
        raise SettingError(f"none of the labelled nodes, such as {nodes[:3]}, has a vector")
    # The nodes keep the order of the labels, so that all vectors meet the same splits.
    known, owners = _numbered(rows[is_known].tolist())
    distinct, places = _numbered([names[at] for at in np.flatnonzero(is_known)])
    truth = np.zeros((len(known), len(distinct)), bool)
    truth[owners, places] = True
    n_train = round(share * len(known))
    if len(distinct) < 2 or not 0 < n_train < len(known):
        raise SettingError(
            f"this needs two or more labels, and nodes to train and test on; there are "
            f"{len(distinct)} label(s) and {len(known):,} node(s), and train_share is {share}"
        )
    vectors = finite_vectors(wv, list(map(inner(wv).keys.key, known)))
    own, commonest = [], []
    for _ in range(n_splits):
        is_train = random.permutation(len(known)) < n_train
        tested = truth[~is_train]
        own.append(_f1(_label_scores(vectors, truth, is_train), tested))
        commonest.append(_f1(np.broadcast_to(truth[is_train].sum(axis=0), tested.shape), tested))
    n_unknown = len({nodes[at] for at in np.flatnonzero(~is_known)})
    counts = coverage_of(len(known), len(known) + n_unknown)
    return _result(own, baselines={"commonest labels": _result(commonest, **counts)}, **counts)


def _labelled_nodes(labels: Any, options: EdgeOptions) -> tuple[list[Token], list[Any]]:
    """A node beside each label."""
    if isinstance(labels, str | os.PathLike):
        blocks = [columns for _, columns in read_blocks(path_name(labels), options.checked())]
        return [x for block in blocks for x in block[0]], [x for block in blocks for x in block[1]]
    if not hasattr(labels, "items"):
        raise SettingError(f"labels must be a file's name or a mapping, not {labels!r:.50}")
    listed = ((node, own if is_several(own) else [own]) for node, own in labels.items())
    pairs = [(node, x) for node, own in listed for x in own if x is not None and x == x]
    return [plain_key(node) for node, _ in pairs], [label for _, label in pairs]


def _numbered(items: list[Any]) -> tuple[list[Any], list[int]]:
    places: dict[Any, int] = {}
    numbers = [places.setdefault(item, len(places)) for item in items]
    return list(places), numbers


def _label_scores(vectors: Floats, truth: Mask, is_train: Mask) -> Array:
    """The log odds of each label, for each test node."""
    linear = require("sklearn.linear_model").LogisticRegression(max_iter=2000)
    trained, tested = vectors[is_train], vectors[~is_train]
    scores = np.empty((len(tested), truth.shape[1]))
    with blas_threads(1):  # the products are too small for more
        for label, marks in enumerate(truth[is_train].T):
            if marks.all() or not marks.any():
                scores[:, label] = np.inf if marks.any() else -np.inf
            else:
                scores[:, label] = linear.fit(trained, marks).decision_function(tested)
    return scores


def _f1(scores: Array, truth: Mask) -> tuple[float, float, float]:
    """Micro-F1, macro-F1 and the standard error of the first."""
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    n_labels = truth.sum(axis=1)
    guessed = ranks < n_labels[:, np.newaxis]
    hits, sizes = guessed & truth, guessed.sum(axis=0) + truth.sum(axis=0)
    micro = hits.sum() / n_labels.sum()  # precision and recall are equal
    macro = np.mean(2 * hits.sum(axis=0)[sizes > 0] / sizes[sizes > 0])
    error = np.linalg.norm(hits.sum(axis=1) - micro * n_labels) / n_labels.sum()  # of a ratio
    return float(micro), float(macro), float(error)


def _result(splits: list[tuple[float, float, float]], **rest: Any) -> NodeResult:
    micro, macro, error = np.mean(splits, axis=0).tolist()
    return NodeResult(
        micro_f1=micro, macro_f1=macro, interval=normal_interval(micro, error), **rest
    )
