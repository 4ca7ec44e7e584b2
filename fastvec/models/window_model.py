"""What the models that predict a word from its surroundings share."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from fastvec._core import padded_width
from fastvec.corpus.stream import Stream
from fastvec.errors import NotFittedError, SettingError
from fastvec.memory import require_memory
from fastvec.models.continuable import ContinuableModel
from fastvec.models.start import Words
from fastvec.models.vector_model import Fitted, Shapes
from fastvec.settings import SIDE, OneOf, Positive, Radius, Real, Whole, setting, yes_or_no
from fastvec.training.chunked import ChunkedTask
from fastvec.training.cluster import ClusterTask, RayCluster, Team
from fastvec.training.objective import Recipe
from fastvec.training.repeatable_task import RepeatableTask
from fastvec.training.tree import nodes_for, word_directions
from fastvec.training.window_task import Plan, WindowTask
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats
from fastvec.vectors.subwords import RowLists

_DEFAULT_MIN_ALPHA = 1e-4


@dataclass(kw_only=True, eq=False, repr=False)
class WindowModel(ContinuableModel):
    # For each architecture: how its input rows are combined, and its default learning rate.
    _architectures: ClassVar[dict[str, tuple[str, float]]]

    architecture: str
    loss: str = setting(
        "negative",
        OneOf(("negative", "hierarchical", "both")),
        "Negative sampling, hierarchical softmax, or their sum.",
    )
    window: int = setting(5, Radius(0, 10**9), "The farthest neighbour on each side, or all.")
    side: str = setting("both", SIDE, "Which neighbours of a word predict it.")
    shrink_windows: bool = setting(True, yes_or_no, "Draw each word's radius from 1 to window.")
    sample: float = setting(
        1e-3, Real(0, 1), "Thin out words that are a larger share of the text; 0 keeps all."
    )
    negative: int = setting(5, Whole(0, 10_000), "Noise words for each prediction.")
    ns_exponent: float = setting(0.75, Real(-100, 100), "Draw noise by count to this power.")
    alpha: float | None = setting(None, Positive(), "The first learning rate.")
    min_alpha: float | None = setting(
        None, Real(0), f"The last learning rate.  [default: {_DEFAULT_MIN_ALPHA}, at most alpha]"
    )
    deterministic: bool = setting(
        False,
        yes_or_no,
        "The same bits for the same seed and workers; slower, and needs more memory.",
    )

    @property
    def _trains_words(self) -> bool:
        return True

    def _check_settings(self) -> None:
        super()._check_settings()
        if self.window == 0 and self._trains_words:
            raise SettingError("window must be at least 1, not 0")
        if self.negative == 0 and self.loss != "hierarchical":
            raise SettingError("negative must be at least 1, unless loss is 'hierarchical'")
        recipe = self._recipe()
        if recipe.min_alpha > recipe.alpha:
            raise SettingError(
                f"min_alpha ({self.min_alpha}) must not be above alpha ({recipe.alpha})"
            )

    def _recipe(self) -> Recipe:
        combination, default_alpha = self._architectures[self.architecture]
        alpha = default_alpha if self.alpha is None else self.alpha
        return Recipe(
            combination=combination,
            window=self.window if self._trains_words else 0,
            side=self.side,
            shrinks=self.shrink_windows,
            width=self.vector_size,
            negative=0 if self.loss == "hierarchical" else self.negative,
            hierarchical=self.loss != "negative",
            sample=self.sample,
            ns_exponent=self.ns_exponent,
            alpha=alpha,
            min_alpha=min(alpha, _DEFAULT_MIN_ALPHA) if self.min_alpha is None else self.min_alpha,
            epochs=self.epochs,
            seed=self.seed,
        )

    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        recipe = self._recipe()
        shapes: Shapes = {}
        if recipe.negative:
            shapes["context_vectors"] = n_words, recipe.width * recipe.n_slots
        if recipe.hierarchical:
            shapes["nodes"] = n_words - 1, recipe.width * recipe.n_slots
        return shapes

    def _shaping_settings(self) -> list[str]:
        return [*super()._shaping_settings(), "architecture", "loss"]

    def _check_cluster(self, cluster: RayCluster | None) -> None:
        super()._check_cluster(cluster)
        if cluster and self.deterministic and self.workers != 1:
            raise SettingError("on a cluster, deterministic=True needs workers=1")

    def _task(
        self,
        words: Words,
        text: Stream | Team,
        subwords: RowLists | None = None,
        tags: RowLists | None = None,
    ) -> ChunkedTask:
        sizes = {"vector_size": self.vector_size, "max_vocab": len(words)}
        if subwords:
            sizes["bucket"] = subwords.n_rows - len(words)
        if takes_copies := self.deterministic and self._n_threads > 1:
            sizes["workers"] = self._n_threads
        needs = partial(self._memory_needs, tags.n_rows if tags else 0)
        require_memory(needs, words.least_sizes(), **sizes)

        counts = words.vocabulary.counts
        plan = Plan(self._recipe(), counts, words.uses, words.is_frozen, subwords, tags)
        task: ChunkedTask
        if isinstance(text, Team):
            task = ClusterTask(plan, words.vocabulary.words, text, self.deterministic)
        else:
            task = (RepeatableTask if takes_copies else WindowTask)(plan, text, self._n_threads)
        if len(words.given_rows):
            self._put_inputs(task, words, plan)
            task.put(self._carried_over(words.old, words) if words.old else {})
        return task

    def _memory_needs(
        self, n_tags: int, vector_size: int, max_vocab: int, bucket: int = 0, workers: int = 1
    ) -> dict[str, int]:
        recipe, a_row = self._recipe(), 4 * padded_width(vector_size)
        n_outputs = (bool(recipe.negative) + recipe.hierarchical) * recipe.n_slots
        needs = {
            "the words": a_row * max_vocab * (bool(recipe.window) + n_outputs),
            "the n-grams": a_row * bucket,
            "the documents": a_row * n_tags,
        }
        return needs | {
            "each thread's copy": sum(needs.values()) * workers * (workers > 1),
            "plain DBOW's word vectors": 0 if recipe.window else 4 * vector_size * max_vocab,
        }

    def _put_inputs(self, task: ChunkedTask, words: Words, plan: Plan) -> None:
        if self._trains_words:
            task.matrices["inputs"].padded[words.given_rows, : self.vector_size] = (
                words.given_vectors
            )

    def _carried_over(self, old: Fitted, words: Words) -> dict[str, Floats]:
        """The first rows of the weights other than the inputs."""
        weights, counts = dict(old.matrices), words.vocabulary.counts
        if "nodes" in weights and not np.array_equal(counts, old.wv._require_counts()):
            directions = word_directions(old.wv._require_counts(), weights["nodes"])
            n_new = len(words) - len(old.wv)
            weights["nodes"] = nodes_for(counts, np.pad(directions, [(0, n_new), (0, 0)]))
        return weights if old.dv is None else weights | {"documents": old.dv.vectors}

    def _weights(self, fitted: Fitted) -> dict[str, Floats]:
        inputs = {"inputs": fitted.wv.vectors} if self._trains_words else {}
        documents = {} if fitted.dv is None else {"documents": fitted.dv.vectors}
        return fitted.matrices | inputs | documents

    @property
    def context_vectors(self) -> KeyedVectors:
        """The output vectors of negative sampling."""
        if "context_vectors" not in self._learned.matrices:
            raise NotFittedError("only negative sampling learns context vectors; see loss=")
        return self._matrix_by_word("context_vectors")
