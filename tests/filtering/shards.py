"""Texts whose fate is known, and shards of them."""

import json

from smart_open import open as open_any

GOOD, ODD, GERMAN = "the cat sat on the mat", "mat the on cat cat sat", "der hund lag auf dem bett"
LIMIT = "--max", "perplexity=3"  # which only GOOD passes


def json_lines(texts):
    return "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))


def save(path, content):
    """Compressed, if the name says so."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_any(str(path), "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
    return path


def unpacked(path):
    with open_any(str(path), "rb") as file:
        return file.read()


def records_in(path):
    return list(map(json.loads, unpacked(path).splitlines()))


def ids_in(path):
    return [record["id"] for record in records_in(path)]


def files_in(folder):
    """Hidden ones too."""
    return sorted(
        each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file()
    )
