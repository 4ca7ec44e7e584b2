"""The objects that gensim's `save` writes: a pickle, and beside it a file for each large array.

The pickle is read as data, so nothing that it names is imported or called.
"""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fastvec._base.types import Array
from fastvec._unpickling import Name, Record, parse_pickle
from fastvec.errors import FastvecError, FormatError, MissingFileError
from fastvec.formats import pickles
from fastvec.formats.mapping import file_memory
from fastvec.formats.npy import read_npy, read_npz
from fastvec.formats.streams import is_mappable

MODELS = ("Word2Vec", "FastText", "Doc2Vec")
PHRASES = ("Phrases", "FrozenPhrases", "Phraser")
_SORTS = ("", "Base", "WordEmbeddings", "Euclidean", "Word2Vec", "Doc2Vec", "FastText", "Poincare")
VECTORS = (*(f"{sort}KeyedVectors" for sort in _SORTS), "DocvecsArray")
_PARTS = (
    *(f"{model}{part}" for model in MODELS for part in ("Vocab", "Trainables")),
    *("Vocab", "CompatVocab", "Doctag", "original_scorer", "npmi_scorer"),
)
# These came with the object, and have no bearing on what it has learned.
_HARMLESS = re.compile(
    r"builtins\.hash|gensim\.utils\.call_on_class_only"
    r"|numpy\.random\.(\w+\.)?(__\w+_ctor|RandomState|MT19937|PCG64|SFC64|\w*SeedSequence)"
)
# Attributes that may hold a user's own code, which nothing here needs.
_CODE = ("callbacks", "hashfxn", "trim_rule", "scoring")
_TRUSTED = "if you trust the file, load it in gensim"


@dataclass(frozen=True)
class SavedObject:
    """One of gensim's. `stem` starts the names of its arrays' files."""

    record: Record
    name: str
    stem: str
    may_map: bool
    own_code: list[str] = field(default_factory=list)  # what a user gave it, by name

    def __post_init__(self) -> None:
        attributes_of(self.record)  # checks it

    @property
    def kind(self) -> str:
        return _gensim_kind(pickles.maker_of(self.record))

    @property
    def attributes(self) -> dict[Any, Any]:
        return attributes_of(self.record)

    def get(self, *names: str) -> Any:
        """The first that it has, since the names changed from version to version."""
        found = (self.attributes.get(name) for name in names)
        return next((each for each in found if each is not None), None)

    def part(self, *names: str) -> "SavedObject | None":
        for name in names:
            if (value := self.attributes.get(name)) is not None:
                return SavedObject(value, self.name, f"{self.stem}.{name}", self.may_map)
        return None

    def array(self, *names: str) -> Array | None:
        """It can be edited. A file's name is made of the caller's words, and never the pickle's."""
        for name in names:
            if pickles.is_array(value := self.attributes.get(name)):
                return np.array(pickles.array_of(value), order="C")
            # Second, since an object keeps this list from an earlier file when it is pickled whole.
            if name in pickles.list_of(self.attributes.get("__numpys", [])):
                return self._beside(name)
        return None

    def _beside(self, attribute: str) -> Array:
        is_packed = self.name.endswith((".gz", ".bz2"))
        name = f"{self.stem}.{attribute}.{'npz' if is_packed else 'npy'}"
        if not os.path.isfile(name):
            raise MissingFileError(
                f"{self.name} needs {name}, which gensim saved beside it; keep the files in one "
                "folder on a disk, and rename them only together"
            )
        return read_npz(name, "val") if is_packed else read_npy(name, may_map=self.may_map)


def read_object(stream: io.BufferedReader, name: str, may_map: bool) -> SavedObject:
    """Refuse, by name, whatever is not a known part of gensim's vectors, models or phrases."""
    is_file = is_mappable(name)
    data = file_memory(name, may_map=may_map, writable=False) if is_file else stream.read()
    with reading(name):
        value, names = _parsed(data, name)
        if _gensim_kind(pickles.maker_of(value)) not in (*MODELS, *VECTORS, *PHRASES):
            raise FormatError(
                f"{name} is a pickle of {pickles.kind_of(value)!r}. fastvec runs no pickle, and "
                "reads only gensim's Word2Vec, FastText, Doc2Vec, KeyedVectors and Phrases; "
                f"{_TRUSTED} or with pickle, and save one of those"
            )
        saved = SavedObject(value, name, name, may_map)
        if unknown := {each for each in names if not _is_known(each)}:
            owners = saved, saved.part("trainables") or saved
            code = pickles.names_in((each.get(n) for each in owners for n in _CODE), [value])
            notes = pickles.names_in([saved.get("lifecycle_events")], [value])
            if refused := sorted(unknown - code - notes):
                raise FormatError(
                    f"{name} holds {', '.join(map(repr, refused[:5]))}, which fastvec does not "
                    f"know and will not run; {_TRUSTED}, delete the attribute that holds that, "
                    "and save it again"
                )
            saved.own_code.extend(sorted(unknown & code))
    return saved


def _parsed(data: Any, name: str) -> tuple[Any, list[Name]]:
    try:
        return parse_pickle(data)
    except ValueError:
        if not re.search(rb"joblib\.numpy_pickle", data):  # which puts raw arrays between the steps
            raise
    raise FormatError(
        f"{name} was written by joblib.dump, which fastvec does not read; if you trust the file, "
        "open it with joblib.load, and write it with gensim's save()"
    )


def attributes_of(value: Any) -> dict[Any, Any]:
    if type(value) is not Record or type(value.state) is not dict:
        raise ValueError(f"it has {pickles.kind_of(value)} where one of gensim's objects belongs")
    return value.state


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Report values that make no sense as damage to their file."""
    try:
        yield
    except FastvecError:
        raise
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise FormatError(f"{name} is a damaged pickle, or not gensim's: {error}") from error


def _gensim_kind(name: str) -> str:
    """Its classes moved from module to module, but kept their names."""
    return name.rpartition(".")[2] if name.startswith("gensim.models.") else ""


def _is_known(name: str) -> bool:
    is_gensims = _gensim_kind(name) in (*MODELS, *VECTORS, *PHRASES, *_PARTS)
    return is_gensims or pickles.is_data(name) or bool(_HARMLESS.fullmatch(name))
