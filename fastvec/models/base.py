"""What every model shares: checked settings, saving, and a description of itself."""

import dataclasses
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from numpy.typing import NDArray

from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import NotFittedError
from fastvec.formats.native import NativeFile, write_native
from fastvec.formats.output import Format, output_format
from fastvec.formats.streams import PathName, path_name
from fastvec.isa import instruction_set
from fastvec.settings import MAX_WORKERS, Whole, checked_settings, setting, thread_count


class Learned(Protocol):
    """All that a fit leaves behind. A model swaps the whole of it at once."""

    @property
    def settings(self) -> dict[str, Any]:
        """As they were for the fit, whatever the model's are now."""

    def description(self) -> dict[str, Any]:
        """For the native file, with the tensors."""

    def tensors(self) -> dict[str, NDArray[Any]]: ...

    def facts(self) -> dict[str, Any]:
        """Sizes, for `fastvec info`. "keys" is the number of words."""


State = TypeVar("State", bound=Learned)


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC, Generic[State]):
    """A model's fields are its settings."""

    _kind: ClassVar[str]
    _formats: ClassVar[tuple[Format, ...]] = ("native",)
    _keys_are: ClassVar[str] = "words"

    workers: int | None = setting(None, Whole(-1, MAX_WORKERS), "Threads.  [default: all CPUs]")

    def __post_init__(self) -> None:
        self._fitted: State | None = None
        self._check_settings()

    def _check_settings(self) -> None:
        for name, value in checked_settings(self).items():
            setattr(self, name, value)
        thread_count(self.workers)

    def _check_run(self) -> dict[str, Any]:
        """Check all that can be checked before any reading, and return the settings."""
        self._check_settings()
        instruction_set()
        return checked_settings(self)

    @property
    def _n_threads(self) -> int:
        return thread_count(self.workers)

    @property
    def _learned(self) -> State:
        if self._fitted is None:
            raise NotFittedError(f"this {type(self).__name__} is not trained yet; call fit() first")
        return self._fitted

    def save(self, path: PathName) -> None:
        """Write the whole model (.fv); or what another format can hold, if the name asks for it:
        word vectors (.bin, .vec, .txt) or n-grams (.arpa)."""
        name, learned = path_name(path), self._learned
        if (chosen := output_format(name, self._formats, default="native")) == "native":
            write_native(name, self._kind, self._description(), learned.tensors())
        else:
            self._export(name, chosen)

    def _export(self, name: str, chosen: Format) -> None:
        """Write one of the other `_formats`."""
        raise NotImplementedError

    @classmethod
    @abstractmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self: ...

    def _description(self) -> dict[str, Any]:
        return self._learned.description() | {"settings": self._learned.settings}

    def _facts(self) -> dict[str, Any]:
        return {"kind": self._kind} | self._description() | self._learned.facts()

    def __repr__(self) -> str:
        settings = self._fitted.settings if self._fitted else vars(self)
        changed = ", ".join(
            f"{field.name}={settings[field.name]!r}"
            for field in dataclasses.fields(self)
            if settings.get(field.name, field.default) != field.default
        )
        state = (
            f"{self._fitted.facts()['keys']:,} {self._keys_are}" if self._fitted else "not trained"
        )
        return f"<{type(self).__name__}({changed}), {state}>"


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class CorpusModel(Model[State]):
    """A model that takes its words from a corpus."""

    min_count: int = setting(5, Whole(0), "Leave out words that occur less often.")
    max_vocab: int | None = setting(None, Whole(1), "Keep only so many of the most frequent words.")
