"""The types that all the parts share."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Longs: TypeAlias = NDArray[np.int64]
Ids: TypeAlias = NDArray[np.uint32]
Mask: TypeAlias = NDArray[np.bool_]

Tensors: TypeAlias = dict[str, Array]
Weights: TypeAlias = dict[str, Floats]
Settings: TypeAlias = dict[str, Any]  # a model's, by name, once they are checked

PathName: TypeAlias = str | os.PathLike[str]
Token: TypeAlias = str | int
Key: TypeAlias = Token | np.integer[Any]  # as it may be asked for
Text: TypeAlias = str | Iterable[Token]
Texts: TypeAlias = Iterable[Text | None] | str  # None is an empty text
Splitter: TypeAlias = Callable[[str], Iterable[Token]]
Neighbours: TypeAlias = list[tuple[Token, float]]
