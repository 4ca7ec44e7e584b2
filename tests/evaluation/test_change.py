import json
import pickle

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, CorpusError, FastvecWarning, SettingError
from fastvec._base.frames import columns_of
from fastvec.evaluation import change
from fastvec.evaluation._dealing import Groups, q_values

N_TOPICS, N_WORDS = 20, 30
WORDS = np.array([[f"t{topic}w{word}" for word in range(N_WORDS)] for topic in range(N_TOPICS)])
ZIPF = 1 / np.arange(1, N_WORDS + 1) / np.sum(1 / np.arange(1, N_WORDS + 1))


def texts(seed, n, topics=None):
    """Each is on one topic, with a fifth of its words from others."""
    random = np.random.default_rng(seed)
    own = random.choice(N_TOPICS, (n, 1), p=topics)
    chosen = np.where(random.random((n, 12)) < 0.2, random.integers(0, N_TOPICS, (n, 12)), own)
    return [" ".join(row) for row in WORDS[chosen, random.choice(N_WORDS, (n, 12), p=ZIPF)]]


def traded(lines, *pairs):
    swaps = dict(pairs) | {b: a for a, b in pairs}
    return [" ".join(swaps.get(word, word) for word in line.split()) for line in lines]


def glued(lines, n):
    return [" ".join(part) for part in np.array_split(lines, n)]


@pytest.fixture(scope="module")
def quick():
    """With vectors that are trained already."""
    wv = fastvec.Word2Vec(vector_size=24, epochs=3, workers=1).fit(texts(0, 4000)).wv
    return {"model": wv, "controls": 50, "topn": 3, "workers": 1}


@pytest.fixture(scope="module")
def planted():
    later = traded(texts(2, 3000), ("t0w2", "t1w2"), ("t2w9", "t3w9"))
    return change(
        texts(1, 3000), later, model=fastvec.Word2Vec(vector_size=24, epochs=3), workers=1
    )


def test_planted_changes_come_first_with_their_neighbours(planted):
    frame, true = planted.to_frame(), {"t0w2", "t1w2", "t2w9", "t3w9"}
    assert list(frame.columns[:3]) == ["word", "change", "p_value"]
    assert set(frame.word[:4]) == set(frame.nlargest(4, "change").word) == true
    assert frame.p_value[:4].max() < 1e-3 and frame.q_value[:4].max() < 0.05
    assert true <= set(planted.changed) and len(planted.changed) < 10
    assert (frame.p_value[4:] < 0.05).mean() < 0.1
    word, row = planted["t0w2"], frame.set_index("word").loc["t0w2"]
    for period, topic in ("earlier", "t0w"), ("later", "t1w"):
        keys = [key for key, _ in word.neighbours[period]]
        assert sum(key.startswith(topic) for key in keys[:5]) >= 4
        assert row[f"neighbours_{period}"].split() == keys
    assert word.counts["earlier"] == " ".join(texts(1, 3000)).split().count("t0w2")
    assert word.change == pytest.approx(word.distance - word.controls.mean(), abs=1e-6)
    assert word.path == pytest.approx({"earlier": 0, "later": word.distance}, abs=1e-5)
    assert pickle.loads(pickle.dumps(planted)).words == planted.words
    with pytest.raises(fastvec.UnknownKeyError, match="not compared"):
        planted["absent"]


@pytest.mark.parametrize(
    "periods",
    [
        lambda seed: [texts(seed, 2500), texts(seed + 10, 2500)],
        lambda seed: [texts(seed, 900), texts(seed + 10, 7000)],
        lambda seed: [sorted(texts(seed, 2500)), texts(seed + 10, 2500)],
        lambda seed: [glued(texts(seed + at, 2500), 8) for at in (0, 10)],
        lambda seed: [texts(seed + 10 * at, 1500) for at in range(3)],
    ],
    ids=["equal", "unequal", "sorted", "long", "series"],
)
def test_one_word_in_twenty_passes_where_nothing_changed(quick, periods):
    results = [columns_of(change(periods(seed), **quick)) for seed in (1, 2, 3)]
    p, uses = (np.concatenate([each[name] for each in results]) for name in ("p_value", "count_0"))
    for chosen in (uses < np.median(uses), uses >= np.median(uses)):
        assert 0.02 < np.mean(p[chosen] < 0.05) < 0.085
    assert 0.45 < p.mean() < 0.56


def test_long_documents_with_habits_of_their_own_are_not_taken_for_change(quick):
    """Each author means something else by one word. Passages would hide that they are few."""
    by_document, by_passage = [], []
    for seed in range(4):
        topics = np.random.default_rng(seed).choice(N_TOPICS, 16)
        lines = [
            " ".join(texts(100 * seed + at, 200)).replace(f"t{topic}w0", "x")
            for at, topic in enumerate(topics)
        ]
        for found, passage in (by_document, None), (by_passage, 100):
            options = quick | {"min_count": 150, "controls": 20, "passage": passage}
            found.append(change(lines[:8], lines[8:], **options)["x"].p_value)
    assert np.median(by_document) > 0.1 and max(by_passage) < 0.02


@pytest.mark.parametrize("n_documents", [None, 12])
def test_a_change_of_frequency_alone_is_no_change(quick, n_documents):
    """Five in six uses of some words get another spelling. Neither is a context of the others."""
    wv, thinned, p = quick["model"], WORDS[:, :3].ravel().tolist(), []
    others = wv.subset(word for word in wv if word not in thinned)
    for seed in range(3):
        random, chosen = np.random.default_rng(seed), set(thinned)
        later = [
            " ".join(w + "'" * (w in chosen and random.random() < 5 / 6) for w in line.split())
            for line in texts(seed + 10, 4000)
        ]
        periods = [glued(x, n_documents) if n_documents else x for x in (texts(seed, 4000), later)]
        result = change(*periods, **quick | {"model": others, "min_count": 25, "topn": 0})
        p += [result[word].p_value for word in thinned if word in result]
    assert len(p) > 150 and np.mean(np.array(p) < 0.05) < 0.09 and np.mean(p) > 0.43


def test_a_change_of_subjects_is_not_a_change_of_every_word(quick):
    """Half the topics grow threefold. Five words are used everywhere, and two trade places."""

    def period(seed, weights):
        lines = texts(seed, 4000, np.repeat(weights, 10) / 40)
        return [line.replace(" ", f" any{at % 5} ", 3) for at, line in enumerate(lines)]

    later = traded(period(2, [1, 3]), ("t0w1", "t10w1"))
    result = change(period(1, [3, 1]), later, **quick)
    assert set(result.words[:2]) == {"t0w1", "t10w1"}
    assert not {f"any{at}" for at in range(5)} & set(result.changed)
    changes = np.sort(columns_of(result)["change"])
    assert changes[-2] > 3 * changes[-3]


def test_words_beside_a_changed_one_are_not_changed_with_it():
    """In a tiny vocabulary, two words that trade places are a large part of every context."""
    random = np.random.default_rng(0)

    def sentences():
        rows = WORDS[random.integers(0, 4, (400, 1)), random.integers(0, 12, (400, 8))]
        return [" ".join(row) for row in rows]

    result = change(sentences(), traded(sentences(), ("t0w0", "t1w0")), workers=1)
    assert set(result.words[:2]) == {"t0w0", "t1w0"} and 2 <= len(result.changed) <= 4


def test_frequent_words_and_phrases_are_found_in_all_the_periods_together(quick):
    earlier = [f"usual thee {line}" for line in texts(1, 400)]
    later = [f"usual {line}" + " new york" * (at % 5 == 0) for at, line in enumerate(texts(2, 800))]
    earlier[:12] = [f"{line} new york" for line in earlier[:12]]
    phrases = fastvec.Phrases(min_count=50, threshold=10)
    result = change(earlier, later, max_df=0.5, phrases=phrases, **quick)
    assert result["new_york"].counts == {"earlier": 12, "later": 160}
    assert "thee" in result.vectors["earlier"] and "usual" not in result
    for cut, name in [
        (lambda lines: Corpus(lines, max_df=0.5), "frequent_words"),
        (phrases.fit_transform, "phrases"),
    ]:
        with pytest.raises(SettingError, match=rf"different ways \({name}\)"):
            change(cut(earlier), cut(later), **quick)


def test_each_file_of_a_folder_can_be_a_document(quick, write, tmp_path, cli):
    speeches = [texts(seed, 60) for seed in range(16)]
    for at, lines in enumerate(speeches):
        write("\n".join(lines), f"eras/{at // 8}/{at:02}.txt")
    folders, whole = [tmp_path / "eras" / name for name in "01"], list(map(" ".join, speeches))
    expected = change(whole[:8], whole[8:], **quick).to_frame()
    assert change(*folders, by_file=True, **quick).to_frame().equals(expected)
    eras = ["earlier"] * 8 + ["later"] * 8
    assert (
        change(tmp_path / "eras", periods=eras, by_file=True, **quick).to_frame().equals(expected)
    )
    with pytest.warns(FastvecWarning, match="each line of these 8 files"):
        by_line = change(*folders, **quick).to_frame()
    assert change(*folders, by_file=False, **quick).to_frame().equals(by_line)
    small = "--setting", "vector-size=8", "--controls", 20, "--phrases"
    status, _, err = cli("change", *folders, "--by-file", *small)
    assert status == 0 and "8 file(s), each as" in err


def test_errors_holds_for_a_table_with_periods(quick, write):
    rows = (f"{at % 2},{line}" for at, line in enumerate(texts(1, 400)))
    table = write("\n".join(["year,text", "1,café", *rows]).encode("latin-1"), "s.csv")
    with pytest.raises(CorpusError, match="utf-8"):
        change(table, column="text", periods="year", **quick)
    assert change(table, column="text", periods="year", errors="ignore", **quick).periods == [0, 1]


def test_a_word_of_one_period_is_a_neighbour_but_has_no_row(quick):
    later = [line.replace("t0w0", "radio") for line in texts(2, 1000)]
    result = change(texts(1, 1000), later, **quick | {"topn": 30})
    assert "radio" not in result and "radio" not in result.words
    with pytest.raises(fastvec.UnknownKeyError, match=r"its uses are \[0, \d+\]"):
        result["radio"]
    assert "radio" in dict(result["t0w1"].neighbours["later"])


def test_a_series_says_when(quick):
    series = {1900: texts(1, 1500), 1950: texts(2, 1500), 2000: texts(3, 1500)}
    series[2000] = traded(series[2000], ("t0w0", "t1w0"))
    series[1900] = [line.replace("t0w0", "") for line in series[1900]]
    result = change(series, **quick)
    row = result.to_frame().set_index("word").loc["t0w0"]
    assert set(result.words[:2]) == {"t0w0", "t1w0"} and result.periods == [1900, 1950, 2000]
    assert (row["from"], row["to"], row.count_1900, row.neighbours_1900) == (1950, 2000, 0, "")
    path = result["t1w0"].path
    assert path[1950] < path[2000] / 10


def test_a_seed_gives_the_same_table_on_any_number_of_threads(quick):
    given = texts(1, 600), texts(2, 600)
    one, many, other = (
        change(*given, **quick | changes).to_frame()
        for changes in ({}, {"workers": 32}, {"seed": 2})
    )
    assert one.equals(many) and not one.equals(other)
    assert change(*given, workers=3).to_frame().equals(change(*given, workers=3).to_frame())


def test_every_way_to_give_periods_agrees(quick, write):
    pandas = pytest.importorskip("pandas")
    lines, years = texts(1, 600), [1901, 1949] * 150 + [1950, 1999] * 150
    table = pandas.DataFrame({"year": years, "text": [line.upper() for line in lines]})
    dates = [f"3/4/{year} 10:30 +0100" for year in years]
    saved = write(
        table.assign(year=dates).to_csv(sep=";", lineterminator="\r\n").encode("utf-8-sig"), "s.csv"
    )
    named = {"column": "text", "periods": "year", "lowercase": True}
    expected = change({"1901-1949": lines[:300], "1950-1999": lines[300:]}, **quick).to_frame()
    for source, options in [
        (saved, named | {"span": 50}),
        (table, named | {"cuts": 1950}),
        (Corpus(lines), {"periods": table.year, "cuts": [1950]}),
        (lines, {"periods": pandas.to_datetime(table.year.astype(str), format="%Y"), "span": 50}),
    ]:
        assert change(source, **options, **quick).to_frame().equals(expected)
    assert change(lines, periods=["10", "9.0"] * 300, **quick).periods == [9, 10]
    assert change(lines, periods=["before", "after"] * 300, **quick).periods == ["before", "after"]
    months = ["Jan 2020", "Feb 2020", "Dec 2019"]
    assert change(lines, periods=months * 200, **quick).periods == [months[2], *months[:2]]
    with pytest.warns(FastvecWarning, match="left out 200 document.*row 3"):
        assert change(lines, periods=[1, 2, np.nan] * 200, **quick).periods == [1, 2]


@pytest.mark.filterwarnings("error")
def test_a_spreadsheets_empty_rows_are_passed_over_in_silence(quick, tmp_path):
    rows = ["year,text", *(f"{1900 + at % 2},{line}" for at, line in enumerate(texts(1, 300)))]
    (clean := tmp_path / "clean.csv").write_text("\n".join(rows))
    (saved := tmp_path / "saved.csv").write_text("\n".join([*rows[:9], ",", " ", *rows[9:], ","]))
    expected, found = (change(x, column="text", periods="year", **quick) for x in (clean, saved))
    assert found.to_frame().equals(expected.to_frame())


def test_too_few_documents_are_explained(quick):
    with pytest.warns(FastvecWarning, match="one document, so passages"):
        result = change(
            glued(texts(1, 2000), 1), glued(traded(texts(2, 2000), ("t0w0", "t1w0")), 1), **quick
        )
    assert set(result.changed[:2]) == {"t0w0", "t1w0"}
    with pytest.warns(FastvecWarning, match="only 10 ways"):
        result = change(
            glued(texts(1, 900), 3), glued(traded(texts(2, 900), ("t0w0", "t1w0")), 3), **quick
        )
    assert result["t0w0"].p_value == pytest.approx(0.1, abs=0.08)


@pytest.mark.parametrize(
    ("given", "options", "error", "message"),
    [
        (["a.txt"], {}, SettingError, "give two corpora"),
        ([["a b"] * 99], {}, SettingError, "not 99; to compare the documents"),
        ([["a b"] * 3], {"periods": [1, 2]}, SettingError, "3 documents but 2 periods"),
        ([["a b"] * 60], {"periods": range(60)}, SettingError, "span="),
        ([["a b"] * 2], {"periods": ["1/2/99", 1], "span": 5}, CorpusError, "row 1, has '1/2/99'"),
        ([["a b"] * 2], {"periods": [1950, 22301], "span": 5}, CorpusError, "22301, which is no"),
        ([["a b"] * 2], {"periods": ["Whig", "WHIG"]}, CorpusError, "spelt two ways"),
        ([["a b"], ["a b"]], {"span": 5}, SettingError, "periods="),
        ([["a b"], Corpus(["a b"], lowercase=True)], {}, SettingError, "different ways"),
        ([Corpus(["a b"])] * 2, {"lowercase": True}, SettingError, "read already"),
        ([["a b"] * 30, [""]], {}, CorpusError, "'later' has no words"),
        ([["a b"] * 30, ["c d"] * 30], {}, CorpusError, "nothing to compare"),
        ([["a b"], ["a b"]], {"by_file": True}, SettingError, "needs files"),
        (["a.csv", "b.csv"], {"by_file": True, "column": 0}, SettingError, "a row is a document"),
        ([["a b"], ["a b"]], {"phrases": "yes"}, SettingError, "True, False or Phrases"),
        ([["a b"], ["a b"]], {"model": "skipgram"}, SettingError, "such as Word2Vec"),
        ([["a b"], ["a b"]], {"model": "vectors.vec"}, SettingError, "load_vectors"),
        ([["a b"], ["a b"]], {"model": 3}, SettingError, "must learn word vectors"),
    ],
)
def test_mistakes_are_named(given, options, error, message):
    with pytest.raises(error, match=message):
        change(*given, **options)


def test_the_ratio_is_welchs():
    x = np.random.default_rng(0).normal(size=(12, 5)) * np.repeat([1, 3], [5, 7])[:, np.newaxis]
    sums = np.hstack([x, np.ones((12, 1))]).astype(np.float32)[np.newaxis]
    noise = sum(each.var(axis=0, ddof=1).sum() / len(each) for each in (x[:5], x[5:]))
    expected = np.square(x[:5].mean(axis=0) - x[5:].mean(axis=0)).sum() / noise
    assert Groups(sums, [5, 0, 7]).real() == pytest.approx([expected], rel=1e-4)


def test_q_values_are_benjamini_and_hochbergs():
    assert q_values(np.array([0.04, 0.01, 0.9, 0.03])) == pytest.approx(
        [0.16 / 3, 0.04, 0.9, 0.16 / 3]
    )


def test_the_plot_shows_both_lists_and_the_controls(planted, tmp_path):
    pytest.importorskip("matplotlib")
    figure = fastvec.viz.plot_change(planted, "t0w2", tmp_path / "word.png")
    (lists, controls), word = figure.axes[0].child_axes, planted["t0w2"]
    near = {key for each in word.neighbours.values() for key, _ in each}
    assert near | {"earlier", "later"} <= {each.get_text() for each in lists.texts}
    assert sum(bar.get_height() for bar in controls.patches) == 200
    assert controls.lines[0].get_xdata()[0] == word.distance
    assert (tmp_path / "word.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_takes_a_table_or_files(cli, write, tmp_path):
    earlier, later = texts(1, 800), traded(texts(2, 800), ("t0w0", "t1w0"))
    rows = [f"{1900 + at // 16},{line}" for at, line in enumerate(earlier + later)]
    table, small = write("\n".join(["year,text", *rows]), "s.csv"), ["--setting", "vector-size=24"]
    options = "--column", "text", "--periods", "year", "--cut", 1950, "-o", tmp_path / "out.csv"
    status, out, err = cli("change", table, *options, *small, "--json")
    report = json.loads(out)
    assert status == 0 and report["periods"] == ["1900-1949", "1950-1999"], err
    assert set(report["changed"][:2]) == {"t0w0", "t1w0"}
    assert len((tmp_path / "out.csv").read_text().splitlines()) == len(report["words"]) + 1
    files = write("\n".join(earlier), "a.txt"), write("\n".join(later), "b.txt")
    status, out, _ = cli("change", *files, *small, "--word", "t0w0")
    assert out.split()[:3] == ["word", "change", "p_value"] and "t0w0  later    t1w" in out
    series = *files, write("\n".join(earlier[:400]), "c.txt")
    report = json.loads(cli("change", *series, *small, "--controls", 20, "--json")[1])
    assert report["periods"] == ["a.txt", "b.txt", "c.txt"]
    assert "no setting 'size'" in cli("change", *files, "--setting", "size=3")[2]
    assert "--column" in cli("change", table, "--periods", "year")[2]
    assert "end the name in" in cli("change", *files, "-o", "out.xlsx")[2]


def test_a_word_has_a_row_for_each_period(planted):
    frame, word = planted["t0w2"].to_frame().set_index("period"), planted["t0w2"]
    assert frame["count"].to_dict() == word.counts and frame.distance.to_dict() == word.path
    assert frame.neighbours["later"].split()[0] == word.neighbours["later"][0][0]
