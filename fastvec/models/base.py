"""What every model shares: checked settings, one run at a time, saving, and a description."""

from abc import ABCMeta
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Generic, Self, TypeVar, cast

from fastvec._base.facade import inner, pickled_stably
from fastvec._base.machine import instruction_set, thread_count
from fastvec._base.settings import MAX_WORKERS, Whole, setting
from fastvec._base.types import PathName, Settings
from fastvec.engine.cluster import RayCluster
from fastvec.engine.learned import Learned
from fastvec.engine.run import RunOptions, run
from fastvec.engine.trainer import Trainer
from fastvec.errors import NotFittedError, SettingError
from fastvec.formats.native import write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import path_name
from fastvec.models.kind import all_kinds, kind_of

State = TypeVar("State", bound=Learned, covariant=True)


@pickled_stably
@dataclass(kw_only=True, eq=False, repr=False)
class Model(Generic[State], metaclass=ABCMeta):
    """A model's fields are its settings."""

    workers: int | None = setting(
        None, Whole(-1, MAX_WORKERS), "How many threads to use.  [default: all CPUs]"
    )

    def __post_init__(self) -> None:
        self._inner: State | None = None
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
        if cluster and trainer.settings.get("precision") == "int16":
            raise SettingError("a cluster trains in float32, so it cannot take precision='int16'")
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
        """Write the model to a file, which `fastvec.load` opens.

        Args:
            path: A name that ends in .fv keeps the whole model. Other endings keep what their
                format can hold: word vectors (.bin, .vec, .txt) or n-grams (.arpa).

        Raises:
            NotFittedError: If the model is not trained yet.
            FileError: If the file cannot be written.
        """
        name, learned = path_name(path), self._learned
        if (chosen := output_format(name, learned.formats, default="native")) == "native":
            write_native(name, learned.contents())
        else:
            learned.export(name, chosen, thread_count(self.workers))

    def __repr__(self) -> str:
        learned, defaults = self._inner, kind_of(self).defaults
        settings = learned.settings if learned else vars(self)
        differs = (name for name, usual in defaults.items() if settings.get(name, usual) != usual)
        changed = ", ".join(f"{name}={settings[name]!r}" for name in differs)
        state = f"{learned.facts()['keys']:,} {learned.keys_are}" if learned else "not trained"
        return f"<{type(self).__name__}({changed}), {state}>"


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
