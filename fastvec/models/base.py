"""What every model shares: checked settings, history, callbacks and saving."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import NotFittedError, SettingError
from fastvec.formats.native import NativeFile, blaming, write_native
from fastvec.formats.output import output_format
from fastvec.formats.streams import PathName, path_name
from fastvec.settings import checked_settings
from fastvec.training.driver import Epoch
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.search import Floats

Callback: TypeAlias = Callable[[Any, Epoch], object]


@dataclasses.dataclass(frozen=True)
class Fitted:
    """All that a fit leaves behind. A model swaps the whole of it at once."""

    settings: dict[str, Any]  # as they were for the fit, whatever the model's are now
    history: list[Epoch]
    wv: KeyedVectors
    matrices: dict[str, Floats]  # the weights other than the word vectors


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class Model(ABC):
    """A model's fields are its settings."""

    _kind: ClassVar[str]

    def __post_init__(self) -> None:
        self._fitted: Fitted | None = None
        self._check_settings()

    def _check_settings(self) -> None:
        for name, value in checked_settings(self).items():
            setattr(self, name, value)

    @property
    def _learned(self) -> Fitted:
        if self._fitted is None:
            raise NotFittedError(f"this {type(self).__name__} is not trained yet; call fit() first")
        return self._fitted

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors."""
        return self._learned.wv

    @property
    def history(self) -> list[Epoch]:
        """The mean loss, speed and time of each epoch."""
        return self._fitted.history if self._fitted else []

    def _call_back(self, callbacks: list[Callback], snapshot: Fitted) -> bool:
        """Show the callbacks the model as it stands; return whether one asks to stop."""
        before, self._fitted = self._fitted, snapshot
        try:
            answers = [callback(self, snapshot.history[-1]) for callback in callbacks]
        finally:
            self._fitted = before
        return any(answer is True or answer is np.True_ for answer in answers)

    def save(self, path: PathName) -> None:
        """Write the whole model (.fv); or, to a name that ends .bin, .vec or .txt, its vectors."""
        name, fitted = path_name(path), self._learned
        if output_format(name, default="native") != "native":
            fitted.wv.save(name)
            return
        history = [
            dataclasses.asdict(epoch) | {"loss": None if math.isnan(epoch.loss) else epoch.loss}
            for epoch in fitted.history
        ]
        description = fitted.wv._description() | {"settings": fitted.settings, "history": history}
        write_native(name, self._kind, description, fitted.wv._tensors() | fitted.matrices)

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        wv = KeyedVectors._from_native(file, splitter)
        with blaming(file.name):
            model = cls(**file.description["settings"])
            history = [
                Epoch(**entry | {"loss": math.nan if entry["loss"] is None else entry["loss"]})
                for entry in file.description["history"]
            ]
        matrices = {
            name: file.tensor(name, np.float32, *shape)
            for name, shape in model._matrix_shapes(len(wv)).items()
        }
        model._fitted = Fitted(checked_settings(model), history, wv, matrices)
        return model

    @abstractmethod
    def _matrix_shapes(self, n_words: int) -> dict[str, tuple[int, int]]:
        """The shapes of the weights other than the word vectors."""

    def __repr__(self) -> str:
        changed = ", ".join(
            f"{field.name}={getattr(self, field.name)!r}"
            for field in dataclasses.fields(self)
            if getattr(self, field.name) != field.default
        )
        state = f"{len(self.wv):,} words" if self._fitted else "not trained"
        return f"<{type(self).__name__}({changed}), {state}>"


def checked_callbacks(callbacks: Callback | Iterable[Callback] | None) -> list[Callback]:
    listed = (
        list(callbacks) if isinstance(callbacks, Iterable) else [callbacks] if callbacks else []
    )
    if not all(map(callable, listed)):
        raise SettingError("callbacks must be functions that take the model and the epoch")
    return listed
