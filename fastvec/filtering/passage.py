"""What a format supplies, so that its shards can be filtered a batch at a time."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

from fastvec.errors import CorpusError
from fastvec.filtering.judge import Judge, Verdict
from fastvec.filtering.tally import Tally

BATCH_BYTES = 1 << 20
_KINDS = {
    type(None): "null",
    bool: "true or false",
    float: "a number",
    list: "a list",
    dict: "a record",
}


class Sifted(NamedTuple):
    """What is left of a batch. Only the shard's writer knows how many lines came before it."""

    output: Any
    length: int  # of the batch, in lines or rows
    tally: Tally
    first_fault_at: int  # from 0


class Sieve(Protocol):
    """It may be sent to another process, along with the batch."""

    def sift(self, batch: Any, judge: Judge) -> Sifted: ...


class Passage(NamedTuple):
    """A shard that is open at both ends."""

    batches: Iterable[Any]
    sieve: Sieve
    write: Callable[[Any], object]
    unit: str  # "line" or "row"


def sifted(output: Any, length: int, verdict: Verdict, faults: dict[int, str]) -> Sifted:
    place, fault = next(iter(faults.items()), (0, ""))
    tally = Tally(len(verdict.kept), verdict.dropped, len(faults), fault)
    return Sifted(output, length, tally, place)


def not_text(column: str, value: Any) -> str:
    return f"has {_KINDS[type(value)]} in {column!r}, not a text"


def not_decoded(error: UnicodeDecodeError) -> str:
    return f"is not UTF-8 text (found {error.object[max(0, error.start - 12) : error.end + 4]!r})"


def field_taken(name: str, field: str) -> CorpusError:
    remedy = "give the model another name, as in NAME=FILE"
    return CorpusError(
        f"{name} already has the field {field!r}, which a score would replace; {remedy}"
    )
