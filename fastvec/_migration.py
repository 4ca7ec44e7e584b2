"""Opens the pickles of fastvec 0.1 (e225651), which name private modules and hold private state.

Its modules that have gone can still be imported. A public class there is today's, and a private one
is a `Record`, which `upgraded` turns into today's state when the object that holds it is restored.
"""

import re
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import fastvec

_Old = dict[str, Any]  # an object's attributes

_GONE = (
    r"fastvec\.((corpus|training|language)(\.\w+)?|vectors\.subwords|models\.(word2vec|fasttext|"
    r"doc2vec|svd_embedding|lsi|lda|ngram_lm|neural_lm|mixture_lm|phrases|vector_model))"
)
_RECORDS = """Budget Fitted Found Lexicon Mixed Ngrams Origin PhraseTable SparseRows Stream
Tokenizer _StoredTable"""
_MOVED = {
    "SubwordVectors": ":KeyedVectors",
    "Level": "models.language.trie:Level",
    "NgramTrie": "models.language.trie:NgramTrie",
}


class Record:
    @property
    def split_document(self) -> Any:
        """A corpus that was cut as a model's was has this as its tokeniser."""
        return vars(self)["_splitter"]


class GoneModules:
    """A finder and loader, for `sys.meta_path`."""

    def find_spec(self: Any, name: str, *_: object) -> Any:
        if not name.startswith("fastvec.") or not re.fullmatch(_GONE, name):
            return None
        return import_module("importlib.machinery").ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: object) -> None: ...

    def exec_module(self, module: object) -> None:
        vars(module)["__getattr__"] = _class_named


def _class_named(name: str) -> Any:
    if name in _RECORDS.split():
        return Record
    if name not in _MOVED and name not in dir(fastvec):
        raise AttributeError(name)
    return _named(_MOVED.get(name, f":{name}"))


def upgraded(public: Any, state: _Old) -> _Old:
    """A user's own attributes are kept, and so is all of a state that is not of 0.1."""
    if "_inner" in state or "_inner" in vars(public):
        return state
    old = dict(state)
    if {"_masses", "_counts"} <= old.keys():  # a WMDIndex, which has no inner object
        old |= {"_bounds": old["_counts"].starts, "_columns": old.pop("_counts").columns}
    elif mark := next((each for each in _UPGRADES if set(each.split()) <= old.keys()), None):
        old["_inner"] = _UPGRADES[mark](old, public)  # which takes out what it uses
    return old


def _named(path: str) -> Any:
    """Classes are found only now, since `import fastvec` loads this module."""
    module, name = path.split(":")
    return getattr(import_module(f"fastvec.{module}".rstrip(".")), name)


def _new(name: str, *arguments: Any, **named: Any) -> Any:
    return _named(name)(*arguments, **named)


def _text(old: Any) -> Any:
    rule = _new("text.tokenizers:Custom", vars(old)["_splitter"])
    first = _named("text.rules:FIRST_RULES").get(old.name, old.name)
    tokenizer = _new("text.rules:as_tokenizer", rule if old.name == rule.name else first)
    phrases = vars(old.phrases)
    stored = _new("formats.native:NativeFile", "", {}, {"phrases": phrases.get("_bytes")})
    table = _new("text.phrase_table:PhraseTable", phrases.get("_passes", stored))
    return _new("text.settings:TextSettings", tokenizer, old.lowercase, old.stopwords, table)


def _budget(old: Any) -> Any:
    return _new("text.spool:Budget", old.size, old.temp_dir)


def _corpus(old: _Old, _: object) -> Any:
    rest = {"text_settings": _text(old.pop("_tokenizer")), "budget": _budget(old.pop("_budget"))}
    return _new("text.stream:Stream", **vars(old.pop("_stream")), **rest)


def _counts(old: _Old, _: object) -> Any:
    matrix = _new("counts.counting:SparseRows", **vars(old.pop("_counts")))
    origin, *rest = map(old.pop, ("_origin", "_positions", "_is_weighted"))
    corpus = origin.words, _text(origin.tokenizer), _budget(origin.budget), origin.n_tokens
    return _new("counts.word_counts:WordCounts", matrix, *corpus, origin.settings, *rest)


def _vectors(old: _Old, _: object) -> Any:
    dense, keys = partial(_new, "vectors.storage.dense:Dense"), old.pop("_index")
    storage = dense(old.pop("_vectors")) if "_vectors" in old else None
    if "_parts" in old:
        hashing = _new("vectors.storage.subwords:NgramHashing", **vars(old.pop("_ngrams")))
        parts = dense(old.pop("_parts"))
        storage = _new("vectors.storage.subwords:Subwords", keys, parts, hashing, storage)
    rest = old.pop("_counts"), _text(old.pop("_tokenizer"))
    is_fixed = old.pop("_is_size_fixed", False)
    return _new("vectors.keyed_rows:KeyedRows", keys, storage, *rest, is_size_fixed=is_fixed)


def _learned(old: _Old, model: object) -> Any:
    if not isinstance(record := old.pop("_fitted"), Record):
        return None
    fields = {n: each for n, each in vars(record).items() if n not in ("cache", "translations")}
    if (lexicon := fields.pop("lexicon", None)) and "trie" in fields:
        parts = lexicon.index, _text(lexicon.tokenizer), lexicon.unit
        fields["lexicon"] = _new("models.language.lexicon:Lexicon", *parts)
        fields["ngrams"] = fields.pop("trie")
    if "tokenizer" in fields:
        fields["joining"] = _text(fields.pop("tokenizer"))
    return _new("models.kind:kind_of", model).learned(**fields)


# By attributes that only one kind of state has. The last two are the gensim adapter's.
_UPGRADES: dict[str, Callable[[_Old, Any], Any]] = {
    "_fitted": _learned,
    "_stream _budget": _corpus,
    "_origin _is_weighted": _counts,
    "_index _tokenizer": _vectors,
    "_history _tokenizer": lambda old, _: (_text(old.pop("_tokenizer")), old.pop("_history")),
    "_uncut _parts": lambda old, _: (old.pop("_parts"), old.pop("_uncut")),
}
