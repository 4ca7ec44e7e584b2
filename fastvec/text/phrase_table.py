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
_TENSOR, _EXTENDED = "phrases", "text.phrases"  # the first release must refuse the second


class Dropping(dict[Token, dict[Tail, str]]):
    """A pass that drops its words, which have no tails. As a pass it keeps its place among the
    others, so a phrase can hold a word that is dropped wherever it stands alone."""

    @classmethod
    def of(cls, words: Iterable[Token]) -> Self:
        return cls({word: {} for word in sorted(words, key=repr)})


class PhraseTable:
    """Passes over the text. A later one can join the phrases of an earlier one."""

    def __init__(self, source: list[Pass] | NativeFile) -> None:
        self._source = source

    @classmethod
    def read(cls, file: NativeFile) -> Self:
        """The file's are decoded when they are first needed."""
        own = {name: file.tensors[name] for name in {_TENSOR, _EXTENDED} & {*file.tensors}}
        return cls(replace(file, tensors=own) if own else [])

    @cached_property
    def passes(self) -> list[Pass]:
        if isinstance(self._source, list):
            return self._source
        with as_damage_to(self._source.name):
            return list(map(_read_pass, self._source.decoded(min(self._source.tensors))))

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
            if type(pairs) is Dropping:
                tokens = [token for token in tokens if token not in pairs]
                continue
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

    def made_of(self, words: Iterable[Token]) -> set[Token]:
        """These words, and the phrases that hold no other."""
        found = set(words)
        for pairs in self.passes:
            followers = (each for first in found & pairs.keys() for each in pairs[first].items())
            found |= {phrase for tail, phrase in followers if found.issuperset(words_of(tail))}
        return found

    def tensors(self) -> Tensors:
        if isinstance(self._source, NativeFile):
            return self._source.tensors
        is_extended = any(self._connectors) or Dropping in map(type, self.passes)
        name = _EXTENDED if is_extended else _TENSOR
        return {name: json_tensor(list(map(_saved_pass, self.passes)))} if self else {}


NO_PHRASES = PhraseTable([])


def as_pass(triples: Iterable[tuple[Token, Any, str]]) -> Pass:
    pairs: Pass = {}
    for first, tail, phrase in triples:
        pairs.setdefault(first, {})[tuple(tail) if isinstance(tail, list) else tail] = phrase
    return pairs


def _saved_pass(pairs: Pass) -> Any:
    if isinstance(pairs, Dropping):
        return {"drop": list(pairs)}
    return [[first, *rest] for first, followers in pairs.items() for rest in followers.items()]


def _read_pass(saved: Any) -> Pass:
    return Dropping.of(saved["drop"]) if isinstance(saved, dict) else as_pass(saved)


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
