"""word2vec on baskets and histories (Barkan and Koenigstein 2016), as a recommender."""

from collections.abc import Iterable
from functools import partial
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from fastvec._base.matches import Recommendations
from fastvec._base.settings import SIDE, OneOf, Positive, Real, Whole, yes_or_no
from fastvec._base.types import PathName, Text, Token
from fastvec.engine.cluster import RayCluster
from fastvec.engine.run import CHECKPOINT_EVERY, Callbacks
from fastvec.engine.warm_start import Freeze
from fastvec.models import common
from fastvec.models.items.recommending import best_items, excluded_rows, rows_of_histories, taste
from fastvec.models.items.trainer import ItemEmbedding, ItemTrainer
from fastvec.models.kind import Command, declare
from fastvec.models.window.settings import check_window, like_word2vec
from fastvec.models.window.word2vec import Word2Vec
from fastvec.text.corpus import Source

_for_items = partial(like_word2vec, "an item")


@declare(
    ItemEmbedding,
    Command("item2vec", "Train product vectors, to recommend with.", is_compared=True),
    check=check_window,
)
class Item2Vec(Word2Vec):
    """A recommender that learns item vectors from baskets, or from people's histories.

    It learns to predict each item from the others in its document, which is one basket or history.
    Call `fit` with a corpus from `Corpus.from_events`, or with lists of items, and then call
    `recommend`. It is `Word2Vec` with defaults that suit items, but it cannot train on a cluster.

    Example:
        >>> corpus = fastvec.Corpus.from_events(
        ...     "orders.csv", group="customer", item="item", order="time"
        ... )
        >>> model = fastvec.Item2Vec().fit(corpus)
        >>> (suggestions,) = model.recommend([["violin", "cup"]], topn=3)
        >>> len(suggestions)
        3
    """

    _trainer = ItemTrainer

    min_count: int = _for_items("min_count", 5)
    max_vocab: int | None = _for_items("max_vocab", None)
    # Predicting from the mean of many items is just what `recommend` then does.
    architecture: str = _for_items("architecture", "cbow")
    loss: str = _for_items(
        "loss",
        "negative",
        check=OneOf(("negative",)),
        help="Only negative sampling trains the output vectors that recommending needs.",
    )
    vector_size: int = common.VECTOR_SIZE(128)
    window: int | str = _for_items("window", 300)
    side: str = _for_items(
        "side",
        "auto",
        check=OneOf(("auto", *SIDE.choices)),
        help="Predict an item from the earlier items (left), the later ones (right), or both. "
        "auto chooses left for histories with times, and otherwise both.",
    )
    shrink_windows: bool = _for_items("shrink_windows", True)
    # Thinning out popular items, or drawing them as noise, hides that they are popular.
    sample: float = _for_items("sample", 0.0)
    ns_exponent: float = _for_items("ns_exponent", 0.0)
    negative: int = _for_items("negative", 15)
    # Every row of a wide window gets the whole step, and so can outgrow int16.
    precision: str = common.PRECISION("float32")

    def update(
        self,
        source: Source,
        add_words: bool = True,
        *,
        keep_neighbours: float | None = 0.9,
        callbacks: Callbacks = None,
        freeze: Freeze = False,
        checkpoint: PathName | None = None,
        checkpoint_every: float | str = CHECKPOINT_EVERY,
        resume: bool = False,
        cluster: RayCluster | None = None,
    ) -> Self:
        """Learn from new events, while the old items keep most of their nearest neighbours.

        Args:
            source: The new events alone, as a `Corpus` or anything that `Corpus` takes.
            add_words: Give new items vectors, once they have occurred `min_count` times in these
                events and the earlier ones.
            keep_neighbours: Move the old items only so far that they keep this share of their ten
                nearest old items, on average. `drift` then reports how far they moved. None lets
                them move freely.
            callbacks: As in `fit`.
            freeze: Items whose vectors stay as they are; True for all the old ones.
            checkpoint: As in `fit`.
            checkpoint_every: As in `fit`.
            resume: As in `fit`.
            cluster: Must be None, since this model does not train on a cluster.

        Returns:
            The model itself.

        Raises:
            NotFittedError: If the model is not trained yet.
        """
        return super().update(
            source,
            add_words,
            keep_neighbours=keep_neighbours,
            callbacks=callbacks,
            freeze=freeze,
            checkpoint=checkpoint,
            checkpoint_every=checkpoint_every,
            resume=resume,
            cluster=cluster,
        )

    def recommend(
        self,
        histories: Iterable[Text],
        topn: int = 10,
        *,
        among: Iterable[Token] | ArrayLike | None = None,
        exclude: Iterable[Token] | Iterable[Iterable[Token]] | None = None,
        include_seen: bool = False,
        half_life: float | None = 30,
        popularity: float | None = None,
    ) -> Recommendations:
        """Suggest the items that are likeliest to come next in each history.

        Args:
            histories: Lists of items, each with the oldest first, or a `Corpus`. They need not have
                been in the training data. Unknown items are ignored, and a history with no known
                item gets the most popular ones.
            topn: The most items to suggest for each history.
            among: The only items to suggest, such as those in stock. It may also be True or False
                for each row of `wv`.
            exclude: Items never to suggest, or a list of such items for each history.
            include_seen: Whether a history's own items may be suggested, as for groceries.
            half_life: An item counts half as much once this many others have come after it. With
                None, all count alike.
            popularity: Raise this to favour best-sellers, or lower it, even below zero, to favour
                rare items. By default it is 0.2 if the model's `side` is "left", and otherwise 0.5.

        Returns:
            For each history, a list of pairs of an item and its score, best first. The scores rank
            the items of one history, and are not probabilities. `to_frame` gives one table of all.

        Raises:
            NotFittedError: If the model is not trained yet.
            SettingError: If `histories` is not a list of histories, or `exclude` has a different
                number of lists.
        """
        learned, topn = cast(ItemEmbedding, self._learned), Whole(0)("topn", topn)
        half_life = None if half_life is None else Positive()("half_life", half_life)
        if popularity is None:
            popularity = 0.2 if learned.settings["side"] == "left" else 0.5
        popularity, items = Real(-100, 100)("popularity", popularity), learned.words
        seen = rows_of_histories(items, histories)
        never, barred = excluded_rows(items, exclude, len(seen))
        if not yes_or_no("include_seen", include_seen):
            barred = list(map(np.append, barred, seen))
        offered = None if among is None else items.rows_among(among, len(items.keys))
        tastes = np.array([taste(items, rows, half_life) for rows in seen], np.float32)
        answers = best_items(learned, tastes, offered, never, barred, topn, popularity)
        return Recommendations.of(answers)
