"""Paragraph vectors (Le and Mikolov 2014)."""

from functools import cached_property
from typing import Self

from fastvec._base.facade import inner
from fastvec._base.machine import thread_count
from fastvec._base.matches import Matches, MatchLists
from fastvec._base.settings import OneOf, Whole, setting, yes_or_no
from fastvec._base.types import Floats, PathName, Settings, Text, Texts
from fastvec.engine.cluster import RayCluster
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks, RunOptions
from fastvec.engine.warm_start import Freeze, RunStart, Vectors
from fastvec.errors import SettingError
from fastvec.models import common
from fastvec.models.base import Model
from fastvec.models.documents import VectorSearch, encoded
from fastvec.models.kind import Command, declare
from fastvec.models.window.inference import Inference
from fastvec.models.window.inputs import warn_of_lost_edits
from fastvec.models.window.settings import ALPHA, Recipe, WindowSettings, check_window, trains_words
from fastvec.models.window.tags import DocumentTags, Tags
from fastvec.models.window.trainer import CONTEXTS, WindowEmbedding, WindowTrainer
from fastvec.text.corpus import Source
from fastvec.vectors.batches import Queries
from fastvec.vectors.keys import KeyIndex

_MAX_CONCATENATED = 100_000


class DocumentEmbedding(WindowEmbedding):
    kind, has_documents = "doc2vec", True

    def inference(self) -> Inference:
        """It is kept until a user replaces the words' counts."""
        if not (kept := self._kept) or kept[0].counts is not self.words.counts:
            kept[:] = [Inference(self)]
        return kept[0]

    @cached_property
    def _kept(self) -> list[Inference]:
        return []


def _check(settings: Settings) -> None:
    check_window(settings)
    if Recipe.of(settings).n_slots * settings["vector_size"] > _MAX_CONCATENATED:
        raise SettingError(
            f"dm-concat needs (2 * window + 1) * vector_size <= {_MAX_CONCATENATED:,}"
        )


@declare(DocumentEmbedding, Command("doc2vec", "Train document vectors."), check=_check)
class Doc2Vec(WindowSettings, Model[DocumentEmbedding]):
    """A vector for each document, learned by predicting the document's words."""

    architecture: str = setting(
        "dbow",
        OneOf(("dbow", "dm", "dm-sum", "dm-concat")),
        "Predict from the document alone, or with the window: averaged, summed or side by side.",
    )
    alpha: float | None = ALPHA(
        None, help="The first learning rate.  [default: 0.025; for dm 0.05]"
    )
    train_words: bool = setting(False, yes_or_no, "With DBOW, also train skip-gram word vectors.")

    wv, dv, context_vectors, history = common.WV, common.DV, CONTEXTS, common.HISTORY
    drift = common.DRIFT

    def fit(
        self,
        source: Source,
        tags: Tags | None = None,
        *,
        callbacks: Callbacks = None,
        vectors: Vectors = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train as `Word2Vec.fit` does.

        `tags` has, for each document, a string or an integer or several of them. A tag's vector is
        trained on all the documents that have it. By default a document's tag is its number.
        """
        start = RunStart.of_vectors(self._checked(), vectors, freeze)
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        return self._train(WindowTrainer(start, DocumentTags(tags, KeyIndex([]))), source, options)

    def update(
        self,
        source: Source,
        add_words: bool = True,
        *,
        keep_neighbours: float | None = None,
        tags: Tags | None = None,
        callbacks: Callbacks = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Train on more documents, as `Word2Vec.update` does. New tags are added; by default, the
        documents are numbered on from the highest number so far."""
        start = RunStart.of_model(
            self._checked(), self._learned, add_words, freeze, keep_neighbours
        )
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        trainer = WindowTrainer(start, DocumentTags(tags, inner(self.dv).keys))
        if not trains_words(start.settings):
            warn_of_lost_edits(self._learned)
        return self._train(trainer, source, options)

    def transform(self, texts: Texts, *, epochs: int | None = None) -> Floats:
        """Infer a row for each text, in as many epochs as training took unless told otherwise.

        A text is a string or a list of tokens; one string stands for a list of one. Its vector
        depends only on the model and on its own words.
        """
        epochs = None if epochs is None else Whole(1, 2**31 - 1)("epochs", epochs)
        learned, n_threads = self._learned, thread_count(self.workers)
        ids, offsets = encoded(learned, texts, n_threads)
        return learned.inference().run(learned, ids, offsets, epochs, n_threads)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """The documents that are most like a text, with their cosines, best first."""
        return VectorSearch.of(self._learned, self.transform).one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """What `search` gives for each of a list of texts, or of a dict of them by their ids."""
        return VectorSearch.of(self._learned, self.transform).many(queries, topn)
