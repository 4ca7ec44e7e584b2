from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.spatial.distance import pdist

import fastvec
from fastvec import KeyedVectors, viz
from fastvec.vectors.index.exact import unit


def labels(figure):
    return {text.get_text(): text for text in figure.axes[0].texts if text.get_text()}


def test_words_in_a_plane_keep_their_distances():
    random = np.random.default_rng(0)
    wv = KeyedVectors(list("abcdef"), random.normal(size=(6, 2)) @ random.normal(size=(2, 9)))
    places = [label.xy for label in labels(viz.plot_words(wv)).values()]
    np.testing.assert_allclose(pdist(places), pdist(unit(wv.vectors)), atol=1e-5)


def test_labels_stay_inside_and_cover_no_other(wv):
    wv.vectors[:6] = wv.vectors[0]
    figure = viz.plot_words(wv)
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in labels(figure).values()]
    assert len(boxes) == 100 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())


def test_keys_stay_text(tmp_path):
    keys = ["$\\frac{", "$x$", "<script>", "οδός", 7, "a\x00\udce4", "x" * 999]
    figure = viz.plot_words(KeyedVectors(keys, np.eye(7)), path=tmp_path / "p.svg")
    assert list(labels(figure)) == [*map(str, keys[:5]), "a\\x00\\udce4", "x" * 31 + "…"]
    assert not [e for e in ElementTree.parse(tmp_path / "p.svg").iter() if "script" in e.tag]


def test_one_offset_gives_parallel_arrows():
    bases = np.eye(4)[:3]
    wv = KeyedVectors(list("abcABC"), np.vstack([bases - np.eye(4)[3], bases + np.eye(4)[3]]))
    arrows = list(viz.plot_pairs(wv, zip("abc", "ABC", strict=True)).axes[0].texts[:3])
    offsets = [np.subtract(arrow.xy, arrow.xyann) for arrow in arrows]
    np.testing.assert_allclose(offsets, [[2**0.5, 0]] * 3, atol=1e-6)


def test_products_of_terms_and_documents_are_the_reconstruction():
    model = fastvec.LSI(n_topics=2).fit(["a b", "b c c", "c d", "d d a"])
    drawn = labels(viz.plot_lsi(model))
    assert drawn.keys() == set("abcd0123")
    product = np.dot(drawn["c"].xy, drawn["1"].xy)
    assert product == pytest.approx(model.reconstruct(["c"], [1]).item(), abs=1e-5)


def test_a_flow_has_a_line_for_each_move(wv):
    texts = "w1 w2 w2 zz", "w3 w4 w1"
    figure = viz.plot_flow(wv, *texts)
    distances = [move.distance for move in wv.word_flow(*texts)]
    assert figure.axes[0].collections[0].get_array().tolist() == distances
    assert f"{wv.wmdistance(*texts):.3f}" in figure.axes[0].get_title()


def test_the_loss_curve(topics):
    model = fastvec.NeuralLM(vector_size=4, hidden_size=4, epochs=2).fit(topics[:200])
    training, held_out = (list(line.get_ydata()) for line in viz.plot_loss(model).axes[0].lines)
    assert training == [epoch.loss for epoch in model.history]
    assert held_out == [epoch.validation_loss for epoch in model.history]


def test_the_commands(topics, cli, tmp_path):
    fastvec.Word2Vec(vector_size=8, epochs=2).fit(topics).save(model := tmp_path / "m.fv")
    fastvec.LSI(n_topics=3).fit(topics).save(lsi := tmp_path / "lsi.fv")
    for arguments in [
        ("words", model, "t1w1", "--neighbours=3"),
        ("pairs", model, "t1w1:t2w1"),
        ("flow", model, "t1w1 t2w2", "t1w2"),
        ("loss", model),
        ("lsi", lsi),
    ]:
        picture = tmp_path / f"{arguments[0]}.png"
        assert cli("plot", *arguments, "-o", picture)[0] == 0
        assert picture.read_bytes().startswith(b"\x89PNG")
    for arguments, message in [
        (("words", model, "-o", "p.gif"), ".pdf, .png or .svg"),
        (("words", model, "t1w", "-o", picture), "did you mean"),
        (("words", model, *(f"t{n}w1" for n in range(8)), "-o", tmp_path / "no/p.png"), "write"),
        (("pairs", model, "t1w1", "-o", picture), "colon"),
        (("flow", model, "zz", "t1w1", "-o", picture), "known words"),
        (("loss", lsi, "-o", picture), "no loss history"),
    ]:
        status, _, errors = cli("plot", *arguments)
        assert status and message in errors
