"""When weights train as 16-bit fixed point, and how they are kept inside its range."""

import logging

import numpy as np

from fastvec._base.machine import instruction_set
from fastvec._base.types import Mask, Settings
from fastvec.engine.matrix import Matrices
from fastvec.errors import SettingError, warn_and_go_on

logger = logging.getLogger(__name__)

_FRACTION_BITS = 12, 11, 10, 9, 8  # for ranges of 8 to 128
_HIGHEST_RATE = 0.25  # as cells.h needs
# Where int16 saves time and memory, and scores as float32 does.
_AUTO_SIZES = range(17, 1025)
_AUTO_LOWEST_RATE = 0.005
_AUTO_FEWEST_STEPS = 10**6


def first_fraction_bits(
    settings: Settings, rate: float, n_steps: int, is_fresh: bool, usual_weight: float = 3
) -> int:
    """Zero means float32. `n_steps` is the run's tokens, or GloVe's counts, over all the epochs.
    `usual_weight` is as large as such a model's soon become."""
    if settings["precision"] == "auto":
        is_narrow = (
            is_fresh
            and settings["vector_size"] in _AUTO_SIZES
            and _AUTO_LOWEST_RATE <= rate <= _HIGHEST_RATE
            and n_steps >= _AUTO_FEWEST_STEPS
            and instruction_set() != "portable"
        )
    elif (is_narrow := settings["precision"] == "int16") and rate > _HIGHEST_RATE:
        raise SettingError(f"precision='int16' takes alpha up to {_HIGHEST_RATE}, not {rate:g}")
    logger.debug("the weights train as %s", "int16" if is_narrow else "float32")
    return _bits_for(usual_weight) if is_narrow else 0


def _bits_for(weight: float) -> int:
    """The most with which it can still double."""
    return next((bits for bits in _FRACTION_BITS if 2 * weight < 2 ** (15 - bits)), 0)


def fraction_bits_of(matrices: Matrices) -> int:
    return next(iter(matrices.values())).fraction_bits


def leave_headroom(matrices: Matrices, most_bits: int) -> None:
    largest = max(each.largest() for each in matrices.values())
    warn_if_clipped(largest, fraction_bits_of(matrices))
    bits = min(most_bits, _bits_for(largest))
    if not bits:
        warn_and_go_on(
            f"a weight of {largest:.3g} is too large for int16, so training goes on in float32"
        )
    for each in matrices.values():
        each.convert(bits)


def narrow_given(
    matrices: Matrices, bits: int, frozen_in: list[str], is_frozen: Mask | None
) -> None:
    """For weights that were put in as floats. Frozen rows keep their exact values."""
    if not bits:
        return
    if is_frozen is not None:
        for name in frozen_in:
            matrices[name].pin(np.flatnonzero(is_frozen))
    leave_headroom(matrices, bits)


def warn_if_clipped(largest: float, fraction_bits: int) -> None:
    """A weight that was held at the limit stays near it."""
    if fraction_bits and largest > 0.95 * (limit := 2 ** (15 - fraction_bits)):
        warn_and_go_on(
            f"some weights grew so fast that int16 saturated, and clipped them at {limit}; "
            "to avoid that, lower alpha or use precision='float32'"
        )
