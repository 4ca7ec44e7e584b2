"""Settings and results that many models have. Each model gives a setting its default."""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, NoReturn, TypeVar, cast

from fastvec._base.facade import inner
from fastvec._base.settings import SEED, SIDE, OneOf, Whole, setting
from fastvec.engine.drift import Drift
from fastvec.engine.history import History
from fastvec.models.base import Model, learned_by
from fastvec.vectors.keyed_vectors import KeyedVectors

T = TypeVar("T")

MIN_COUNT = partial(
    setting, check=Whole(0), help="Leave out words that occur fewer times than this."
)
MAX_VOCAB = partial(
    setting, check=Whole(1), help="Keep only this many words, the most frequent.", optional=True
)
MIN_DOCUMENTS = partial(
    setting, check=Whole(0), help="Leave out words that are in fewer documents than this."
)
RANDOM_SEED = partial(setting, check=SEED, help="The seed for every random choice.")
EPOCHS = partial(
    setting, check=Whole(1, 2**31 - 1), help="How many passes to make over the corpus."
)
VECTOR_SIZE = partial(setting, check=Whole(1, 100_000), help="How many numbers a vector has.")
WINDOW = partial(
    setting,
    help='How many words on each side count as neighbours, or "all" for the whole document.',
)
WINDOW_SIDE = partial(setting, check=SIDE, help="Which side of a word its neighbours are on.")
PRECISIONS = "auto", "float32", "int16"
PRECISION = partial(
    setting,
    check=OneOf(PRECISIONS),
    help="How the weights are stored during training. int16 is usually faster, and auto chooses "
    "it where it scores as well. The results are float32 either way.",
)


class Shown(Generic[T]):
    """A result that many models show, as a read-only attribute."""

    def __init__(self, get: Callable[[Any], T], doc: str) -> None:
        self._get, self.__doc__ = get, doc

    def __get__(self, model: Model[Any] | None, owner: object = None) -> T:
        return cast(T, self) if model is None else self._get(model)

    def __set__(self, model: object, value: NoReturn) -> None:
        raise AttributeError("a model's results cannot be replaced")


def _history(model: Model[Any]) -> History:
    """Runs, files and adapters leave a plain list, which is replaced when it is first asked for."""
    if not hasattr(learned := inner(model), "history"):
        return History()
    if not isinstance(history := vars(learned)["history"], History):
        vars(learned)["history"] = history = History(history)
    return history


WV = Shown[KeyedVectors](
    lambda model: learned_by(model).wv,
    "The vectors of the words, items or nodes, as `KeyedVectors` to query or save.",
)
DV = Shown[KeyedVectors](
    lambda model: learned_by(model).dv,
    "The document vectors, as `KeyedVectors` whose keys are the documents' numbers or tags.",
)
DRIFT = Shown[Drift | None](
    lambda model: learned_by(model).drift,
    "A `Drift` that says how far an update with `keep_neighbours` moved the words, or else None.",
)
HISTORY = Shown[History](
    _history, "A list with an `Epoch` for each epoch: its loss, speed and time. It has `to_frame`."
)
