"""word2vec on baskets and histories (Barkan and Koenigstein 2016), as a recommender."""

from collections.abc import Iterable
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


@declare(
    ItemEmbedding,
    Command("item2vec", "Train product vectors, to recommend with.", is_compared=True),
    check=check_window,
)
class Item2Vec(Word2Vec):
    """Item vectors learned by predicting each item from the others of its basket or history.

    Example:
        corpus = Corpus.from_events("orders.csv", group="customer", item="item", order="time")
        Item2Vec().fit(corpus).recommend([["tea", "milk"]], topn=5)
    """

    _trainer = ItemTrainer

    # Predicting from the mean of many items is just what `recommend` then does.
    architecture: str = like_word2vec("architecture", "cbow")
    loss: str = like_word2vec(
        "loss", "negative", check=OneOf(("negative",)), help="Recommending needs output vectors."
    )
    vector_size: int = common.VECTOR_SIZE(128)
    window: int | str = like_word2vec("window", 300)
    side: str = like_word2vec(
        "side",
        "auto",
        check=OneOf(("auto", *SIDE.choices)),
        help="Which neighbours predict an item; auto is left for histories with times, else both.",
    )
    # Thinning out popular items, or drawing them as noise, hides that they are popular.
    sample: float = like_word2vec("sample", 0.0)
    ns_exponent: float = like_word2vec("ns_exponent", 0.0)
    negative: int = like_word2vec("negative", 15)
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
        """Learn from new events, as `Word2Vec.update` does, but keep the old vectors usable."""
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
        """For each history, the items that are likeliest to come next, with their scores.

        Args:
            histories: Lists of items, the oldest first, or a `Corpus`. Unknown items are passed
                over, and a history with no others gets the most popular items.
            among: The only items to suggest, or True or False for each row of `wv`.
            exclude: Items never to suggest, or a list of those for each history.
            include_seen: Whether a history's own items may be suggested.
            half_life: An item counts half after so many later ones. With None all count alike.
            popularity: Each score gains this times the logarithm of its item's count. By default
                it is 0.2 for a model that was trained with side="left", and otherwise 0.5.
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
