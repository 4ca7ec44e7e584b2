from typing import Any

class Name(str): ...

class Allowance:
    def spend(self, n_items: int) -> None: ...

class Record:
    allowance: Allowance
    maker: Any
    arguments: tuple[Any, ...]
    state: Any
    items: list[Any] | dict[Any, Any] | set[Any] | None

def parse_pickle(data: Any) -> tuple[Any, list[Name]]: ...
