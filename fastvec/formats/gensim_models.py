"""gensim's saved models and phrases, of any version, with gensim 4's names for attributes."""

import math
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastvec._base.types import Array, Settings
from fastvec._unpickling import Name
from fastvec.errors import warn
from fastvec.formats import pickles
from fastvec.formats.gensim_objects import SavedObject, reading
from fastvec.formats.gensim_vectors import SavedVectors, saved_vectors, text_of, word_vectors

# With what stands in for one that is None, or that the file's version did not have.
_SETTINGS: Settings = {
    "sg": 0, "hs": 0, "negative": 0, "ns_exponent": 0.75, "cbow_mean": 1,
    "window": 5, "shrink_windows": True, "min_count": 5, "sample": 0.0,
    "alpha": 0.025, "min_alpha": 1e-4, "epochs": 5, "seed": 1, "workers": 3,
    "corpus_count": 0, "corpus_total_words": 0, "train_count": 0, "total_train_time": 0.0,
    "compute_loss": False, "running_training_loss": 0.0, "batch_words": 10_000,
    "effective_min_count": 0, "max_vocab_size": 0, "max_final_vocab": 0,
}  # fmt: skip
_DOCUMENT_SETTINGS: Settings = {"dbow_words": 0, "dm_concat": 0, "dm_tag_count": 1}
_SCORERS = {"original_scorer": "default", "npmi_scorer": "npmi"}
_OLD_TABLES = (
    *("vocab", "index2word", "index2entity", "doctags", "offset2doctag", "index2doctag"),
    *("hash2index", "ngrams", "ngrams_word", "buckets_word"),
)
_LONGEST_PATH = 1000  # in a Huffman tree


@dataclass(frozen=True)
class SavedModel:
    saved: SavedObject
    settings: Settings
    wv: SavedVectors
    dv: SavedVectors | None

    def weights(self, *names: str) -> Array | None:
        """gensim 3.3 to 3.8 keep them in a part."""
        found = (self.saved.part("trainables") or self.saved).array(*names)
        return None if found is None else np.ascontiguousarray(found, np.float32)

    def raw_counts(self) -> dict[Any, int]:
        """Of all the words that were seen, if the model was told to keep those."""
        owner = self.saved.part("vocabulary") or self.saved
        counts = pickles.dict_of(owner.get("raw_vocab") or {})
        return {pickles.atom_of(word): _number("count", n, 0) for word, n in counts.items()}

    def paths(self) -> list[tuple[Array, Array]]:
        """Each word's branches in the Huffman tree, and the nodes at which it takes them."""
        columns = (pickles.list_of(self.wv.column(name) or []) for name in ("code", "point"))
        return [(_path(codes), _path(points)) for codes, points in zip(*columns, strict=True)]


def saved_model(saved: SavedObject) -> SavedModel:
    wv = word_vectors(saved)
    with reading(saved.name):
        documents = saved.part("dv", "docvecs") if saved.kind == "Doc2Vec" else None
        dv = None if documents is None else saved_vectors(documents, saved)
        if saved.kind == "Doc2Vec" and (dv is None or dv.vector_size != wv.vector_size):
            raise ValueError("its documents have no vectors like the words'")
        model = SavedModel(saved, _settings(saved, wv.vector_size), wv, dv)
    if saved.own_code:
        names = ", ".join(map(repr, saved.own_code[:5]))
        warn(f"{saved.name} was saved with {names}, which is left out; pass callbacks again")
    return model


def _settings(saved: SavedObject, vector_size: int) -> Settings:
    given = {"epochs": saved.get("iter")} | saved.attributes
    for part in filter(None, (saved.part("vocabulary"), saved.part("trainables"))):
        given |= part.attributes
    usual = _SETTINGS | (_DOCUMENT_SETTINGS if saved.kind == "Doc2Vec" else {})
    settings = {name: _number(name, given.get(name), each) for name, each in usual.items()}
    settings["effective_min_count"] = settings["effective_min_count"] or settings["min_count"]
    settings |= {name: settings[name] or None for name in ("max_vocab_size", "max_final_vocab")}
    return settings | {"vector_size": vector_size}


def _number(name: str, value: Any, usual: float) -> Any:
    """Of the same type as the `usual` one."""
    if (number := pickles.atom_of(value)) is None:
        return usual
    if not isinstance(number, int | float):
        raise ValueError(f"its {name} is not a number")
    if type(usual) is int:
        return math.ceil(min(number, 2**63 - 1))  # programs give infinity for no limit
    return type(usual)(number)


def _path(value: Any) -> Array:
    path = pickles.array_of(value)
    if path.ndim != 1 or len(path) > _LONGEST_PATH or (path.size and path.dtype.kind not in "iu"):
        raise ValueError("a word has no path in its tree")
    return path if path.size else np.zeros(0, np.int64)


def other_attributes(saved: SavedObject, taken: Container[str]) -> dict[str, Any]:
    """Those that are plain data, such as `comment`, `lifecycle_events` and a program's own."""
    found, copy = {}, pickles.copier()
    for name, value in saved.attributes.items():
        is_other = type(name) is str and name not in taken and name not in _OLD_TABLES
        if is_other and not name.startswith("_") and not pickles.is_array(value):
            with suppress(LookupError, TypeError, ValueError, OverflowError):
                found[name] = copy(value)
    return found


def saved_phrases(saved: SavedObject) -> dict[str, Any]:
    """The attributes of `Phrases`, or of frozen ones. `scoring` is "default", "npmi" or the name of
    a user's function."""
    with reading(saved.name):
        delimiter = text_of(saved.get("delimiter"))
        connectors = set(pickles.plain(saved.get("connector_words", "common_terms") or ()))
        found = {
            "min_count": _number("min_count", saved.get("min_count"), 5),
            "threshold": _number("threshold", saved.get("threshold"), 10.0),
            "delimiter": delimiter,
            "scoring": _scoring(saved.get("scoring") or "default"),
            "connector_words": frozenset(map(text_of, connectors)),
        }
        if saved.kind != "Phrases":
            return found | {"phrasegrams": _scores(saved, delimiter)}
        for name, usual in (("max_vocab_size", 40_000_000), ("corpus_word_count", 0)):
            found[name] = _number(name, saved.get(name), usual)
        return found | {"vocab": _table(pickles.dict_of(saved.get("vocab")), 0)}


def _scoring(value: Any) -> str:
    if type(value) is str:
        return value
    name = pickles.kind_of(value)
    is_gensims = type(value) is Name and name.startswith("gensim.")
    return _SCORERS.get(name.rpartition(".")[2], name) if is_gensims else name


def _scores(saved: SavedObject, delimiter: str) -> dict[str, Any]:
    """gensim 3 has a tuple of words for a key; up to 3.6, it has a count before the score."""
    scores, joined = pickles.dict_of(saved.get("phrasegrams")), {}
    if tuple not in map(type, scores):
        return _table(scores, 0.0)
    for words, score in scores.items():
        phrase = delimiter.join(map(text_of, words if type(words) is tuple else [words]))
        saved.record.allowance.spend(len(phrase))
        joined[phrase] = score[1] if type(score) is tuple else score
    return _table(joined, 0.0)


def _table(numbers: dict[Any, Any], zero: float) -> dict[str, Any]:
    if set(map(type, numbers)) <= {str} and set(map(type, numbers.values())) <= {type(zero)}:
        return numbers
    return {text_of(key): _number("table", each, zero) for key, each in numbers.items()}
