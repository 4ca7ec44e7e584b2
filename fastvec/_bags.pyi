from typing import Any

from fastvec._base.types import Doubles, Longs

def read_bags(documents: list[Any]) -> tuple[Doubles, Doubles, Longs]: ...
