import copy
import json

import numpy as np
import pytest

import fastvec
from fastvec import FastvecWarning, Item2Vec, SettingError, evaluation


@pytest.fixture(scope="module")
def baskets():
    """Each is from one of six aisles. Item 23 is the third of aisle 2, and lower ones sell more."""
    random, shares = np.random.default_rng(0), np.arange(10, 0, -1) / 55
    return (10 * random.integers(0, 6, (900, 1)) + random.choice(10, (900, 5), p=shares)).tolist()


@pytest.fixture(scope="module")
def model(baskets):
    return Item2Vec(vector_size=16, workers=1).fit(baskets)


def items(answers):
    return [[item for item, _ in answer] for answer in answers]


def test_it_suggests_the_unseen_items_of_the_aisle(model):
    first, second = items(model.recommend([[21, 22], [50]], 8))
    assert set(first) == {20, *range(23, 30)} and first.index(20) < first.index(28)
    assert set(second) < set(range(51, 60))
    assert set(items(model.recommend([[21, 22]], include_seen=True))[0]) == set(range(20, 30))


@pytest.mark.parametrize(("half_life", "weights"), [(None, [1, 1]), (2, [0.5**0.5, 1])])
def test_scores_follow_the_formula(baskets, half_life, weights):
    model = Item2Vec(vector_size=8, epochs=1, ns_exponent=0.5).fit(baskets)
    taste = np.average(model.wv[[30, 11]], axis=0, weights=weights)
    scores = model.context_vectors.vectors @ taste + (0.5 + 0.2) * np.log(model.wv.counts)
    asked = {"include_seen": True, "half_life": half_life, "popularity": 0.2}
    (answer,) = model.recommend([[11, 30, 999, 11]], 99, **asked)
    assert dict(answer) == pytest.approx(dict(zip(model.wv, scores, strict=True)), abs=1e-4)
    assert items([answer])[0] == sorted(dict(answer), key=dict(answer).get, reverse=True)


def test_among_and_exclude(model, monkeypatch):
    monkeypatch.setattr("fastvec.models.items.recommending._SCORES_A_BLOCK", 1)
    histories, stock = np.array([[21], [51]]), [21, 25, 55, 999]
    found = items(model.recommend(histories, among=stock))
    assert found[0] == [25, 55] and found[1][0] == 55 and set(found[1]) == {21, 25, 55}
    mask = np.isin(model.wv.index_to_key, stock)
    assert items(model.recommend(histories, among=mask, exclude={25, 21, 999})) == [[55], [55]]
    assert items(model.recommend(histories, among=stock, exclude=[[55], [21, 25]])) == [[25], [55]]
    assert model.recommend(histories, among=[]) == model.recommend(histories, 0) == [[], []]
    assert model.recommend([]) == []


def test_a_history_with_no_known_item_gets_the_most_popular(model):
    with pytest.warns(FastvecWarning, match="1 of 2 histories .* '21'"):
        assert items(model.recommend([["21"], []], 3)) == [model.wv.index_to_key[:3]] * 2


def test_an_update_warns_of_numbers_that_have_become_strings(model):
    with pytest.warns(FastvecWarning, match="has '21' and the model 21"):
        copy.copy(model).update(["21 22"] * 5)


def test_a_string_is_one_item_or_else_a_text():
    model = Item2Vec(min_count=1, epochs=1).fit([["red wine", "tea", "jam"]])
    found = items(model.recommend(["red wine", "tea jam"]))
    assert list(map(sorted, found)) == [["jam", "tea"], ["red wine"]]


@pytest.mark.parametrize(
    ("histories", "arguments", "message"),
    [
        ([21, 22], {}, "a list of its own"),
        ({"ann": [21]}, {}, "list of lists"),
        ([[21], [22]], {"exclude": [[20]]}, "each of the 2"),
        ([[21]], {"half_life": 0}, "half_life"),
    ],
)
def test_mistakes(model, histories, arguments, message):
    with pytest.raises(SettingError, match=message):
        model.recommend(histories, **arguments)


def test_the_commands_go_from_a_log_to_suggestions(baskets, cli, write, tmp_path):
    rows = [
        f"c{n};{item};2024-01-{n % 28 + 1:02}" for n, each in enumerate(baskets) for item in each
    ]
    log, saved = write("\n".join(["who;what;when", *rows]), "log.csv"), tmp_path / "items.fv"
    columns = "--group", "who", "--item", "what", "--order", "when"
    assert cli("train", "item2vec", log, "-o", saved, *columns, "--vector-size=16")[0] == 0
    model, stock = fastvec.load(saved), write("20\n23\n24\n55", "stock.txt")
    only = "--among", stock, "--exclude", write("24", "banned.txt")
    out = cli("recommend", saved, 21, 20, *only, "--json")[1]
    assert [each["key"] for each in json.loads(out)] == ["23", "55"]

    new = write("who,what,when\nbob,51,2\nann,21,1\n", "new.csv")
    out = cli("recommend", saved, "--histories", new, *columns, "-n1")[1]
    best = [answer[0] for answer in items(model.recommend([["21"], ["51"]], 1))]
    assert [line.split("\t")[:2] for line in out.splitlines()] == [
        ["ann", best[0]],
        ["bob", best[1]],
    ]
    out = cli("recommend", saved, "--histories", write("\n51\n"), "-n1", "--json")[1]
    assert json.loads(out.splitlines()[1])["items"][0]["key"] == best[1]

    out = cli("update", saved, log, "-o", saved, *columns, "--keep-neighbours=1", "--json")[1]
    assert json.loads(out)["drift"]["neighbours_kept"] == 1
    for flags, message in [
        (columns[:2], "both"),
        ((*columns, "--lowercase"), "text"),
        ((), "--item"),
    ]:
        status, _, err = cli("train", "item2vec", log, "-o", saved, *flags)
        assert status == 2 and message in err


@pytest.mark.parametrize(
    ("kind", "name", "log"),
    [
        (int, "log.csv", "who,what\nann,1\nann,3\n"),
        (str, "log.jsonl", '{"who": 7, "what": 1}\n{"who": 7, "what": 3}\n'),
    ],
)
def test_an_update_from_another_format_meets_the_same_items(kind, name, log, cli, write, tmp_path):
    Item2Vec(min_count=1, epochs=1).fit([[kind(1), kind(2)]]).save(saved := tmp_path / "items.fv")
    err = cli("update", saved, write(log, name), "--group=who", "--item=what", "-o", saved)[2]
    assert set(fastvec.load(saved).wv) == {kind(1), kind(2), kind(3)}
    assert "saved 3 items" in err


def test_each_line_of_a_list_is_one_item(cli, write, tmp_path):
    names = ["tea", "cup", "tea cup", 'plate, 9"', "#1 mug", "wine", "jam"]
    Item2Vec(min_count=1, epochs=1).fit([names]).save(saved := tmp_path / "items.fv")

    def suggested(flag, text):
        _, out, err = cli("recommend", saved, "jam", flag, write(text), "--json")
        return {each["key"] for each in json.loads(out)}, err

    stock = '\ufefftea cup\r\n"plate, 9""";;\r\n\r\n #1 mug\r\nred wine\r\n'
    assert suggested("--among", stock) == ({"tea cup", 'plate, 9"', "#1 mug"}, "")
    assert suggested("--exclude", stock) == ({"tea", "cup", "wine"}, "")
    assert "each line must be one item" in suggested("--exclude", "tea,5\ncup,0\n")[1]


@pytest.mark.filterwarnings("ignore:1 of 2,502 histories")
def test_the_defaults_beat_item_knn_on_online_retail(data):
    log = data / "interactions" / "retail.tsv.xz"
    split = evaluation.split_by_time(log, group=0, item=1, order=2, basket=3)
    result = evaluation.recommendation(Item2Vec().fit(split.train), split)
    assert result.used == 2502 and result.hit_rate > 0.329


def orders(n_times):
    """Each customer buys a basket at each time: first from aisle 0, then from aisle 1, and so on.
    The rows of a basket are sorted by item, as exports often are."""
    random = np.random.default_rng(0)
    return [
        (customer, int(10 * time + item), time)
        for customer in range(300)
        for time in range(n_times)
        for item in sorted(random.choice(10, 4, replace=False))
    ]


def events(rows, **columns):
    return fastvec.Corpus.from_events(rows, group=0, item=1, **columns)


def test_histories_with_times_predict_what_comes_next(tmp_path):
    events(orders(3), order=2)[10:].save(tmp_path / "events.fv")
    model = Item2Vec(vector_size=16, window=4, workers=1).fit(tmp_path / "events.fv")
    assert "side='left'" in repr(model) and model.side == "auto"
    (found,) = items(model.recommend([[10, 13, 15, 17]], 16))
    assert not set(found) & set(range(10))
    # A day's events are baskets, but the old weights must keep their meaning.
    assert "side='left'" in repr(model.update(events(orders(1), order=2)))


@pytest.mark.parametrize(("n_times", "columns"), [(1, {"order": 2}), (3, {})])
def test_baskets_and_rows_without_times_predict_both_ways(n_times, columns):
    model = Item2Vec(vector_size=4, epochs=1).fit(events(orders(n_times), **columns))
    assert "side='both'" in repr(model)


def test_the_order_of_rows_in_a_basket_is_not_learned():
    model = Item2Vec(vector_size=16, side="left", workers=1).fit(events(orders(1), order=2))
    (answer,) = model.recommend([[4, 5]], popularity=0)
    lower, higher = ([score for item, score in answer if (item > 5) == side] for side in (0, 1))
    assert abs(np.mean(lower) - np.mean(higher)) < 0.5


@pytest.mark.parametrize("step", [2, 9])
def test_a_batch_among_many_or_few_is_the_whole_ranking_less_the_others(model, step):
    histories, stock = [[21, 22], [50], [3]], range(0, 60, step)
    whole = items(model.recommend(histories, 60))
    expected = [[item for item in each if item in stock and item != 18] for each in whole]
    assert items(model.recommend(histories, 60, among=list(stock), exclude=[18])) == expected
