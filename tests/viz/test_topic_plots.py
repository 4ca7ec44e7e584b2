import pytest
from matplotlib.figure import Figure

import fastvec
from fastvec import viz
from fastvec.errors import SettingError

TEXTS = ["$x$ a_b $x$ " * 10] * 10 + ["c d c c " * 10] * 30


@pytest.fixture(scope="module")
def lda():
    return fastvec.LDA(n_topics=2, workers=1).fit(TEXTS)


def bars(ax):
    words = (label.get_text() for label in ax.get_yticklabels())
    return list(zip(words, (bar.get_width() for bar in ax.patches), strict=True))


@pytest.mark.having("topics")
def test_the_bars_are_the_weights(make, topics):
    model = make().fit(topics)
    figure = viz.plot_topics(model, [3, 0], topn=4)
    assert [bars(ax) for ax in figure.axes] == [
        sorted(model.topics(4)[n], key=lambda pair: -pair[1]) for n in (3, 0)
    ]


def test_the_largest_topic_comes_first_with_its_share(lda):
    first, second = viz.plot_topics(lda, topn=2).axes
    percent = first.get_title().split()[2].removesuffix("%")
    assert float(percent) == pytest.approx(80, abs=0.5)
    assert [word for word, _ in bars(second)] == ["$x$", "a_b"]
    assert not any(label.get_parse_math() for label in second.get_yticklabels())


def test_negative_weights_point_left_in_another_colour():
    class Signed(fastvec.LSI):
        def topics(self, topn):
            return [[("c", -0.8), ("d", 0.6)]]

    (ax,) = viz.plot_topics(Signed(n_topics=1).fit(TEXTS)).axes
    assert bars(ax) == [("d", 0.6), ("c", -0.8)] and ax.get_xlim()[0] < -0.8
    assert ax.patches[0].get_facecolor() != ax.patches[1].get_facecolor()


def test_axes_of_your_own(lda):
    axes = Figure().subplots(2)
    assert viz.plot_topics(lda, ax=axes) is axes[0].figure and len(bars(axes[1])) == 4
    with pytest.raises(SettingError, match="2 axes, one for each topic"):
        viz.plot_topics(lda, ax=axes[0])


def test_the_command(lda, wv, cli, tmp_path):
    lda.save(model := tmp_path / "lda.fv")
    wv.save(vectors := tmp_path / "v.fv")
    picture = tmp_path / "t.pdf"
    assert cli("plot", "topics", model, 1, "-n", 3, "-o", picture)[0] == 0
    assert picture.read_bytes().startswith(b"%PDF")
    for arguments, message in [((model, 2), "topic must"), ((vectors,), "holds no topics")]:
        status, _, errors = cli("plot", "topics", *arguments, "-o", picture)
        assert status and message in errors
