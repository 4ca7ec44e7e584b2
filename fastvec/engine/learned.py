"""All that a fit leaves behind. A model swaps the whole of it at once."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Self, TypeAlias, cast

import numpy as np

from fastvec._base.facade import inner, wrap
from fastvec._base.types import Longs, Mask, Settings, Splitter, Tensors, Token, Weights
from fastvec.engine.drift import Drift
from fastvec.engine.history import Epoch, history_from_json, history_to_json
from fastvec.engine.rare_words import RareWords
from fastvec.engine.shown_weights import ShownMatrix
from fastvec.errors import warn
from fastvec.formats.native import NativeFile, as_damage_to
from fastvec.formats.output import VECTOR_FORMATS, Format
from fastvec.formats.word2vec_writing import check_keys
from fastvec.text.settings import TextSettings
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keyed_vectors import KeyedVectors
from fastvec.vectors.keys import encode_key

Shapes: TypeAlias = dict[str, tuple[int | None, ...]]

_DOCUMENTS = "documents."


@dataclass(frozen=True, eq=False, repr=False)
class Learned(ABC):
    """What is inside a trained model. Each kind of model has its own subclass."""

    kind: ClassVar[str]  # as files name it
    formats: ClassVar[tuple[Format, ...]] = ("native",)
    keys_are: ClassVar[str] = "words"

    settings: Settings  # as they were for the fit, whatever the model's are now

    @property
    @abstractmethod
    def text_settings(self) -> TextSettings: ...

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """For `fastvec info`. "keys" is the number of words."""

    @abstractmethod
    def contents(self) -> NativeFile: ...

    @classmethod
    @abstractmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self: ...

    @classmethod
    def check_keys(cls, keys: list[Token], chosen: Format, settings: Settings) -> None:
        """Refuse, before training, the words that `export` would refuse after it."""
        check_keys(list(map(encode_key, keys)))

    def export(self, name: str, chosen: Format, n_threads: int) -> None:
        """Write one of the other `formats`."""
        raise NotImplementedError

    def _file(self, tensors: Tensors) -> NativeFile:
        """With the settings, and the text settings."""
        file = self.text_settings.contents(self.kind)
        return file.with_more({"settings": self.settings}, tensors)

    def unsaved(self) -> dict[str, Any]:
        return self.text_settings.unsaved()

    def __getstate__(self) -> dict[str, Any]:
        """For a deep copy, which leaves out what was made on demand."""
        return {each.name: getattr(self, each.name) for each in fields(self)}


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Learned):
    """Vectors of words, and perhaps of documents."""

    formats: ClassVar = VECTOR_FORMATS
    has_documents: ClassVar[bool] = False

    history: list[Epoch]
    matrices: Weights  # the other weights
    wv: KeyedVectors
    dv: KeyedVectors | None = None
    rare_words: RareWords = field(default_factory=RareWords, kw_only=True)
    drift: Drift | None = field(default=None, kw_only=True)  # of the update that made it

    def __post_init__(self) -> None:
        for vectors in (self.wv, self.dv or self.wv):
            inner(vectors).is_size_fixed = True

    @staticmethod
    def shapes(settings: Settings, n_words: int, vector_size: int) -> Shapes:
        """Of the `matrices`, and of "vectors" if the settings fix that."""
        return {}

    @property
    def shaping_settings(self) -> list[str]:
        """Those that give the weights their shapes and meanings, so that no update changes them."""
        return ["vector_size"]

    @property
    def words(self) -> KeyedRows:
        return inner(self.wv)

    @property
    def text_settings(self) -> TextSettings:
        return self.words.text_settings

    def by_word(self, matrix: str) -> KeyedVectors:
        return self.shown(matrix).shown_with(self.words)

    def shown(self, matrix: str) -> ShownMatrix:
        return self._shown.setdefault(matrix, ShownMatrix(self.matrices, matrix))

    @cached_property
    def _shown(self) -> dict[str, ShownMatrix]:
        return {}

    def are_empty(self, documents: Longs | slice) -> Mask:
        """Whether each of these rows of `dv` stands for no known word."""
        return np.asarray(~inner(cast(KeyedVectors, self.dv)).storage[documents].any(axis=1))

    def facts(self) -> dict[str, Any]:
        documents = {} if self.dv is None else {"documents": len(self.dv)}
        return self.words.facts() | {"history": history_to_json(self.history)} | documents

    def contents(self) -> NativeFile:
        record = {"history": history_to_json(self.history), "settings": self.settings}
        record |= {} if self.drift is None else {"drift": asdict(self.drift)}
        file = self.words.contents(self.kind).with_more(record, self.matrices)
        file = file.with_more({}, self.rare_words.tensors())
        documents = {} if self.dv is None else inner(self.dv).contents().tensors
        return file.with_more({}, documents, _DOCUMENTS)

    @classmethod
    def read(cls, file: NativeFile, settings: Settings, tokenizer: Splitter | None) -> Self:
        wv, dv = wrap(KeyedVectors, KeyedRows.read(file, tokenizer)), None
        if cls.has_documents:
            file.tensor(_DOCUMENTS + "vectors", np.float32, None, wv.vector_size)
            dv = wrap(KeyedVectors, KeyedRows.read(file.section(_DOCUMENTS), tokenizer))
        shapes = cls.shapes(settings, len(wv), wv.vector_size)
        matrices = {name: file.tensor(name, np.float32, *shape) for name, shape in shapes.items()}
        matrices.pop("vectors", None)
        with as_damage_to(file.name):
            history = history_from_json(file.description["history"])
            drift = Drift(**file.description["drift"]) if "drift" in file.description else None
            rare_words = RareWords.read(file)
            return cls(settings, history, matrices, wv, dv, rare_words=rare_words, drift=drift)

    def export(self, name: str, chosen: Format, n_threads: int) -> None:
        if self.has_documents:
            warn(f"{name} will hold only the word vectors; a .fv file keeps the documents' too")
        self.wv.save(name)
