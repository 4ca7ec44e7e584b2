"""Numbers as gensim programs give them, which is more loosely than fastvec takes them."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from fastvec.errors import SettingError
from fastvec.integrations.gensim._errors import wrong_type
from fastvec.integrations.gensim._unsupported import refuse
from fastvec.models.window.gensim_conversion import share_of_text


def whole(name: str, value: Any) -> int:
    """As `int` does, so 1e5 is taken."""
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise wrong_type(f"{name} must be a whole number, not {value!r:.50}") from None


def most(name: str, value: Any) -> int | None:
    """A limit, or None for none."""
    if value is None or type(value) is int:
        return value
    return None if isinstance(value, Real) and value == math.inf else whole(name, value)


def number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise wrong_type(f"{name} must be a number, not {value!r:.50}") from None


def plain_seed(seed: Any) -> int:
    """None draws one. Like NumPy, gensim also takes a sequence of integers."""
    if isinstance(seed, Integral):
        return int(seed)
    try:
        return int(np.random.SeedSequence(seed).generate_state(1)[0])
    except (TypeError, ValueError):
        raise wrong_type(f"seed must be a whole number or None, not {seed!r:.50}") from None


def sample_share(sample: Any, counts: Any) -> float:
    """None keeps every word. Above 1 it is a count, and not a share of the text."""
    return share_of_text(number("sample", sample or 0), counts)


def plain_settings(model: Any, changes: dict[str, Any]) -> dict[str, Any]:
    """The `changes`, and those of a model's settings that fastvec would refuse as they are."""
    given = vars(model) | changes
    fewest = given["min_count"]
    return changes | {
        "min_count": max(whole("min_count", fewest) + (number("min_count", fewest) % 1 > 0), 0),
        "epochs": whole("epochs", given["epochs"]),
        "workers": most("workers", given["workers"]),
        "sample": sample_share(given["sample"], model.wv.expandos.get("count", 0)),
        "seed": plain_seed(given["seed"]),
    }


def check_rates(alpha: float, min_alpha: float) -> None:
    """gensim trains at any rates, and loops that lower them by hand often pass zero."""
    if alpha <= 0 or min_alpha < 0 or min_alpha > alpha:
        advice = "alpha must be above 0, and min_alpha from 0 to alpha"
        refuse("a learning rate that is negative, zero or rising", advice, SettingError)


def end_of_rates(first: float, last: float, n_epochs: int, n_tokens: int, a_batch: int) -> float:
    """Where a rate that falls smoothly must end, to have the mean of gensim's.

    gensim trains a whole batch at the rate of its start. So one epoch on a text that fits in a
    batch stays at the first rate, and learns twice as fast as its schedule says.
    """
    n_full, rest = divmod(n_tokens, a_batch)
    squared_shares = (n_full * a_batch**2 + rest**2) / n_tokens**2
    return min(first, last + (first - last) * squared_shares / n_epochs)
