"""A pickle is a native file's bytes behind `restore`, whose name and arguments never change.

So it names no other module of fastvec, and opens wherever that file would. An object's own
attributes, such as a model's settings, go beside the bytes as pickle's ordinary state.
"""

from typing import Any

import fastvec


def reduced_to_file(cls: type | None, inside: Any) -> tuple[Any, tuple[Any, ...]]:
    from fastvec.formats.native import native_bytes

    named = cls.__name__ if cls and cls.__module__.startswith("fastvec.") else cls
    file = () if inside is None else (native_bytes(inside.contents()), inside.unsaved())
    return restore, (named, *file)


def restore(cls: str | type | None, data: Any = None, unsaved: dict[str, Any] | None = None) -> Any:
    """`cls` is a public name or a user's subclass. `unsaved` has what no file can hold."""
    from fastvec._base.facade import inner, wrap
    from fastvec.counts.word_counts import WordCounts
    from fastvec.formats.native import parse_native
    from fastvec.models.loading import model_of
    from fastvec.text.settings import TextSettings
    from fastvec.text.stream import Stream
    from fastvec.vectors.keyed_rows import KeyedRows

    inside: Any = None
    if data is not None:
        kinds: Any = KeyedRows, Stream, WordCounts, TextSettings
        file, readers = parse_native(data), {each.kind: each.read for each in kinds}
        inside = readers.get(file.kind, model_of)(file, **unsaved or {})
        inside = inside if file.kind in readers else inner(inside)
    if cls is None:
        return inside
    public: Any = getattr(fastvec, cls) if isinstance(cls, str) else cls
    return object.__new__(public) if inside is None else wrap(public, inside)
