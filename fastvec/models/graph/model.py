"""node2vec (Grover and Leskovec 2016), which is DeepWalk (Perozzi et al. 2014) at p = q = 1."""

from functools import partial
from typing import Self

from fastvec._base.settings import Radius, Real, Whole, setting
from fastvec._base.types import PathName
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks, RunOptions
from fastvec.engine.warm_start import Freeze, RunStart, Vectors
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.graph.graph import GraphSource
from fastvec.models.graph.trainer import NodeTrainer
from fastvec.models.kind import Command, declare
from fastvec.models.window.settings import check_window, like_word2vec
from fastvec.models.window.trainer import CONTEXTS, WindowEmbedding

_BIAS = Real(1e-9, 1e9)
_for_nodes = partial(like_word2vec, "a node")


class NodeEmbedding(WindowEmbedding):
    kind = "node2vec"
    keys_are = "nodes"


@declare(
    NodeEmbedding,
    Command("node2vec", "Train a vector for each node of a graph."),
    check=check_window,
)
class Node2Vec(Model[WindowEmbedding]):
    """Vectors of a graph's nodes, learned from random walks as word2vec learns from sentences.

    Nodes that are close together in the graph get similar vectors. Call `fit` with your edges, and
    then query `wv`. With `p` and `q` at their default of 1, the walks are those of DeepWalk.

    Example:
        >>> model = fastvec.Node2Vec(vector_size=32).fit("edges.tsv")
        >>> model.wv[17].shape
        (32,)
        >>> similar_nodes = model.wv.most_similar(17, topn=3)
        >>> model.save("nodes.fv")
    """

    p: float = setting(
        1.0,
        _BIAS,
        "Above 1, a walk seldom steps back to the node it just left. Below 1, it often does.",
    )
    q: float = setting(
        1.0, _BIAS, "Above 1, a walk tends to stay in one neighbourhood. Below 1, it moves outward."
    )
    n_walks: int = setting(10, Whole(1, 10**6), "How many walks start at each node in an epoch.")
    walk_length: int = setting(80, Whole(2, 10**6), "How many nodes a walk has, with its first.")
    vector_size: int = common.VECTOR_SIZE(128)
    window: int | str = setting(
        10,
        Radius(1, 10**9),
        'How many steps apart in a walk two nodes may be and still predict each other, or "all".',
    )
    epochs: int = setting(
        1, Whole(1, 2**31 - 1), "How many times to make new walks and train on them."
    )
    seed: int = common.RANDOM_SEED(1)
    architecture: str = _for_nodes("architecture", "skipgram")
    loss: str = _for_nodes("loss", "negative")
    side: str = _for_nodes("side", "both")
    shrink_windows: bool = _for_nodes("shrink_windows", True)
    sample: float = _for_nodes(
        "sample",
        0.0,
        help="Randomly skip some visits to nodes that make up more than about this share of the "
        "walks. 0 skips none.",
    )
    negative: int = _for_nodes("negative", 5)
    ns_exponent: float = _for_nodes("ns_exponent", 0.75)
    alpha: float | None = _for_nodes("alpha", 0.025)
    min_alpha: float | None = _for_nodes("min_alpha", None)
    deterministic: bool = _for_nodes("deterministic", False)
    precision: str = common.PRECISION("auto")

    wv, context_vectors, history = common.WV, CONTEXTS, common.HISTORY

    def fit(
        self,
        source: GraphSource,
        *,
        callbacks: Callbacks = None,
        vectors: Vectors = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
    ) -> Self:
        """Train from scratch, or from the vectors of an earlier version of the graph.

        A node that has no edge gets a vector of zeros, with a warning.

        Args:
            source: A `Graph`, or anything that `Graph` takes, such as the name of an edge list.
            callbacks: Each gets the model and an `Epoch` after every epoch; True stops training.
            vectors: `KeyedVectors`, or a file of them, for the graph's nodes to start from.
            freeze: Nodes whose starting vectors stay as they are; True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Go on from the checkpoint. The graph and settings must be the same.

        Returns:
            The model itself.

        Raises:
            CorpusError: If the graph has no edges.
            DivergenceError: If the learning rate is so high that training breaks down.
        """
        start = RunStart.of_vectors(self._checked(), vectors, freeze)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume)
        return self._train(NodeTrainer(start), source, options)
