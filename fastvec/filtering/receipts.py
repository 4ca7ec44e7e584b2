"""The hidden file beside each output, which says what it was made from and what was counted.

It is written empty before the work and filled in after it. So wherever a run is killed, the
output is known to be this command's, and is not taken as done.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from fastvec.errors import FileError
from fastvec.filtering.shards import Shard, receipt_name
from fastvec.filtering.tally import Tally
from fastvec.formats.drafts import replacing
from fastvec.formats.streams import file_error

_KEYS = {"settings", "input", "size", "tally"}


@dataclass(frozen=True)
class Receipts:
    settings: dict[str, Any]
    overwrites: bool

    def tally_if_done(self, shard: Shard) -> Tally | None:
        """Raises an error if the shard's output is something else, which may not be replaced."""
        if not os.path.isfile(shard.target) or (receipt := _read(shard.target)) == {}:
            return None
        if problem := self._mismatch(shard, receipt):
            if self.overwrites or (receipt is None and os.path.getsize(shard.target) == 0):
                return None
            raise FileError(f"{shard.target} {problem}; give --overwrite, or another output")
        if receipt is None or receipt["input"] is None:  # a pipe or a URL may have changed
            return None
        tally = Tally(**receipt["tally"])
        tally.dropped = Counter(tally.dropped)
        return tally

    def _mismatch(self, shard: Shard, receipt: dict[str, Any] | None) -> str | None:
        if receipt is None:
            return "exists, and has no receipt from fastvec filter"
        settings = receipt["settings"]
        if other := [name for name, each in self.settings.items() if settings.get(name) != each]:
            return f"was made with other settings ({', '.join(other)})"
        if receipt["input"] != _stamp(shard):
            return f"was made from another input than {shard.source} now is"
        if receipt["size"] != os.path.getsize(shard.target):
            return "has been changed since it was written"
        return None

    def made_otherwise(self, target: str) -> bool:
        receipt = _read(target) if os.path.isfile(receipt_name(target)) else None
        return bool(receipt and receipt["settings"] != self.settings)

    @contextmanager
    def recording(self, shard: Shard) -> Iterator[Tally]:
        """Yield a tally to fill. A failure leaves the receipt as it was."""
        try:
            os.makedirs(os.path.dirname(shard.target) or ".", exist_ok=True)
        except OSError as error:
            raise file_error("write", shard.target, error) from error
        stamp, before, old = _stamp(shard), _read(shard.target), _status(shard.target)
        _write(shard.target, {})
        try:
            yield (tally := Tally())
        except BaseException:
            with suppress(OSError):
                if _status(shard.target) == old and before is None:
                    os.remove(receipt_name(shard.target))
                elif _status(shard.target) == old and before:
                    _write(shard.target, before)
            raise
        made = {"size": os.path.getsize(shard.target), "tally": vars(tally)}
        _write(shard.target, {"settings": self.settings, "input": stamp} | made)


def _stamp(shard: Shard) -> list[int] | None:
    return None if shard.size is None else _status(shard.source)


def _status(name: str) -> list[int] | None:
    return [os.path.getsize(name), os.stat(name).st_mtime_ns] if os.path.isfile(name) else None


def _read(target: str) -> dict[str, Any] | None:
    """None if there is none, or it is damaged."""
    with suppress(FileNotFoundError, ValueError), open(receipt_name(target), "rb") as file:
        receipt = json.load(file)
        if isinstance(receipt, dict) and receipt.keys() in (set(), _KEYS):
            return receipt
    return None


def _write(target: str, receipt: dict[str, Any]) -> None:
    with replacing(receipt_name(target)) as draft, open(draft, "w") as file:
        json.dump(receipt, file)
