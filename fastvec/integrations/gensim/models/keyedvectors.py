"""`gensim.models.keyedvectors`."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

import fastvec
from fastvec._base.facade import inner, wrap
from fastvec._base.types import PathName
from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.drafts import reaching_handles
from fastvec.formats.native import NativeFile
from fastvec.formats.streams import decoding, path_name
from fastvec.formats.word2vec import read_vocabulary
from fastvec.formats.word2vec_writing import write_vocabulary, write_word2vec
from fastvec.integrations.gensim import _engine, _precision
from fastvec.integrations.gensim._arguments import most
from fastvec.integrations.gensim._errors import explaining_types, raising_as_reader
from fastvec.integrations.gensim._saving import Saved, attribute_tensors, restore_attributes
from fastvec.integrations.gensim._scores import Scores
from fastvec.integrations.gensim._store import lock_factors, set_keys
from fastvec.integrations.gensim._unsupported import missing_from, refuse, refuse_changes
from fastvec.vectors.keyed_rows import KeyedRows
from fastvec.vectors.keys import encode_key
from fastvec.vectors.loading import load_vectors
from fastvec.vectors.storage.subwords import Subwords

__all__ = ["Doc2VecKeyedVectors", "KeyedVectors", "Word2VecKeyedVectors", "load_word2vec_format"]
__getattr__ = missing_from("gensim.models.keyedvectors")


@explaining_types()
class KeyedVectors(Scores, Saved):
    """gensim's `KeyedVectors`: a vector for each key, searched by fastvec.

    `vectors`, `index_to_key` and `key_to_index` can be edited and assigned, as in gensim. A key
    that is absent raises `UnknownKeyError`, which is a `KeyError`.

    Args:
        vector_size: The length of each vector.
        count: The rows to set aside for `add_vector`.
        dtype: The type of `vectors`. Searches work in float32.
        mapfile_path: Only None is supported.

    Example:
        >>> from fastvec.integrations.gensim.models import KeyedVectors
        >>> wv = KeyedVectors(2)
        >>> wv.add_vectors(["cat", "dog", "car"], [[1, 0], [1, 0.1], [0, 1]])
        >>> wv.most_similar("cat", topn=1)[0][0]
        'dog'
    """

    def __getattr__(self, name: str) -> Any:
        """gensim's `load` gives whatever was saved. So the vectors that are loaded from a model's
        file also stand for that model."""
        if (model := vars(self).get("_model")) is None or name.startswith("_"):
            return super().__getattr__(name)
        if name in ("train", "build_vocab"):  # `save` would then keep only the vectors
            refuse(f"KeyedVectors.{name}", f"use {type(model).__name__}.load")
        return getattr(model, name)

    def _contents(self) -> NativeFile:
        file = inner(_engine.native_vectors(self)).contents()
        return file.with_more({}, attribute_tensors(self, "gensim.wv"))

    @classmethod
    def _from_file(cls, file: NativeFile) -> Any:
        from fastvec.integrations.gensim.models.word2vec import Word2Vec

        if "gensim" in file.description:
            model = Word2Vec._from_file(file)  # noqa: SLF001
            return vectors_for(model)
        restore_attributes(result := adapted(KeyedRows.read(file, None)), file, "gensim.wv")
        return result

    @classmethod
    @raising_as_reader()
    def load_word2vec_format(
        cls,
        fname: PathName,
        fvocab: PathName | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Open vectors in word2vec's or GloVe's format. The file itself shows whether it is
        `binary`, and whether it has a header."""
        wv = load_vectors(fname, limit=most("limit", limit) or None, encoding=encoding)
        result = cls(wv.vector_size, dtype=datatype)
        with decoding(path_name(fname), encoding, FormatError):
            spellings = [encode_key(key, encoding) for key in wv]
            keys = [key.decode(encoding, unicode_errors) for key in spellings]
        vectors = wv.vectors
        if _precision.is_wide(datatype) and not binary:
            vectors = _precision.with_all_digits(path_name(fname), spellings, vectors, datatype)
        counts = np.arange(len(wv), 0, -1)  # these keep the order
        if fvocab is not None:
            known = read_vocabulary(fvocab, encoding, unicode_errors)
            counts = np.array([known.get(key, 0) for key in keys])
            if absent := [key for key in keys if key not in known]:
                warn(f"{fvocab} lacks {len(absent):,} key(s), such as {absent[0]!r}; they count 0")
        if keys != wv.index_to_key:
            result.add_vectors(keys, vectors, {"count": counts})
            return result
        set_keys(result, keys)
        result.vectors, result.expandos = vectors.astype(datatype, copy=False), {"count": counts}
        return result

    def save_word2vec_format(
        self,
        fname: PathName,
        fvocab: PathName | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's format, with the highest `sort_attr` first. `append` is not
        supported."""
        refuse_changes(append=(append, False), total_vec=(total_vec or len(self), len(self)))
        self.allocate_vecattrs()  # the keys may have been assigned
        counts = self.expandos.get(sort_attr)
        if counts is None and fvocab is not None:
            raise SettingError(f"fvocab needs the attribute {sort_attr!r}, which the keys lack")
        order = np.arange(len(self)) if counts is None else np.argsort(-counts, kind="stable")
        order = order[[self.index_to_key[row] is not None for row in order]]  # not those set aside
        keys = [encode_key(f"{prefix}{self.index_to_key[row]}") for row in order]
        # node2vec's keys of edges hold spaces, and its programs save them as text.
        if has_spaces := not binary and any(b" " in key for key in keys):
            warn(f"some keys hold spaces, so most programs will not be able to read {fname}")
        layout = {"binary": bool(binary), "header": write_header, "allow_spaces": has_spaces}
        keeps_digits = _precision.is_wide(self.vectors.dtype) and not binary
        vectors = self._rows() if keeps_digits else self._floats()
        with reaching_handles(fname) as name:
            write_word2vec(name, keys, vectors[order], **layout)
        if counts is not None and fvocab is not None:
            with reaching_handles(fvocab) as name:
                write_vocabulary(name, keys, counts[order].tolist())

    def intersect_word2vec_format(
        self,
        fname: PathName,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that both have. With `lockf=0`, they do not train."""
        other = KeyedVectors.load_word2vec_format(fname, None, binary, encoding, unicode_errors)
        if (size := other.vector_size) != self.vector_size:
            raise SettingError(f"{fname} has {size} numbers a key, not {self.vector_size}")
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        rows = [self.key_to_index[key] for key in shared]
        self.vectors[rows] = other.vectors[[other.key_to_index[key] for key in shared]]
        self.vectors_lockf: Any = lock_factors(self)
        self.vectors_lockf[rows] = lockf

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New vectors for just these keys. With `allow_inference`, n-grams fill in unseen words."""
        candidates = self if allow_inference else self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in candidates]
        result = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        rows = [self.get_index(key, -1) for key in known]
        extras = {name: np.append(each, 0)[rows] for name, each in self.expandos.items()}
        result.add_vectors(known, [self[key] for key in known], extras if copy_vecattrs else None)
        if "count" in extras:
            result.allocate_vecattrs(["count"], [int])
        return result


def vectors_for(model: Any) -> Any:
    """Its word vectors, which answer for it too."""
    vars(model.wv)["_model"] = model
    return model.wv


def adapted(rows: KeyedRows) -> Any:
    from fastvec.integrations.gensim.models.fasttext import FastTextKeyedVectors

    result = KeyedVectors(size := rows.storage.vector_size)
    if isinstance(rows.storage, Subwords):
        hashing = rows.storage.hashing
        result = FastTextKeyedVectors(size, hashing.min_n, hashing.max_n, hashing.bucket)
    _engine.take_vectors(result, wrap(fastvec.KeyedVectors, rows))
    return result


Word2VecKeyedVectors = Doc2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format
