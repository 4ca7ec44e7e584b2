"""Making `import gensim` give this package, where there is no gensim to use."""

import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

VERSION = "4.4.0"  # of the gensim whose interface this has


class _Distribution(metadata.Distribution):
    def read_text(self, filename: str) -> str | None:
        return f"Name: gensim\nVersion: {VERSION}\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent / path


class _Finder:
    """Libraries ask `importlib.metadata` for gensim's version, to choose between its interfaces."""

    def find_spec(self, name: str, *_: object) -> None:
        if name.startswith("gensim."):  # all that there is was put in `sys.modules`
            raise ModuleNotFoundError(f"fastvec's gensim adapter has no {name}", name=name)

    def find_distributions(self, context: Any = None) -> Iterator[_Distribution]:
        if getattr(context, "name", None) == "gensim":
            yield _Distribution()


def stand_in() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == "gensim"]:
        del sys.modules[name]  # of a gensim that cannot be used
    for name, module in list(sys.modules.items()):
        if name.startswith(__package__):
            sys.modules["gensim" + name.removeprefix(__package__)] = module
    sys.meta_path.insert(0, _Finder())
