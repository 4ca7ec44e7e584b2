"""Models that give word vectors, and those of them that are trained in epochs."""

import dataclasses
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.tokenizer import Splitter
from fastvec.errors import SettingError, warn
from fastvec.formats.native import NativeFile, blaming
from fastvec.formats.output import VECTOR_FORMATS, Format
from fastvec.models.base import CorpusModel
from fastvec.settings import SEED, Whole, checked_settings, setting
from fastvec.training.driver import Epoch, Task, run_epochs
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.loading import native_vectors
from fastvec.vectors.search import Floats

Callback: TypeAlias = Callable[[Any, Epoch], object]
Callbacks: TypeAlias = Callback | Iterable[Callback] | None
# Takes the word and document vectors out of a task's weights, and leaves the rest.
Unpack: TypeAlias = Callable[[dict[str, Floats]], tuple[KeyedVectors, KeyedVectors | None]]
Shapes: TypeAlias = dict[str, tuple[int | None, ...]]

VECTOR_SIZE = Whole(1, 100_000)
_DOCUMENTS = "documents."


@dataclasses.dataclass(frozen=True)
class Fitted:
    settings: dict[str, Any]
    history: list[Epoch]
    wv: KeyedVectors
    matrices: dict[str, Floats]  # the weights other than the word vectors
    dv: KeyedVectors | None = None
    cache: dict[str, Any] = dataclasses.field(default_factory=dict)  # made from the above on demand

    def __post_init__(self) -> None:
        for vectors in (self.wv, self.dv or self.wv):
            vectors._is_size_fixed = True

    @classmethod
    def of(
        cls,
        weights: dict[str, Floats],
        unpack: Unpack,
        settings: dict[str, Any],
        history: list[Epoch],
    ) -> Self:
        wv, dv = unpack(weights)
        return cls(settings, list(history), wv, weights, dv)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": {}}

    def description(self) -> dict[str, Any]:
        history = [
            dataclasses.asdict(epoch) | {"loss": None if math.isnan(epoch.loss) else epoch.loss}
            for epoch in self.history
        ]
        return self.wv._description() | {"history": history}

    def tensors(self) -> dict[str, NDArray[Any]]:
        documents = {} if self.dv is None else self.dv._tensors()
        prefixed = {_DOCUMENTS + name: tensor for name, tensor in documents.items()}
        return self.wv._tensors() | self.matrices | prefixed

    def facts(self) -> dict[str, Any]:
        return self.wv._sizes() | ({} if self.dv is None else {"documents": len(self.dv)})


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class VectorModel(CorpusModel[Fitted]):
    _formats: ClassVar = VECTOR_FORMATS
    _has_documents: ClassVar[bool] = False

    seed: int = setting(1, SEED, "Seed of every random choice.")

    @property
    def wv(self) -> KeyedVectors:
        """The word vectors."""
        return self._learned.wv

    def _export(self, name: str, chosen: Format) -> None:
        if self._has_documents:
            warn(f"{name} will hold only the word vectors; a .fv file keeps the documents' too")
        self.wv.save(name)

    @classmethod
    def _from_native(cls, file: NativeFile, splitter: Splitter | None) -> Self:
        wv, documents = native_vectors(file, splitter), file.section(_DOCUMENTS)
        dv = KeyedVectors._from_native(documents, splitter) if cls._has_documents else None
        with blaming(file.name):
            model = cls(**file.description["settings"])
            history = [
                Epoch(**entry | {"loss": math.nan if entry["loss"] is None else entry["loss"]})
                for entry in file.description["history"]
            ]
            figures = [figure for epoch in history for figure in vars(epoch).values()]
            if not all(isinstance(figure, int | float | None) for figure in figures):
                raise TypeError("the history must be of numbers")
        size = getattr(model, "vector_size", None) if isinstance(model, IterativeModel) else None
        for name in ("vectors", _DOCUMENTS + "vectors")[: 1 + cls._has_documents]:
            file.tensor(name, np.float32, None, size or wv.vector_size)
        matrices = {
            name: file.tensor(name, np.float32, *shape)
            for name, shape in model._matrix_shapes(len(wv), wv.vector_size).items()
        }
        model._fitted = Fitted(checked_settings(model), history, wv, matrices, dv)
        return model

    @abstractmethod
    def _matrix_shapes(self, n_words: int, vector_size: int) -> Shapes:
        """The shapes of the weights other than the word vectors."""

    def _matrix_by_word(self, name: str) -> KeyedVectors:
        wv = self.wv
        return KeyedVectors._assemble(
            wv._index, self._learned.matrices[name], wv.counts, wv._tokenizer
        )


@dataclasses.dataclass(kw_only=True, eq=False, repr=False)
class IterativeModel(VectorModel):
    """With `workers=1`, one seed gives the same bits every time on one instruction set."""

    epochs: int = setting(5, Whole(1, 2**31 - 1), "Passes over the corpus.")

    @property
    def history(self) -> list[Epoch]:
        """The mean loss, speed and time of each epoch."""
        return self._fitted.history if self._fitted else []

    def _train(
        self,
        task: Task,
        unpack: Unpack,
        settings: dict[str, Any],
        callbacks: list[Callback],
        history: list[Epoch],
    ) -> Self:
        """`history` has the epochs that are done already, and is added to."""

        def after_epoch() -> bool:
            if not callbacks:
                return False
            before = self._fitted
            self._fitted = Fitted.of(task.snapshot(), unpack, settings, history)
            try:
                answers = [callback(self, history[-1]) for callback in callbacks]
            finally:
                self._fitted = before
            return any(answer is True or answer is np.True_ for answer in answers)

        run_epochs(task, history, after_epoch)
        self._fitted = Fitted.of(task.finish(), unpack, settings, history)
        return self


def checked_callbacks(callbacks: Callbacks) -> list[Callback]:
    listed = (
        list(callbacks) if isinstance(callbacks, Iterable) else [callbacks] if callbacks else []
    )
    if not all(map(callable, listed)):
        raise SettingError("callbacks must be functions that take the model and the epoch")
    return listed
