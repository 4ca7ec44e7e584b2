"""node2vec (Grover and Leskovec 2016), which is DeepWalk (Perozzi et al. 2014) at p = q = 1."""

from dataclasses import field, fields
from typing import Self, TypeVar

from fastvec._base.settings import Radius, Real, Whole, setting
from fastvec._base.types import PathName
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks, RunOptions
from fastvec.engine.warm_start import Freeze, RunStart, Vectors
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.graph.graph import GraphSource
from fastvec.models.graph.trainer import NodeTrainer
from fastvec.models.kind import Command, declare
from fastvec.models.window.settings import WindowSettings, check_window
from fastvec.models.window.trainer import CONTEXTS, WindowEmbedding

T = TypeVar("T")

_BIAS = Real(1e-9, 1e9)


def _as_for_words(name: str, default: T) -> T:
    """A setting of `Word2Vec`, with its check and help."""
    (metadata,) = (each.metadata for each in fields(WindowSettings) if each.name == name)
    help = metadata["help"].replace("word", "node").replace("text", "walks")
    return field(default=default, metadata={**metadata, "help": help})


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

    A walk that came from t to v goes on to a neighbour x in proportion to that edge's weight, times
    1 / p if x is t, 1 if t has an edge to x, and 1 / q otherwise. It ends early at a dead end.
    """

    p: float = setting(1.0, _BIAS, "Above 1 a walk seldom steps straight back, and below 1 often.")
    q: float = setting(1.0, _BIAS, "Above 1 a walk stays near, and below 1 it moves outward.")
    n_walks: int = setting(10, Whole(1, 10**6), "Walks from each node, in an epoch.")
    walk_length: int = setting(80, Whole(2, 10**6), "Nodes in a walk.")
    vector_size: int = common.VECTOR_SIZE(128)
    window: int | str = setting(10, Radius(1, 10**9), "The farthest step on each side, or all.")
    epochs: int = setting(1, Whole(1, 2**31 - 1), "Times over, with new walks each time.")
    seed: int = common.RANDOM_SEED(1)
    architecture: str = _as_for_words("architecture", "skipgram")
    loss: str = _as_for_words("loss", "negative")
    side: str = _as_for_words("side", "both")
    shrink_windows: bool = _as_for_words("shrink_windows", True)
    sample: float = _as_for_words("sample", 0.0)
    negative: int = _as_for_words("negative", 5)
    ns_exponent: float = _as_for_words("ns_exponent", 0.75)
    alpha: float | None = _as_for_words("alpha", 0.025)
    min_alpha: float | None = _as_for_words("min_alpha", None)
    deterministic: bool = _as_for_words("deterministic", False)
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
        """Train on a `Graph`, or on anything that `Graph` takes.

        The other arguments are those of `Word2Vec.fit`.
        """
        start = RunStart.of_vectors(self._checked(), vectors, freeze)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume)
        return self._train(NodeTrainer(start), source, options)
