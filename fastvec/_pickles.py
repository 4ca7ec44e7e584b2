"""A pickle is a native file's bytes behind `restore`, whose name and arguments never change.

So it names no other module of fastvec, and opens wherever that file would. An object's own
attributes, such as a model's settings, go beside the bytes as pickle's ordinary state.
"""

from typing import Any

import fastvec


class AsFile:
    """Stands for an inner object while that is pickled."""

    def __init__(self, inside: Any) -> None:
        self.inside = inside

    def __reduce__(self) -> tuple[Any, ...]:
        from fastvec.formats.native import native_bytes

        return restore, (native_bytes(self.inside.contents()), self.inside.unsaved())


def restore(saved: Any, unsaved: dict[str, Any] | None = None) -> Any:
    """An empty object, from its public name or a user's subclass; or an inner object, from a file's
    bytes and what no file can hold."""
    if isinstance(saved, str | type):
        return object.__new__(getattr(fastvec, saved) if isinstance(saved, str) else saved)
    from fastvec._base.facade import inner
    from fastvec.counts.word_counts import WordCounts
    from fastvec.formats.native import parse_native
    from fastvec.models.graph.adjacency import Adjacency
    from fastvec.models.loading import model_of
    from fastvec.text.settings import TextSettings
    from fastvec.text.stream import Stream
    from fastvec.text.subwords import SubwordRule
    from fastvec.vectors.indexed_rows import IndexedRows
    from fastvec.vectors.keyed_rows import KeyedRows

    kinds: Any = KeyedRows, IndexedRows, Stream, WordCounts, TextSettings, SubwordRule, Adjacency
    file, readers = parse_native(saved), {each.kind: each.read for each in kinds}
    inside = readers.get(file.kind, model_of)(file, **unsaved or {})
    return inside if file.kind in readers else inner(inside)
