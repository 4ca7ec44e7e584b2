"""Groups, projections, clouds and PDF."""

import re
import sys
import zlib
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from fastvec import FastvecWarning, KeyedVectors, viz
from fastvec.errors import FormatError, MissingExtraError, SettingError
from fastvec.formats.groups import read_groups
from fastvec.viz._projection import project

WORDS, GROUPS = ["w1", "w2", "w3", "w4"], ["_$x$", "b", "_$x$", None]
BY_WORD = dict(zip(WORDS, GROUPS, strict=True))


def labels(figure):
    return {text.get_text(): text for text in figure.axes[0].texts}


def legend(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().get_texts()]


def members(figure):
    """The labelled words whose dots have the colour of each entry in the legend."""
    ax, found = figure.axes[0], {}
    for name, mark in zip(legend(figure), ax.get_legend().legend_handles, strict=True):
        colour = np.array(list(bytes.fromhex(mark.get_color()[1:]))) / 255
        alike = (
            each for each in ax.collections if np.allclose(each.get_facecolor()[0, :3], colour)
        )
        places = {tuple(place) for each in alike for place in each.get_offsets().tolist()}
        found[name] = [word for word, text in labels(figure).items() if tuple(text.xy) in places]
    return found


def n_dots(figure):
    return sum(len(each.get_offsets()) for each in figure.axes[0].collections)


@pytest.mark.parametrize(
    "groups",
    [
        {"_$x$": ["w1", "w3"], "b": {"w2", "w9"}},
        BY_WORD,
        pd.Series(BY_WORD, dtype="string"),
        pd.Series(GROUPS, [7, 3, 9, 1]),
        GROUPS,
    ],
)
def test_every_form_of_groups_colours_the_same_dots(wv, groups):
    figure = viz.plot_words(wv, WORDS, groups=groups)
    assert members(figure) == {"_$x$": ["w1", "w3"], "b": ["w2"], "no group": ["w4"]}


def test_groups_choose_the_words_and_unknown_ones_are_counted(wv):
    with pytest.warns(FastvecWarning, match="1 word.*'zz'"):
        figure = viz.plot_words(wv, groups={"a": ["w250", "zz"], "b": ["w7"]})
    assert members(figure) == {"a": ["w250"], "b": ["w7"]}


def test_of_very_many_grouped_words_the_first_are_drawn(wv, monkeypatch):
    monkeypatch.setattr("fastvec.viz._words._DEFAULT_GROUPED", 2)
    with pytest.warns(FastvecWarning, match="first 2 of the 3 words"):
        figure = viz.plot_words(wv, groups={"a": ["w9", "w2"], "b": ["w3"]})
    assert members(figure) == {"a": ["w2"], "b": ["w3"]}


def test_documents_take_a_column_by_position():
    dv = KeyedVectors(range(3), np.eye(3))
    figure = viz.plot_words(dv, groups=pd.Series(["a", "b", "a"], [0, 2, 5]))
    assert members(figure) == {"a": ["0", "2"], "b": ["1"]}
    with pytest.raises(SettingError, match="another order"):
        viz.plot_words(dv, groups=pd.Series(["a", "b", "a"], [2, 0, 1]))


def test_of_many_groups_the_largest_each_look_different(wv):
    groups = {word: row if row < 5 else 5 + row % 30 for row, word in enumerate(wv)}
    figure = viz.plot_words(wv, groups=groups, labels=False)
    names, box = legend(figure), figure.axes[0].get_legend()
    assert (names[0], names[-1]) == ("5: w30, w60", "others, with 5 more group(s)")
    assert len({(each.get_color(), each.get_marker()) for each in box.legend_handles}) == 31
    assert all(figure.bbox.contains(*corner) for corner in box.get_window_extent().get_points())
    assert n_dots(figure) == 300 and not labels(figure)


def test_a_cloud_has_the_chosen_labels_or_some_spread_over_it():
    wv = KeyedVectors(
        [f"w{n}" for n in range(3000)], np.random.default_rng(0).normal(size=(3000, 5))
    )
    chosen = viz.plot_words(wv, wv.index_to_key[:2000], labels=["w5", "w2500"])
    assert (n_dots(chosen), list(labels(chosen))) == (2001, ["w5", "w2500"])
    figure = viz.plot_words(wv, groups=wv.cluster(4))
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in labels(figure).values()]
    assert 40 < len(boxes) <= 81 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert n_dots(figure) == 3000 and len(legend(figure)) == 4


@pytest.mark.slow
@pytest.mark.parametrize(("method", "library"), [("tsne", "sklearn"), ("umap", "umap")])
def test_neighbours_stay_together_and_a_seed_repeats(method, library):
    pytest.importorskip(library)
    classes = np.arange(60) % 10  # too many to part on a plane
    vectors = np.float32(np.eye(10)[classes] + np.random.default_rng(0).normal(0, 0.08, (60, 10)))
    vectors[50] = vectors[0]
    with threadpool_limits(1):
        points, again = (project(vectors, method, 3) for _ in range(2))
    nearest = (cdist(points, points) + 1e9 * np.eye(60)).argmin(axis=1)
    assert (classes[nearest] == classes).all() and (points[0] == points[50]).all()
    np.testing.assert_array_equal(points, again)


def test_umap_names_its_extra(wv, monkeypatch):
    monkeypatch.setitem(sys.modules, "umap", None)
    with pytest.raises(MissingExtraError, match=r"fastvec\[umap\]"):
        viz.plot_words(wv, method="umap")


def test_a_pdf_holds_its_words_as_literal_text(tmp_path):
    wv = KeyedVectors(["$x_1$", "n_1", "οδός"], np.eye(3))
    viz.plot_words(wv, path=tmp_path / "p.PDF", groups=["_$1$"] * 3)
    content = (tmp_path / "p.PDF").read_bytes()
    streams = re.findall(rb"stream\n(x\x9c.*?)\nendstream", content, re.DOTALL)
    drawn = b"".join(map(zlib.decompress, streams)).replace(b"\0", b"")
    drawn = re.sub(rb"\) [-\d.]+ \(", b"", drawn)  # kerning
    assert b"/CIDFontType2" in content and b"/Type3" not in content
    assert all(word in drawn for word in (b"$x_1$", b"n_1", b"_$1$"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"groups": {"a": ["w1"], "b": ["w1"]}}, "'w1' is in the groups 'a' and 'b'"),
        ({"groups": {"a": "w1 w2"}}, "a list of words"),
        ({"groups": ["a"], "words": WORDS}, "1 groups in a row, for 4 words"),
        ({"groups": pd.DataFrame(BY_WORD.items())}, "not DataFrame"),
        ({"words": range(100_001)}, "1 to 100,000 words"),
        ({"words": range(301), "labels": True}, "label 1 to 300"),
        ({"words": WORDS, "method": "tsne"}, "5 or more"),
        ({"method": "mds"}, "method"),
    ],
)
def test_refusals(wv, arguments, message):
    with pytest.raises(SettingError, match=message):
        viz.plot_words(wv, **arguments)


@pytest.mark.parametrize(
    "content",
    [
        "w1 a\nw2 b\n",
        "\ufeffWord;Group\r\nw1;a\r\nw2;b\r\n;\r\n",
        'My words\nlabel,count,term\na,3,"w1"\nb,4,w2',
        "key,cluster,cosine\nw1,a,0.5\nw2,b,0.7\n",
    ],
)
def test_files_of_groups(write, content):
    assert read_groups(write(content), "utf-8") == [["w1", "a"], ["w2", "b"]]


def test_unclear_files_of_groups(write):
    path = write("a\tw1\tx\nb\tw2\ty\n")
    with pytest.raises(FormatError, match="--columns"):
        read_groups(path, "utf-8")
    assert read_groups(path, "utf-8", columns=[1, 0]) == [["w1", "a"], ["w2", "b"]]
    for content in "w1\nw2\n", "word,group\n", "word,group\n,food and drink\n":
        with pytest.raises(FormatError, match="no line with a word and then its group"):
            read_groups(write(content), "utf-8")


def test_the_command(wv, cli, write, tmp_path, monkeypatch):
    wv.save(path := tmp_path / "v.fv")
    start = "plot", "words", path, "-o", tmp_path / "p.pdf"
    table = write("word,group\nw1,a\nw2,b\nw3,a\n", "groups.csv")
    for wrong, message in [
        (("--groups", table, "--clusters=2"), "either"),
        (("--columns=0,1",), "is for --groups"),
    ]:
        status, _, errors = cli(*start, *wrong)
        assert status and message in errors
    drawn, plot = [], viz.plot_words
    monkeypatch.setattr(
        viz, "plot_words", lambda *given, **named: drawn.append(plot(*given, **named))
    )
    assert cli(*start, "--groups", table)[0] == 0
    assert members(drawn[0]) == {"a": ["w1", "w3"], "b": ["w2"]}
    assert cli(*start, "w299", "--first=200", "--clusters=3")[0] == 0
    assert (n_dots(drawn[1]), list(labels(drawn[1])), len(legend(drawn[1]))) == (201, ["w299"], 3)
    with threadpool_limits(1):
        assert cli(*start, "--first=9", "--method=tsne", "--no-labels")[0] == 0
    assert drawn[2].axes[0].get_xlabel().startswith("t-SNE of 9") and not labels(drawn[2])


def test_a_quoted_word_of_a_group_may_span_lines(write):
    assert read_groups(write('word,group\n"a\nb",x\nc,y\n'), "utf-8") == [["a\nb", "x"], ["c", "y"]]
    assert read_groups(write('" x\nb x\nc" y\n'), "utf-8")[1] == ["b", "x"]
