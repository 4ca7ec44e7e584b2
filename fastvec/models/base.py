"""What every model shares: checked settings, one run at a time, saving, and a description."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Generic, NoReturn, Self, TypeVar, cast

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.isa import instruction_set
from fastvec._base.settings import MAX_WORKERS, SEED, Whole, setting, thread_count
from fastvec._base.types import PathName, Settings
from fastvec.engine.cluster import RayCluster
from fastvec.engine.history import Epoch
from fastvec.engine.learned import Learned
from fastvec.engine.run import RunOptions, run
from fastvec.engine.trainer import Trainer
from fastvec.errors import NotFittedError, SettingError
from fastvec.formats.native import write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import path_name
from fastvec.models.kind import all_kinds, kind_of
from fastvec.vectors.keyed_vectors import KeyedVectors

State = TypeVar("State", bound=Learned, covariant=True)
T = TypeVar("T")

# Settings that many models have. Each model gives the default.
MIN_COUNT = partial(setting, check=Whole(0), help="Leave out words that occur less often.")
MAX_VOCAB = partial(
    setting, check=Whole(1), help="Keep only so many of the most frequent words.", optional=True
)
MIN_DOCUMENTS = partial(
    setting, check=Whole(0), help="Leave out words that are in fewer documents."
)
RANDOM_SEED = partial(setting, check=SEED, help="Seed of every random choice.")
EPOCHS = partial(setting, check=Whole(1, 2**31 - 1), help="Passes over the corpus.")
VECTOR_SIZE = partial(setting, check=Whole(1, 100_000), help="Numbers in a vector.")


@pickled_stably
@dataclass(kw_only=True, eq=False, repr=False)
class Model(Generic[State]):
    """A model's fields are its settings."""

    workers: int | None = setting(None, Whole(-1, MAX_WORKERS), "Threads.  [default: all CPUs]")

    _inner = cast("State | None", None)

    def __post_init__(self) -> None:
        settings_of(self)

    @property
    def _learned(self) -> State:
        return learned_by(self)

    def _checked(self) -> Settings:
        """Check all that can be checked before any reading."""
        instruction_set()
        return settings_of(self)

    def _train(self, trainer: Trainer, source: Any, options: RunOptions) -> Self:
        kind, cluster = kind_of(self), options.cluster
        if not isinstance(cluster, RayCluster | None):
            raise SettingError(f"cluster must be a RayCluster, not {cluster!r:.50}")
        if cluster and not kind.trains_on_cluster:
            able = (each.model.__name__ for each in all_kinds() if each.trains_on_cluster)
            raise SettingError(f"only {' and '.join(able)} can train on a cluster")
        if cluster and trainer.settings.get("deterministic") and self.workers != 1:
            raise SettingError("on a cluster, deterministic=True needs workers=1")
        self._inner = run(trainer, source, cast(Any, kind.learned), options, self._showing)
        return self

    @contextmanager
    def _showing(self, learned: Any) -> Iterator[Self]:
        """For a callback. If the run then fails, the model is as it was."""
        before, self._inner = self._inner, learned
        try:
            yield self
        finally:
            self._inner = before

    def save(self, path: PathName) -> None:
        """Write the whole model (.fv); or what another format can hold, if the name asks for it:
        word vectors (.bin, .vec, .txt) or n-grams (.arpa)."""
        name, learned = path_name(path), self._learned
        if (chosen := output_format(name, learned.formats, default="native")) == "native":
            write_native(name, learned.contents())
        else:
            learned.export(name, chosen, thread_count(self.workers))

    def __repr__(self) -> str:
        learned, defaults = self._inner, kind_of(self).defaults
        settings = learned.settings if learned else vars(self)
        changed = (
            f"{n}={settings[n]!r}" for n, each in defaults.items() if settings.get(n, each) != each
        )
        state = f"{learned.facts()['keys']:,} {learned.keys_are}" if learned else "not trained"
        return f"<{type(self).__name__}({', '.join(changed)}), {state}>"


def learned_by(model: Model[State]) -> State:
    if (learned := inner(model)) is None:
        raise NotFittedError(f"this {type(model).__name__} is not trained yet; call fit() first")
    return learned


def settings_of(model: Model[Any]) -> Settings:
    """Check them, and give each its plain form on the model too."""
    settings = {}
    for each in fields(model):
        value = getattr(model, each.name)
        if value is not None or not each.metadata["optional"]:
            setattr(model, each.name, value := each.metadata["check"](each.name, value))
        settings[each.name] = value
    thread_count(model.workers)
    if check := kind_of(model).check:
        check(settings)
    return settings


class Shown(Generic[T]):
    """A result that many models show, as a read-only attribute."""

    def __init__(self, get: Callable[[Any], T], doc: str) -> None:
        self._get, self.__doc__ = get, doc

    def __get__(self, model: Model[Any] | None, owner: object = None) -> T:
        return cast(T, self) if model is None else self._get(model)

    def __set__(self, model: object, value: NoReturn) -> None:
        raise AttributeError("a model's results cannot be replaced")


WORDS = Shown[KeyedVectors](lambda model: learned_by(model).wv, "The word vectors.")
DOCUMENTS = Shown[KeyedVectors](
    lambda model: learned_by(model).dv, "The documents' vectors, by number or tag."
)
HISTORY = Shown[list[Epoch]](
    lambda model: inner(model).history if inner(model) else [],
    "The mean loss, speed and time of each epoch.",
)
