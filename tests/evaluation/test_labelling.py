import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import fastvec
from fastvec import evaluation, viz

FRUIT, PETS, TOOLS = "apple pear", "cat dog", "saw drill"
# The model calls them fruit, fruit, pets, pets and tools.
TEXTS = [FRUIT, FRUIT, PETS, PETS, TOOLS]
TRUE = [["fruit"], ["pets"], ["pets", "tools"], ["birds"], []]
LINES = [
    "".join(f"__label__{each} " for each in own) + text
    for own, text in zip(TRUE, TEXTS, strict=True)
]


def trained(texts, labels, **cutting):
    model = fastvec.Classifier(vector_size=16, epochs=20, alpha=0.5, workers=1)
    return model.fit(texts * 10, labels * 10, **cutting)


@pytest.fixture(scope="module")
def model():
    return trained([FRUIT, PETS, TOOLS], ["fruit", "pets", "tools"], lowercase=True)


def test_a_label_that_the_model_lacks_is_a_miss(model):
    result = evaluation.labelling(model, TEXTS, TRUE)
    assert (result.correct, result.predicted, result.support) == (2, 4, 5)
    assert (result.score, result.recall, result.f1, result.accuracy) == (0.5, 0.4, 4 / 9, 0.5)
    assert (result.used, result.malformed, result.coverage) == (4, 1, 0.8)
    assert result.interval == pytest.approx((0.150, 0.850), abs=1e-3)
    assert result.recall_interval == pytest.approx((0.118, 0.769), abs=1e-3)
    assert list(result.by_label) == ["pets", "fruit", "tools", "birds"]
    assert result.by_label["fruit"] == evaluation.LabelScores(0.5, 1, 2 / 3, 1, 2, 1)
    assert np.isnan(result.by_label["birds"].precision) and result.by_label["birds"].recall == 0
    expected = [[1, 1, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 0]]
    assert result.confusion_matrix().tolist() == expected


def test_every_form_of_data_gets_the_same_score(model, write):
    table = pd.DataFrame({"text": TEXTS, "tags": ["|".join(own) for own in TRUE]})
    columns = {"labels": "tags", "column": "text", "label_separator": "|"}
    expected = evaluation.labelling(model, TEXTS, TRUE).confusions
    for source, arguments in [
        (LINES, {}),
        (write("\n".join(LINES), "lines.txt"), {}),
        (fastvec.Corpus(LINES, lowercase=True), {}),
        ([text.upper() for text in TEXTS], {"labels": TRUE}),
        (table, columns),
        (write(table.to_csv(index=False), "table.csv"), columns),
    ]:
        assert evaluation.labelling(model, source, **arguments).confusions == expected


def test_more_labels_raise_recall_and_a_threshold_drops_them(model):
    result = evaluation.labelling(model, LINES, topn=-1)
    assert (result.correct, result.predicted, result.accuracy) == (4, 12, 0.5)
    assert evaluation.labelling(model, LINES, topn=2).predicted == 8
    assert evaluation.labelling(model, LINES, topn=None, threshold=0.5).predicted == 4
    nothing = evaluation.labelling(model, LINES, threshold=1)
    assert np.isnan(nothing.precision) and nothing.confusion_matrix()[:, -1].sum() == 5


def test_the_figures_are_scikit_learns(topic_lines):
    texts, random = topic_lines[:400], np.random.default_rng(0)
    numbers = [int(text[1]) for text in texts]
    model = trained(texts, numbers)
    true = np.where(random.random(400) < 0.3, random.integers(0, 8, 400), numbers)
    result = evaluation.labelling(model, texts, list(map(str, true)))  # as a file would have them
    guesses, labels = [own[0][0] for own in model.predict(texts)], list(result.by_label)
    found = [
        [each.precision, each.recall, each.f1, each.support] for each in result.by_label.values()
    ]
    expected = metrics.precision_recall_fscore_support(true, guesses, labels=labels)
    np.testing.assert_allclose(np.transpose(found), expected)
    matrix = metrics.confusion_matrix(true, guesses, labels=labels)
    np.testing.assert_array_equal(result.confusion_matrix()[:, :-1], matrix)
    assert result.macro_f1 == pytest.approx(metrics.f1_score(true, guesses, average="macro"))


def test_mistakes_name_their_cause(model, wv):
    with pytest.raises(fastvec.SettingError, match=r"evaluation\.labelling"):
        evaluation.classification(model, "test.txt")
    with pytest.raises(fastvec.SettingError, match=r"evaluation\.classification"):
        evaluation.labelling(wv, LINES)
    with pytest.raises(fastvec.SettingError, match="topn"):
        evaluation.labelling(model, LINES, topn=0)
    with pytest.raises(fastvec.CorpusError, match="no text has a label"):
        evaluation.labelling(model, [PETS], [None])
    with pytest.warns(fastvec.FastvecWarning, match="none of the labels"):
        assert evaluation.labelling(model, [PETS], ["PETS"]).recall == 0
    with pytest.raises(fastvec.SettingError, match="labelling returns"):
        viz.plot_confusion(model)


def drawn(figure):
    """The count in each cell, by its row's and its column's label."""
    ax = figure.axes[0]
    columns, rows = (
        [each.get_text() for each in axis.get_ticklabels()] for axis in (ax.xaxis, ax.yaxis)
    )
    cells = ((*text.get_position(), int(text.get_text())) for text in ax.texts)
    return {(rows[y], columns[x]): count for x, y, count in cells}


def test_the_plot_has_the_counts_and_takes_no_label_for_maths(model, tmp_path):
    odd = r"$\oops{$"
    result = evaluation.labelling(model, TEXTS, [*TRUE[:3], [odd], []])
    right = {("pets", "pets"): 1, ("fruit", "fruit"): 1}
    wrong = {("pets", "fruit"): 1, ("tools", "(none)"): 1, (odd, "pets"): 1}
    assert drawn(viz.plot_confusion(result, path=tmp_path / "plot.png")) == right | wrong
    assert drawn(viz.plot_confusion(result, ["pets"])) == {
        ("pets", "pets"): 1,
        ("pets", "(other)"): 1,
    }
    with pytest.raises(fastvec.SettingError, match="'cats' is not among"):
        viz.plot_confusion(result, ["cats"])


def test_of_many_labels_the_plot_shows_the_most_confused(model):
    labels = [f"common{number}" for number in range(100)] * 3
    rare = [["fruit", label] for label in labels] + ["rare"] * 2
    result = evaluation.labelling(model, [FRUIT] * 300 + [PETS] * 2, rare)
    figure = viz.plot_confusion(result)
    assert drawn(figure)["rare", "pets"] == 2 and "30 of 103 labels" in figure.axes[0].get_title()


def test_the_held_out_curve_is_not_called_a_loss():
    model = fastvec.Classifier(epochs=3, workers=1).fit(LINES[:3], validation=LINES[:2])
    loss, held_out = viz.plot_loss(model).axes
    assert loss.get_ylabel() == "mean loss" and "labelled wrongly" in held_out.get_ylabel()
    assert list(held_out.lines[0].get_ydata()) == [each.validation_loss for each in model.history]


def test_a_prefix_that_is_set_after_training_waits_for_the_next_fit():
    model = trained([FRUIT, PETS], ["fruit", "pets"])
    weights = model.explain(FRUIT, "pets")
    model.label_prefix = "#"
    assert evaluation.labelling(model, LINES).correct == 2
    assert model.explain(FRUIT, "__label__pets") == weights
