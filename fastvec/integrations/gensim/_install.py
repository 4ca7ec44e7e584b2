"""Making `import gensim` give this package."""

import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from fastvec.errors import UnsupportedError

VERSION = "4.4.0"  # of the gensim whose interface this has

_PACKAGE = __name__.rpartition(".")[0]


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


def install() -> None:
    """Make `import gensim` give this package, here and in workers. Call it before that import."""
    if "gensim" in sys.modules:
        if sys.modules["gensim"] is not sys.modules[_PACKAGE]:
            raise UnsupportedError("gensim itself is imported already; call install() before that")
        return
    for name, module in list(sys.modules.items()):
        if name.startswith(_PACKAGE):
            sys.modules["gensim" + name.removeprefix(_PACKAGE)] = module
    sys.meta_path.insert(0, _Finder())
    if (folder := str(Path(__file__).with_name("_children"))) not in sys.path:
        sys.path.insert(0, folder)
