"""`save` and `load`, which write the native format under any name, or to an open file."""

import io
import os
import shutil
import tempfile
from abc import ABCMeta, abstractmethod
from contextlib import nullcontext
from pickle import UnpicklingError
from typing import Any, Self, cast

import numpy as np

from fastvec._base.types import Tensors
from fastvec._migration import upgraded
from fastvec.errors import FormatError
from fastvec.formats.drafts import File, reaching_handles
from fastvec.formats.gensim_objects import read_object
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor, read_native, write_native
from fastvec.formats.output import open_output
from fastvec.formats.signatures import is_native, is_pickle
from fastvec.formats.streams import is_packed, is_url, open_input, path_name
from fastvec.integrations.gensim._errors import also, wrong_type
from fastvec.integrations.gensim._precision import typed_tensors, typed_vectors
from fastvec.integrations.gensim._store import Store
from fastvec.integrations.gensim._unsupported import missing_from, refuse


def _plain_name(file: File) -> str | None:
    if not isinstance(file, str | os.PathLike):
        return None
    name = path_name(file)
    return None if is_packed(name) or is_url(name) else name


def _opened(file: File) -> Any:
    if isinstance(file, str | os.PathLike):
        return open_input(path_name(file))
    if not hasattr(file, "read"):
        raise wrong_type(f"expected a file or its name, not {file!r:.50}")
    return nullcontext(file)


def _from_gensim(kind: type, stream: io.BufferedReader, file: File, may_map: bool) -> Any:
    from fastvec.integrations.gensim._their_files import adapted_object  # it imports every class

    name = path_name(file) if isinstance(file, str | os.PathLike) else repr(file)
    return adapted_object(read_object(stream, name, may_map), kind)


class Saved(metaclass=ABCMeta):  # `install` has gensim's objects count as instances
    @abstractmethod
    def _contents(self) -> NativeFile: ...

    @classmethod
    @abstractmethod
    def _from_file(cls, file: NativeFile) -> Self: ...

    def __getattr__(self, name: str) -> Any:
        missing_from(type(self).__name__)(name)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """These pickle as the attributes that programs give them, as gensim's do."""
        vars(self).update(upgraded(self, state))

    def save(
        self,
        fname_or_handle: File,
        separately: object = None,
        sep_limit: object = None,
        ignore: frozenset[str] = frozenset(),
        pickle_protocol: object = None,
    ) -> None:
        """Write one native file. Its arrays can all be mapped, so none is stored separately."""
        if ignore:
            refuse("save(ignore=...)")
        with reaching_handles(fname_or_handle) as name:
            if _plain_name(name):
                write_native(name, self._contents())
                return
            with open_output(name) as packed:
                self.save(packed)

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open a native file or gensim's. With `mmap` it is mapped, and edits never reach it."""
        if mmap not in (None, "r", "c"):
            refuse(f"load(mmap={mmap!r})", "call save() to keep edits")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            if not (name := _plain_name(fname)):
                name = os.path.join(folder, "model")
                with _opened(fname) as source, open(name, "wb") as plain:
                    shutil.copyfileobj(source, plain)
            with open_input(name) as stream:
                if is_pickle(stream.peek()):
                    return cast(Self, _from_gensim(cls, stream, fname, mmap is not None))
                if not is_native(stream.peek()):
                    problem = FormatError(
                        f"neither fastvec nor gensim's save() wrote {fname}. For vectors in "
                        "word2vec's format, use load_word2vec_format"
                    )
                    raise also(UnpicklingError if stream.peek() else EOFError, problem)
            # Without `mmap`, programs take it that the file is free to be written into.
            file = read_native(name, verify=False, mmap=mmap is not None)
        with as_damage_to(str(fname)):
            return cls._from_file(file)


def attribute_tensors(wv: Store, name: str) -> Tensors:
    """What `set_vecattr` set, and vectors that are not float32."""
    rows = [row for row, key in enumerate(wv.index_to_key) if key is not None]
    wv.allocate_vecattrs()
    own = {key: each[rows].tolist() for key, each in wv.expandos.items() if key != "count"}
    try:
        return typed_tensors(wv.vectors, rows, name) | ({name: json_tensor(own)} if own else {})
    except TypeError as error:
        refuse("saving a key's attribute that JSON cannot hold", str(error))


def restore_attributes(wv: Store, file: NativeFile, name: str) -> None:
    wv.vectors = typed_vectors(wv.vectors, file, name)
    for attribute, values in (file.decoded(name) if name in file.tensors else {}).items():
        is_numeric = all(isinstance(value, int | float) for value in values)
        wv.expandos[attribute] = np.array(values) if is_numeric else np.fromiter(values, object)
