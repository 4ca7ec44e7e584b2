"""Checks of arguments. A setting's default, help and check are declared once, with `setting`."""

import dataclasses
import math
import numbers
import re
from collections.abc import Iterable
from typing import Any, Protocol, TypeGuard, TypeVar

from fastvec.errors import SettingError

T = TypeVar("T")

MAX_WORKERS = 1024

_UNITS = {
    1: ("", "s", "sec", "second", "seconds"),
    60: ("m", "min", "minute", "minutes"),
    3600: ("h", "hour", "hours"),
    86400: ("d", "day", "days"),
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names}


class Check(Protocol):
    def __call__(self, name: str, value: Any) -> Any:
        """Return the value as a plain Python one, or raise a `SettingError` that names it."""


@dataclasses.dataclass(frozen=True)
class Whole:
    low: int
    high: int = 2**63 - 1

    def __call__(self, name: str, value: Any) -> int:
        if isinstance(value, str) or not is_key(value):
            raise SettingError(f"{name} must be a whole number, not {value!r}")
        return _within(name, int(value), self.low, self.high)


class Radius(Whole):
    """Of a window. "all" reaches the whole of any document."""

    def __call__(self, name: str, value: Any) -> int:
        if isinstance(value, str) and (value == "all" or value.removeprefix("-").isdecimal()):
            value = self.high if value == "all" else int(value)
        return super().__call__(name, value)


@dataclasses.dataclass(frozen=True)
class Real:
    low: float
    high: float = math.inf

    def __call__(self, name: str, value: Any) -> float:
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        if not is_number or not math.isfinite(value):
            raise SettingError(f"{name} must be a finite number, not {value!r}")
        return _within(name, float(value), self.low, self.high)


@dataclasses.dataclass(frozen=True)
class Positive(Real):
    low: float = -math.inf

    def __call__(self, name: str, value: Any) -> float:
        if (number := super().__call__(name, value)) <= 0:
            raise SettingError(f"{name} must be above 0, not {value}")
        return number


@dataclasses.dataclass(frozen=True)
class OneOf:
    choices: tuple[str, ...]

    def __call__(self, name: str, value: Any) -> str:
        if not isinstance(value, str) or value not in self.choices:
            choices = ", ".join(map(repr, self.choices))
            raise SettingError(f"{name} must be one of {choices}, not {value!r}")
        return str(value)


def yes_or_no(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise SettingError(f"{name} must be True or False, not {value!r}")
    return bool(value)


SIDE = OneOf(("both", "left", "right"))
SEED = Whole(0, 2**64 - 1)
Number = TypeVar("Number", int, float)


def _within(name: str, value: Number, low: float, high: float) -> Number:
    if value < low:
        raise SettingError(f"{name} must be at least {low:,}, not {value}")
    if value > high:
        raise SettingError(f"{name} must be at most {high:,}, not {value}")
    return value


def setting(default: T, check: Check, help: str, *, optional: bool = False) -> T:
    """Declare a dataclass field. It may be None if it is `optional`, or if that is the default.

    `help` is shown by the command's `--help` and in the model's docstring. It may end in
    "[default: all CPUs]" or the like, to say what a default of None stands for.
    """
    metadata = {"check": check, "help": help, "optional": optional or default is None}
    return dataclasses.field(default=default, metadata=metadata)


def described(field: dataclasses.Field[Any]) -> str:
    """A setting's help, the values that it takes, and its default, for a docstring."""
    help, _, meant = field.metadata["help"].partition("[default: ")
    check, default = field.metadata["check"], field.default
    sentences = [help.strip()]
    if isinstance(check, OneOf) and len(check.choices) > 1:
        *others, last = (f'`"{each}"`' for each in check.choices)
        sentences.append(f"One of {', '.join(others)} or {last}.")
    elif isinstance(check, Real) and check.high < 10:  # a wider range only guards against slips
        sentences.append(f"From {check.low} to {check.high}.")
    literal = f'`"{default}"`' if isinstance(default, str) else f"`{default}`"
    return " ".join([*sentences, f"Default: {meant.removesuffix(']') or literal}."])


def byte_count(name: str, size: int | str) -> int:
    """Read a size such as "2GB" or "512 MiB". Every unit is a power of 1024."""
    if not isinstance(size, str):
        return Whole(0)(name, size)
    match = re.fullmatch(r"(\d+\.?\d*)\s*(?:([KMGT])I?)?B?", size.strip().upper())
    if not match:
        raise SettingError(f"{name} must be a size such as '2GB' or '500MB', not {size!r}")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def seconds_in(text: str) -> float | None:
    """Read a length of time such as "30min" or "2 days". A bare number is seconds."""
    match = re.fullmatch(r"(\d+\.?\d*)\s*([a-z]*)", text.strip().lower())
    return float(match[1]) * _SECONDS[match[2]] if match and match[2] in _SECONDS else None


def is_key(value: object) -> bool:
    if isinstance(value, str) or type(value) is int:  # the abstract class takes far longer to ask
        return True
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    return not isinstance(value, (str, bytes)) and isinstance(value, Iterable)
