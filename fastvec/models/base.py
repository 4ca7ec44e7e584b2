"""What every model shares: checked settings, history, callbacks and saving."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import NotFittedError, SettingError, warn
from fastvec.formats.native import NativeFile, blaming, write_native
from fastvec.formats.output import Format, output_format
from fastvec.formats.streams import PathName, path_name
from fastvec.settings import MAX_WORKERS, Whole, checked_settings, setting, thread_count
from fastvec.training.driver import Epoch, Task, run_epochs
from fastvec.training.isa import instruction_set
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import native_vectors
from fastvec.vectors.search import Floats

Callback: TypeAlias = Callable[[Any, Epoch], object]
Callbacks: TypeAlias = Callback | Iterable[Callback] | None
# Takes the word and document vectors out of a task's weights, and leaves the rest.
Unpack: TypeAlias = Callable[[dict[str, Floats]], tuple[KeyedVectors, KeyedVectors | None]]

_DOCUMENTS = "documents."


@dataclasses.dataclass(frozen=True)
class Fitted:
    """All that a fit leaves behind. A model swaps the whole of it at once."""

    settings: dict[str, Any]  # as they were for the fit, whatever the model's are now
    history: list[Epoch]
    wv: KeyedVectors
    matrices: dict[str, Floats]  # the weights other than the word vectors
    dv: KeyedVectors | None = None
    cache: dict[str, Any] = dataclasses.field(default_factory=dict)  # made from the above on demand

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": {}}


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

    def save(self, path: PathName) -> None:
        """Write the whole model (.fv); or, to a name that ends .bin, .vec or .txt, its vectors."""
        name, fitted = path_name(path), self._learned
        if (chosen := output_format(name, default="native")) != "native":
            self._export(name, chosen)
            return
        tensors = fitted.wv._tensors() | fitted.matrices
        if fitted.dv is not None:
            tensors |= {_DOCUMENTS + key: tensor for key, tensor in fitted.dv._tensors().items()}
        write_native(name, self._kind, self._description(), tensors)

    def _description(self) -> dict[str, Any]:
        history = [
            dataclasses.asdict(epoch) | {"loss": None if math.isnan(epoch.loss) else epoch.loss}
            for epoch in self.history
        ]
        return self.wv._description() | {"settings": self._learned.settings, "history": history}

    def _facts(self) -> dict[str, Any]:
        """For `fastvec info`."""
        dv = self._learned.dv
        documents = {} if dv is None else {"documents": len(dv)}
        return self.wv._facts() | {"kind": self._kind} | documents | self._description()

    def _export(self, name: str, chosen: Format) -> None:
        if self._learned.dv is not None:
            warn(f"{name} will hold only the word vectors; a .fv file keeps the documents' too")
        self.wv.save(name)

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        wv, documents = native_vectors(file, splitter), file.section(_DOCUMENTS)
        dv = KeyedVectors._from_native(documents, splitter) if documents.tensors else None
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
        model._fitted = Fitted(checked_settings(model), history, wv, matrices, dv)
        return model

    @abstractmethod
    def _matrix_shapes(self, n_words: int) -> dict[str, tuple[int, int]]:
        """The shapes of the weights other than the word vectors."""

    def __repr__(self) -> str:
        settings = self._fitted.settings if self._fitted else vars(self)
        changed = ", ".join(
            f"{field.name}={settings[field.name]!r}"
            for field in dataclasses.fields(self)
            if settings[field.name] != field.default
        )
        state = f"{len(self.wv):,} words" if self._fitted else "not trained"
        return f"<{type(self).__name__}({changed}), {state}>"


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class EmbeddingModel(Model):
    """A model that native kernels train in epochs.

    With `workers=1`, one seed gives the same bits every time on one instruction set.
    """

    vector_size: int = setting(100, Whole(1, 100_000), "Numbers in a vector.")
    min_count: int = setting(5, Whole(0), "Leave out words that occur less often.")
    max_vocab: int | None = setting(None, Whole(1), "Keep only so many of the most frequent words.")
    epochs: int = setting(5, Whole(1, 2**31 - 1), "Passes over the corpus.")
    workers: int | None = setting(None, Whole(-1, MAX_WORKERS), "Threads.  [default: all CPUs]")
    seed: int = setting(1, Whole(0, 2**64 - 1), "Seed of every random choice.")

    def _check_settings(self) -> None:
        super()._check_settings()
        thread_count(self.workers)

    def _check_run(self) -> None:
        """All that can be checked before any reading."""
        self._check_settings()
        instruction_set()

    def _train(
        self, task: Task, unpack: Unpack, settings: dict[str, Any], callbacks: list[Callback]
    ) -> Self:
        def fitted(history: list[Epoch], weights: dict[str, Floats]) -> Fitted:
            wv, dv = unpack(weights)
            return Fitted(settings, list(history), wv, weights, dv)

        def after_epoch(history: list[Epoch]) -> bool:
            if not callbacks:
                return False
            task.watch.check_weight(task.largest_weight())
            before, self._fitted = self._fitted, fitted(history, task.snapshot())
            try:
                answers = [callback(self, history[-1]) for callback in callbacks]
            finally:
                self._fitted = before
            return any(answer is True or answer is np.True_ for answer in answers)

        self._fitted = fitted(run_epochs(task, after_epoch), task.finish())
        return self

    def _matrix_by_word(self, name: str) -> KeyedVectors:
        wv = self.wv
        return KeyedVectors._assemble(
            wv._index, self._learned.matrices[name], wv.counts, wv._tokenizer
        )


def checked_callbacks(callbacks: Callbacks) -> list[Callback]:
    listed = (
        list(callbacks) if isinstance(callbacks, Iterable) else [callbacks] if callbacks else []
    )
    if not all(map(callable, listed)):
        raise SettingError("callbacks must be functions that take the model and the epoch")
    return listed
