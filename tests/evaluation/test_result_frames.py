"""Every result of `fastvec.evaluation` gives a table."""

import dataclasses
import inspect

import pandas as pd
import pytest

import fastvec
from fastvec import evaluation

COUNTS = ["coverage", "used", "unknown", "malformed"]


def test_every_class_has_to_frame():
    found = [getattr(evaluation, name) for name in evaluation.__all__]
    assert [each for each in found if inspect.isclass(each) and not hasattr(each, "to_frame")] == []


def test_a_new_kind_of_result_gets_a_table():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    class Mine(evaluation.Result):
        measure = "gain"
        gain: float
        loss_interval: tuple
        by_item: dict
        notes: list

    own = {"gain": 0.5, "loss_interval": (1, 2), "by_item": {"a": 1}, "notes": [1]}
    result = Mine(interval=(0.4, 0.6), coverage=0.75, used=3, unknown=1, **own)
    headings = ["part", "measure", "score", "low", "high", "gain", "loss_low", "loss_high", *COUNTS]
    assert list(result.to_frame()) == headings
    assert result.to_frame().to_numpy().tolist() == [
        ["overall", "gain", 0.5, 0.4, 0.6, 0.5, 1, 2, 0.75, 3, 1, 0]
    ]


def test_sections_follow_the_whole(wv, write):
    questions = write(": first\nw1 w2 w3 w4\nw1 w2 w3 zzz\n: second\nw5 w6 w7 w8\n")
    result = evaluation.analogies(wv, questions)
    frame = result.to_frame()
    assert list(frame["part"]) == ["overall", "first", "second"]
    assert list(frame["used"]) == [2, 1, 1] and list(frame["unknown"]) == [1, 1, 0]
    assert tuple(frame.loc[1, ["low", "high"]]) == result.sections["first"].interval


def test_labels_and_confusions():
    model = fastvec.Classifier(vector_size=4, epochs=20).fit(["x", "y"] * 50, ["a", "b"] * 50)
    result = evaluation.labelling(model, ["x", "x", "y", "x"], ["a", "a", "b", "b"])
    frame = result.to_frame().set_index("part")
    assert frame["recall"].to_dict() == {"overall": 0.75, "a": 1, "b": 0.5}
    assert frame["used"].tolist() == [4, pd.NA, pd.NA]
    assert result.by_label["a"].to_frame()["predicted"].item() == 3
    confusions = result.confusions.to_frame()
    assert list(confusions) == ["true", "predicted", "count"]
    assert confusions.to_numpy().tolist() == [["a", "a", 2], ["b", "b", 1], ["b", "a", 1]]


def test_trials_have_a_column_for_each_setting_and_set(topic_lines):
    def mean(model):
        return model.wv.vector_size

    grid = {"vector_size": [4, 8], "epochs": 1}
    trials = evaluation.compare(topic_lines[:100], mean, models=["cbow", "svd"], grid=grid)
    frame = trials.to_frame()
    assert list(frame) == ["model", "vector_size", "epochs", "seconds", "mean", "mean score"]
    assert list(frame["mean score"]) == list(frame["vector_size"]) == [4, 8, 4, 8]
    assert frame["epochs"].tolist() == [1, 1, pd.NA, pd.NA]
    assert isinstance(trials, list) and trials[3].to_frame()["model"].item() == "svd"


def test_coherence_has_a_row_for_each_topic():
    frame = evaluation.coherence([["a", "b"], ["a", "c"]], ["a b", "c"]).to_frame()
    assert frame.to_dict("list") == {"topic": [0, 1], "npmi": pytest.approx([1, -1])}


def test_a_split_has_a_row_for_each_item():
    events = pd.DataFrame({"who": ["u"] * 3, "what": ["a", "b", "c"], "when": [1, 2, 3]})
    split = evaluation.split_by_time(events, group="who", item="what", order="when")
    expected = {"group": ["u"] * 3, "item": ["a", "b", "c"], "held_out": [False, False, True]}
    assert split.to_frame().to_dict("list") == expected
