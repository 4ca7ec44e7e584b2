"""`save` and `load`, which write the native format under any name, or to an open file."""

import os
import shutil
import tempfile
from abc import abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from typing import IO, Any, Self, TypeAlias

import numpy as np

from fastvec._base.types import PathName, Tensors
from fastvec._migration import upgraded
from fastvec.errors import FormatError
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor, read_native, write_native
from fastvec.formats.output import open_output
from fastvec.formats.signatures import is_native
from fastvec.formats.streams import is_packed, is_url, open_input, path_name
from fastvec.integrations.gensim._store import Store
from fastvec.integrations.gensim._unsupported import missing_from, refuse

File: TypeAlias = PathName | IO[bytes]


def _plain_name(file: File) -> str | None:
    if not isinstance(file, str | os.PathLike):
        return None
    name = path_name(file)
    return None if is_packed(name) or is_url(name) else name


def _opened(file: File, opener: Callable[[str], Any]) -> Any:
    return opener(path_name(file)) if isinstance(file, str | os.PathLike) else nullcontext(file)


class Saved:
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
        if name := _plain_name(fname_or_handle):
            write_native(name, self._contents())
            return
        with tempfile.TemporaryDirectory() as folder:
            self.save(name := os.path.join(folder, "model"))
            with open(name, "rb") as plain, _opened(fname_or_handle, open_output) as target:
                shutil.copyfileobj(plain, target)

    @classmethod
    def load(cls, fname: File, mmap: str | None = None) -> Self:
        """Open a native file. It is always mapped, and edits never reach it."""
        if mmap not in (None, "r", "c"):
            refuse(f"load(mmap={mmap!r})", "call save() to keep edits")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            if not (name := _plain_name(fname)):
                name = os.path.join(folder, "model")
                with _opened(fname, open_input) as source, open(name, "wb") as plain:
                    shutil.copyfileobj(source, plain)
            with open_input(name) as stream:
                if not is_native(stream.peek()):
                    raise FormatError(
                        f"fastvec did not save {fname}. Pickles, which gensim saves, are never "
                        "opened: load it in gensim and use from_gensim(model).save(name). For "
                        "vectors in word2vec's format, use load_word2vec_format"
                    )
            file = read_native(name, verify=False)
        with as_damage_to(str(fname)):
            return cls._from_file(file)


def attribute_tensors(wv: Store, name: str) -> Tensors:
    """What `set_vecattr` set."""
    rows = [row for row, key in enumerate(wv.index_to_key) if key is not None]
    wv.allocate_vecattrs()
    own = {key: each[rows].tolist() for key, each in wv.expandos.items() if key != "count"}
    try:
        return {name: json_tensor(own)} if own else {}
    except TypeError as error:
        refuse("saving a key's attribute that JSON cannot hold", str(error))


def restore_attributes(wv: Store, file: NativeFile, name: str) -> None:
    for attribute, values in (file.decoded(name) if name in file.tensors else {}).items():
        is_numeric = all(isinstance(value, int | float) for value in values)
        wv.expandos[attribute] = np.array(values) if is_numeric else np.fromiter(values, object)
