"""The pairs of tokens that are joined into phrases."""

from dataclasses import replace
from functools import cached_property
from typing import Self, TypeAlias

from fastvec._base.types import Tensors, Token
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor

Pass: TypeAlias = dict[Token, dict[Token, str]]  # first word, second word, their phrase

_TENSOR = "phrases"


class PhraseTable:
    """Passes over the text. A later one can join the phrases of an earlier one."""

    def __init__(self, source: list[Pass] | NativeFile) -> None:
        self._source = source

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        """The file's are decoded when they are first needed."""
        own = {name: each for name, each in file.tensors.items() if name == _TENSOR}
        return cls(replace(file, tensors=own) if own else [])

    @cached_property
    def passes(self) -> list[Pass]:
        if isinstance(self._source, list):
            return self._source
        with as_damage_to(self._source.name):
            return list(map(as_pass, self._source.decoded(_TENSOR)))

    def __bool__(self) -> bool:
        return bool(self._source)

    def join(self, tokens: list[Token]) -> list[Token]:
        """For one text, as `joining.py` does for many: a pair is taken as soon as it is met."""
        for pairs in self.passes:
            result: list[Token] = []
            followers: dict[Token, str] = {}
            for token in tokens:
                if token in followers:
                    result[-1], followers = followers[token], {}
                else:
                    result.append(token)
                    followers = pairs.get(token, {})
            tokens = result
        return tokens

    def tensors(self) -> Tensors:
        if isinstance(self._source, NativeFile):
            return self._source.tensors
        lists = [
            [[first, *rest] for first, followers in pairs.items() for rest in followers.items()]
            for pairs in self.passes
        ]
        return {_TENSOR: json_tensor(lists)} if self else {}


NO_PHRASES = PhraseTable([])


def as_pass(triples: list[tuple[Token, Token, str]]) -> Pass:
    pairs: Pass = {}
    for first, second, phrase in triples:
        pairs.setdefault(first, {})[second] = phrase
    return pairs
