"""Arrays that grow in memory, and move to temporary files past a budget."""

import mmap
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Self

import numpy as np
from numpy.typing import DTypeLike

from fastvec._base.types import Array
from fastvec.formats.streams import file_error

_ZEROS_A_WRITE = 1 << 20


@dataclass(frozen=True)
class Budget:
    memory: int
    temp_dir: str | None

    def share(self, fraction: float) -> "Budget":
        return Budget(int(self.memory * fraction), self.temp_dir)

    def zeros(self, length: int, dtype: DTypeLike) -> Array:
        """In a temporary file, if they are over the budget. That is written now, since a full disk
        would later kill the process."""
        if length * np.dtype(dtype).itemsize <= self.memory:
            return np.zeros(length, dtype)
        with Spool(self.share(0), dtype) as spool:
            for start in range(0, length, _ZEROS_A_WRITE):
                spool.append(np.zeros(min(length - start, _ZEROS_A_WRITE), dtype))
            return spool.arrays()[0]


NO_BUDGET = Budget(2**63, None)


class Spool:
    """One or more arrays, which share a budget."""

    def __init__(self, budget: Budget, *dtypes: DTypeLike) -> None:
        self._budget, self._dtypes = budget, dtypes
        self._memory = [bytearray() for _ in dtypes]  # grow by remapping, so are never held twice
        self._files: list[IO[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._writing():
            for file in self._files:
                file.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            where = f"a temporary file in {self._budget.temp_dir or tempfile.gettempdir()}"
            raise file_error("write", f"{where} (see temp_dir)", error) from error

    def append(self, *parts: Array) -> None:
        """Add a part to each array."""
        views = [np.ascontiguousarray(*each).data for each in zip(parts, self._dtypes, strict=True)]
        size = sum(map(len, self._memory)) + sum(view.nbytes for view in views)
        if not self._files and size <= self._budget.memory:
            for memory, view in zip(self._memory, views, strict=True):
                memory.extend(view)
            return
        with self._writing():
            while self._memory:
                # The file has no name, so it goes away however the process ends.
                self._files.append(tempfile.TemporaryFile(dir=self._budget.temp_dir))  # noqa: SIM115
                self._files[-1].write(self._memory.pop(0))
            for file, view in zip(self._files, views, strict=True):
                file.write(view)

    def arrays(self) -> list[Array]:
        """They can be written to, and outlive the spool."""
        with self._writing():
            buffers = [*self._memory, *map(_mapped, self._files)]  # one or the other
        return [np.frombuffer(*each) for each in zip(buffers, self._dtypes, strict=True)]


def _mapped(file: IO[bytes]) -> mmap.mmap | bytearray:
    file.flush()
    return mmap.mmap(file.fileno(), 0) if file.tell() else bytearray()
