import copy
import json
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastvec
from fastvec import FormatError, KeyedVectors, SettingError, StaleIndexError, VectorIndex
from fastvec._base.facade import inner
from fastvec.formats.native import read_native, write_native
from fastvec.vectors.index.hnsw import Hnsw
from fastvec.viz._answers import Answers

pytest.importorskip("usearch")

N_ROWS, SIZE = 12_000, 16
QUERIES = list(range(7, N_ROWS, 60))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """With few links, so that it is quick to build and misses some neighbours."""
    vectors = np.random.default_rng(0).normal(size=(N_ROWS, SIZE))
    vectors[5], vectors[6, 0] = 0, np.nan
    index = VectorIndex(KeyedVectors(range(N_ROWS), vectors), connectivity=6, workers=1)
    index.save(path := tmp_path_factory.mktemp("index") / "index.fv")
    return path


@pytest.fixture
def index(saved):
    return fastvec.load(saved)


@pytest.fixture
def walks(monkeypatch):
    """How many queries each search of the graph had."""
    counts, nearest = [], Hnsw.nearest

    def counted(self, queries, width):
        counts.append(len(queries))
        return nearest(self, queries, width)

    monkeypatch.setattr(Hnsw, "nearest", counted)
    return counts


def overlap(found, expected):
    pairs = zip(found, expected, strict=True)
    return np.mean([len(dict(a).keys() & dict(b).keys()) / len(b) for a, b in pairs])


def test_it_finds_most_neighbours_with_their_true_cosines(index, walks):
    found = index.search(QUERIES)
    assert sum(walks) == len(QUERIES)
    assert 0.95 <= overlap(found, index.wv.search(QUERIES)) < 1
    for query, answer in zip(QUERIES[:20], found, strict=False):
        assert answer == [
            (key, pytest.approx(index.wv.similarity(query, key))) for key, _ in answer
        ]
        assert answer == sorted(answer, key=lambda pair: -pair[1]) and query not in dict(answer)
        assert dict(index.most_similar(query)) == pytest.approx(dict(answer))


def test_recall_is_measured_and_follows_the_expansion(index):
    chosen, index.expansion = index.expansion, 1
    low = overlap(index.search(QUERIES), index.wv.search(QUERIES))
    assert index.recall(QUERIES) == pytest.approx(low) and low < 0.9
    assert index.recall() == pytest.approx(low, abs=0.03)
    index.expansion = None
    assert index.expansion == chosen and index.recall() > 0.95


@pytest.mark.parametrize(
    "options",
    [
        {"among": np.arange(N_ROWS) % 4 > 0},
        {"among": list(range(0, N_ROWS, 500))},
        {"restrict_vocab": 10_000},
        {"topn": 25},
    ],
    ids=["mask", "few keys", "first rows", "many"],
)
def test_filters_hold_and_never_shorten_an_answer(index, options):
    barred = [list(dict(each))[:4] for each in index.wv.search(QUERIES, **options)]
    found = index.search(QUERIES, exclude=barred, **options)
    assert overlap(found, index.wv.search(QUERIES, exclude=barred, **options)) > 0.95
    allowed = dict(index.wv.search([np.ones(SIZE)], **options | {"topn": N_ROWS})[0]).keys()
    for answer, keys in zip(found, barred, strict=True):
        assert len(answer) == options.get("topn", 10)
        assert dict(answer).keys() <= allowed and not dict(answer).keys() & keys


def test_a_filter_that_bars_the_whole_neighbourhood(index, walks):
    is_far = index.wv.most_similar(9, topn=None) < 0.4
    assert index.search([9], among=is_far) == index.wv.search([9], among=is_far) and walks


@pytest.mark.parametrize(("queries", "topn"), [([5], 10), ([9], 0), ([], 10), ([9], 10**9)])
def test_odd_questions_get_the_exact_answer(index, queries, topn):
    assert index.search(queries, topn) == index.wv.search(queries, topn)


@pytest.mark.parametrize("n_rows", [0, 1, 3])
def test_few_vectors_or_only_zeros(n_rows, tmp_path):
    wv = KeyedVectors(range(n_rows), np.zeros((n_rows, 2)))
    VectorIndex(wv).save(tmp_path / "i.fv")
    index = fastvec.load(tmp_path / "i.fv")
    assert index.search([np.ones(2)]) == wv.search([np.ones(2)]) and index.recall() == 1


@pytest.mark.parametrize("n_new", [20, 600], ids=["waiting", "linked"])
def test_new_vectors_are_found_and_saved(index, n_new, tmp_path):
    given, keys = index.wv, [f"new{at}" for at in range(n_new)]
    vectors = np.random.default_rng(1).normal(size=(n_new, SIZE))
    index.add_vectors(keys[:-1], vectors[:-1])
    index.add_vectors(keys[-1], vectors[-1])
    assert (len(given), len(index)) == (N_ROWS, N_ROWS + n_new)
    assert inner(index).index.graph.n_rows == N_ROWS + 599 * (n_new == 600)
    index.save(tmp_path / "i.fv")
    for each in (index, fastvec.load(tmp_path / "i.fv")):
        firsts = [answer[0][0] for answer in each.search(vectors)]
        assert np.mean([a == b for a, b in zip(firsts, keys, strict=True)]) > 0.99
        assert keys[-1] not in dict(each.most_similar(vectors[-1], restrict_vocab=len(each) - 1))
    with pytest.raises(SettingError, match="already has 1 of these keys"):
        index.add_vectors(["other", "new3"], vectors[:2])
    assert "other" not in index.wv


def test_an_index_that_grows_chooses_its_expansion_again(index):
    grown = VectorIndex(index.wv.subset([0, 1]), connectivity=6, workers=1)
    narrow = grown.expansion
    grown.add_vectors(range(7, N_ROWS), index.wv.vectors[7:])
    assert grown.expansion > narrow and grown.recall() > 0.95


def test_the_index_of_a_model_takes_keys_that_the_model_does_not(topics):
    model = fastvec.Word2Vec(vector_size=8, epochs=1).fit(topics)
    (index := VectorIndex(model.wv)).add_vectors("new", model.wv["t1w1"])
    assert index.most_similar("t1w1")[0][0] == "new" and "new" not in model.wv


@pytest.mark.parametrize(
    "edit",
    [
        lambda wv: np.negative(wv.vectors[9000, :2], out=wv.vectors[9000, :2]),
        lambda wv: setattr(wv, "vectors", wv.vectors[::-1]),
        lambda wv: setattr(wv, "vectors", np.ones((N_ROWS, 3))),
        lambda wv: wv.add_vectors("new", np.ones(SIZE)),
        lambda wv: wv.add_vectors(9000, np.ones(SIZE), replace=True),
    ],
)
def test_after_an_edit_it_is_stale(index, edit, tmp_path):
    index.search([1])
    edit(index.wv)
    for use in (
        lambda: index.search([1]),
        lambda: index.most_similar(1),
        index.recall,
        lambda: index.add_vectors("other", np.ones(SIZE)),
        lambda: index.save(tmp_path / "i.fv"),
    ):
        with pytest.raises(StaleIndexError, match="build a new one"):
            use()


def test_an_edit_through_an_old_reference_is_noticed(index):
    held = index.wv.vectors
    nearest = index.most_similar(1)[0][0]
    for row, n_searches in [(1, 1), (nearest, 1), (N_ROWS - 1, 30)]:
        held[row] *= 2
        with pytest.raises(StaleIndexError, match=f"row {row:,} "):
            for _ in range(n_searches):
                index.most_similar(1)
        held[row] /= 2
        assert index.most_similar(1)[0][0] == nearest


def test_copies_and_threads_answer_alike(index):
    expected = index.search(QUERIES)
    for twin in (pickle.loads(pickle.dumps(index)), copy.deepcopy(index), copy.copy(index)):
        assert twin.search(QUERIES) == expected
        twin.add_vectors("new", np.ones(SIZE))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda key: index.search([key])[0], QUERIES)) == expected


def test_threads_that_add_at_once_lose_nothing(index):
    batches = np.random.default_rng(1).normal(size=(4, 300, SIZE)).astype(np.float32)
    keys = [[f"{batch} {row}" for row in range(300)] for batch in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(index.add_vectors, keys, batches))
    assert len(index) == N_ROWS + 1200
    assert np.array_equal([index.wv[some] for some in keys], batches)


def test_int8_vectors_stay_int8_in_the_file(wv, tmp_path):
    wv.save(path := tmp_path / "v.fv", dtype="int8")
    VectorIndex(coded := fastvec.load(path)).save(path)
    assert read_native(str(path), verify=True).tensors["vectors"].dtype == np.int8
    assert fastvec.load(path).search(["w1"]) == coded.search(["w1"])


def test_only_building_needs_usearch(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "usearch.index", None)
    index = fastvec.load(saved)
    assert len(index.most_similar(1)) == 10
    with pytest.raises(fastvec.MissingExtraError, match=r"fastvec\[index\]"):
        VectorIndex(index.wv)


def test_a_graph_of_other_vectors_is_refused(saved, wv, tmp_path):
    VectorIndex(wv).save(name := str(tmp_path / "i.fv"))
    other = read_native(name, verify=False).tensors["index.graph"]
    write_native(name, read_native(str(saved), verify=False).with_more({}, {"index.graph": other}))
    with pytest.raises(FormatError, match="wrong shape for its vectors"):
        fastvec.load(name)


def test_damaged_links_are_refused_by_searching_and_by_adding(index):
    file = inner(index).index.graph.file
    file.data[file.starts[:-1] + 17] = 0x7F
    for use in (
        lambda: index.search([1]),
        lambda: index.add_vectors(range(-300, 0), np.eye(300, 16)),
    ):
        with pytest.raises(FormatError, match=r"index\.fv is damaged.*links"):
            use()
    assert len(index) == N_ROWS


@pytest.mark.parametrize("bad", [{"connectivity": 1}, {"expansion": 0}, {"wv": np.ones((2, 2))}])
def test_bad_settings_are_named(wv, bad):
    with pytest.raises(SettingError, match=next(iter(bad))):
        VectorIndex(**{"wv": wv} | bad)


def test_the_command_saves_an_index_that_others_open(wv, cli, tmp_path):
    wv.save(tmp_path / "v.vec")
    path, back = tmp_path / "i.fv", tmp_path / "back.vec"
    status, out, err = cli("index", tmp_path / "v.vec", "-o", path, "--expansion=77", "--json")
    assert status == 0 and "recall at ten is 1.000" in err
    expected = {"output": str(path), "kind": "index", "expansion": 77, "recall": 1}
    assert json.loads(out).items() >= expected.items()
    assert json.loads(cli("info", path, "--json")[1])["expansion"] == 77
    assert cli("convert", path, back)[0] == 0
    assert back.read_bytes() == (tmp_path / "v.vec").read_bytes()


def test_similar_and_the_explorer_use_the_index(saved, index, cli, walks):
    nearest = str(index.wv.most_similar(9)[0][0])
    assert nearest in cli("similar", saved, 9)[1] and walks == [1]
    assert cli("similar", saved, 9, "--limit=50")[0] == 0 and walks == [1]
    index.expansion = 20
    assert Answers(index).neighbours("9", "")["words"][0]["text"] == nearest and walks == [1, 1]
