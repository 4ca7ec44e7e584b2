"""The settings that the window models share, and what follows from them."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Self, TypeVar

from fastvec._base.settings import OneOf, Positive, Radius, Real, Whole, setting, yes_or_no
from fastvec._base.types import Settings
from fastvec.errors import SettingError
from fastvec.models import common

# For each architecture: how a centre's input rows are combined, and the default learning rate.
ARCHITECTURES = {
    "skipgram": ("separate", 0.05),
    "cbow": ("average", 0.05),
    "cbow-sum": ("sum", 0.05),
    "dbow": ("separate", 0.025),
    "dm": ("average", 0.05),
    "dm-sum": ("sum", 0.025),
    "dm-concat": ("concatenate", 0.025),
}
_MIN_ALPHA = 1e-4

T = TypeVar("T")

SAMPLE_SHARE = partial(
    setting,
    check=Real(0, 1),
    help="Randomly skip some uses of words that make up more than about this share of the text. "
    "Lower is faster, and 0 skips none.",
)
NS_EXPONENT = partial(
    setting,
    check=Real(-100, 100),
    help="Negative samples are drawn in proportion to their count to this power.",
)
ALPHA = partial(setting, check=Positive(), help="The learning rate at the start.", optional=True)


@dataclass(kw_only=True, eq=False, repr=False)
class WindowSettings:
    min_count: int = common.MIN_COUNT(5)
    max_vocab: int | None = common.MAX_VOCAB(None)
    seed: int = common.RANDOM_SEED(1)
    epochs: int = common.EPOCHS(10)
    vector_size: int = common.VECTOR_SIZE(100)
    architecture: str = setting(
        "skipgram",
        OneOf(("skipgram", "cbow", "cbow-sum")),
        "Predict a word from each neighbour in turn (skipgram), or from the neighbours' mean "
        "(cbow) or sum (cbow-sum).",
    )
    loss: str = setting(
        "negative",
        OneOf(("negative", "hierarchical", "both")),
        "Train by negative sampling, by hierarchical softmax, or by both.",
    )
    window: int | str = common.WINDOW(5, Radius(0, 10**9))
    side: str = common.WINDOW_SIDE("both")
    shrink_windows: bool = setting(
        True,
        yes_or_no,
        "Give each word a random window, up to the full one, so that near neighbours count more.",
    )
    sample: float = SAMPLE_SHARE(1e-3)
    negative: int = setting(
        5,
        Whole(0, 10_000),
        "How many random words (negative samples) each right answer is contrasted with.",
    )
    ns_exponent: float = NS_EXPONENT(0.75)
    alpha: float | None = ALPHA(ARCHITECTURES["skipgram"][1])
    min_alpha: float | None = setting(
        None,
        Real(0),
        "The learning rate at the end, which it falls to in a straight line.  "
        f"[default: {_MIN_ALPHA}, at most alpha]",
    )
    deterministic: bool = setting(
        False,
        yes_or_no,
        "Make runs with the same seed and workers give identical vectors. This is much slower.",
    )
    precision: str = common.PRECISION("auto")


def like_word2vec(a_key: str, name: str, default: T, **changes: Any) -> T:
    """One of those settings, for a model whose help speaks of `a_key`, such as "an item"."""
    usual = next(each.metadata for each in fields(WindowSettings) if each.name == name)
    help = usual["help"].replace("a word", a_key).replace(" word", f" {a_key.split()[-1]}")
    return setting(default, **{**usual, "help": help, **changes})


@dataclass(frozen=True)
class Recipe:
    """The settings that shape training, under their own names, with every default worked out."""

    combination: str
    hierarchical: bool
    window: int  # 0 if words are not inputs
    negative: int  # 0 without negative sampling
    alpha: float
    min_alpha: float
    vector_size: int
    side: str
    shrink_windows: bool
    sample: float
    ns_exponent: float
    epochs: int
    seed: int

    @classmethod
    def of(cls, given: Settings) -> Self:
        combination, usual_alpha = ARCHITECTURES[given["architecture"]]
        alpha, min_alpha = given["alpha"] or usual_alpha, given["min_alpha"]
        worked_out = {
            "combination": combination,
            "hierarchical": given["loss"] != "negative",
            "window": given["window"] * trains_words(given),
            "negative": given["negative"] * (given["loss"] != "hierarchical"),
            "alpha": alpha,
            "min_alpha": min(alpha, _MIN_ALPHA) if min_alpha is None else min_alpha,
        }
        return cls(**{each.name: (given | worked_out)[each.name] for each in fields(cls)})

    @property
    def pools(self) -> bool:
        """Whether a window's rows make one input of a row's width."""
        return self.combination in ("average", "sum")

    @property
    def n_slots(self) -> int:
        """How many input rows an output row is as wide as."""
        return 2 * self.window + 1 if self.combination == "concatenate" else 1


def trains_words(settings: Settings) -> bool:
    return bool(settings["architecture"] != "dbow" or settings["train_words"])


def check_window(settings: Settings) -> None:
    if settings["window"] == 0 and trains_words(settings):
        raise SettingError("window must be at least 1, not 0")
    if settings["negative"] == 0 and settings["loss"] != "hierarchical":
        raise SettingError("negative must be at least 1, unless loss is 'hierarchical'")
    if (recipe := Recipe.of(settings)).min_alpha > recipe.alpha:
        raise SettingError(
            f"min_alpha ({recipe.min_alpha}) must not be above alpha ({recipe.alpha})"
        )
    if recipe.combination == "sum" and settings.get("precision") == "int16":
        raise SettingError(f"the sums of {settings['architecture']} do not fit precision='int16'")
