"""`python -m benchmarks.graphs`: node2vec beside its peers, its memory, and link prediction."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.process import ask_python, run_timed
from benchmarks.tables import print_medians

# Each reads an edge list, makes 10 walks of 80 from each node, trains 128 dimensions for one epoch
# with a window of 10, and saves the vectors.
_PROGRAMS = {
    "fastvec": """
import fastvec
fastvec.Node2Vec(p=bias, q=bias, workers=threads).fit(edges).save(output)
""",
    "PecanPy": """
import numba
from gensim.models import Word2Vec
from pecanpy import pecanpy
numba.set_num_threads(threads)
graph = getattr(pecanpy, mode)(p=bias, q=bias, workers=threads)
graph.read_edg(edges, weighted=False, directed=False)
walks = graph.simulate_walks(10, 80)
model = Word2Vec(walks, vector_size=128, window=10, min_count=0, sg=1, workers=threads, epochs=1)
model.wv.save_word2vec_format(output, binary=True)
""",
    "fastnode2vec": """
from fastnode2vec import Graph, Node2Vec
graph = Graph([line.split() for line in open(edges)], directed=False, weighted=False, verbose=False)
model = Node2Vec(graph, dim=128, walk_length=80, window=10, p=bias, q=bias, workers=threads)
model.train(epochs=10, verbose=False)
model.wv.save_word2vec_format(output, binary=True)
""",
}
_BEFORE = "import json, sys; edges, bias, mode, threads, output = json.loads(sys.argv[1])"
# Sources are uniform, and the chance of target k falls as its root, so that there are hubs.
_RANDOM_GRAPH = """
import json, sys, numpy
path, n_nodes, n_edges, weighted = json.loads(sys.argv[1])
random = numpy.random.default_rng(0)
with open(path, "w") as file:
    for start in range(0, n_edges, 10**6):
        size = min(10**6, n_edges - start)
        columns = [random.integers(n_nodes, size=size), n_nodes * random.random(size) ** 2]
        columns += [random.integers(1, 10, size)] * weighted
        line = "\\t".join(["{}"] * len(columns)) + "\\n"
        file.writelines(map(line.format, *(each.astype(int).tolist() for each in columns)))
"""
_UNPACK = """
import shutil, smart_open, sys
with smart_open.open(sys.argv[1], "rb") as source, open(sys.argv[2], "wb") as copy:
    shutil.copyfileobj(source, copy)
"""
_LINKS = """
import fastvec, json, sys
train, test = fastvec.Graph(sys.argv[1]).split()
result = fastvec.evaluation.link_prediction(fastvec.Node2Vec().fit(train).wv, train, test)
print(json.dumps({"fastvec's score": result.auc} | {k: v.auc for k, v in result.baselines.items()}))
"""
_SHAPES = [
    (1_000_000, "undirected, weighted"),
    (100_000, "undirected"),
    (100_000, "undirected, weighted"),
    (70_000, "undirected, weighted"),
    (10_000, "directed, weighted"),
]
_KINDS = click.Choice(["undirected", "undirected, weighted", "directed", "directed, weighted"])
_FILE = click.Path(exists=True, dir_okay=False)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Each run is a process of its own, timed from its start to its end."""


@main.command()
@click.argument("edges", type=_FILE)
@click.argument("labels", type=_FILE)
@click.option("--peer-python", help="One that has the peers.  [default: fastvec runs alone]")
@click.option("--pecanpy-mode", default="SparseOTF", help="For the biased walks.")
@click.option("--threads", default=2)
@click.option("--rounds", default=1)
def speed(
    edges: str, labels: str, peer_python: str | None, pecanpy_mode: str, threads: int, rounds: int
) -> None:
    """EDGES has two nodes and a tab on each line, and LABELS a node and a label."""
    runs = []
    for bias, mode in ((1.0, "FirstOrderUnweighted"), (0.25, pecanpy_mode)):
        runs += [("fastvec", "", bias)]
        runs += [("PecanPy", mode, bias), ("fastnode2vec", "", bias)] if peer_python else []
    measured = []
    with tempfile.TemporaryDirectory() as folder:
        plain, output = Path(folder, "edges.tsv"), str(Path(folder, "vectors.bin"))
        run_timed([sys.executable, "-c", _UNPACK, edges, str(plain)])  # which the peers cannot
        for tool, mode, bias in runs * rounds:
            python = sys.executable if tool == "fastvec" else str(peer_python)
            arguments = json.dumps([str(plain), bias, mode, threads, output])
            cost = run_timed([python, "-c", _BEFORE + _PROGRAMS[tool], arguments])
            asked = "evaluate", "--json", "--kind", "nodes", output, labels
            (scores,) = ask_python("-m", "fastvec", *asked)
            name = f"{tool}, {mode}" if mode else tool
            measured.append((bias, name, (*cost, scores["micro_f1"])))
    rows = []
    for bias, name, measures in measured:
        own = statistics.median(x[0] for *run, x in measured if run == [bias, "fastvec"])
        rows.append(((f"{bias:g}", name), (*measures, measures[0] / own)))
    columns = {"seconds": ".1f", "peak MB": ",.0f", "micro-F1": ".3f", "ratio": ".0f"}
    print_medians(["p = q", "tool"], columns, rows)


@main.command()
@click.argument("graphs", type=_FILE, nargs=-1, required=True)
def links(graphs: list[str]) -> None:
    """The AUC of each score, with a tenth of the edges of each of the GRAPHS held out."""
    scores = {Path(each).name: ask_python("-c", _LINKS, each) for each in graphs}
    columns = dict.fromkeys(next(iter(scores.values())), ".2f")
    print_medians(["graph"], columns, [((name,), [*x.values()]) for name, x in scores.items()])


@main.command()
@click.option("--graph", "shapes", type=(int, _KINDS), multiple=True, help="Nodes, and a kind.")
@click.option("--edges", default=10_000_000)
@click.option("--n-walks", default=1)
@click.option("--walk-length", default=80)
@click.option("--threads", default=2)
def memory(
    shapes: list[tuple[int, str]], edges: int, n_walks: int, walk_length: int, threads: int
) -> None:
    """The command's peak on random graphs, less the model's two matrices of float32."""
    flags = f"--p .25 --q .25 --n-walks {n_walks} --walk-length {walk_length} --workers {threads}"
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path, output = str(Path(folder, "edges.tsv")), str(Path(folder, "model.fv"))
        train = [sys.executable, "-m", "fastvec", "train", "node2vec", path, "-o", output]
        for nodes, kind in shapes or _SHAPES:
            shape = json.dumps([path, nodes, edges, "weighted" in kind])
            run_timed([sys.executable, "-c", _RANDOM_GRAPH, shape])
            directed = ["--directed"] if kind.startswith("directed") else []
            _, peak = run_timed([*train, *flags.split(), *directed])
            n_keys = ask_python("-m", "fastvec", "info", "--json", output)["keys"]
            model = n_keys * 2 * 128 * 4 / 1e6
            rows.append(((f"{nodes:,}", kind), (peak, model, (peak - model) * 1e6 / edges)))
    columns = {"peak MB": ",.0f", "model MB": ",.0f", "other bytes for each edge": ".1f"}
    print_medians(["nodes", "kind"], columns, rows)


if __name__ == "__main__":
    main()
