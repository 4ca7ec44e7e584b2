"""The words that `max_df` leaves out."""

from dataclasses import dataclass
from typing import Any, Self

from fastvec._base.settings import Positive, Whole, is_key
from fastvec._base.types import Token
from fastvec.errors import SettingError


@dataclass(frozen=True)
class Frequent:
    """The first corpus settles the words. Later texts lose those, however few the texts are."""

    max_df: int | float | None = None  # a number of documents, or a share of them
    words: frozenset[Token] = frozenset()
    is_settled: bool = True

    @classmethod
    def of(cls, given: Any) -> Self:
        if isinstance(given, cls):
            return given
        if given is None:
            return cls()
        if is_key(given) and not isinstance(given, str):
            return cls(Whole(1)("max_df", given), is_settled=False)
        if (share := Positive()("max_df", given)) > 1:
            raise SettingError(
                f"max_df must be a share up to 1.0, or a whole number of documents, not {given}"
            )
        return cls(share, is_settled=False) if share < 1 else cls()

    def most_documents(self, n_documents: int) -> float:
        return self.max_df * n_documents if isinstance(self.max_df, float) else self.max_df or 0
