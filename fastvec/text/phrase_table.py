"""The pairs of tokens that are joined into phrases."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeAlias

from fastvec._base.types import Tensors, Token
from fastvec.formats.native import NativeFile, as_damage_to, json_tensor

Tail: TypeAlias = Token | tuple[Token, ...]  # a second word, perhaps after some connectors
Pass: TypeAlias = dict[Token, dict[Tail, str]]  # first word, tail, their phrase

MAX_CONNECTORS = 4  # in a row
_TENSOR, _WITH_CONNECTORS = "phrases", "text.phrases"  # the first release must refuse the second


class PhraseTable:
    """Passes over the text. A later one can join the phrases of an earlier one."""

    def __init__(self, source: list[Pass] | NativeFile) -> None:
        self._source = source

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        """The file's are decoded when they are first needed."""
        own = {name: file.tensors[name] for name in {_TENSOR, _WITH_CONNECTORS} & {*file.tensors}}
        return cls(replace(file, tensors=own) if own else [])

    @cached_property
    def passes(self) -> list[Pass]:
        if isinstance(self._source, list):
            return self._source
        with as_damage_to(self._source.name):
            return list(map(as_pass, self._source.decoded(min(self._source.tensors))))

    @cached_property
    def _connectors(self) -> list[set[Token]]:
        return list(map(connectors_in, self.passes))

    def __bool__(self) -> bool:
        return bool(self._source)

    def join(self, tokens: list[Token]) -> list[Token]:
        """For one text, as `joining.py` does for many: a pair is taken as soon as it is met."""
        if not self._source:
            return tokens
        for pairs, connectors in zip(self.passes, self._connectors, strict=True):
            if connectors:
                tokens = _join_across(tokens, pairs, connectors)
                continue
            result: list[Token] = []
            followers: dict[Tail, str] = {}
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
        name = _WITH_CONNECTORS if any(self._connectors) else _TENSOR
        return {name: json_tensor(lists)} if self else {}


NO_PHRASES = PhraseTable([])


def as_pass(triples: Iterable[tuple[Token, Any, str]]) -> Pass:
    pairs: Pass = {}
    for first, tail, phrase in triples:
        pairs.setdefault(first, {})[tuple(tail) if isinstance(tail, list) else tail] = phrase
    return pairs


def words_of(tail: Tail) -> tuple[Token, ...]:
    return tail if isinstance(tail, tuple) else (tail,)


def connectors_in(pairs: Pass) -> set[Token]:
    tails = (tail for followers in pairs.values() for tail in followers if isinstance(tail, tuple))
    return {word for tail in tails for word in tail[:-1]}


def _join_across(tokens: list[Token], pairs: Pass, connectors: set[Token]) -> list[Token]:
    result: list[Token] = []
    followers: dict[Tail, str] = {}
    start = 0  # of the tail, in the result
    for token in tokens:
        result.append(token)
        if token in connectors:
            continue
        tail = token if len(result) == start + 1 else tuple(result[start:])
        if tail in followers:
            result[start - 1 :], followers = [followers[tail]], {}
        else:
            followers = pairs.get(token, {})
        start = len(result)
    return result
