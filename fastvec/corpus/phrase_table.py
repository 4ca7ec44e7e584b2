"""The pairs of tokens that a tokeniser joins into phrases."""

import json
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.formats.native import NativeFile, blaming

Pass: TypeAlias = dict[str | int, dict[str | int, str]]  # first word, second word, their phrase

_TENSOR = "phrases"


class PhraseTable:
    """Passes over the text. A later one can join the phrases of an earlier one."""

    def __init__(self, passes: list[Pass] | None = None) -> None:
        self._passes = passes or []

    @cached_property
    def passes(self) -> list[Pass]:
        return self._passes

    def __bool__(self) -> bool:
        return bool(self._passes)

    def join(self, tokens: list[str | int]) -> list[str | int]:
        """For one text, as `joining.py` does for many: a pair is taken as soon as it is met."""
        for pairs in self.passes:
            result: list[str | int] = []
            followers: dict[str | int, str] = {}
            for token in tokens:
                if token in followers:
                    result[-1], followers = followers[token], {}
                else:
                    result.append(token)
                    followers = pairs.get(token, {})
            tokens = result
        return tokens

    def tensors(self) -> dict[str, NDArray[Any]]:
        """JSON in a tensor, since a file's description is read whole when it opens."""
        lists = [
            [[first, *rest] for first, followers in pairs.items() for rest in followers.items()]
            for pairs in self.passes
        ]
        return {_TENSOR: np.frombuffer(json.dumps(lists).encode(), np.uint8)} if self else {}

    @staticmethod
    def from_native(file: NativeFile) -> "PhraseTable":
        return _StoredTable(file) if _TENSOR in file.tensors else PhraseTable()


class _StoredTable(PhraseTable):
    def __init__(self, file: NativeFile) -> None:
        self._name, self._bytes = file.name, file.tensor(_TENSOR, np.uint8, None)

    def __bool__(self) -> bool:
        return True

    @cached_property
    def passes(self) -> list[Pass]:
        with blaming(self._name):
            return [as_pass(triples) for triples in json.loads(self._bytes.tobytes())]


def as_pass(triples: list[tuple[str | int, str | int, str]]) -> Pass:
    pairs: Pass = {}
    for first, second, phrase in triples:
        pairs.setdefault(first, {})[second] = phrase
    return pairs
