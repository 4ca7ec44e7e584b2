"""`gensim.models.keyedvectors`."""

import json
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from fastvec.errors import FormatError, SettingError, warn
from fastvec.formats.native import NativeFile
from fastvec.formats.streams import PathName, decoding, path_name
from fastvec.formats.vocabulary import read_vocabulary, write_vocabulary
from fastvec.formats.word2vec import write_word2vec
from fastvec.integrations.gensim import _engine
from fastvec.integrations.gensim._saving import Contents, Saved
from fastvec.integrations.gensim._scores import Scores
from fastvec.integrations.gensim._unsupported import missing_from, refuse, refuse_changes
from fastvec.vectors import keyed_vectors as native
from fastvec.vectors.keys import encode_key
from fastvec.vectors.loading import load_vectors, native_vectors

__getattr__ = missing_from("gensim.models.keyedvectors")


class KeyedVectors(Scores, Saved):
    def _take(self, wv: native.KeyedVectors) -> Self:
        """Share the memory of fastvec's vectors."""
        if wv.index_to_key != list(self.index_to_key):
            self._set_keys(wv.index_to_key)
        self.vectors, self.vector_size, self.norms = wv.vectors, wv.vector_size, None
        self.allocate_vecattrs()
        if wv.counts is not None:
            self.expandos["count"] = wv.counts
        return self

    @classmethod
    def _of(cls, wv: native.KeyedVectors) -> Self:
        return cls(wv.vector_size)._take(wv)

    def _attributes(self, name: str) -> dict[str, Any]:
        """A tensor of JSON, for what `set_vecattr` set."""
        rows = [row for row, key in enumerate(self.index_to_key) if key is not None]
        self.allocate_vecattrs()
        own = {key: each[rows].tolist() for key, each in self.expandos.items() if key != "count"}
        try:
            return {name: np.frombuffer(json.dumps(own).encode(), np.uint8)} if own else {}
        except TypeError as error:
            refuse("saving a key's attribute that JSON cannot hold", str(error))

    def _restore_attributes(self, file: NativeFile, name: str) -> Self:
        stored = file.tensor(name, np.uint8, None).tobytes() if name in file.tensors else b"{}"
        for attribute, values in json.loads(stored).items():
            is_numeric = all(isinstance(value, int | float) for value in values)
            self.expandos[attribute] = (
                np.array(values) if is_numeric else np.fromiter(values, object)
            )
        return self

    def _contents(self) -> Contents:
        wv = _engine.native_vectors(self)
        return native.NATIVE_KIND, wv._description(), wv._tensors() | self._attributes("gensim.wv")

    @classmethod
    def _from_file(cls, file: NativeFile) -> Self:
        from fastvec.integrations.gensim.models.fasttext import FastTextKeyedVectors

        kind: Any = FastTextKeyedVectors if "subword_rows" in file.tensors else KeyedVectors
        result: Self = kind._of(native_vectors(file, None))._restore_attributes(file, "gensim.wv")
        return result

    @classmethod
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
        """The file itself shows whether it is `binary`, and whether it has a header."""
        wv = load_vectors(fname, limit=limit or None, encoding=encoding)
        result = cls(wv.vector_size, dtype=datatype)
        with decoding(path_name(fname), encoding, FormatError):
            keys = [encode_key(key, encoding).decode(encoding, unicode_errors) for key in wv]
        counts = np.arange(len(wv), 0, -1)  # these keep the order
        if fvocab is not None:
            known = read_vocabulary(fvocab, encoding, unicode_errors)
            counts = np.array([known.get(key, 0) for key in keys])
        if keys != wv.index_to_key:
            result.add_vectors(keys, wv.vectors, {"count": counts})
            return result
        result._set_keys(keys)
        result.vectors, result.expandos = wv.vectors.astype(datatype, copy=False), {"count": counts}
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
        refuse_changes(append=(append, False), total_vec=(total_vec or len(self), len(self)))
        self.allocate_vecattrs()  # the keys may have been assigned
        counts = self.expandos.get(sort_attr)
        if counts is None and fvocab is not None:
            raise SettingError(f"fvocab needs the attribute {sort_attr!r}, which the keys lack")
        order = np.arange(len(self)) if counts is None else np.argsort(-counts, kind="stable")
        keys = [encode_key(f"{prefix}{self.index_to_key[row]}") for row in order]
        # node2vec's keys of edges hold spaces, and its programs save them as text.
        if has_spaces := not binary and any(b" " in key for key in keys):
            warn(f"some keys hold spaces, so most programs will not be able to read {fname}")
        layout = {"binary": bool(binary), "header": write_header, "allow_spaces": has_spaces}
        write_word2vec(path_name(fname), keys, self._floats()[order], **layout)
        if counts is not None and fvocab is not None:
            write_vocabulary(path_name(fvocab), keys, counts[order].tolist())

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
        if other.vector_size != self.vector_size:
            raise SettingError(
                f"{fname} has {other.vector_size} numbers a key, not {self.vector_size}"
            )
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        rows = [self.key_to_index[key] for key in shared]
        self.vectors[rows] = other.vectors[[other.key_to_index[key] for key in shared]]
        self.vectors_lockf: Any = np.resize(getattr(self, "vectors_lockf", 1.0), len(self))
        self.vectors_lockf[rows] = lockf

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        candidates = self if allow_inference else self.key_to_index
        known = [key for key in dict.fromkeys(keys) if key in candidates]
        result = KeyedVectors(self.vector_size, dtype=self.vectors.dtype)
        rows = [self.get_index(key, -1) for key in known]
        extras = {name: np.append(each, 0)[rows] for name, each in self.expandos.items()}
        result.add_vectors(known, [self[key] for key in known], extras if copy_vecattrs else None)
        return result


Word2VecKeyedVectors = Doc2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format
