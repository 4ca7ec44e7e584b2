import json

import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors, align
from fastvec.evaluation import translation
from fastvec.vectors.index.exact import unit

ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0]
PAIRS = [(f"w{row}", f"v{row}") for row in range(300)]


def image(wv, matrix):
    return KeyedVectors([target for _, target in PAIRS][::-1], (wv.vectors @ matrix)[::-1])


@pytest.mark.parametrize("method", ["orthogonal", "least-squares"])
@pytest.mark.parametrize("lookup", ["csls", "nearest"])
def test_a_planted_rotation_is_recovered(wv, method, lookup):
    alignment = align(wv, image(wv, ROTATION), PAIRS[:50], method=method)
    np.testing.assert_allclose(alignment.matrix, ROTATION, atol=1e-5)
    np.testing.assert_allclose(alignment.wv["w99"], alignment.target["v99"], atol=1e-5)
    assert alignment.translate("w99", lookup=lookup)[0][0] == "v99"
    assert translation(alignment, PAIRS[50:], lookup=lookup).precision_at_1 == 1


def test_least_squares_recovers_any_map_even_to_another_size(wv):
    matrix = np.random.default_rng(1).normal(size=(12, 7))
    alignment = align(wv, image(wv, matrix), dict(PAIRS), method="least-squares", norm=False)
    np.testing.assert_allclose(alignment.matrix, matrix, atol=1e-4)


def test_shared_words_are_the_default_pairs(wv):
    later = KeyedVectors(["new", *wv.index_to_key[1:]], wv.vectors @ ROTATION)
    alignment = align(wv, later)
    assert alignment.n_pairs == 299 and alignment.translate("w0", 1)[0][0] == "new"


def test_csls_equals_its_definition(wv):
    target = KeyedVectors(range(200), np.random.default_rng(2).normal(0.5, 1, (200, 12)))
    alignment = align(wv, target, [(f"w{row}", row) for row in range(200)])
    cosines = unit(alignment.wv.vectors) @ unit(target.vectors).T
    by_source, by_target = (np.sort(each)[:, -10:].mean(axis=1) for each in (cosines, cosines.T))
    scores = 2 * cosines[7] - by_source[7] - by_target
    expected = [(row, pytest.approx(scores[row], abs=1e-5)) for row in np.argsort(-scores)[:5]]
    assert alignment.translate("w7", 5) == expected


def test_a_source_word_is_one_item_and_any_translation_is_right(wv):
    alignment = align(wv, image(wv, ROTATION), PAIRS)
    third = alignment.translate("w2")[2][0]
    test = [("w1", "v9"), ("W1", "v1"), ("w2", third), ("w3", "zz"), ("zz", "v4"), ("zz", "v5")]
    result = translation(alignment, test)
    assert (result.precision_at_1, result.precision_at_5) == (0.5, 1)
    assert (result.used, result.unknown, result.coverage) == (2, 2, 0.5)


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("", "{} {}"),
        ("\ufeff# a comment\n\n", "{}\t{}\r"),
        ("source,target\n", "{}, {}"),
        ("My word list;;\n", '"{}";"{}";'),
        ("", ";{};{}"),
        (",source,target\n", "7,{},{}"),
        ("", "{} {} 0.5"),
        ("", "{}\t{}\tnoun"),
        ("", "{}\tzz, {}"),
    ],
)
def test_dictionaries_as_people_save_them(wv, top, row, write):
    path = write(top + "\n".join(row.format(a.upper(), b) for a, b in PAIRS))
    result = translation(align(wv, image(wv, ROTATION), path), path)
    assert (result.precision_at_1, result.used, result.unknown) == (1, 300, 0)


def test_pairs_that_cannot_work(wv, write):
    target = image(wv, ROTATION)
    for pairs, message in [
        ([pair[::-1] for pair in PAIRS], "first word is the source's"),
        (["ab"], "two words"),
        (write("w1 w2 w3 w4"), "not a dictionary"),
    ]:
        with pytest.raises(fastvec.FastvecError, match=message):
            align(wv, target, pairs)
    with pytest.warns(fastvec.FastvecWarning, match="too few"):
        align(wv, target, PAIRS[:3])


def test_the_command(wv, cli, write, tmp_path):
    files = [tmp_path / name for name in ("a.fv", "b.vec", "mapped.fv")]
    wv.save(files[0])
    image(wv, ROTATION).save(files[1])
    train, test = (
        write("\n".join(map(" ".join, some)), name)
        for some, name in ((PAIRS[:99], "train"), (PAIRS[99:], "test"))
    )
    arguments = "align", *files[:2], train, "--test", test, "-o", files[2], "--translate", "w5"
    report = json.loads(cli(*arguments, "--json")[1])
    assert (report["pairs"], report["precision_at_1"], report["used"]) == (99, 1, 201)
    assert report["translations"]["w5"][0]["key"] == "v5" and "w5" in cli(*arguments)[1]
    np.testing.assert_allclose(fastvec.load(files[2]).vectors, wv.vectors @ ROTATION, atol=1e-4)
