import numpy as np
import pytest

import fastvec
from fastvec import _core
from fastvec._base.facade import inner

pytestmark = pytest.mark.parametrize("isa", _core.ISAS)
pytest.importorskip("usearch")


def built(size):
    vectors = np.random.default_rng(size).normal(size=(400, size))
    vectors[::7] = 0  # so that nodes and rows differ
    wv = fastvec.KeyedVectors(range(400), vectors)
    index = fastvec.VectorIndex(wv, connectivity=10, expansion=1, workers=1)
    return inner(index).index.graph.file


def search(file, queries, width, isa, data=None, starts=None):
    arrays = file.data if data is None else data, file.starts if starts is None else starts
    sizes = file.n_rows, file.connectivity, file.entry, file.top_level
    return _core.find_neighbours(queries, file.codes, *arrays, *sizes, width, isa)


def reference(file, query, width):
    scores = file.codes @ query.astype(float) / np.linalg.norm(file.codes, axis=1)

    def links(node, level):
        numbers = file.data[file.starts[node] + 10 : file.starts[node + 1]].view("<u4").tolist()
        at = level * (file.connectivity + 1) + file.connectivity * bool(level)
        return numbers[at + 1 : at + 1 + numbers[at]]

    node = file.entry
    for level in range(file.top_level, 0, -1):
        while (better := max([node, *links(node, level)], key=scores.item)) != node:
            node = better
    best, seen, read = [node], {node}, set()
    while unread := [each for each in best if each not in read]:
        read.add(unread[0])
        new = set(links(unread[0], 0)) - seen
        seen |= new
        best = sorted([*best, *new], key=scores.item, reverse=True)[:width]
    rows = [int(file.data[file.starts[node] :][:8].view("<u8")[0]) for node in best]
    return rows + [-1] * (width - len(rows))


@pytest.mark.parametrize("size", [7, 16, 37, 100])
def test_the_search_is_that_of_the_paper(isa, size):
    file = built(size)
    queries = np.random.default_rng(0).standard_normal((12, size), np.float32)
    assert file.top_level > 1
    for width, n_queries in [(1, 12), (2, 12), (9, 12), (400, 1)]:
        expected = [reference(file, query, width) for query in queries[:n_queries]]
        assert search(file, queries[:n_queries], width, isa).tolist() == expected


@pytest.mark.parametrize("at", [0, 10, 14], ids=["key", "count", "link"])
def test_a_damaged_node_is_reported(isa, at):
    file, query = built(20), np.ones((1, 20), np.float32)
    data = file.data.copy()
    data[file.starts[:-1] + at + 3] = 0x7F
    assert search(file, query, 5, isa, data=data) is None


@pytest.mark.parametrize("shift", [-(2**62), 2**62])
def test_nodes_outside_the_bytes_are_reported(isa, shift):
    file = built(20)
    assert search(file, np.ones((1, 20), np.float32), 5, isa, starts=file.starts + shift) is None
