"""Taking HTML and URLs out of texts, before they are cut."""

import struct
from functools import cache
from typing import Any

from fastvec._base.settings import OneOf, is_several
from fastvec._text import strip_markup

CLEANINGS = ("html", "urls")  # in the order in which they are done
_WITHOUT_SEMICOLON = ("amp", "gt", "lt", "nbsp", "quot")  # "this&not that" has no entity
_ENTITY = struct.Struct("40s8s")  # fv_entity


def checked_cleanings(given: Any) -> tuple[str, ...]:
    names = () if given is None else given if is_several(given) else [given]
    chosen = {OneOf(CLEANINGS)("clean", name) for name in names}
    return tuple(name for name in CLEANINGS if name in chosen)


def cleaned(text: bytes, cleanings: tuple[str, ...], spared: str, has_lines: bool) -> bytes:
    """One document of UTF-8; or with `has_lines`, a whole one on each line. A piece that starts
    with `spared` is left alone."""
    entities = _entities() if "html" in cleanings else None
    prefix = spared.encode(errors="surrogatepass")
    return strip_markup(text, entities, "urls" in cleanings, prefix, has_lines)


@cache
def _entities() -> bytes:
    import html.entities

    names = html.entities.html5.items()
    texts = {name: text for name, text in names if name[-1] == ";" or name in _WITHOUT_SEMICOLON}
    texts |= {f"#{code}": html.unescape(f"&#{code};") for code in range(128, 160)}
    # A line end would start another document.
    texts |= {name: " " for name, text in texts.items() if text.isspace()}
    return b"".join(_ENTITY.pack(name.encode(), texts[name].encode()) for name in sorted(texts))
