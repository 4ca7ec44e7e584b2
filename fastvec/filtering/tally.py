"""Counts of what became of the records."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self


@dataclass
class Tally:
    kept: int = 0
    dropped: Counter[str] = field(default_factory=Counter)  # by rule
    bad: int = 0
    first_fault: str = ""

    @property
    def records(self) -> int:
        return self.kept + self.dropped.total() + self.bad

    def __iadd__(self, other: Self) -> Self:
        self.kept += other.kept
        self.dropped.update(other.dropped)
        self.bad += other.bad
        self.first_fault = self.first_fault or other.first_fault
        return self
