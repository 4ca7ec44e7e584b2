"""The rules of `clean=` for one document, as regular expressions."""

import html
import re
from html.entities import html5

S = r"[ \t-\r\0]"
IN_NAME = "[a-z0-9:_-]"
INLINE = {"b", "i", "u", "em", "strong", "sub", "mark", "wbr"}
FLAGS = """allowfullscreen async autoplay checked compact controls defer disabled hidden itemscope
multiple noshade nowrap open readonly required selected"""
QUOTED = rf"""={S}*+(?:"[^"]*"|'[^']*')"""
ATTRIBUTES = rf"""(?:{QUOTED}|={S}*+(?!["'])|[^<>=])*+"""
TAG = rf"(?!<unk>)</?([a-z]{IN_NAME}*+)(?:{S}*+/?{S}*+>|{S}++(?!/)({ATTRIBUTES})>)"
OTHER = r"<!--.*?-->|<!\[CDATA\[|<[!?][a-z\[][^<>]*>"
URL = re.compile(
    r"(?:https?://|ftp://|(?<![a-z0-9])www\.(?=[a-z0-9]))"
    r"""(?:[!#-;=?-\x7f\xc0-\u07ff]*(?![.,;:!?')\]])[!#-;=?-\x7f\xc0-\u07ff])?""",
    re.ASCII | re.IGNORECASE,
)


def match(pattern, text, at=0):
    return re.compile(pattern, re.ASCII | re.IGNORECASE | re.DOTALL).match(text, at)


def is_markup(attributes):
    starts_well = match(rf"{IN_NAME}++{S}*=|(?:{'|'.join(FLAGS.split())})(?!{IN_NAME})", attributes)
    return (starts_well or re.search(QUOTED, attributes)) and attributes.count("<") <= 16


def character(code):
    if 128 <= code < 160:
        text = html.unescape(f"&#{code};")
        return " " if text.isspace() else text
    is_blank = code < 32 or code in (127, 160) or code > 0x10FFFF or 0xD800 <= code < 0xE000
    return " " if is_blank else chr(code)


def step(text, at):
    """What stands for the text at this place, and where that ends."""
    if text[at] not in "<&":
        return text[at], at + 1
    if found := match(OTHER, text, at):
        return " ", found.end()
    if (found := match(TAG, text, at)) and (found[2] is None or is_markup(found[2])):
        name = found[1].lower()
        opens = name in ("script", "style") and "/" not in (found[0][1], found[0][-2])
        body = opens and match(f".*?</{name}{S}*>", text, found.end())
        return "" if name in INLINE and not text[:at].endswith("\r") else " ", (body or found).end()
    if found := match(r"&#(?:x([0-9a-f]+)|([0-9]+));?", text, at):
        return character(int(found[1], 16) if found[1] else int(found[2])), found.end()
    found = match(r"&([a-z0-9]+;?)", text, at)
    name = found[1] if found else ""
    if name in ("amp", "gt", "lt", "nbsp", "quot") or (name.endswith(";") and name in html5):
        return " " if html5[name].isspace() else html5[name], found.end()
    return text[at], at + 1


def without_html(text):
    parts, at = [], 0
    while at < len(text):
        part, at = step(text, at)
        parts.append(part)
    return "".join(parts)


def without_urls(text):
    return URL.sub(" ", text)
