import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from fastvec import FastvecWarning, FormatError, Graph, KeyedVectors, SettingError
from fastvec.evaluation import _links, _nodes, link_prediction, node_classification

GROUPS = {node: node % 3 for node in range(60)}
CLIQUES = [(a, b) for a, b in combinations(range(60), 2) if a % 3 == b % 3]
PERFECT = KeyedVectors(list(GROUPS), 3 * np.eye(3)[list(GROUPS.values())])
NOISE = KeyedVectors(list(GROUPS), np.random.default_rng(0).normal(size=(60, 3)))


def test_f1_is_that_of_scikit_learn():
    random = np.random.default_rng(0)
    scores, truth = random.random((80, 5)), random.random((80, 5)) < [0.1, 0.2, 0.3, 0.5, 0.9]
    guessed = np.zeros_like(truth)
    for row, own, count in zip(guessed, scores, truth.sum(axis=1), strict=True):
        row[np.argsort(-own)[:count]] = True
    expected = [f1_score(truth, guessed, average=each) for each in ("micro", "macro")]
    assert _nodes._f1(scores, truth)[:2] == pytest.approx(expected)


def test_auc_is_that_of_scikit_learn_with_ties():
    scores = np.random.default_rng(0).integers(0, 4, 200) + np.repeat([1, 0], 100)
    result = _links._result(scores, coverage=1, used=100, unknown=0)
    assert result.auc == pytest.approx(roc_auc_score(np.arange(200) < 100, scores))
    assert 0.04 < result.interval[1] - result.auc < 0.08


def test_nodes_are_classified_beside_the_commonest_label():
    result = node_classification(PERFECT, GROUPS | {"new": 1})
    assert (result.score, result.macro_f1, result.used, result.unknown) == (1, 1, 60, 1)
    assert result.baselines["commonest labels"].score < 0.34
    assert node_classification(NOISE, GROUPS).score < 0.5


def test_labels_in_any_form_meet_keys_of_either_type(write):
    several = {node: [f"g{group}", "all"][: 1 + node % 2] for node, group in GROUPS.items()}
    lines = [f"{node};{label}\n" for node, own in several.items() for label in own]
    expected = node_classification(NOISE, several)
    spelt = KeyedVectors(list(map(str, NOISE))[::-1], NOISE.vectors[::-1])
    for labels in (write("".join(["paper;topic\n", *lines])), pd.Series(several | {99: None})):
        assert node_classification(NOISE, labels) == node_classification(spelt, labels) == expected


@pytest.mark.parametrize(
    ("header", "row"),
    [("label,node", "{1},{0}"), ("class,paper", "{1},{0}"), ("Id,Year,Class", "{0},1999,{1}")],
)
def test_headings_say_which_column_has_the_labels(header, row, write):
    lines = [header, *(row.format(*each) for each in GROUPS.items())]
    assert node_classification(NOISE, write("\n".join(lines))) == node_classification(NOISE, GROUPS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 0 2\n2 1 2\n3 0 1\n", "the node and the label with columns="),
        ("1,a\n2,b\n3,\n", "its label"),
    ],
)
def test_rows_that_are_not_a_node_and_a_label_are_refused(text, cause, write):
    with pytest.raises(FormatError, match=cause):
        node_classification(NOISE, write(text))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [({"x": 1}, "none of"), (dict.fromkeys(GROUPS, 1), "two or more"), ([1, 2], "mapping")],
)
def test_labels_that_cannot_be_scored_are_refused(labels, cause):
    with pytest.raises(SettingError, match=cause):
        node_classification(PERFECT, labels)


def test_links_are_ranked_among_pairs_that_have_no_edge_in_either_graph():
    train, test = Graph(CLIQUES).split(0.2)
    result = link_prediction(PERFECT, train, test)
    assert (result.auc, result.used, result.unknown) == (1, 114, 0)
    assert result.baselines["cosine"].auc == result.baselines["common neighbours"].auc == 1
    assert result.baselines["product of degrees"].auc < 0.6
    assert link_prediction(NOISE, train, test).auc < 0.6


def test_the_score_sees_hubs_that_the_product_of_vectors_misses():
    """Opposite vectors mark the hubs and the rest, so two hubs have the product of two others."""
    hubs = KeyedVectors(list(range(60)), [[1 if node < 20 else -1] for node in range(60)])
    edges = [(a, b) for a, b in combinations(range(60), 2) if a < 20]
    result = link_prediction(hubs, *Graph(edges).split(0.2))
    assert result.auc == 1 and result.baselines["product of vectors"].auc < 0.95


def test_edges_that_were_trained_on_or_have_no_vector_are_left_out():
    test = [*CLIQUES[::5], CLIQUES[1][::-1], (0, 99)]
    with pytest.warns(FastvecWarning, match="1 edge.* also in train"):
        result = link_prediction(PERFECT, [x for x in CLIQUES if x not in CLIQUES[::5]], test)
    assert (result.used, result.unknown) == (114, 1)
    with pytest.raises(SettingError, match="nearly all pairs"):
        link_prediction(PERFECT, [(0, 1), (1, 2)], [(0, 2)])


def test_the_command_scores_links(cli, write, tmp_path):
    PERFECT.save(vectors := tmp_path / "v.vec")
    lines = [f"{a} {b}\n" for a, b in CLIQUES]
    train, test = write("".join(lines[::2]), "train.txt"), write("".join(lines[1::2]), "test.txt")
    asked = "evaluate", vectors, test, "--kind", "links"
    assert json.loads(cli(*asked, "--train", train, "--json")[1])[0]["auc"] == 1
    assert "common neighbours" in cli(*asked, "--train", train)[1]
    assert "needs --train" in cli(*asked)[2]
