"""What the user asked for. It is small, so it travels to other processes and into receipts."""

import zlib
from dataclasses import dataclass
from typing import Any, Literal

from fastvec.formats.streams import open_input

_BYTES_A_READ = 1 << 20


@dataclass(frozen=True)
class ModelFile:
    kind: Literal["classifier", "language model"]
    name: str  # of the field that gets its answer
    path: str
    tokenizer: str | None = None
    is_ccnet: bool = False

    @property
    def paths(self) -> list[str]:
        return [self.path, self.tokenizer] if self.tokenizer else [self.path]

    def describe(self) -> list[Any]:
        """Files go by their content, not their names."""
        tokenizer = self.tokenizer and _checksum(self.tokenizer)
        return [self.name, _checksum(self.path), tokenizer, self.is_ccnet]


@dataclass(frozen=True)
class Threshold:
    score: str
    side: Literal["min", "max"]
    value: float

    def __str__(self) -> str:
        """The records that it drops."""
        return f"{self.score} {'<' if self.side == 'min' else '>'} {self.value:.15g}"


@dataclass(frozen=True)
class Recipe:
    models: tuple[ModelFile, ...]
    thresholds: tuple[Threshold, ...]
    column: str | None = None
    encoding: str = "utf-8"
    skips_bad: bool = False

    @property
    def text_column(self) -> str:
        return "text" if self.column is None else self.column

    def describe(self) -> dict[str, Any]:
        """All that decides a good record's fate."""
        return {
            "models": [each.describe() for each in self.models],
            "thresholds": list(map(str, self.thresholds)),
            "column": self.text_column,
            "encoding": self.encoding,
        }


def _checksum(name: str) -> str:
    checksum = length = 0
    with open_input(name) as stream:
        while part := stream.read(_BYTES_A_READ):
            checksum, length = zlib.crc32(part, checksum), length + len(part)
    return f"{length}-{checksum:08x}"
