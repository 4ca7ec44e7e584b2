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
    """A vector for each document, learned by predicting the document's words.

    After `fit`, `dv` has the vectors of the training documents, and `transform` makes vectors for
    new ones. A corpus of only a few thousand short texts needs more `epochs`, such as 40.

    Example:
        >>> texts = ["the market fell", "a late goal wins the cup", "the stock fell"]
        >>> model = fastvec.Doc2Vec(vector_size=20, min_count=1, sample=0, epochs=40)
        >>> model = model.fit(texts, tags=["monday", "tuesday", "friday"])
        >>> model.search("a late goal", topn=1)
        [('tuesday', ...)]
        >>> model.transform(["the cup", "the stock market"]).shape
        (2, 20)
    """

    architecture: str = setting(
        "dbow",
        OneOf(("dbow", "dm", "dm-sum", "dm-concat")),
        "Predict a word from the document alone (dbow), or from the document and the word's "
        "neighbours, which are averaged (dm), added (dm-sum) or put side by side (dm-concat).",
    )
    alpha: float | None = ALPHA(
        None, help="The learning rate at the start.  [default: 0.025, or 0.05 for dm]"
    )
    train_words: bool = setting(
        False,
        yes_or_no,
        "With dbow, also train word vectors by skip-gram. The others always train them.",
    )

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
        """Train from scratch. If that fails or is interrupted, the model stays as it was.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            tags: For each document, the string or integer that is its key in `dv`, or several.
                A tag's vector is trained on all the documents that have it. By default a
                document's tag is its number.
            callbacks: As in `Word2Vec.fit`.
            vectors: `KeyedVectors`, or a file of them, for the corpus's words to start from.
            freeze: Words whose starting vectors must not change, or True for all that have one.
            checkpoint: A file in which the run is saved as it goes, and on Ctrl-C or SIGTERM.
            checkpoint_every: Seconds, or a text such as "30s", "10min", "2h" or "1 epoch".
            resume: Whether to go on from the checkpoint, with the same corpus and settings.
            cluster: Must be None. Only `Word2Vec` and `FastText` train on a cluster.

        Returns:
            The model itself.

        Raises:
            CorpusError: If no word occurs `min_count` times.
            DivergenceError: If the learning rate is so high that training breaks down.
            SettingError: If the tags and the documents differ in number.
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
        """Go on training with more documents, as `Word2Vec.update` does.

        Args:
            source: A `Corpus`, or anything that `Corpus` takes.
            add_words: Whether new words get vectors, once they have occurred `min_count` times.
            keep_neighbours: As in `Word2Vec.update`.
            tags: As in `fit`. New tags are added to `dv`. By default the documents are numbered
                on from the highest number so far.
            callbacks: As in `fit`.
            freeze: Words whose vectors must not change, or True for all the old words.
            checkpoint: As in `fit`.
            checkpoint_every: As in `fit`.
            resume: As in `fit`.
            cluster: As in `fit`.

        Returns:
            The model itself.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        start = RunStart.of_model(
            self._checked(), self._learned, add_words, freeze, keep_neighbours
        )
        options = RunOptions(callbacks, checkpoint, checkpoint_every, resume, cluster)
        trainer = WindowTrainer(start, DocumentTags(tags, inner(self.dv).keys))
        if not trains_words(start.settings):
            warn_of_lost_edits(self._learned)
        return self._train(trainer, source, options)

    def transform(self, texts: Texts, *, epochs: int | None = None) -> Floats:
        """Make a vector for each of some texts, without changing the model.

        Each vector is found by a short training run. It depends only on the model and on its own
        text, so the same text always gets the same vector.

        Args:
            texts: A list of texts, each a string or a list of tokens. One string stands for a
                list of one.
            epochs: How many passes to make over each text. The default is as many as in training.

        Returns:
            An array with a row for each text. A text with no known word gets zeros, and a warning.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        epochs = None if epochs is None else Whole(1, 2**31 - 1)("epochs", epochs)
        learned, n_threads = self._learned, thread_count(self.workers)
        ids, offsets = encoded(learned, texts, n_threads)
        return learned.inference().run(learned, ids, offsets, epochs, n_threads)

    def search(self, query: Text, topn: int = 10) -> Matches:
        """Find the training documents that are most like a text.

        Args:
            query: A text, which is tokenised as the documents were, or a list of tokens.
            topn: The most documents to return.

        Returns:
            Pairs of a tag and its cosine with the query, best first. A document that has no known
            word is never found. If the query has none, the list is empty and there is a warning.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        return VectorSearch.of(self._learned, self.transform).one(query, topn)

    def search_many(self, queries: Queries, topn: int = 10) -> MatchLists:
        """Search for many queries at once, on the model's threads.

        Args:
            queries: A list of texts, or a dict of them by their ids.
            topn: The most documents to return for each.

        Returns:
            What `search` gives for each query, in their order.
        """
        return VectorSearch.of(self._learned, self.transform).many(queries, topn)
