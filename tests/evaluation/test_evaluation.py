import json
import math
import subprocess
import sys

import numpy as np
import pytest

import fastvec
from fastvec import KeyedVectors
from fastvec.evaluation import analogies, similarity

PAIRS = [
    ("w1", "w2", 7.5),
    ("w3", "w4", 1.25),
    ("w5", "w6", 3.0),
    ("w7", "w8", 3.0),
    ("w1", "zz", 2.0),
]


@pytest.fixture
def royals():
    words = ["man", "woman", "king", "queen", "apple"]
    return KeyedVectors(words, [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, -1]])


@pytest.mark.parametrize("method", ["add", "mul"])
@pytest.mark.parametrize("separator", [" ", "\t", ",", "; "])
def test_analogies_by_section(royals, method, separator, write):
    lines = [
        "A title",
        "# a comment",
        ": right",
        "man king woman queen",
        "WOMAN Queen Man King",
        ": mixed",
        "man king woman apple",
        "man king woman zebra",
        "too few words",
    ]
    text = "\r\n".join(line if line[0] in "#:A" else line.replace(" ", separator) for line in lines)
    result = analogies(royals, write("\ufeff" + text), method=method)
    assert (result.accuracy, result.used, result.unknown, result.malformed) == (2 / 3, 3, 1, 2)
    assert {name: each.accuracy for name, each in result.sections.items()} == {
        "right": 1,
        "mixed": 0,
    }


@pytest.mark.parametrize("method", ["add", "mul"])
def test_analogies_agree_with_single_queries(wv, method, write):
    answer = wv.most_similar if method == "add" else wv.most_similar_cosmul
    triples = [(f"w{at}", f"w{at + 1}", f"w{at + 2}") for at in range(100)]
    lines = [
        f"{a} {b} {c} {answer([b, c], [a])[at % 2][0]}" for at, (a, b, c) in enumerate(triples)
    ]
    assert analogies(wv, write("\n".join(lines)), method=method).accuracy == 0.5


def test_restrict_vocab(royals, write):
    with pytest.warns(fastvec.FastvecWarning, match="no question"):
        result = analogies(royals, write("man king woman queen"), restrict_vocab=3)
    assert math.isnan(result.accuracy) and result.unknown == 1


@pytest.mark.parametrize(
    ("top", "row", "decimal"),
    [
        ("", "{}\t{}\t{}", "."),
        ("# comment\n\n", "{}  {} {} ", "."),
        ("Word 1,Word 2,Human (mean)\n", "{},{},{}", "."),
        ("Ratings;;\nword1;word2;score\n", "{};{};{};", ","),
        ("", '"{}","{}","{}"', ","),
        ("", "{} {} {}", ","),
        (",word1,word2,score\n", "7,{},{},{}", "."),
        ("w1,w2,id,score\n", "{},{},7,{}", "."),
        ("", "{} {} noun {}", "."),
        ("", "{2}\t{0}\t{1}", "."),
        ("", ";{};{};{}", "."),
        ("word1\tword2\tscore\tsd\n", "{}\t{}\t{}\t0.5", "."),
        ("word1\tword2\tPOS\tSimLex999\tconc\n", "{}\t{}\tN\t{}\t9", "."),
    ],
)
def test_similarity_files_as_people_save_them(wv, top, row, decimal, write):
    from scipy.stats import spearmanr

    lines = [row.format(a.upper(), b, str(score).replace(".", decimal)) for a, b, score in PAIRS]
    result = similarity(wv, write(top + "\n".join(lines)))
    expected = spearmanr([wv.similarity(a, b) for a, b, _ in PAIRS[:4]], [s for *_, s in PAIRS[:4]])
    assert (result.spearman, result.used, result.unknown) == (pytest.approx(expected[0]), 4, 1)


def test_different_words_stay_different(write):
    wv = KeyedVectors(["polish", "Polish", "masse", "x"], [[1, 0], [0, 1], [1, 1], [1, 0]])
    result = similarity(wv, write("polish x 9\nPolish x 1\nmaße x 5\n"))
    assert (result.spearman, result.unknown) == (pytest.approx(1), 1)


@pytest.mark.parametrize(
    ("score", "content", "message"),
    [
        (similarity, b"w1,w2,7,5\nw3,w4,1,25\n", "decimal comma"),
        (similarity, b"w1 w2 w3 w4\n", "analogies"),
        (analogies, b"w1 w2 3\n", "similarity"),
        (analogies, b"nothing here\n", "no line"),
        (similarity, b"caf\xe9 w2 3\n", "encoding="),
    ],
)
def test_unusable_files(wv, score, content, message, write):
    with pytest.raises(fastvec.FormatError, match=message):
        score(wv, write(content))


def test_scores_agree_with_the_independent_judge(data, tmp_path, write):
    judge = data.parent / "tools" / "score.py"
    if not judge.exists():
        pytest.skip("there is no tools/score.py beside FASTVEC_DATA")
    model = fastvec.Word2Vec(
        architecture="cbow", epochs=1, sample=1e-4, vector_size=48, max_vocab=35_000
    )
    wv = model.fit(data / "corpus" / "english.txt.xz").wv
    wv.save(tmp_path / "v.bin")
    # The judge reads the sets beside it, so a copy can be given every fourth question.
    judge, questions = write(judge.read_bytes(), "tools/score.py"), {}
    for name in ("google", "msr"):
        lines = (data / "analogy" / f"{name}.txt").read_text().splitlines()
        questions[name] = write("\n".join(lines[::4]), f"data/analogy/{name}.txt")
    (tmp_path / "data" / "similarity").symlink_to(data / "similarity")
    expected = json.loads(subprocess.check_output([sys.executable, judge, tmp_path / "v.bin"]))
    pairs = {"ws353": "WS-353-ALL", "simlex": "SIMLEX-999", "men": "MEN-TR-3k", "rw": "RW-STANFORD"}
    ours = {
        name: similarity(wv, data / "similarity" / f"EN-{file}.txt").spearman
        for name, file in pairs.items()
    }
    assert ours == pytest.approx({name: expected[name] for name in ours}, abs=3e-4)
    ours |= {name: analogies(wv, path).accuracy for name, path in questions.items()}
    assert ours == pytest.approx({name: expected[name] for name in ours}, abs=1e-3)  # one near tie
    assert np.mean(list(ours.values())) > 0.25
