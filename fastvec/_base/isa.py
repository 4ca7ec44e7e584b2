"""Which instruction set the kernels run on."""

import os

from fastvec._core import ISAS
from fastvec.errors import SettingError


def instruction_set() -> str:
    """The fastest that this processor has, unless the variable FASTVEC_ISA names another."""
    name = os.environ.get("FASTVEC_ISA", "").strip().lower() or ISAS[0]
    if name not in ISAS:
        raise SettingError(f"FASTVEC_ISA is {name!r}, but this machine has {', '.join(ISAS)}")
    return name
