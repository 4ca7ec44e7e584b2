"""Edge lists as people save them."""

import gzip

import networkx as nx
import numpy as np
import pytest

from fastvec import FastvecWarning, FormatError, Graph, SettingError
from fastvec.formats import edges as edge_files

NUMBERED = {(1, 2): 1, (2, 3): 1, (3, 1): 1, (3, 40): 1}
NAMED = {("ann", "bo"): 1, ("bo", "cy"): 1, ("cy", "ann"): 1}
WEIGHTED = {(1, 2): 0.5, (2, 3): 2, (3, 1): 1.25}


def edges_in(path, **options):
    graph = Graph(path, directed=True, **options)
    cells, nodes = graph.to_scipy().tocoo(), graph.nodes
    return {
        (nodes[a], nodes[b]): w for a, b, w in zip(cells.row, cells.col, cells.data, strict=True)
    }


@pytest.mark.parametrize(
    "text",
    [
        "1\t2\n2\t3\n3\t1\n3\t40",
        "\ufeff1,2\r\n2,3\r\n\r\n3,1\r\n3,40\r\n,\r\n",
        "1;2;\r2;3;\r3;1;\r3;40;\r",
        "  1   2\n  2 \t3\n  3   1\n  3  40\n",
        '"1", "2"\n"2", "3"\n"3", "1"\n"3", "40"\n',
        "# Directed graph\n#FromNodeId\tToNodeId\n1\t2\n2\t3\n#9\t9\n3\t1\n3\t40\n",
        "% sym unweighted\n% 4 4\n1 2\n2 3\n3 1\n3 40\n",
        "# a licence\n" * 600 + "1 2\n2 3\n3 1\n3 40\n",
        "citing|cited\n1|2\n2|3\n3|1\n3|40\n",
        "sep=:\n1:2\n2:3\n3:1\n3:40\n",
        "My graph,\n,\nu,v\n1,2\n2,3\nu,v\n3,1\n3,40\n",
        "Edges of my graph\n1 2\n2 3\n3 1\n3 40\n",
        "Target,Source,Type\n2,1,Directed\n3,2,Directed\n1,3,Directed\n40,3,Directed\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,1\n3,3,40\n",
        "1 2 {}\n2 3 {}\n3 1 {}\n3 40 {}\n",
        "1,2.0\n2,3.0\n3,1.0\n3,40.0\n",
        "".join(f"{a:.18e} {b:.18e}\n" for a, b in NUMBERED),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_numbers_in_any_layout(text, write):
    found = edges_in(write(text))
    assert found == NUMBERED and {type(node) for pair in found for node in pair} == {int}


@pytest.mark.parametrize(
    "top",
    ["", "from,to\n", "node_1,node_2\n", "# friends\n", "#source,target\n", "Friends\nsrc,dst\n"],
)
def test_names(top, write):
    assert edges_in(write(f"{top}ann,bo\nbo,cy\ncy,ann\n")) == NAMED


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 3 2\n3 1 1.25\n",
        "1 2 {'weight': 0.5}\n2 3 {'a': 'b c', 'weight': 2}\n3 1 {'weight': np.float64(1.25)}\n",
        "1;2;0,5\n2;3;2\n3;1;1,25\n",
        "1 2 0,5\n2 3 2\n3 1 1,25\n",
        "a,b,weight\n1,2,5e-1\n2,3,1\n3,1,1.25\n2,3,1\n",
        "Details,,Values\nsource,target,weight\n1,2,.5\n2,3,2\n3,1,1.25\n",
        "Weight,Id,Source,Target\n.5,0,1,2\n2,1,2,3\n1.25,2,3,1\n",
    ],
)
def test_weights(text, write):
    assert edges_in(write(text)) == WEIGHTED
    assert edges_in(write(text), weighted=False) == dict.fromkeys(WEIGHTED, 1)


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("New York\tSão Paulo\nSão Paulo\tLos Angeles\n", ["New York", "São Paulo", "Los Angeles"]),
        ('"Lee, A",bo\nbo,"say ""hi"""\n', ["Lee, A", "bo", 'say "hi"']),
        ("007 7\n7 8\n", ["007", "7", "8"]),
        ("1.5 2\n2 1.50\n", ["1.5", "2", "1.50"]),
        ("#a #b\n#b c\n# a comment\nc #a\n", ["#a", "#b", "c"]),
        ("(a),(b)\n(b),(c)\n", ["(a)", "(b)", "(c)"]),
        ("NA null\nnull nan\n", ["NA", "null", "nan"]),
    ],
)
def test_names_stay_as_they_are(text, nodes, write):
    assert Graph(write(text)).nodes == nodes


@pytest.mark.parametrize(
    ("text", "cause", "remedy", "expected"),
    [
        ("who,whom\nann,bo\nbo,cy\ncy,ann\n", "header=", {"header": True}, NAMED),
        ("from to\nto from\nto be\nbe from\n", "header=", {"header": False}, None),
        (
            "a,b,year\n1,2,.5\n2,3,2\n3,1,1.25\n",
            "columns=",
            {"columns": ["a", "b", "year"]},
            WEIGHTED,
        ),
        ("0,1\nann,bo\nbo,cy\ncy,ann\n", "header=", {"header": True}, NAMED),
        ("0,1,2\n7,8,.5\n8,9,2\n", "header=", {"header": True}, {(7, 8): 0.5, (8, 9): 2}),
        ("root 1\n1 2\n2 3\n3 4\n", "header=", {"header": False}, None),
        ("1 2 1700000000\n2 3 1700000001\n", "columns=", {"weighted": False}, None),
        ("ann likes bo\nbo likes cy\ncy likes ann\n", "columns=", {"columns": [0, 2]}, NAMED),
        ("".join(f"{n},{n % 3},7\n" for n in range(12)), "columns=", {"columns": [1, 2]}, None),
        ("ann:bo\nbo:cy\ncy:ann\n", "delimiter=", {"delimiter": ":"}, NAMED),
        ("a;b|c\nc;a|b\n", "delimiter=", {"delimiter": ";"}, None),
        ("1 2 -1\n2 3 1\n", "from '1' to '2'.*weighted=False", {"weighted": False}, None),
        ("é b\nb c\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, None),
    ],
)
def test_a_doubt_is_refused_with_the_argument_that_settles_it(text, cause, remedy, expected, write):
    with pytest.raises(FormatError, match=cause):
        Graph(write(text))
    found = edges_in(write(text), **remedy)
    assert found == expected if expected else len(found) > 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no edges"),
        ("source,target\n", "no edges"),
        ("1 2\n2 3\n3\n", "line 3, lacks a node"),
        ("1 2\n" * 700 + "\n2 3 4\n", "line 702, has 3 cells"),
        ("1,2,1\n2,3,\n3,1,1\n", "line 2, lacks a node or its weight"),
        (",2,1\n2,3,1\n3,1,1\n", "line 1, lacks a node"),
        ("1 2 1\n" * 700 + "2 3 nan\n", "weight 'nan'"),
        ("1 2 1\n" * 700 + "2 3 high\n", "weight 'high', which is no number"),
        ("1\t2\t1,234\n2\t3\t5\n", "thousands"),
        ("3 3 2\n1 2\n2 3\n3 1\n", "line 1, has 3 cells"),
        ("a b\n#c d\nb c\n", "line 2, could be a comment"),
        ("a b\n" * 700 + "#c d\n", "line 701, could be a comment"),
        ("%%MatrixMarket matrix coordinate\n3 3 1\n1 2 1\n", "mmread"),
        ("%MatrixMarket matrix coordinate\n3 3 2\n1 2 1\n", "mmread"),
        ("% bip unweighted\n1 1\n2 1\n", "two-sided"),
        ("(1, 2)\n(2, 3)\n", "brackets"),
        ('{"from": 1, "to": 2}\n{"from": 2, "to": 3}\n', "brackets"),
        (b"PAR1\x15\x04\xe4", "read_parquet"),
    ],
    ids=lambda text: repr(text[-20:]),
)
def test_a_broken_file_is_refused(text, cause, write):
    with pytest.raises(FormatError, match=cause):
        Graph(write(text))


@pytest.mark.parametrize("cell", ["1,862", "1.2E+06", "NaN", "#N/A", "#DIV/0!"])
def test_a_number_that_a_spreadsheet_has_spoilt_gives_a_warning(cell, write):
    with pytest.warns(FastvecWarning, match="kept as strings"):
        assert cell in Graph(write("".join(f"{x}\t1\n" for x in [*range(20), cell]))).nodes


def test_plain_blocks_and_others_give_one_graph(write, monkeypatch):
    monkeypatch.setattr(edge_files, "_BLOCK_CHARACTERS", 300)
    rows = np.random.default_rng(0).integers(1, 99, (3000, 3)).tolist()
    odd = {900: '"{}",{},{}\n', 1500: "# note\n{}, {}, {}\n\n", 2000: "a,b,weight\n{},{},{}\n"}
    text = "".join(odd.get(n, "{},{},{}\n").format(*row) for n, row in enumerate(rows))
    assert edges_in(write(f"a,b,weight\n{text}")) == edges_in(rows)


@pytest.mark.parametrize("delimiter", " ,\t")
def test_what_networkx_writes_by_default(delimiter, tmp_path):
    graph, path = nx.gnm_random_graph(99, 900, seed=0, directed=True), tmp_path / "edges.txt"
    weights = {edge: 1 + n % 7 for n, edge in enumerate(graph.edges)}
    nx.set_edge_attributes(graph, weights, "weight")
    nx.write_edgelist(graph, path, delimiter=delimiter)
    assert edges_in(path) == weights


def test_the_files_of_a_folder_are_one_graph(write):
    write("from,to\nann,bo\n", "parts/0.csv")
    write("from,to\n", "parts/1.csv")
    write("", "parts/2.csv")
    folder = write(gzip.compress(b"from\tto\nbo\tcy\ncy\tann\n"), "parts/3.tsv.gz").parent
    assert edges_in(folder) == NAMED
    write("ann bo 2\n", "parts/4.txt")
    with pytest.raises(FormatError, match=r"only one of .* has weights"):
        Graph(folder)


@pytest.mark.parametrize("given", [{"columns": "ab"}, {"columns": range(4)}, {"header": "yes"}])
def test_arguments_are_checked_before_any_reading(given):
    with pytest.raises(SettingError, match=next(iter(given))):
        Graph("never read.txt", **given)
